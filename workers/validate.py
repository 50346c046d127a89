"""Holds claims to withdrawals, reviews and the vocabulary, and finds the claims that other changes affect."""

from ledger.jobs.workers import Job, Worker


class Validate(Worker):
    lane = "decide"
    waits_for = ()

    def run(self, job: Job) -> None:
        with job.finishing() as transaction:
            transaction.run("select ledger_data.validate(%s::bigint[])", job.records)
