"""Output to standard output and standard error."""

import json
import os
import re
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from predictive.diagnostics import Problem

_CONTROL_CHARACTER_PATTERN = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_WORKFLOW_COMMAND_PATTERN = re.compile(r"^[^\S\n]*:(?=:)|##(?=\[)", re.MULTILINE)
_COLOR_BY_VERDICT = {
    "supported": "green",
    "unsupported": "red",
    "error": "magenta",
    "mixed": "yellow",
}


def sanitize_output(text: str) -> str:
    """Neutralize the terminal control characters and GitHub Actions commands in `text`."""
    text = _CONTROL_CHARACTER_PATTERN.sub("\ufffd", text.replace("\r\n", "\n"))
    if "::" in text or "##[" in text:
        return _WORKFLOW_COMMAND_PATTERN.sub(r"\g<0> ", text)
    return text


def print_json(document: object) -> None:
    """Print `document` as ASCII-only JSON, which is lossless in any console encoding."""
    print(json.dumps(document, check_circular=False))


def print_output(text: str = "", *, flush: bool = False) -> None:
    """Print sanitized `text` to standard output."""
    print(sanitize_output(text), flush=flush)


def print_verdict(verdict: str, text: str) -> None:
    """Print `verdict`, colored on a terminal, followed by `text`."""
    label = f"{verdict:12}"
    if sys.stdout.isatty() and not os.environ.get("NO_COLOR"):
        click.secho(label, fg=_COLOR_BY_VERDICT.get(verdict), bold=True, nl=False)
        label = ""
    print_output(f"{label}  {text}".rstrip())


def print_diagnostic(text: str) -> None:
    """Print sanitized `text`, such as progress or a hint, to standard error."""
    print(sanitize_output(text), file=sys.stderr)


def print_problems(problems: Iterable[Problem]) -> None:
    for problem in problems:
        print_output(str(problem))
