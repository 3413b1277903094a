"""The environment variables and the import path with which checks run."""

import os
import sys
from functools import lru_cache
from pathlib import Path

from predictive.checks.datasets.storage import DATA_DIRECTORY_VARIABLE
from predictive.filesystem import PACKAGE_DIRECTORY

PACKAGE_PATH = os.path.join(PACKAGE_DIRECTORY, "")

# Numba's cache ignores edits outside a function's source file, so each command gets a new cache.
NUMBA_CACHE_VARIABLE = "NUMBA_CACHE_DIR"

# Shells and pytest change these constantly, so iterating over `os.environ` does not depend on them.
VOLATILE_VARIABLES = frozenset(
    {"_", "OLDPWD", "PWD", "SHLVL", "PYTEST_CURRENT_TEST", NUMBA_CACHE_VARIABLE}
)

_STANDARD_LIBRARY_PATHS = (
    os.path.join(os.path.dirname(os.__file__), ""),
    os.path.join(sys.base_prefix, "DLLs", ""),  # extension modules on Windows
)
_SITE_DIRECTORY_MARKERS = tuple(f"{os.sep}{name}-packages{os.sep}" for name in ("site", "dist"))

# One thread per worker: the runner already uses every core, and floating-point sums are then
# identical on every machine.
_DEFAULT_VARIABLES = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "MPLBACKEND": "agg",
    # In bytes. glibc otherwise unmaps freed arrays, and each later one incurs page faults.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(128 << 20),
}
_FORCED_VARIABLES = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTHONOPTIMIZE": "",  # optimization would remove `assert` statements
}

# The interpreter and compiled libraries read these, where no tracer sees it.
INTERPRETER_VARIABLES = (
    "PYTHONWARNINGS", "PYTHONDEVMODE", "PYTHONINTMAXSTRDIGITS", "TZ", "NPY_DISABLE_CPU_FEATURES",
)  # fmt: skip


def build_worker_environment() -> dict[str, str]:
    environment = _DEFAULT_VARIABLES | dict(os.environ) | _FORCED_VARIABLES
    if directory := environment.get(DATA_DIRECTORY_VARIABLE):  # a worker changes directory
        environment[DATA_DIRECTORY_VARIABLE] = os.path.abspath(os.path.expanduser(directory))
    return environment


def escape_surrogates(text: str) -> str:
    """Return `text` with escapes for the undecodable bytes of a file name, so that it is UTF-8."""
    return text.encode(errors="backslashreplace").decode()


def get_import_path() -> list[str]:
    """Return `sys.path` without the entry that depends on how and where this process started."""
    entries = [os.path.abspath(entry) for entry in sys.path]
    startup_directories = (os.getcwd(), os.path.dirname(os.path.realpath(sys.argv[0])))
    return entries[1:] if not sys.flags.safe_path and entries[0] in startup_directories else entries


def build_search_path(root: Path, check_directory: str, import_path: list[str]) -> list[str]:
    """Return the `sys.path` of a check in `check_directory`.

    `check_directory` comes last, so that the check's sibling modules shadow nothing.
    """
    return [str(root), *import_path, str(root / check_directory)]


@lru_cache(maxsize=10_000)
def is_installed(path: str) -> bool:
    """Return True if `path` belongs to Python or to a versioned package other than Predictive."""
    if path.startswith(PACKAGE_PATH):
        return False
    path = os.path.join(path, "")
    return path.startswith(_STANDARD_LIBRARY_PATHS) or any(
        marker in path for marker in _SITE_DIRECTORY_MARKERS
    )


def is_user_path(path: str) -> bool:
    """Return True if `path` belongs neither to Python, an installed package nor Predictive."""
    return not is_installed(path) and not os.path.join(path, "").startswith(PACKAGE_PATH)
