"""The route table: every site path except the search index, mapped to a lazy content factory."""

import io
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property, partial
from html import escape
from importlib.metadata import version
from itertools import batched
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from predictive.code_cache import read_cached_code, write_cached_code
from predictive.errors import PredictiveError
from predictive.filesystem import PACKAGE_DIRECTORY
from predictive.queries.summaries import summarize_checks, summarize_records
from predictive.site.context import SiteContext
from predictive.site.layout import AUTHORED_CONTENT_PATTERN, ROOT_PLACEHOLDER, get_relative_root
from predictive.site.markup.renderer import ProseRenderer
from predictive.site.output_ownership import find_colliding_paths, format_paths
from predictive.site.pages.argument_map import iter_map_routes
from predictive.site.pages.base import TEMPLATES, Page, render_page
from predictive.site.pages.check import build_check_page, serialize_check_data
from predictive.site.pages.explorer import create_explorer
from predictive.site.pages.home import build_home_page
from predictive.site.pages.journal import iter_journal_routes
from predictive.site.pages.listing import Listing
from predictive.site.pages.phenomena import build_phenomena_page
from predictive.site.pages.record import build_record_page
from predictive.site.pages.view import iter_view_routes
from predictive.site.pages.worklist import build_worklist_page
from predictive.site.search.documents import (
    count_id_buckets,
    iter_search_documents,
    serialize_id_buckets,
    serialize_label_buckets,
    serialize_search_settings,
)
from predictive.site.search.pagefind import SearchDocument
from predictive.site.urls import get_check_directory

MAX_URLS_PER_SITEMAP = 50_000  # the limit of the sitemap protocol

_ASSET_DIRECTORY = "assets/predictive"
_VEGA_SNIPPET = "window.vegaEmbed = vegaEmbed;"
_RECORD_FILES = ("index.html", "badge.svg")


class CachedAsset(NamedTuple):
    """A file that is expensive to generate, and is determined by its `cache_key`."""

    cache_key: str
    create_content: Callable[[], str]


type ContentFactory = Callable[[], Page | CachedAsset | str | bytes]


class RouteTable:
    """The files of `site`. `shard_count` is that of the search index, or 0 before it is built."""

    def __init__(self, site: SiteContext, shard_count: int) -> None:
        self.site, self.shard_count = site, shard_count

    @cached_property
    def search_documents(self) -> list[SearchDocument]:
        return list(iter_search_documents(self.site))

    def iter_routes(self) -> Iterator[tuple[str, ContentFactory]]:
        """Yield every route but those of images, which only rendering the pages can find."""
        global_routes = self._global_routes  # raises before any page is rendered
        for record_id in self.site.headers:
            yield from self._build_record_routes(record_id).items()
        yield from global_routes.items()

    def render_path(self, path: str) -> str | bytes | None:
        """Return the content of the file at `path`, or None if no route matches."""
        if (record_id := path.partition("/")[0]) in self.site.headers:
            create_content = self._build_record_routes(record_id).get(path)
            create_content = create_content or self._layout_routes.get(path)
        elif image := self.site.images.files.get(path):
            create_content = image.read_bytes
        else:
            create_content = self._static_routes.get(path) or self._global_routes.get(path)
        content = create_content() if create_content else None
        if isinstance(content, Page):
            return render_page(self.site, path, content)
        return content.create_content() if isinstance(content, CachedAsset) else content

    def _build_record_routes(self, record_id: str) -> dict[str, ContentFactory]:
        routes: dict[str, ContentFactory] = {
            f"{record_id}/index.html": partial(build_record_page, self.site, record_id)
        }
        if self.site.get_card(record_id).state.verdict:
            routes[f"{record_id}/badge.svg"] = partial(_render_badge, self.site, record_id)
        return routes

    @cached_property
    def _static_routes(self) -> dict[str, ContentFactory]:
        """The routes of the assets, which do not depend on the records."""
        routes: dict[str, ContentFactory] = {
            path: partial(bytes, content)
            for path, content in self.site.layout.files.items()
            if path.startswith("assets/")
        }
        for file in _list_asset_files():
            routes[f"{_ASSET_DIRECTORY}/{file.name}"] = file.read_bytes
        return routes

    @cached_property
    def _layout_routes(self) -> dict[str, ContentFactory]:
        return {path: partial(self._render_layout_file, path) for path in self.site.layout.files}

    @cached_property
    def _global_routes(self) -> dict[str, ContentFactory]:
        """All routes other than those of single records and their images."""
        site = self.site
        routes: dict[str, ContentFactory] = {}
        routes["index.html"] = partial(build_home_page, site)
        for item_type in ("claim", "check", "record"):
            routes.update(Listing(site, item_type).iter_routes())
        routes["worklist/index.html"] = partial(build_worklist_page, site)
        routes.update(iter_journal_routes(site))
        routes.update(iter_view_routes(site))
        routes.update(iter_map_routes(site))
        if site.explanations:
            routes["phenomena/index.html"] = partial(build_phenomena_page, site)
        for name in site.checks:
            directory = get_check_directory(name)
            routes[f"{directory}index.html"] = partial(build_check_page, site, name)
            routes[f"{directory}data.json"] = partial(serialize_check_data, site, name)
            if explorer := create_explorer(site, name):
                for path, cache_key, create_content in explorer.iter_files():
                    routes[path] = partial(CachedAsset, cache_key, create_content)
        routes[f"{_ASSET_DIRECTORY}/vega.js"] = _create_vega_asset
        urls = [f"{record_id}/" for record_id in site.headers]
        paths = self._layout_routes | routes
        urls += [path.removesuffix("index.html") for path in paths if path.endswith("index.html")]
        routes.update(_iter_sitemap_routes(site.layout.site_url or "/", sorted(urls)))
        routes["base.json"] = self._serialize_base
        routes["search/settings.json"] = self._serialize_search_settings
        for index in range(count_id_buckets(self.search_documents)):
            routes[f"search/ids/{index}.json"] = partial(self._get_id_bucket, index)
            routes[f"search/labels/{index}.json"] = partial(self._get_label_bucket, index)
        self._validate_authored_paths(routes)
        return self._layout_routes | self._static_routes | routes

    def _validate_authored_paths(self, generated_paths: Iterable[str]) -> None:
        """Raise `PredictiveError` if a generated file would replace one that the user wrote."""
        layout = self.site.layout
        sources = {
            path: source
            for path, source in layout.source_paths.items()
            if path in layout.files and source != layout.intro_source_path
        }
        reserved_paths = [
            *generated_paths,
            *(f"{record_id}/{name}" for record_id in self.site.headers for name in _RECORD_FILES),
            *(f"{_ASSET_DIRECTORY}/{file.name}" for file in _list_asset_files()),
            *(f"search/{index}" for index in range(self.shard_count)),
        ]
        if paths := find_colliding_paths(sources, reserved_paths):
            raise PredictiveError(
                f"{format_paths([sources[path] for path in paths])} would be published where "
                f"Predictive generates a file ({format_paths(paths)}). Rename or move the source."
            )

    @cached_property
    def _id_buckets(self) -> list[bytes]:
        return serialize_id_buckets(self.search_documents)

    def _get_id_bucket(self, index: int) -> bytes:
        return self._id_buckets[index]

    @cached_property
    def _label_buckets(self) -> list[bytes]:
        return serialize_label_buckets(self.search_documents)

    def _get_label_bucket(self, index: int) -> bytes:
        return self._label_buckets[index]

    def _serialize_search_settings(self) -> bytes:
        return serialize_search_settings(self.site, self.search_documents, self.shard_count)

    def _render_layout_file(self, path: str) -> str | bytes:
        """Return the layout's file at `path`, with references expanded in an authored page."""
        site = self.site
        content, page = site.layout.files[path], site.layout.authored_pages.get(path)
        if page is None:
            return content
        prose = ProseRenderer(site.schema, site.resolve_reference, page.source_path)
        html = AUTHORED_CONTENT_PATTERN.sub(
            lambda match: prose.expand_references(match[1]), content.decode()
        )
        return html.replace(ROOT_PLACEHOLDER, get_relative_root(path))

    def _serialize_base(self) -> bytes:
        # One buffer is used, since at 100,000 records each copy takes hundreds of megabytes.
        buffer = io.BytesIO()
        for prefix, summaries in (
            (b'{"records":[', summarize_records(self.site.verdict_index)),
            (b'],"checks":[', summarize_checks(self.site.verdict_index)),
        ):
            buffer.write(prefix)
            for index, summary in enumerate(summaries):
                if index:
                    buffer.write(b",")
                buffer.write(json.dumps(summary, separators=(",", ":")).encode())
        buffer.write(b"]}")
        return buffer.getvalue()


