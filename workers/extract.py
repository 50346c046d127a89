"""Has the model read one chunk, and stores what it found as candidates."""

import json

from ledger.errors import UnusableReply
from ledger.extraction.extractor import Extractor, Ingestion, vocabulary_in_force
from ledger.extraction.findings import Chunk
from ledger.jobs import Job, ModelWorker


class Extract(ModelWorker):
    def run(self, job: Job) -> None:
        [chunk_no] = job.record_nos
        with job.session.transaction() as transaction:
            extractor = Extractor(self.surroundings.chat, vocabulary_in_force(transaction), Ingestion.of(job.settings))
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
                "select ledger_data.store_extraction(%s::bigint, %s, %s::jsonb, %s::jsonb, %s)",
                *(chunk_no, extractor.version, json.dumps(extractor.definition)),
                *(findings.as_json() if findings else None, failure is None),
            )
        if failure:
            raise UnusableReply(f"{rows[0]['document_id']}, from character {rows[0]['span_start']}: {failure}")
