"""How alike two names are."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from ledger.text import name_keys
from ledger.text.names import abbreviated, normalise

LONGEST_COMPARED = 500
NEAR_SPELLING = 0.8
NEAR_MEANING = 0.85
SHORTEST_WITH_A_SLIP = 5


class Likeness(NamedTuple):
    score: float
    basis: str


class Shape(NamedTuple):
    normal: str
    words: frozenset[str]
    in_order: str
    initials: str
    numbers: frozenset[str]


def likeness(name: str, other: str, similarity: float | None) -> Likeness | None:
    """Why a judge should look at a pair, if at all. `similarity` is that of their embeddings."""
    a, b = _shape(name[:LONGEST_COMPARED]), _shape(other[:LONGEST_COMPARED])
    if a.normal == b.normal:
        return Likeness(1, "same name")
    # Dates, versions and numbered things look alike, and would fill the queue.
    if a.numbers - b.numbers and b.numbers - a.numbers:
        return None
    alike = _similarity()
    spelling = max(alike(a.normal, b.normal), alike(a.in_order, b.in_order))
    score = max(spelling, similarity or 0)
    if spelling >= NEAR_SPELLING:
        return Likeness(score, "spelling")
    if a.words <= b.words or b.words <= a.words:
        return Likeness(score, "words")
    if a.normal == b.initials or b.normal == a.initials:
        return Likeness(score, "initials")
    return Likeness(score, "meaning") if score >= NEAR_MEANING else None


def _overlaps(query: str, names: Sequence[str]) -> list[float]:
    """The cosine of each name's trigrams with the query's. Those that many of these rivals share count for less."""
    wanted, found = _trigrams(query), [_trigrams(name) for name in names]
    counts = Counter(gram for grams in found for gram in grams)
    weights = {gram: math.log(1 + len(names) / (1 + counts[gram])) ** 2 for gram in wanted.union(counts)}

    def mass(grams: set[str]) -> float:
        return math.fsum(weights[gram] for gram in grams)

    return [mass(wanted & grams) / (math.sqrt(mass(wanted) * mass(grams)) or 1) for grams in found]


def spellings(query: str, names: Sequence[str]) -> list[float]:
    """How alike each name is spelt. One slip spoils most of a short name's trigrams, so there the letters count."""
    from rapidfuzz.distance import OSA

    typed = normalise(query[:LONGEST_COMPARED])
    may_have_a_slip = typed.isalpha() and len(typed) >= SHORTEST_WITH_A_SLIP
    return [
        max(overlap, 1 - 1 / len(typed))
        if may_have_a_slip and OSA.distance(typed, normalise(name[:LONGEST_COMPARED]), score_cutoff=1) <= 1
        else overlap
        for name, overlap in zip(names, _overlaps(query, names), strict=True)
    ]


@lru_cache(maxsize=20_000)
def _shape(name: str) -> Shape:
    normal = normalise(name)
    words = name_keys.words(abbreviated(normal))
    numbers = frozenset(re.findall(r"-?\d+(?:\S\d+)*", normal))
    return Shape(normal, frozenset(words), " ".join(sorted(words)), name_keys.initials(normal), numbers)


def _trigrams(name: str) -> set[str]:
    padded = [f" {word} " for word in name_keys.words(normalise(name[:LONGEST_COMPARED]))]
    return {word[n : n + 3] for word in padded for n in range(len(word) - 2)}


@cache
def _similarity() -> Callable[[str, str], float]:
    from rapidfuzz.distance import OSA

    return OSA.normalized_similarity
