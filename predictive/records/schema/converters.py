"""Pydantic validators that convert the values of front matter to their declared types.

Scalars use core schemas, since importing pydantic's models takes a quarter of a short command.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

from pydantic_core import CoreSchema, SchemaSerializer, SchemaValidator, core_schema

from predictive.formatting import format_suggestion
from predictive.records.schema.dates import normalize_date
from predictive.records.schema.definitions import Field
from predictive.records.types import ensure_list

_MAX_DISPLAYED_CHOICE_COUNT = 12
_SCALAR_SCHEMAS: dict[str, CoreSchema] = {
    "text": core_schema.str_schema(),
    "integer": core_schema.int_schema(),
    "number": core_schema.float_schema(allow_inf_nan=False),
    "boolean": core_schema.bool_schema(),
    "date": core_schema.no_info_after_validator_function(normalize_date, core_schema.str_schema()),
    "any": core_schema.any_schema(),
}


def create_converter(field: Field) -> Callable[[Any], Any]:
    """Return a function that converts a value of `field` to plain data of the field's type.

    It raises `pydantic.ValidationError`. `constraints.py` checks which fields are present.
    """
    schema: CoreSchema
    if field.choices:
        validate_choice = _build_choice_validator(field.choices, is_closed=field.closed)
        schema = core_schema.no_info_after_validator_function(
            validate_choice, _SCALAR_SCHEMAS["text"]
        )
    else:
        schema = _SCALAR_SCHEMAS.get(field.type) or _build_model_schema(field.type)
    if field.many:
        schema = core_schema.no_info_before_validator_function(
            ensure_list, core_schema.list_schema(schema)
        )
    validate = SchemaValidator(schema).validate_python
    if field.type in _SCALAR_SCHEMAS:
        return validate
    serializer = SchemaSerializer(schema)
    return lambda value: serializer.to_python(validate(value), exclude_unset=True)


@cache
def _build_model_schema(field_type: str) -> CoreSchema:
    from pydantic import TypeAdapter

    from predictive.records.schema.pydantic_models import MODEL_ANNOTATIONS

    adapter: TypeAdapter[Any] = TypeAdapter(MODEL_ANNOTATIONS[field_type])
    adapter.rebuild()  # that of a model with `defer_build` is not built yet
    return adapter.core_schema


def _build_choice_validator(choices: tuple[str, ...], *, is_closed: bool) -> Callable[[str], str]:
    """Return a validator that maps a value to one of `choices`, ignoring case."""
    canonical_choices = {choice.casefold(): choice for choice in choices}
    canonical_choices |= {choice: choice for choice in choices}

    def validate_choice(value: str) -> str:
        choice = canonical_choices.get(value) or canonical_choices.get(value.strip().casefold())
        if choice or not is_closed:
            return choice or value
        if len(choices) <= _MAX_DISPLAYED_CHOICE_COUNT:
            expected = ", ".join(choices)
        else:
            expected = f"its {len(choices)} declared choices"
        suggestion = format_suggestion(value, choices)
        raise ValueError(f"{value!r} is unknown; expected one of {expected}.{suggestion}")

    return validate_choice
