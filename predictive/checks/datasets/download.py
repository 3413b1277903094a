"""The `fetch` command: download the datasets that have no verified local copy."""

import logging
import os
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

from predictive.checks.datasets.manifest import MANIFEST_PATH, Dataset, read_manifest
from predictive.checks.datasets.storage import (
    DATA_DIRECTORY_VARIABLE,
    DataIndex,
    compute_sha256,
    find_dataset_file,
    get_download_path,
    index_data_directory,
)
from predictive.display import Displayable, Row
from predictive.errors import PredictiveError
from predictive.filesystem import ensure_derived_directory

# The arguments are a dataset's name, the bytes received, and the total, which is 0 if unknown.
type DownloadCallback = Callable[[str, int, int], None]

MAX_DOWNLOAD_BYTES = 100_000_000_000

_TIMEOUT_SECONDS = 30
_CHUNK_BYTES = 1 << 16


@dataclass(frozen=True)
class FetchedDataset:
    """The outcome for one dataset. `error` is empty unless `status` is "failed"."""

    name: str
    status: Literal["downloaded", "present", "failed"]
    license: str
    source: str
    error: str = ""


@dataclass(frozen=True)
class FetchReport(Displayable):
    """The result of `fetch`, with the outcome for each requested dataset."""

    datasets: tuple[FetchedDataset, ...]

    @property
    def passed(self) -> bool:
        """Whether every requested dataset now has a verified copy."""
        return not any(dataset.error for dataset in self.datasets)

    def to_rows(self) -> list[Row]:
        """Return a row for each dataset."""
        return [asdict(dataset) for dataset in self.datasets]

    def get_heading(self) -> tuple[str, str]:
        return "Datasets", "passed" if self.passed else "failed"

    def get_notes(self) -> list[str]:
        return [f"{dataset.name}: {dataset.error}" for dataset in self.datasets if dataset.error]

    def get_display_rows(self) -> list[Row]:
        return [row | {"error": ""} for row in self.to_rows()]

    def to_dict(self) -> dict[str, Any]:
        return {"passed": self.passed, "datasets": self.to_rows()}


def fetch_datasets(
    root: Path, names: Sequence[str] = (), progress: DownloadCallback | None = None
) -> FetchReport:
    """Download the datasets in `names` (default: all). One failure does not stop the others."""
    manifest = read_manifest(root)
    if manifest.problems:
        raise PredictiveError(
            "\n".join(["Cannot read the datasets.", *map(str, manifest.problems)])
        )
    datasets = [manifest.get_dataset(name) for name in dict.fromkeys(names or manifest.datasets)]
    index = index_data_directory() if datasets else {}
    return FetchReport(tuple(_fetch_dataset(root, item, index, progress) for item in datasets))


def _fetch_dataset(
    root: Path, dataset: Dataset, index: DataIndex, progress: DownloadCallback | None
) -> FetchedDataset:
    if find_dataset_file(root, dataset, index):
        return FetchedDataset(dataset.name, "present", dataset.license, dataset.source)
    ensure_derived_directory(root)
    path = root / get_download_path(dataset)
    try:
        _download_file(dataset, path, progress)
    except (PredictiveError, OSError, ValueError) as error:
        with suppress(OSError):
            path.parent.rmdir()
        message = _explain_failure(dataset, error)
        return FetchedDataset(dataset.name, "failed", dataset.license, dataset.source, message)
    return FetchedDataset(dataset.name, "downloaded", dataset.license, dataset.source)


def _download_file(dataset: Dataset, path: Path, progress: DownloadCallback | None) -> None:
    """Download to a temporary file, which pooch moves to `path` or deletes."""
    import pooch

    def download_and_verify(url: str, temporary_path: str, registry: object) -> None:
        max_bytes = min(MAX_DOWNLOAD_BYTES, shutil.disk_usage(path.parent).free)

        def handle_chunk(total_byte_count: int) -> None:
            received_byte_count = os.path.getsize(temporary_path)
            if max(received_byte_count, total_byte_count) > max_bytes:
                raise _build_size_error(dataset, max_bytes)
            if progress:
                # The total is that of the compressed response, if the server compresses it.
                shown_count = min(received_byte_count, total_byte_count or received_byte_count)
                progress(dataset.name, shown_count, total_byte_count)

        monitor = _ChunkMonitor(handle_chunk)
        pooch.HTTPDownloader(monitor, _CHUNK_BYTES, timeout=_TIMEOUT_SECONDS)(
            url, temporary_path, registry
        )
        if (digest := compute_sha256(Path(temporary_path))) != dataset.sha256:
            raise PredictiveError(
                f"The file at {url} has the sha256 {digest}, but {MANIFEST_PATH} declares "
                f"{dataset.sha256}. It was discarded. Verify that `url` is the file itself and not "
                "a page about it; if the data were revised, update `sha256`."
            )

    pooch.get_logger().setLevel(logging.WARNING)
    pooch.retrieve(
        dataset.url, dataset.sha256, path.name, path.parent, downloader=download_and_verify
    )


def _build_size_error(dataset: Dataset, max_bytes: int) -> PredictiveError:
    limit = "the limit" if max_bytes == MAX_DOWNLOAD_BYTES else "the free disk space"
    return PredictiveError(
        f"The file at {dataset.url} exceeds {limit} of {max_bytes // 10**6:,} MB. Download it "
        f"elsewhere, and set {DATA_DIRECTORY_VARIABLE} to its directory."
    )


def _explain_failure(dataset: Dataset, error: Exception) -> str:
    from requests import exceptions

    match error:
        case PredictiveError():
            return str(error)
        case exceptions.HTTPError(response=response) if response is not None:
            cause = f"the server answered {response.status_code} {response.reason}. Verify `url`"
        case exceptions.ChunkedEncodingError():
            cause = "the connection was closed before the end of the file. Retry"
        case exceptions.SSLError():
            cause = f"the TLS connection failed ({error}). Verify the server's certificate"
        case exceptions.ConnectionError() | exceptions.Timeout():
            cause = (
                f"no response from {urlsplit(dataset.url).hostname}. Check the network and retry"
            )
        case _:
            cause = f"{error}. Retry"
    return (
        f"Cannot download {dataset.url}: {cause}, or set {DATA_DIRECTORY_VARIABLE} to a directory "
        f"that contains {dataset.file_name}."
    )


@dataclass
class _ChunkMonitor:
    """The part of tqdm's interface that pooch calls. It passes `total` to `callback`."""

    callback: Callable[[int], None]
    total: int = 0

    def update(self, _byte_count: int) -> None:
        """Report a chunk. Its size is unknown, because pooch counts each at the maximum."""
        self.callback(self.total)

    def reset(self) -> None:
        """Do nothing, since pooch resets the count only in order to fill the bar."""

    def close(self) -> None:
        """Leave the display to the owner of `callback`."""
