"""The verdict of a record from those of its checks and parts."""

import pytest

from predictive.queries.record_verdict import combine_verdicts


@pytest.mark.parametrize(
    ("verdicts", "expected"),
    [
        ([], "unchecked"),
        (["untestable"], "untestable"),
        (["supported", "supported"], "supported"),
        (["supported", "untestable"], "partly supported"),
        (["supported", "unchecked"], "partly supported"),
        (["supported", "inconclusive"], "inconclusive"),
        (["unsupported", "inconclusive", "unchecked"], "unsupported"),
        (["supported", "unsupported"], "mixed"),
        (["supported", "unsupported", "error"], "error"),
    ],
)
def test_combine_verdicts_returns_common_verdict(verdicts, expected):
    assert combine_verdicts(verdicts) == expected
