"""Keeps a vector for each name in the index. The `embed` worker says for which models."""

from ledger.db import halfvec
from ledger.db.database import as_numbers
from ledger.entities.vector_keys import vector_keys
from ledger.jobs.workers import FACT_WORKERS, Job, Surroundings, Worker
from ledger.models import embedding


class EmbedNames(Worker):
    batch_size = 256
    lane = "embed"
    waits_for = (*FACT_WORKERS, "names")

    def __init__(self, name: str, surroundings: Surroundings) -> None:
        super().__init__(name, surroundings)
        self._model = embedding.model_name(surroundings.embedder)
        self.queue = f"embed_names:{self._model}"

    def run(self, job: Job) -> None:
        with job.session.transaction() as transaction:
            rows = transaction.run(
                "select * from ledger_data.names_to_embed(%s, %s::bigint[])", self._model, job.records
            ).all()
        found = embedding.embed_most(self.surroundings.embedder, [row.name for row in rows])
        rows = [row for row in rows if row.name in found.vectors]
        vectors = found.matrix([row.name for row in rows])
        with job.finishing_unless(found.error) as transaction:
            if vectors is None:
                return
            transaction.run(
                "select ledger_data.store_name_vectors(%s, %s::bigint[], %s::bigint[], %b)",
                self._model,
                as_numbers(row.name_no for row in rows),
                as_numbers(key for each in vector_keys(self._model, vectors) for key in each),
                halfvec.array(transaction, vectors),
            )
