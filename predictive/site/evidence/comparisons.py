"""A published number or table beside the check's own, cell by cell."""

from collections.abc import Sequence
from itertools import batched, product
from typing import NamedTuple

from predictive.checks.core.declaration import Declaration
from predictive.checks.core.results import CheckResult, ConditionResult
from predictive.formatting import pluralize
from predictive.site.evidence.conditions import label_conditions
from predictive.site.evidence.labels import Labels, build_labels
from predictive.site.evidence.numbers import format_display_number
from predictive.stats.types import CellComparison, Estimate, Position, PublishedValue

_POSITION_LABELS = {"inside": "matches", "outside": "differs", "undecided": "undecided"}
_POSITION_VERBS = {"inside": "matched", "outside": "differed", "undecided": "stayed undecided"}


class ComparisonCell(NamedTuple):
    label: str  # such as "[1, 2]"; empty for a single number
    published: str
    estimate: str
    interval: str
    position: Position
    tail_share: str  # for a single published run, the share of replicates as extreme

    @property
    def position_label(self) -> str:
        return _POSITION_LABELS[self.position]


class Comparison(NamedTuple):
    """One `matches` prediction. `cells` is empty if the result does not include them."""

    measure: str
    heading: str
    region: str
    published: PublishedValue
    position: Position
    cells: list[ComparisonCell]
    outcome: str  # such as "differed in 2 of 25 cells"
    controls: list[tuple[str, str, str]]  # the label, parameters and outcome of each

    @property
    def matrix_rows(self) -> list[tuple[ComparisonCell, ...]]:
        """The rows of a two-dimensional table; empty for any other shape."""
        shape = self.published.shape
        return list(batched(self.cells, shape[1], strict=True)) if len(shape) == 2 else []


def build_comparisons(result: CheckResult, labels: Labels | None = None) -> list[Comparison]:
    """Return a comparison for each `matches` of `result`, those that differ first."""
    labels = build_labels(result, labels)
    if not (conditions := label_conditions(result, labels)) or not result.declaration:
        return []
    main, *controls = conditions
    comparisons = []
    for measure, region in result.declaration.regions.items():
        if not (published := region.published):
            continue
        cells = main.result.comparisons.get(measure, ())
        position = main.result.positions.get(measure, "undecided")
        indices = product(*map(range, published.shape))
        control_outcomes = [
            (
                control.label,
                control.params,
                _describe_outcome(labels, control.result, measure, published),
            )
            for control in controls
            if measure in control.result.positions
        ]
        comparisons.append(
            Comparison(
                measure,
                labels.get_heading(measure),
                labels.format_region(measure, region),
                published,
                position,
                [
                    format_cell(result.declaration, labels, measure, cell, index)
                    for index, cell in zip(indices, cells, strict=False)
                ],
                _describe_outcome(labels, main.result, measure, published),
                control_outcomes,
            )
        )
    order = ("outside", "undecided", "inside")
    return sorted(comparisons, key=lambda comparison: order.index(comparison.position))


def describe_cell_outcome(position: Position, cells: Sequence[CellComparison]) -> str:
    """Return a predicate on a table of `cells`, whose position as a whole is `position`."""
    verb = _POSITION_VERBS[position]
    if len(cells) < 2:
        return verb
    if position == "inside":
        return f"{verb} in {'both' if len(cells) == 2 else f'all {len(cells):,}'} cells"
    # Several predictions share the error rate, so a cell can be outside in an undecided table.
    counted = ("outside",) if position == "outside" else ("outside", "undecided")
    count = sum(cell.position in counted for cell in cells)
    return f"{verb} in {count:,} of {pluralize(len(cells), 'cell')}"


def _describe_outcome(
    labels: Labels, condition: ConditionResult, measure: str, published: PublishedValue
) -> str:
    position = condition.positions.get(measure, "undecided")
    outcome = describe_cell_outcome(position, condition.comparisons.get(measure, ()))
    if published.shape or measure not in condition.measures:
        return outcome
    return f"{labels.format_point(measure, condition.measures[measure])}, which {outcome}"


def format_cell(
    declaration: Declaration,
    labels: Labels,
    measure: str,
    cell: CellComparison,
    index: tuple[int, ...] = (),
) -> ComparisonCell:
    """Return `cell` of `measure` as text. `index` is its position in a table."""
    bounds = declaration.list_bounds(measure, cell.published)
    number_format = labels.get_format(measure)._replace(bounds=bounds)
    is_exact = cell.low == cell.high == cell.estimate
    estimate = Estimate(
        cell.estimate, cell.low, cell.high, method="exact" if is_exact else "reported"
    )
    share = cell.tail_share
    return ComparisonCell(
        label=str(list(index)) if index else "",
        published=number_format.format_number(cell.published),
        estimate=number_format.format_point(estimate),
        interval=number_format.format_interval(estimate),
        position=cell.position,
        tail_share="" if share is None else f"{format_display_number(100.0 * share, 2)}%",
    )
