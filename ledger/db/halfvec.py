"""Sending embeddings to pgvector, as unit vectors in half precision. A cosine changes by less than 0.001.

numpy and pgvector are imported on first use, since most commands send no vector.
"""

from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from psycopg import ProgrammingError
from psycopg.adapt import Dumper, PyFormat
from psycopg.pq import Format
from psycopg.types import TypeInfo

from ledger.db.database import Transaction

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from pgvector import HalfVector

# pgvector's `register_vector` looks on the search path, which need not hold the extension's schema.
TYPE = """
    select t.typname, t.oid, t.typarray from pg_catalog.pg_type t
    join pg_catalog.pg_extension e on e.extnamespace = t.typnamespace
    where e.extname = 'vector' and t.typname = 'halfvec'
"""


@dataclass(frozen=True)
class _Query:
    data: bytes


class _QueryDumper(Dumper):
    """It names no type, so the server takes the parameter's own."""

    format = Format.BINARY

    def dump(self, obj: _Query) -> bytes:
        return obj.data


def one(transaction: Transaction, vector: "NDArray[np.float32] | None") -> object:
    """For a parameter of type halfvec."""
    from pgvector import HalfVector

    if vector is None:
        return None
    adapters = transaction.driver.adapters
    try:
        adapters.get_dumper(_Query, PyFormat.AUTO)
    except ProgrammingError:
        adapters.register_dumper(_Query, _QueryDumper)
    return _Query(HalfVector(unit(vector)).to_binary())


def as_text(vector: "NDArray[np.float32]") -> str:
    from pgvector import HalfVector

    return HalfVector(unit(vector)).to_text()


def array(transaction: Transaction, vectors: "NDArray[np.float32] | None") -> "list[HalfVector] | None":
    """For a parameter of type halfvec[]. Write it as `%b`: as text, sending would take longer than computing."""
    from pgvector import HalfVector

    if vectors is None:
        return None
    info = TypeInfo(*transaction.run(TYPE).one())
    # Only a dumper: with pgvector's loaders too, a query's result would depend on which connection it got.
    transaction.driver.adapters.types.add(info)
    transaction.driver.adapters.register_dumper(HalfVector, _dumper(info.oid))
    return [HalfVector(each) for each in unit(vectors)]


@cache
def _dumper(oid: int) -> type[Dumper]:
    """One class for each type id, because psycopg never forgets a class that it was given."""
    from pgvector.psycopg.halfvec import HalfVectorBinaryDumper

    return type("HalfvecDumper", (HalfVectorBinaryDumper,), {"oid": oid})


def unit(vectors: "NDArray[np.float32]") -> "NDArray[np.float64]":
    """Half precision has too small a range for an embedder's own scale."""
    import numpy as np

    wide = vectors.astype(np.float64)
    lengths = np.linalg.norm(wide, axis=-1, keepdims=True)
    return wide / np.where(lengths > 0, lengths, 1)
