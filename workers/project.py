"""Keeps each audience's stored facts and AGE graph in line with the claims."""

from ledger.jobs import Job, Worker


class Project(Worker):
    lane = "project"
    waits_for = ()

    def schedule(self) -> None:
        with self.surroundings.database.transaction() as transaction:
            transaction.run("select ledger_data.schedule_graphs()")

    def run(self, job: Job) -> None:
        with job.finishing() as transaction:
            transaction.run(
                "select ledger_data.project(%s::bigint[], %s, %s)",
                job.records,
                job.audience_no,
                self.surroundings.now(),
            )
