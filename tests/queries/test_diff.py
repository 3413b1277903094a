"""`diff`, and the history of verdicts."""

import pytest

from predictive.checks.lockfile.history import read_verdict_history
from predictive.errors import PredictiveError
from tests.support.lock import commit_all, write_accepted_base


@pytest.fixture
def committed(builder):
    commit_all(write_accepted_base(builder), "Start")
    return builder


def test_diff_and_history_list_each_kind_of_change(committed):
    assert "No verdict" in committed.run_cli("diff", "main").stdout
    committed.replace_text("checks/study.py", "above(0.2)", "above(0.6)")
    [bound] = committed.base.diff("main").bounds
    assert "0.2" in bound.before and "0.6" in bound.after
    committed.replace_text("checks/study.py", "control=", "basis='replication', control=")
    committed.replace_text("checks/verdicts.lock", "seed = 0", "seed = 7")
    committed.write_record("CLAIM-1", title="Agents avoid cues")
    committed.write_record("CLAIM-4", title="Novel")
    committed.base.accept(jobs=1)
    commit_all(committed, "Raise the bound")
    assert committed.run_cli("diff", "HEAD~1").stdout.splitlines() == [
        *("Verdicts:", "  CLAIM-1  supported -> unsupported"),
        *("Checks:", "  study  supported -> unsupported"),
        *("Wordings:", "  CLAIM-1  Agents seek cues -> Agents avoid cues"),
        *("Bounds and settings:", "  study predicts r  above 0.2 -> above 0.6"),
        "  study basis  construction -> replication",
        *("Seed:", "  seed  0 -> 7"),
        *("Newly at risk:", "  CLAIM-2  rests on CLAIM-1", "  CLAIM-3  rests on CLAIM-1"),
        *("Added:", "  CLAIM-4  Novel"),
    ]
    assert [(c.before, c.after, c.subject) for c in read_verdict_history(committed.root)] == [
        ("supported", "unsupported", "Raise the bound"),
        (None, "supported", "Start"),
    ]
    for ref in ("nowhere", "--output=x"):
        with pytest.raises(PredictiveError, match="does not resolve"):
            committed.base.diff(ref)


def test_diff_lists_estimate_with_cause_and_quoting_records(committed):
    committed.replace_text("checks/verdicts/study.toml", "estimate = 0.27", "estimate = 0.9")
    committed.write("data.csv", "0.72")
    [estimate] = committed.base.diff("main").estimates
    assert (estimate.after, estimate.cause) == (0.9, "the lock was edited")
    committed.base.accept(jobs=1)
    line = "  study  r 0.27 -> 0.72 (data.csv changed; quoted in CLAIM-2)"
    assert committed.run_cli("diff", "main").stdout.splitlines() == ["Estimates:", line]


def test_diff_lists_records_in_any_directory_since_merge_base(builder):
    def write_claim(number, title, extra=""):
        text = f"---\ntitle: {title}\nstatus: Active\nstatement: It does.\n{extra}---\n"
        return builder.write(f"records/habits/CLAIM-{number}.md", text)

    write_claim(2, "Habits persist", "defeated_if: They fade.\n")
    deleted_path = write_claim(3, "Deleted")
    commit_all(builder)
    builder.run_git("branch", "topic")
    builder.write_record("CLAIM-9", title="Only on main")
    commit_all(builder)
    builder.run_git("checkout", "topic")
    write_claim(2, "Habits never persist", "defeated_if: They last.\n")
    write_claim(4, "Added")
    deleted_path.unlink()
    diff = builder.base.diff("main")
    assert [(change.term, change.after) for change in diff.wordings] == [
        ("defeated_if", "They last."),
        ("title", "Habits never persist"),
    ]
    assert [change.id for change in (*diff.added, *diff.removed)] == ["CLAIM-4", "CLAIM-3"]


def test_diff_lists_edited_estimate_despite_local_result(committed):
    committed.replace_text("checks/verdicts/study.toml", "estimate = 0.27", "estimate = 0.9")
    [estimate] = committed.base.diff("main").estimates
    assert (estimate.after, estimate.cause) == (0.9, "the lock was edited")


def test_diff_has_rows_and_escaped_html(committed):
    committed.write_record("CLAIM-1", title="<b>Bold</b>", status="Rejected")
    diff = committed.base.diff("main")
    assert [(row["change"], row["id"], row["after"] or row["cause"]) for row in diff.to_rows()] == [
        ("wordings", "CLAIM-1", "<b>Bold</b>"),
        ("statuses", "CLAIM-1", "Rejected"),
        ("newly_at_risk", "CLAIM-2", "CLAIM-1"),
        ("newly_at_risk", "CLAIM-3", "CLAIM-1"),
    ]
    html = diff._repr_html_()
    assert "&lt;b&gt;Bold" in html and "4 changes" in html and "Stale, so" in html
