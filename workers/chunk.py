"""Cuts revisions into chunks, and queues those of ingested documents for extraction."""

import json

from ledger import chunking
from ledger.extraction.extractor import Ingestion
from ledger.jobs import Job, Worker


class Chunk(Worker):
    batch_size = 500
    lane = "chunk"

    def run(self, job: Job) -> None:
        # A document that was loaded, not ingested, comes with no settings, and is only cut.
        settings = Ingestion.of(job.settings or {"extract": False})
        cut_with = settings.chunking.model_dump_json()
        left = set(job.record_nos)
        with job.finishing() as transaction:
            transaction.run("select ledger_data.lock_chunks()")
            while revisions := transaction.run(
                "select * from ledger_data.revisions_to_chunk(%s::bigint[], %s::jsonb, %s)",
                *(sorted(left), cut_with, job.settings is not None),
            ).all():
                spans = [
                    (revision_no, start, end)
                    for revision_no, text, earlier in revisions
                    for start, end in chunking.split(text, settings.chunking, earlier)
                ]
                transaction.run("select ledger_data.store_chunks(%s::jsonb, %s::jsonb)", json.dumps(spans), cut_with)
                left -= {revision.revision_no for revision in revisions}
            if job.settings is not None:
                wanted = settings.model_dump_json() if settings.extract else None
                transaction.run("select ledger_data.enqueue_extraction(%s::bigint[], %s::jsonb)", job.records, wanted)
