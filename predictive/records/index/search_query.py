"""The terms of a search query. The site's assets/search_query.js applies the same rules."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from predictive.records.index.stop_words import QUESTION_WORDS, STOP_WORDS

# Scripts that are written without spaces, or that attach particles to a word: Thai, Lao, Myanmar,
# Khmer, kana, Han and Hangul. Each character is a token, and a word is found as a phrase.
UNSPACED_RUN = re.compile(
    r"([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff"
    r"\uac00-\ud7af\uf900-\ufaff\uff66-\uff9f\U00020000-\U000323af]+)"
)
QUESTION_MARKS = ("?", "\N{FULLWIDTH QUESTION MARK}")
MAX_TERM_COUNT = 64
MAX_KEYWORD_COUNT = 4  # a longer query that has a stop word is a question

_TOKEN = re.compile(r'["“”]([^"“”]+)["“”]|((?:[^\s,;?!—，。、？]|,(?=\d))+)')
_WORD = re.compile(r"[^\W_](?:.*[^\W_])?", re.DOTALL)  # a token without its outer punctuation


class Term(NamedTuple):
    text: str
    is_quoted: bool = False  # a quoted phrase is required in every result


class SearchQuery(NamedTuple):
    keywords: list[Term]  # every term, to be matched together first; empty for a question
    content_terms: list[Term]  # the terms by which partial matches are ranked

    @property
    def is_question(self) -> bool:
        return not self.keywords


def parse_query(text: str) -> SearchQuery:
    """Split `text` into terms. If all of them are stop words, none is dropped."""
    terms = [
        Term(re.sub(r"(?i)(?<=\w)'s$", "", word[0]) if token else word[0], bool(phrase))
        for phrase, token in _TOKEN.findall(text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))
        if (word := _WORD.search(phrase or token))
    ]
    terms = _deduplicate_terms(terms)

    def is_stop_word(term: Term) -> bool:
        is_acronym = len(term.text) > 1 and term.text.isupper() and not text.isupper()
        return term.text.lower() in STOP_WORDS and not (term.is_quoted or is_acronym)

    content_terms = [term for term in terms if not is_stop_word(term)]
    is_question = bool(content_terms) and (
        text.rstrip().endswith(QUESTION_MARKS)
        or (is_stop_word(terms[0]) and terms[0].text.lower() in QUESTION_WORDS)
        or len(terms) > max(MAX_KEYWORD_COUNT, len(content_terms))
    )
    pieces = [piece for term in content_terms or terms for piece in _split_unspaced_runs(term)]
    return SearchQuery([] if is_question else terms, _deduplicate_terms(pieces))


def _deduplicate_terms(terms: list[Term]) -> list[Term]:
    distinct_terms = {(term.text.lower(), term.is_quoted): term for term in terms}
    return list(distinct_terms.values())[:MAX_TERM_COUNT]


def _split_unspaced_runs(term: Term) -> Iterator[Term]:
    """Yield `term`, with each unspaced run as its bigrams, since its words are not delimited."""
    if term.is_quoted:
        yield term
        return
    for index, piece in enumerate(UNSPACED_RUN.split(term.text)):
        if index % 2:
            yield from (Term(piece[start : start + 2]) for start in range(max(len(piece) - 1, 1)))
        elif word := _WORD.search(piece):
            yield Term(word[0])
