"""Queries on the index for the ids in prose, and for journals."""

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property

from predictive.records.ids import normalize_id
from predictive.records.index.database import JSON_ITEMS
from predictive.records.index.reader import RECORD_KEYS, IndexReader, encode_keys
from predictive.records.types import JournalEntry


class MentionReader(IndexReader):
    """The part of `Catalog` that reads mentions and journal entries."""

    def get_mentions(self) -> dict[str, list[str]]:
        """Map each record whose prose or history mentions other records to their ids."""
        return self._query_mentions("states")

    def get_journal_mentions(self) -> dict[str, list[str]]:
        """Map each journal entry that mentions records to their ids."""
        return self._query_mentions("journal_entries")

    def _query_mentions(self, table: str) -> dict[str, list[str]]:
        rows = self._run_query(
            f"""SELECT source.id, group_concat(DISTINCT names.id)
                FROM {table} AS source CROSS JOIN mentions USING (file_id)
                CROSS JOIN names
                    ON names.key = mentions.key AND NOT is_shadowed AND names.id != source.id
                GROUP BY source.file_id"""
        )
        return {source_id: sorted(mentioned.split(",")) for source_id, mentioned in sorted(rows)}

    def find_backlinks(self, record_id: str) -> list[str]:
        """Return the records, and then the journal entries, that mention `record_id`."""
        rows = self._run_query(
            f"""SELECT DISTINCT headers.id IS NULL, coalesce(headers.id, journal_entries.id)
                FROM mentions LEFT JOIN headers USING (file_id)
                LEFT JOIN journal_entries ON journal_entries.file_id = mentions.file_id
                WHERE mentions.key IN {RECORD_KEYS} ORDER BY 1, 2""",
            [normalize_id(record_id)],
        )
        return [source_id for _, source_id in rows if source_id != record_id]

    def get_all_backlinks(self) -> dict[str, list[str]]:
        """Return `find_backlinks` of each record that has any, by id."""
        backlinks = defaultdict(list)
        for source_id, mentioned_ids in (self.get_mentions() | self.get_journal_mentions()).items():
            for mentioned_id in mentioned_ids:
                backlinks[mentioned_id].append(source_id)
        return dict(backlinks)

    def get_history_dates(self, record_ids: Collection[str]) -> dict[tuple[str, str], str]:
        """Return the date of the latest history note of each of `record_ids` that names a record.

        The keys are (record id, mentioned id). A note without a date gives "".
        """
        rows = self._run_query(
            f"""SELECT source.id, names.id, max(history_date)
                FROM names AS source CROSS JOIN mentions USING (file_id)
                CROSS JOIN names ON names.key = mentions.key AND NOT names.is_shadowed
                WHERE source.key IN {JSON_ITEMS} AND NOT source.is_shadowed
                    AND history_date NOT NULL
                GROUP BY 1, 2""",
            [encode_keys(record_ids)],
        )
        return {(record_id, mentioned_id): latest for record_id, mentioned_id, latest in rows}

    @cached_property
    def journal_entries(self) -> dict[str, JournalEntry]:
        """Every journal entry by id, oldest first."""
        rows = self._run_query(
            """SELECT id, journal, path, title, created, tags, digest
               FROM journal_entries JOIN files USING (file_id) ORDER BY created, id"""
        )
        return {
            row[0]: JournalEntry._make((*row[:5], tuple(row[5].splitlines()), row[6]))
            for row in rows
        }
