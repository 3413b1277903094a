"""The results of checks and sweeps, as frozen records that need no NumPy."""

from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any, Literal, Self, final

from predictive.checks.core.declaration import Axis, Declaration, Params, format_params
from predictive.display import Displayable, Plot, Row
from predictive.display.plots import build_series_plot, build_sweep_plot
from predictive.stats.types import CellComparison, Estimate, Position, PublishedValue

type Verdict = Literal["supported", "unsupported", "inconclusive", "error", "reproduced", "differs"]
type SeriesKind = Literal["curve", "bars", "heatmap", "scatter"]
type SweepStage = Literal["defaults", "grid", "refined"]

_ESTIMATE_COLUMNS = ("statistic", "estimate", "low", "high", "n", "method")
_UNDISCLOSED_ERROR = "The check ended in an error. Run it to see the message."


def to_json(value: Any) -> Any:
    """Return a dataclass, or a container of them, as dicts, lists and scalars."""
    import msgspec  # workers never convert, and start sooner without it

    return msgspec.json.decode(msgspec.json.encode(value))


@dataclass(frozen=True)
class SeriesLine:
    """One curve, set of bars or set of points: the mean, and its 5th to 95th percentile band."""

    label: str
    mean: list[float | None]
    low: list[float | None] | None = None
    high: list[float | None] | None = None


@dataclass(frozen=True)
class Series:
    """A plot. A heat map fills `grid[y][x]`, and the other kinds fill `lines`. None is a gap."""

    title: str
    kind: SeriesKind
    x: list[Any]
    y: list[Any] = field(default_factory=list)
    lines: tuple[SeriesLine, ...] = ()
    grid: list[list[float | None]] = field(default_factory=list)
    x_label: str = ""
    y_label: str = ""
    value_label: str = ""
    marks: dict[str, Any] = field(default_factory=dict)
    row_count: int = 1  # the fewest replicates or units averaged at any point


@dataclass(frozen=True)
class ConditionResult:
    """The main run or one control.

    Attributes:
        params: The parameters that differ from the defaults.
        measures: The estimate of each measure, by name.
        series: The plots, averaged over replicates.
        positions: The position of each predicted measure (in the main run, of each required one
            too) relative to its region.
        comparisons: For each `matches` prediction, its cells in row-major order.
        failed_predictions: For a control, the predictions that fail under it.
    """

    params: Params
    measures: dict[str, Estimate]
    positions: dict[str, Position] = field(default_factory=dict)
    series: tuple[Series, ...] = ()
    comparisons: dict[str, tuple[CellComparison, ...]] = field(default_factory=dict)
    failed_predictions: tuple[str, ...] = ()


@dataclass(frozen=True)
class RunInfo:
    """How a result or a sweep was obtained, as opposed to what it found.

    Attributes:
        cause: Why it ran. Empty if `cached`.
        uncacheable: Why it runs every time, if it does.
        used: The fingerprints of the base's code, data and datasets that it depended on, without
            the files that git ignores.
        ignored_digest: One digest of all the git-ignored files that it read, if there are any.
        generated: A digest of the path and content of each file that it read and a check wrote.
        untracked: Why some of its reads are unknown, such as "starts another program". Empty if
            all were traced, or if `inputs` declares them.
        outside: What it read that a clone lacks: "a file outside the base", and "environment
            variable NAME" for each variable. It holds no path and no value.
        absent_data: The datasets without whose files it could not run. Its verdict is then
            `error`, which is no failure of the check.
        seconds: The time spent in the check's calls.
    """

    cached: bool = False
    cause: str = ""
    uncacheable: str = ""
    used: dict[str, str] = field(default_factory=dict)
    ignored_digest: str = ""
    generated: tuple[str, ...] = ()
    untracked: str = ""
    outside: tuple[str, ...] = ()
    absent_data: tuple[str, ...] = ()
    seconds: float = field(default=0.0, compare=False)


