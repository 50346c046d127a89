"""The keys that a name is filed under, so that only names which share one are ever compared."""

import hashlib
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING

from ledger.text.names import normalise

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# Raise this when any name would get other keys. The workers then file every name again.
VERSION = 1
MOST_WORDS = 16
STEM = 4
TREES = 6
SIGNATURE_BITS = 32
# Thai, Lao, Burmese, Khmer, kana and Han are written without spaces.
UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")


def key(*parts: str) -> int:
    return int.from_bytes(hashlib.blake2b("\0".join(parts).encode(), digest_size=8).digest(), signed=True)


def words(normal: str) -> list[str]:
    """Of a normalised name. Where a script has no spaces, pairs of characters stand in."""
    found = []
    for word in normal.replace("/", " ").split():
        found += [word[n : n + 2] for n in range(len(word) - 1)] if len(word) > 2 and UNSPACED.search(word) else [word]
    return found


def initials(normal: str) -> str:
    """Short words are left out of most acronyms."""
    letters = "".join(word[0] for word in normal.split() if len(word) > 3)
    return letters if len(letters) > 1 else ""


def name_key(name: str, kind: str | None) -> int:
    return key("name", (kind or "").casefold(), normalise(name))


def identifier_keys(identifiers: Mapping[str, str], kind: str | None) -> set[int]:
    return {key("id", (kind or "").casefold(), scheme, value.strip()) for scheme, value in identifiers.items()}


def loose_keys(name: str) -> list[int]:
    """One slip in a long word leaves its start or its end whole. The whole name serves if its words are common."""
    normal = normalise(name)
    parts = words(normal)[:MOST_WORDS]
    texts = {
        "".join(sorted(parts)),
        *(word[:STEM] for word in parts),
        *("-" + word[-STEM:] for word in parts if len(word) > STEM),
    }
    if acronym := initials(normal):
        texts.add(acronym[:STEM])
    return sorted(key("word", text) for text in texts)


def vector_keys(model: str, vectors: "NDArray[np.float32]") -> list[list[int]]:
    """An LSH forest: each bit says on which side of a plane a vector lies, so near vectors sort near each other.

    A key's upper half names the model and the tree. Unlike buckets of a fixed width, it needs no tuning as names grow.
    """
    import numpy as np

    sides = (vectors @ _planes(vectors.shape[1]) > 0).reshape(len(vectors), TREES, SIGNATURE_BITS)
    signatures = sides @ (1 << np.arange(SIGNATURE_BITS, dtype=np.int64))
    trees = np.array([key("tree", model, str(n)) >> SIGNATURE_BITS << SIGNATURE_BITS for n in range(TREES)])
    found: list[list[int]] = (trees | signatures).tolist()
    return found


@lru_cache(maxsize=4)
def _planes(dimensions: int) -> "NDArray[np.float32]":
    """From a hash, since numpy's generators may change between versions."""
    import numpy as np

    noise = hashlib.shake_128(b"planes").digest(dimensions * TREES * SIGNATURE_BITS)
    return (np.frombuffer(noise, np.uint8).astype(np.float32) - np.float32(127.5)).reshape(dimensions, -1)
