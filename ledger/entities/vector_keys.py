"""The keys that a name's vector is filed under, so that names of like meaning are compared."""

import hashlib
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ledger.text.name_keys import key

TREES = 6  # Each is an index of name_vectors.
SIGNATURE_BITS = 32


def vector_keys(model: str, vectors: NDArray[np.float32]) -> list[list[int]]:
    """An LSH forest: each bit says on which side of a plane a vector lies, so near vectors sort near each other.

    A key's upper half names the model and the tree. Unlike buckets of a fixed width, it needs no tuning as names grow.
    """
    # Not `@`: that wakes OpenBLAS's threads, which then spin for longer than all of this takes.
    heights = np.einsum("vd,dp->vp", vectors, _planes(vectors.shape[1]))
    sides = (heights > 0).reshape(len(vectors), TREES, SIGNATURE_BITS)
    signatures = sides @ (1 << np.arange(SIGNATURE_BITS, dtype=np.int64))
    trees = np.array([key("tree", model, str(n)) >> SIGNATURE_BITS << SIGNATURE_BITS for n in range(TREES)])
    found: list[list[int]] = (trees | signatures).tolist()
    return found


@lru_cache(maxsize=4)
def _planes(dimensions: int) -> NDArray[np.float32]:
    """From a hash, since numpy's generators may change between versions."""
    noise = hashlib.shake_128(b"planes").digest(dimensions * TREES * SIGNATURE_BITS)
    return (np.frombuffer(noise, np.uint8).astype(np.float32) - np.float32(127.5)).reshape(dimensions, -1)
