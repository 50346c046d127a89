"""Keeps each audience's stored facts and AGE graph in line with the claims."""

from ledger.db.database import Transaction
from ledger.jobs.workers import Job

from .refreshing import RefreshingWorker


class Project(RefreshingWorker):
    def schedule(self) -> None:
        with self.surroundings.database.transaction() as transaction:
            transaction.run("select ledger_data.schedule_graphs()")

    def refresh(self, transaction: Transaction, job: Job) -> None:
        transaction.run(
            "select ledger_data.project(%s::bigint[], %s, %s, %s)",
            *(job.records, job.audience_no, self.surroundings.now(), max(job.job_nos)),
        )
