"""The home page's questions, each with its answer and the records behind that answer."""

from collections import Counter
from collections.abc import Mapping, Sequence
from heapq import nlargest
from typing import NamedTuple
from urllib.parse import urlencode

from predictive.checks.state import VerdictState
from predictive.queries.record_verdict import FAILING_VERDICTS, UNTESTED_VERDICTS
from predictive.records.types import get_record_id
from predictive.site.cards import Card, count_states, truncate_text
from predictive.site.context import SiteContext
from predictive.site.history import FileEvent, FileLog
from predictive.site.pages.home_claims import get_summary, interleave_evidence_types
from predictive.site.questions import find_answers, find_question_kinds, is_answered

MAX_QUESTION_COUNT = 5
MAX_ANSWER_COUNT = 3
MAX_ANSWER_LENGTH = 320


class Question(NamedTuple):
    card: Card
    is_answered: bool
    summary: str
    answers: list[Card]
    omitted_count: int
    omitted_states: list[tuple[VerdictState, int]]  # of the answers that are not listed
    omitted_flag_counts: Counter[str]
    is_tested: bool  # whether a check is behind the question or any answer
    changed_date: str  # when a verdict behind it changed, if that was after its last edit


class QuestionSection(NamedTuple):
    questions: list[Question]
    total_count: int
    href: str  # the table of all questions


def build_question_section(
    site: SiteContext, log: FileLog, events_by_id: Mapping[str, Sequence[FileEvent]]
) -> QuestionSection:
    """Return the answered questions with the most evidence, then at least one open question."""
    kinds = find_question_kinds(site)
    question_ids = [key for key, header in site.headers.items() if header.kind in kinds]
    answer_ids = find_answers(site, kinds) if question_ids else {}
    checked_ids = site.verdict_index.checked_record_ids

    def compute_rank(question_id: str) -> tuple[int, int, int]:
        record_ids = [*map(get_record_id, answer_ids.get(question_id, ()))]
        checked_count = sum(record_id in checked_ids for record_id in record_ids)
        return checked_count, len(record_ids), site.risk_index.dependent_counts.get(question_id, 0)

    live_ids = [key for key in question_ids if not _is_retired(site, key)]
    answered_ids = [key for key in live_ids if is_answered(site, key)]
    open_ids = [key for key in live_ids if not is_answered(site, key)]
    listed_ids = nlargest(MAX_QUESTION_COUNT - bool(open_ids), answered_ids, key=compute_rank)
    listed_ids += nlargest(MAX_QUESTION_COUNT - len(listed_ids), open_ids, key=compute_rank)
    questions = [
        _build_question(site, key, answer_ids.get(key, []), log, events_by_id.get(key, ()))
        for key in listed_ids
    ]
    labels = dict.fromkeys(site.schema.kinds[site.headers[key].kind].label for key in question_ids)
    query = urlencode([("kind", label) for label in labels])
    return QuestionSection(questions, len(question_ids), f"records/?{query}")


def _is_retired(site: SiteContext, target_id: str) -> bool:
    header = site.headers[get_record_id(target_id)]
    return header.status in site.schema.kinds[header.kind].retired_statuses


def _build_question(
    site: SiteContext,
    question_id: str,
    answer_ids: list[str],
    log: FileLog,
    events: Sequence[FileEvent],
) -> Question:
    def has_check(card: Card) -> bool:
        return card.state.verdict not in (None, *UNTESTED_VERDICTS)

    def is_withdrawn(card: Card) -> bool:
        """Return True if `card` is retired for a reason other than failing, which is an answer."""
        return _is_retired(site, card.id) and card.state.verdict not in FAILING_VERDICTS

    card = site.get_card(question_id)
    answers = interleave_evidence_types([*map(site.get_card, answer_ids)])
    answers.sort(key=lambda answer: (is_withdrawn(answer), not has_check(answer)))
    omitted = answers[MAX_ANSWER_COUNT:]
    change_dates = (
        change.date[:10]
        for target_id in (question_id, *answer_ids)
        for name in _list_checks(site, target_id)
        for change in site.history.changes_by_check.get(name, ())[:1]
        if change.before and events and log.is_newer(change.commit, events[0])
    )
    stated_answer = site.catalog.get_fields(question_id).get("answer")
    summary = get_summary(site, card, MAX_ANSWER_LENGTH)
    if isinstance(stated_answer, str) and stated_answer:
        summary = truncate_text(site.expand_live_numbers(stated_answer), MAX_ANSWER_LENGTH)
    return Question(
        card=card,
        is_answered=is_answered(site, question_id),
        summary=summary,
        answers=answers[:MAX_ANSWER_COUNT],
        omitted_count=len(omitted),
        omitted_states=count_states(answer.state for answer in omitted if answer.state.verdict),
        omitted_flag_counts=Counter(flag for answer in omitted for flag in answer.flags),
        is_tested=any(map(has_check, (card, *answers))),
        changed_date=max(change_dates, default=""),
    )


def _list_checks(site: SiteContext, target_id: str) -> tuple[str, ...]:
    record_verdict = site.verdict_index.of(target_id)
    return record_verdict.part_by_id.get(target_id, record_verdict).checks
