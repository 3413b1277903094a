"""The home page's "Changed lately": changes of accepted verdicts, and new records."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import PurePosixPath
from typing import NamedTuple

from predictive.checks.lockfile.history import VerdictChange
from predictive.checks.state import VerdictState
from predictive.site.cards import Card
from predictive.site.context import SiteContext
from predictive.site.evidence.summary import format_check_title
from predictive.site.history import FileEvent
from predictive.site.urls import get_check_url

MAX_ENTRY_COUNT = 5
MAX_DAILY_ENTRY_COUNT = 3  # so that a bulk import leaves room for earlier days


class Day[Entry](NamedTuple):
    date: str
    entries: list[Entry]
    omitted_count: int


class ChangedVerdict(NamedTuple):
    title: str
    href: str  # empty if the check was removed
    before: str | None
    after: str | None
    state: VerdictState  # the check's present state
    target: Card | None


def list_verdict_changes(site: SiteContext) -> list[Day[ChangedVerdict]]:
    """Return the latest change of each check. Within a day, first verdicts come last."""
    changes = _drop_renames([changes[0] for changes in site.history.changes_by_check.values()])
    changes.sort(key=lambda change: (change.before is None, change.after is None))

    def describe_change(change: VerdictChange) -> ChangedVerdict:
        report = site.checks.get(change.check)
        return ChangedVerdict(
            format_check_title(change.check),
            get_check_url(change.check) if report else "",
            change.before,
            change.after,
            report.state if report else VerdictState(None),
            next(map(site.get_card, report.targets), None) if report else None,
        )

    days = _group_by_day((change.date[:10], change) for change in changes)
    return [Day(date, [*map(describe_change, entries)], count) for date, entries, count in days]


def list_new_records(
    site: SiteContext, events_by_id: Mapping[str, Sequence[FileEvent]]
) -> list[Day[Card]]:
    """Return the newest records, by the commit that added each or, without one, by its `date`."""

    def get_date(record_id: str) -> str:
        events = events_by_id.get(record_id)
        return events[-1].date if events and events[-1].is_added else states[record_id].date

    def compute_rank(record_id: str) -> tuple[int, bool, int]:
        """Rank the records of one day: the latest commit, then claims, then the highest number."""
        events = events_by_id.get(record_id)
        commit_index = events[-1].commit_index if events else -1
        return commit_index, not site.is_claim(record_id), -positions[record_id]

    states = site.catalog.states
    positions = {record_id: index for index, record_id in enumerate(site.headers)}
    dated_ids = ((get_date(key), key) for key in sorted(site.headers, key=compute_rank))
    days = _group_by_day(filter(itemgetter(0), dated_ids))
    return [Day(date, [*map(site.get_card, entries)], count) for date, entries, count in days]


def group_events_by_record(
    site: SiteContext, events: Iterable[FileEvent]
) -> dict[str, list[FileEvent]]:
    """Return the `events` of each record, newest first, under every path and id that it had."""
    ids_by_path: dict[str, str | None] = {header.path: key for key, header in site.headers.items()}
    events_by_id: dict[str, list[FileEvent]] = {}
    # A file that is moved and edited is added and deleted by one commit. Sorting puts the deletion
    # last, so that the record's oldest event is an addition only if the record was new.
    for event in sorted(events, key=lambda event: (event.commit_index, not event.is_added)):
        if event.path not in ids_by_path:
            ids_by_path[event.path] = site.catalog.resolve_id(PurePosixPath(event.path).stem)
        if record_id := ids_by_path[event.path]:
            events_by_id.setdefault(record_id, []).append(event)
            if event.former_path:
                ids_by_path[event.former_path] = record_id
    return events_by_id


def _drop_renames(changes: list[VerdictChange]) -> list[VerdictChange]:
    """Drop the additions and removals that one commit makes in equal numbers with one verdict."""
    added = Counter((change.commit, change.after) for change in changes if not change.before)
    removed = Counter((change.commit, change.before) for change in changes if not change.after)
    return [
        change
        for change in changes
        if (change.before and change.after)
        or added[key := (change.commit, change.before or change.after)] != removed[key]
    ]


def _group_by_day[Entry](dated_entries: Iterable[tuple[str, Entry]]) -> list[Day[Entry]]:
    """Return the first entries of the latest days, keeping the order within each day."""
    days, capacity = [], MAX_ENTRY_COUNT
    newest_first = sorted(dated_entries, key=itemgetter(0), reverse=True)
    for date, group in groupby(newest_first, key=itemgetter(0)):
        entries = [entry for _, entry in group]
        count = len(entries) if len(entries) <= capacity else min(capacity, MAX_DAILY_ENTRY_COUNT)
        days.append(Day(date, entries[:count], len(entries) - count))
        if not (capacity := capacity - count):
            break
    return days
