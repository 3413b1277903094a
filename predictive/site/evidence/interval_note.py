"""The explanation of an interval, which a page gets once, where its first interval appears."""

import re
from html import escape

from markupsafe import Markup

from predictive.site.evidence.numbers import INTERVAL_NAME

INTERVAL_NOTE = (
    f"A {INTERVAL_NAME}, the range in parentheses, shows how far chance may have moved a result. "
    "Ranges made this way contain the true value about 95 times in 100."
)
_MARKER = 'class="interval"'
_NOTE_HTML = f'<p class="meta interval-note" data-pagefind-ignore>{INTERVAL_NOTE}</p>'
# The elements that a note must not interrupt, and those that it can end.
_UNBROKEN_TAGS = ("table", "a", "label", "summary", "h1", "h2", "h3", "h4", "h5", "h6", "p")
_TABLE_WRAPPER_CLASS = ' class="scrolls'
_UNBROKEN_CLASSES = (' class="gauge"', ' class="claim-grid"', _TABLE_WRAPPER_CLASS)
_CONTAINER_TAGS = ("li", "dd", "div", "figcaption")
_TAG_PATTERN = re.compile(rf"<(/?)({'|'.join((*_UNBROKEN_TAGS, *_CONTAINER_TAGS))})\b([^>]*)>")


def render_sentence(sentence: str) -> Markup:
    """Escape the plain text `sentence`, and mark the intervals in it."""
    marked = f"<span {_MARKER}>{INTERVAL_NAME}</span>"
    return Markup(escape(sentence).replace(f"({INTERVAL_NAME}:", f"({marked}:"))


def insert_interval_note(html: str) -> str:
    """Add the note after the paragraph or gauge of the first element of class "interval".

    If that element is in a table, whose end may be far below it, the note precedes the table.
    """
    offset = _find_first_interval(html)
    if offset < 0:
        return html
    open_tags: list[re.Match[str]] = []
    for tag in _TAG_PATTERN.finditer(html):
        if not tag[1]:
            open_tags.append(tag)
            continue
        start_tag = open_tags.pop() if open_tags else tag
        if not start_tag.start() < offset < tag.start() or any(map(_is_unbroken, open_tags)):
            continue
        if tag[2] == "table" or start_tag[3].startswith(_TABLE_WRAPPER_CLASS):
            return html[: start_tag.start()] + _NOTE_HTML + html[start_tag.start() :]
        if tag[2] != "a":
            index = tag.end() if _is_unbroken(start_tag) else tag.start()
            return html[:index] + _NOTE_HTML + html[index:]
    return html + _NOTE_HTML


def _find_first_interval(html: str) -> int:
    """Return the offset of the first interval outside `<details>`, else of the first, else -1."""
    first = offset = html.find(_MARKER)
    while offset >= 0 and html.rfind("<details", 0, offset) > html.rfind("</details>", 0, offset):
        end = html.find("</details>", offset)
        offset = end if end < 0 else html.find(_MARKER, end)
    return first if offset < 0 else offset


def _is_unbroken(start_tag: re.Match[str]) -> bool:
    return start_tag[2] in _UNBROKEN_TAGS or start_tag[3].startswith(_UNBROKEN_CLASSES)
