"""Detection of works that duplicate an existing record."""

import hashlib
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from predictive.intake.bibliography.identifiers import find_arxiv_id, parse_arxiv_id, parse_doi
from predictive.intake.work_variants import WorkVariant, is_abbreviation_pair, is_conflict
from predictive.records.types import ensure_list

_IGNORED_CHARACTER = re.compile(r"[^\w+#]|_")  # `+` and `#` distinguish C, C++ and C#
# Databases disagree on whether a particle such as "van" is part of the family name.
_NAME_PARTICLES = re.compile(r"^(?i:v[ao]n |de[lnr]? |d[aiu] |l[ae] )+")
_PREPRINT_VENUE = re.compile(r"rxiv|^corr$|preprint|ssrn")
_VENUE_NOISE = re.compile(r"\([^()]*\)|\d+(?:st|nd|rd|th)?|\b(?:the|of|and|on|in)\b", re.IGNORECASE)
# Exporters often disagree on the type of one work, but not on whether it is one of these.
_DISTINCT_TYPES = ("thesis", "software", "dataset", "patent")
_PUBLICATION_TYPES = ("article-journal", "paper-conference", "book", "chapter")
_ORDINAL_WORDS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")
_MAX_COMPARISON_COUNT = 200


def hash_words(*texts: str) -> str:
    """Return a digest of `texts` that ignores line wrapping and Markdown syntax.

    Records store the digest in `imported`, so the algorithm must not change.
    """
    text = unicodedata.normalize("NFC", "\0".join(texts))
    for character in "#|`*-":
        text = text.replace(character, " ")
    return hashlib.sha256(" ".join(text.split()).encode(errors="replace")).hexdigest()[:16]


def normalize_text(value: object) -> str:
    """Return the case-folded, unaccented letters and digits of `value`; if none, all of it."""
    text = str(value or "")
    return _IGNORED_CHARACTER.sub("", unicodedata.normalize("NFKD", text).casefold()) or text


def _normalize_family_name(person: object) -> str:
    family = person.get("family") if isinstance(person, dict) else None
    return normalize_text(_NAME_PARTICLES.sub("", str(family or "")))


def _extract_number(value: object) -> str:
    """Return the first number in `value`, so that "Vol. 2", "02" and "Second" are equal."""
    if match := re.search(r"[0-9]+", str(value or "")):
        return match[0].lstrip("0") or "0"
    text = normalize_text(value)
    numbers = (number for number, word in enumerate(_ORDINAL_WORDS, 1) if text.startswith(word))
    return str(next(numbers, text))


def _extract_edition(value: object) -> str:
    """Return the number in `value`, with every component of a version such as 1.2."""
    match = re.search(r"[0-9]+(?:\.[0-9]+)+", str(value or ""))
    return match[0] if match else _extract_number(value)


def _extract_isbn(value: object) -> str:
    """Return the nine digits that the 10- and 13-digit forms of the first ISBN in `value` share."""
    match = re.search(r"(?:97[89])?([0-9]{9})[0-9Xx]", str(value or "").replace("-", ""))
    return match[1] if match else ""


class _Discriminators(NamedTuple):
    """The values that separate two works if they are set in both and differ."""

    doi: str
    arxiv: str
    volume: str
    issue: str
    first_page: str
    edition: str
    isbn: str
    category: str
    author_initial: str
    second_author: str


@dataclass(frozen=True, slots=True)
class WorkIdentity:
    """The normalized fields that identify a work."""

    title: str
    year: str
    author: str
    discriminators: _Discriminators
    variant: WorkVariant
    venue: str
    url: str
    imported: str

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any]) -> Self:
        """Build the identity from front matter `fields`, written manually or by `add`."""
        doi, arxiv, url = (str(fields.get(name) or "") for name in ("doi", "arxiv", "url"))
        doi = parse_doi(doi) or parse_doi(url)
        author, second_author, *_ = (*ensure_list(fields.get("authors")), None, None)
        author = author if isinstance(author, dict) else {"family": fields.get("first_author")}
        venue = normalize_text(_VENUE_NOISE.sub("", str(fields.get("venue") or "")).strip())
        # A preprint's volume and pages are not those of the published version.
        details = {} if _PREPRINT_VENUE.search(venue) else fields
        work_type = fields.get("type")
        category = "publication" if work_type in _PUBLICATION_TYPES else ""
        return cls(
            title=normalize_text(fields.get("title")),
            year=str(fields.get("year") or ""),
            author=_normalize_family_name(author),
            discriminators=_Discriminators(
                doi="" if parse_arxiv_id(doi) else doi.lower(),
                arxiv=parse_arxiv_id(arxiv) or find_arxiv_id((doi, url)),
                volume=_extract_number(details.get("volume")),
                issue=_extract_number(details.get("issue")),
                first_page=_extract_number(details.get("pages")),
                edition=_extract_edition(fields.get("edition")),
                isbn=_extract_isbn(fields.get("isbn")),
                category=str(work_type) if work_type in _DISTINCT_TYPES else category,
                author_initial=normalize_text(author.get("given"))[:1],
                second_author=_normalize_family_name(second_author) if details else "",
            ),
            variant=WorkVariant.from_fields(fields, is_preprint=not details),
            venue=venue if details else "",
            url=url,
            imported=str(fields.get("imported") or ""),
        )

    def is_same_publication(self, other: Self) -> bool:
        """Return True if no discriminator, venue or variant separates this work from `other`."""
        first, second = self.discriminators, other.discriminators
        # An ISBN identifies one release. An arXiv id comes with the date of the preprint.
        is_same_release = (first.isbn and second.isbn) or first.arxiv or second.arxiv
        return is_abbreviation_pair(self.venue, other.venue) and not (
            any(map(is_conflict, first, second, strict=True))
            or self.variant.is_different_text(other.variant)
            or (not is_same_release and self.variant.is_different_release(other.variant))
        )

    def is_same_under_digest(self, other: Self) -> bool:
        """Return True unless a field that the `imported` digest omits separates `other`."""
        first, second = self.variant, other.variant
        return not (
            is_conflict(self.discriminators.edition, other.discriminators.edition)
            or first.is_different_text(second)
            or is_conflict(first.month_and_day[1:], second.month_and_day[1:])
        )

    def is_same_under_doi(self, other: Self) -> bool:
        """Return True unless `other` is another volume, chapter or abstract under the same DOI."""
        first, second = self.discriminators, other.discriminators
        if self.variant.is_different_part(other.variant):
            return False
        if not is_conflict(self.title, other.title):
            is_multivolume = not (self.venue or other.venue)
            return not (is_multivolume and is_conflict(first.volume, second.volume))
        return not (
            is_conflict(self.author, other.author)
            or is_conflict(first.first_page, second.first_page)
            or is_conflict(first.volume, second.volume)
        )


