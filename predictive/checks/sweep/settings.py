"""A setting of a check's varied parameters as text, which is its form in a URL and in a request."""

import json
import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from predictive.checks.core.declaration import Axis, Declaration, Params
from predictive.checks.sweep.space import ParameterSpace
from predictive.errors import PredictiveError


def list_options(axis: Axis, default: Any) -> dict[str, Any]:
    """Return the listed values of `axis` and `default` by their text. Numbers are sorted."""
    values = {json.dumps(v, ensure_ascii=False): v for v in (*(axis.values or ()), default)}
    items = list(values.items())
    if all(isinstance(value, int | float) for value in values.values()):
        items.sort(key=lambda item: item[1])
    # A string has no quotes, unless it would then equal the text of another value.
    unquoted = {value if isinstance(value, str) else text: value for text, value in items}
    return unquoted if len(unquoted) == len(items) else dict(items)


def parse_setting(declaration: Declaration, texts: Mapping[str, str]) -> Params:
    """Return the point that `texts` spell. A parameter that they omit has its default.

    Raises `PredictiveError` for a parameter or a value that `vary` does not declare.
    """
    if unknown_names := texts.keys() - declaration.vary.keys():
        raise PredictiveError(
            f"Invalid parameter {min(unknown_names)!r}: expected one of {list(declaration.vary)}."
        )
    defaults = ParameterSpace(declaration.vary, declaration.defaults).defaults
    return defaults | {
        name: _parse_value(name, declaration.vary[name], defaults[name], text)
        for name, text in texts.items()
    }


def _parse_value(name: str, axis: Axis, default: Any, text: str) -> Any:
    if axis.low is None or axis.high is None:
        options = list_options(axis, default)
        if text not in options:
            raise PredictiveError(f"Invalid `{name}` {text!r}: expected one of its listed values.")
        return options[text]
    number = math.nan
    with suppress(ValueError):
        number = int(text) if axis.integer else float(text) + 0.0
    if axis.low <= number <= axis.high or number == default:
        return number
    kind = "an integer" if axis.integer else "a number"
    raise PredictiveError(
        f"Invalid `{name}` {text!r}: expected {kind} from {axis.low} to {axis.high}."
    )
