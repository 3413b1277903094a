"""The evidence on a record's page: observations apart from models, and rival explanations."""

from collections.abc import Iterable
from typing import NamedTuple

from predictive.checks.core.declaration import DATA_BASIS, STUDY_BASIS
from predictive.checks.state import VerdictState, merge_states
from predictive.queries.record_verdict import combine_verdicts
from predictive.records.types import get_record_id
from predictive.site.cards import Card
from predictive.site.context import SiteContext
from predictive.site.evidence.summary import Evidence

_MODEL_HEADING = "What its models do"
_HEADINGS_BY_BASIS = {DATA_BASIS: "What was observed", STUDY_BASIS: "Whether its study reruns"}
_HEADING_ORDER = (_HEADINGS_BY_BASIS[DATA_BASIS], _MODEL_HEADING, _HEADINGS_BY_BASIS[STUDY_BASIS])


class EvidenceGroup(NamedTuple):
    """The checks of one kind of evidence: data, models or studies."""

    heading: str
    state: VerdictState
    checks: list[Evidence]


def group_evidence(site: SiteContext, check_names: Iterable[str]) -> list[EvidenceGroup]:
    checks_by_heading: dict[str, list[Evidence]] = {heading: [] for heading in _HEADING_ORDER}
    for evidence in map(site.get_evidence, check_names):
        checks_by_heading[_HEADINGS_BY_BASIS.get(evidence.basis, _MODEL_HEADING)].append(evidence)
    return [
        EvidenceGroup(heading, _merge_check_states(checks), checks)
        for heading, checks in checks_by_heading.items()
        if checks
    ]


def group_explanations(site: SiteContext, record_id: str) -> dict[str, list[tuple[Card, Evidence]]]:
    """Return, by heading, the other end and the check of each explanation of or by `record_id`."""
    groups: dict[str, list[tuple[Card, Evidence]]] = {}
    for phenomenon_id, target_id, check_name in site.explanations:
        for heading, own_id, other_id in (
            ("Tested against this", phenomenon_id, target_id),
            ("Tested against", target_id, phenomenon_id),
        ):
            if get_record_id(own_id) == record_id:
                entry = site.get_card(other_id), site.get_evidence(check_name)
                groups.setdefault(heading, []).append(entry)
    return groups


def _merge_check_states(checks: list[Evidence]) -> VerdictState:
    states = [evidence.state for evidence in checks]
    verdicts = {state.verdict or "unchecked" for state in states}
    if checks[0].basis != STUDY_BASIS:
        return merge_states(combine_verdicts(verdicts), states)
    # An outcome is not a verdict, so `combine_verdicts` would disregard it.
    worst = min(verdicts, key=lambda verdict: (verdict == "reproduced", verdict))
    return merge_states(worst, states)
