"""The removal of cache files that came from a commit, and so could claim any verdict."""

from contextlib import suppress
from pathlib import Path

from predictive.checks.cache.file_store import FileStore
from predictive.errors import PredictiveError
from predictive.filesystem import DERIVED_DIRECTORY_NAME
from predictive.git import find_work_tree, run_git

_CACHE_KEY = "git index"
_PATHSPECS = (
    f":(icase){DERIVED_DIRECTORY_NAME}",  # file systems may ignore letter case
    f":(exclude){DERIVED_DIRECTORY_NAME}/datasets",  # those are verified by their digests
    f":(exclude){DERIVED_DIRECTORY_NAME}/.gitignore",
)


def delete_tracked_cache_files(root: Path) -> None:
    """Delete each file in the derived directory of the base at `root` that git tracks."""
    directory = root / DERIVED_DIRECTORY_NAME
    if not directory.exists() or not (names := _list_tracked_cache_files(root)):
        return
    remedy = f"Run `git rm -r --cached {DERIVED_DIRECTORY_NAME}`, and commit."
    for name in names:
        path = directory.joinpath(*name.split("/")[1:])
        # Never delete through a symbolic link.
        if path == directory or path.parent.resolve().is_relative_to(directory):
            try:
                path.unlink(missing_ok=True)
            except OSError as error:
                raise PredictiveError(
                    f"Cannot delete the cache file {name}, which git tracks: {error.strerror}. "
                    f"Delete {directory}. {remedy}"
                ) from error
    import logging  # slow to import, and rarely needed

    message = "warning: Deleted the cache files that git tracks in %s. %s"
    logging.getLogger(__name__).warning(message, directory, remedy)


def _list_tracked_cache_files(root: Path) -> list[str]:
    """Ask git, unless its index is unchanged since it last listed no file."""
    if (work_tree := find_work_tree(root)) is None:
        return []
    store, signature = FileStore(root, "queries"), b""
    with suppress(OSError):  # in a linked work tree or a submodule, the index is elsewhere
        status = (work_tree / ".git" / "index").stat()
        # No commit can predict this. Git replaces its index by a new file on every change.
        signature = f"{status.st_ino} {status.st_ctime_ns} {status.st_size}".encode()
        if store.read_bytes(_CACHE_KEY) == signature:
            return []
    output = None
    with suppress(PredictiveError):  # a look-up must work in a repository that git refuses to open
        output = run_git(root, "-c", "core.fsmonitor=false", "ls-files", "-z", "--", *_PATHSPECS)
    if signature and output == "":
        store.write_bytes(_CACHE_KEY, signature)
    return (output or "").split("\0")[:-1]
