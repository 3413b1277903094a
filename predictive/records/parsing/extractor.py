"""Extraction of a record's header, parts, aliases, relations and mentions."""

import re
from collections.abc import Iterator

from predictive.diagnostics import Severity
from predictive.formatting import format_suggestion
from predictive.records.comments import (
    COMMENT_START,
    find_unclosed_comments,
    strip_comments,
    strip_nested_comments,
)
from predictive.records.frontmatter import SplitText
from predictive.records.ids import extract_ids, is_temporary_id, normalize_id
from predictive.records.parsing.claims_table import parse_claim_rows
from predictive.records.parsing.field_validator import FieldValidator
from predictive.records.parsing.mentions import (
    MentionScanner,
    blank_code_blocks,
    find_historical_mentions,
    find_wrapped_ids,
)
from predictive.records.parsing.parsed_record import ParsedRecord, RecordName, Reference
from predictive.records.schema.dates import normalize_date
from predictive.records.schema.definitions import Field, format_template
from predictive.records.types import NO_EXPIRY, NameRole, Part, RecordHeader, ensure_list
from predictive.records.yaml_loader import YamlDocument

_PROSE_FIELDS = ("statement", "summary", "status_note", "origin")  # scanned for mentions
_SENTENCE_FIELDS = ("title", "statement", "parts", "untestable", "summary")  # may contain "# 2"
_HEADING = re.compile(r"^# +(?:[\w-]+: +)?(.*)", re.MULTILINE)
_PARKING_HEADING = re.compile(r"\n#++ ++(?i:note of ([^\n:]{4,40}):\s*+what holds it back)")


