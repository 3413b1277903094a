"""After any sequence of changes, a look-up that uses the caches equals one that does not."""

import os
import shutil
import time
from unittest import mock

import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

import predictive
from predictive import filesystem
from predictive.errors import PredictiveError
from predictive.queries import validation, verdicts
from tests.support.base import TemporaryBase
from tests.support.checks import CheckBuilder
from tests.support.lock import format_exact_check

CLAIM_PATH = "records/claims/CLAIM-1.md"
CLOCK_TICK_SECONDS = 0.02  # the kernel updates the clock of file timestamps at least every 10 ms
QUERY_CACHE_PATHS = ("checks/queries", "schema.pickle")
# Each edit replaces its first text by its second, and a second application reverts it. Most keep
# the size, and all keep the modification time.
EDITS = [
    ("model.py", "= +1", "= -1"),
    ("data.txt", "-1", "+1"),
    ("checks/data.py", "@check", "@chek_"),
    ("checks/data.py", "import os", "import (s"),
    ("checks/data.py", "#data", "#code"),
    ("checks/code.py", "#code", "#cdoe"),
    ("checks/verdicts.lock", "seed = 0", "seed = 1"),
    ("checks/verdicts/data.toml", "sample_size = 1", "sample_size = 2"),
    ("checks/verdicts/code.toml", "[targets]", "[targets["),
    ("records/schema.yml", "[Rejected]", "[Deferred]"),
    ("records/claims/CLAIM-3.md", "CLAIM-9", "CLAIM-8"),
    ("records/claims/CLAIM-3.md", "Deferred", "Rejected"),
    (CLAIM_PATH, "Title of", "Label of"),
    (CLAIM_PATH, "  data:", "  date:"),
]
DELETIONS = ["checks/code.py", "checks/verdicts/data.toml", "data.txt", CLAIM_PATH]
STEPS = [*EDITS, *DELETIONS, "environment", "results"]


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    builder = CheckBuilder(TemporaryBase(tmp_path_factory.mktemp("template")))
    builder.write("records/schema.yml", "kinds: {CLAIM: {retired: [Rejected]}}\n")
    builder.write_record("CLAIM-1", parts={"code": "The code holds.", "data": "The data hold."})
    builder.write_record("CLAIM-2", rests_on=["CLAIM-1", "CLAIM-3"])
    builder.write_record("CLAIM-3", status="Deferred", formerly=["CLAIM-9"])
    builder.write("model.py", "GAIN = +1")
    builder.write("data.txt", "-1")
    for name, expression, target in (
        ("code", "__import__('model').GAIN", "CLAIM-1#code"),
        ("data", "float(open('data.txt').read())", "CLAIM-1#data"),
        ("variable", "float(os.environ.get('LOOKUP_GAIN', 1))", "CLAIM-9"),
    ):
        builder.write_checks(format_exact_check(name, expression, f'"{target}"'), file=name)
    assert builder.base.accept(jobs=1).passed
    return builder.root


@pytest.fixture
def short_clock_tick(monkeypatch):
    monkeypatch.setattr(filesystem, "_TIMESTAMP_RESOLUTION_NS", int(CLOCK_TICK_SECONDS * 1e9))


def run_lookups(root):
    base = predictive.open(root)
    problems = base.validate().problems
    try:
        return problems, base.list(), base.worklist()
    except PredictiveError as error:
        return problems, str(error)


def fill_caches(root):
    """Run the look-ups twice, because the first creates the directories that a stamp covers."""
    for _ in range(2):
        time.sleep(CLOCK_TICK_SECONDS)
        run_lookups(root)


def delete_path(path):
    shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)


