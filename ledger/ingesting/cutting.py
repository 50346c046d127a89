"""The job that cuts stored revisions into chunks."""

import json

from ledger.errors import LedgerError
from ledger.extraction.extractor import Ingestion
from ledger.jobs.routes import EXTRACTOR, Route
from ledger.jobs.workers import Job
from ledger.text import chunking
from ledger.text.chunking import Chunking
from ledger.text.outline import Outline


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


def add_contexts(job: Job) -> None:
    """For revisions that an earlier release cut. Their chunks stay, since some may be waiting to be read."""
    left = set(job.record_nos)
    with job.finishing() as transaction:
        transaction.run("select ledger_data.lock_chunks()")
        while revisions := transaction.run("select * from ledger_data.stored_cuts(%s::bigint[])", sorted(left)).all():
            changed = [
                chunk
                for _, text, speaker, cut_with, chunks in revisions
                if chunks
                for chunk in _with_contexts(text, speaker, Chunking.of(cut_with), chunks)
            ]
            transaction.run("select ledger_data.store_contexts(%s::jsonb)", json.dumps(changed))
            left -= {revision.revision_no for revision in revisions}


def _with_contexts(
    text: str, speaker: str | None, settings: Chunking, chunks: list[list[int]]
) -> list[tuple[int, str | None, bool]]:
    """Those that have a context, or all if today's cuts would differ."""
    spans = [(start, end) for _, start, end in chunks]
    today = chunking.with_contexts(text, settings, [text[start:end] for start, end in spans], speaker)
    is_miscut = [(start, end) for start, end, _ in today] != spans
    outline = Outline(text, speaker)
    contexts = ((chunk_no, outline.context(start, end)) for chunk_no, start, end in chunks)
    return [(chunk_no, context, is_miscut) for chunk_no, context in contexts if context or is_miscut]
