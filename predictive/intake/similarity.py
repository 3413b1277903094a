"""Search for existing claims whose statements are similar to new ones."""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from predictive.records.catalog import Catalog

MAX_MATCH_COUNT = 3
SIMILARITY_THRESHOLD = 0.2

# A step adds the weight of one stem to the score of one claim.
_MAX_TOTAL_STEP_COUNT = 2_000_000
_MIN_STEP_COUNT = 300  # for each new statement
_CANDIDATE_COUNT = 10
_WORD_PREFIX = re.compile(r"\b([^\W\d_]{3,6})")  # approximates the word's stem
_STOP_WORD_TEXT = """and any are been but can does for from has have its not once
    one only than that the their then there these this was were what when which while
    who with"""
_STOP_WORDS = frozenset(_STOP_WORD_TEXT.split())


@dataclass(frozen=True, slots=True)
class SimilarClaim:
    """An existing claim `id` that is similar to the new claim `to`. `score` is in [0, 1]."""

    to: str
    id: str
    wording: str
    score: float


def find_similar_claims(
    catalog: Catalog, new_statements: Mapping[str, str], *, excluded_id: str = ""
) -> list[SimilarClaim]:
    """Return the claims most similar to each of `new_statements`, which is keyed by claim id.

    The score is the cosine similarity of word stems, weighted by inverse document frequency.
    For many statements, candidates are selected by their rarest stems, so that the time is linear.
    """
    if not new_statements:
        return []
    statements = dict(_iter_statements(catalog))
    statements.pop(excluded_id, None)
    stems_by_id = {claim_id: _extract_stems(text) for claim_id, text in statements.items()}
    stem_counts = Counter(stem for stems in stems_by_id.values() for stem in stems)
    claim_count = len(statements)
    default_weight = math.log(2 + claim_count) ** 2
    squared_weights: dict[str, float] = defaultdict(lambda: default_weight)
    for stem, count in stem_counts.items():
        squared_weights[stem] = math.log(1 + (1 + claim_count) / (1 + count)) ** 2

    def compute_norm(stems: set[str]) -> float:
        return math.sqrt(sum(map(squared_weights.__getitem__, stems)))

    new_stems_by_id = {new_id: _extract_stems(text) for new_id, text in new_statements.items()}
    vocabulary = set().union(*new_stems_by_id.values())
    ids_by_stem: dict[str, list[str]] = defaultdict(list)
    for claim_id, stems in stems_by_id.items():
        for stem in stems & vocabulary:
            ids_by_stem[stem].append(claim_id)
    norms = {claim_id: compute_norm(stems) for claim_id, stems in stems_by_id.items()}
    max_step_count = max(_MAX_TOTAL_STEP_COUNT // len(new_statements), _MIN_STEP_COUNT)
    matches = []
    for new_id, stems in new_stems_by_id.items():
        norm, scores = compute_norm(stems), {}
        partial_scores: dict[str, float] = defaultdict(float)
        rarest_stems = sorted(stems, key=lambda stem: (len(ids_by_stem[stem]), stem))
        steps = ((stem, claim_id) for stem in rarest_stems for claim_id in ids_by_stem[stem])
        for stem, claim_id in islice(steps, max_step_count):
            partial_scores[claim_id] += squared_weights[stem] / norms[claim_id]
        for claim_id in heapq.nlargest(
            _CANDIDATE_COUNT, partial_scores, key=partial_scores.__getitem__
        ):
            product = math.fsum(map(squared_weights.__getitem__, stems & stems_by_id[claim_id]))
            scores[claim_id] = product / (norm * norms[claim_id])
        matches += [
            SimilarClaim(new_id, claim_id, statements[claim_id], round(scores[claim_id], 2))
            for claim_id in heapq.nlargest(MAX_MATCH_COUNT, scores, key=scores.__getitem__)
            if scores[claim_id] >= SIMILARITY_THRESHOLD
        ]
    return matches


def _iter_statements(catalog: Catalog) -> Iterator[tuple[str, str]]:
    for header in catalog.headers.values():
        if header.kind not in ("LIT", "NOTE"):
            yield header.id, header.statement
        yield from ((part.id, part.statement) for part in header.parts)


def _extract_stems(statement: str) -> set[str]:
    prefixes = set(_WORD_PREFIX.findall(statement.lower())) - _STOP_WORDS
    return {prefix.removesuffix("s")[:5] for prefix in prefixes}
