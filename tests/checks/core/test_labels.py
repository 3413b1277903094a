"""The options `labels` and `proportions`: their validation, and their place in the lock."""

import pytest

from predictive.checks.snapshot import Snapshot
from tests.support.checks import CheckBuilder


@pytest.fixture
def builder(base):
    return CheckBuilder(base)


def read_entry(builder):
    return Snapshot(builder.root).lock.entries["study"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ('labels={"okk": "wins"}', "okk, which is neither a measure nor a parameter"),
        ('labels={"onn": "switch"}', "Did you mean on?"),
        ('labels={"weather": "rain"}', "Expected one of ok, on."),
        ('labels={"ok": " "}', "Invalid `labels` value ' ' for ok"),
        ('labels={"ok": 3}', "expected a non-empty string"),
        ('labels={"ok": "x" * 201}', "has 201 characters"),
        ('labels=["ok"]', "expected a dict keyed by measure or parameter"),
        ('labels={1: "ok"}', "expected a dict keyed by measure or parameter"),
        ('proportions=["okk"]', "`proportions` names okk"),
        ("proportions=True", "Invalid `proportions`"),
    ],
)
def test_check_refuses_invalid_labels(builder, options, message):
    builder.write_checks(builder.format_check("study", options=options))
    result = builder.base.evaluate("study")
    assert result.verdict == "error" and message in result.reason


def test_accept_stores_reworded_label_without_revision(builder):
    options = r'labels={"ok": "runs\n that “win”", "on": "a"}, proportions="ok"'
    builder.write_checks(builder.format_check("study", options=options))
    assert builder.base.accept(jobs=1).passed
    assert read_entry(builder).declaration.labels == {"ok": "runs that “win”", "on": "a"}
    assert read_entry(builder).declaration.proportions == ("ok",)
    builder.replace_text("checks/study.py", '"on": "a"', '"on": "b"')
    assert builder.base.check(jobs=1).passed
    assert builder.base.accept(jobs=1).passed
    assert read_entry(builder).declaration.labels["on"] == "b"
    assert read_entry(builder).revisions == ()


def test_accept_rounds_no_estimate_onto_bound(builder):
    builder.write_checks("""
        @check("CLAIM-1", predicts={"x": above(0.9)}, control={"x": 0}, exact=True, proportions="y")
        def study(run, x=0.9000012345):
            return {"x": x, "y": 0.99999123, "z": 0.99999123}
    """)
    assert builder.base.accept(jobs=1).passed
    measures = read_entry(builder).result.measures
    assert [measures[name].estimate for name in "xyz"] == [0.900001, 0.99999, 1.0]
    assert builder.base.check(jobs=1).passed


def test_evaluate_displays_labels_beside_names(builder):
    builder.write_checks(builder.format_check("study", options='labels={"ok": "runs that win"}'))
    row, _ = builder.base.evaluate("study").get_display_rows()
    assert (row["measure"], row["label"]) == ("ok", "runs that win")
