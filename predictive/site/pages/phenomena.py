"""The tables of theories against the phenomena that they try to explain."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from predictive.records.types import get_record_id
from predictive.site.cards import Card
from predictive.site.context import SiteContext
from predictive.site.evidence.summary import Evidence
from predictive.site.pages.base import Page

# The limits of the overview on the home page.
MAX_TABLE_COUNT = 2
MAX_THEORY_COUNT = 6
MAX_PHENOMENON_COUNT = 5

_RIVAL_RELATION = "rivals"

type Cell = list[tuple[str, Evidence]]  # each check, preceded by the name of the part that it tests


class PhenomenonTable(NamedTuple):
    """Theories that share phenomena, with a row of cells for each theory."""

    phenomena: list[Card]
    rows: list[tuple[Card, list[Cell]]]

    @property
    def column_bases(self) -> list[set[str]]:
        """The bases of the checks in each column."""
        return [
            {evidence.basis for _, cells in self.rows for _, evidence in cells[index]}
            for index in range(len(self.phenomena))
        ]


class RivalOverview(NamedTuple):
    """The largest sets of rival theories, cut to fit the home page."""

    tables: list[PhenomenonTable]
    groups: list[list[Card]]  # records that declare `rivals`, if no check compares any
    omitted_theory_count: int
    omitted_phenomenon_count: int


def build_phenomena_page(site: SiteContext) -> Page:
    variables = {"tables": _build_tables(site)}
    return Page("phenomena.html", "Theories against phenomena", "phenomena", variables)


def build_rival_overview(site: SiteContext) -> RivalOverview:
    tables = [table for table in _build_tables(site) if len(table.rows) > 1]
    if not tables:
        return _build_declared_overview(site)
    listed = [*map(_truncate_table, tables[:MAX_TABLE_COUNT])]
    return RivalOverview(
        listed,
        [],
        sum(len(table.rows) for table in tables) - sum(len(table.rows) for table in listed),
        sum(len(t.phenomena) for t in tables) - sum(len(t.phenomena) for t in listed),
    )


def _build_declared_overview(site: SiteContext) -> RivalOverview:
    """Return the claims with the most live rivals, each followed by those rivals."""
    rival_ids = defaultdict(set)
    for pair in site.catalog.get_field_pairs(_RIVAL_RELATION):
        first, second = map(get_record_id, pair)
        if first != second and all(
            key in site.headers and site.is_claim(key) and key not in site.catalog.retired_ids
            for key in (first, second)
        ):
            rival_ids[first].add(second)
            rival_ids[second].add(first)
    groups: list[list[Card]] = []
    listed_ids: set[str] = set()
    for record_id in sorted(rival_ids, key=lambda key: (-len(rival_ids[key]), key)):
        group_ids = [record_id, *sorted(rival_ids[record_id])][:MAX_THEORY_COUNT]
        if len(groups) < MAX_TABLE_COUNT and listed_ids.isdisjoint(group_ids):
            groups.append([*map(site.get_card, group_ids)])
            listed_ids.update(group_ids)
    return RivalOverview([], groups, len(rival_ids) - len(listed_ids), 0)


def _build_tables(site: SiteContext) -> list[PhenomenonTable]:
    """Return a table for each set of theories that are connected by phenomena, largest first."""
    cells: dict[tuple[str, str], Cell] = {}
    for phenomenon_id, target_id, check_name in site.explanations:
        theory_id, _, part_name = target_id.partition("#")
        cell = cells.setdefault((phenomenon_id, theory_id), [])
        cell.append((part_name, site.get_evidence(check_name)))
    record_order = {record_id: index for index, record_id in enumerate(site.headers)}

    def get_sorted_cards(target_ids: set[str]) -> list[Card]:
        keys = sorted((record_order[get_record_id(target)], target) for target in target_ids)
        return [site.get_card(target_id) for _, target_id in keys]

    tables = []
    for phenomenon_ids, theory_ids in _iter_components(cells):
        phenomena = get_sorted_cards(phenomenon_ids)
        rows = [
            (theory, [cells.get((phenomenon.id, theory.id), []) for phenomenon in phenomena])
            for theory in get_sorted_cards(theory_ids)
        ]
        tables.append(PhenomenonTable(phenomena, rows))
    return sorted(tables, key=lambda table: -len(table.phenomena) * len(table.rows))


def _truncate_table(table: PhenomenonTable) -> PhenomenonTable:
    """Keep the most tested columns, then the most tested rows. Verdicts play no part in that."""

    def select_indexes(counts: Iterable[int], limit: int) -> list[int]:
        most_tested = Counter(dict(enumerate(counts))).most_common(limit)
        return sorted(index for index, count in most_tested if count)

    columns = zip(*(cells for _, cells in table.rows), strict=True)
    indexes = select_indexes((sum(map(bool, cells)) for cells in columns), MAX_PHENOMENON_COUNT)
    rows = [(theory, [cells[index] for index in indexes]) for theory, cells in table.rows]
    row_indexes = select_indexes((sum(map(bool, cells)) for _, cells in rows), MAX_THEORY_COUNT)
    return PhenomenonTable([table.phenomena[i] for i in indexes], [rows[i] for i in row_indexes])


def _iter_components(pairs: Iterable[tuple[str, str]]) -> Iterator[tuple[set[str], set[str]]]:
    """Yield the phenomena and theories of each connected component of the graph `pairs`."""
    theories_by_phenomenon, phenomena_by_theory = defaultdict(list), defaultdict(list)
    for phenomenon_id, theory_id in pairs:
        theories_by_phenomenon[phenomenon_id].append(theory_id)
        phenomena_by_theory[theory_id].append(phenomenon_id)
    for start_id in list(theories_by_phenomenon):
        phenomenon_ids, theory_ids, pending_ids = set(), set(), [start_id]
        while pending_ids:
            phenomenon_id = pending_ids.pop()
            for theory_id in theories_by_phenomenon.pop(phenomenon_id, ()):
                phenomenon_ids.add(phenomenon_id)
                theory_ids.add(theory_id)
                pending_ids += phenomena_by_theory.pop(theory_id, ())
        if phenomenon_ids:
            yield phenomenon_ids, theory_ids
