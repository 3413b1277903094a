"""A Jupyter notebook as the experiment: parameters in, variables out."""

import math
import os
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from predictive.checks.core.declaration import Params
from predictive.checks.core.errors import CheckError
from predictive.checks.core.parameters import serialize_parameter
from predictive.checks.core.script import run_script

MAX_NOTEBOOK_BYTES = 100_000_000

_DRIVER_PATH = Path(__file__).with_name("notebook_driver.py")


def run_notebook(
    path: str | os.PathLike[str], outputs: str | Sequence[str], *, seed: int, n: int, params: Params
) -> dict[str, NDArray[Any]]:
    """Execute the notebook `path` in a new kernel, and return the variables named in `outputs`."""
    names = [outputs] if isinstance(outputs, str) else list(outputs)
    if not names or not all(isinstance(name, str) and name.isidentifier() for name in names):
        raise CheckError(f"Invalid `outputs` {outputs!r}: expected a list of variable names.")
    if reserved_names := sorted(params.keys() & {"seed", "n"}):
        raise CheckError(
            f"The parameter `{reserved_names[0]}` collides with the variable that run.notebook "
            "injects. Rename the parameter."
        )
    if not os.path.isfile(path):
        raise CheckError(
            f"There is no notebook {os.path.basename(path)}. Give its path relative to the base."
        )
    if os.path.getsize(path) > MAX_NOTEBOOK_BYTES:
        raise CheckError(
            f"The notebook {os.path.basename(path)} exceeds the limit of "
            f"{MAX_NOTEBOOK_BYTES // 10**6} MB. Clear its outputs."
        )
    if not find_spec("nbclient"):
        raise CheckError(
            'run.notebook needs nbclient. Install Predictive with its extra, as in ".[notebook]".'
        )
    variables = {"seed": seed, "n": n, **params}
    source = "\n".join(f"{name} = {_format_value(value)}" for name, value in variables.items())
    return run_script(
        [sys.executable, "-P", _DRIVER_PATH, path],
        seed=seed,
        n=n,
        params={"source": source, "outputs": names},
        label=f"The notebook {os.path.basename(path)}",
    )


def _format_value(value: Any) -> str:
    """Return a Python expression for `value` that keeps arrays, tuples and infinities."""
    match value:
        case np.ndarray():
            return f"__import__('numpy').array({_format_value(value.tolist())})"
        case float() if not math.isfinite(value):
            return f"float('{value}')"
        case list() | tuple():
            items = "".join(f"{_format_value(item)}, " for item in value)
            return f"[{items}]" if isinstance(value, list) else f"({items})"
        case dict():
            pairs = (f"{_format_value(key)}: {_format_value(item)}" for key, item in value.items())
            return f"{{{', '.join(pairs)}}}"
    return repr(serialize_parameter(value))
