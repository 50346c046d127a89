"""What the decay and expire workers share: both revisit the facts that time alone has changed."""

from ledger.db.database import Transaction
from ledger.jobs.workers import Job

from .refreshing import RefreshingWorker


class DueWorker(RefreshingWorker):
    def schedule(self) -> None:
        with self.surroundings.database.transaction() as transaction:
            transaction.run("select ledger_data.schedule_due(%s, %s)", self.queue, self.surroundings.now())

    def refresh(self, transaction: Transaction, job: Job) -> None:
        now = self.surroundings.now()
        transaction.run("select ledger_data.refresh(%s::bigint[], null, %s, %s)", job.records, now, self.name)
