"""Embedding a text that is longer than its embedder reads: in parts, whose vectors are averaged."""

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from ledger.db.halfvec import unit

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# The places to cut at, best first: after a line, a sentence or a word.
BREAKS = (re.compile(r"\n"), re.compile(r"[.!?]\s|[\u3002\uff01\uff1f]"), re.compile(r"\s"))
PIECE = re.compile(r"[A-Za-z][a-z]{0,3}|\S")
BYTES_OF_A_TOKEN = 5


def most_tokens(text: str) -> int:
    """Errs high for the usual tokenisers, in which digits, marks and most scripts cost far more than English words."""
    size = len(text.encode())
    return max(len(PIECE.findall(text)) + (size - len(text)) // 3, size // BYTES_OF_A_TOKEN)


def halves(text: str) -> tuple[str, str]:
    """Cut at the best break in the middle third."""
    text = text.strip()
    middle, third = len(text) // 2, len(text) // 3
    for pattern in BREAKS:
        if ends := [each.end() for each in pattern.finditer(text, third, len(text) - third - 1)]:
            middle = min(ends, key=lambda end: abs(2 * end - len(text)))
            break
    return text[:middle].strip(), text[middle:].strip()


def split(text: str, fits: Callable[[str], bool]) -> list[str]:
    return [text] if fits(text) else [part for half in halves(text) for part in split(half, fits)]


def averaged(parts: Sequence[str], vectors: Sequence[Any]) -> "NDArray[np.float32]":
    """Each part counts by its length. A text of one part keeps its vector as it is."""
    import numpy as np

    rows = np.asarray(vectors, dtype=np.float32)
    if len(parts) == 1:
        return np.asarray(rows[0])
    return unit(np.asarray([len(each) for each in parts]) @ unit(rows)).astype(np.float32)
