"""The text by which a record or a journal entry is searched."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from predictive.records.comments import strip_comments
from predictive.records.index.full_text import SearchColumns
from predictive.records.types import JournalEntry, RecordHeader, ensure_list

_LINK_URL = re.compile(r"\]\([^()\s]*\)")


def build_entry_columns(entry: JournalEntry, body: str) -> SearchColumns:
    return entry.title, "", " ".join([_clean_body(body), *entry.tags, entry.created[:10]])


def build_record_columns(
    header: RecordHeader,
    fields: Mapping[str, Any],
    body: str,
    *,
    inherited_names: Iterable[str],
    paper_texts: Iterable[str],
) -> SearchColumns:
    """Return the title, the statements and all other text, except the fields `inherited_names`."""
    statements = [header.statement, *(part.statement for part in header.parts)]
    excluded = {"title", "statement", "history", *inherited_names}
    values = (_flatten_value(value) for name, value in fields.items() if name not in excluded)
    notes = (
        _flatten_value(entry.get("note") if isinstance(entry, dict) else entry)
        for entry in ensure_list(fields.get("history"))
    )
    field_text = _LINK_URL.sub(" ", "\n".join([header.id, *values, *notes]))
    content = "\n".join([_clean_body(body), field_text, *paper_texts])
    return header.title, "\n".join(statements), content


def _clean_body(body: str) -> str:
    return _LINK_URL.sub(" ", strip_comments(body))


def _flatten_value(value: Any) -> str:
    """Join the scalars of a nested `value` with spaces."""
    if isinstance(value, dict | list):
        return " ".join(map(_flatten_value, value.values() if isinstance(value, dict) else value))
    return "" if value is None else str(value)
