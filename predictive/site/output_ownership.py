"""The marker file of an output directory, which lists the files that a build may replace."""

import re
from collections.abc import Collection, Iterable, Set
from pathlib import Path, PurePosixPath

from predictive.errors import PredictiveError
from predictive.filesystem import write_atomic

MARKER_FILE_NAME = ".predictive-site"

_MARKER_HEADING = "Predictive wrote these files. A build replaces or deletes no other.\n"
# What a build owns if the marker has no list, as in a site built by an earlier release.
_GENERATED_PATH_PATTERN = re.compile(
    r"(assets|search|images)/.*|(.*/)?(index\.html|badge\.svg|(data|rows)\.json)"
)
_MAX_NAMED_PATH_COUNT = 5


def read_owned_paths(destination: Path, paths: Iterable[str], known_paths: Set[str]) -> set[str]:
    """Return those of `paths` in `destination` that a build wrote.

    If the marker has no list, `known_paths` and the paths that look generated are assumed to be.
    """
    marker = destination / MARKER_FILE_NAME
    if not marker.is_file():
        return set()
    text = marker.read_text(encoding="utf-8", errors="surrogateescape")
    if text.startswith(_MARKER_HEADING):
        return set(text.split("\n")).intersection(paths)
    return {p for p in paths if p in known_paths or _GENERATED_PATH_PATTERN.fullmatch(p)}


def write_owned_paths(destination: Path, paths: Iterable[str]) -> None:
    marker = destination / MARKER_FILE_NAME
    text = _MARKER_HEADING + "".join(f"{path}\n" for path in sorted(paths))
    content = text.encode(errors="surrogateescape")
    if not marker.is_file() or marker.read_bytes() != content:
        write_atomic(marker, content, durable=False)


def find_colliding_paths(paths: Collection[str], generated_paths: Iterable[str]) -> list[str]:
    """Return those of `paths` that cannot coexist with `generated_paths` on every file system."""
    if not paths:
        return []
    files = set(map(str.casefold, generated_paths))
    directories = {path.rpartition("/")[0] for path in files}
    directories |= {str(parent) for path in directories for parent in PurePosixPath(path).parents}
    return sorted(
        path
        for path in paths
        if (key := path.casefold()) in files
        or key in directories
        or not files.isdisjoint(map(str, PurePosixPath(key).parents))
    )


def format_paths(paths: Collection[str]) -> str:
    """Join the first few of `paths` in sorted order."""
    suffix = " and others" if len(paths) > _MAX_NAMED_PATH_COUNT else ""
    return ", ".join(sorted(paths)[:_MAX_NAMED_PATH_COUNT]) + suffix


def create_overwrite_error(destination: Path, paths: Collection[str]) -> PredictiveError:
    return PredictiveError(
        f"Output directory {destination} contains files that Predictive did not write, and that a "
        f"build could replace: {format_paths(paths)}. Move them, or set a different `site_dir` "
        "in mkdocs.yml."
    )
