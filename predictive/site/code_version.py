"""The version of everything but the base that a build's output depends on."""

import os
import sys
from contextlib import suppress
from datetime import date
from functools import cache

from predictive.hashing import compute_digest, hash_source_tree


def compute_build_version() -> str:
    """Return a digest of this package, Python, every installed distribution and today's date."""
    return compute_digest(f"{hash_installed_code()} {date.today()}")


@cache
def hash_installed_code() -> str:
    distributions = []
    for directory in sys.path:
        with suppress(OSError):
            names = sorted(os.listdir(directory or "."))
            distributions += [name for name in names if name.endswith((".dist-info", ".egg-info"))]
    return compute_digest(ascii((hash_source_tree(["."]), sys.version, distributions)))
