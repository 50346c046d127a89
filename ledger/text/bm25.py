"""The formula by which texts are scored against keywords."""

import math
from typing import Any

K1, B = 1.2, 0.75


def rarity(holding: int, items: int) -> float:
    """Scaled so that a term of one item has about 1."""
    return math.log(1 + (items - holding + 0.5) / (holding + 0.5)) / math.log(1 + items)


def bm25(rarity: float, frequency: Any, length: Any, mean_length: float) -> Any:
    """One term's part of a score. It takes numbers or arrays."""
    return rarity * (K1 + 1) * frequency / (frequency + K1 * (1 - B) + K1 * B / mean_length * length)
