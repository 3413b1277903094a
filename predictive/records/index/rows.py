"""Conversion of record files to index rows."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import batched
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from predictive.diagnostics import ParseError
from predictive.records.ids import normalize_id
from predictive.records.index.scanner import hash_record_bytes
from predictive.records.parsing.parsed_record import ParsedRecord, Reference, SourceFile
from predictive.records.schema.definitions import Kind, Schema
from predictive.records.types import NO_EXPIRY, NameRole

if TYPE_CHECKING:
    from predictive.records.parsing.parser import RecordParser

_FILES_PER_GROUP = 25  # parsed together, and so in memory at the same time

type IndexRow = tuple[Any, ...]


class IndexTask(NamedTuple):
    """A file to index under `file_id`. It is not parsed if its digest equals `previous_digest`."""

    file_id: int
    path: str
    stat_signature: int
    previous_digest: str | None


class RowBatch(NamedTuple):
    """New rows by table name, and the tasks whose file content is unchanged."""

    rows: dict[str, list[IndexRow]]
    unchanged: list[IndexTask]


class RowBuilder:
    def __init__(self, schema: Schema) -> None:
        self._schema = schema

    @cached_property
    def _parser(self) -> RecordParser:
        # The parser imports pydantic, which is not needed if every digest is unchanged.
        from predictive.records.parsing.parser import RecordParser

        return RecordParser(self._schema)

    def build_batch(self, files: Iterable[tuple[IndexTask, bytes | ParseError]]) -> RowBatch:
        """Build the rows for `files`, each a task with its content or its read error."""
        batch = RowBatch(defaultdict(list), [])
        for group in batched(files, _FILES_PER_GROUP, strict=False):
            sources: dict[IndexTask, SourceFile] = {}
            for task, data in group:
                digest = hash_record_bytes(data)
                if digest == task.previous_digest:
                    batch.unchanged.append(task)
                else:
                    sources[task] = SourceFile(task.path, data, digest)
            records = self._parser.parse_files(list(sources.values())) if sources else []
            for (task, source), record in zip(sources.items(), records, strict=True):
                batch.rows["files"].append(
                    (
                        task.file_id,
                        task.path,
                        task.stat_signature,
                        source.digest,
                        _hash_names(record),
                    )
                )
                for table, rows in self._build_rows(task.file_id, record):
                    batch.rows[table] += rows
        return batch

    def _build_rows(
        self, file_id: int, record: ParsedRecord
    ) -> Iterator[tuple[str, list[IndexRow]]]:
        """Yield each table name with the rows of `record`, in the column order of `tables.py`."""
        problem_rows = [
            (
                file_id,
                index,
                problem.line,
                problem.severity,
                problem.rule,
                problem.message,
                relation,
            )
            for index, (problem, relation) in enumerate(record.problems)
        ]
        yield "problems", problem_rows
        if entry := record.journal_entry:
            columns = (entry.id, entry.journal, entry.title, entry.created, _join_tags(entry.tags))
            yield "journal_entries", [(file_id, *columns)]
            yield "mentions", _build_mention_rows(file_id, record, is_retired=False)
        if not (header := record.header):
            return

        statement = None if header.statement == header.title else header.statement
        states_test = bool(record.fields.get("defeated_if") or record.fields.get("promote_when"))
        header_row = (
            *(file_id, header.id, header.kind, header.title, header.status, statement),
            *(header.untestable, _join_tags(header.tags)),
            *(record.date, record.parked_date, states_test),
        )
        yield "headers", [header_row]
        if record.acknowledgements or record.pattern_exemptions:
            directives = map(json.dumps, (record.acknowledgements, record.pattern_exemptions))
            yield "directives", [(file_id, *directives)]
        yield "front_matter", [(file_id, msgspec.json.encode(record.fields).decode())]
        part_rows = [
            (file_id, part.name.casefold(), index, *part) for index, part in enumerate(header.parts)
        ]
        yield "parts", part_rows

        kind = self._schema.kinds[header.kind]
        is_retired = header.status in kind.retired_statuses
        if self._schema.only_active_is_citable:
            is_citable = header.status in (kind.active_status, "")
        else:
            is_citable = not is_retired
        names = {(name.key, int(name.role)): name for name in record.names}
        name_rows = [
            (*key, file_id, name.display_name, name.line, header.id, header.kind, is_citable, False)
            for key, name in names.items()
        ]
        yield "names", name_rows

        reference_rows = [
            (file_id, index, *self._build_reference_columns(kind, reference, is_retired=is_retired))
            for index, reference in enumerate(record.references)
        ]
        yield "refs", reference_rows

        yield "mentions", _build_mention_rows(file_id, record, is_retired=is_retired)

    def _build_reference_columns(
        self, kind: Kind, reference: Reference, *, is_retired: bool
    ) -> IndexRow:
        field, target, line, severity, inactive_until = reference
        record_id, _, part_name = target.partition("#")
        forward_relation = field.converse if field.backward else field.name
        is_dependency = (
            forward_relation in self._schema.dependency_relations
            or forward_relation in kind.dependency_relations
        )
        # A native base may relate a record to a retired one in any way but dependence.
        if is_retired or not (is_dependency or self._schema.only_active_is_citable):
            inactive_until = NO_EXPIRY
        return (
            field.name,
            target,
            None if self._schema.find_remote(target) else normalize_id(record_id),
            part_name.casefold() or None,
            f" {' '.join(field.targets)} ",
            field.converse,
            field.backward,
            is_dependency,
            line,
            severity,
            inactive_until,
        )


def _hash_names(record: ParsedRecord) -> int:
    """Return a 40-bit hash, so that the sum over all files fits an SQLite integer."""
    names = [name[:3] for name in record.names if name.role != NameRole.UNIQUE]
    part_ids = [part.id for part in record.header.parts] if record.header else []
    return int.from_bytes(
        hashlib.sha256(msgspec.json.encode((record.path, names, part_ids))).digest()[:5]
    )


def _build_mention_rows(file_id: int, record: ParsedRecord, *, is_retired: bool) -> list[IndexRow]:
    """Return the rows of `mentions`. A retired record is historical, so it may cite any status."""
    dates = record.history_dates
    return [
        (file_id, key, target, line, NO_EXPIRY if is_retired else until, unresolved, dates.get(key))
        for key, (target, line, until, unresolved) in record.mentions.items()
    ]


def _join_tags(tags: Iterable[str]) -> str:
    return "\n".join(" ".join(tag.split()) for tag in tags)
