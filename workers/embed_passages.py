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
        found = embedding.embed_most(self.surroundings.embedder, [row.text for row in rows])
        ready = [row for row in rows if row.text in found.vectors]
        with job.finishing_unless(found.error) as transaction:
            chunk_nos = job.records
            if found.error:
                # The chunks that lack a vector stay with this job. Passed on, they would be queued anew.
                chunk_nos = transaction.value(
                    "select array(select n from unnest(%s::bigint[]) n where not exists ("
                    " select from ledger_data.passages_to_embed(%s, array[n]) where digest <> all(%s::text[])))::text",
                    *(job.records, self._model, [row.digest for row in ready]),
                )
            transaction.run(
                "select ledger_data.store_passage_vectors(%s, %s::bigint[], %s::text[], %b)",
                *(self._model, chunk_nos, [row.digest for row in ready]),
                halfvec.array(transaction, found.matrix([row.text for row in ready])),
            )
