"""Every name that a shipped check shows has a label."""

import importlib
import re

import pytest

from predictive.checks.core.options import get_check
from predictive.checks.snapshot import Snapshot
from tests.support.base import PROJECT


@pytest.fixture(scope="module")
def snapshot():
    return Snapshot(PROJECT)


def test_shipped_checks_label_every_measure_and_parameter(snapshot):
    mismatches = {}
    for definition in snapshot.definitions:
        if definition.is_study:
            continue
        module = importlib.import_module(definition.path.removesuffix(".py").replace("/", "."))
        check = get_check(getattr(module, definition.function_name))
        measures = snapshot.lock.entries[definition.name].result.measures
        names = {*measures, *check.predicts, *check.requires, *check.get_defaults()}
        identifiers = {name for name, label in check.labels.items() if "_" in label}
        if mismatch := (names ^ check.labels.keys()) | identifiers:
            mismatches[definition.name] = mismatch
    assert snapshot.definitions and mismatches == {}


def test_shipped_plots_in_lock_show_no_identifier(snapshot):
    texts = [
        text
        for entry in snapshot.lock.entries.values()
        for series in entry.result.main.series
        for text in (
            *(series.title, series.x_label, series.y_label, *series.x, *series.marks),
            *(line.label for line in series.lines),
        )
    ]
    assert texts and [text for text in texts if re.search(r"\w_\w", str(text))] == []
