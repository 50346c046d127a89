"""Keeps a vector for what each event states, and sees a change of model through."""

from datetime import datetime

from ledger.db import halfvec
from ledger.jobs.workers import Job, Surroundings, Worker
from ledger.models import embedding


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
        rows = job.session.rows(
            "select * from ledger_data.statements_to_embed(%s, %s::bigint[])", self._model, job.records
        )
        # No transaction is open during the model call.
        found = embedding.embed_most(self.surroundings.embedder, [row["text"] for row in rows])
        ready = [row for row in rows if row["text"] in found.vectors]
        with job.finishing_unless(found.error) as transaction:
            transaction.run(
                "select ledger_data.store_event_vectors(%s, %s::bigint[], %b)",
                *(self._model, [row["claim_no"] for row in ready]),
                halfvec.array(transaction, found.matrix([row["text"] for row in ready])),
            )