def apply_step(root, step):
    if step == "environment":
        os.environ["LOOKUP_GAIN"] = str(-float(os.environ.get("LOOKUP_GAIN", "1")))
    elif step == "results":
        delete_path(root / ".predictive/checks/results")
    elif step in DELETIONS:
        delete_path(root / step)
    elif (path := root / step[0]).exists():
        text, status = path.read_text(), path.stat()
        old, new = step[:0:-1] if step[2] in text else step[1:]
        path.write_text(text.replace(old, new))
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def assert_caches_are_transparent(root, steps, *, delay_seconds):
    with mock.patch.dict(os.environ):
        for step in steps:
            fill_caches(root)
            apply_step(root, step)
            time.sleep(delay_seconds)
            actual = run_lookups(root)
            for path in QUERY_CACHE_PATHS:
                delete_path(root / ".predictive" / path)
            assert actual == run_lookups(root), step


@pytest.mark.usefixtures("short_clock_tick")
@pytest.mark.parametrize("step", STEPS, ids=str)
def test_cached_lookup_equals_uncached_after_change(template, tmp_path, step):
    root = shutil.copytree(template, tmp_path / "base")
    assert_caches_are_transparent(root, [step], delay_seconds=CLOCK_TICK_SECONDS)


@pytest.mark.usefixtures("short_clock_tick")
@settings(max_examples=4, phases=[Phase.explicit, Phase.generate])
@given(st.lists(st.sampled_from(STEPS), min_size=2, max_size=4), st.booleans())
@example(["results", EDITS[0], EDITS[0]], False)
def test_cached_lookup_equals_uncached_after_sequence(template, tmp_path_factory, steps, is_late):
    root = shutil.copytree(template, tmp_path_factory.mktemp("sequence") / "base")
    assert_caches_are_transparent(root, steps, delay_seconds=CLOCK_TICK_SECONDS * is_late)


@pytest.mark.usefixtures("short_clock_tick")
@pytest.mark.parametrize("step", [EDITS[2], EDITS[7]], ids=str)
def test_cached_lookup_equals_uncached_after_edit_behind_link(template, tmp_path, step):
    root = shutil.copytree(template, tmp_path / "base")
    for name in ("verdicts", "data.py"):
        (root / "checks" / name).rename(root / name)
        (root / "checks" / name).symlink_to(root / name)
    assert_caches_are_transparent(root, [step], delay_seconds=CLOCK_TICK_SECONDS)


@pytest.mark.usefixtures("short_clock_tick")
def test_lookup_assesses_no_check_after_edit_of_unchecked_record(template, tmp_path, monkeypatch):
    root = shutil.copytree(template, tmp_path / "base")
    fill_caches(root)
    apply_step(root, ("records/claims/CLAIM-2.md", "Title of", "Label of"))
    monkeypatch.delattr(verdicts, "create_outcome")
    monkeypatch.delattr(validation, "_find_check_problems")
    records = run_lookups(root)[1]
    assert [record["verdict"] for record in records] == ["mixed", "unchecked", "supported"]
    assert records[1]["title"] == "Label of claim 2"


@pytest.mark.usefixtures("short_clock_tick")
def test_outcomes_are_not_stored_if_lock_changed_after_it_was_read(template, tmp_path):
    root = shutil.copytree(template, tmp_path / "base")
    fill_caches(root)
    delete_path(root / ".predictive/checks/queries")
    index = predictive.open(root).standings()
    apply_step(root, ("checks/verdicts.lock", "seed = 0", "seed = 1"))
    time.sleep(CLOCK_TICK_SECONDS)
    assert not index.of("CLAIM-1").stale
    assert predictive.open(root).standings().of("CLAIM-1").stale


@pytest.mark.usefixtures("short_clock_tick")
def test_validate_parses_checks_again_under_another_python(template, tmp_path, monkeypatch):
    root = shutil.copytree(template, tmp_path / "base")
    fill_caches(root)
    monkeypatch.setattr("sys.version", "another")
    monkeypatch.setattr("ast.parse", mock.Mock(side_effect=SyntaxError("invalid syntax")))
    rules = {problem.rule for problem in predictive.open(root).validate().problems}
    monkeypatch.undo()  # pytest parses this file to report a failure
    assert "check-syntax" in rules
