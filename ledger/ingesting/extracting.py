"""The job that has a model read one chunk, and stores what it found as candidates."""

import json

from ledger.errors import InvalidInput, Refused, UnusableReply
from ledger.extraction.extractor import Extractor, Ingestion, vocabulary_in_force
from ledger.extraction.findings import Chunk
from ledger.jobs.routes import Route
from ledger.jobs.workers import Job
from ledger.models.chat import Chat


def run(job: Job, chat: Chat) -> None:
    """Outside any flow, with the settings that `ingest` gave the job."""
    try:
        extract(job, chat, Ingestion.of(job.settings or {}).gleanings, Route([]))
    except InvalidInput as error:
        raise Refused(str(error)) from None  # Trying again would change nothing.


def extract(job: Job, chat: Chat, gleanings: int, route: Route) -> None:
    [chunk_no] = job.record_nos
    with job.session.transaction() as transaction:
        # The version names how this chunk was cut, even if the settings have since been given another size.
        cut_with = transaction.value(
            "select chunking from ledger_data.present() r, ledger_data.chunking_of(r, %s::bigint)", chunk_no
        )
        ingestion = Ingestion(chunking=cut_with, gleanings=gleanings)
        extractor = Extractor(chat, vocabulary_in_force(transaction), ingestion)
        rows = transaction.rows(
            "select * from ledger_data.chunk_to_extract(%s::bigint, %s)", chunk_no, extractor.version
        )
    findings = failure = None
    if rows:
        try:
            findings, failure = extractor.extract(job.session, Chunk(**rows[0]))
        except UnusableReply as error:
            failure = error

    # If a gleaning round failed, the rounds before it are kept, and the job stays as a failure.
    with job.session.transaction() if failure else job.finishing() as transaction:
        transaction.run(
            "select ledger_data.store_extraction(%s::bigint, %s, %s::jsonb, %s::jsonb, %s, %s::jsonb)",
            *(chunk_no, extractor.version, json.dumps(extractor.definition)),
            *(findings.as_json() if findings else None, failure is None, route.as_json()),
        )
    if failure:
        raise UnusableReply(f"{rows[0]['document_id']}, from character {rows[0]['span_start']}: {failure}")
