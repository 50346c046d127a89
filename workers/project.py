"""Stores the facts, entities and documents that other writes have changed."""

from ledger.jobs.workers import Job

from .storing import StoringWorker


class Project(StoringWorker):
    def run(self, job: Job) -> None:
        job.session.seal()  # A stored FactVersion holds its ledger time.
        with job.finishing() as transaction:
            transaction.run(
                "select ledger_data.project(%s::bigint[], %s, %s)",
                job.records,
                self.surroundings.now(),
                max(job.job_nos),
            )
