"""Search for a passage in the text of a PDF, disregarding everything that typesetting changes.

Both texts are reduced to their letters and numbers, so case, accents, ligatures, punctuation,
spacing and hyphenation make no difference. The sign of a number does. A match may leave out only:

- whatever lies between the end of one block and the start of another nearby: headers, footnotes,
  captions, and the other column;
- citations, footnote marks and line numbers.
"""

import math
import re
import unicodedata
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from predictive.queries.quotations.numbers import find_omissible_spans, get_sign
from predictive.records.papers import PAGE_SEPARATOR

_CANDIDATE_PAGE_COUNT = 4
_MAX_SKIPPED_PAGE_COUNT = 3  # pages of figures can interrupt a paragraph
_MAX_STATE_COUNT = 50_000
_MAX_RANKING_STEP_COUNT = 1000  # of adding one token's weight to one page's score
_CHUNK_LENGTH = 16  # in letters

_UNKNOWN_GLYPH = "\ufffd"
_UNKNOWN_GLYPH_READINGS = ("", "ff", "fi", "fl", "ffi", "ffl", "ft", "ti", "tt", "th", "tti")
# The decimal point counts, because 1.5 is not 15. Math fonts extract it as a colon.
_TOKEN_PATTERN = re.compile(
    r"[\u3040-\u9fff]|[^\W\d_\u3040-\u9fff]++|\d++(?:[.:·]\d++)*+|[<>≤≥\ufffd]"
)
_CONTEXT_CHARACTERS = 80
_LEADING_CONTEXT_PATTERN = re.compile(r"(?<!\S)(?:[^\s.!?]++[ \n]++){0,3}\S*+\Z")
_TRAILING_CONTEXT_PATTERN = re.compile(r"\S*+(?:(?<![.!?])[ \n]++\S++){0,3}")
_MARK_PATTERN = re.compile("[\u0300-\u036f\u02b0-\u02ff]")
_LETTER_VARIANTS = str.maketrans({"ı": "i", "ȷ": "j", ":": ".", "·": "."})


class Passage(NamedTuple):
    page: int  # 1-based, counted from the first page of the PDF
    text: str


@lru_cache(maxsize=1 << 16)
def _normalize_token(token: str) -> str:
    decomposed = unicodedata.normalize("NFKD", token).casefold()
    return _MARK_PATTERN.sub("", decomposed).translate(_LETTER_VARIANTS)


def split_tokens(text: str) -> list[str]:
    """Return the normalized words and numbers of `text`."""
    tokens = _TOKEN_PATTERN.findall(unicodedata.normalize("NFC", text))
    return list(filter(None, map(_normalize_token, tokens)))


class _Segment(NamedTuple):
    tokens: list[str]
    letters: str
    signs: dict[int, int]  # the result of `get_sign` for each number, by its index in `letters`


def _parse_segment(text: str) -> _Segment:
    text = unicodedata.normalize("NFC", text)
    tokens, signs, position = [], {}, 0
    for match in _TOKEN_PATTERN.finditer(text):
        if token := _normalize_token(match[0]):
            if token[0].isdigit():
                signs[position] = get_sign(text, match.start())
            tokens.append(token)
            position += len(token)
    return _Segment(tokens, "".join(tokens), signs)


