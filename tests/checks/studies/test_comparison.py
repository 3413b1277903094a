"""Comparison of outputs, as bytes and within a tolerance."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from predictive.checks.core.errors import CheckError
from predictive.checks.studies import comparison
from predictive.checks.studies.comparison import iter_differences


def compare_bytes(directory, old, new, tolerance):
    (directory / "old").write_bytes(old)
    (directory / "new").write_bytes(new)
    return list(iter_differences(directory / "old", directory / "new", tolerance))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b'{"p": 0.5000}\n', b'{"p": 0.5004}\n'),
        (b"1e-7,2000000\n", b"1.0001E-07,2000001\r\n"),
        (b"a   9.9999 nan\n", b"a  10.0000 nan"),
        (b"0.0", b"-0"),
    ],
)
def test_comparison_allows_numbers_only_within_a_tolerance(tmp_path, old, new):
    assert not compare_bytes(tmp_path, old, new, 1e-3)
    assert compare_bytes(tmp_path, old, new, 0)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"0.5", b"0.501"),
        (b"0.5", b"-0.5"),
        (b"0.5", b"nan"),
        (b"0", b"1e-300"),
        (b"1e999", b"2e999"),
        (b"1,2", b"1,2,3"),
        (b"1 2", b"12"),
        (b"left,1", b"right,1"),
        (b"run20001", b"run20002"),
        (b"2024-01-01", b"2025-01-01"),
        (b"1\n", b"1\n2\n"),
        (b"\0 1.0000", b"\0 1.0001"),
    ],
)
def test_comparison_finds_a_difference_beyond_the_tolerance(tmp_path, old, new):
    assert compare_bytes(tmp_path, old, new, 1e-3)
    assert compare_bytes(tmp_path, new, old, 1e-3)


def test_comparison_names_line_endings(tmp_path):
    assert compare_bytes(tmp_path, b"a\nb\n", b"a\r\nb\r\n", 0) == [":1: the line endings differ"]


def test_comparison_quotes_the_difference_in_a_long_line(tmp_path):
    [text] = compare_bytes(tmp_path, b"1," * 999 + b"7", b"1," * 999 + b"8", 0.01)
    assert text.endswith(",8`")
    assert len(text) < 100


def test_comparison_reads_numpy_arrays(tmp_path):
    np.savez(tmp_path / "old.npz", w=[1.0, np.nan, 3.0], gain=2.0)
    np.savez(tmp_path / "new.npz", w=[1.0001, np.nan, 4.0], gain=5.0)
    assert list(iter_differences(tmp_path / "old.npz", tmp_path / "new.npz", 1e-3)) == [
        ": w[2] committed `3.0`, now `4.0`",
        ": gain[] committed `2.0`, now `5.0`",
    ]


def test_comparison_does_not_parse_an_output_above_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(comparison, "MAX_PARSED_BYTES", 3)
    assert compare_bytes(tmp_path, b"0.25", b"0.25", 1e-3) == []
    assert compare_bytes(tmp_path, b"1", b"0.25", 0) == [": the bytes differ (1 committed, 4 now)"]
    with pytest.raises(CheckError, match="exceeds the limit"):
        compare_bytes(tmp_path, b"1", b"1.00", 1e-3)


CELLS = st.sampled_from(
    [b"1", b"1.0001", b"+1", b" 1", b"1.", b"1_0", b"10", b"nan", b"inf", b"1e999", b"x1", b""]
)


@given(st.lists(st.tuples(CELLS, CELLS), max_size=2), st.sampled_from([b",", b" ", b", "]))
def test_column_comparison_accepts_only_lines_that_match(pairs, separator):
    old, new = (separator.join(pair[side] for pair in pairs) for side in (0, 1))
    if comparison._are_columns_close(old, new, 1e-3):
        assert comparison._find_mismatch(old, new, 1e-3) is None
