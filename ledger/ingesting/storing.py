"""Taking in files as documents, and estimating what extracting them would cost."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from ledger.db.session import Session
from ledger.errors import InvalidInput
from ledger.extraction.extractor import Extractor, Ingestion, vocabulary_in_force
from ledger.ingesting import readers
from ledger.ingesting.costs import Costs
from ledger.ingesting.syncing import Differences, Sync
from ledger.jobs.routes import CHUNKER, Route
from ledger.models.chat import Chat
from ledger.records.fields import instant
from ledger.records.inputs import Document
from ledger.records.results import PROBLEMS_KEPT, Outcome, Problem
from ledger.text import chunking
from ledger.writing import documents
from ledger.writing.call import Numbered, WriteCall

# Their rows may tell a document's history, each with its own date.
FILES_OF_ROWS = (".csv", ".tsv", ".json", ".jsonl", ".ndjson")


@dataclass
class IngestReport:
    """`counts` has how many documents were created, present, refused, renamed, deleted and missing.

    A missing one is no longer in the files, but was kept. `missing` names the files that those came from.
    """

    counts: Counter[str] = field(default_factory=Counter)
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)


@dataclass
class Estimate(IngestReport):
    """What a run would ask of the model, without the calls that resolve and describe entities."""

    documents: int = 0
    chunks: int = 0
    chunks_to_extract: int = 0
    calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0


@dataclass(frozen=True)
class Files:
    found: Iterable[readers.Found]
    on_problem: Callable[[Problem], None] | None = None

    def documents(self, report: IngestReport) -> Iterator[tuple[readers.Found, Document]]:
        for found in self.found:
            if isinstance(found.item, readers.Note):
                if len(report.notes) < PROBLEMS_KEPT:
                    report.notes.append(f"{found.file}: {found.item.text}")
            elif isinstance(found.item, InvalidInput):
                self.refuse(report, Problem(found.file, found.line, found.item.field, found.item.reason))
            else:
                yield found, found.item

    def refuse(self, report: IngestReport, problem: Problem) -> None:
        report.counts["refused"] += 1
        if len(report.problems) < PROBLEMS_KEPT:
            report.problems.append(problem)
        if self.on_problem:
            self.on_problem(problem)


def ingest(sync: Sync, ingestion: Ingestion, on_problem: Callable[[Problem], None] | None) -> IngestReport:
    files = Files(sync.read(), on_problem)
    statuses: dict[str | None, str] = {}

    def counted_as(outcome: Outcome, file: str) -> str:
        if outcome.status == "refused":
            sync.note_refusal(outcome.id, file)
        statuses[outcome.id] = "renamed" if outcome.id in sync.old_ids else outcome.status
        return statuses[outcome.id]

    report = store(sync.call, files, Route([CHUNKER], ingestion.model_dump()).as_json(), counted_as)
    for outcome in sync.bring_back():
        if statuses.get(outcome.id) == "present":
            statuses[outcome.id] = "created"
            report.counts.update(present=-1, created=1)
    differences = sync.differences()
    refusals = {each.id: each for each in sync.delete(differences.to_delete) if each.status == "refused"}
    for stored in differences.to_delete:
        if refusal := refusals.get(stored.document_id):
            files.refuse(report, Problem(stored.document_id, None, refusal.field, refusal.reason or ""))
    differences.to_delete = [each for each in differences.to_delete if each.document_id not in refusals]
    _report(differences, sync, files, report)
    return report


def _report(differences: Differences, sync: Sync, files: Files, report: IngestReport) -> None:
    for folder, reason in differences.refusals:
        files.refuse(report, Problem(str(folder), None, None, reason))
    report.counts["deleted"] = len({each.document_id for each in differences.to_delete} - {*sync.old_ids.values()})
    report.counts["missing"] = differences.kept.total()
    report.counts = +report.counts
    report.missing = sorted(differences.kept)
    report.notes += differences.notes


def store(
    call: WriteCall,
    files: Files,
    route: str | None = None,
    counted_as: Callable[[Outcome, str], str] = lambda outcome, _: outcome.status,
) -> IngestReport:
    report = IngestReport()
    places: dict[int, tuple[str, int | None]] = {}
    read_from: dict[int, str | None] = {}
    documents_before_unread: dict[str, int] = {}

    def watched() -> Iterator[readers.Found]:
        count = 0
        for found in files.found:
            count += isinstance(found.item, Document)
            if isinstance(found.item, InvalidInput):
                documents_before_unread[found.file] = count
            yield found

    def precedes_unread(number: int) -> bool:
        return number < documents_before_unread.get(places[number][0], 0)

    def numbered() -> Iterator[Numbered]:
        for number, (found, document) in enumerate(replace(files, found=watched()).documents(report)):
            places[number] = (found.file, found.line)
            read_from[number] = found.read_from
            yield number, _as_current(call.session, found, document)

    for outcome in documents.add(call, numbered(), route, precedes_unread, read_from.pop):
        place = places.pop(outcome.line)
        status = counted_as(outcome, place[0])
        if outcome.status == "refused":
            files.refuse(report, Problem(*place, outcome.field, outcome.reason or ""))
        else:
            report.counts[status] += 1
    return report


def _as_current(session: Session, found: readers.Found, document: Document) -> Document:
    """A file holds its own latest text. If its date would put that behind a stored text, it is published as of now."""
    if document.published_at is None or Path(found.file).suffix.lower() in FILES_OF_ROWS:
        return document
    with session.transaction() as transaction:
        is_behind = transaction.value(
            "select published_at > %s from ledger.documents where document_id = %s",
            instant("published_at", document.published_at),
            document.document_id,
        )
    return document.model_copy(update={"published_at": None}) if is_behind else document


def estimate(sync: Sync, ingestion: Ingestion, chat: Chat, on_problem: Callable[[Problem], None] | None) -> Estimate:
    """Cuts the documents as the workers would, and counts only the chunks that this extractor version has not read."""
    report, session, files = Estimate(), sync.call.session, Files(sync.read(), on_problem)
    with session.transaction() as transaction:
        extractor = Extractor(chat, vocabulary_in_force(transaction), ingestion)
    costs = Costs(extractor, ingestion.gleanings)
    for _, document in files.documents(report):
        stored_id = sync.old_ids.get(document.document_id, document.document_id)
        with session.transaction() as transaction:
            earlier = transaction.value(
                "select ledger_data.earlier_chunks(ledger.tenant(), %s, %s::jsonb)",
                stored_id,
                ingestion.chunking.model_dump_json(),
            )
            speaker = (document.metadata or {}).get("speaker")
            cut = chunking.with_contexts(document.text, ingestion.chunking, earlier, speaker and str(speaker))
            chunks = [(document.text[start:end], context) for start, end, context in cut]
            unread = transaction.column(
                "select text from ledger_data.present() r, ledger_data.unextracted_texts(r, %s, %s, %s::jsonb)",
                stored_id,
                extractor.version,
                json.dumps(chunks if ingestion.extract else []),
            )
        report.documents += 1
        report.chunks += len(chunks)
        report.chunks_to_extract += len(unread)
        costs.add(document, unread)
    report.counts["renamed"] = len(sync.old_ids)
    _report(sync.differences(), sync, files, report)
    return replace(report, **vars(costs.total()))
