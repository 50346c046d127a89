"""Keeps a vector for each accepted value of each fact, and sees a change of model through."""

import struct
from dataclasses import dataclass
from datetime import datetime

import numpy as np
import psycopg
from numpy.typing import NDArray
from psycopg.adapt import Dumper

from ledger import embedding
from ledger.database import Transaction
from ledger.jobs import Job, Surroundings, Worker

REAL = psycopg.postgres.types["float4"]


@dataclass(frozen=True)
class Numbers:
    values: NDArray[np.float32]


class NumbersDumper(Dumper):
    """Sends a matrix as one binary `real[]`. As text, the numbers would take longer to send than to compute."""

    format = psycopg.pq.Format.BINARY
    oid = REAL.array_oid

    def dump(self, obj: Numbers) -> bytes:
        items = np.empty(obj.values.size, dtype=[("length", ">i4"), ("value", ">f4")])
        items["length"], items["value"] = 4, obj.values.ravel()
        # One dimension, no nulls, the element type, and that dimension's size and lower bound.
        return struct.pack(">5i", 1, 0, REAL.oid, items.size, 1) + items.tobytes()


def register_numbers(transaction: Transaction) -> None:
    driver = transaction.connection.connection.driver_connection
    assert isinstance(driver, psycopg.Connection)
    driver.adapters.register_dumper(Numbers, NumbersDumper)


class Embed(Worker):
    batch_size = 256
    lane = "embed"

    def __init__(self, name: str, surroundings: Surroundings) -> None:
        super().__init__(name, surroundings)
        self._model = embedding.model_name(surroundings.embedder)
        # Each model has its own queue, so workers with different models leave no gaps in each other's vectors.
        self.queue = f"embed:{self._model}"
        self._started: datetime | None = None

    def schedule(self) -> None:
        with self.surroundings.database.transaction() as transaction:
            self._started = self._started or transaction.value("select clock_timestamp()")
            new = transaction.column("select * from ledger_data.tenants_without(%s, %s)", self._model, self._started)
            done = transaction.column("select * from ledger_data.tenants_backfilled(%s)", self._model)
        self.surroundings.run_in_each(new, "select ledger_data.add_embedder(%s)", self._model)
        self.surroundings.run_in_each([*new, *done], "select ledger_data.switch_embedder(%s)", self._model)

    def run(self, job: Job) -> None:
        with job.session.transaction() as transaction:
            sentences = transaction.column(
                "select * from ledger_data.missing_vectors(%s, %s::bigint[])", self._model, job.records
            )
        # No transaction is open during the model call.
        parts = [
            embedding.embed(self.surroundings.embedder, sentences[start : start + self.batch_size])
            for start in range(0, len(sentences), self.batch_size)
        ]
        with job.finishing() as transaction:
            register_numbers(transaction)
            transaction.run(
                "select ledger_data.store_vectors(%s, %s::bigint[], %s::text[], %s::real[])",
                self._model,
                job.records,
                sentences,
                Numbers(np.concatenate(parts)) if parts else None,
            )
