"""Ranked full-text search, over an FTS5 index that is populated on first use."""

import heapq
import json
import math
import re
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from predictive.records.index.database import (
    Database,
    commit_update,
    ensure_tables,
    get_user_version,
    open_database,
)
from predictive.records.index.search_query import (
    QUESTION_MARKS,
    UNSPACED_RUN,
    SearchQuery,
    Term,
    parse_query,
)

# The title, the statements of the record and its parts, and all other content.
type SearchColumns = tuple[str, str, str]

_TOKEN_SEPARATOR = "\N{INVISIBLE SEPARATOR}"
_DDL = [
    """CREATE TABLE documents (
           number INTEGER PRIMARY KEY, id TEXT UNIQUE, digest TEXT, is_question INTEGER)""",
    """CREATE VIRTUAL TABLE texts USING fts5(
           title, statements, body, tokenize = 'porter unicode61 remove_diacritics 2')""",
    "INSERT INTO texts (texts, rank) VALUES ('rank', 'bm25(8, 4, 1)')",
]
_SELECT_SCORES = "SELECT rowid, -rank FROM texts WHERE texts MATCH ?"
_SELECT_NUMBERS = "SELECT number FROM documents WHERE id IN (SELECT value FROM json_each(?))"
_SELECT_EXCERPTS = """
    SELECT rowid, (SELECT id FROM documents WHERE number = texts.rowid),
        snippet(texts, -1, '«', '»', '…', 24)
    FROM texts WHERE texts MATCH ? AND +rowid IN (SELECT value FROM json_each(?))"""
_SELECT_DOCUMENTS = """
    SELECT number, id, is_question FROM documents
    WHERE number IN (SELECT value FROM json_each(?))"""
_MIN_FTS_IDF = 1e-6
_QUESTION_WEIGHT = 1.4  # of a record whose title is a question, if the query is one too


class SearchHit(NamedTuple):
    id: str
    excerpt: str  # with the matching words between « and »
    missing_words: tuple[str, ...] = ()  # those of the query, other than stop words

    def format_excerpt(self) -> str:
        """Return `excerpt`, preceded by the missing words if there are any."""
        prefix = f"[missing: {', '.join(self.missing_words)}] " if self.missing_words else ""
        return prefix + self.excerpt


class SearchIndex:
    def __init__(
        self,
        root: Path,
        version: int,
        digests: Mapping[str, str],
        build_columns: Callable[[str], SearchColumns],
    ) -> None:
        """Update the index to match `digests`, calling `build_columns` for each changed record.

        `version` must cover the schema and the code that `build_columns` depends on.
        """
        self._version, self._digests, self._build_columns = version, digests, build_columns
        self._open_database = partial(open_database, root, "search.sqlite", self._synchronize)
        self._database = self._open_database()

    def _synchronize(self, database: Database) -> None:
        select_digests = "SELECT id, digest FROM documents"
        is_created = get_user_version(database) == self._version
        if is_created and dict(database.execute(select_digests)) == self._digests:
            return
        database.execute("BEGIN IMMEDIATE")
        ensure_tables(database, self._version, _DDL)
        indexed_digests = dict(database.execute(select_digests))
        for record_id, _ in indexed_digests.items() - self._digests.items():
            (number,) = database.execute(
                "SELECT number FROM documents WHERE id = ?", (record_id,)
            ).fetchone()
            database.execute("DELETE FROM documents WHERE number = ?", (number,))
            database.execute("DELETE FROM texts WHERE rowid = ?", (number,))
        for record_id, digest in self._digests.items():
            if indexed_digests.get(record_id) != digest:
                columns = self._build_columns(record_id)
                row = record_id, digest, columns[0].endswith(QUESTION_MARKS)
                cursor = database.execute("INSERT INTO documents VALUES (NULL, ?, ?, ?)", row)
                database.execute(
                    "INSERT INTO texts (rowid, title, statements, body) VALUES (?, ?, ?, ?)",
                    (cursor.lastrowid, *map(_separate_tokens, columns)),
                )
        commit_update(database)

    def find_hits(
        self, text: str, *, limit: int, excluded_ids: Collection[str] = ()
    ) -> list[SearchHit]:
        """Return the documents with every word of `text` or, failing that, with some of them.

        A question always gets the partial matches, because a long document that happens to contain
        all of its words is rarely the answer.
        """
        query = parse_query(text)
        try:
            return self._run_query(query, limit, excluded_ids)
        except sqlite3.DatabaseError:  # corruption in pages that were not read on opening
            self._database.close()
            self._database = self._open_database(rebuild=True)
            return self._run_query(query, limit, excluded_ids)

    def _run_query(
        self, query: SearchQuery, limit: int, excluded_ids: Collection[str]
    ) -> list[SearchHit]:
        rows = self._database.execute(_SELECT_NUMBERS, [json.dumps([*excluded_ids])])
        excluded_numbers = {number for (number,) in rows}
        score_term = cache(self._score_term)
        for terms, requires_all in (query.keywords, True), (query.content_terms, False):
            scores: dict[int, list[float]] = defaultdict(list)
            for term in terms:
                for number, score in score_term(term).items():
                    scores[number].append(score)
            required = (score_term(term) for term in terms if requires_all or term.is_quoted)
            if numbers := (scores.keys() - excluded_numbers).intersection(*required):
                break
        else:
            return []

        def compute_rank(row: tuple[int, str, int]) -> tuple[float, int, str]:
            """Weight the sum by the count of matched terms, so that one rare word does not win.

            Ties are ordered by id, because a document's number depends on the order of edits.
            """
            number, record_id, is_question = row
            weight = _QUESTION_WEIGHT if is_question and query.is_question else 1
            return -sum(scores[number]) * len(scores[number]) * weight, len(record_id), record_id

        rows = self._database.execute(_SELECT_DOCUMENTS, [json.dumps([*numbers])])
        top_numbers = [row[0] for row in heapq.nsmallest(limit, rows, key=compute_rank)]
        parameters = " OR ".join(map(_format_term, terms)), json.dumps(top_numbers)
        hits = {
            number: SearchHit(
                record_id,
                " ".join(excerpt.replace(_TOKEN_SEPARATOR, "").split()),
                tuple(term.text for term in terms if number not in score_term(term)),
            )
            for number, record_id, excerpt in self._database.execute(_SELECT_EXCERPTS, parameters)
        }
        return [hits[number] for number in top_numbers if number in hits]

    def _score_term(self, term: Term) -> dict[int, float]:
        """Return the BM25 score of `term` in each document that has it, by document number.

        FTS5's IDF, log(odds), gives no weight to a word that half of the documents have, as the
        topic of a small base is. It is replaced by log(1 + odds), which Pagefind uses.
        """
        rows = self._database.execute(_SELECT_SCORES, [_format_term(term)]).fetchall()
        odds = (max(len(self._digests) - len(rows), 0) + 0.5) / (len(rows) + 0.5)
        factor = math.log1p(odds) / (math.log(odds) if odds > 1 else _MIN_FTS_IDF)
        return {number: score * factor for number, score in rows}


def _format_term(term: Term) -> str:
    """Return `term` as an FTS5 string, in which operators have no effect."""
    return '"{}"'.format(" ".join(re.findall(r"[^\W_]+", _separate_tokens(term.text))))


def _separate_tokens(text: str) -> str:
    """Put `_TOKEN_SEPARATOR` around each character of the scripts in `UNSPACED_RUN`."""
    return UNSPACED_RUN.sub(lambda run: _TOKEN_SEPARATOR.join(["", *run[0], ""]), text)
