"""Has the model write the chosen summaries under one top community. As one job, no child is paid for twice."""

import time

from ledger.communities.summarising import Summariser
from ledger.db.database import Transaction
from ledger.errors import NotNow
from ledger.jobs.routes import EXTRACTOR
from ledger.jobs.workers import Job, ModelWorker

# A long job is given back between calls, so that a signal or another tenant does not wait for all of it.
SECONDS_A_TURN = 20


class Summarise(ModelWorker):
    # While claims are still being extracted, a summary would be behind as soon as it was paid for.
    waits_for = (EXTRACTOR, "check", "validate", "promote", "project", "graph", "communities")

    def run(self, job: Job) -> None:
        around = self.surroundings
        summariser = Summariser(
            job.session, job.audience_no, around.chat, around.settings.summary_context, around.now()
        )
        turn_ends = time.monotonic() + SECONDS_A_TURN
        with job.session.transaction() as transaction:
            due = self._due(transaction, job)
        for community_no in due:
            for _ in summariser.steps(community_no):
                # After an unusable reply it goes on, since a new turn would pay for that reply again.
                if time.monotonic() > turn_ends and not summariser.failures:
                    raise NotNow("The job's turn is over.")
        for failure in summariser.failures.values():
            raise failure
        with job.finishing() as transaction:
            # No second job was queued for a change that came while this one ran.
            if self._due(transaction, job):
                raise NotNow("The community changed meanwhile.")

    def _due(self, transaction: Transaction, job: Job) -> list[int]:
        return transaction.column(
            "select community_no from ledger_data.summaries_due(%s, %s, null, %s)",
            *(job.audience_no, job.record_nos[0], self.surroundings.now()),
        )
