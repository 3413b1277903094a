"""The tables and keys of an entry in lock format 2.

These names are stored in users' repositories, so they never follow a renaming elsewhere. TOML has
no null: an absent key is None, and so is `nan` in an array or a parameter.
"""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

type _Position = Literal["inside", "outside", "undecided"]


class _Table(Struct, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Published(_Table):
    cells: Annotated[tuple[float, ...], Meta(min_length=1)]
    shape: tuple[int, ...] = ()
    n: int | None = None
    tolerance: float | None = None
    source: str = ""

    def __post_init__(self) -> None:
        if self.n is None and self.tolerance is None:
            raise ValueError("Expected `n` or `tolerance`")


class Region(_Table):
    low: int | float | None = None
    high: int | float | None = None
    quantile: float | None = None
    published: Published | None = None

    def __post_init__(self) -> None:
        if self.low is None and self.high is None and self.published is None:
            raise ValueError("Expected `low`, `high` or `published`")


class Study(_Table):
    directory: str
    outputs: tuple[str, ...]
    tolerance: float


class Declaration(_Table):
    basis: str
    seeds: int
    default_seeds: bool = False
    exact: bool = False
    batch: int | None = None
    interval: Literal["t"] | None = None
    unit: str | None = None
    rerun: Literal["auto", "manual"] = "auto"
    phenomenon: str = ""
    rivals: tuple[str, ...] = ()
    defaults: dict[str, Any] = {}
    limits: dict[str, tuple[float | None, float | None]] = {}
    predicts: dict[str, Region] = {}
    requires: dict[str, Region] = {}
    study: Study | None = None
    proportions: tuple[str, ...] = ()
    labels: dict[str, str] = {}


class Measure(_Table, kw_only=True):
    estimate: float
    low: float | None = None
    high: float | None = None
    n: int
    method: str
    statistic: str = "mean"
    position: _Position | None = None


class Cell(_Table, kw_only=True):
    published: float
    estimate: float
    low: float | None = None
    high: float | None = None
    position: _Position
    tail_share: float | None = None


class Plot(_Table, kw_only=True):
    title: str
    kind: Literal["curve", "bars", "heatmap"]
    x_label: str = ""
    y_label: str = ""
    value_label: str = ""
    x: list[Any]
    y: list[Any] = []
    grid: list[list[float | None]] = []
    lines: dict[str, list[float | None]] = {}
    marks: dict[str, Any] = {}


class Condition(_Table):
    failed_predictions: tuple[str, ...] = ()
    parameters: dict[str, Any] = {}
    measures: dict[str, Measure] = {}
    comparisons: dict[str, list[Cell]] = {}
    plots: list[Plot] = []


class Inputs(_Table):
    untracked: str = ""
    outside: tuple[str, ...] = ()
    ignored_digest: str = ""
    generated: tuple[str, ...] = ()
    fingerprints: dict[str, str] = {}
    packages: dict[str, str] = {}


class Entry(_Table, kw_only=True):
    name: str
    verdict: Literal["supported", "unsupported", "inconclusive", "reproduced", "differs"]
    reason: str
    file: str
    seed: int
    sample_size: int
    call_count: int
    differences: tuple[str, ...] = ()
    wording_version: Literal[1, 2] = 2
    checksum: str = ""
    targets: dict[str, str]
    first_accepted: dict[str, str] = {}  # the former text of each revised term; "" if it is new
    declaration: Declaration
    main: Condition
    controls: list[Condition] = []
    inputs: Inputs
