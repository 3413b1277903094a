"""Safe access to a base's files."""

import os
import stat
from pathlib import Path

DERIVED_DIRECTORY_NAME = ".predictive"
PACKAGE_DIRECTORY = Path(os.path.abspath(__file__)).parent
UNRELIABLE_SIGNATURE = 0  # a file with this signature is always read again

# The coarsest file system timestamp resolution. Two edits within it can have the same timestamps.
_TIMESTAMP_RESOLUTION_NS = 2_000_000_000


def has_reliable_timestamps(mtime_ns: int, ctime_ns: int, start_ns: int) -> bool:
    """Return True if any write after `start_ns` would change a file's timestamps."""
    return mtime_ns < start_ns - _TIMESTAMP_RESOLUTION_NS > ctime_ns


def compute_stat_signature(status: os.stat_result, start_ns: int) -> int:
    """Return a hash of the timestamps and size in `status`, which any later write changes.

    Return `UNRELIABLE_SIGNATURE` unless the last write was at least one tick before `start_ns`.
    """
    if has_reliable_timestamps(status.st_mtime_ns, status.st_ctime_ns, start_ns):
        return hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size))
    return UNRELIABLE_SIGNATURE


def write_atomic(path: Path, content: str | bytes, *, durable: bool = True) -> None:
    """Replace `path` atomically. Text is written as UTF-8, with its line endings unchanged.

    Derived data can pass `durable=False` to skip the `fsync`.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = path.with_name(f".{path.name}.{os.urandom(6).hex()}.tmp")
    try:
        with temporary_path.open("xb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if path.exists():
            temporary_path.chmod(stat.S_IMODE(path.stat().st_mode))
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)


def is_inside(root: Path, path: Path) -> bool:
    """Return True if `path` is under `root` after resolving symbolic links."""
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(root))


def ensure_derived_directory(root: Path) -> Path:
    """Return the base's directory of derived files, creating it with a `.gitignore`."""
    directory = root / DERIVED_DIRECTORY_NAME
    if not is_inside(root, directory):
        raise PermissionError(f"{directory} is a link to outside the base. Delete the link.")
    if not (directory / ".gitignore").exists():
        write_atomic(directory / ".gitignore", "*\n")
    return directory
