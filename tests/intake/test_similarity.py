"""The search for similar claims."""

import pytest

from predictive.intake import similarity


@pytest.mark.parametrize("step_count", [2, 1000])
def test_find_similar_claims_scores_all_stems_of_candidate(base, monkeypatch, step_count):
    monkeypatch.setattr(similarity, "_MAX_TOTAL_STEP_COUNT", step_count)
    monkeypatch.setattr(similarity, "_MIN_STEP_COUNT", 1)
    for number in range(1, 21):
        base.write_record(f"CLAIM-{number}", title="Habits follow reward")
    base.write_record("CLAIM-21", title="Habits follow devaluation")
    statements = {"new": "Devaluation follows habit"}
    match, *_ = similarity.find_similar_claims(base.open_catalog(), statements)
    assert (match.id, match.score) == ("CLAIM-21", 1.0)