class RecordExtractor:
    """An extractor that populates `record` from a file with well-formed front matter."""

    def __init__(
        self,
        validator: FieldValidator,
        record: ParsedRecord,
        record_id: str,
        text: SplitText,
        document: YamlDocument,
    ) -> None:
        self._schema, self._kind = validator.schema, validator.kind
        self._constraints = validator.constraints
        self._record, self._record_id = record, record_id
        self._text, self._document = text, document
        self._scanner = MentionScanner(self._schema)
        values = document.value
        if COMMENT_START in (text.front_matter or ""):
            key_paths = find_unclosed_comments(values)
            record.warn_of_unclosed_comments(document.get_line(*path) for path in key_paths)
            values = strip_nested_comments(values)
        result = validator.validate_fields(values)
        self._values, self._source_keys, self._field_problems, self._placeholder_names = result

    def populate_record(self, digest: str) -> None:
        record = self._record
        for key_path, severity, rule, message in self._field_problems:
            record.add_problem(self._get_line(*key_path), severity, rule, message)
        violations = self._constraints.find_violations(self._values, self._placeholder_names)
        for name, rule, message, satisfied_by in violations:
            record.add_problem(self._get_line(name), "error", rule, message, satisfied_by)
        self._check_truncated_values()
        title = self._get_text("title") or self._record_id
        if self._schema.repeats_title_in_heading:
            self._check_heading(title)
        if self._schema.tracks_version_history:
            self._check_history()
        record.fields = self._values
        record.names += self._extract_names()
        self._scan_prose()
        self._scan_history()
        self._extract_references()
        self._extract_inline_references()
        self._extract_dates()
        parts = self._extract_table_parts()
        self._add_declared_parts(parts)
        record.header = RecordHeader(
            self._record_id,
            self._kind.prefix,
            record.path,
            title,
            self._get_text("status"),
            self._get_text("statement") or title,
            self._get_text("untestable") or None,
            tuple(tag for tag in ensure_list(self._values.get("tags")) if isinstance(tag, str)),
            tuple(parts.values()),
            digest,
        )

    def _get_line(self, name: str | int, *key_path: str | int) -> int:
        return self._document.get_line(self._source_keys.get(str(name), name), *key_path)

    def _get_text(self, name: str) -> str:
        return _collapse_whitespace(self._values.get(name))

    def _check_truncated_values(self) -> None:
        """Warn of each YAML comment that was probably meant as part of its unquoted value."""
        for key_path, comment in self._document.comments.items():
            is_sentence = str(key_path[0]).lower() in _SENTENCE_FIELDS
            if re.match(r"#[^\s#]", comment) or (is_sentence and re.match(r"#\s*\d", comment)):
                self._record.add_problem(
                    self._document.get_line(*key_path),
                    "warning",
                    "cut-value",
                    f"YAML truncates `{key_path[0]}` at {comment[:30]!r}, which it parses as a "
                    "comment. Put the value in quotes.",
                )

    def _check_heading(self, title: str) -> None:
        heading = _HEADING.search(self._text.body)
        if (
            heading
            and self._record_id in heading[0]
            and title not in (_collapse_whitespace(strip_comments(heading[1])), self._record_id)
        ):
            line = self._text.body_line + self._text.body.count("\n", 0, heading.start())
            message = "The heading and `title` differ. Make them equal."
            self._record.add_problem(line, "warning", "heading", message)

    def _check_history(self) -> None:
        version = str(self._values.get("version") or 1)
        last_entry = (ensure_list(self._values.get("history")) or [{"version": 1}])[-1]
        if not isinstance(last_entry, dict) or str(last_entry.get("version")) != version:
            message = f"`history` doesn't end at version {version}. Add that version's entry."
            self._record.add_problem(self._get_line("version"), "warning", "history", message)

    def _extract_names(self) -> Iterator[RecordName]:
        """Yield the record's former ids, its alias and the values of its unique fields."""
        kind, values = self._kind, self._values
        for index, former_id in enumerate(map(str, ensure_list(values.get("formerly")))):
            line = self._get_line("formerly", index)
            # An interrupted `renumber` leaves a temporary id there, and the next one completes it.
            is_temporary = is_temporary_id(self._record_id)
            if normalize_id(former_id) == normalize_id(self._record_id) and not is_temporary:
                message = f"`formerly` lists the record's own id, {former_id}. Remove it."
                self._record.add_problem(line, "warning", "own-former-id", message)
            yield RecordName(normalize_id(former_id), NameRole.FORMER, former_id, line)
        suffix = self._record_id.rpartition("-")[2]
        if kind.alias_template and suffix.isdecimal():
            id_values = {"number": int(suffix), "prefix": kind.prefix, "code": self._record_id}
            if alias := format_template(kind.alias_template, values | id_values):
                yield RecordName(normalize_id(str(alias)), NameRole.ALIAS, str(alias), 1)
        if ensure_list(values.get(kind.successor_field)):
            return  # a superseded record may share unique values with its successor
        for name in values:
            if (field := kind.fields.get(name)) and field.unique:
                for value in ensure_list(values[name]):
                    key = f"{kind.prefix} {name}: {str(value).strip().casefold()}"
                    yield RecordName(
                        key, NameRole.UNIQUE, f"`{name}: {value}`", self._get_line(name)
                    )

    def _scan_prose(self) -> None:
        """Scan the YAML comments, the prose fields and the body for mentions and directives."""
        record, text, scanner = self._record, self._text, self._scanner
        scanner.scan_yaml_comments(text.front_matter or "", text.front_matter_line)
        for name in _PROSE_FIELDS:
            # The value as written still has its directives.
            source_value = self._document.value.get(self._source_keys.get(name, name))
            if isinstance(value := source_value or self._values.get(name), str):
                scanner.scan_markdown(value.replace("\n", " "), self._get_line(name))
        record.warn_of_unclosed_comments(scanner.scan_markdown(text.body, text.body_line))
        for line, record_id in find_wrapped_ids(text.body, text.body_line, self._schema):
            message = f"{record_id} is split across two lines, so it is no link. Join it."
            record.add_problem(line, "warning", "wrapped-id", message)
        record.mentions = scanner.collect_mentions()
        record.pattern_exemptions = scanner.pattern_exemptions
        # A directive for the whole file also covers a relation that is written on its other end.
        for key, suppression in scanner.suppressions.file_suppressions.items():
            if suppression.acknowledged_until:
                record.acknowledgements[key] = suppression.acknowledged_until

    def _scan_history(self) -> None:
        """Add the mentions in the notes of `history`, with their dates."""
        record = self._record
        for entry in ensure_list(self._values.get("history")):
            note = entry.get("note") if isinstance(entry, dict) else entry
            if mentions := find_historical_mentions(str(note), 1, self._schema):
                date = _parse_date(entry.get("date")) if isinstance(entry, dict) else ""
                for key, mention in mentions.items():
                    record.mentions.setdefault(key, mention)
                    record.history_dates[key] = max(date, record.history_dates.get(key, ""))
        record.mentions.pop(normalize_id(self._record_id), None)

    def _extract_dates(self) -> None:
        self._record.date = _parse_date(self._values.get("date"))
        if self._kind.status_meanings.get(self._get_text("status")) == "undecided":
            dates = map(_parse_date, _PARKING_HEADING.findall(f"\n{self._text.body}"))
            self._record.parked_date = max(dates, default="")

    def _extract_references(self) -> None:
        for name, value in self._values.items():
            field = self._kind.fields.get(name)
            if not (field and field.targets):
                continue
            key_line = self._get_line(name)
            for index, item in enumerate(ensure_list(value)):
                if not isinstance(item, str) or (
                    field.advisory and not self._schema.id_pattern.search(item)
                ):
                    continue
                severity: Severity = "warning" if field.advisory else "error"
                for target in extract_ids(item, self._schema):
                    # A directive that covers the key covers every item of its list.
                    lines = self._get_line(name, index), key_line
                    self._add_reference(field, target, severity, *lines)

    def _add_reference(self, field: Field, target: str, severity: Severity, *lines: int) -> None:
        """Add the reference on the first of `lines`, with the directives that cover any of them."""
        record, inactive_until = self._record, NO_EXPIRY
        # A converse repeats the citation of the other record, and a successor replaces this one.
        if not field.backward and field.name != self._kind.successor_field:
            key, inactive_until = normalize_id(target.partition("#")[0]), ""
            for line in lines:
                suppression = self._scanner.suppressions.find_suppression(key, line)
                inactive_until = max(inactive_until, suppression.inactive_until)
                if suppression.acknowledged_until > record.acknowledgements.get(key, ""):
                    record.acknowledgements[key] = suppression.acknowledged_until
        record.references.append(Reference(field, target, lines[0], severity, inactive_until))

    def _extract_inline_references(self) -> None:
        for name, target, line in self._scanner.inline_relations:
            if (field := self._kind.fields.get(name)) and field.targets:
                self._add_reference(field, target, self._schema.strict_rule_severity, line)
            else:
                relations = [field.name for field in self._kind.fields.values() if field.targets]
                message = (
                    f"`{name}` is not a relation of a {self._kind.prefix}. Use a declared "
                    f"relation.{format_suggestion(name, relations)}"
                )
                self._record.add_problem(line, "warning", "unknown-field", message)

    def _extract_table_parts(self) -> dict[str, Part]:
        """Return the rows of a NOTE's claims table as parts, by case-folded name."""
        parts: dict[str, Part] = {}
        if self._kind.prefix != "NOTE" or "|" not in self._text.body:
            return parts
        for row in parse_claim_rows(blank_code_blocks(self._text.body)):
            key, line = row.name.casefold(), self._text.body_line + row.line - 1
            if existing := parts.get(key):
                message = (
                    f"Part {row.name} is already on line {existing.line}. Change this row's id."
                )
                severity = self._schema.strict_rule_severity
                self._record.add_problem(line, severity, "duplicate-part", message)
            else:
                parts[key] = Part(f"{self._record_id}#{row.name}", row.claim, None, line)
        return parts

    def _add_declared_parts(self, parts: dict[str, Part]) -> None:
        """Merge the entries of the `parts` field into `parts`, unless that field is invalid."""
        declared = self._values.get("parts")
        if not isinstance(declared, dict) or any(
            problem.key_path[0] == "parts" for problem in self._field_problems
        ):
            return
        severity = self._schema.strict_rule_severity
        seen_keys: set[str] = set()
        for name, spec in declared.items():
            key, line = name.casefold(), self._get_line("parts", name)
            spec = spec if isinstance(spec, dict) else {"statement": spec}
            part = parts.get(key, Part(f"{self._record_id}#{name}", "", None, line))
            parts[key] = part._replace(
                statement=_collapse_whitespace(spec.get("statement")) or part.statement,
                untestable=_collapse_whitespace(spec.get("untestable")) or None,
            )
            if key in seen_keys:
                message = f"Part {name} differs from another part only in case. Rename it."
                self._record.add_problem(line, severity, "duplicate-part", message)
            elif not parts[key].statement:
                message = f"Part {name} has no statement. Add one."
                self._record.add_problem(line, severity, "missing-field", message)
            seen_keys.add(key)


def _parse_date(value: object) -> str:
    """Return `value` as an ISO date, or "" if it is not an unambiguous date."""
    try:
        return normalize_date(value) if isinstance(value, str) else ""
    except ValueError:
        return ""


def _collapse_whitespace(value: object) -> str:
    """Return `value` on one line, or "" if it is not a string."""
    return " ".join(value.split()) if isinstance(value, str) else ""
