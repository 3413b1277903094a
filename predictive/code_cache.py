"""A cache of what is compiled from installed code alone, kept beside Python's own bytecode."""

from contextlib import suppress
from importlib.util import cache_from_source
from pathlib import Path

from predictive.filesystem import write_atomic
from predictive.hashing import compute_digest


def read_cached_code(name: str, version: str) -> bytes | None:
    """Return the data that was stored under `name` for `version`, unless it is damaged."""
    with suppress(OSError):
        checksum, _, data = _get_cache_path(name).read_bytes().partition(b"\n")
        if checksum == _compute_checksum(version, data):
            return data
    return None


def write_cached_code(name: str, version: str, data: bytes) -> None:
    with suppress(OSError):  # the package may be read-only
        checksum = _compute_checksum(version, data)
        write_atomic(_get_cache_path(name), checksum + b"\n" + data, durable=False)


def _get_cache_path(name: str) -> Path:
    return Path(cache_from_source(__file__)).with_suffix(f".{name}")


def _compute_checksum(version: str, data: bytes) -> bytes:
    return compute_digest(version.encode() + data).encode()
