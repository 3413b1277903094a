"""Parsing of a file into a `ParsedRecord`, and determination of its kind and id."""

import posixpath
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache

from predictive.diagnostics import ParseError
from predictive.formatting import format_suggestion
from predictive.records.frontmatter import SplitText, decode_text, split_front_matter
from predictive.records.ids import normalize_id, parse_file_name
from predictive.records.parsing.extractor import RecordExtractor
from predictive.records.parsing.field_validator import FieldValidator
from predictive.records.parsing.journal import parse_journal_entry
from predictive.records.parsing.parsed_record import ParsedRecord, RecordName, SourceFile
from predictive.records.schema.definitions import Kind, Schema
from predictive.records.types import NameRole, RecordHeader
from predictive.records.yaml_loader import YamlDocument, load_yaml

# A top-level key with its indented lines and list items.
_TOP_LEVEL_ENTRY = re.compile(r"^[\w-]++[ \t]*+:.*+(?:\n[ \t#-].*+)*+", re.MULTILINE)
_MAX_RECOVERED_CHARS = 100_000


class RecordParser:
    """A parser for the record files of one base."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._get_validator = cache(lambda prefix: FieldValidator(schema, schema.kinds[prefix]))

    def parse_files(self, files: Sequence[SourceFile]) -> list[ParsedRecord]:
        """Parse `files` one stage at a time, which keeps each stage's code in the CPU's caches."""
        loaded_files = list(map(self._load_file, files))
        extractors = [
            (self._create_extractor(record, *content), file.digest)
            for file, (record, content) in zip(files, loaded_files, strict=True)
            if content
        ]
        for extractor, digest in extractors:
            if extractor:
                extractor.populate_record(digest)
        return [record for record, _ in loaded_files]

    def _load_file(
        self, file: SourceFile
    ) -> tuple[ParsedRecord, tuple[SplitText, YamlDocument] | None]:
        """Return a new record and its content, or a complete record if there is none to extract."""
        path, data, digest = file
        if journal := self._schema.find_journal(path):
            return parse_journal_entry(self._schema, journal, path, data, digest), None
        record = ParsedRecord(path)
        try:
            if isinstance(data, ParseError):
                raise data
            text = split_front_matter(decode_text(data))
            return record, (text, _load_front_matter(text))
        except ParseError as error:
            # The record keeps its id, so that references to it are not also reported as dangling.
            is_likely_record = error.rule != "front-matter"
            if identity := self._identify_record(record, None, is_likely_record=is_likely_record):
                kind, record_id = identity
                status = self._recover_standing(record, kind, record_id, data)
                record.header = RecordHeader(
                    record_id, kind.prefix, path, record_id, status, record_id, None, (), (), digest
                )
                record.add_problem(error.line, "error", error.rule, error.message)
            return record, None

    def _create_extractor(
        self, record: ParsedRecord, text: SplitText, document: YamlDocument
    ) -> RecordExtractor | None:
        """Validate the fields in `document`. Return None if the file is not a record."""
        if not (identity := self._identify_record(record, document, is_likely_record=True)):
            return None
        kind, record_id = identity
        return RecordExtractor(self._get_validator(kind.prefix), record, record_id, text, document)

    def _recover_standing(
        self, record: ParsedRecord, kind: Kind, record_id: str, data: bytes | ParseError
    ) -> str:
        """Add to `record` the relations in the malformed file `data`, and return its status or "".

        Otherwise a syntax error in a premise would end the risk of its dependents.
        """
        if isinstance(data, ParseError):
            return ""
        source = "\n".join(data[:_MAX_RECOVERED_CHARS].decode("utf-8-sig", "replace").splitlines())
        document = YamlDocument({}, {}, {})
        for entry in _TOP_LEVEL_ENTRY.finditer(source.partition("\n---")[0]):
            with suppress(ParseError):
                parsed = load_yaml(entry[0], source.count("\n", 0, entry.start()) + 1)
                if isinstance(parsed.value, dict):
                    document.value.update(parsed.value)
                    document.lines.update(parsed.lines)
        recovered, text = ParsedRecord(record.path), SplitText("", "", 1, 1)
        validator = self._get_validator(kind.prefix)
        RecordExtractor(validator, recovered, record_id, text, document).populate_record("")
        record.references = recovered.references
        record.names += [name for name in recovered.names if name.role != NameRole.UNIQUE]
        status = recovered.header.status if recovered.header else ""
        return status if status in kind.status_meanings else ""

    def _identify_record(
        self, record: ParsedRecord, document: YamlDocument | None, *, is_likely_record: bool
    ) -> tuple[Kind, str] | None:
        """Return the kind and id of `record`, from its file name and its `number` field."""
        kinds = self._schema.kinds
        directory, file_name = posixpath.split(record.path)
        prefix, suffix = parse_file_name(file_name) or ("", "")
        number = str(document.value.get("number")) if document else ""
        number = number if re.fullmatch("[0-9]{1,9}", number) else ""
        kind = kinds.get(prefix)
        if self._schema.kind_from_directory and (kind is None or kind.directory != directory):
            kind = next(kind for kind in kinds.values() if kind.directory == directory)
            suffix = number
        if not (kind and suffix):
            if not self._schema.kind_from_directory:
                record.add_problem(
                    1,
                    "error" if is_likely_record else "warning",
                    "file-name",
                    "This file is ignored because its name is not an id. Name it like "
                    f"CLAIM-001.md, with one of the prefixes {', '.join(kinds)}, or start its name "
                    f"with _.{format_suggestion(prefix, kinds)}",
                )
            return None
        line = document.get_line("number") if document else 1
        if number and normalize_id(f"x-{number}") != normalize_id(f"x-{suffix}"):
            message = f"`number` is {number} but the file name has {suffix}. Make them equal."
            record.add_problem(line, "error", "number", message)
            suffix = number.zfill(3) if suffix.isdecimal() else suffix
        if self._schema.pads_id_numbers and suffix.isdecimal():
            suffix = f"{int(suffix):03}"
        record_id = f"{kind.prefix}-{suffix}"
        record.names.append(RecordName(normalize_id(record_id), NameRole.ID, record_id, line))
        return kind, record_id


def _load_front_matter(text: SplitText) -> YamlDocument:
    remedy = "Start the file with `title:` and `status:` between two '---' lines."
    if text.front_matter is None:
        raise ParseError(1, "front-matter", f"The file has no front matter. {remedy}")
    document = load_yaml(text.front_matter, text.front_matter_line)
    if not isinstance(document.value, dict):
        message = f"The front matter is not a mapping of `key: value` lines. {remedy}"
        raise ParseError(text.front_matter_line, "yaml", message)
    return document
