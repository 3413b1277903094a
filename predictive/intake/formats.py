"""Detection of a source file's format, and dispatch to its reader.

To support a format, add an entry to `_TEXT_READERS`, or a signature to `read_source_file`. Each
reader imports its parser when called, because the parser libraries are slow to import.
"""

import io
import json
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, NoReturn

from predictive.errors import PredictiveError
from predictive.intake.bibliography.work import Skipped, Work, collapse_whitespace
from predictive.intake.documents.document import SourceDocument, SourcePaper
from predictive.intake.documents.markdown import MARKDOWN_SUFFIXES, read_text_document

type SourceContent = list[Work | Skipped] | SourceDocument

MAX_SOURCE_BYTES = 100_000_000
"""The maximum size of one source file."""
MAX_ENTRY_COUNT = 100_000
"""The maximum number of entries in one call of `add`."""
MAX_DOCUMENT_CHARACTERS = 3_000_000
"""The maximum length of a reading, which must fit in one record."""

_HEAD_CHARACTERS = 5000
_BIBTEX_HEADER_CHARACTERS = 400

_BIBLIOGRAPHY_SUFFIXES = (".bib", ".bibtex", ".biblatex", ".ris")
_JSON_SUFFIXES = (".json", ".ipynb")
_END_OF_FILE_MARKERS = "\x1a\0"  # some Windows programs append Ctrl-Z, or pad with NUL
_SPREADSHEET_SUFFIXES = (".csv", ".tsv", ".xls", ".xlsx")

_SPACE = r"[^\S\n]"
_BIBTEX_ENTRY = re.compile(rf"^{_SPACE}*@{_SPACE}*[A-Za-z]+\s*[{{(]", re.MULTILINE)
_BIBTEX_START = re.compile(rf"(?:{_SPACE}*(?:%.*)?\n)*+{_BIBTEX_ENTRY.pattern}", re.MULTILINE)
_RIS_START_TAG = re.compile(rf"^{_SPACE}*TY{_SPACE}{{1,3}}-", re.MULTILINE)
_RIS_END_TAG = re.compile(rf"^{_SPACE}*ER{_SPACE}{{1,3}}-", re.MULTILINE)
_WEB_OF_SCIENCE_START = re.compile(r"\s*(?:FN\s.*\n(?:VR\s.*\n)?\s*)?PT\s[A-Z]\s*\n[A-Z]{2}\s")
_ENTRY_START = re.compile(  # in any of the tagged formats
    rf"\n{_SPACE}*+"
    r"(?:@(?!(?i:string|comment|preamble))[A-Za-z]++\s*+[{(]|TY {1,3}-|PMID-|PT [A-Z]\n)"
)

_EXPORT_REMEDY = "Export it as RIS, BibTeX or CSL-JSON."
_ENCODING_REMEDY = "If it has another encoding, pass --encoding cp1252, utf-16, gbk, …"
# A pattern for the start of the text, the name of the format, and the remedy.
_UNSUPPORTED_TEXT_FORMATS = (
    (r"%0 \w", "EndNote tagged text (%0 …)", _EXPORT_REMEDY),
    (r"RT [A-Z][\w ,]+\n[A-Z][A-Z\d] ", "RefWorks tagged text", _EXPORT_REMEDY),
    (r"(?i:<!doctype html|<html)", "HTML", "Copy its text into a .txt file and add that."),
    (r"<(?:\?xml|xml>|rdf:)", "XML", _EXPORT_REMEDY),
    (r"\{\\rtf", "RTF", "Save it as plain text or Markdown."),
)


class _TextSource(NamedTuple):
    """A decoded source file."""

    text: str
    name: str  # the path, as shown in messages
    suffix: str
    head: str  # the start of `text`, without leading whitespace


class _TextReader(NamedTuple):
    """A predicate that detects a text format, and the function that reads it."""

    is_match: Callable[[_TextSource], bool]
    read_source: Callable[[_TextSource], SourceContent]


