"""What the decay and expire workers share: both revisit the facts that time alone has changed."""

from ledger.jobs import Job, Worker


class DueWorker(Worker):
    lane = "project"
    waits_for = ()

    def schedule(self) -> None:
        with self.surroundings.database.transaction() as transaction:
            transaction.run("select ledger_data.schedule_due(%s, %s)", self.queue, self.surroundings.now())

    def run(self, job: Job) -> None:
        with job.finishing() as transaction:
            transaction.run(
                "select ledger_data.refresh(%s::bigint[], null, %s, %s)",
                job.records,
                self.surroundings.now(),
                self.name,
            )
