"""Turns a file that was sent into stored documents. Despite its name, it reads all that `ingest` reads."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from ledger.errors import InvalidInput, NotNow, Postponed, Refused
from ledger.flows import Context, File, Processor, StoredRevision, messages
from ledger.flows.writing import FlowWriteCall
from ledger.ingesting import readers, storing
from ledger.ingesting.readers import Found, ReadOptions
from ledger.jobs.workers import Job
from ledger.records.fields import Id, Record
from ledger.records.inputs import Document

PROBLEMS_SHOWN = 5


class DecoderSettings(Record):
    """For tables whose messages name no columns."""

    text_column: Id | None = None
    id_column: Id | None = None


class Decoder(Processor):
    Settings = DecoderSettings
    takes = File
    gives = StoredRevision

    def handle(self, job: Job, context: Context) -> None:
        [job_no] = job.record_nos
        with job.session.transaction() as transaction:
            if not transaction.value("select ledger_data.supersede_files(%s, %s)", job.queue, job_no):
                raise Postponed("an earlier version of a file is still to be decoded.")
            given = messages.read(transaction, job.queue, job.records)
        found = [each for message in given for each in _decode(File.of(message.body), context.settings)]
        with job.session.transaction() as transaction:
            report = storing.store(FlowWriteCall(transaction, context), storing.Files(found))
            is_partly_stored = report.counts["refused"] < report.counts.total()
            if not report.problems:
                job.finish(transaction)
            elif is_partly_stored and not transaction.value(
                "select ledger_data.empty_message(%s, %s)", job.queue, job_no
            ):
                raise NotNow("Another worker has taken the job over.")
        if report.problems:
            more = f"; and {len(report.problems) - PROBLEMS_SHOWN:,} more" if report.problems[PROBLEMS_SHOWN:] else ""
            advice = ". The rest is stored; mend the file, and send it again." if is_partly_stored else ""
            raise Refused("; ".join(map(str, report.problems[:PROBLEMS_SHOWN])) + more + advice)


def _decode(file: File, settings: DecoderSettings) -> Iterator[Found]:
    stated = {name: value for name in ("title", "metadata") if (value := getattr(file, name)) is not None}
    defaults = {"source_id": file.source_id, "published_at": file.published_at}
    if file.text is not None:
        fields = {"document_id": file.name, "text": file.text, "uri": file.uri}
        yield Found(file.name, None, Document.of(fields | defaults | stated))
        return
    columns = {name: getattr(file, name) or getattr(settings, name) for name in ("text_column", "id_column")}
    # The readers take paths. The file's own name is kept, since it is the title of a document that states none.
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, Path(file.name).name)
        path.write_bytes(file.content)
        for found in readers.read([path], ReadOptions.of({"root": folder, "dates": file.dates, **defaults, **columns})):
            item = found.item
            if isinstance(item, Document):
                try:
                    item = type(item).of({**dict(item), **stated, **_origin(item, path, file)})
                except InvalidInput as error:
                    item = error
            yield Found(file.name, found.line, item)


def _origin(document: Document, path: Path, file: File) -> dict[str, str | None]:
    """Its id and address as if it had been read where it was sent from. A row may state its own."""
    name, is_own = document.document_id, document.uri != path.resolve().as_uri()
    return {
        "document_id": file.name + name.removeprefix(path.name) if f"{name}#".startswith(f"{path.name}#") else name,
        "uri": document.uri if is_own else file.uri,
    }