def read_source_file(path: Path, *, encoding: str = "utf-8") -> SourceContent | SourcePaper:
    """Read the works, the document or the paper in `path`.

    The content determines the format, because exports often have the wrong suffix.
    """
    source_name, suffix = collapse_whitespace(str(path)), path.suffix.lower()
    if suffix in _SPREADSHEET_SUFFIXES:
        _reject_format(source_name, "spreadsheet", _EXPORT_REMEDY)
    with path.open("rb") as file:
        data = file.read(MAX_SOURCE_BYTES + 1)  # a pipe has no size to check in advance
    if len(data) > MAX_SOURCE_BYTES:
        raise PredictiveError(
            f"{source_name} exceeds the limit of {MAX_SOURCE_BYTES // 10**6} MB. Split the file."
        )
    if data.startswith(b"%PDF-") or (suffix == ".pdf" and b"%PDF-" in data[:1024]):
        from predictive.intake.documents.pdf import read_pdf

        return read_pdf(data, source_name, path)
    if suffix == ".pdf":
        raise PredictiveError(
            f"{source_name} is not a PDF. A failed download is often a web page: download it again."
        )
    if data.startswith(b"PK\x03\x04"):
        remedy = "Save the text as Markdown or plain text."
        _reject_format(source_name, "Word document or ZIP archive", remedy)
    content = parse_source(_decode_source(data, source_name, encoding), source_name, suffix)
    return replace(content, path=path) if isinstance(content, SourceDocument) else content


def require_entry_count(entry_count: int, subject: str) -> None:
    """Raise if `subject`, a file or all sources, has too many entries for one command."""
    if entry_count > MAX_ENTRY_COUNT:
        raise PredictiveError(
            f"{subject} exceeds the limit of {MAX_ENTRY_COUNT:,} entries. "
            "Add fewer entries per command."
        )


def parse_source(text: str, source_name: str, suffix: str) -> SourceContent:
    """Parse `text`, the decoded content of the file `source_name` with extension `suffix`."""
    if (end := text.rstrip()).endswith(tuple(_END_OF_FILE_MARKERS)):
        text = end.rstrip(_END_OF_FILE_MARKERS)
    if "\0" in text:  # UTF-16 without a byte-order mark decodes as UTF-8 with NUL characters
        line = text.count("\n", 0, text.index("\0")) + 1
        raise PredictiveError(
            f"{source_name}:{line}: the file contains a NUL byte. Remove it. {_ENCODING_REMEDY}"
        )
    source = _TextSource(text, source_name, suffix, text[:_HEAD_CHARACTERS].lstrip())
    for pattern, format_name, remedy in _UNSUPPORTED_TEXT_FORMATS:
        if re.match(pattern, source.head):
            _reject_format(source_name, format_name, remedy)
    readers = (reader.read_source for reader in _TEXT_READERS if reader.is_match(source))
    read_source = next(readers, _read_document)
    if read_source is not _read_document:
        require_entry_count(len(_ENTRY_START.findall(f"\n{text}")), source_name)
    content = read_source(source) if source.head else SourceDocument(entry=source_name, body="")
    if isinstance(content, SourceDocument):
        if not (content.body.strip() or content.title or content.fields or content.comments):
            raise PredictiveError(f"{source_name} contains no text. Save it again, then add it.")
    elif not content:
        raise PredictiveError(f"{source_name} contains no entries. {_EXPORT_REMEDY}")
    elif all(isinstance(item, Skipped) for item in content):
        first = next(item for item in content if isinstance(item, Skipped))
        raise PredictiveError(
            f"{source_name} contains no valid work. {first.entry}: {first.reason}."
        )
    return content


def _decode_source(data: bytes, source_name: str, encoding: str) -> str:
    """Decode `data` with universal newlines, and without leading byte-order marks."""
    try:
        text = io.TextIOWrapper(io.BytesIO(data), encoding).read().lstrip("\ufeff")
    except LookupError:
        raise PredictiveError(
            f"Invalid --encoding {encoding!r}: expected a text encoding, such as cp1252 or gbk."
        ) from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise PredictiveError(
            f"{source_name}:{line}: the file is not valid {encoding} text. {_ENCODING_REMEDY}"
        ) from None
    return text


