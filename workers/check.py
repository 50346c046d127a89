"""The part of validation that needs a model: does each extracted claim's quote support it?"""

from ledger.extraction import support
from ledger.jobs import Job, ModelWorker, Surroundings


class Check(ModelWorker):
    def __init__(self, name: str, surroundings: Surroundings) -> None:
        super().__init__(name, surroundings)
        self._checker = support.from_settings(surroundings.settings, surroundings.chat)

    def obstacle(self) -> str | None:
        return self._checker.obstacle()

    def run(self, job: Job) -> None:
        with job.session.transaction() as transaction:
            rows = transaction.rows("select * from ledger_data.claims_to_check(%s::bigint[])", job.records)
        verdicts = self._checker.check(job.session, [support.Statement.from_row(row) for row in rows]) if rows else []
        with job.finishing() as transaction:
            transaction.run(
                "select ledger_data.store_checks(%s::bigint[], %s::boolean[], %s)",
                *([row["claim_no"] for row in rows], verdicts, self._checker.name),
            )
