"""The inputs of the site's search: the text of each page, and a lookup table of record ids."""

import re
from collections.abc import Iterator
from functools import partial, reduce
from html import escape
from urllib.parse import quote

import orjson

from predictive.formatting import format_field_value
from predictive.records.ids import normalize_id
from predictive.records.index.stop_words import QUESTION_WORDS, STOP_WORDS
from predictive.records.types import JournalEntry
from predictive.site.bases import format_bases
from predictive.site.cards import VERDICT_ORDER
from predictive.site.context import SiteContext
from predictive.site.evidence.summary import format_check_title
from predictive.site.layout import AUTHORED_CONTENT_PATTERN
from predictive.site.markup.markdown import render_searchable_html
from predictive.site.questions import find_question_kinds
from predictive.site.search.pagefind import SearchDocument
from predictive.site.urls import get_check_directory, get_journal_directory

IDS_PER_BUCKET = 200

_HEADER_FIELDS = ("title", "statement", "number", "status", "parts", "imported", "imported_from")


def iter_search_documents(site: SiteContext) -> Iterator[SearchDocument]:
    def build_page_document(url: str, title: str, path: str) -> SearchDocument:
        render_html = partial(_render_authored_text, site, path)
        return SearchDocument(url, "", title, "Page", "", "", "", render_html)

    yield build_page_document("./", site.layout.site_name, "index.html")
    for record_id in site.headers:
        card = site.get_card(record_id)
        yield SearchDocument(
            url=f"{record_id}/",
            label=record_id,
            title=card.title,
            kind=card.kind,
            verdict=card.state.verdict or "",
            state=card.state.label,
            scope=card.details,
            render_html=partial(_render_record_text, site, record_id),
        )
    for name, report in site.checks.items():
        yield SearchDocument(
            url=quote(get_check_directory(name)),
            label=name,
            title=format_check_title(name),
            kind="Check",
            verdict=report.verdict,
            state=report.state.label,
            scope=format_bases([report.definition.basis]),
            render_html=partial(_render_check_text, site, name),
        )
    for entry in site.catalog.journal_entries.values():
        yield SearchDocument(
            url=quote(get_journal_directory(entry.id)),
            label="",
            title=entry.title,
            kind="Journal",
            verdict="",
            state="",
            scope=f"{site.schema.journals[entry.journal].title} {entry.created[:10]}".strip(),
            render_html=partial(_render_entry_text, site, entry),
        )
    for view in site.views:
        render_html = partial(_render_secondary_text, site, f"{view.title}\n\n{view.text}")
        yield SearchDocument(quote(view.directory), "", view.title, "View", "", "", "", render_html)
    for path, page in site.layout.authored_pages.items():
        yield build_page_document(page.url, page.title, path)


def serialize_search_settings(
    site: SiteContext, documents: list[SearchDocument], shard_count: int
) -> bytes:
    """Return the settings that search.js loads first. A `shard_count` of 0 means "not indexed"."""
    verdicts = {document.verdict for document in documents}
    filters = {
        "kind": sorted({document.kind for document in documents}),
        "verdict": [verdict for verdict in VERDICT_ORDER if verdict in verdicts],
    }
    settings = {
        "shards": shard_count,
        "buckets": count_id_buckets(documents),
        "filters": filters,
        "question_kinds": [site.schema.kinds[prefix].label for prefix in find_question_kinds(site)],
        "question_words": sorted(QUESTION_WORDS),
        "stop_words": sorted(STOP_WORDS),
    }
    return orjson.dumps(settings)


def count_id_buckets(documents: list[SearchDocument]) -> int:
    return len(documents) // IDS_PER_BUCKET + 1


def serialize_id_buckets(documents: list[SearchDocument]) -> list[bytes]:
    """Key `documents` by normalized id, and partition them by its digits as search.js does."""
    buckets: list[list[object]] = [[] for _ in range(count_id_buckets(documents))]
    for document in documents:
        if key := normalize_id(document.label):
            id_number = int(re.sub(r"[^0-9]", "", key)[-6:] or 0)
            buckets[id_number % len(buckets)].append((key, document[:-1]))
    return list(map(orjson.dumps, buckets))


def serialize_label_buckets(documents: list[SearchDocument]) -> list[bytes]:
    """Partition the state and scope of `documents` by a hash of the URL, as search_index.js does.

    They are kept out of the index, because one edit can change them for hundreds of records.
    """
    buckets: list[dict[str, tuple[str, str]]] = [{} for _ in range(count_id_buckets(documents))]
    for document in documents:
        if document.state or document.scope:
            url_hash = reduce(lambda total, c: (total * 31 + ord(c)) % 1_000_003, document.url, 0)
            buckets[url_hash % len(buckets)][document.url] = document.state, document.scope
    return list(map(orjson.dumps, buckets))


def _render_record_text(site: SiteContext, record_id: str) -> str:
    header, fields = site.headers[record_id], site.catalog.get_fields(record_id)
    statements = [header.statement] if header.statement != header.title else []
    statements += [part.statement for part in header.parts if part.statement]
    values = [format_field_value(fields[key]) for key in fields if key not in _HEADER_FIELDS]
    text = "\n\n".join([*statements, site.get_body(record_id), *values, record_id])
    html = render_searchable_html(site.expand_live_numbers(text))
    return f"<h1>{escape(header.title)}</h1>{html}"


def _render_check_text(site: SiteContext, name: str) -> str:
    definition, evidence = site.checks[name].definition, site.get_evidence(name)
    text = "\n\n".join([evidence.title, definition.doc, *definition.targets])
    return _render_secondary_text(site, text, plain_text=evidence.summary)


def _render_entry_text(site: SiteContext, entry: JournalEntry) -> str:
    text = "\n\n".join([*entry.tags, site.catalog.read_body(entry.id)])
    return f"<h2>{escape(entry.title)}</h2>{render_searchable_html(site.expand_live_numbers(text))}"


def _render_secondary_text(site: SiteContext, text: str, plain_text: str = "") -> str:
    """Render the Markdown `text` and `plain_text`, weighted below the records that they name."""
    html = render_searchable_html(site.expand_live_numbers(text))
    return f'<div data-pagefind-weight="0.4">{html}<p>{escape(plain_text)}</p></div>'


def _render_authored_text(site: SiteContext, path: str) -> str:
    html = "".join(AUTHORED_CONTENT_PATTERN.findall(site.layout.files[path].decode()))
    html = re.sub(r'<a class="headerlink".*?</a>', "", html)
    return site.expand_live_numbers(html) or "Overview"  # Pagefind requires at least one word
