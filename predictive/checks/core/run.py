"""`Run`: the first argument of a check, for one call."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from predictive.checks.core.declaration import DEFAULT_SEED, DEFAULT_SEED_COUNT, Params
from predictive.checks.core.errors import CheckError
from predictive.checks.core.parameters import serialize_parameter
from predictive.checks.core.results import Series, SeriesKind
from predictive.checks.core.series import MAX_SERIES_COUNT, SeriesBlock, create_series_block

if TYPE_CHECKING:
    from predictive.stats.bootstrap import BootstrapEstimator


class SimulationStore(Protocol):
    """A cache of the simulations that several checks share."""

    def fetch[T](self, simulate: Callable[..., T], run: Run, params: Params) -> T: ...


class Run:
    """One call of a check, for `n` independent replicates.

    The runner creates these. To call a check directly, create one: `my_check(Run(100))`.

    Attributes:
        n: The number of replicates to return. It is 1 in a data check, which returns any number.
        params: The check's parameters in this call, defaults included.
        stream: The master seed and the index of the call, which determine every random draw.
        series_blocks: The plots passed to `series`.
        uses_stream: Whether the check has requested random numbers or a seed from this object.
    """

    def __init__(
        self,
        n: int = DEFAULT_SEED_COUNT,
        *,
        seed: int = DEFAULT_SEED,
        block: int = 0,
        params: Params | None = None,
        store: SimulationStore | None = None,
        collects_series: bool = True,
        is_data: bool = False,
        find_dataset: Callable[[str], Path] | None = None,
    ) -> None:
        self.n = n
        self.params = params or {}
        self.stream = (seed, block)
        self.series_blocks: list[SeriesBlock] = []
        self.uses_stream = False
        self._store = store
        self._collects_series = collects_series
        self._is_data = is_data
        self._find_dataset = find_dataset
        self._rng: np.random.Generator | None = None

    @property
    def rng(self) -> np.random.Generator:
        """The generator of this call."""
        if self._rng is None:
            self._rng = self.fresh_rng()
        return self._rng

    @property
    def seed(self) -> int:
        """A 31-bit seed for this call, for libraries that take no NumPy generator.

        Seed one generator with it. Passing it to each replicate makes them all the same.
        """
        return int(self.fresh_rng().spawn(1)[0].integers(2**31 - 1))

    def fresh_rng(self) -> np.random.Generator:
        """Return a new generator at the start of this call's stream."""
        self.uses_stream = True
        seed, block = self.stream
        return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(block,)))

    def series(
        self,
        title: str,
        values: ArrayLike | Mapping[str, ArrayLike],
        *,
        kind: SeriesKind = "curve",
        x: ArrayLike | Sequence[str] | None = None,
        y: ArrayLike | Sequence[str] | None = None,
        x_label: str = "",
        y_label: str = "",
        value_label: str = "",
        marks: Mapping[str, float] | None = None,
    ) -> None:
        """Add a plot. It has no effect on the verdict.

        A curve or bars take an array (n, T) or (T,), or a dict of such by label, and show the mean
        with the 5th to 95th percentile over replicates. A heat map takes (n, Y, X) or (Y, X). A
        scatter plot takes one number for each of `x`. Otherwise `x` and `y` give positions or
        names. `marks` labels positions on the x axis. NaN is a gap.
        """
        if not self._collects_series:
            return
        if len(self.series_blocks) == MAX_SERIES_COUNT:
            raise CheckError(f"A check may plot at most {MAX_SERIES_COUNT} series.")
        metadata = Series(
            str(title),
            kind,
            [],
            x_label=str(x_label),
            y_label=str(y_label),
            value_label=str(value_label),
            marks=serialize_parameter(marks or {}),
        )
        row_count = None if self._is_data else self.n
        self.series_blocks.append(create_series_block(metadata, values, x, y, row_count))

    def shared[T](self, simulate: Callable[..., T], /, **params: Any) -> T:
        """Return `simulate(rng, n, **params)`, computed once for all the checks of a command.

        `simulate` is a module-level function of its arguments alone, with a picklable result. Its
        `rng` restarts this call's stream, so it gives the same numbers as `run.rng`. To build
        on another shared simulation, it can take `run.shared` as one of `params`.
        """
        self.uses_stream = True
        if self._store is None:
            return simulate(self.fresh_rng(), self.n, **params)
        return self._store.fetch(simulate, self, params)

    def bootstrap(
        self, statistic: Callable[..., Any], /, *samples: Any, paired: bool = False
    ) -> BootstrapEstimator:
        """Resample units, and return `statistic(*samples)` as a measure of a data check.

        Each sample is an array, a list or a data frame with one row per unit. With `paired`, the
        samples describe the same units and are resampled together; otherwise they are independent
        groups, and may differ in length.
        """
        from predictive.checks.core.resampling import bootstrap_statistic

        return bootstrap_statistic(statistic, samples, self.rng, paired=paired)

    def dataset(self, name: str) -> Path:
        """Return the path of a verified copy of the dataset `name` in `checks/datasets.yml`.

        Nothing is downloaded: without a copy, it raises `AbsentDataError`. A `Run` that you create
        uses the base that contains the working directory.
        """
        if self._find_dataset:
            return self._find_dataset(name)
        from predictive.checks.core.dataset_access import require_dataset_file
        from predictive.records.root import find_root

        return require_dataset_file(find_root(), name)

    def notebook(
        self, path: str | os.PathLike[str], /, *, outputs: str | Sequence[str], **params: Any
    ) -> dict[str, NDArray[Any]]:
        """Run a Python notebook in a new kernel, and return its variables named in `outputs`.

        `seed`, `n` and the check's parameters, updated with `params`, are assigned after the cell
        tagged `parameters`. `path` is relative to the base. The file is not modified.
        """
        from predictive.checks.core.notebook import run_notebook

        values = run_notebook(path, outputs, seed=self.seed, n=self.n, params=self.params | params)
        if self.n == 1 and not self._is_data:  # a scalar is the one replicate
            return {name: np.atleast_1d(value) for name, value in values.items()}
        return values

    def script(
        self, command: Sequence[str | os.PathLike[str]], /, **params: Any
    ) -> dict[str, NDArray[Any]]:
        """Run a program, without a shell, and return its measures.

        It reads `{"seed": ..., "n": ..., "params": {...}}` from standard input and prints a JSON
        object that maps each measure to `n` values. It receives the check's parameters, updated
        with `params`.
        """
        from predictive.checks.core.script import run_script

        return run_script(command, seed=self.seed, n=self.n, params=self.params | params)
