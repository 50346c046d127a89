"""Keeps a vector for each chunk. The `embed` worker says for which models."""

from ledger.db import halfvec
from ledger.jobs.workers import FACT_WORKERS, Job, Surroundings, Worker
from ledger.models import embedding


class EmbedPassages(Worker):
    batch_size = 64
    lane = "embed"
    waits_for = (*FACT_WORKERS, "index")

    def __init__(self, name: str, surroundings: Surroundings) -> None:
        super().__init__(name, surroundings)
        self._model = embedding.model_name(surroundings.embedder)
        self.queue = f"embed_passages:{self._model}"

    def run(self, job: Job) -> None:
        with job.session.transaction() as transaction:
            rows = transaction.run(
                "select * from ledger_data.passages_to_embed(%s, %s::bigint[])", self._model, job.records
            ).all()
        vectors = embedding.embed(self.surroundings.embedder, [row.text for row in rows]) if rows else None
        with job.finishing() as transaction:
            transaction.run(
                "select ledger_data.store_passage_vectors(%s, %s::bigint[], %s::text[], %b)",
                *(self._model, job.records, [row.digest for row in rows], halfvec.array(transaction, vectors)),
            )
