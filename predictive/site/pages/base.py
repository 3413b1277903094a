"""A generated page as plain data, and the Jinja environment that renders it."""

from collections.abc import Collection, Iterable
from html import escape
from itertools import chain
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from predictive.filesystem import PACKAGE_DIRECTORY
from predictive.formatting import format_plural, pluralize
from predictive.site.bases import list_evidence_types
from predictive.site.cards import count_states
from predictive.site.context import SiteContext
from predictive.site.evidence.interval_note import insert_interval_note, render_sentence
from predictive.site.evidence.methods import BASIS_DESCRIPTIONS
from predictive.site.layout import ROOT_PLACEHOLDER, Layout, get_relative_root
from predictive.site.markup.mathml import render_inline_math
from predictive.site.markup.renderer import ProseRenderer, render_code_spans
from predictive.site.template_cache import TemplateCache
from predictive.site.urls import (
    get_journal_url,
    get_record_url,
    render_preview_start_tag,
    render_state_attributes,
)


class Page(NamedTuple):
    """A page whose HTML depends only on these fields, the layout and its resolved references."""

    template: str
    title: str
    tab: str
    variables: dict[str, Any]
    description: str = ""
    source_path: str = ""  # the file that contains its prose
    reserved_anchors: Collection[str] = ()  # emitted by the template, so unavailable to headings


class RenderedContent(NamedTuple):
    html: str
    tab: str
    title: str
    description: str


def render_id_links(record_ids: Iterable[str]) -> Markup:
    links = (
        f'<a href="{get_record_url(record_id)}">{escape(record_id)}</a>' for record_id in record_ids
    )
    return Markup(" ".join(links))


TEMPLATES = Environment(
    loader=FileSystemLoader(PACKAGE_DIRECTORY / "site" / "templates"),
    autoescape=True,
    auto_reload=False,
    bytecode_cache=TemplateCache(),
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=StrictUndefined,
)
TEMPLATES.globals = {
    "root_url": Markup(ROOT_PLACEHOLDER),
    "BASIS_DESCRIPTIONS": BASIS_DESCRIPTIONS,
    "render_preview_start_tag": render_preview_start_tag,
}
TEMPLATES.filters |= {
    "chain": chain,
    "count_states": count_states,
    "list_evidence_types": list_evidence_types,
    "get_journal_url": get_journal_url,
    "format_plural": format_plural,
    "pluralize": pluralize,
    "render_id_links": render_id_links,
    "render_code_spans": render_code_spans,
    "render_inline_math": render_inline_math,
    "render_sentence": render_sentence,
    "render_state_attributes": render_state_attributes,
}


def render_page(site: SiteContext, path: str, page: Page) -> str:
    """Render `page` as a complete HTML document, with links relative to the site path `path`."""
    return wrap_content(site.layout, path, render_content(site, page))


def render_content(site: SiteContext, page: Page) -> RenderedContent:
    """Render the part of `page` that goes into the theme's shell."""
    resolver = site.resolve_reference
    prose = ProseRenderer(site.schema, resolver, page.source_path, page.reserved_anchors)
    html = TEMPLATES.get_template(page.template).render(page.variables, prose=prose)
    return RenderedContent(insert_interval_note(html), page.tab, page.title, page.description)


def wrap_content(layout: Layout, path: str, content: RenderedContent) -> str:
    return layout.render_document(
        content.html,
        root_url=get_relative_root(path),
        tab=content.tab,
        title=content.title,
        description=content.description,
    )