class PaperText:
    """The text of one paper, indexed by token."""

    def __init__(self, text: str) -> None:
        self._text = text
        matches = list(_TOKEN_PATTERN.finditer(text))
        self._tokens = [_normalize_token(match[0]) for match in matches]
        self._offsets = [match.start() for match in matches]  # in `text`
        self._letters = "".join(self._tokens)
        self._letter_offsets = [0, *accumulate(map(len, self._tokens))]
        self._page_starts = [0, *self._find_tokens_after(PAGE_SEPARATOR), len(self._tokens)]

    def _get_token_after(self, offset: int) -> int:
        return bisect_right(self._offsets, offset - 1)

    def _find_tokens_after(self, pattern: str) -> list[int]:
        return [self._get_token_after(match.end()) for match in re.finditer(pattern, self._text)]

    def _get_page_index(self, token_index: int) -> int:
        return min(bisect_right(self._page_starts, token_index), len(self._page_starts) - 1) - 1

    def _get_page_range(self, first_page: int, last_page: int) -> range:
        """Return the indices of the tokens on the pages from `first_page` to `last_page`."""
        starts = self._page_starts
        return range(starts[max(first_page, 0)], starts[min(last_page + 1, len(starts) - 1)])

    @cached_property
    def _block_starts(self) -> list[int]:
        return sorted({0, *self._find_tokens_after(rf"\n\n|{PAGE_SEPARATOR}")})

    @cached_property
    def _block_start_set(self) -> frozenset[int]:
        return frozenset(self._block_starts)

    @cached_property
    def _omissible_ends(self) -> dict[int, int]:
        """The token after each citation, footnote mark or line number, by its first token."""
        spans = find_omissible_spans(self._text)
        return {self._get_token_after(start): self._get_token_after(end) for start, end in spans}

    @cached_property
    def _pages_by_token(self) -> dict[str, list[int]]:
        pages: dict[str, list[int]] = defaultdict(list)
        for page_index in range(len(self._page_starts) - 1):
            indices = self._get_page_range(page_index, page_index)
            tokens = self._tokens[indices.start : indices.stop]
            # Pairs of tokens also distinguish the pages of a text with a small vocabulary.
            for token in {*tokens, *_join_pairs(tokens)}:
                pages[token].append(page_index)
        return pages

    @cached_property
    def _chunk_positions(self) -> dict[str, list[int]]:
        """The positions in `_letters` of each of its consecutive chunks."""
        positions: dict[str, list[int]] = defaultdict(list)
        for position in range(0, len(self._letters), _CHUNK_LENGTH):
            positions[self._letters[position : position + _CHUNK_LENGTH]].append(position)
        return positions

    def _iter_occurrences(self, letters: str, start: int) -> Iterator[int]:
        """Yield each position of `letters` in the paper from `start`, in ascending order.

        A text of two chunks' length contains a whole chunk, so it is found without a scan.
        """
        if len(letters) < 2 * _CHUNK_LENGTH:
            while (start := self._letters.find(letters, start)) >= 0:
                yield start
                start += 1
            return
        candidates = sorted(
            position - shift
            for shift in range(_CHUNK_LENGTH)
            for position in self._chunk_positions.get(letters[shift : shift + _CHUNK_LENGTH], ())
        )
        yield from (p for p in candidates if p >= start and self._letters.startswith(letters, p))

    def contains(self, segments: Sequence[str]) -> bool:
        """Return True if each of `segments` is in the paper, none on a page before the previous."""
        first_page: int | None = 0
        for segment in map(_parse_segment, segments):
            if first_page is not None and segment.tokens:
                page = self._find_exact(segment, first_page)
                first_page = self._find_interrupted(segment, first_page) if page is None else page
        return first_page is not None

    def _has_opposite_sign(self, index: int, sign: int) -> bool:
        is_comparable = bool(sign) and self._tokens[index][:1].isdigit()
        return is_comparable and get_sign(self._text, self._offsets[index]) == -sign

    def _find_exact(self, segment: _Segment, first_page: int) -> int | None:
        """Return the index of the first page, from `first_page`, on which `segment` starts."""
        letters, offsets = segment.letters, self._letter_offsets
        for position in self._iter_occurrences(letters, offsets[self._page_starts[first_page]]):
            start = bisect_right(offsets, position) - 1
            end_position = position + len(letters)
            end = bisect_right(offsets, end_position) - 1
            is_whole = offsets[start] == position and offsets[end] == end_position
            if is_whole and not any(
                self._has_opposite_sign(bisect_right(offsets, position + index) - 1, sign)
                for index, sign in segment.signs.items()
            ):
                return self._get_page_index(start)
        return None

    def _rank_pages(self, tokens: list[str]) -> list[int]:
        """Return the pages that share the most, and the rarest, words with `tokens`.

        In a long paper, the most frequent words are disregarded, so that the cost is bounded.
        """
        page_count = len(self._page_starts) - 1
        scores: dict[int, float] = defaultdict(float)
        page_lists = filter(None, map(self._pages_by_token.get, {*tokens, *_join_pairs(tokens)}))
        step_count = 0
        for pages in sorted(page_lists, key=lambda pages: (len(pages), pages)):
            weight = math.log(1 + page_count / len(pages))
            for page in pages:
                scores[page] += weight
            if (step_count := step_count + len(pages)) > _MAX_RANKING_STEP_COUNT:
                break
        return [page for page, _ in Counter(scores).most_common(_CANDIDATE_PAGE_COUNT)]

    def _find_interrupted(self, segment: _Segment, first_page: int) -> int | None:
        """Like `_find_exact`, by a depth-first search that allows the permitted omissions."""
        distance = _MAX_SKIPPED_PAGE_COUNT + 1
        pages = {
            page
            for best_page in self._rank_pages(segment.tokens)
            for page in range(max(first_page, best_page - distance), best_page + 2)
        }
        visited: set[tuple[int, int]] = set()
        tokens, is_prefix = self._tokens, segment.letters.startswith
        for page in sorted(pages - {len(self._page_starts) - 1}):
            # A state is the number of letters matched and the index of the next token.
            stack = [
                state
                for index in self._get_page_range(page, page)
                if is_prefix(tokens[index]) or tokens[index] == _UNKNOWN_GLYPH
                for state in self._consume_token(segment, 0, index)
                if state[0]
            ]
            while stack and len(visited) < _MAX_STATE_COUNT:
                if (state := stack.pop())[0] == len(segment.letters):
                    return page
                if state not in visited:
                    visited.add(state)
                    stack += self._iter_next_states(segment, *state)
        return None

    def _consume_token(self, segment: _Segment, position: int, index: int) -> list[tuple[int, int]]:
        sign = segment.signs.get(position, 0)
        if index >= len(self._tokens) or self._has_opposite_sign(index, sign):
            return []
        token = self._tokens[index]
        readings = _UNKNOWN_GLYPH_READINGS if token == _UNKNOWN_GLYPH else (token,)
        return [
            (position + len(reading), index + 1)
            for reading in readings
            if segment.letters.startswith(reading, position)
        ]

    def _iter_next_states(
        self, segment: _Segment, position: int, index: int
    ) -> Iterator[tuple[int, int]]:
        if index in self._block_start_set:
            page = self._get_page_index(index - 1)
            nearby = self._get_page_range(page, page + _MAX_SKIPPED_PAGE_COUNT + 1)
            first, last = (
                bisect_right(self._block_starts, i - 1) for i in (nearby.start, nearby.stop)
            )
            for block_start in self._block_starts[first:last]:
                states = self._consume_token(segment, position, block_start)
                if states and not self._is_dropped_word(index, block_start):
                    yield from (state for state in states if state[0] > position)
        if index in self._omissible_ends:
            yield position, self._omissible_ends[index]
        yield from self._consume_token(segment, position, index)

    def _is_dropped_word(self, start: int, end: int) -> bool:
        """Return True if the tokens from `start` to `end` are one word of running text.

        In a narrow justified column, wide spaces make single words, such as "not", into blocks.
        """
        is_word = end == start + 1 and self._tokens[start].isalpha()
        return is_word and self._get_page_index(start - 1) == self._get_page_index(end)

    def find_nearest_passage(self, segments: Sequence[str]) -> Passage | None:
        """Return the passage most similar to `segments`, or None if they share no word with it."""
        from rapidfuzz import fuzz

        missing_segments = [s for s in segments if len(segments) == 1 or not self.contains([s])]
        tokens = split_tokens(max(missing_segments or segments, key=len))
        letters, offsets, candidates = "".join(tokens), self._letter_offsets, []
        for page in self._rank_pages(tokens):
            indices = self._get_page_range(page, page)
            start = offsets[indices.start]
            page_letters = self._letters[start : offsets[indices.stop] + len(letters)]
            if alignment := fuzz.partial_ratio_alignment(letters, page_letters):
                span = (start + alignment.dest_start, start + alignment.dest_end)
                candidates.append((alignment.score, span))
        if not candidates:
            return None
        _, (start, end) = max(candidates, key=lambda candidate: candidate[0])
        first, last = bisect_right(offsets, start) - 1, bisect_right(offsets, max(end - 1, start))
        # The alignment has the quotation's length, so it can cut the paper's own sentence short.
        text = self._text
        start, end = self._offsets[first], self._offsets[last - 1]
        before = _LEADING_CONTEXT_PATTERN.search(text, max(0, start - _CONTEXT_CHARACTERS), start)
        after = _TRAILING_CONTEXT_PATTERN.match(text, end, end + _CONTEXT_CHARACTERS)
        passage = text[before.start() if before else start : after.end() if after else end]
        passage = re.sub(r"(?<=\w)-\n+(?=[a-z])", "", passage)
        return Passage(self._get_page_index(first) + 1, " ".join(passage.split()))


def _join_pairs(tokens: list[str]) -> Iterator[str]:
    return (first + second for first, second in pairwise(tokens))
