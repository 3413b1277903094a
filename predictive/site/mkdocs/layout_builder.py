"""Building the layout of a base with MkDocs, with or without an `mkdocs.yml`."""

import io
import logging
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from mkdocs.commands.build import build
from mkdocs.config import load_config
from mkdocs.exceptions import MkDocsException
from mkdocs.utils.yaml import yaml_load

from predictive.errors import PredictiveError
from predictive.filesystem import ensure_derived_directory, is_inside
from predictive.site.layout import Layout
from predictive.site.mkdocs.default_config import find_config_path, render_default_site_files
from predictive.site.mkdocs.plugin import PredictivePlugin

_EXTERNAL_SETTING_PATTERN = re.compile(rb"![\w!<]|INHERIT|\x00")


class _WarningCollector(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.messages: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.messages.append(record.getMessage())


@contextmanager
def _capture_warnings(config_name: str) -> Iterator[list[str]]:
    """Yield a list that collects MkDocs' warnings, and convert its errors to `PredictiveError`."""
    collector, logger = _WarningCollector(), logging.getLogger("mkdocs")
    logger.addHandler(collector)
    try:
        yield collector.messages
    except (MkDocsException, UnicodeError) as error:
        lines = [f"MkDocs failed to build the site's layout. Fix {config_name} or its pages:"]
        raise PredictiveError("\n".join([*lines, *collector.messages, str(error)])) from error
    finally:
        logger.removeHandler(collector)


def _read_user_settings(path: Path) -> dict[str, Any] | None:
    """Parse the configuration at `path`. Return None if it is missing or lacks the plugin."""
    if not path.is_file() or not is_inside(path.parent, path):
        return None
    with path.open("rb") as file:
        settings = yaml_load(file)
    plugins = settings.get("plugins") if isinstance(settings, dict) else None
    if not isinstance(plugins, list | dict):
        return None
    names = [next(iter(item), None) if isinstance(item, dict) else item for item in plugins]
    return settings if "predictive" in names else None


def find_input_directories(root: Path) -> list[str] | None:
    """Return the directories that MkDocs reads besides its configuration, relative to `root`.

    Return None if the configuration may read anything else: through a YAML tag such as `!ENV`, a
    parent file, a hook, a Markdown extension or another plugin.
    """
    path = find_config_path(root)
    if path.is_file() and _EXTERNAL_SETTING_PATTERN.search(path.read_bytes()):
        return None
    with _capture_warnings(path.name):
        settings = _read_user_settings(path)
    if settings is None:
        return ["site"]
    if len(settings["plugins"]) > 1 or settings.keys() & {"hooks", "markdown_extensions"}:
        return None
    theme = settings.get("theme")
    custom_directory = theme.get("custom_dir") if isinstance(theme, dict) else None
    return [str(name) for name in (settings.get("docs_dir") or "docs", custom_directory) if name]


def build_layout(root: Path, *, is_draft: bool = False) -> Layout:
    """Run MkDocs on the base at `root`, and return the layout with MkDocs' warnings.

    A draft has no warnings, and only the title of each authored page other than the home page.
    """
    path = find_config_path(root)
    with (
        _capture_warnings(path.name) as warnings,
        tempfile.TemporaryDirectory(dir=ensure_derived_directory(root)) as empty_directory,
    ):
        if (settings := _read_user_settings(path)) is not None:
            config_file: str | io.StringIO = str(path)
            has_pages = (root / str(settings.get("docs_dir", "docs"))).is_dir()
        else:
            config_file = io.StringIO(render_default_site_files(root.name, path.name)[path.name])
            has_pages = (root / "site" / "index.md").is_file()
        config = load_config(
            config_file, config_file_path=str(path), docs_dir=None if has_pages else empty_directory
        )
        plugin = cast(PredictivePlugin, config.plugins["predictive"])
        plugin.is_layout_only, plugin.is_draft = True, is_draft
        config.plugins.on_startup(command="build", dirty=False)
        try:
            build(config)
        finally:
            config.plugins.on_shutdown()
    return replace(plugin.layout, warnings=() if is_draft else tuple(warnings))