class Match(NamedTuple):
    """An existing record that a work duplicates, and the fields that they share."""

    record_id: str
    criterion: str


class DuplicateIndex:
    """An index of works whose lookup time is bounded, however many share a title or a DOI."""

    def __init__(self) -> None:
        self._works_by_key: dict[tuple[object, ...], list[tuple[str, WorkIdentity]]] = {}

    def add_work(self, record_id: str, work: WorkIdentity) -> None:
        keys: list[tuple[object, ...]] = [
            ("doi", work.discriminators.doi),
            ("doi", work.discriminators.doi, work.title),
            ("doi", work.discriminators.doi, work.title, work.variant),
            ("arxiv", work.discriminators.arxiv),
            ("imported", work.imported, work.variant),
            (*_build_fields_key(work), work.variant),
            ("imported", work.imported),
            _build_fields_key(work),
            ("title", work.title, work.year, work.author),
        ]
        keys += [(*keys[-1], *item) for item in enumerate(work.discriminators)]
        for key in keys:
            self._works_by_key.setdefault(key, []).append((record_id, work))

    def iter_matches(self, work: WorkIdentity, *, has_text: bool = False) -> Iterator[Match]:
        """Yield the records that `work` duplicates, the most certain first.

        `has_text` means that the work has an abstract or a note, which its fields do not cover.
        """
        if doi := work.discriminators.doi:
            for record_id, other in self._get_variants(
                ("doi", doi, work.title), work
            ) + self._get_works(("doi", doi)):
                if work.is_same_under_doi(other):
                    yield Match(record_id, "DOI")
        if arxiv_id := work.discriminators.arxiv:
            yield from (Match(item[0], "arXiv id") for item in self._get_works(("arxiv", arxiv_id)))
        is_complete = bool(work.year and work.author)
        for record_id, other in self._get_title_candidates(work) if is_complete else ():
            if work.is_same_publication(other):
                yield Match(record_id, "title, year and first author")
        if work.imported:
            for record_id, other in self._get_variants(("imported", work.imported), work):
                if work.is_same_under_digest(other):
                    yield Match(record_id, "content")
        if work.title and (is_complete or not has_text):
            for record_id, other in self._get_variants(_build_fields_key(work), work):
                if work.is_same_publication(other):
                    yield Match(record_id, "content")

    def _get_variants(
        self, key: tuple[object, ...], work: WorkIdentity
    ) -> list[tuple[str, WorkIdentity]]:
        """Return the works under `key`, starting with those that have the variant of `work`."""
        return self._get_works((*key, work.variant), key)

    def _get_works(self, *keys: tuple[object, ...]) -> list[tuple[str, WorkIdentity]]:
        buckets = (self._works_by_key.get(key, [])[:_MAX_COMPARISON_COUNT] for key in keys)
        return [item for bucket in buckets for item in bucket]

    def _get_title_candidates(self, work: WorkIdentity) -> list[tuple[str, WorkIdentity]]:
        """Return the works with the same title, year and author, narrowed by one discriminator."""
        key = ("title", work.title, work.year, work.author)
        if key not in self._works_by_key:
            return []
        narrowed = (
            self._get_works((*key, index, value), (*key, index, ""))
            for index, value in enumerate(work.discriminators)
            if value
        )
        return min((self._get_works(key), *narrowed), key=len)


def _build_fields_key(work: WorkIdentity) -> tuple[object, ...]:
    return "fields", work.title, work.year, work.author, work.discriminators, work.venue, work.url