def _reject_format(source_name: str, format_name: str, remedy: str) -> NoReturn:
    raise PredictiveError(f"{source_name} has an unsupported format: {format_name}. {remedy}")


def _is_json(source: _TextSource) -> bool:
    return source.suffix in _JSON_SUFFIXES or bool(re.match(r'\[?\s*\{\s*"', source.head))


def _read_json(source: _TextSource) -> SourceContent:
    try:
        document = json.loads(source.text, strict=False)
    except json.JSONDecodeError as error:
        raise PredictiveError(
            f"{source.name}:{error.lineno}: invalid JSON ({error.msg}). "
            "Fix the file, or export it again."
        ) from None
    except RecursionError, ValueError:
        raise PredictiveError(
            f"{source.name}: the JSON nests too deeply, or an integer has too many digits."
        ) from None
    if source.suffix == ".ipynb" or (isinstance(document, dict) and "nbformat" in document):
        from predictive.intake.documents.notebook import read_notebook

        return read_notebook(document, source.name)
    from predictive.intake.bibliography.csl import read_csl

    require_entry_count(len(document) if isinstance(document, list) else 1, source.name)
    return read_csl(document, source.name)


def _is_medline(source: _TextSource) -> bool:
    return bool(re.match(rf"PMID-{_SPACE}*\d", source.head))


def _read_medline(source: _TextSource) -> SourceContent:
    from predictive.intake.bibliography.ris import read_medline

    return read_medline(source.text, source.name)


def _is_web_of_science(source: _TextSource) -> bool:
    return bool(_WEB_OF_SCIENCE_START.match(source.head))


def _read_web_of_science(source: _TextSource) -> SourceContent:
    from predictive.intake.bibliography.ris import read_web_of_science

    return read_web_of_science(source.text, source.name)


def _is_ris(source: _TextSource) -> bool:
    if _RIS_START_TAG.match(source.head):
        return True
    # A reading may quote an entry, so a start tag later in the text is not sufficient.
    search_text = source.text if source.suffix in _BIBLIOGRAPHY_SUFFIXES else source.head
    if source.suffix in MARKDOWN_SUFFIXES or not _RIS_START_TAG.search(search_text):
        return False
    return source.suffix == ".ris" or bool(_RIS_END_TAG.search(source.text))


def _read_ris(source: _TextSource) -> SourceContent:
    from predictive.intake.bibliography.ris import read_ris

    return read_ris(source.text, source.name)


def _is_bibtex(source: _TextSource) -> bool:
    if source.suffix in _BIBLIOGRAPHY_SUFFIXES or _BIBTEX_START.match(source.head):
        return True
    # Some providers, such as Scopus, write a short header before the first entry. A reading may
    # quote an entry there too, so the file must also end with one.
    return (
        source.suffix not in MARKDOWN_SUFFIXES
        and bool(_BIBTEX_ENTRY.search(source.text[:_BIBTEX_HEADER_CHARACTERS]))
        and source.text.rstrip().endswith("}")
    )


def _read_bibtex(source: _TextSource) -> SourceContent:
    from predictive.intake.bibliography.bibtex import read_bibtex

    return read_bibtex(source.text, source.name)


def _read_document(source: _TextSource) -> SourceContent:
    if len(source.text) > MAX_DOCUMENT_CHARACTERS:
        raise PredictiveError(
            f"{source.name} exceeds the limit of {MAX_DOCUMENT_CHARACTERS:,} characters. "
            "Split the file."
        )
    return read_text_document(source.text, source.name, source.suffix)


# The first match is used. Text that matches none is read by `_read_document`.
_TEXT_READERS = (
    _TextReader(_is_json, _read_json),
    _TextReader(_is_medline, _read_medline),
    _TextReader(_is_web_of_science, _read_web_of_science),
    _TextReader(_is_ris, _read_ris),
    _TextReader(_is_bibtex, _read_bibtex),
)
