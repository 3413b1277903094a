"""The tables of claims, checks and records: JSON rows for listing.js, and static pages."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any, NamedTuple
from urllib.parse import quote

import orjson
from markupsafe import Markup

from predictive.checks.state import VerdictState
from predictive.queries.record_verdict import UNTESTED_VERDICTS
from predictive.records.schema.definitions import Field
from predictive.site.bases import EvidenceType, list_evidence_types
from predictive.site.cards import VERDICT_ORDER, Card, truncate_text
from predictive.site.context import SiteContext
from predictive.site.facets import (
    get_filter_name,
    list_facets,
)
from predictive.site.markup.mathml import render_inline_math
from predictive.site.pages.base import Page
from predictive.site.pages.listing_filters import FilterValues, build_filters
from predictive.site.urls import get_check_directory

ROWS_PER_PAGE = 200

_RECORD_COLUMNS = {
    "label": "Id",
    "title": "Title",
    "verdict": "Verdict",
    "basis": "Basis",
    "status": "Status",
    "dependents": "Resting on it",
}
_CHECK_COLUMNS = {"title": "Check", "verdict": "Verdict", "basis": "Basis", "label": "Tests"}


class ListingRow(NamedTuple):
    """One table row. The field names are read by listing.js, and appear in query strings."""

    page: str
    label: str
    title: str
    detail: str
    kind: str
    state: VerdictState
    flag: tuple[str, ...]
    tested: str
    basis: tuple[str, ...]
    status: str = ""
    tag: tuple[str, ...] = ()
    dependents: int = 0
    typeset: Markup | None = None  # the title as HTML, if it contains a formula
    status_label: str = ""
    axis: str = ""  # the labels of its values of the facet by which its kind is browsed
    facets: dict[str, list[str]] | None = None  # its values, by filter name

    @property
    def state_label(self) -> str:
        return self.state.label or ("current" if self.state.has_result else "")

    @property
    def evidence_types(self) -> list[EvidenceType]:
        return list_evidence_types(self.basis)

    def get_filter_values(self) -> FilterValues:
        """Return the values by filter name, as listing.js derives them from the JSON row."""
        return {
            "kind": [self.kind],
            "verdict": [self.state.verdict or ""],
            "state": [self.state_label],
            "status": [self.status],
            "tag": self.tag,
            "basis": self.basis,
            "flag": (*self.state.labels, *self.flag),
            **(self.facets or {}),
        }

    def to_json_values(self) -> tuple[Any, ...]:
        """Return the values of `_JSON_FIELDS`. The filter `flag` also matches a state."""
        values = self._asdict() | {"state": self.state_label, "flag": self.state.labels + self.flag}
        return (*values.values(), self.evidence_types, self.state.verdict or "")


_JSON_FIELDS = (*ListingRow._fields, "evidence_types", "verdict")


class Listing:
    """The table of one `item_type` ("claim", "check" or "record"), at `<item_type>s/`."""

    def __init__(self, site: SiteContext, item_type: str) -> None:
        self._site, self._item_type, self._directory = site, item_type, f"{item_type}s"

    def iter_routes(self) -> Iterator[tuple[str, Callable[[], Page | bytes]]]:
        yield f"{self._directory}/rows.json", self._serialize_rows
        site = self._site
        items = {"record": site.headers, "check": site.checks}.get(self._item_type, site.claims)
        page_count = -(-len(items) // ROWS_PER_PAGE)
        urls = [f"{self._directory}/"]
        urls += [f"{self._directory}/page-{number}/" for number in range(2, page_count + 1)]
        for page_index, url in enumerate(urls):
            yield f"{url}index.html", partial(self._build_page, page_index, urls)

    @cached_property
    def _rows(self) -> list[ListingRow]:
        site = self._site
        if self._item_type == "record":
            return [self._build_record_row(site.get_card(record_id)) for record_id in site.headers]
        rows = (
            map(self._build_record_row, site.claims)
            if self._item_type == "claim"
            else map(self._build_check_row, site.checks)
        )
        return sorted(rows, key=lambda row: row.state.verdict in UNTESTED_VERDICTS)

    def _iter_filter_values(self) -> Iterator[tuple[str, FilterValues]]:
        return ((row.kind, row.get_filter_values()) for row in self._rows)

    def _serialize_rows(self) -> bytes:
        rows = [row.to_json_values() for row in self._rows]
        filters = build_filters(self._site.schema, self._iter_filter_values())
        data = {
            "fields": _JSON_FIELDS,
            "verdicts": VERDICT_ORDER,
            "filters": [row_filter._asdict() for row_filter in filters],
            "rows": rows,
        }
        return orjson.dumps(data, default=tuple)

    def _build_page(self, page_index: int, urls: list[str]) -> Page:
        variables = {
            "item_type": self._item_type,
            "columns": _CHECK_COLUMNS if self._item_type == "check" else _RECORD_COLUMNS,
            "rows": self._rows[page_index * ROWS_PER_PAGE : (page_index + 1) * ROWS_PER_PAGE],
            "row_count": len(self._rows),
            "page_index": page_index,
            "urls": urls,
        }
        return Page("listing.html", self._directory.title(), self._directory, variables)

    @cached_property
    def _facet_values(self) -> dict[str, list[tuple[Field, dict[str, list[str]]]]]:
        """By kind, each facet with the values of each record."""
        catalog = self._site.catalog
        return {
            prefix: [(f, catalog.get_field_values(f.name, prefix)) for f in list_facets(kind)]
            for prefix, kind in self._site.schema.kinds.items()
        }

    def _build_record_row(self, card: Card) -> ListingRow:
        site = self._site
        header = site.headers[card.id]
        has_statement = header.statement != header.title
        detail = truncate_text(site.expand_live_numbers(header.statement)) if has_statement else ""
        facets = [
            (field, values[card.id])
            for field, values in self._facet_values[header.kind]
            if card.id in values
        ]
        axis_labels = (
            field.get_choice_label(value)
            for field, values in facets
            if field.name == site.schema.kinds[header.kind].axis
            for value in values
        )
        return ListingRow(
            page=f"{card.id}/",
            label=card.id,
            title=card.title,
            detail=detail,
            kind=card.kind,
            state=card.state,
            flag=card.flags,
            tested=card.coverage,
            basis=card.bases,
            status=header.status,
            status_label=card.status,
            axis=", ".join(axis_labels),
            facets={get_filter_name(field): values for field, values in facets},
            tag=header.tags,
            dependents=site.risk_index.dependent_counts.get(card.id, 0),
            typeset=render_inline_math(card.title) if "$" in card.title else None,
        )

    def _build_check_row(self, name: str) -> ListingRow:
        evidence = self._site.get_evidence(name)
        return ListingRow(
            page=quote(get_check_directory(name)),
            label=", ".join(self._site.checks[name].targets),
            title=evidence.title,
            detail=evidence.summary,
            kind="",
            state=evidence.state,
            flag=(),
            tested=evidence.counterexample and f"stops holding with {evidence.counterexample}",
            basis=(evidence.basis,),
        )
