"""Has the model read one chunk, and stores what it found as candidates."""

import json

from ledger.database import Transaction
from ledger.extraction.extractor import Extractor, Ingestion, vocabulary_in_force
from ledger.extraction.findings import Chunk, Findings
from ledger.jobs import Job, ModelWorker


class Extract(ModelWorker):
    def run(self, job: Job) -> None:
        [chunk_no] = job.record_nos
        with job.session.transaction() as transaction:
            extractor = Extractor(self.surroundings.chat, vocabulary_in_force(transaction), Ingestion.of(job.settings))
            rows = transaction.rows(
                "select * from ledger_data.chunk_to_extract(%s::bigint, %s)", chunk_no, extractor.version
            )
        findings, failure = extractor.extract(job.session, Chunk(**rows[0])) if rows else (None, None)

        def store(transaction: Transaction, findings: Findings | None) -> None:
            transaction.run(
                "select ledger_data.store_extraction(%s::bigint, %s, %s::jsonb, %s::jsonb, %s)",
                *(chunk_no, extractor.version, json.dumps(extractor.definition)),
                *(findings.as_json() if findings else None, failure is None),
            )

        # If a gleaning round failed, the rounds before it are kept, and the job stays as a failure.
        with job.session.transaction() if failure else job.finishing() as transaction:
            store(transaction, findings)
        if failure:
            raise failure
