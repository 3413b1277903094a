"""The images that records embed. Only those inside the base and not ignored are published."""

import base64
import os
import posixpath
from pathlib import Path
from typing import NamedTuple

from predictive.filesystem import is_inside
from predictive.site.allow_list import find_private_paths
from predictive.site.layout import ROOT_PLACEHOLDER
from predictive.site.output_directory import hash_content

MAX_IMAGE_BYTES = 20_000_000

_IMAGE_SUFFIXES = {".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".svg"}


class ImageUsage(NamedTuple):
    """The attributes of an `ImageRegistry` that rendering changes."""

    files: dict[str, Path]
    ignored_paths: set[str]
    requested_paths: set[str]


class ImageRegistry:
    """The images that pages have referenced. `files` maps each site path to its source file."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self.files: dict[str, Path] = {}
        self.ignored_paths: set[str] = set()
        self.requested_paths: set[str] = set()
        self._private_paths_by_directory: dict[str, set[str]] = {}

    def take_usage(self) -> ImageUsage:
        """Remove and return what has been registered, for `add_usage` in another process."""
        usage = ImageUsage(self.files, self.ignored_paths, self.requested_paths)
        self.files, self.ignored_paths, self.requested_paths = {}, set(), set()
        return usage

    def add_usage(self, usage: ImageUsage) -> None:
        self.files |= usage.files
        self.ignored_paths |= usage.ignored_paths
        self.requested_paths |= usage.requested_paths

    def register_image(self, path: str) -> str:
        """Return the URL for the image at `path` in the base, or "" if it cannot be published."""
        self.requested_paths.add(path)
        suffix = posixpath.splitext(path)[1].lower()
        try:
            file = (self._root / path).resolve()
            # The target of a symbolic link must be an image too, so that no other file leaks.
            if not {suffix, file.suffix.lower()} <= _IMAGE_SUFFIXES:
                return ""
            if not is_inside(self._root, file) or not file.is_file():
                return ""
            if file.stat().st_size > MAX_IMAGE_BYTES:
                return ""
            if self._is_private(path):
                self.ignored_paths.add(path)
                return ""
            content = file.read_bytes()
        except OSError, ValueError, RuntimeError:
            return ""
        if suffix == ".svg":  # a standalone SVG file runs its scripts when it is opened directly
            return f"data:image/svg+xml;base64,{base64.b64encode(content).decode()}"
        site_path = f"images/{hash_content(content)[:20]}{suffix}"
        self.files[site_path] = file
        return f"{ROOT_PLACEHOLDER}/{site_path}"

    def _is_private(self, path: str) -> bool:
        """Return True if git ignores `path`. Git runs once for all the images of a directory."""
        directory = posixpath.dirname(path)
        if directory not in self._private_paths_by_directory:
            paths = [
                posixpath.join(directory, name)
                for name in os.listdir(self._root / directory)
                if posixpath.splitext(name)[1].lower() in _IMAGE_SUFFIXES
            ]
            private_paths = find_private_paths(self._root, paths)
            self._private_paths_by_directory[directory] = set(map(str.casefold, private_paths))
        return path.casefold() in self._private_paths_by_directory[directory]
