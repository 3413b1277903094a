import pytest
from hypothesis import given
from hypothesis import strategies as st

import predictive
from tests.support.base import PROJECT, TemporaryBase
from tests.support.search_queries import (
    EXPECTED_RESULTS,
    assert_questions_answered,
    write_search_records,
)


def test_search_ranks_titles_first_and_returns_excerpts(base):
    base.write_record("CLAIM-1", "Nothing here but one devaluation in passing.")
    base.write_record("CLAIM-2", title="Devaluations fail")
    base.write_record("CLAIM-3", "<!-- devaluation --> CLAIM-1 CLAIM-1")
    hits = base.open_catalog().search("devaluation")
    assert [hit.id for hit in hits] == ["CLAIM-2", "CLAIM-1"]
    assert "one «devaluation» in" in hits[1].excerpt
    assert [hit.id for hit in base.open_catalog().search("claim-1")] == ["CLAIM-1", "CLAIM-3"]


@given(st.lists(st.sampled_from([*"\"'*()^:-+{}%_\\;\0", "NEAR", "AND", " ", "OR"])).map("".join))
def test_search_ignores_fts_operators(base, text):
    base.write_record("CLAIM-1", "habit")
    hits = base.open_catalog().search(f"{text} habit")
    assert [hit.id for hit in hits] == ["CLAIM-1"] or (not hits and text.count('"') > 1)


@pytest.mark.parametrize(
    ("query", "excerpt"),
    [
        ("习惯", "奖励贬值后«习惯»仍然存在GABA。"),
        ("gaba", "奖励贬值后习惯仍然存在«GABA»。"),
        ("惯习", None),
    ],
)
def test_search_finds_word_inside_unspaced_sentence(base, query, excerpt):
    base.write_record("CLAIM-1", "奖励贬值后习惯仍然存在GABA。")
    hits = base.open_catalog().search(query)
    assert [hit.excerpt.split()[0] for hit in hits] == ([excerpt] if excerpt else [])


def test_search_ranks_partial_matches_and_names_missing_words(base):
    write_search_records(base)
    search = predictive.open(base.root).search
    for query, expected in EXPECTED_RESULTS.items():
        assert [(hit["id"], hit["missing_words"]) for hit in search(query)] == [
            *expected.items()
        ], query


def test_search_command_says_when_results_match_only_some_words(base):
    write_search_records(base)
    process = base.run_cli("search", "steam xylophone")
    assert "[missing: xylophone]" in process.stdout
    assert "only some of the words" in process.stderr


def test_search_answers_questions_on_shipped_base():
    catalog = TemporaryBase(PROJECT).open_catalog()
    assert_questions_answered(lambda text: [hit.id for hit in catalog.search(text)])


def test_search_orders_equal_scores_by_id_after_edits(base):
    for number in (10, 2, 1):
        base.write_record(f"CLAIM-{number}", "Tides.")
        base.open_catalog().search("tides")
    hits = base.open_catalog().search("tides", limit=2)
    assert [hit.id for hit in hits] == ["CLAIM-1", "CLAIM-2"]


def test_search_follows_schema_change_to_derived_field(base):
    base.write("cases/CASE-1.md", "---\ntitle: Tides\nstatus: Active\n---\n")
    for word in ("harbor", "estuary"):
        fields = f"{{site: {{derive: '{word} {{title}}'}}}}"
        base.write("luria.yaml", f"schemes: {{CASE: {{dir: cases, fields: {fields}}}}}")
        assert [hit.id for hit in base.open_catalog().search(word)] == ["CASE-001"]
