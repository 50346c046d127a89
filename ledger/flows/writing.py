"""Processors that write what they are sent into the ledger."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ledger.db.database import Row, Transaction
from ledger.db.session import Session
from ledger.errors import LedgerError, Postponed
from ledger.flows import messages
from ledger.flows.processors import Context, Processor
from ledger.jobs.workers import Job
from ledger.records.results import Outcome
from ledger.writing.call import Numbered, WriteCall


class FlowWriteCall(WriteCall):
    """Writes in a job's own transaction, with the rights of its instance and not those of the worker."""

    def __init__(self, transaction: Transaction, context: Context) -> None:
        super().__init__(Session(context.session.database, context.instance.caller, transaction.connection))
        self._route = context.route.as_json()

    def send(
        self, transaction: Transaction, function: str, rows: Sequence[Row], hold_reverts: object = False, *_: object
    ) -> list[Outcome]:
        """Documents always go on by the processor's own route."""
        return super().send(transaction, "write_for_flow", rows, function, self._route, hold_reverts)


class WritingProcessor(Processor):
    batch_size = 1_000
    lane = "write"

    def write(self, call: WriteCall, given: Iterable[Numbered]) -> Iterable[Outcome]:
        raise NotImplementedError

    def handle(self, job: Job, context: Context) -> None:
        with job.session.transaction() as transaction:
            # In the order of sending: a message may cite a document, or correct a message, that came just before.
            barrier = transaction.value(
                "select min(ledger_data.first_unfinished(%s, queue, %s::bigint[])) from unnest(%s::text[]) queue",
                *(job.turn.flow_id, job.job_nos, ["pdf-decoder", job.queue]),
            )
            due = {number for number in job.job_nos if barrier is None or number < barrier}
            # A message's number is its job's, unless it is a stored record.
            given = [each for each in messages.read(transaction, job.queue, job.records) if each.number in due]
            outcomes = self.write(FlowWriteCall(transaction, context), enumerate(each.body for each in given))
            refusals = {given[each.line].number: each for each in outcomes if each.status == "refused"}
            replace(job, job_nos=sorted(due - set(refusals))).finish(transaction)
        if len(due) < len(job.job_nos):
            raise Postponed("messages that were sent before them are still to be handled.")
        # Those that were refused stay, and are tried again alone.
        for refusal in refusals.values():
            raise LedgerError(": ".join(filter(None, [refusal.field, refusal.reason])))
