"""The stamp over all inputs of a build, by which a later build knows that it has nothing to do."""

import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec

from predictive.checks.datasets.manifest import MANIFEST_PATH
from predictive.diagnostics import Problem
from predictive.filesystem import write_atomic
from predictive.git import run_git
from predictive.hashing import compute_digest
from predictive.records.root import RECORDS_DIRECTORY
from predictive.records.schema.cache import load_cached_schema
from predictive.site.code_version import compute_build_version
from predictive.site.layout import Layout
from predictive.site.output_directory import StatSignature, get_work_directory, scan_output_files
from predictive.site.output_ownership import MARKER_FILE_NAME
from predictive.site.tree_state import TreeState, hash_files

_encode_input = msgspec.msgpack.Encoder(enc_hook=str).encode


class BuildSummary(NamedTuple):
    """What a build reports, other than the results of checks."""

    is_published: bool
    problems: tuple[Problem, ...]
    ignored_paths: tuple[str, ...]
    kept_paths: tuple[str, ...]


class _StoredStamp(NamedTuple):
    input_digest: str
    recent_digests: dict[str, str]
    # Whether each image that a page asked for exists. It may be in a directory that git ignores.
    image_states: dict[str, bool]
    output_digest: str
    summary: BuildSummary


class BuildStamp:
    """The inputs of a build of the base at `root`. Create it before the records are read.

    It covers every file of the base, rather than a list of those that pages use, and also git's
    history and ignore rules, `layout`, the installed code and today's date.
    """

    def __init__(self, root: Path, layout: Layout) -> None:
        self._root, self._destination = root, layout.destination
        self._path = get_work_directory(root, layout.destination).with_suffix(".stamp")
        schema = load_cached_schema(root)
        sources = [kind.directory for kind in schema.kinds.values()]
        sources += [journal.directory for journal in schema.journals.values()]
        sources += [
            RECORDS_DIRECTORY,
            MANIFEST_PATH,
            *(path for *_, path in schema.generated_pages),
        ]
        self._scan_tree = partial(TreeState, root, layout.destination, sources)
        self._tree = self._scan_tree()
        self._digest: str | None = self._tree.digest
        self.add_input((compute_build_version(), repr(root), _describe_git_history(root), layout))

    def add_input(self, value: object) -> None:
        """Include `value`, which is made of dataclasses, containers and scalars."""
        try:
            self._digest = self._digest and compute_digest(_encode_input((self._digest, value)))
        except UnicodeError, OverflowError:
            self._digest = None

    def has_tree_changed(self) -> bool:
        """Return True if a file of the base has been written since this stamp was created."""
        return self._scan_tree().digest != self._tree.digest

    def find_unchanged_build(self) -> BuildSummary | None:
        """Return the last build's summary, if its inputs were these and its output is intact."""
        try:
            stored = msgspec.json.decode(self._path.read_bytes(), type=_StoredStamp)
        except OSError, ValueError:
            return None
        if (
            stored.input_digest != self._digest
            or stored.recent_digests != hash_files(self._root, stored.recent_digests)
            or stored.image_states != self._find_images(stored.image_states)
            or stored.output_digest != self._hash_output(scan_output_files(self._destination))
        ):
            return None
        if stored.recent_digests and self._tree.recent_digests == {}:
            self._write_stamp(stored._replace(recent_digests={}))
        return stored.summary

    def save(
        self,
        summary: BuildSummary,
        output_files: Mapping[str, StatSignature],
        image_paths: Collection[str],
    ) -> None:
        if self._digest and (recent_digests := self._tree.recent_digests) is not None:
            images, output_digest = self._find_images(image_paths), self._hash_output(output_files)
            stamp = _StoredStamp(self._digest, recent_digests, images, output_digest, summary)
            self._write_stamp(stamp)

    def _write_stamp(self, stamp: _StoredStamp) -> None:
        with suppress(UnicodeError):  # a file name that is not valid text
            write_atomic(self._path, msgspec.json.encode(stamp), durable=False)

    def _find_images(self, paths: Collection[str]) -> dict[str, bool]:
        return {path: os.path.isfile(os.path.join(self._root, path)) for path in paths}

    def _hash_output(self, files: Mapping[str, StatSignature]) -> str:
        lines = sorted(f"{path} {signature}" for path, signature in files.items() if signature)
        marker_digests = hash_files(self._destination, [MARKER_FILE_NAME])
        return compute_digest("\n".join([*lines, *marker_digests.values()]))


def _describe_git_history(root: Path) -> list[str]:
    """Return what determines `git log`: the head, replaced commits and a shallow boundary."""
    arguments = ("--git-path", "shallow", "HEAD", "--glob=refs/replace")
    lines = (run_git(root, "rev-parse", *arguments) or "").splitlines()
    return [*lines, *hash_files(root, lines[:1]).values()]
