"""Validation of `labels` and `proportions`, the options that affect only how a check reads."""

from collections.abc import Collection, Mapping
from typing import Any

from predictive.checks.core.declaration import Declaration
from predictive.checks.core.errors import CheckError
from predictive.formatting import format_suggestion

MAX_LABEL_LENGTH = 200


def validate_labels(value: Any) -> dict[str, str]:
    """Return the `labels` option with each label on one line, or raise `CheckError`."""
    if not isinstance(value, Mapping) or not all(isinstance(name, str) for name in value):
        raise CheckError(
            f"Invalid `labels` {value!r}: expected a dict keyed by measure or parameter, such as "
            '{"wins": "agents that win"}.'
        )
    labels = {}
    for name, label in value.items():
        text = " ".join(label.split()) if isinstance(label, str) else ""
        if not text:
            raise CheckError(
                f"Invalid `labels` value {label!r} for {name}: expected a non-empty string."
            )
        if len(text) > MAX_LABEL_LENGTH:
            raise CheckError(
                f"The label of {name} has {len(text):,} characters: expected at most "
                f"{MAX_LABEL_LENGTH}. Move the details to the check's docstring."
            )
        labels[str(name)] = text
    return labels


def require_known_names(declaration: Declaration, measure_names: Collection[str]) -> None:
    """Raise `CheckError` if a name in `labels` or `proportions` is no measure or parameter."""
    known_names = [*measure_names, *declaration.defaults]
    for option, names in (("labels", declaration.labels), ("proportions", declaration.proportions)):
        for name in names:
            if name not in known_names:
                remedy = f" Expected one of {', '.join(known_names)}."
                raise CheckError(
                    f"`{option}` names {name}, which is neither a measure nor a parameter of the "
                    f"check.{format_suggestion(name, known_names) or remedy}"
                )
