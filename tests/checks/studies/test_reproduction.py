"""Studies through the runner: outcomes, isolation and dependencies."""

import sys

import pytest

import predictive
from predictive.checks.core.declaration import StudyDeclaration
from predictive.checks.core.errors import CheckError
from predictive.checks.studies import reproduction

SCRIPT = """\
import pathlib, sys
sys.path.insert(0, "../../library")
from model import GAIN
pathlib.Path("results/a.csv").write_bytes(f"gain,{GAIN}\\n".encode())
"""


def write_study(builder, options='outputs=["results/*.csv"]', directory="studies/pilot"):
    builder.write(
        "checks/pilot.py",
        f"import sys\nfrom predictive import reproduce\n\n"
        f'@reproduce("CLAIM-1", directory="{directory}", {options})\n'
        'def pilot(study):\n    study.run([sys.executable, "run.py"])\n',
    )


@pytest.fixture
def study(builder):
    builder.write("library/model.py", "GAIN = 1.5\n")
    builder.write("unrelated/notes.txt", "text")
    builder.write("studies/pilot/run.py", SCRIPT)
    builder.write("studies/pilot/results/a.csv", "gain,1.5\n")
    write_study(builder)
    builder.run_git("init", "-q")
    builder.run_git("add", "-A")
    return builder


def test_study_is_reproduced_and_supports_nothing(study):
    assert study.base.accept(jobs=1).passed
    report = study.base.check(jobs=1)
    assert report.passed
    assert [(r.verdict, r.cached) for r in report.results] == [("reproduced", True)]
    assert study.base.show("CLAIM-1")["verdict"] != "supported"


def test_study_differs_and_leaves_the_originals(study):
    study.write_record("CLAIM-2", rests_on=["CLAIM-1"])
    study.base.accept(jobs=1)
    study.write("library/model.py", "GAIN = 1.6\n")
    assert study.base.show("CLAIM-1")["stale"]
    report = study.base.check(jobs=1)
    assert not report.passed
    assert report.results[0].differences == (
        "studies/pilot/results/a.csv:1: committed `gain,1.5`, now `gain,1.6`",
    )
    assert (study.root / "studies/pilot/results/a.csv").read_text() == "gain,1.5\n"
    study.base.accept(jobs=1)
    assert study.base.check(jobs=1).passed
    assert study.base.show("CLAIM-2")["at_risk_from"] == ["CLAIM-1"]


def test_study_reruns_only_after_a_dependency_changes(study):
    study.run_checks()
    study.write("unrelated/notes.txt", "edited")
    study.write("studies/pilot/scratch.txt", "not tracked")
    assert study.find_reruns() == {}
    study.run_git("add", "-A")
    assert study.find_reruns() == {"pilot": ("reproduced", "studies/pilot changed")}
    study.write("library/model.py", "GAIN = 3 / 2\n")
    assert study.find_reruns() == {"pilot": ("reproduced", "library/model.py changed")}


def test_study_depends_on_everything_without_access_times(study, monkeypatch):
    from predictive.checks.core.declaration import StudyDeclaration
    from predictive.checks.studies import reproduction, workspace

    monkeypatch.setattr(workspace, "_was_accessed", lambda _: False)
    declaration = StudyDeclaration("studies/pilot", ("results",))
    outcome = reproduction.reproduce_study(study.root, declaration, lambda _: None)
    assert {"library/model.py", "unrelated/notes.txt"} <= set(outcome.read_subjects)


def test_study_reports_missing_and_extra_outputs(study):
    study.write("studies/pilot/run.py", "open('results/b.csv', 'w')")
    assert study.run_checks()["pilot"].differences == (
        "studies/pilot/results/a.csv: committed, but not written",
        "studies/pilot/results/b.csv: written, but not committed",
    )


def test_study_cannot_read_an_untracked_file(study):
    study.run_git("rm", "--cached", "-q", "library/model.py")
    result = study.run_checks()["pilot"]
    assert result.verdict == "error"
    assert "git tracks. ModuleNotFoundError: No module named 'model'" in result.reason
    assert "ModuleNotFoundError" not in result.to_public().reason


@pytest.mark.parametrize(
    ("options", "directory", "expected"),
    [
        ('outputs=["out/*"]', "studies/pilot", "matches no file that git tracks"),
        ('outputs=["*"]', "studies/typo", "Git tracks no file in `directory` studies/typo"),
        ("tolerance=0", "studies/pilot", "Invalid `outputs`"),
        ('outputs="*", tolerance=-1', "studies/pilot", "Invalid `tolerance` -1"),
        ('outputs="*"', "/studies", "Invalid `directory`"),
    ],
)
def test_study_rejects_invalid_options(study, options, directory, expected):
    write_study(study, options, directory)
    result = study.run_checks()["pilot"]
    assert result.verdict == "error"
    assert expected in result.reason


def test_study_times_out(study):
    write_study(study, 'outputs="results", timeout=0.2')
    study.write("studies/pilot/run.py", "import time; time.sleep(60)")
    assert "timed out" in study.run_checks()["pilot"].reason


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")
def test_study_writes_through_a_link_into_the_copy(study):
    (study.root / "studies/pilot/link").symlink_to(study.root / "unrelated")
    study.write("studies/pilot/run.py", SCRIPT + "open('link/notes.txt', 'w')")
    study.run_git("add", "-A")
    assert study.run_checks()["pilot"].verdict == "reproduced"
    assert (study.root / "unrelated/notes.txt").read_text() == "text"


def test_study_runs_beside_a_base_in_a_subdirectory(study):
    write_study(study, directory="../studies/pilot")
    (study.root / "base").mkdir()
    for name in ("checks", "records"):
        (study.root / name).rename(study.root / "base" / name)
    study.run_git("add", "-A")
    base = predictive.open(study.root / "base")
    assert base.accept(jobs=1).passed
    assert base.check(jobs=1).results[0].verdict == "reproduced"
    study.write("library/model.py", "GAIN = 2\n")
    assert base.show("CLAIM-1")["stale"]


@pytest.mark.parametrize("limit", ["MAX_COPIED_FILE_COUNT", "MAX_COPIED_BYTES"])
def test_reproduce_study_refuses_to_copy_a_repository_above_the_limit(study, monkeypatch, limit):
    monkeypatch.setattr(reproduction, limit, 3)
    declaration = StudyDeclaration("studies/pilot", ("results/*.csv",), 0.0)
    with pytest.raises(CheckError, match="exceed the limit"):
        reproduction.reproduce_study(study.root, declaration, pytest.fail)
