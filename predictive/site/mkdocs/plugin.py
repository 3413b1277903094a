"""The MkDocs plugin: MkDocs renders the layout, and `build_site` generates everything else."""

import logging
import re
import shutil
import tempfile
from html import unescape
from pathlib import Path

from jinja2 import Environment
from mkdocs.commands.build import get_context
from mkdocs.config.base import Config
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.livereload import LiveReloadServer
from mkdocs.plugins import BasePlugin, event_priority, get_plugin_logger
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page
from mkdocs.utils import CountHandler

from predictive.checks.runner import RunOptions
from predictive.checks.snapshot import Snapshot
from predictive.errors import PredictiveError
from predictive.filesystem import ensure_derived_directory, is_inside
from predictive.records.catalog import Catalog
from predictive.records.root import find_root
from predictive.site.allow_list import find_private_paths
from predictive.site.build import build_site
from predictive.site.layout import (
    AUTHORED_CONTENT_TEMPLATE,
    SHELL_ROOT_PLACEHOLDER,
    SHELL_SLOT_PLACEHOLDER,
    AuthoredPage,
    Layout,
)
from predictive.site.markup.mathml import render_formula
from predictive.site.mkdocs.material import apply_defaults

logger = get_plugin_logger("predictive")

# Material's built-in search, which Pagefind replaces, and its source maps.
_UNUSED_ASSET_PATTERN = re.compile(
    r"assets/javascripts/(lunr|workers)/|assets/.*\.min\.(js|css)\.map$"
)
_TEX_PATTERN = re.compile(r'<(span|div) class="arithmatex">\\[(\[](.*?)\\[)\]]</\1>', re.DOTALL)
_SCRIPT_OR_COMMENT_PATTERN = re.compile(r"(<script\b.*?</script>)|<!--.*?-->", re.DOTALL)


class PluginConfig(Config):  # type: ignore[no-untyped-call]
    """The plugin's options, of which there are none."""


