"""The home page's groups of claims by verdict: what failed, what is undecided and what held."""

from collections import Counter
from typing import NamedTuple
from urllib.parse import urlencode

from predictive.queries.record_verdict import FAILING_VERDICTS, NOTE_KIND
from predictive.records.types import get_record_id
from predictive.site.bases import list_evidence_types
from predictive.site.cards import Card, truncate_text
from predictive.site.context import SiteContext
from predictive.site.evidence.summary import Evidence

MAX_SUMMARY_LENGTH = 220
# The counts are multiples of the three columns in which the claims are displayed.
MAX_CLAIM_COUNT = 6
MAX_MIXED_COUNT = 3

type Failure = tuple[str, str]  # the target and the name of an unsupported check


class ListedClaim(NamedTuple):
    card: Card
    summary: str
    target: Card | None = None  # the part that failed, or the record itself
    evidence: Evidence | None = None  # the check that failed
    other_failure_count: int = 0


class ClaimGroup(NamedTuple):
    claims: list[ListedClaim]
    total_count: int
    href: str  # the table of exactly these claims; empty if there is none


def build_claim_groups(site: SiteContext) -> dict[str, ClaimGroup]:
    """Return the groups "unsupported", "mixed", "other", "inconclusive" and "held".

    "other" has the records with an unsupported check whose own verdict does not show it: readings,
    and claims with an error in another check.
    """
    failures = _find_failures(site)
    dependent_counts = site.risk_index.dependent_counts

    def describe_claim(card: Card) -> ListedClaim:
        if card.id not in failures:
            return ListedClaim(card, get_summary(site, card, MAX_SUMMARY_LENGTH))
        (target_id, name), *others = failures[card.id]
        return ListedClaim(card, "", site.get_card(target_id), site.get_evidence(name), len(others))

    def compute_rank(card: Card) -> tuple[bool, int, bool, int]:
        """Put failed replications first, then the claims with the most dependents."""
        is_failed_replication = any(
            site.get_evidence(name).is_failed_replication
            for _, name in failures.get(card.id, ())[:1]
        )
        return (
            not is_failed_replication,
            -dependent_counts.get(card.id, 0),
            "replication" not in card.bases,
            -len(site.headers[card.id].parts),
        )

    def build_group(verdicts: tuple[str, ...], limit: int) -> ClaimGroup:
        cards = sorted((c for c in site.claims if c.state.verdict in verdicts), key=compute_rank)
        listed = interleave_evidence_types(cards)[:limit]
        query = urlencode([("verdict", verdict) for verdict in verdicts])
        return ClaimGroup([*map(describe_claim, listed)], len(cards), f"claims/?{query}")

    others = [c for c in map(site.get_card, failures) if c.state.verdict not in FAILING_VERDICTS]
    return {
        "unsupported": build_group(("unsupported",), MAX_CLAIM_COUNT),
        "mixed": build_group(("mixed",), MAX_MIXED_COUNT),
        "other": ClaimGroup([*map(describe_claim, others[:MAX_MIXED_COUNT])], len(others), ""),
        "inconclusive": build_group(("inconclusive",), MAX_CLAIM_COUNT),
        "held": build_group(("supported", "partly supported"), MAX_CLAIM_COUNT),
    }


def interleave_evidence_types(cards: list[Card]) -> list[Card]:
    """Reorder `cards` so that each type of evidence appears before any type repeats."""
    counts: Counter[str] = Counter()

    def count_occurrence(card: Card) -> int:
        name = next((name for name, _ in list_evidence_types(card.bases)), "")
        counts[name] += 1
        return counts[name]

    return sorted(cards, key=count_occurrence)


def get_summary(site: SiteContext, card: Card, max_length: int) -> str:
    """Return the `summary` or the statement of `card`, or "" if that only repeats its title."""
    summary = site.catalog.get_fields(card.id).get("summary") or site.get_statement(card.id)
    if summary == site.headers[card.id].title:
        return ""
    return truncate_text(site.expand_live_numbers(str(summary)), max_length)


def _find_failures(site: SiteContext) -> dict[str, list[Failure]]:
    """Return the unsupported checks of each record, failed replications first.

    A reading is included only for a check that targets no other kind of record.
    """
    failures: dict[str, list[Failure]] = {}
    for name, report in site.checks.items():
        target_ids = [
            target_id
            for target_id, state in report.target_states.items()
            if state.verdict == "unsupported"
        ]
        claim_ids = [
            key for key in target_ids if site.headers[get_record_id(key)].kind != NOTE_KIND
        ]
        targets = {get_record_id(key): key for key in reversed(claim_ids or target_ids)}
        for record_id, target_id in targets.items():
            failures.setdefault(record_id, []).append((target_id, name))
    for record_failures in failures.values():
        record_failures.sort(
            key=lambda failure: (
                not site.get_evidence(failure[1]).is_failed_replication,
                site.checks[failure[1]].definition.basis != "replication",
            )
        )
    return failures
