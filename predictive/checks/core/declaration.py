"""What a check declares, as frozen records that need no NumPy."""

from dataclasses import dataclass, field
from typing import Any, Literal

from predictive.stats.types import Region

type Params = dict[str, Any]
type RerunPolicy = Literal["auto", "manual"]

DATA_BASIS = "data"
BASES = ("construction", "replication", "derivation", DATA_BASIS)
STUDY_BASIS = "study"  # set by `@reproduce`
RERUN_POLICIES = ("auto", "manual")
DEFAULT_SEED = 0
DEFAULT_SEED_COUNT = 256
MAX_SEED_COUNT = 1_000_000
DEFAULT_TIMEOUT = 600.0
DEFAULT_UNIT = "observation"


def format_params(params: Params) -> str:
    """Return `params` as keyword arguments."""
    return ", ".join(f"{name}={value!r}" for name, value in params.items())


def format_rival_name(function_name: str, target: str) -> str:
    """Return the name of the check that one rival model of a function is."""
    return f"{function_name}[{target}]"


def get_function_name(check_name: str) -> str:
    return check_name.partition("[")[0]


@dataclass(frozen=True)
class Axis:
    """The values that a sweep may give a parameter: a range from `low` to `high`, or `values`."""

    low: int | float | None = None
    high: int | float | None = None
    integer: bool = False
    values: list[Any] | None = None


@dataclass(frozen=True)
class StudyDeclaration:
    """The arguments of `@reproduce`. `outputs` are globs relative to `directory`."""

    directory: str
    outputs: tuple[str, ...]
    tolerance: float = 0.0


@dataclass(frozen=True)
class Declaration:
    """The arguments of `@check` and the function's defaults, as plain data.

    Attributes:
        defaults: The parameters of the main run. For a rival model they include its own values.
        controls: The declared controls, followed by one for each of `rivals`.
        seeds: The declared number of replicates. With `has_default_seeds` it is the minimum, and
            a result's `sample_size` gives the number that ran.
        limits: The lowest and highest possible value of some measures. None is no limit.
        rivals: The targets of the other models that the same function runs.
        study: Set for `@reproduce`, which has no predictions and no controls.
        labels: The words that pages show for some measures and parameters.
        proportions: The measures and parameters that pages show as percentages, besides the
            yes/no measures.
    """

    targets: tuple[str, ...]
    predicts: dict[str, Region]
    controls: tuple[Params, ...]
    defaults: Params = field(default_factory=dict)
    requires: dict[str, Region] = field(default_factory=dict)
    vary: dict[str, Axis] = field(default_factory=dict)
    seeds: int = DEFAULT_SEED_COUNT
    exact: bool = False
    timeout: float = DEFAULT_TIMEOUT
    inputs: tuple[str, ...] | None = None
    basis: str = BASES[0]
    has_default_seeds: bool = False
    batch: int | None = None
    limits: dict[str, tuple[float | None, float | None]] = field(default_factory=dict)
    interval: Literal["t"] | None = None
    unit: str = DEFAULT_UNIT
    rivals: tuple[str, ...] = ()
    rerun: RerunPolicy = "auto"
    study: StudyDeclaration | None = None
    labels: dict[str, str] = field(default_factory=dict)
    proportions: tuple[str, ...] = ()

    @property
    def is_study(self) -> bool:
        return self.basis == STUDY_BASIS

    @property
    def is_data(self) -> bool:
        return self.basis == DATA_BASIS

    @property
    def is_replicated(self) -> bool:
        """Whether the check is called over many seeds, and not just once."""
        return not (self.exact or self.is_data or self.is_study)

    @property
    def replicate_noun(self) -> str:
        """What one value of a measure describes: a seed, or a data check's unit."""
        return self.unit if self.is_data else "seed"

    @property
    def regions(self) -> dict[str, Region]:
        """A region for each measure that the verdict depends on."""
        return self.predicts | {k: v for k, v in self.requires.items() if k not in self.predicts}

    def list_bounds(self, measure: str, published_cell: float | None = None) -> tuple[float, ...]:
        """Return the values across which rounding `measure` would change what it shows.

        For a published table they are those of `published_cell`.
        """
        bounds: list[float] = []
        for region in filter(None, (self.predicts.get(measure), self.requires.get(measure))):
            bounds += region.bounds
            if published := region.published:
                cell = published_cell if published.shape else published.cells[0]
                margin = published.tolerance or 0
                bounds += [] if cell is None else [cell - margin, cell + margin]
        return tuple(bounds)

    def describe_control(self, index: int) -> str:
        rival_index = index - (len(self.controls) - len(self.rivals))
        if rival_index >= 0:
            return f"the rival {self.rivals[rival_index]}"
        return format_params(self.controls[index])


@dataclass(frozen=True)
class CheckDefinition:
    """A check as its source shows it, without running any code.

    Attributes:
        name: The function's name; for a rival model, followed by its target in brackets.
        path: The file, relative to the base.
        line, end_line: The extent of the source, from the first decorator.
        timeout: The declared timeout, if that is a literal.
        phenomenon: The record of the observation that the check's targets try to explain.
        sources: The `source` of each `matches` in its decorator, where that is a literal.
    """

    name: str
    path: str
    line: int
    targets: tuple[str, ...]
    basis: str = BASES[0]
    doc: str = ""
    end_line: int = 0
    timeout: float = DEFAULT_TIMEOUT
    phenomenon: str = ""
    rerun: RerunPolicy = "auto"
    sources: tuple[str, ...] = ()

    @property
    def is_study(self) -> bool:
        return self.basis == STUDY_BASIS

    @property
    def function_name(self) -> str:
        return get_function_name(self.name)
