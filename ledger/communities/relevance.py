"""BM25 over a few texts in memory. Extracts are made at each read, so no index could hold them."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from ledger.text.chunking import UNSPACED

SATURATION, LENGTH_WEIGHT = 1.2, 0.75
# Chinese and Japanese have no spaces, so each of their characters counts as a word.
WORD = re.compile(rf"(?=\w){UNSPACED}|(?:(?!{UNSPACED})[^\W_])+")
# Cutting words short stands in for stemming, in any language.
STEM_LENGTH = 6


def scores(query: str, texts: Sequence[str]) -> list[float]:
    bags = [_words(text) for text in texts]
    usual_length = max(1, sum(bag.total() for bag in bags)) / max(1, len(bags))
    holding = Counter(word for bag in bags for word in bag)
    rarity = {
        word: math.log(1 + (len(bags) - holding[word] + 0.5) / (holding[word] + 0.5))
        for word in _words(query)
        if word in holding
    }

    def score(bag: Counter[str]) -> float:
        damping = SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * bag.total() / usual_length)
        return sum(weight * bag[word] / (bag[word] + damping) for word, weight in rarity.items())

    return [score(bag) for bag in bags]


def _words(text: str) -> Counter[str]:
    words = WORD.findall(unicodedata.normalize("NFKC", text).casefold())
    return Counter([*words, *(f"{word[:STEM_LENGTH]}*" for word in words if len(word) >= STEM_LENGTH)])