class _Computed(Displayable):
    """What results and sweeps share."""

    run_info: RunInfo

    @property
    def cached(self) -> bool:
        """Whether it was read from the cache instead of computed."""
        return self.run_info.cached

    def replace_run_info(self, **changes: Any) -> Self:
        """Return a copy with these fields of `run_info` changed."""
        return replace(self, run_info=replace(self.run_info, **changes))  # type: ignore[type-var]

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form, with the details of the run, such as `cached`, at its top level."""
        data: dict[str, Any] = to_json(self)
        run_info: dict[str, Any] = data.pop("run_info")
        return data | run_info


@final
@dataclass(frozen=True)
class CheckResult(_Computed):
    """One run of a check.

    An error's `reason`, `traceback` and `output` may quote data or secrets, and are for the
    terminal only: see `to_public`.

    Attributes:
        name: The function's name; for a rival model, with its target in brackets.
        declaration: The options of `@check`. None if the check could not be loaded.
        verdict: "supported", "unsupported", "inconclusive" or "error". A study is "reproduced" or
            "differs".
        reason: Why it has that verdict.
        seed: The master seed.
        main: The run at the default parameters. None after an error.
        controls: The run of each control, in the order declared.
        sample_size: The number of replicates in each condition.
        call_count: The number of calls in each condition.
        traceback: That of the exception, after an error.
        packages: The version of each package that the check imported.
        output: The end of what the check printed. It is kept only after an error.
        public_reason: What may be published of an error's `reason`.
        differences: The first differences of a study whose verdict is "differs".
    """

    name: str
    declaration: Declaration | None
    verdict: Verdict
    reason: str
    seed: int
    main: ConditionResult | None = None
    controls: tuple[ConditionResult, ...] = ()
    sample_size: int = 0
    call_count: int = 0
    traceback: str = ""
    packages: dict[str, str] = field(default_factory=dict)
    output: str = field(default="", compare=False)
    run_info: RunInfo = field(default_factory=RunInfo)
    public_reason: str = ""
    differences: tuple[str, ...] = ()

    def to_public(self) -> Self:
        """Return a copy that may be published: of an exception, its type, file and line."""
        result = self.replace_run_info(cause="")
        if self.verdict != "error":
            return result
        return replace(
            result, reason=self.public_reason or _UNDISCLOSED_ERROR, traceback="", output=""
        )

    @property
    def measures(self) -> dict[str, Estimate]:
        """The main run's estimates; empty after an error."""
        return self.main.measures if self.main else {}

    def to_rows(self) -> list[Row]:
        """Return a row for each measure and table cell of each condition; at least one row.

        `failed` says whether a control fails a prediction, as it must.
        """
        regions = self.declaration.regions if self.declaration else {}
        rows = []
        for label, condition in self._label_conditions():
            for row in _build_estimate_rows(condition.measures):
                name = row["measure"]
                row = {"check": self.name, "verdict": self.verdict, "condition": label} | row
                row["prediction"] = str(regions[name]) if name in regions else None
                row["position"] = condition.positions.get(name)
                is_judged = label != "main" and name in condition.positions
                row["failed"] = name in condition.failed_predictions if is_judged else None
                rows.append(row)
                if name in regions and (published := regions[name].published) and published.shape:
                    rows += _build_cell_rows(row, published, condition.comparisons.get(name, ()))
        return rows

    def get_heading(self) -> tuple[str, str]:
        return self.name, self.verdict

    def get_notes(self) -> list[str]:
        return [self.reason, *self.differences[1:], self.traceback]

    def get_display_rows(self) -> list[Row]:
        labels = self.declaration.labels if self.declaration else {}
        return [
            {key: value for key, value in row.items() if key not in ("check", "verdict", "method")}
            | ({"label": labels.get(row["measure"], "")} if labels else {})
            for row in self.to_rows()
            if row["measure"] and (row["method"] or row["condition"] == "main")
        ]

    def get_plots(self) -> list[Plot]:
        plots = [(label, to_json(s)) for label, c in self._label_conditions() for s in c.series]
        return [
            (
                f"{series['title']} ({label})",
                build_series_plot(series, [s for _, s in plots if s["title"] == series["title"]]),
            )
            for label, series in plots
        ]

    def _label_conditions(self) -> list[tuple[str, ConditionResult]]:
        conditions = [("main", self.main or ConditionResult({}, {}))]
        if self.declaration:
            describe_control = self.declaration.describe_control
            conditions += [(describe_control(i), c) for i, c in enumerate(self.controls)]
        return conditions


