"""The tables of the index. Every row describes one file, independently of all other files.

Relations between files are computed by queries, so an incrementally updated index always equals a
rebuilt one. This module is slow to import, and is needed only to create an index.
"""

from collections.abc import Iterator

from sqlalchemy import Index, MetaData, text
from sqlalchemy.dialects import sqlite
from sqlalchemy.schema import CreateIndex, CreateTable
from sqlmodel import Field, SQLModel

from predictive.records.index.database import RELATION_NAME

_CLUSTERED = {"sqlite_with_rowid": False}
_VIEW_STATEMENTS = (
    "DROP VIEW IF EXISTS records",
    "DROP VIEW IF EXISTS states",
    # If two files have the same id (role 0), only one of them is a record.
    """CREATE VIEW states AS SELECT * FROM headers
       WHERE file_id NOT IN (SELECT file_id FROM names WHERE is_shadowed AND role = 0)""",
    "CREATE VIEW records AS SELECT * FROM states JOIN files USING (file_id)",
)


class _Table(SQLModel):
    metadata = MetaData()


class _FileTable(_Table):
    file_id: int = Field(primary_key=True)


class Files(_FileTable, table=True):
    path: str = Field(index=True)
    stat_signature: int
    digest: str | None
    names_hash: int  # of its path, ids and parts, which determine how every id resolves


class Headers(_FileTable, table=True):
    """The columns of a record that listings need."""

    __table_args__ = (
        Index("ix_headers_status", "kind", "status", "id"),
        Index("ix_headers_untestable", "id", sqlite_where=text("untestable NOT NULL")),
    )
    id: str
    kind: str
    title: str
    status: str
    statement: str | None
    untestable: str | None
    tags: str  # one per line
    date: str | None
    parked_date: str | None
    states_test: bool


class FrontMatter(_FileTable, table=True):
    __tablename__ = "front_matter"
    fields: str  # JSON


class JournalEntries(_FileTable, table=True):
    __tablename__ = "journal_entries"
    id: str
    journal: str
    title: str | None
    created: str | None
    tags: str


class Directives(_FileTable, table=True):
    """The JSON of the directives that apply across files; see `ParsedRecord`. Most have no row."""

    acknowledgements: str | None
    pattern_exemptions: str | None


class Parts(_FileTable, table=True):
    __table_args__ = (
        Index("ix_parts_untestable", "file_id", sqlite_where=text("untestable NOT NULL")),
        _CLUSTERED,
    )
    key: str = Field(primary_key=True)
    position: int
    id: str
    statement: str
    untestable: str | None
    line: int


class Names(_Table, table=True):
    """Ids, aliases and unique values. Record columns that joins often need are denormalized."""

    __table_args__ = (
        Index("ix_names_shadowed", "file_id", sqlite_where=text("is_shadowed")),
        _CLUSTERED,
    )
    key: str = Field(primary_key=True)
    role: int = Field(primary_key=True)
    file_id: int = Field(primary_key=True, index=True)
    display_name: str
    line: int
    id: str
    kind: str
    is_citable: bool  # the record may be cited without an `inactive-ok` directive
    is_shadowed: bool  # another row has precedence; the only column that depends on other files


class Refs(_FileTable, table=True):
    """Relations as written, before their targets are resolved."""

    __table_args__ = (
        Index("ix_refs_relation", text(RELATION_NAME)),
        Index(
            "ix_refs_dependency",
            *("file_id", "key", "part_key", "is_backward", "is_dependency", "inactive_until"),
            sqlite_where=text("is_dependency"),
        ),
        _CLUSTERED,
    )
    position: int = Field(primary_key=True)
    field: str
    target: str
    key: str | None = Field(index=True)  # null for a remote id
    part_key: str | None
    allowed_kinds: str  # prefixes, each delimited by spaces on both sides
    converse: str | None
    is_backward: bool
    is_dependency: bool
    line: int
    severity: str
    inactive_until: str | None


class Mentions(_FileTable, table=True):
    __table_args__ = _CLUSTERED
    key: str = Field(primary_key=True)
    target: str
    line: int
    inactive_until: str
    unresolved_until: str
    history_date: str | None  # of the latest history note with the mention; "" if it has no date


class Problems(_FileTable, table=True):
    __table_args__ = _CLUSTERED
    position: int = Field(primary_key=True)
    line: int
    severity: str
    rule: str
    message: str
    satisfied_by: str | None  # see `ConstraintViolation.satisfied_by`


def generate_ddl() -> Iterator[str]:
    """Yield the SQL statements that create the tables, their indexes and the views."""
    dialect = sqlite.dialect()
    for table in _Table.metadata.tables.values():
        yield str(CreateTable(table).compile(dialect=dialect))
        indexes = sorted(table.indexes, key=lambda index: str(index.name))
        yield from (str(CreateIndex(index).compile(dialect=dialect)) for index in indexes)
    yield from _VIEW_STATEMENTS
