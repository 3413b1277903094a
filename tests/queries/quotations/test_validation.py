"""The `quotation` warning of `validate`."""

import random
import re
from itertools import batched

import pytest

import predictive
from predictive.queries.quotations.extraction import extract_quotations
from predictive.queries.quotations.matching import PaperText
from predictive.records.papers import PAGE_SEPARATOR
from tests.support.intake import PAPERS

PASSAGE = "one two three four five"
MISQUOTATION = "Overtrained foragers quickly changed their behaviour"


@pytest.mark.parametrize(
    "template",
    [
        'A "{}".',
        "A “{}”.",
        "A ‘{}’.",
        "A '{}'.",
        "«{}»",
        "> {} (p. 3)",
        "> {}\n> — Ito",
        '| a | "{}" |',
        "> [!quote] Ito\n> {}",
        '> [!note]\n> I doubt, for my part, "{}".',
        'A 19" screen, and "{}"',
    ],
)
def test_extract_quotations_finds_passage(template):
    assert [item.text for item in extract_quotations(template.format(PASSAGE))] == [PASSAGE]


@pytest.mark.parametrize(
    "template",
    [
        '`"{}"`',
        '```\n"{}"\n```',
        '<!-- "{}" -->',
        '[a](b "{}")',
        "> [!note]\n> {}",
        "> **Note:** {}",
        '<!-- quote-ok: mine -->\n"{}"',
        "<!-- quote-ok -->\n> {}",
        '"a term" {} "another"',
        "It's the rats' {} and the dog's",
    ],
)
def test_extract_quotations_ignores_other_text(template):
    assert list(extract_quotations(template.format(PASSAGE))) == []


@pytest.fixture
def api(base):
    base.write_record("LIT-001")
    api = predictive.open(base.root)
    api.add(PAPERS / "two-column.pdf", paper="LIT-001")
    return api


def test_validate_reports_nearest_passage_until_corrected(base, api):
    base.write_record("NOTE-001", f'Text\n\nSo:\n"{MISQUOTATION}".', paper="LIT-001")
    for _ in range(2):  # the second result comes from the cache
        (problem,) = api.validate().problems
        assert (problem.line, problem.severity, problem.rule) == (9, "warning", "quotation")
        assert re.search("on page 2: “.*Overtrained foragers did not change", problem.message)
    assert api.validate("records/literature").problems == ()
    base.write_record("NOTE-001", '"Overtrained foragers did not change".', paper="LIT-001")
    assert api.validate().problems == ()


def test_validate_accepts_quotation_of_cited_record(base, api):
    base.write_record("CLAIM-001", f"{MISQUOTATION} in my study.")
    base.write_record("NOTE-001", f'CLAIM-001 says "{MISQUOTATION}".', paper="LIT-001")
    assert api.validate().problems == ()


def test_validate_searches_only_for_new_quotations_after_edit(base, api, monkeypatch):
    base.write_record("NOTE-001", f"> {MISQUOTATION}", paper="LIT-001")
    (problem,) = api.validate().problems
    searched_segments, contains = [], PaperText.contains

    def record_search(paper, segments):
        searched_segments.extend(segments)
        return contains(paper, segments)

    monkeypatch.setattr(PaperText, "contains", record_search)
    quotation = "Overtrained foragers did not change"
    base.write_record("NOTE-001", f"> {quotation}\n\n> {MISQUOTATION}", paper="LIT-001")
    (moved_problem,) = api.validate().problems
    assert (moved_problem.line, moved_problem.message) == (problem.line + 2, problem.message)
    assert searched_segments == [quotation]


def test_contains_finds_interrupted_passage_in_long_paper():
    rng = random.Random(0)
    words = rng.choices([f"{a}{b}o" for a in "bdfgklmnpr" for b in "aeiu"], k=30_000)
    pages = [f"Running head\n\n{' '.join(page)}" for page in batched(words, 200, strict=True)]
    paper = PaperText(PAGE_SEPARATOR.join(pages))
    for start in range(185, len(words) - 30, 1000):
        assert paper.contains([" ".join(words[start : start + 30])])
        assert paper.contains([" ".join(words[start - 90 : start - 60])])
        assert not paper.contains([" ".join([*words[start : start + 29], "never"])])
