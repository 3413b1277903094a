"""The JSON form of search results."""

from typing import Any

from predictive.checks.state import VerdictState
from predictive.queries.summaries import RecordSummary, summarize_records
from predictive.queries.verdicts import VerdictIndex
from predictive.records.types import JournalEntry

JOURNAL_KIND = "journal"


def search_base(index: VerdictIndex, text: str, *, limit: int) -> list[dict[str, Any]]:
    """Summarize the records and journal entries that match `text`, best first."""
    hits = index.catalog.search(text, limit=limit, include_journals=True)
    entries = index.catalog.journal_entries
    record_ids = [hit.id for hit in hits if hit.id not in entries]
    summaries = {summary["id"]: summary for summary in summarize_records(index, record_ids)}
    return [
        {
            **(summaries.get(hit.id) or _summarize_entry(entries[hit.id])),
            "excerpt": hit.excerpt,
            "missing_words": list(hit.missing_words),
        }
        for hit in hits
    ]


def _summarize_entry(entry: JournalEntry) -> RecordSummary:
    """Give `entry` the keys of a record, so that one loop reads all results."""
    return {
        "id": entry.id,
        "kind": JOURNAL_KIND,
        "title": entry.title,
        "status": "",
        "path": entry.path,
        "wording": entry.title,
        "fields": {"journal": entry.journal, "created": entry.created, "tags": [*entry.tags]},
        **VerdictState(None).to_dict(),
        "parts": [],
        "tested": 0,
        "checks": [],
        "bases": [],
        "estimates": {},
        "at_risk_from": [],
        "contested_by": [],
        "routes": [],
        "acknowledged": {},
        "mentioned_in": [],
    }
