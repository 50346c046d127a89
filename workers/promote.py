"""Accepts the claims whose FactVersion has enough support, and returns those that lost it to candidate."""

from ledger.jobs.workers import Job, Worker


class Promote(Worker):
    lane = "decide"
    waits_for = ()

    def run(self, job: Job) -> None:
        with job.finishing() as transaction:
            transaction.run("select ledger_data.promote(%s::bigint[])", job.records)
