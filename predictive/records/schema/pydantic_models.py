"""Pydantic models of structured values, and of the record kinds for JSON Schema generation."""

import re
from typing import Annotated, Any

import pydantic
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    WithJsonSchema,
)

from predictive.formatting import format_suggestion
from predictive.records.schema.definitions import PART_NAME_PATTERN, Field, FieldType, Kind, Schema


# The names and docstrings of these two models are published in `front-matter.schema.json`.
class Person(BaseModel):
    """An author. A name with no comma is taken as given names, then the family name."""

    model_config = ConfigDict(extra="allow", defer_build=True)
    family: str
    given: str | None = None

    @pydantic.model_validator(mode="before")
    @classmethod
    def _parse_name(cls, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        family_name, comma, given_names = value.partition(",")
        if not comma:
            given_names, _, family_name = value.strip().rpartition(" ")
        return {"family": family_name.strip(), "given": given_names.strip()}


class PartSpec(BaseModel):
    """A part: its statement, or a mapping that can also say why it can't be tested."""

    model_config = ConfigDict(extra="forbid", defer_build=True)
    statement: str | None = None
    untestable: str | None = None


def _validate_parts(value: Any) -> Any:
    if not isinstance(value, dict):
        raise ValueError("expected a mapping; write each part as `name: statement`")
    for name, part in value.items():
        if not re.fullmatch(PART_NAME_PATTERN, name):
            raise ValueError(f"invalid part name {name!r}; use only letters, digits, - and _")
        if isinstance(part, list):
            raise ValueError(f"part {name} is a list; write it as one statement")
        for key in part if isinstance(part, dict) else ():
            if key not in PartSpec.model_fields:
                raise ValueError(
                    f"part {name} has the unknown key `{key}`; expected `statement` or "
                    f"`untestable`.{format_suggestion(key, PartSpec.model_fields)}"
                )
    return value


MODEL_ANNOTATIONS: dict[str, Any] = {
    "person": Person,
    "parts": Annotated[dict[str, str | PartSpec | None], BeforeValidator(_validate_parts)],
}
# An editor's YAML parser may read text as a number or a boolean.
_EDITOR_TEXT = Annotated[str, WithJsonSchema({"type": ["string", "number", "boolean"]})]
_EDITOR_ANNOTATIONS: dict[FieldType, Any] = {
    "text": _EDITOR_TEXT,
    "integer": int,
    "number": float,
    "boolean": bool,
    "date": _EDITOR_TEXT,
    "person": Person | str,
    "parts": MODEL_ANNOTATIONS["parts"],
    "any": Any,
}


def _compile_editor_model(kind: Kind) -> type[BaseModel]:
    definitions: dict[str, Any] = {
        f"field_{index}": (
            _build_editor_annotation(field),
            pydantic.Field(None, alias=name, title=name),
        )
        for index, (name, field) in enumerate(kind.fields.items())
    }
    return pydantic.create_model(kind.prefix, **definitions)


def _build_editor_annotation(field: Field) -> Any:
    item = _EDITOR_ANNOTATIONS[field.type]
    if field.choices and field.closed:
        item = Annotated[str, WithJsonSchema({"enum": list(field.choices)})]
    return item | list[item] | None if field.many else item | None  # type: ignore[valid-type]


def build_json_schema(schema: Schema, prefix: str | None = None) -> dict[str, Any]:
    """Return the JSON Schema, for editors, of the front matter of kind `prefix` or of any kind."""
    document: dict[str, Any] = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    subschemas = []
    for kind in [schema.kinds[prefix]] if prefix else schema.kinds.values():
        subschema = _compile_editor_model(kind).model_json_schema()
        document.setdefault("$defs", {}).update(subschema.pop("$defs", {}))
        subschema["required"] = [
            field.name for field in kind.fields.values() if field.required and not field.converse
        ]
        subschemas.append(subschema)
    return document | (subschemas[0] if prefix else {"title": "Front matter", "anyOf": subschemas})
