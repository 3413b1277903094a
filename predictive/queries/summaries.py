"""The JSON form of records and checks, shared by `show`, `list`, the exports and the site."""

from collections.abc import Collection, Iterator
from typing import Any

from predictive.checks.state import StateSummary
from predictive.queries.standing import Route, StandingIndex
from predictive.queries.verdicts import VerdictIndex

_BULK_READ_THRESHOLD = 200  # above this record count, one read of all records is faster


class PartSummary(StateSummary):
    id: str
    statement: str
    untestable: str | None
    checks: list[str]


class RecordSummary(StateSummary):
    """A record with its verdict."""

    id: str
    kind: str
    title: str
    status: str
    path: str
    wording: str
    fields: dict[str, Any]
    parts: list[PartSummary]
    tested: int  # the number of tested parts
    checks: list[str]
    estimates: dict[str, Any]  # by check, and then by measure
    bases: list[str]  # the distinct `basis` values of the checks
    at_risk_from: list[str]
    contested_by: list[str]  # the live objections and counterexamples
    routes: list[Route]
    acknowledged: dict[str, str | None]  # by inactive premise, the `until` of its `inactive-ok`
    mentioned_in: list[str]  # records and journal entries


def summarize_records(
    index: VerdictIndex, record_ids: Collection[str] | None = None
) -> Iterator[RecordSummary]:
    """Yield the summary of each record in `record_ids` (canonical ids; default: all)."""
    catalog = index.catalog
    is_bulk = record_ids is None or len(record_ids) > _BULK_READ_THRESHOLD
    risk_causes = index.graph.find_risk_causes(index.failing_ids) if is_bulk else {}
    all_headers = catalog.headers if is_bulk else {}  # also fills the cache of `get_header`
    _ = catalog.states if is_bulk else None  # one query, instead of one for each lookup
    all_fields = catalog.get_all_fields() if is_bulk else {}
    backlinks, standing = catalog.get_all_backlinks() if is_bulk else {}, StandingIndex(index)
    for record_id in all_headers if record_ids is None else record_ids:
        header, record_verdict = catalog.get_header(record_id), index.of(record_id)
        yield {
            "id": record_id,
            "kind": header.kind,
            "title": header.title,
            "status": header.status,
            "path": header.path,
            "wording": header.statement,
            "fields": all_fields[record_id] if is_bulk else catalog.get_fields(record_id),
            **record_verdict.state.to_dict(),
            "parts": [
                {
                    "id": part.id,
                    "statement": part.statement,
                    **part.state.to_dict(),
                    "untestable": part.untestable,
                    "checks": list(part.checks),
                }
                for part in record_verdict.parts
            ],
            "tested": record_verdict.tested,
            "checks": list(record_verdict.checks),
            "estimates": {name: index.outcomes[name].estimates for name in record_verdict.checks},
            "bases": list(record_verdict.bases),
            "at_risk_from": (
                risk_causes.get(record_id, [])
                if is_bulk
                else sorted(index.find_risk_paths(record_id))
            ),
            "contested_by": standing.contested.get(record_id, [])
            if is_bulk
            else standing.find_objections(record_id),
            "routes": standing.get_routes(record_id),
            "acknowledged": catalog.acknowledgements.get(record_id, {}),
            "mentioned_in": (
                backlinks.get(record_id, []) if is_bulk else catalog.find_backlinks(record_id)
            ),
        }


def summarize_checks(index: VerdictIndex) -> Iterator[dict[str, Any]]:
    """Yield the JSON form of the report on every check."""
    return (report.to_dict() for report in index.checks.values())
