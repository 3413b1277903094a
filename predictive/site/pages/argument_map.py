"""The argument map: one page, and the files of nodes and links that map.js fetches on demand."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import orjson

from predictive.records.types import get_record_id
from predictive.site.argument_graph import Direction, GroupSummary, Role, get_check_name
from predictive.site.cards import Card, truncate_text
from predictive.site.context import SiteContext
from predictive.site.layout import ROOT_PLACEHOLDER
from predictive.site.markup.mathml import render_inline_math
from predictive.site.markup.renderer import ProseRenderer
from predictive.site.output_directory import hash_content
from predictive.site.pages.base import Page

# A node has the first links of each role, and the others are in files of `LINK_FILE_LENGTH`.
# map_data.js has the same numbers.
INLINE_LINK_COUNT = 20
LINK_FILE_LENGTH = 500
MAX_STATEMENT_LENGTH = 1_000
MAX_OUTLINE_RECORD_COUNT = 10
MAX_OUTLINE_LINK_COUNT = 4  # of each role


def iter_map_routes(site: SiteContext) -> Iterator[tuple[str, Callable[[], Page | bytes]]]:
    yield "map/index.html", partial(build_map_page, site)
    for name in site.argument_map.list_shard_names():
        yield f"map/nodes/{name}.json", partial(serialize_shard, site, name)
    for key, direction, role, count in site.argument_map.list_large_groups(INLINE_LINK_COUNT):
        for index, start in enumerate(range(0, count, LINK_FILE_LENGTH)):
            path = f"map/{_get_link_file_stem(key, direction, role)}-{index}.json"
            yield path, partial(serialize_links, site, key, direction, role, start)


def build_map_page(site: SiteContext) -> Page:
    outlines = [
        (site.get_card(record_id), list(_iter_outline_groups(site, record_id)))
        for record_id in site.argument_map.find_most_argued(MAX_OUTLINE_RECORD_COUNT)
    ]
    description = "What supports a record, what objects to it, and what rests on it."
    return Page("map.html", "Map of the argument", "map", {"outlines": outlines}, description)


def serialize_shard(site: SiteContext, name: str) -> bytes:
    groups_by_key = site.argument_map.list_shard_groups(name, INLINE_LINK_COUNT)
    return orjson.dumps({key: _build_node(site, key, groups_by_key[key]) for key in groups_by_key})


def serialize_links(
    site: SiteContext, key: str, direction: Direction, role: Role, start: int
) -> bytes:
    neighbors = dict(site.argument_map.list_groups(key, direction))[role]
    return orjson.dumps(list(map(tuple, neighbors[start : start + LINK_FILE_LENGTH])))


def _get_link_file_stem(key: str, direction: Direction, role: Role) -> str:
    return f"links/{hash_content(key)[:16]}-{direction}-{role}"


def _get_node_card(site: SiteContext, key: str) -> Card:
    if not (name := get_check_name(key)):
        return site.get_card(key)
    item = site.get_evidence(name)
    return Card(name, item.href, item.title, "Check", "", item.state, (), "", (item.basis,))


def _iter_outline_groups(
    site: SiteContext, record_id: str
) -> Iterator[tuple[Role, list[tuple[Card, str]], int]]:
    """Yield each role that bears on `record_id`, its first neighbors, and the count of the rest."""
    for role, neighbors in site.argument_map.list_groups(record_id, "in"):
        listed = neighbors[:MAX_OUTLINE_LINK_COUNT]
        items = [(_get_node_card(site, item.key), item.label) for item in listed]
        if role != "other":
            yield role, items, len(neighbors) - len(listed)


def _build_node(site: SiteContext, key: str, groups: list[GroupSummary]) -> dict[str, Any]:
    """Return the JSON of the node `key`, without empty values. `title` and `statement` are HTML."""
    card, check_name = _get_node_card(site, key), get_check_name(key)
    statement = site.get_evidence(check_name).summary if check_name else site.get_statement(key)
    node: dict[str, Any] = {
        "href": card.href.removeprefix(f"{ROOT_PLACEHOLDER}/"),
        "kind": card.kind,
        "title": str(render_inline_math(card.title)),
        "statement": "" if statement == card.title else _render_statement(site, statement),
        "status": card.status,
        "verdict": card.state.verdict,
        "state": card.state.label,
        "reasons": card.state.reasons[:3],
        "flags": card.flags,
        "scope": card.scope,
    }
    if "at risk" in card.flags:
        node["risk"] = _describe_risk(site, get_record_id(key))
    for direction, role, count, links in groups:
        group: dict[str, object] = {"role": role, "count": count, "links": links}
        if count > INLINE_LINK_COUNT:
            group["file"] = _get_link_file_stem(key, direction, role)
        node.setdefault(direction, []).append(group)
    return {name: value for name, value in node.items() if value}


def _describe_risk(site: SiteContext, record_id: str) -> str:
    *steps, cause_id = site.risk_index.find_risk_paths(record_id)[0]
    cause = site.get_risk_cause(str(cause_id))
    return f"It rests{' indirectly' * bool(steps)} on {cause.card.id}, which is {cause.reason}."


def _render_statement(site: SiteContext, statement: str) -> str:
    """Render the Markdown `statement`, with live numbers as text, and no images or site links."""
    text = truncate_text(site.expand_live_numbers(statement), MAX_STATEMENT_LENGTH)
    return str(ProseRenderer(site.schema, lambda _kind, _target: "", "").render_inline(text))
