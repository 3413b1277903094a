"""The result of parsing one file, independently of all other files."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from predictive.diagnostics import ParseError, Problem, Severity
from predictive.records.parsing.mentions import Mention
from predictive.records.schema.definitions import Field
from predictive.records.types import JournalEntry, NameRole, RecordHeader


class SourceFile(NamedTuple):
    path: str
    data: bytes | ParseError  # the content, or the error from reading it
    digest: str


class RecordName(NamedTuple):
    """An id, alias or unique value, which must identify only one record."""

    key: str
    role: NameRole
    display_name: str
    line: int


class Reference(NamedTuple):
    field: Field
    target: str  # as written, with an optional "#part"
    line: int
    severity: Severity  # of the problem to report if `target` is invalid
    inactive_until: str  # the last date on which `target` may be inactive without a warning, or ""


@dataclass
class ParsedRecord:
    path: str
    header: RecordHeader | None = None  # None if the file is not a record
    fields: dict[str, Any] = field(default_factory=dict)
    names: list[RecordName] = field(default_factory=list)
    references: list[Reference] = field(default_factory=list)
    mentions: dict[str, Mention] = field(default_factory=dict)
    # The date of the latest history note that mentions each id, by normalized id.
    history_dates: dict[str, str] = field(default_factory=dict)
    # The `until` date of each `inactive-ok` that covers a premise, by normalized id.
    acknowledgements: dict[str, str] = field(default_factory=dict)
    pattern_exemptions: list[tuple[list[str], str]] = field(default_factory=list)
    date: str = ""
    parked_date: str = ""
    journal_entry: JournalEntry | None = None
    # Each problem is paired with its `ConstraintViolation.satisfied_by`.
    problems: list[tuple[Problem, str | None]] = field(default_factory=list)

    def add_problem(
        self,
        line: int,
        severity: Severity,
        rule: str,
        message: str,
        satisfied_by: str | None = None,
    ) -> None:
        self.problems.append((Problem(self.path, line, severity, rule, message), satisfied_by))

    def warn_of_unclosed_comments(self, lines: Iterable[int]) -> None:
        message = (
            "This `<!--` has no `-->` of its own, so text after it may be hidden. Close the "
            "comment, or put `<!--` in backticks."
        )
        for line in lines:
            self.add_problem(line, "warning", "unclosed-comment", message)
