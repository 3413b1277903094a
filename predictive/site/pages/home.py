"""The home page: questions and answers, rival theories, what failed and held, and what changed."""

from collections import Counter
from heapq import nlargest
from typing import NamedTuple
from urllib.parse import urlencode

from predictive.formatting import pluralize
from predictive.queries.record_verdict import UNTESTED_VERDICTS
from predictive.site.bases import BASES_BY_EVIDENCE_TYPE
from predictive.site.cards import Card, count_states
from predictive.site.context import SiteContext
from predictive.site.history import read_file_log
from predictive.site.pages.base import Page
from predictive.site.pages.home_changes import (
    group_events_by_record,
    list_new_records,
    list_verdict_changes,
)
from predictive.site.pages.home_claims import build_claim_groups
from predictive.site.pages.home_questions import build_question_section
from predictive.site.pages.phenomena import build_rival_overview

MAX_PANEL_ITEM_COUNT = 4


class EvidenceCount(NamedTuple):
    name: str  # of the type of evidence
    claim_count: int
    href: str


def build_home_page(site: SiteContext) -> Page:
    claims, risk_index = site.claims, site.risk_index
    dependent_counts = risk_index.dependent_counts

    def select_top_cards(cards: list[Card]) -> list[Card]:
        """Return the cards that have the most dependents."""
        return nlargest(MAX_PANEL_ITEM_COUNT, cards, key=lambda c: dependent_counts.get(c.id, 0))

    at_risk = list(map(site.get_card, filter(risk_index.is_at_risk, site.headers)))
    unchecked = [card for card in claims if _needs_check(site, card)]
    tested_count = sum(card.state.verdict not in UNTESTED_VERDICTS for card in claims)
    check_states = [report.state for report in site.checks.values()]
    file_log = read_file_log(site.catalog.root)
    events_by_id = group_events_by_record(site, file_log.events)
    variables = {
        "site_name": site.layout.site_name,
        "intro_html": site.layout.intro_html,
        "record_count": len(site.headers),
        "claim_count": len(claims),
        "tested_count": tested_count,
        "claim_counts": count_states(card.state for card in claims),
        "evidence_counts": _count_evidence_types(claims),
        "unchecked_count": sum(card.state.verdict == "unchecked" for card in claims),
        "check_verdict_counts": Counter(state.verdict for state in check_states),
        "check_label_counts": Counter(label for state in check_states for label in state.labels),
        "invalid_file_count": len(site.errors_by_path),
        "question_section": build_question_section(site, file_log, events_by_id),
        "rivals": build_rival_overview(site),
        "groups": build_claim_groups(site),
        "at_risk_count": len(at_risk),
        "at_risk": [
            (card, site.get_risk_cause(str(risk_index.find_risk_paths(card.id)[0][-1])))
            for card in select_top_cards(at_risk)
        ],
        "unchecked": [
            (card, dependent_counts.get(card.id, 0)) for card in select_top_cards(unchecked)
        ],
        "verdict_days": list_verdict_changes(site),
        "record_days": list_new_records(site, events_by_id),
    }
    description = f"{tested_count:,} of {pluralize(len(claims), 'claim')} put to the test."
    return Page("home.html", "", "home", variables, description, site.layout.intro_source_path)


def _count_evidence_types(claims: list[Card]) -> list[EvidenceCount]:
    used_bases = {basis for card in claims for basis in card.bases}
    return [
        EvidenceCount(
            name,
            sum(any(basis in bases for basis in card.bases) for card in claims),
            f"claims/?{query}",
        )
        for name, bases in BASES_BY_EVIDENCE_TYPE.items()
        if (query := urlencode([("basis", basis) for basis in bases if basis in used_bases]))
    ]


def _needs_check(site: SiteContext, card: Card) -> bool:
    header = site.headers[card.id]
    if header.status in site.schema.kinds[header.kind].retired_statuses:
        return False
    part_cards = (site.get_card(part.id) for part in header.parts)
    return any(target.state.verdict == "unchecked" for target in (card, *part_cards))
