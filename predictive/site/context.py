"""The data that all pages share: besides cards, the evidence, relations and resolved references."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from html import escape
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from predictive.checks.core.results import Sweep
from predictive.checks.datasets.manifest import MANIFEST_PATH, Dataset, read_manifest
from predictive.checks.reports import CheckReport
from predictive.diagnostics import Problem
from predictive.filesystem import is_inside
from predictive.queries.verdicts import VerdictIndex
from predictive.records.catalog import read_indexed_body
from predictive.records.parsing.mentions import blank_code_blocks
from predictive.records.types import Edge
from predictive.site.allow_list import find_private_paths
from predictive.site.argument_graph import ArgumentMapIndex
from predictive.site.card_index import CardIndex
from predictive.site.evidence.summary import Evidence, build_evidence
from predictive.site.history import GitHistory, read_git_history
from predictive.site.images import ImageRegistry
from predictive.site.layout import ROOT_PLACEHOLDER, Layout
from predictive.site.markup.live_numbers import (
    LiveNumberError,
    locate_live_number_errors,
    render_live_number,
    split_reference,
)
from predictive.site.markup.markdown import remove_title_heading
from predictive.site.markup.renderer import slugify_heading
from predictive.site.sections import remove_empty_sections
from predictive.site.tracking.tracer import trace_inside
from predictive.site.urls import get_journal_directory, render_preview_start_tag
from predictive.site.views import View, read_views

_HEADING_PATTERN = re.compile(r"^#{1,6} +(.*)", re.MULTILINE)
# A relation whose name ends in a preposition reads as a clause with "this" as its object.
_PREPOSITION_PATTERN = re.compile(r".*_(?:on|to|by|in|for|with|from|against)")

# The latest arguments and result of `build_evidence`, by check name. It is not an attribute of
# `SiteContext`, where the tracer would record it as an input.
_evidence_cache: dict[str, tuple[CheckReport, Sweep | None, Evidence]] = {}


class Link(NamedTuple):
    """A relation from one record, or from its part `part_name`, to `target_id`."""

    relation: str
    target_id: str
    part_name: str


class Explanation(NamedTuple):
    """A check of whether the model of `target_id` gives the observation `phenomenon_id`."""

    phenomenon_id: str
    target_id: str
    check_name: str


class SiteContext(CardIndex):
    """The data of one base, computed lazily so that rendering a single page stays cheap."""

    def __init__(
        self,
        verdict_index: VerdictIndex,
        layout: Layout,
        sweeps: Iterable[Sweep] = (),
        problems: Iterable[Problem] = (),
    ) -> None:
        super().__init__(verdict_index)
        self._full_layout = layout
        self.sweeps = {sweep.name: sweep.to_public() for sweep in sweeps}
        self.images = ImageRegistry(self.catalog.root)
        self.errors_by_path: dict[str, list[Problem]] = defaultdict(list)
        for problem in problems:
            if problem.severity == "error":
                self.errors_by_path[problem.path].append(problem)
        # The message for each invalid reference in the pages rendered so far.
        self.live_number_errors: dict[str, str] = {}
        self._root_name = str(self.catalog.root)  # reading a `Path` would abandon a trace
        self._source_cache: dict[str, list[str]] = {}
        self._reference_cache: dict[tuple[str, str], str] = {}

    @cached_property
    def layout(self) -> Layout:
        """The layout, without the tabs of pages that this base does not have."""
        contents = {
            "phenomena": self.explanations,
            "journals": self.catalog.journal_entries,
            "views": self.views,
        }
        return self._full_layout.select_tabs([tab for tab in contents if contents[tab]])

    @property
    def views(self) -> list[View]:
        return self._views_and_ignored_paths[0]

    @cached_property
    def datasets(self) -> list[Dataset]:
        """The declared datasets, unless git ignores their manifest."""
        is_private = find_private_paths(self.catalog.root, [MANIFEST_PATH])
        return [] if is_private else list(read_manifest(self.catalog.root).datasets.values())

    @cached_property
    def explanations(self) -> list[Explanation]:
        return [
            Explanation(phenomenon_id, target_id, name)
            for name, report in self.checks.items()
            if report.definition.phenomenon
            and (phenomenon_id := self.catalog.resolve_id(report.definition.phenomenon))
            for target_id in report.targets
        ]

    @cached_property
    def links(self) -> Mapping[str, list[Link]]:
        """The relations of each record, regardless of which end declares them."""
        return self.group_links(self.catalog.get_edges())

    @cached_property
    def argument_map(self) -> ArgumentMapIndex:
        return ArgumentMapIndex(self, self.catalog.get_edges(), self._name_converse)

    @cached_property
    def backlinks(self) -> Mapping[str, list[str]]:
        """The ids of the records and journal entries that mention each record."""
        return self.catalog.get_all_backlinks()

    @cached_property
    def history(self) -> GitHistory:
        directories = frozenset(kind.directory for kind in self.schema.kinds.values())
        return read_git_history(self.catalog.root, directories)

    @property
    def ignored_paths(self) -> set[str]:
        """The pages, and the images met so far, that are left out because git ignores them."""
        view_paths = self._views_and_ignored_paths[1]
        return {*self.layout.ignored_paths, *view_paths, *self.images.ignored_paths}

    def group_links(self, edges: Iterable[Edge]) -> dict[str, list[Link]]:
        """Return `edges` by the id of the record at each of their ends."""
        links = defaultdict(list)
        for source, relation, target, converse, _ in edges:
            for source_id, name, target_id in (
                (source, relation, target),
                (target, converse or self._name_converse(relation), source),
            ):
                record_id, _, part_name = source_id.partition("#")
                links[record_id].append(Link(name, target_id, part_name))
        return links

    @trace_inside
    def get_body(self, record_id: str) -> str:
        """Return the Markdown of `record_id`, without its title's heading and empty sections."""
        header = self.headers[record_id]
        # The header's digest covers this body, so the next build need not read the file again.
        body = read_indexed_body(Path(self._root_name), header)
        if body is None:
            body = self.catalog.read_body(record_id)
        return remove_empty_sections(remove_title_heading(body, header.title, record_id))

    def read_source_lines(self, path: str) -> list[str]:
        """Return the lines of the file at `path`; none if it is missing or outside the base."""
        if path not in self._source_cache:
            file = self.catalog.root / path
            is_readable = file.is_file() and is_inside(self.catalog.root, file)
            text = file.read_text(encoding="utf-8-sig", errors="replace") if is_readable else None
            self._source_cache[path] = [] if text is None else text.split("\n")
        return self._source_cache[path]

    def get_rival_names(self, check_name: str) -> list[str]:
        """Return the names of the other checks that share the function of `check_name`."""
        names = self._check_names_by_function[self.checks[check_name].definition.function_name]
        return [name for name in names if name != check_name]

    @trace_inside
    def get_evidence(self, check_name: str) -> Evidence:
        report, sweep = self.checks[check_name], self.sweeps.get(check_name)
        entry = _evidence_cache.get(check_name)
        if entry is None or entry[0] is not report or entry[1] is not sweep:
            entry = _evidence_cache[check_name] = report, sweep, build_evidence(report, sweep)
        return entry[2]

    def resolve_reference(self, kind: str, target: str) -> str:
        """Resolve a reference for `ProseRenderer`, or return "" if `target` does not exist.

        The result depends on `kind`: the HTML of a live "number", the start tag of a "link" to a
        record or of a link to an authored "page", or the URL of an "image".
        """
        if (kind, target) not in self._reference_cache:
            resolver = {
                "link": self._resolve_record_link,
                "number": self._resolve_live_number,
                "page": self._resolve_page_link,
                "image": self.images.register_image,
            }[kind]
            self._reference_cache[kind, target] = resolver(target)
        return self._reference_cache[kind, target]

    def find_live_number_problems(self) -> list[Problem]:
        """Return a problem for each source location of a reference in `live_number_errors`."""
        if not self.live_number_errors:
            return []
        paths = {
            *(header.path for header in self.headers.values()),
            *(report.definition.path for report in self.checks.values()),
            *self._page_urls,
            self.layout.intro_source_path,
        }
        return locate_live_number_errors(self.catalog.root, sorted(paths), self.live_number_errors)

    @cached_property
    def _check_names_by_function(self) -> dict[str, list[str]]:
        names = defaultdict(list)
        for name, report in self.checks.items():
            names[report.definition.function_name].append(name)
        return names

    @cached_property
    def _views_and_ignored_paths(self) -> tuple[list[View], set[str]]:
        return read_views(self.catalog, self._full_layout)

    @cached_property
    def _page_urls(self) -> dict[str, str]:
        """The URL of each authored page, view and journal entry, by the path of its source."""
        paths = {page.source_path: page.url for page in self.layout.authored_pages.values()}
        paths |= {view.source_path: quote(view.directory) for view in self.views}
        for entry in self.catalog.journal_entries.values():
            paths[entry.path] = quote(get_journal_directory(entry.id))
        return {source: f"{ROOT_PLACEHOLDER}/{path}" for source, path in paths.items()}

    def _name_converse(self, relation: str) -> str:
        """Return a name for the reverse direction of `relation`, which declares none."""
        is_verb = relation in self.schema.route_relations or _PREPOSITION_PATTERN.fullmatch(
            relation
        )
        return f"{relation} {'this' if is_verb else 'of'}"

    def _resolve_record_link(self, reference: str) -> str:
        if url := self.schema.build_remote_url(reference):
            return f'<a href="{escape(url)}">'
        record_reference, _, fragment = reference.partition("#")
        target_id = self.catalog.resolve_id(reference) or self.catalog.resolve_id(record_reference)
        if not target_id:
            return ""
        card = self.get_card(target_id)
        href = card.href
        if fragment and "#" not in target_id:
            anchor = slugify_heading(fragment)
            if anchor in self._find_heading_anchors(target_id):
                href += f"#{quote(anchor)}"
        kind = "" if card.state.verdict else card.kind
        details = " · ".join(filter(None, [kind, card.details]))
        return str(render_preview_start_tag(href, card.title, card.state, details))

    def _find_heading_anchors(self, record_id: str) -> set[str]:
        headings = _HEADING_PATTERN.findall(blank_code_blocks(self.get_body(record_id)))
        return set(map(slugify_heading, headings))

    def _resolve_live_number(self, reference: str) -> str:
        try:
            return render_live_number(self.checks, reference)
        except LiveNumberError as error:
            # The check may be defined in a file that failed to parse, which is the error to report.
            if self.verdict_index.problems and split_reference(reference)[0] not in self.checks:
                return "[no result]"
            self.live_number_errors[reference] = str(error)
            return ""

    def _resolve_page_link(self, source_path: str) -> str:
        url = self._page_urls.get(source_path)
        return f'<a href="{escape(url)}">' if url else ""
