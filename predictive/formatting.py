"""Text formatting shared by commands, error messages and pages."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

_MAX_LISTED_NAME_COUNT = 20
_MAX_MATCHED_CHARS = 200
_FLOAT_NOISE = 1e-12  # the relative difference below which two floats count as equal
_IRREGULAR_PLURALS = {
    "child": "children",
    "larva": "larvae",
    "man": "men",
    "mouse": "mice",
    "person": "people",
    "sheep": "sheep",
    "stimulus": "stimuli",
    "woman": "women",
}


def pluralize(count: int, noun: str) -> str:
    """Return `count` followed by `noun`, such as "1 record" or "1,200 records"."""
    return f"{count:,} {noun if count == 1 else format_plural(noun)}"


def format_plural(noun: str) -> str:
    """Return the English plural of `noun`, which may be a user's word for a unit of data."""
    prefix, separator, word = noun.rpartition(" ")
    if word in _IRREGULAR_PLURALS:
        return prefix + separator + _IRREGULAR_PLURALS[word]
    if word.endswith(("fish", "species", "series")):
        return noun
    if word.endswith("y") and word[-2:-1] not in "aeiou":
        return f"{noun[:-1]}ies"
    is_sibilant = word.endswith(("s", "x", "ch", "sh")) and not word.endswith("epoch")
    return noun + ("es" if is_sibilant else "s")


def join_words(items: Iterable[str]) -> str:
    """Return `items` as an English list, such as "a, b and c"."""
    *others, last = list(items) or [""]
    return f"{', '.join(others)} and {last}" if others else last


def select_rounding(value: float, candidates: Iterable[str], bounds: Iterable[float]) -> str:
    """Return the first of `candidates` that is on the same side of each of `bounds` as `value`.

    `candidates` are `value` with ever more digits. If none qualifies, return all of its digits.
    """

    def compare(number: float, bound: float) -> int:
        is_equal = math.isclose(number, bound, rel_tol=_FLOAT_NOISE)
        return 0 if is_equal else 1 if number > bound else -1

    sides = {bound: compare(value, bound) for bound in bounds}
    for text in candidates:
        if all(compare(float(text), bound) == side for bound, side in sides.items()):
            return text
    return repr(value)


def format_suggestion(word: str, options: Iterable[str], *, cutoff: int = 65) -> str:
    """Return " Did you mean X?" for the item of `options` most similar to `word`.

    Return "" if no similarity score, from 0 to 100, reaches `cutoff`.
    """
    from rapidfuzz import fuzz, process

    match = process.extractOne(
        word[:_MAX_MATCHED_CHARS],
        list(options),
        scorer=fuzz.ratio,
        processor=str.casefold,
        score_cutoff=cutoff,
    )
    return f" Did you mean {match[0]}?" if match else ""


def format_truncated_list(names: Sequence[str]) -> str:
    """Join the first `names` with commas, followed by the number omitted."""
    omitted_count = len(names) - _MAX_LISTED_NAME_COUNT
    suffix = f" and {omitted_count:,} more" if omitted_count > 0 else ""
    return ", ".join(names[:_MAX_LISTED_NAME_COUNT]) + suffix


def format_field_value(value: Any) -> str:
    """Format a front matter `value` of any type as plain text."""
    if isinstance(value, dict):
        if "family" in value:
            return f"{value.get('given') or ''} {value['family']}".strip()
        return "; ".join(f"{key}: {format_field_value(item)}" for key, item in value.items())
    if isinstance(value, list):
        return ", ".join(map(format_field_value, value))
    return "" if value is None else str(value)
