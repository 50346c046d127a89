"""BM25 over a few texts, with the terms and formula of search. Extracts are made at each read, so no index has them."""

from collections import Counter
from collections.abc import Sequence

from ledger.text import words
from ledger.text.bm25 import bm25, rarity

# Latin letters get only English stems here, and stems miss some names. So words also match by how they start.
START_LENGTH = 6


def scores(query: str, texts: Sequence[str]) -> list[float]:
    wanted = _bag(query).keys()
    bags = [_bag(text) for text in texts]
    holding = Counter(term for bag in bags for term in wanted & bag.keys())
    mean_length = sum(bag.total() for bag in bags) / (len(bags) or 1)
    return [
        sum(
            bm25(rarity(holding[term], len(bags)), bag[term], bag.total(), mean_length)
            for term in sorted(wanted & bag.keys())
        )
        for bag in bags
    ]


def _bag(text: str) -> Counter[str]:
    starts = (f"{word[:START_LENGTH].casefold()}*" for word in words.split(text) if len(word) >= START_LENGTH)
    return Counter([*words.terms(text), *starts])
