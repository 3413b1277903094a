"""Decoding of a file, and splitting it into front matter and body."""

import re
from typing import NamedTuple

from predictive.diagnostics import ParseError

MAX_FILE_BYTES = 4_000_000

_OPENING_DELIMITER = re.compile(r"\s*-{3,}[ \t]*\n")
_CLOSING_DELIMITER = re.compile(r"\n(?:-{3,}|\.\.\.)[ \t]*(?:\n|\Z)")


class SplitText(NamedTuple):
    """The front matter and body of a file, with the line number at which each starts."""

    front_matter: str | None  # None if the text has no front matter
    body: str
    front_matter_line: int
    body_line: int


def decode_text(data: bytes) -> str:
    """Decode `data` as UTF-8 and normalize line endings to LF. Raise `ParseError` on failure."""
    if len(data) > MAX_FILE_BYTES:
        message = f"The file is over {MAX_FILE_BYTES // 10**6} MB, the size limit. Split it."
        raise ParseError(1, "limit", message)
    try:
        text = data.decode().removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ParseError(line, "encoding", "The file is not UTF-8. Save it as UTF-8.") from None
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def split_front_matter(text: str) -> SplitText:
    """Split `text` at its `---` delimiters. Raise `ParseError` if the closing one is missing."""
    opening = _OPENING_DELIMITER.match(text)
    if not opening:
        return SplitText(None, text, 1, 1)
    first_line = text.count("\n", 0, opening.end()) + 1
    closing = _CLOSING_DELIMITER.search(text, opening.end() - 1)
    if not closing:
        message = "The front matter has no closing delimiter. Close it with '---'."
        raise ParseError(first_line - 1, "front-matter", message)
    front_matter = text[opening.end() : closing.start() + 1]
    body_line = first_line + front_matter.count("\n") + 1
    return SplitText(front_matter, text[closing.end() :], first_line, body_line)
