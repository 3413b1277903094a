"""Validation of front matter, and conversion of its strings to typed values."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from pydantic_core import ValidationError

from predictive.diagnostics import Severity
from predictive.formatting import format_suggestion
from predictive.records.placeholders import find_placeholder_fields
from predictive.records.schema.constraints import ConstraintChecker
from predictive.records.schema.converters import create_converter
from predictive.records.schema.definitions import Field, Kind, Schema, format_template
from predictive.records.types import ensure_list
from predictive.records.yaml_loader import KeyPath

_STATUS_NOTE_SEPARATOR = re.compile(r"(?<!\s)\s+[—–]\s+")
_MAX_LISTED_CHOICE_COUNT = 8
_MESSAGES_BY_ERROR_TYPE = {
    "string_type": "expected a string; put it in quotes if it contains ': ' or starts with [ or {",
    "int_parsing": "expected an integer",
    "float_parsing": "expected a number, such as 0.5 or 1e-3",
    "bool_parsing": "expected true or false",
}


class FieldProblem(NamedTuple):
    key_path: KeyPath
    severity: Severity
    rule: str
    message: str


class ValidatedFields(NamedTuple):
    values: dict[str, Any]  # an invalid value is left unconverted
    source_keys: dict[str, str]  # the key in the file, by field name, where the two differ
    problems: list[FieldProblem]
    placeholder_names: list[str]  # required fields that are absent from `values` without an error


class FieldValidator:
    """A validator for the front matter of one kind."""

    def __init__(self, schema: Schema, kind: Kind) -> None:
        self.schema, self.kind = schema, kind
        self.constraints = ConstraintChecker(kind)
        self._get_converter = cache(lambda name: create_converter(kind.fields[name]))
        self._computed_fields = [
            field for field in kind.fields.values() if field.derive or field.default is not None
        ]
        self._names_by_normalized_key = {_normalize_key(name): name for name in kind.fields}
        self._get_unknown_key_warning = cache(self._format_unknown_key_warning)

    def validate_fields(self, front_matter: dict[str, Any]) -> ValidatedFields:
        """Return the typed values of `front_matter`, with every problem in it."""
        result = ValidatedFields({}, {}, [], [])
        for key, value in front_matter.items():
            name = key if key in self.kind.fields else self._resolve_key(key, front_matter, result)
            result.values[name] = value
        self._split_status(result.values)
        self._remove_placeholders(result)
        for field in self._computed_fields:
            self._compute_field(field, result)
        self._convert_values(result)
        if self.kind.prefix == "LIT":
            _infer_year_and_authors(result.values)
        return result

    def _remove_placeholders(self, result: ValidatedFields) -> None:
        """Warn of each placeholder in `result`, and remove it so that it is never used as data."""
        result.placeholder_names.extend(find_placeholder_fields(self.kind, result.values))
        for name in result.placeholder_names:
            choices = self.kind.fields[name].choices
            if len(choices) > _MAX_LISTED_CHOICE_COUNT:
                choices = (*choices[:_MAX_LISTED_CHOICE_COUNT], "…")
            remedy = f"one of {', '.join(choices)}" if choices else "the real value"
            message = f"`{name}` is a placeholder. Replace it with {remedy}."
            result.problems.append(FieldProblem((name,), "warning", "placeholder", message))
            if name != "title":
                del result.values[name]

    def _resolve_key(self, key: str, front_matter: dict[str, Any], result: ValidatedFields) -> str:
        """Return the field name that `key` is a variant of, or `key` if there is none."""
        name = self._names_by_normalized_key.get(_normalize_key(key))
        if name and name not in front_matter and name not in result.values:
            result.source_keys[name] = key
            return name
        if name:
            severity = self.schema.strict_rule_severity
            message = f"`{key}` is a duplicate of `{name}`. Remove one."
            result.problems.append(FieldProblem((key,), severity, "duplicate-key", message))
        elif self.schema.reports_unknown_fields and (message := self._get_unknown_key_warning(key)):
            result.problems.append(FieldProblem((key,), "warning", "unknown-field", message))
        return key

    def _format_unknown_key_warning(self, key: str) -> str:
        """Return a warning if `key` is another kind's relation or resembles a field, else ""."""
        kinds = self.schema.kinds.values()
        if any(key in kind.fields and kind.fields[key].targets for kind in kinds):
            return f"`{key}` is not a relation of a {self.kind.prefix}. Use another relation."
        suggestion = format_suggestion(key, self.kind.fields, cutoff=82)
        return suggestion and f"Unknown field `{key}` is kept but has no effect.{suggestion}"

    def _split_status(self, values: dict[str, Any]) -> None:
        """Split a legacy status such as "Superseded — by ADR-035" into separate fields."""
        status = values.get("status")
        if (
            isinstance(status, str)
            and len(segments := _STATUS_NOTE_SEPARATOR.split(status, 1)) == 2
        ):
            values["status"], note = segments
            values.setdefault("status_note", note)
            if note.startswith("by ") and (match := self.schema.id_pattern.search(note)):
                values.setdefault(self.kind.successor_field, match[0])

    def _compute_field(self, field: Field, result: ValidatedFields) -> None:
        """Set the default or derived value of `field` in `result`."""
        values = result.values
        if not field.derive:
            if not ensure_list(values.get(field.name)):
                values[field.name] = field.default
            return
        if ensure_list(values.pop(field.name, None)):
            source = field.derive_from or field.derive
            message = f"`{field.name}` is derived from {source}. Remove it."
            result.problems.append(FieldProblem((field.name,), "error", "derived-field", message))
        if not field.derive_from and (value := format_template(field.derive, values)):
            values[field.name] = value

    def _convert_values(self, result: ValidatedFields) -> None:
        fields, values = self.kind.fields, result.values
        for name, value in values.items():
            if not (field := fields.get(name)) or value is None or value == "":
                continue
            if field.targets and not field.many and isinstance(value, list) and len(value) < 2:
                value = "".join(map(str, value))
            try:
                values[name] = self._get_converter(name)(value)
            except ValidationError as error:
                result.problems.extend(self._convert_error(field, error))

    def _convert_error(self, field: Field, error: ValidationError) -> Iterator[FieldProblem]:
        for detail in error.errors():
            key_path = (field.name, *detail["loc"])
            error_type = detail["type"]
            default = detail["msg"].removeprefix("Value error, ")
            reason = _MESSAGES_BY_ERROR_TYPE.get(error_type, default)
            if error_type == "missing":
                reason = f"`{key_path[-1]}` is missing; add it"
            elif error_type.endswith("_parsing"):
                reason = f"invalid value {detail['input']!r}; {reason}"
            severity: Severity = "warning" if field.advisory else "error"
            rule = "unknown-status" if field.name == "status" else "bad-value"
            message = f"`{field.name}`: {reason}{'' if reason[-1] in '.?' else '.'}"
            yield FieldProblem(key_path, severity, rule, message)


def _normalize_key(key: str) -> str:
    return re.sub(r"[-_ ]", "", key).casefold()


def _infer_year_and_authors(values: dict[str, Any]) -> None:
    """Set a missing `year` from `published`, and missing `authors` from `first_author`."""
    year = str(values.get("published"))[:4]
    if year.isdecimal() and not values.get("year"):
        values["year"] = int(year)
    if isinstance(family_name := values.get("first_author"), str) and not values.get("authors"):
        values["authors"] = [{"family": family_name, "given": ""}]
