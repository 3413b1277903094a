"""Comparison of a study's new output with the committed one."""

import filecmp
import math
import operator
import re
import zipfile
from collections.abc import Iterator
from itertools import takewhile, zip_longest
from pathlib import Path

import numpy as np

from predictive.checks.core.errors import CheckError

MAX_PARSED_BYTES = 1_000_000_000
"""The size up to which an output is parsed. An array, or a line, is held in memory."""

# A date is text. Digits that follow a letter, as in `run12`, are part of a name.
_TOKEN = re.compile(rb"\d{4}-\d\d-\d\d|(?<![\w.])([-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?)")
_EXCERPT_CONTEXT_CHARS = 30
_BINARY_PROBE_BYTES = 8000  # as in git


def iter_differences(expected: Path, actual: Path, tolerance: float) -> Iterator[str]:
    """Yield each difference, as text that follows the file's name.

    With a `tolerance` of 0 the bytes must be equal. Otherwise, numbers in text files and NumPy
    arrays may differ by `|a - b| <= tolerance * max(|a|, |b|)`.
    """
    if filecmp.cmp(expected, actual, shallow=False):
        return
    old_size, new_size = expected.stat().st_size, actual.stat().st_size
    if max(old_size, new_size) > MAX_PARSED_BYTES:
        if tolerance:
            raise CheckError(
                f"The output {expected.name} has changed, and exceeds the limit of "
                f"{MAX_PARSED_BYTES // 10**6:,} MB for a comparison within `tolerance`. Split it, "
                "or compare a summary of it."
            )
    elif tolerance and expected.suffix in (".npy", ".npz"):
        try:
            yield from _compare_arrays(expected, actual, tolerance)
            return
        except ValueError, EOFError, zipfile.BadZipFile:
            pass  # pickled objects, or not an array: only the bytes can be compared
    elif not _is_binary(expected) and not _is_binary(actual):
        yield from _compare_lines(expected, actual, tolerance)
        return
    yield f": the bytes differ ({old_size:,} committed, {new_size:,} now)"


def _is_binary(path: Path) -> bool:
    with path.open("rb") as file:
        return b"\0" in file.read(_BINARY_PROBE_BYTES)


def _compare_lines(expected: Path, actual: Path, tolerance: float) -> Iterator[str]:
    with expected.open("rb") as expected_file, actual.open("rb") as actual_file:
        for number, (old, new) in enumerate(zip_longest(expected_file, actual_file), 1):
            if old is None or new is None:
                side = "committed" if old is None else "new"
                yield f":{number}: the {side} file ends before this line"
                return
            if old == new or (tolerance and _are_columns_close(old, new, tolerance)):
                continue
            old, new = old.rstrip(b"\r\n"), new.rstrip(b"\r\n")
            if old == new and not tolerance:
                yield f":{number}: the line endings differ"
                return
            if offsets := _find_mismatch(old, new, tolerance):
                old_text, new_text = map(_format_excerpt, (old, new), offsets, strict=True)
                yield f":{number}: committed `{old_text}`, now `{new_text}`"


def _are_columns_close(old: bytes, new: bytes, tolerance: float) -> bool:
    """Return True if two rows of a table differ only in numbers, each within `tolerance`.

    This accepts most rows several times as fast as `_find_mismatch`, which decides the others.
    """
    separator = b"," if b"," in old else None
    try:
        for old_cell, new_cell in zip(old.split(separator), new.split(separator), strict=True):
            if old_cell != new_cell and (
                b"_" in old_cell + new_cell  # `float` reads 1_0 as 10
                or not _are_close(float(old_cell), float(new_cell), tolerance)
            ):
                return False
    except ValueError:
        return False
    return True


def _find_mismatch(old: bytes, new: bytes, tolerance: float) -> tuple[int, int] | None:
    """Return the offset of the first difference in each line, or None if the lines agree."""
    old_offset = new_offset = 0
    pairs = zip(_TOKEN.finditer(old), _TOKEN.finditer(new), strict=False) if tolerance else ()
    for old_match, new_match in pairs:
        # Aligned columns are padded according to the width of their numbers.
        old_text, new_text = (
            old[old_offset : old_match.start()],
            new[new_offset : new_match.start()],
        )
        if old_text.split() != new_text.split():
            break
        old_value, new_value = float(old_match[1] or "nan"), float(new_match[1] or "nan")
        if old_match[0] != new_match[0] and not _are_close(old_value, new_value, tolerance):
            return old_match.start(), new_match.start()
        old_offset, new_offset = old_match.end(), new_match.end()
    old_rest, new_rest = old[old_offset:], new[new_offset:]
    if old_rest.split() == new_rest.split() if tolerance else old_rest == new_rest:
        return None
    common_length = sum(takewhile(bool, map(operator.eq, old_rest, new_rest, strict=False)))
    return old_offset + common_length, new_offset + common_length


def _are_close(old: float, new: float, tolerance: float) -> bool:
    return math.isfinite(old) and math.isclose(old, new, rel_tol=tolerance)


def _format_excerpt(line: bytes, offset: int) -> str:
    start, end = max(offset - _EXCERPT_CONTEXT_CHARS, 0), offset + _EXCERPT_CONTEXT_CHARS
    text = line[start:end].decode(errors="replace")
    return f"{'…' if start else ''}{text}{'…' if end < len(line) else ''}"


def _compare_arrays(expected: Path, actual: Path, tolerance: float) -> Iterator[str]:
    old_arrays, new_arrays = _load_arrays(expected), _load_arrays(actual)
    if old_arrays.keys() != new_arrays.keys():
        yield f": committed the arrays {sorted(old_arrays)}, now {sorted(new_arrays)}"
        return
    for name, old in old_arrays.items():
        new, label = new_arrays[name], name or "array"
        if (old.shape, old.dtype.kind) != (new.shape, new.dtype.kind):
            yield f": {label} was {old.dtype} {old.shape}, now {new.dtype} {new.shape}"
            continue
        is_equal = old == new
        if old.dtype.kind in "iufc":
            for pair in ((old, new), (new, old)):
                is_equal |= np.isclose(*pair, rtol=tolerance, atol=0, equal_nan=True)
        for index in map(tuple, np.argwhere(~is_equal)):
            position = ", ".join(map(str, index))
            yield f": {label}[{position}] committed `{old[index]}`, now `{new[index]}`"


def _load_arrays(path: Path) -> dict[str, np.ndarray]:
    with path.open("rb") as file:
        content = np.load(file)
        return {"": content} if isinstance(content, np.ndarray) else dict(content)
