"""Keeps a vector for each accepted value of each fact, and sees a change of model through."""

from datetime import datetime

import numpy as np

from ledger.db import halfvec
from ledger.db.database import TEXTS, as_texts
from ledger.jobs.workers import Job, Surroundings, Worker
from ledger.models import embedding

TEXTS_OF_A_CALL = 256


class Embed(Worker):
    batch_size = 1_000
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
        [changes] = job.session.rows(
            "select mark, claim_nos::text, to_json(sentences) as sentences"
            " from ledger_data.vector_changes(%s, %s::bigint[])",
            *(self._model, job.records),
        )
        sentences = [each for each in changes["sentences"] if each is not None]
        places = {sentence: place for place, sentence in enumerate(dict.fromkeys(sentences))}
        texts = list(places)
        # No transaction is open during the model call.
        parts = [
            embedding.embed(self.surroundings.embedder, texts[start : start + TEXTS_OF_A_CALL])
            for start in range(0, len(texts), TEXTS_OF_A_CALL)
        ]
        vectors = np.concatenate(parts)[[places[each] for each in sentences]] if parts else None
        with job.finishing() as transaction:
            transaction.run(
                f"select ledger_data.store_vectors(%s, %s::bigint[], %s, %s::bigint[], {TEXTS}, %b)",
                *(self._model, job.records, changes["mark"], changes["claim_nos"], as_texts(sentences)),
                halfvec.array(transaction, vectors),
            )
