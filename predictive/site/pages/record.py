"""A record's page: statement and verdict, parts, prose, relations, sources and history."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, cast

from markupsafe import Markup

from predictive.formatting import format_field_value
from predictive.queries.record_verdict import NOTE_KIND, PartVerdict
from predictive.records.parsing.claims_table import parse_claim_rows
from predictive.records.types import RecordHeader, ensure_list, get_record_id
from predictive.site.card_index import LITERATURE_KIND
from predictive.site.cards import Card, truncate_text
from predictive.site.context import SiteContext
from predictive.site.facets import FacetLink, build_facet_link, format_field_label, list_facets
from predictive.site.markup.renderer import strip_tags
from predictive.site.pages.base import TEMPLATES, Page
from predictive.site.pages.citation import Citation, build_citation
from predictive.site.pages.record_evidence import EvidenceGroup, group_evidence, group_explanations
from predictive.site.pages.record_history import list_history_events

MAX_GRAPH_NODE_COUNT = 6  # on each side of the record
MAX_GROUP_CARD_COUNT = 12  # the remaining records of a group are listed by id only
MAX_SIDEBAR_FIELD_LENGTH = 70  # a longer value is rendered as a paragraph

# Fields that the template renders in a dedicated element, and fields that it never renders.
_TEMPLATE_FIELDS = {
    "title",
    "statement",
    "summary",
    "status",
    "parts",
    "untestable",
    "tags",
    "history",
}
_HIDDEN_FIELDS = {"number", "imported", "imported_from"}
_UNLISTED_FIELDS = _TEMPLATE_FIELDS | _HIDDEN_FIELDS
_CITATION_FIELDS = ("authors", "more_authors", "doi", "arxiv", "venue", "volume", "pages")
_PROVENANCE_RELATIONS = ("paper", "source", "reported_in")
_CLAIMS_TABLE_PATTERN = re.compile(
    r"<thead><tr><th[^>]*>(?:<\w+>)*(?:id|#)(?:</\w+>)*</th><th[^>]*>(?:<\w+>)*claim.*?</table>",
    re.IGNORECASE | re.DOTALL,
)
_TABLE_ROW_PATTERN = re.compile(r"<tr>(.*?)</tr>", re.DOTALL)


class PartSection(NamedTuple):
    """A part of the record, with the evidence of its checks."""

    name: str
    statement: str
    card: Card
    untestable: str | None
    evidence_groups: list[EvidenceGroup]
    dependents: list[Card]  # of this part only, such as the claim that a row was promoted to


class RecordGroup(NamedTuple):
    """Related records: a card for each of the first few, and the ids of the others."""

    label: str
    cards: list[Card]
    remaining_ids: Sequence[str]


def build_record_page(site: SiteContext, record_id: str) -> Page:
    header, card = site.headers[record_id], site.get_card(record_id)
    record_verdict = site.verdict_index.of(record_id)
    fields, body = site.catalog.get_fields(record_id), site.get_body(record_id)
    premise_ids = site.catalog.graph.get_joint_premises(record_id)
    dependent_ids = site.catalog.graph.get_dependents(record_id)
    parts = [_build_part_section(site, part) for part in record_verdict.parts]
    table_part_names = {row.name for row in parse_claim_rows(body)} if parts else set()
    evidence_groups = group_evidence(site, record_verdict.checks)
    part_check_names = {name for part in record_verdict.parts for name in part.checks}
    labeled_fields = dict(_iter_labeled_fields(site, header, fields)).items()
    variables = {
        "header": header,
        "card": card,
        "state": record_verdict.state,
        "errors": site.errors_by_path.get(header.path, ()),
        "risk_paths": [
            (steps, site.get_risk_cause(str(cause_id)))
            for *steps, cause_id in site.risk_index.find_risk_paths(record_id)
        ],
        "objections": _build_group(site, "Contested", site.standing.contested.get(record_id, ())),
        "routes": [
            (site.get_card(route["id"]), route["state"])
            for route in site.standing.get_routes(record_id)
        ],
        "acknowledgements": site.catalog.acknowledgements.get(record_id, {}),
        "facets": dict(_iter_facet_links(site, header, fields)),
        "journal_entries": [
            entry
            for source_id in reversed(site.backlinks.get(record_id, ()))
            if (entry := site.catalog.journal_entries.get(source_id))
        ],
        "summary": format_field_value(fields.get("summary")),
        "parts": [part for part in parts if part.name not in table_part_names],
        "table_parts": {part.name: part for part in parts if part.name in table_part_names},
        "evidence_groups": evidence_groups,
        "own_evidence_groups": group_evidence(
            site,
            (
                name
                for name in record_verdict.checks
                if name not in part_check_names or record_id in site.checks[name].targets
            ),
        ),
        "explanations": group_explanations(site, record_id),
        "body": body,
        "sidebar_fields": {
            label: text for label, text in labeled_fields if len(text) <= MAX_SIDEBAR_FIELD_LENGTH
        },
        "paragraph_fields": {
            label: text for label, text in labeled_fields if len(text) > MAX_SIDEBAR_FIELD_LENGTH
        },
        "premises": _build_group(site, "Rests on", premise_ids, MAX_GRAPH_NODE_COUNT),
        "dependents": _build_group(site, "Resting on this", dependent_ids, MAX_GRAPH_NODE_COUNT),
        "required_parts": {
            dependent_id: _list_required_parts(site, record_id, dependent_id)
            for dependent_id in dependent_ids[:MAX_GRAPH_NODE_COUNT]
        },
        "relation_groups": list(_iter_relation_groups(site, record_id)),
        "citation": build_citation(fields) if header.kind == LITERATURE_KIND else None,
        "sources": _find_sources(site, record_id),
        "events": list_history_events(site, header, fields, record_verdict.checks),
    }
    return Page(
        template="record.html",
        title=f"{record_id}: {card.title}",
        tab="claims" if card.state.verdict else "records",
        variables=variables,
        description=truncate_text(site.expand_live_numbers(header.statement)),
        source_path=header.path,
        reserved_anchors=[part.name for part in parts],
    )


def add_verdict_column(html: Markup, parts_by_name: Mapping[str, PartSection]) -> Markup:
    """Insert a verdict column after the strength column of each claims table in `html`."""
    unmatched_parts = dict(parts_by_name)
    render_verdict_cell = _get_macro("render_verdict_cell")

    def insert_cell(row: re.Match[str]) -> str:
        cells = re.split(r"(?=<t[dh][ >])", row[1])[1:]
        name = strip_tags(cells[0]).strip("*_`.")
        part = unmatched_parts.pop(name, None)
        is_header_row = cells[0].startswith("<th")
        cells.insert(3, "<th>verdict</th>" if is_header_row else str(render_verdict_cell(part)))
        start_tag = f'<tr id="{name}">' if part else "<tr>"
        return f"{start_tag}{''.join(cells)}</tr>"

    def insert_column(table: re.Match[str]) -> str:
        return _TABLE_ROW_PATTERN.sub(insert_cell, table[0])

    return Markup(_CLAIMS_TABLE_PATTERN.sub(insert_column, str(html)))


def _render_list_items(cards: Iterable[Card]) -> Markup:
    return Markup("".join(map(_render_list_item, cards)))


# A record is listed on many pages, and the macro call dominates the cost of rendering a list.
@lru_cache(maxsize=10_000)
def _render_list_item(card: Card) -> str:
    return _get_macro("render_list_item")(card)


def _get_macro(name: str) -> Callable[[Any], str]:
    return cast(Callable[[Any], str], getattr(TEMPLATES.get_template("macros.html").module, name))


TEMPLATES.filters["add_verdict_column"] = add_verdict_column
TEMPLATES.filters["render_list_items"] = _render_list_items


def _build_part_section(site: SiteContext, part: PartVerdict) -> PartSection:
    dependent_ids = site.catalog.graph.get_exact_dependents(part.id)[:MAX_GRAPH_NODE_COUNT]
    return PartSection(
        name=part.id.partition("#")[2],
        statement=site.get_statement(part.id),
        card=site.get_card(part.id),
        untestable=part.untestable,
        evidence_groups=group_evidence(site, part.checks),
        dependents=list(map(site.get_card, dependent_ids)),
    )


def _list_required_parts(site: SiteContext, record_id: str, dependent_id: str) -> list[Card]:
    """Return the premises of `dependent_id` that are `record_id` or one of its parts."""
    premise_ids = site.catalog.graph.get_premises(dependent_id)
    return [site.get_card(name) for name in premise_ids if get_record_id(name) == record_id]


def _iter_labeled_fields(
    site: SiteContext, header: RecordHeader, fields: Mapping[str, Any]
) -> Iterator[tuple[str, str]]:
    """Yield the label and text of each of `fields` that no other element of the page displays."""
    kind = site.schema.kinds[header.kind]
    field_definitions, facet_names = kind.fields, {field.name for field in kind.facets}
    citation_fields = _CITATION_FIELDS if header.kind == LITERATURE_KIND else ()
    for key, value in fields.items():
        if key in _UNLISTED_FIELDS or key in citation_fields or key in facet_names:
            continue
        if key in field_definitions and field_definitions[key].targets:
            # Targets in this base are listed with the relations, so only remote ones remain.
            value = [item for item in ensure_list(value) if site.schema.find_remote(str(item))]
        if text := format_field_value(value):
            yield format_field_label(kind, key), text


def _iter_facet_links(
    site: SiteContext, header: RecordHeader, fields: Mapping[str, Any]
) -> Iterator[tuple[str, list[FacetLink]]]:
    """Yield the label and the values of each facet that the record has, and of its tags."""
    kind = site.schema.kinds[header.kind]
    for field in (*list_facets(kind), kind.fields["tags"]):
        values = list(header.tags) if field.name == "tags" else ensure_list(fields.get(field.name))
        if links := [build_facet_link(field, format_field_value(value)) for value in values]:
            yield format_field_label(kind, field.name), links


def _build_group(
    site: SiteContext, label: str, record_ids: Sequence[str], limit: int = MAX_GROUP_CARD_COUNT
) -> RecordGroup:
    return RecordGroup(label, list(map(site.get_card, record_ids[:limit])), record_ids[limit:])


def _iter_relation_groups(site: SiteContext, record_id: str) -> Iterator[RecordGroup]:
    ids_by_label: dict[str, dict[str, None]] = defaultdict(dict)
    kind = site.schema.kinds[site.headers[record_id].kind]
    for relation, target_id, part_name in site.links.get(record_id, ()):
        label = format_field_label(kind, relation) + (f" (part {part_name})" if part_name else "")
        ids_by_label[label][target_id] = None
    for label, target_ids in ids_by_label.items():
        yield _build_group(site, label, list(target_ids))
    if backlink_ids := [name for name in site.backlinks.get(record_id, ()) if name in site.headers]:
        yield _build_group(site, "Mentioned in", backlink_ids)


def _find_sources(site: SiteContext, record_id: str) -> list[tuple[Card, Citation]]:
    """Return the literature that `record_id` cites as its source, directly or through a reading."""

    def list_source_ids(citing_id: str) -> list[str]:
        return [
            get_record_id(link.target_id)
            for link in site.links.get(citing_id, ())
            if link.relation in _PROVENANCE_RELATIONS
        ]

    work_ids = dict.fromkeys(
        work_id
        for source_id in list_source_ids(record_id)[:MAX_GROUP_CARD_COUNT]
        for work_id in (
            list_source_ids(source_id) if site.headers[source_id].kind == NOTE_KIND else [source_id]
        )
        if site.headers[work_id].kind == LITERATURE_KIND
    )
    return [
        (site.get_card(work_id), build_citation(site.catalog.get_fields(work_id)))
        for work_id in work_ids
    ]
