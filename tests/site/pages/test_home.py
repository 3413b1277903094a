import re
import shutil

import pytest

import predictive
from predictive.site.context import SiteContext
from predictive.site.routes import RouteTable
from tests.support.base import TemporaryBase
from tests.support.lock import FORMATS, commit_all, format_exact_check
from tests.support.site_output import ParsedHtml

CUSTOM_SCHEMA = """
kinds:
  RQ: {label: Frage, folder: fragen, statuses: [Offen, Erledigt], settled: [Erledigt]}
relations:
  klaert: {converse: geklaert_von, to: [RQ]}
"""
LURIA_CONFIG = """
schemes:
  PUZZLE: {dir: puzzles, active: Open, references: {resolved_by: {scheme: [SOTA], required: false}}}
  SOTA: {dir: practices, active: Active}
"""


@pytest.fixture
def home_renderer(layout):
    """Return a function that renders the home page of a base, as HTML by section anchor."""

    def render_sections(base):
        site = SiteContext(predictive.open(base.root).standings(), layout)
        html = RouteTable(site, 0).render_path("index.html").partition("</article>")[0]
        header, *pieces = re.split(r'<h2 id="_(\w+)">', html)
        return {"header": header} | dict(zip(pieces[::2], pieces[1::2], strict=True))

    return render_sections


def get_text(html):
    return ParsedHtml(html).text


def accept_checks(base, *sources):
    base.write("checks/study.py", "from predictive import above, check\n" + "".join(sources))
    predictive.open(base.root).accept(jobs=1)


def commit_on_day(base, monkeypatch, day):
    monkeypatch.setenv("GIT_COMMITTER_DATE", f"2026-03-{day:02}T12:00:00+00:00")
    base.write(".gitignore", ".predictive/\n__pycache__/\n")
    commit_all(base, "A commit subject")


def test_home_has_only_header_for_empty_base(base, home_renderer):
    base.write("records/claims/.gitkeep", "")
    sections = home_renderer(base)
    assert list(sections) == ["header"]
    assert "No claims yet" in sections["header"]


def test_home_orders_sections_and_groups_claims_by_verdict(base, home_renderer):
    base.write_record("QUESTION-1", status="Answered", summary="Only in part.")
    base.write_record("CLAIM-1", parts={"a": "A", "b": "B"}, answers=["QUESTION-1"])
    base.write_record("CLAIM-2", rivals=["CLAIM-3"])
    base.write_record("CLAIM-3")
    base.write_record("CLAIM-4")
    accept_checks(
        base,
        format_exact_check("first", "1", '"CLAIM-1#a"'),
        format_exact_check("second", "0", '"CLAIM-1#b"'),
        format_exact_check("third", "0", '"CLAIM-2"'),
        format_exact_check("fourth", "1", '"CLAIM-3"'),
        format_exact_check("fifth", "1", '"CLAIM-4"').replace('"scale": 0', '"scale": 2'),
    )
    sections = home_renderer(base)
    assert list(sections)[1:5] == ["questions", "rivals", "failed", "held"]
    assert re.findall(r'href="claims/\?(.*?)"|data-claim="(.*?)"', sections["failed"]) == [
        *[("verdict=unsupported", ""), ("", "CLAIM-2")],
        *[("verdict=mixed", ""), ("", "CLAIM-1")],
        *[("verdict=inconclusive", ""), ("", "CLAIM-4")],
    ]
    assert "claims/?verdict=supported&amp;verdict=partly+supported" in sections["held"]
    assert "Only in part. mixed Title of claim 1 simulation" in get_text(sections["questions"])


def test_home_marks_answer_that_is_untested_stale_at_risk_or_outdated(
    base, home_renderer, monkeypatch
):
    base.write_record("QUESTION-1", status="Answered", summary="Yes.")
    base.write_record("QUESTION-2", title="Still open?")
    base.write_record("QUESTION-3", title="Ill posed?", status="Dissolved")
    base.write_record("CLAIM-1", answers=["QUESTION-1"], rests_on=["CLAIM-2"])
    base.write_record("CLAIM-2", status="Rejected")

    def read_questions():
        return get_text(home_renderer(base)["questions"])

    text = read_questions()
    assert "unchecked Title of claim 1 at risk No check stands behind this answer" in text
    assert "Still open? Open. No claim answers it yet" in text
    assert "Ill posed" not in text
    for day, expression in (1, "1"), (2, "0"):
        accept_checks(base, format_exact_check("study", expression))
        commit_on_day(base, monkeypatch, day)
    assert "A verdict behind this changed on 2026-03-02" in read_questions()
    base.write_record("QUESTION-1", status="Answered", summary="No.")
    commit_on_day(base, monkeypatch, 2)
    base.write_record("CLAIM-1", title="Reworded", answers=["QUESTION-1"])
    assert "No. unsupported stale" in read_questions()


def test_home_finds_questions_in_custom_schema(base, home_renderer):
    base.write("records/schema.yml", CUSTOM_SCHEMA)
    base.write("records/fragen/RQ-1.md", "---\ntitle: Warum?\nstatus: Erledigt\n---\n")
    base.write_record("CLAIM-1", title="Darum", klaert=["RQ-1"])
    assert "Warum? Erledigt. unchecked Darum" in get_text(home_renderer(base)["questions"])


