"""Keeps a vector for each accepted value of each fact, and sees a change of model through."""

from datetime import datetime

from ledger.db import halfvec
from ledger.db.database import TEXTS, as_texts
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
        [changes] = job.session.rows(
            "select mark, to_json(claim_nos) as claim_nos, to_json(sentences) as sentences"
            " from ledger_data.vector_changes(%s, %s::bigint[])",
            *(self._model, job.records),
        )
        wanted = list(zip(changes["claim_nos"], changes["sentences"], strict=True))
        # No transaction is open during the model call.
        found = embedding.embed_most(self.surroundings.embedder, [text for _, text in wanted if text is not None])
        ready = [(number, text) for number, text in wanted if text is None or text in found.vectors]
        if found.error and not ready:
            raise found.error
        claim_nos = "{" + ",".join(str(number) for number, _ in ready) + "}"
        sentences = [text for _, text in ready if text is not None]
        with job.finishing_unless(found.error) as transaction:
            transaction.run(
                f"select ledger_data.store_vectors(%s, %s::bigint[], %s, %s::bigint[], {TEXTS}, %b)",
                *(self._model, job.records, changes["mark"], claim_nos, as_texts(sentences)),
                halfvec.array(transaction, found.matrix(sentences)),
            )
