"""What the decay and expire workers share: both store again the facts that time alone has changed."""

from ledger.jobs.workers import Job

from .storing import StoringWorker


class DueWorker(StoringWorker):
    def schedule(self) -> None:
        with self.surroundings.database.transaction() as transaction:
            transaction.run("select ledger_data.schedule_due(%s, %s)", self.queue, self.surroundings.now())

    def run(self, job: Job) -> None:
        with job.finishing() as transaction:
            transaction.run(
                "select ledger_data.refresh(%s::bigint[], %s, %s)", job.records, self.surroundings.now(), self.name
            )