@dataclass(frozen=True)
class SweepPoint:
    """The verdict at one setting of the varied parameters, and the stage that chose it.

    Attributes:
        params: The value of each varied parameter.
        measures: The estimates of the main run.
        public_reason: What may be published of an error's `reason`.
        sample_size: The seeds, or a data check's units, of the main run at this setting.
        details: The compressed controls and plots, which `sweep.details` reads. Empty after an
            error and at the defaults, and not part of `to_dict`.
    """

    params: Params
    verdict: Verdict
    reason: str = ""
    measures: dict[str, Estimate] = field(default_factory=dict)
    stage: SweepStage = "grid"
    public_reason: str = ""
    sample_size: int = 0
    details: bytes = field(default=b"", repr=False)


@final
@dataclass(frozen=True)
class Sweep(_Computed):
    """The verdicts of a check over its `vary` ranges.

    Attributes:
        name: The check's name.
        seed: The master seed.
        axes: The range or values of each varied parameter.
        defaults: The default values of the parameters.
        points: Every setting that was tried.
        counterexample: The failing point nearest to `defaults` that failed again on fresh seeds.
        error: Set if the check itself has an error. There are then no points.
        public_error: What may be published of `error`.
    """

    name: str
    seed: int
    axes: dict[str, Axis]
    defaults: Params
    points: tuple[SweepPoint, ...] = ()
    counterexample: Params | None = None
    error: str = ""
    run_info: RunInfo = field(default_factory=RunInfo)
    public_error: str = ""

    def to_public(self) -> Self:
        """Return a copy that may be published, as `CheckResult.to_public` does."""
        points = tuple(
            replace(point, reason=point.public_reason or _UNDISCLOSED_ERROR)
            if point.verdict == "error"
            else point
            for point in self.points
        )
        error = self.error and (self.public_error or _UNDISCLOSED_ERROR)
        return replace(self.replace_run_info(cause=""), points=points, error=error)

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form, without the `details` of the points."""
        data = super().to_dict()
        for point in data["points"]:
            del point["details"]
        return data

    def to_rows(self) -> list[Row]:
        """Return a row for each measure at each point, with a column `params.NAME` per axis."""
        return [
            {"check": self.name, "verdict": point.verdict, "stage": point.stage}
            | {f"params.{name}": point.params.get(name) for name in self.axes}
            | row
            for point in self.points
            for row in _build_estimate_rows(point.measures)
        ]

    def get_heading(self) -> tuple[str, str]:
        count = sum(point.verdict == "supported" for point in self.points)
        summary = f"supported at {count:,} of {len(self.points):,} points"
        return self.name, "error" if self.error else summary

    def get_notes(self) -> list[str]:
        point = self.counterexample
        return [self.error, f"It stops holding at {format_params(point)}." if point else ""]

    def get_display_rows(self) -> list[Row]:
        return []

    def get_plots(self) -> list[Plot]:
        rows = self.to_rows()
        return [
            (f"{measure} against {name}", build_sweep_plot(rows, name, measure))
            for measure in dict.fromkeys(row["measure"] for row in rows if row["measure"])
            for name in self.axes
        ]


def _build_estimate_rows(measures: dict[str, Estimate]) -> list[Row]:
    return [
        {"measure": name}
        | {key: getattr(estimate, key) for key in _ESTIMATE_COLUMNS}
        | {"n": estimate.n or None}
        for name, estimate in measures.items()
    ] or [dict.fromkeys(("measure", *_ESTIMATE_COLUMNS))]


def _build_cell_rows(
    table_row: Row, published: PublishedValue, cells: tuple[CellComparison, ...]
) -> list[Row]:
    """Return a row for each of `cells`, which have no interval of their own."""
    indices = product(*(range(size) for size in published.shape))
    return [
        table_row
        | dict.fromkeys(("low", "high", "method", "failed"))
        | {
            "statistic": f"cell {list(index)}",
            "estimate": cell.estimate,
            "prediction": f"published {cell.published:g}",
            "position": cell.position,
        }
        for index, cell in zip(indices, cells, strict=False)
    ]
