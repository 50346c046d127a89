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
from ledger.jobs.routes import CHUNKER, Route
from ledger.models.chat import Chat
from ledger.progress import Progress
from ledger.records.fields import instant
from ledger.records.inputs import Document
from ledger.records.results import PROBLEMS_KEPT, Problem
from ledger.text import chunking
from ledger.writing import documents
from ledger.writing.call import Numbered, WriteCall

# Their rows may tell a document's history, each with its own date.
FILES_OF_ROWS = (".csv", ".tsv", ".json", ".jsonl", ".ndjson")


@dataclass
class IngestReport:
    """`counts` has how many documents were created, present and refused."""

    counts: Counter[str] = field(default_factory=Counter)
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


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
    progress: Progress | None = None
    on_problem: Callable[[Problem], None] | None = None

    def documents(self, report: IngestReport) -> Iterator[tuple[readers.Found, Document]]:
        for number, found in enumerate(self.found, start=1):
            if isinstance(found.item, readers.Note):
                if len(report.notes) < PROBLEMS_KEPT:
                    report.notes.append(f"{found.file}: {found.item.text}")
            elif isinstance(found.item, InvalidInput):
                self.refuse(report, Problem(found.file, found.line, found.item.field, found.item.reason))
            else:
                yield found, found.item
            if self.progress:
                self.progress.update(f"{number:,} documents read")

    def refuse(self, report: IngestReport, problem: Problem) -> None:
        report.counts["refused"] += 1
        if len(report.problems) < PROBLEMS_KEPT:
            report.problems.append(problem)
        if self.on_problem:
            self.on_problem(problem)


def ingest(session: Session, files: Files, ingestion: Ingestion) -> IngestReport:
    return store(WriteCall(session), files, Route([CHUNKER], ingestion.model_dump()).as_json())


def store(call: WriteCall, files: Files, route: str | None = None) -> IngestReport:
    report = IngestReport()
    places: dict[int, tuple[str, int | None]] = {}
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
            yield number, _as_current(call.session, found, document)

    for outcome in documents.add(call, numbered(), route, precedes_unread):
        place = places.pop(outcome.line)
        if outcome.status == "refused":
            files.refuse(report, Problem(*place, outcome.field, outcome.reason or ""))
        else:
            report.counts[outcome.status] += 1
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


def estimate(session: Session, files: Files, ingestion: Ingestion, chat: Chat) -> Estimate:
    """Cuts the documents as the workers would, and counts only the chunks that this extractor version has not read."""
    report = Estimate()
    with session.transaction() as transaction:
        extractor = Extractor(chat, vocabulary_in_force(transaction), ingestion)
    costs = Costs(extractor, ingestion.gleanings)
    for _, document in files.documents(report):
        with session.transaction() as transaction:
            earlier = transaction.value(
                "select ledger_data.earlier_chunks(ledger.tenant(), %s, %s::jsonb)",
                document.document_id,
                ingestion.chunking.model_dump_json(),
            )
            texts = [
                document.text[start:end] for start, end in chunking.split(document.text, ingestion.chunking, earlier)
            ]
            unread = transaction.column(
                "select text from ledger_data.present() r, ledger_data.unextracted_texts(r, %s, %s, %s::jsonb)",
                document.document_id,
                extractor.version,
                json.dumps(texts if ingestion.extract else []),
            )
        report.documents += 1
        report.chunks += len(texts)
        report.chunks_to_extract += len(unread)
        costs.add(document, unread)
    return replace(report, **vars(costs.total()))
