"""Removal of the sections of a record that its author has not filled in."""

import re
from itertools import pairwise

from predictive.records.comments import COMMENT_START, strip_comments
from predictive.records.parsing.mentions import blank_code_blocks

_EMPTY_COMMENT = "<!-- -->"
# An ATX heading, or a setext heading of one line. Each match starts at the preceding line end.
_HEADING_PATTERN = re.compile(
    r"\n(?:(?P<hashes>#{1,6})(?![^ \t\r\n]).*"
    r"|(?:(?<=\n\n)|(?<=\n\r\n)|(?<=\A\n))\w.*\n(?P<underline>=+|-{2,})[ \t\r]*$)",
    re.MULTILINE,
)
# What a template leaves to be filled in: comments, rules, list markers and a table without text.
_EMPTY_CONTENT_PATTERN = re.compile(
    r"(?:\s|<!--(?s:.*?)(?:-->|\Z)|\|.*\n[ \t]*\|[ \t:|]*-[ \t:|-]*(?=\r?\n|\Z)"
    r"|[-*+_|>]|[0-9]{1,2}[.)]|\[ \])*+"
)


def remove_empty_sections(text: str) -> str:
    """Return the Markdown `text` without each section that has no content at any depth."""
    if not _may_have_empty_section(f"\n{text}"):
        return text
    source = "\n" + strip_comments(text, _EMPTY_COMMENT)
    # A code block may have lines that look like headings. Blanking it preserves line numbers.
    lines, prose = source.split("\n"), blank_code_blocks(source)
    headings, line_index, offset = [], 0, 0
    for match in _HEADING_PATTERN.finditer(prose):
        line_index += prose.count("\n", offset, match.start() + 1)
        offset = match.start() + 1
        headings.append((line_index, line_index + match[0].count("\n"), _get_level(match)))
    end, next_level = len(lines), 0  # `next_level` is that of the next heading that is kept
    for start, content_start, level in reversed(headings):
        content = "\n".join(lines[content_start:end])
        if next_level <= level and _EMPTY_CONTENT_PATTERN.fullmatch(content):
            lines[start:end] = [""] * (end - start)
        else:
            next_level = level
        end = start
    return "\n".join(lines[1:])


def _may_have_empty_section(text: str) -> bool:
    """Return False if no section is empty. Comments and code are not parsed, which is faster."""
    headings = [(*match.span(), _get_level(match)) for match in _HEADING_PATTERN.finditer(text)]
    return any(
        (next_level <= level or COMMENT_START in content[0])
        for (_, start, level), (end, _, next_level) in pairwise([*headings, (len(text), 0, 0)])
        if (content := _EMPTY_CONTENT_PATTERN.fullmatch(text, start, end))
    )


def _get_level(heading: re.Match[str]) -> int:
    return len(heading["hashes"] or "") or (1 if "=" in heading["underline"] else 2)