class PredictivePlugin(BasePlugin[PluginConfig]):  # type: ignore[no-untyped-call]
    """The plugin that builds the site of the base containing `mkdocs.yml`.

    MkDocs empties its output directory before it starts, so it writes to a temporary one. The
    configured `site_dir` changes only after the whole build has succeeded.
    """

    layout: Layout
    is_layout_only = False  # set by a caller that passes the layout to `build_site` itself
    is_draft = False  # set by a caller that needs only the titles of the authored pages

    @event_priority(100)
    def on_config(self, config: MkDocsConfig) -> None:
        try:
            self._root = find_root(Path(config.config_file_path).parent)
            self._destination = Path(config.site_dir)
            self._temporary_directory = Path(
                tempfile.mkdtemp(prefix="theme-", dir=ensure_derived_directory(self._root))
            )
        except (PredictiveError, OSError) as error:
            raise PluginError(str(error)) from error
        self._intro_html = self._intro_source_path = ""
        self._authored_pages: dict[str, AuthoredPage] = {}
        self._warning_counter = CountHandler(level=logging.WARNING)
        logging.getLogger("mkdocs").addHandler(self._warning_counter)
        config.site_dir = str(self._temporary_directory)
        apply_defaults(config)

    def on_files(self, files: Files, /, *, config: MkDocsConfig) -> Files:
        sources = {
            file: self._relativize_path(file.abs_src_path)
            for file in files
            if file.abs_src_path and file.src_dir in (config.docs_dir, config.theme.custom_dir)
        }
        private_paths = find_private_paths(self._root, sources.values())
        self._ignored_paths = []
        for file, path in sources.items():
            if not is_inside(self._root, self._root / path):
                logger.warning(f"{file.src_uri} resolves outside the base, so it is not published.")
                private_paths.add(path)
            elif path in private_paths and file.inclusion is not InclusionLevel.EXCLUDED:
                self._ignored_paths.append(path)
        included_files = [
            file
            for file in files
            if sources.get(file) not in private_paths
            and (file in sources or not _UNUSED_ASSET_PATTERN.match(file.src_uri))
        ]
        self._source_paths = {
            file.dest_uri: sources[file] for file in included_files if file in sources
        }
        if not any(file.dest_uri == "index.html" for file in included_files):
            included_files.insert(0, File.generated(config, "index.md", content=""))
        return Files(included_files)

    def on_nav(self, nav: Navigation, /, **_: object) -> None:
        self._nav = nav

    @event_priority(100)
    def on_page_markdown(self, markdown: str, /, *, page: Page, **_: object) -> str:
        is_title_only = self.is_draft and page.file.dest_uri != "index.html"
        return markdown.lstrip().partition("\n\n")[0] if is_title_only else markdown

    def on_page_content(
        self, html: str, /, *, page: Page, config: MkDocsConfig, **_: object
    ) -> str:
        html = _TEX_PATTERN.sub(
            lambda match: render_formula(unescape(match[2]), display=match[1] == "div"), html
        )
        html = _SCRIPT_OR_COMMENT_PATTERN.sub(lambda match: match[1] or "", html)
        source_path = self._relativize_path(Path(config.docs_dir, page.file.src_uri))
        if page.file.dest_uri == "index.html":
            self._intro_html, self._intro_source_path = html, source_path
        else:
            authored_page = AuthoredPage(page.url, str(page.title), source_path)
            self._authored_pages[page.file.dest_uri] = authored_page
        return AUTHORED_CONTENT_TEMPLATE.format(html)

    def on_env(self, env: Environment, /, *, config: MkDocsConfig, files: Files) -> None:
        context = get_context(self._nav, files, config, base_url=SHELL_ROOT_PLACEHOLDER)
        shell = env.get_template("shell.html").render(context, slot=SHELL_SLOT_PLACEHOLDER)
        self._shell = re.sub(r"\n\s+", "\n", shell).lstrip()

    @event_priority(-100)
    def on_post_build(self, *, config: MkDocsConfig) -> None:
        paths = sorted(path for path in self._temporary_directory.rglob("*") if path.is_file())
        directories = (self._root / "site", config.docs_dir, config.theme.custom_dir)
        self.layout = Layout(
            site_name=config.site_name,
            site_url=config.site_url or "",
            destination=self._destination,
            source_directories=tuple(
                f"{self._relativize_path(directory)}/" for directory in directories if directory
            ),
            shell=self._shell,
            intro_html=self._intro_html,
            intro_source_path=self._intro_source_path,
            authored_pages=self._authored_pages,
            files={
                path.relative_to(self._temporary_directory).as_posix(): path.read_bytes()
                for path in paths
            },
            source_paths=self._source_paths,
            ignored_paths=tuple(self._ignored_paths),
        )
        self._release_resources()
        config.site_dir = str(self._destination)
        has_strict_failure = config.strict and self._warning_counter.get_counts()
        if not (self.is_layout_only or has_strict_failure):
            self._publish_site()

    def on_build_error(self, **_: object) -> None:
        if hasattr(self, "_warning_counter"):
            self._release_resources()

    def on_serve(self, server: LiveReloadServer, /, **_: object) -> None:
        kinds = Catalog.open(self._root).schema.kinds.values()
        for directory in {"checks", *(kind.directory for kind in kinds)}:
            if (self._root / directory).is_dir():
                server.watch(str(self._root / directory))

    def _relativize_path(self, path: Path | str) -> str:
        """Return `path` in POSIX form, relative to the base's root if it is inside it."""
        path = Path(path)
        if path.is_relative_to(self._root):
            path = path.relative_to(self._root)
        return path.as_posix()

    def _release_resources(self) -> None:
        logging.getLogger("mkdocs").removeHandler(self._warning_counter)
        shutil.rmtree(self._temporary_directory, ignore_errors=True)

    def _publish_site(self) -> None:
        try:
            snapshot = Snapshot(self._root)
            result = build_site(snapshot, self.layout, RunOptions(seed=snapshot.lock.seed))
        except (PredictiveError, OSError) as error:
            raise PluginError(str(error)) from error
        errors = list(result.iter_errors())
        if not result.published:
            raise PluginError("\n".join(errors))
        for message in result.iter_notices():
            logger.info(message)
        for message in errors:
            logger.warning(message)
