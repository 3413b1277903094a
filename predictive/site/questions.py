"""The kinds of records that are questions, and the records that answer them, in any schema."""

import re
from collections import Counter, defaultdict

from predictive.queries.record_verdict import NOTE_KIND
from predictive.records.index.search_query import QUESTION_MARKS
from predictive.records.types import get_record_id
from predictive.site.card_index import LITERATURE_KIND, CardIndex

_QUESTION_PATTERN = re.compile("question", re.IGNORECASE)
# These match the start of a name, so that "unanswered" and "not_resolved" do not count.
_ANSWER_PATTERN = re.compile("answer|resolv|respond|settl|address", re.IGNORECASE)
_ANSWERED_PATTERN = re.compile("answered|resolved|settled", re.IGNORECASE)


def find_question_kinds(site: CardIndex) -> list[str]:
    """Return the prefixes of the kinds that are questions: by name, status or most titles."""
    balances: Counter[str] = Counter()
    for header in site.headers.values():
        balances[header.kind] += 1 if header.title.endswith(QUESTION_MARKS) else -1
    return [
        prefix
        for prefix, kind in site.schema.kinds.items()
        if _QUESTION_PATTERN.search(f"{prefix} {kind.label} {kind.title}")
        or "answered" in map(str.lower, kind.statuses)
        or (balances[prefix] > 0 and prefix not in (LITERATURE_KIND, NOTE_KIND, "CLAIM", "THEORY"))
    ]


def is_answered(site: CardIndex, question_id: str) -> bool:
    """Return True if the status of `question_id` says that it has an answer."""
    header = site.headers[question_id]
    meaning = site.schema.kinds[header.kind].status_meanings.get(header.status)
    return meaning == "settled" or bool(_ANSWERED_PATTERN.match(header.status))


def find_answers(site: CardIndex, question_kinds: list[str]) -> dict[str, list[str]]:
    """Return the ids of the records and parts that answer each question, whichever end says so.

    A relation counts if its name means "answers". For a kind of question that has no such
    relation, every relation from a claim counts that targets only questions.
    """
    relations = [
        (kind, field)
        for kind in site.schema.kinds.values()
        for field in kind.fields.values()
        if field.targets and not field.backward
    ]
    names, uncovered_kinds = set(), set(question_kinds)
    for kind, field in relations:
        if any(_ANSWER_PATTERN.match(name or "") for name in (field.name, field.converse)):
            names.add(field.name)
            uncovered_kinds -= set(field.targets).intersection(question_kinds) or {kind.prefix}
    names.update(
        field.name
        for kind, field in relations
        if kind.is_claim and uncovered_kinds.issuperset(field.targets)
    )

    def is_question(target_id: str) -> bool:
        return site.headers[get_record_id(target_id)].kind in question_kinds

    answers = defaultdict(set)
    for name in names:
        for pair in site.catalog.get_field_pairs(name):
            if all(get_record_id(target_id) in site.headers for target_id in pair):
                for question_id, answer_id in pair, pair[::-1]:
                    if is_question(question_id) and not is_question(answer_id):
                        answers[get_record_id(question_id)].add(answer_id)
    return {question_id: sorted(answer_ids) for question_id, answer_ids in answers.items()}
