"""Validation problems and parse errors."""

from dataclasses import dataclass, field
from typing import Literal

type Severity = Literal["error", "warning"]


@dataclass(frozen=True, order=True, slots=True)
class Problem:
    """An error or warning.

    Attributes:
        path: The file, relative to the base.
        line: The line, counted from 1.
        severity: "error" or "warning".
        rule: The class of the problem, as the `lint` settings name it.
        message: The cause, and then the remedy.
        record_id: The missing or duplicate id, if that is the problem.
    """

    path: str
    line: int
    severity: Severity
    rule: str
    message: str
    record_id: str = field(default="", compare=False)

    def to_dict(self) -> dict[str, str | int]:
        return {key: getattr(self, key) for key in ("path", "line", "severity", "rule", "message")}

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.severity}: {self.message} [{self.rule}]"


class ParseError(Exception):
    """An error at `line` that prevents a whole file from being read or parsed."""

    def __init__(self, line: int, rule: str, message: str) -> None:
        super().__init__(message)
        self.line, self.rule, self.message = line, rule, message

    def to_problem(self, path: str) -> Problem:
        return Problem(path, self.line, "error", self.rule, self.message)
