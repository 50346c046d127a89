"""Sending embeddings to pgvector, as unit vectors in half precision. A cosine changes by less than 0.001."""

import struct
from dataclasses import dataclass
from typing import TYPE_CHECKING

import psycopg
from psycopg.adapt import Dumper
from pydantic_core import to_json

from ledger.db.database import Transaction

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# The server takes an array's element type from the function, and checks the one that is sent only if it is built in.
NOT_BUILT_IN = 16_384


def literal(vector: "NDArray[np.float32]") -> str:
    """For a parameter of type halfvec."""
    return to_json(_unit(vector).round(6).tolist()).decode()


def array(transaction: Transaction, vectors: "NDArray[np.float32] | None") -> object:
    """For a parameter of type halfvec[]. It goes in binary: as text, sending would take longer than computing."""
    transaction.driver.adapters.register_dumper(_Array, _ArrayDumper)
    return None if vectors is None else _Array(vectors)


def _unit(vectors: "NDArray[np.float32]") -> "NDArray[np.float64]":
    """Half precision has too small a range for an embedder's own scale."""
    import numpy as np

    wide = vectors.astype(np.float64)
    lengths = np.linalg.norm(wide, axis=-1, keepdims=True)
    return wide / np.where(lengths > 0, lengths, 1)


@dataclass(frozen=True)
class _Array:
    vectors: "NDArray[np.float32]"


class _ArrayDumper(Dumper):
    format = psycopg.pq.Format.BINARY

    def dump(self, obj: _Array) -> bytes:
        import numpy as np

        count, width = obj.vectors.shape
        items = np.zeros(count, [("bytes", ">i4"), ("width", ">i2"), ("unused", ">i2"), ("values", ">f2", (width,))])
        items["bytes"], items["width"], items["values"] = 4 + 2 * width, width, _unit(obj.vectors)
        # One dimension, no nulls, the element type, and that dimension's size and lower bound.
        return struct.pack(">5i", 1, 0, NOT_BUILT_IN, count, 1) + items.tobytes()