def _render_badge(site: SiteContext, record_id: str) -> str:
    return TEMPLATES.get_template("badge.svg").render(card=site.get_card(record_id))


def _list_asset_files() -> list[Path]:
    return sorted((PACKAGE_DIRECTORY / "site" / "assets").iterdir())


def _create_vega_asset() -> CachedAsset:
    return CachedAsset(_get_vega_key(), _bundle_vega)


def _get_vega_key() -> str:
    return f"{version('vl-convert-python')} {_VEGA_SNIPPET}"


@cache
def _bundle_vega() -> str:
    """Return Vega, Vega-Lite and Vega-Embed as one script."""
    if bundle := read_cached_code("vega", cache_key := _get_vega_key()):
        return bundle.decode()
    import vl_convert

    script = vl_convert.javascript_bundle(_VEGA_SNIPPET)
    write_cached_code("vega", cache_key, script.encode())
    return script


def _iter_sitemap_routes(site_url: str, urls: list[str]) -> Iterator[tuple[str, ContentFactory]]:
    """Yield one sitemap for `urls`, or an index and several sitemaps if they exceed the limit."""

    def render_sitemap(root_tag: str, item_tag: str, paths: Sequence[str]) -> str:
        locations = (escape(site_url + quote(path)) for path in paths)
        return (
            '<?xml version="1.0" encoding="UTF-8"?>\n'
            f'<{root_tag} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n'
            + "".join(f"<{item_tag}><loc>{url}</loc></{item_tag}>\n" for url in locations)
            + f"</{root_tag}>\n"
        )

    if len(urls) <= MAX_URLS_PER_SITEMAP:
        yield "sitemap.xml", partial(render_sitemap, "urlset", "url", urls)
        return
    batches = batched(urls, MAX_URLS_PER_SITEMAP, strict=False)
    sitemaps = {f"sitemap-{number}.xml": batch for number, batch in enumerate(batches, 1)}
    yield "sitemap.xml", partial(render_sitemap, "sitemapindex", "sitemap", list(sitemaps))
    for name, batch in sitemaps.items():
        yield name, partial(render_sitemap, "urlset", "url", batch)
