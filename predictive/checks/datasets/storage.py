"""The local copies of datasets. A file is used only if it has the declared digest."""

import hashlib
import os
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from predictive.checks.datasets.manifest import Dataset
from predictive.filesystem import DERIVED_DIRECTORY_NAME

DATA_DIRECTORY_VARIABLE = "PREDICTIVE_DATA_DIR"

type DataIndex = dict[str, list[str]]  # the directories that have a file, by its name


def get_download_path(dataset: Dataset) -> Path:
    """Return the path, relative to the base, at which `fetch` stores `dataset`."""
    return Path(DERIVED_DIRECTORY_NAME, "datasets", dataset.sha256[:16], dataset.file_name)


def find_dataset_file(root: Path, dataset: Dataset, index: DataIndex | None = None) -> Path | None:
    """Return a verified copy of `dataset`, or None if there is none."""
    candidates = iter_candidates(root, dataset, index)
    return next((path for path in candidates if compute_sha256(path) == dataset.sha256), None)


def compute_sha256(path: Path) -> str:
    """Return the digest of `path`, which is read again only after it changes."""
    status = path.stat()
    return _hash_file(path, (status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino))


@lru_cache(maxsize=256)
def _hash_file(path: Path, _signature: tuple[int, ...]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def index_data_directory() -> DataIndex:
    """List the data directory once, for the look-up of several datasets."""
    index: DataIndex = {}
    if value := os.environ.get(DATA_DIRECTORY_VARIABLE):
        for directory, _, names in os.walk(os.path.abspath(os.path.expanduser(value))):
            for name in names:
                index.setdefault(name, []).append(directory)
    return index


def iter_candidates(root: Path, dataset: Dataset, index: DataIndex | None = None) -> Iterator[Path]:
    """Yield the files with the name of `dataset`: in the data directory, then the download."""
    directories = (index_data_directory() if index is None else index).get(dataset.file_name, ())
    paths = [Path(directory, dataset.file_name) for directory in directories]
    return filter(Path.is_file, [*paths, root / get_download_path(dataset)])
