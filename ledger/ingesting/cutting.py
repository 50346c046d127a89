"""The job that cuts stored revisions into chunks."""

import json

from ledger.errors import LedgerError
from ledger.extraction.extractor import Ingestion
from ledger.jobs.routes import EXTRACTOR, Route
from ledger.jobs.workers import Job
from ledger.text import chunking
from ledger.text.chunking import Chunking


def run(job: Job) -> None:
    """Outside any flow. Only `ingest` gives its jobs settings, so a document that was loaded is not extracted."""
    if job.settings is None:
        cut(job, Chunking(), None)
    else:
        ingestion = Ingestion.of(job.settings)
        cut(job, ingestion.chunking, Route([EXTRACTOR] if ingestion.extract else [], job.settings))


def cut(job: Job, settings: Chunking, route: Route | None) -> None:
    """With a route, chunks that were cut with other settings are replaced, and all are passed on."""
    cut_with = settings.model_dump_json()
    left = set(job.record_nos)
    with job.finishing() as transaction:
        transaction.run("select ledger_data.lock_chunks()")
        while revisions := transaction.run(
            "select * from ledger_data.revisions_to_chunk(%s::bigint[], %s::jsonb, %s)",
            *(sorted(left), cut_with, route is not None),
        ).all():
            spans = [
                (revision_no, *chunk)
                for revision_no, text, earlier, speaker in revisions
                for chunk in chunking.with_contexts(text, settings, earlier, speaker)
            ]
            if other := transaction.value(
                "select ledger_data.store_chunks(%s::jsonb, %s::jsonb, %s)",
                *(json.dumps(spans), cut_with, job.turn.flow_id),
            ):
                raise LedgerError(f"A revision has one set of chunks, and {other} has still to read another of it.")
            left -= {revision.revision_no for revision in revisions}
        if route:
            transaction.run("select ledger_data.send_chunks(%s::bigint[], %s::jsonb)", job.records, route.as_json())
