"""The part of validation that needs a model: does each extracted claim's quote support it?"""

from ledger.extraction import support
from ledger.flows.processors import Context, model_obstacle
from ledger.jobs.routes import EXTRACTOR
from ledger.jobs.workers import Job, ModelWorker, Surroundings, Turn
from ledger.models.chat import Chat


class Check(ModelWorker):
    def __init__(self, name: str, surroundings: Surroundings) -> None:
        super().__init__(name, surroundings)
        self._local = support.local_checker(surroundings.settings)

    def obstacle(self, turn: Turn) -> str | None:
        return self._local.obstacle() if self._local else model_obstacle(EXTRACTOR, self.surroundings, turn)

    def run(self, job: Job) -> None:
        checker = self._local or support.ModelChecker(self._chat(job.turn))
        with job.session.transaction() as transaction:
            rows = transaction.rows("select * from ledger_data.claims_to_check(%s::bigint[])", job.records)
        verdicts = checker.check(job.session, [support.Statement.from_row(row) for row in rows]) if rows else []
        with job.finishing() as transaction:
            transaction.run(
                "select ledger_data.store_checks(%s::bigint[], %s::boolean[], %s)",
                *([row["claim_no"] for row in rows], verdicts, checker.name),
            )

    def _chat(self, turn: Turn) -> Chat:
        """A claim's text goes only to the model that has read it already."""
        return Context.of(EXTRACTOR, self.surroundings, turn).chat if turn.is_in_flow else self.surroundings.chat
