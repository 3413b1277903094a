"""The layout of the served site: a draft for the first page, and then the complete one."""

import threading
from pathlib import Path

from predictive.site.layout import Layout
from predictive.site.mkdocs.layout_cache import find_cached_layout, load_layout


class LayoutSource:
    """The layout of the base at `root`, for any thread. MkDocs runs in one thread at a time."""

    def __init__(self, root: Path) -> None:
        self._root, self._build_lock = root, threading.Lock()
        self._version = 0
        self._draft: Layout | None = None
        self._complete: tuple[int, Layout] | None = None  # with the version before its build

    def invalidate(self) -> None:
        self._version += 1

    def get_complete_layout(self) -> Layout:
        if (complete := self._complete) and complete[0] == self._version:
            return complete[1]
        with self._build_lock:
            if not self._complete or self._complete[0] != self._version:
                self._complete = self._version, load_layout(self._root)
            return self._complete[1]

    def get_layout(self, path: str) -> Layout:
        """Return a layout that can render the file at `path`, without rendering other pages."""
        if self._complete or self._version:
            return self.get_complete_layout()
        if self._draft is None:
            with self._build_lock:
                if layout := find_cached_layout(self._root):
                    self._complete = 0, layout
                    return layout
                from predictive.site.mkdocs.layout_builder import build_layout

                self._draft = build_layout(self._root, is_draft=True)
        return self.get_complete_layout() if path in self._draft.authored_pages else self._draft
