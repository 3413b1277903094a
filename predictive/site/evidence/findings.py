"""The clause that says what was predicted of one measure, what was found, and how sure that is."""

from typing import NamedTuple

from predictive.checks.core.declaration import Declaration
from predictive.checks.core.results import ConditionResult
from predictive.formatting import pluralize
from predictive.site.evidence.comparisons import describe_cell_outcome, format_cell
from predictive.site.evidence.labels import Labels
from predictive.site.evidence.numbers import INTERVAL_NAME, format_sample_size
from predictive.stats.types import UNBOUNDED, Estimate, Position, Region

_MEAN_METHODS = ("clopper-pearson", "gaffke", "dirichlet", "t")


class Finding(NamedTuple):
    """One measure of the main run beside its region in `predicts` or `requires`."""

    declaration: Declaration
    labels: Labels
    main: ConditionResult
    measure: str
    is_requirement: bool = False

    @property
    def region(self) -> Region:
        declaration = self.declaration
        return (declaration.requires if self.is_requirement else declaration.predicts)[self.measure]

    @property
    def estimate(self) -> Estimate:
        return self.main.measures[self.measure]

    @property
    def position(self) -> Position:
        # `positions` holds the prediction's, if a required measure has one too.
        position = self.main.positions.get(self.measure)
        if self.region.bounds and (self.is_requirement or position is None):
            return self.region.locate_interval(*self.estimate.interval)
        return position or "undecided"

    @property
    def is_table(self) -> bool:
        return bool(self.region.published and self.region.published.shape)

    def describe_subject(self) -> str:
        return self.labels.describe_measure(self.measure, self.region.quantile)

    def describe_region(self) -> str:
        return self.labels.format_region(self.measure, self.region)

    def describe(self, *, includes_sample: bool = True) -> str:
        """Return the clause. Its verbs agree with a label in the singular and in the plural."""
        verb = "required" if self.is_requirement else "predicted"
        opening = f"{self.describe_subject()}, {verb} to be {self.describe_region()},"
        sample = f" {self.describe_sample()}" if includes_sample else ""
        if self.is_table:
            return f"{opening} {self._describe_table()}{sample}{self._describe_table_uncertainty()}"
        point = self.labels.format_point(self.measure, self.estimate)
        is_average = self.estimate.method in _MEAN_METHODS and not self.labels.is_rate(self.measure)
        point += " on average" * is_average
        return f"{opening} came out at {point}{sample}{self._describe_uncertainty()}"

    def describe_sample(self) -> str:
        declaration, estimate = self.declaration, self.estimate
        if estimate.method == "exact":
            return (
                "when recomputed from the data" if declaration.is_data else "by exact calculation"
            )
        size = format_sample_size(declaration, estimate.n)
        return f"across {size}" if size else "in the data"

    def describe_control_value(self, control: ConditionResult) -> str:
        """Return a predicate for `control`, such as "gave 12%"."""
        if self.is_table:
            position = control.positions.get(self.measure, "undecided")
            return describe_cell_outcome(position, control.comparisons.get(self.measure, ()))
        return f"gave {self.labels.format_point(self.measure, control.measures[self.measure])}"

    def _describe_table(self) -> str:
        return describe_cell_outcome(self.position, self.main.comparisons.get(self.measure, ()))

    def _describe_table_uncertainty(self) -> str:
        """Return the cell that agrees least, or else the allowance for chance, in parentheses."""
        cells = self.main.comparisons.get(self.measure, ())
        is_sampled = self.estimate.method != "exact"
        if self.position != "outside" or not cells:
            return " (allowing for chance)" * is_sampled
        cell = max(cells, key=lambda c: (c.position == "outside", abs(c.estimate - c.published)))
        shown = format_cell(self.declaration, self.labels, self.measure, cell)
        values = f"at worst {shown.estimate} against the published {shown.published}"
        return f" ({values}{', more than chance allows' * is_sampled})"

    def _describe_uncertainty(self) -> str:
        """Return the interval in parentheses; "" if there is none."""
        notes = []
        if self.estimate.method != "exact" and self.estimate.interval != UNBOUNDED:
            interval = self.labels.format_interval(self.measure, self.estimate)
            notes.append(f"{INTERVAL_NAME}: {interval}")
        published, cells = self.region.published, self.main.comparisons.get(self.measure)
        if published and published.n and cells and None not in (cells[0].low, cells[0].high):
            cell = cells[0]
            cell_range = self.labels.format_interval(
                self.measure, Estimate(cell.estimate, cell.low, cell.high)
            )
            noun = self.declaration.unit if self.declaration.is_data else "run"
            size = (
                f"one {noun}" if published.n == 1 else f"a mean of {pluralize(published.n, noun)}"
            )
            notes.append(f"{size}, as published, could give {cell_range}")
        return f" ({'; '.join(notes)})" if notes else ""
