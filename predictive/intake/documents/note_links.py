"""Convert the links between notes, such as `[[Habit loop]]`, to links between records."""

import os
import re
import unicodedata
from collections.abc import Callable
from pathlib import Path
from urllib.parse import unquote

from predictive.intake.documents.document import SourceDocument
from predictive.intake.documents.images import IMAGE_SUFFIXES, LINK_TARGET_PATTERN
from predictive.intake.documents.prose import replace_in_prose
from predictive.records.types import ensure_list

WIKILINK_PATTERN = re.compile(r"!?\[\[(?P<name>[^\[\]|\n]++)(?:\|(?P<alias>[^\[\]\n]*+))?\]\]")

# The lookahead rejects most positions without trying each alternative.
_LINK_PATTERN = re.compile(
    rf"(?=[!\[]|^ )(?:{WIKILINK_PATTERN.pattern}"
    rf"|(?<!!)\[(?P<label>[^\[\]]*+)\]\((?P<target>{LINK_TARGET_PATTERN})(?:\"[^\"\n]*+\")? *\)"
    r"|^ {0,3}\[(?P<reference>[^\[\]\n^]++)\]: *+(?P<definition><[^<>\n]*+>|\S++))",
    re.MULTILINE,
)
_SUFFIX_PATTERN = re.compile(r"\.(?:md|markdown|qmd|rmd|txt|org|ipynb|pdf)$")


def _normalize_name(name: str) -> str:
    """Return the lookup key of a note's name or path. macOS stores file names decomposed."""
    name = unicodedata.normalize("NFC", name.strip().replace("\\", "/")).casefold()
    return _SUFFIX_PATTERN.sub("", name)


class NoteIndex:
    """The record ids of notes, by path, file name, alias and title."""

    def __init__(self) -> None:
        self._ids_by_path: dict[str, str] = {}
        # The value is (rank, id). A file name outranks a title, and a short path a longer one.
        self._entries_by_name: dict[str, tuple[tuple[int, int], str]] = {}

    def add_file(self, record_id: str, path: Path) -> None:
        key = _normalize_name(os.path.abspath(path))
        self._ids_by_path.setdefault(key, record_id)
        segments = key.split("/")
        for start in range(1, len(segments)):
            self._add_entry("/".join(segments[start:]), (0, len(segments)), record_id)

    def add_document(self, record_id: str, document: SourceDocument) -> None:
        self.add_file(record_id, document.path)
        for name in (document.title, *ensure_list(document.fields.get("aliases"))):
            self._add_entry(_normalize_name(str(name)), (1, 0), record_id)

    def add_existing_name(self, record_id: str, name: str) -> None:
        """Register the title or an alias of a record that is already in the base."""
        self._add_entry(_normalize_name(name), (2, 0), record_id)

    def _add_entry(self, key: str, rank: tuple[int, int], record_id: str) -> None:
        if key and (key not in self._entries_by_name or rank < self._entries_by_name[key][0]):
            self._entries_by_name[key] = rank, record_id

    def find_id(self, target: str, source_path: Path) -> str | None:
        """Return the id of the note that `target` names in the note at `source_path`."""
        name = target.rstrip("\\").partition("#")[0].strip()
        path = os.path.join(os.path.dirname(source_path), name)
        relative_key = _normalize_name(os.path.abspath(path))
        entry = self._entries_by_name.get(_normalize_name(name).lstrip("/"))
        return (self._ids_by_path.get(relative_key) or (entry and entry[1])) if name else None


def rewrite_links(
    body: str, find_path: Callable[[str], str | None], is_record_id: Callable[[str], object]
) -> tuple[str, list[str]]:
    """Return `body` with its links to notes pointing at records, and the unresolved wikilinks.

    `find_path(target)` returns the relative path of the record. A wikilink for which
    `is_record_id` is true is already in the syntax of a base, and is left unchanged.
    """
    unresolved_names = []

    def format_link(match: re.Match[str]) -> str:
        if name := match["name"]:
            name = name.rstrip("\\").strip()  # in a table, the pipe before an alias is escaped
            label = match["alias"] or re.sub(r"#\^.*", "", name).strip("#").replace("#", " › ")
            if "::" in name or is_record_id(name):
                return match[0]
            if name.startswith("#"):  # a heading of this note
                anchor = re.sub(r"[^\w\- ]", "", name.lower()).replace(" ", "-")
                return f"[{label}](#{anchor})"
            if path := find_path(name):
                return f"[{label}]({path})"
            if not name.lower().endswith(IMAGE_SUFFIXES):  # a missing image has its own warning
                unresolved_names.append(name)
            return match[0]
        target = unquote((match["target"] or match["definition"]).strip().strip("<>"))
        if "://" in target or not (path := find_path(target)):
            return match[0]
        return (
            f"[{match['label']}]({path})" if match["target"] else f"[{match['reference']}]: {path}"
        )

    return replace_in_prose(_LINK_PATTERN, format_link, body), list(dict.fromkeys(unresolved_names))