def test_home_finds_questions_in_luria_base(base, home_renderer):
    base.write("luria.yaml", LURIA_CONFIG)
    front_matter = "title: Why stale?\nstatus: Resolved\nresolved_by: SOTA-001\nsummary: Starch."
    base.write("puzzles/PUZZLE-001.md", f"---\n{front_matter}\n---\n")
    base.write("practices/SOTA-001.md", "---\ntitle: Freeze it\nstatus: Active\n---\n")
    assert "Why stale? Starch. unchecked Freeze it" in get_text(home_renderer(base)["questions"])


def test_home_is_bounded_for_many_questions_answers_and_rivals(base, home_renderer):
    for number in range(1, 101):
        base.write_record(f"QUESTION-{number}", status="Answered" if number > 1 else "Open")
        base.write_record(f"CLAIM-{number}", answers=["QUESTION-50"])
        base.write_record(f"THEORY-{number}")
    rivals = repr({f"THEORY-{number}": {"scale": number} for number in range(1, 31)})
    source = "from predictive import above, check\n" + "".join(
        format_exact_check(f"study{n}", "1", rivals, f'phenomenon="CLAIM-{n}"') for n in range(1, 8)
    )
    base.write("checks/study.py", source)
    sections = home_renderer(base)
    questions = get_text(sections["questions"])
    assert questions.startswith("QuestionsAll 100 questions Title of question 50")
    assert "97 more: 97 unchecked" in questions
    assert "Title of question 1 Open." in questions
    assert "24 more rivals and 2 more phenomena" in get_text(sections["rivals"])
    assert sum(map(len, sections.values())) < 50_000


def test_changes_list_verdicts_and_new_records_but_no_rename(
    base, home_renderer, monkeypatch, tmp_path_factory
):
    for number in range(1, 41):
        base.write_record(f"CLAIM-{number}")
    base.write_record("CLAIM-1", title="Moss grows")
    base.write_record("CLAIM-tmpabcde")
    other_check = format_exact_check("other", "1", '"CLAIM-2"')
    accept_checks(base, format_exact_check("study", "1"), other_check)
    commit_on_day(base, monkeypatch, 1)
    accept_checks(base, format_exact_check("study", "0"), other_check)
    base.write_record("THEORY-1", title="Fresh theory")
    commit_on_day(base, monkeypatch, 2)
    claims = base.root / "records" / "claims"
    (claims / "CLAIM-4.md").rename(claims / "CLAIM-400.md")
    moved_text = (claims / "CLAIM-3.md").read_text() + "An edit."
    base.write("records/habits/CLAIM-3.md", moved_text)
    base.write_record("CLAIM-41", formerly=["CLAIM-tmpabcde"])
    for name in ("CLAIM-3.md", "CLAIM-tmpabcde.md"):
        (claims / name).unlink()
    accept_checks(base, format_exact_check("study", "0"), other_check.replace("other", "renamed"))
    commit_on_day(base, monkeypatch, 3)

    text = get_text(home_renderer(base)["changed"])
    assert "Verdicts 2026-03-02 Moss grows supported → unsupported in the check Study" in text
    assert "New records 2026-03-02 Fresh theory" in text
    assert "And 38 more records that day" in text
    assert "2026-03-03" not in text and "commit subject" not in text

    clone = TemporaryBase(tmp_path_factory.mktemp("shallow"))
    base.run_git("clone", "--depth=1", base.root.as_uri(), str(clone.root))
    assert "2026" not in get_text(home_renderer(clone)["changed"])


def test_changes_span_lock_formats(base, home_renderer, monkeypatch):
    shutil.copytree(FORMATS / "1", base.root, dirs_exist_ok=True)
    lock_path = base.root / "checks" / "verdicts.lock"
    lock_text = lock_path.read_text()
    lock_path.write_text(lock_text.replace('verdict = "supported"', 'verdict = "inconclusive"', 1))
    commit_on_day(base, monkeypatch, 1)
    lock_path.write_text(lock_text)
    commit_on_day(base, monkeypatch, 2)
    predictive.open(base.root).accept(jobs=1)
    commit_on_day(base, monkeypatch, 3)
    text = get_text(home_renderer(base)["changed"])
    assert re.search(r"Verdicts 2026-03-02 .+ inconclusive → supported", text)


def test_changes_use_record_dates_without_git(base, home_renderer):
    base.write_record("CLAIM-1", date="2020-01-02")
    base.write_record("CLAIM-2", date="2021-01-02")
    base.write_record("CLAIM-3")
    text = get_text(home_renderer(base)["changed"])
    assert re.findall(r"CLAIM-\d", text) == ["CLAIM-2", "CLAIM-1"]


@pytest.mark.parametrize("field", ["summary", "answer"])
def test_home_hides_comment_in_truncated_answer(base, home_renderer, field):
    answer = f"Yes. <!-- secret {'word ' * 100}--> Mostly."
    base.write_record("QUESTION-1", status="Answered", **{field: answer})
    html = home_renderer(base)["questions"]
    assert "Yes. Mostly." in get_text(html) and "secret" not in html
