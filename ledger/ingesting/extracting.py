"""The job that has a model read one chunk, or a few messages, and stores what it found as candidates."""

import json
from collections.abc import Iterator, Mapping, Sequence

from ledger.db.database import Transaction
from ledger.db.session import Session
from ledger.errors import InvalidInput, Postponed, Refused, UnusableReply
from ledger.extraction import conversations
from ledger.extraction.conversations import MessageInContext
from ledger.extraction.extractor import Extractor, Ingestion, vocabulary_in_force
from ledger.extraction.findings import Chunk, Findings
from ledger.extraction.transcripts import MessagePart, Transcript
from ledger.jobs.routes import Route
from ledger.jobs.workers import Job
from ledger.models.chat import Chat
from ledger.records import times


def run(job: Job, chat: Chat) -> None:
    """Outside any flow, with the settings that `ingest` gave the job."""
    try:
        extract(job, chat, Ingestion.of(job.settings or {}).gleanings, Route([]))
    except InvalidInput as error:
        raise Refused(str(error)) from None  # Trying again would change nothing.


def extract(job: Job, chat: Chat, gleanings: int, route: Route) -> None:
    with job.session.transaction() as transaction:
        # The version names how these chunks were cut, even if the settings have since been given another size.
        cut_with = transaction.value(
            "select min(chunking::text)::jsonb from ledger_data.present() r, unnest(%s::bigint[]) n,"
            " ledger_data.chunking_of(r, n)",
            job.records,
        )
        ingestion = Ingestion(chunking=cut_with, gleanings=gleanings)
        extractor = Extractor(chat, vocabulary_in_force(transaction), ingestion)
        chunks = [chunk for n in job.record_nos for chunk in _unread(transaction, n, extractor.version)]
        messages = conversations.messages_among(transaction, (chunk.document_id for chunk in chunks))
        messages = conversations.with_speakers(transaction, messages)

    reading = Reading(job.session, extractor)
    parts = [MessagePart(chunk, messages[chunk.document_id]) for chunk in chunks if chunk.document_id in messages]
    reading.read_messages(sorted(parts, key=lambda part: (part.message.number, part.chunk.chunk_no)))
    for chunk in chunks:
        if chunk.document_id not in messages:
            reading.read(chunk)

    # What was found is kept, even the rounds before a gleaning that failed. The job stays as a failure for the rest.
    with job.session.transaction() if reading.failures else job.finishing() as transaction:
        _require_same_turns(transaction, messages)
        for chunk_no in sorted(job.record_nos):
            findings = reading.found.get(chunk_no)
            transaction.run(
                "select ledger_data.store_extraction(%s::bigint, %s, %s::jsonb, %s::jsonb, %s, %s::jsonb)",
                *(chunk_no, extractor.version, json.dumps(extractor.definition)),
                *(findings and findings.as_json(), chunk_no not in reading.failures, route.as_json()),
            )
    for chunk in chunks:
        if failure := reading.failures.get(chunk.chunk_no):
            raise UnusableReply(f"{chunk.document_id}, from character {chunk.span_start}: {failure}")


def _require_same_turns(transaction: Transaction, messages: Mapping[str, MessageInContext]) -> None:
    """What was found may have the words of a turn that was withdrawn while the model was reading."""
    shown = {turn.document_id for each in messages.values() for turn in each.earlier}
    if shown and not transaction.value("select ledger_data.hold_turns(%s::text[])", sorted(shown)):
        raise Postponed("an earlier message was withdrawn meanwhile, so these are read again without it.")


def _unread(transaction: Transaction, chunk_no: int, version: str) -> Iterator[Chunk]:
    for row in transaction.rows("select * from ledger_data.chunk_to_extract(%s::bigint, %s)", chunk_no, version):
        row["published_at"] = times.local(row["published_at"], row.pop("utc_offset"))
        yield Chunk(**row)


class Reading:
    """What came of each chunk of a job, by its number."""

    def __init__(self, session: Session, extractor: Extractor) -> None:
        self._session = session
        self._extractor = extractor
        self.found: dict[int | None, Findings] = {}
        self.failures: dict[int | None, UnusableReply] = {}

    def read(self, chunk: Chunk) -> None:
        try:
            self._note(chunk, *self._extractor.extract(self._session, chunk))
        except UnusableReply as error:
            self.failures[chunk.chunk_no] = error

    def read_messages(self, parts: Sequence[MessagePart]) -> None:
        for batch in conversations.batches(parts, lambda part: len(part.chunk.text)):
            for part, error in conversations.piecemeal(batch, self._ask, lambda part: len(part.message.earlier)):
                self.failures[part.chunk.chunk_no] = error

    def _ask(self, parts: Sequence[MessagePart], turns: int) -> None:
        transcript = Transcript([MessagePart(chunk, message.with_turns(turns)) for chunk, message in parts])
        found, failure = self._extractor.extract_messages(self._session, transcript)
        for part, findings in zip(parts, found, strict=True):
            self._note(part.chunk, findings, failure)

    def _note(self, chunk: Chunk, findings: Findings, failure: UnusableReply | None) -> None:
        self.found[chunk.chunk_no] = findings
        if failure:
            self.failures[chunk.chunk_no] = failure
