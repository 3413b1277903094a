"""Reading of the files and directories that are passed to `add`."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from predictive.errors import PredictiveError
from predictive.filesystem import is_inside
from predictive.formatting import format_suggestion
from predictive.intake.bibliography.work import Skipped, Work, collapse_whitespace
from predictive.intake.documents.document import SourceDocument, SourcePaper
from predictive.intake.documents.images import IMAGE_SUFFIXES, ImageLoader, find_vault_root
from predictive.intake.documents.markdown import MARKDOWN_SUFFIXES
from predictive.intake.formats import (
    MAX_ENTRY_COUNT,
    MAX_SOURCE_BYTES,
    read_source_file,
    require_entry_count,
)
from predictive.records.catalog import Catalog

type SourceItem = Work | SourceDocument | SourcePaper | Skipped

MAX_TOTAL_BYTES = 1_000_000_000
"""The maximum size of all files and images of one command, which are held in memory."""

_DOCUMENT_SUFFIXES = (*MARKDOWN_SUFFIXES, ".txt", ".org", ".ipynb", ".pdf")
_DIRECTORY_SUFFIXES = (*_DOCUMENT_SUFFIXES, ".bib", ".ris", ".nbib")
_TEMPLATE_SETTINGS = {
    "templates.json": "folder",
    "plugins/templater-obsidian/data.json": "templates_folder",
}
_PRIVACY_MARKERS = (("publish", "false"), ("share", "false"), ("private", "true"))


class SourceReader:
    """A reader of sources that enforces the limits of one command."""

    def __init__(self, catalog: Catalog, encoding: str) -> None:
        self._catalog, self._encoding = catalog, encoding
        self._loaders: dict[Path, ImageLoader] = {}  # by the directory of a note
        self._image_paths: set[str] = set()
        self._byte_count = 0

    def read_sources(self, paths: Sequence[Path]) -> list[SourceItem]:
        """Return the items in the files and directories `paths`.

        A note or PDF that cannot be read is skipped with the reason, unless it is the only source.
        """
        files = [(file, path) for path in paths for file in self._list_files(path)]
        supported_files = [file for file, path in files if file == path or _is_supported(file)]
        sizes = (os.path.getsize(file) for file in supported_files if os.path.isfile(file))
        # An oversized file is rejected by name when it is read.
        self._count_bytes(sum(size for size in sizes if size <= MAX_SOURCE_BYTES))
        items: list[SourceItem] = []
        for file, path in files:
            if file != path:
                items += self._read_directory_entry(file, path)
            elif len(files) > 1 and file.suffix.lower() in _DOCUMENT_SUFFIXES:
                items += self._read_or_skip(file, file.parent)
            else:
                items += self._read_file(file, file.parent)
            require_entry_count(len(items), "The total of the sources")
        return items

    def _count_bytes(self, byte_count: int) -> None:
        self._byte_count += byte_count
        if self._byte_count > MAX_TOTAL_BYTES:
            raise _LimitError(
                f"The sources exceed the limit of {MAX_TOTAL_BYTES // 10**6:,} MB for one command. "
                "Add fewer files at a time."
            )

    def _list_files(self, path: Path) -> list[Path]:
        if not os.path.exists(path):
            sibling_names = os.listdir(path.parent) if os.path.isdir(path.parent) else []
            raise PredictiveError(
                f"Invalid source {path}: expected an existing file or directory, a DOI "
                f"(10.1000/xyz) or an arXiv id (2004.08120)."
                f"{format_suggestion(path.name, sibling_names)}"
            )
        if not os.path.isdir(path):
            return [path]
        files = []
        for file in self._walk_directory(path):
            files.append(file)
            if len(files) > MAX_ENTRY_COUNT:
                raise PredictiveError(
                    f"{path} exceeds the limit of {MAX_ENTRY_COUNT:,} files. Add a subdirectory."
                )
        if not any(map(_is_supported, files)):
            raise PredictiveError(
                f"{path} contains no file to add: expected {', '.join(_DIRECTORY_SUFFIXES)}."
            )
        return files

    def _walk_directory(self, top: Path) -> Iterator[Path]:
        """Yield the files under `top`, except images, templates, hidden and the base's files."""
        root = self._catalog.root
        names = {kind.directory for kind in self._catalog.schema.kinds.values()}
        excluded_paths = {os.path.realpath(root / name) for name in (*names, ".")}
        excluded_paths |= _find_template_directories(find_vault_root(top))
        if os.path.samefile(top, root):
            raise PredictiveError(
                f"Invalid source {top}: it is the base. Pass the notes' directory."
            )
        for directory, subdirectories, file_names in os.walk(top):
            subdirectories[:] = [
                name
                for name in sorted(subdirectories)
                if name[0] != "." and name not in ("node_modules", "__pycache__")
                if os.path.realpath(f"{directory}/{name}") not in excluded_paths
            ]
            for name in sorted(file_names):
                if name[0] != "." and not name.lower().endswith(IMAGE_SUFFIXES):
                    yield Path(directory, name)

    def _read_directory_entry(self, file: Path, directory: Path) -> Sequence[SourceItem]:
        entry = collapse_whitespace(str(file))
        if not _is_supported(file):
            return [Skipped(entry, "not a note, a PDF or a bibliography; to add it, name it")]
        if not os.path.isfile(file) or (file.is_symlink() and not is_inside(directory, file)):
            return [Skipped(entry, f"not a regular file inside {directory}")]
        items = self._read_or_skip(file, directory)
        if len(items) == 1 and isinstance(document := items[0], SourceDocument):
            for key, value in _PRIVACY_MARKERS:
                if str(document.fields.get(key)).lower() == value:
                    return [Skipped(entry, f"it has `{key}: {value}`; to add it anyway, name it")]
            return [replace(document, is_from_directory=True)]
        return items

    def _read_or_skip(self, file: Path, directory: Path) -> Sequence[SourceItem]:
        try:
            return self._read_file(file, directory)
        except _LimitError:
            raise
        except (PredictiveError, OSError) as error:
            entry = collapse_whitespace(str(file))
            return [Skipped(entry, str(error).removeprefix(f"{entry} "))]

    def _read_file(self, file: Path, directory: Path) -> Sequence[SourceItem]:
        """Read `file`. Its images must be under `directory`, or in the vault around that."""
        content = read_source_file(file, encoding=self._encoding)
        if isinstance(content, SourceDocument):
            if directory not in self._loaders:
                self._loaders[directory] = ImageLoader(find_vault_root(directory))
            content = self._loaders[directory].attach_images(content)
            new_paths = content.images.keys() - self._image_paths
            self._image_paths |= new_paths
            self._count_bytes(sum(len(content.images[path]) for path in new_paths))
        return content if isinstance(content, list) else [content]


class _LimitError(PredictiveError):
    """A limit of the whole command was exceeded, so skipping one file is no remedy."""


def _find_template_directories(vault_root: Path) -> set[str]:
    """Return the real path of each directory that the Obsidian settings reserve for templates."""
    paths = set()
    for name, key in _TEMPLATE_SETTINGS.items():
        with suppress(OSError, ValueError, LookupError, TypeError):
            directory = json.loads((vault_root / ".obsidian" / name).read_bytes())[key]
            paths.add(os.path.realpath(vault_root / directory))
    return paths


def _is_supported(file: Path) -> bool:
    return file.suffix.lower() in _DIRECTORY_SUFFIXES
