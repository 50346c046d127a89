"""Scoring an extractor against a load folder's claims. Nothing is stored."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import TypeVar

from ledger import limits
from ledger.db.database import Row
from ledger.errors import InvalidInput, UnusableReply
from ledger.extraction import entailment, support
from ledger.extraction.extractor import OPEN, Extractor, Ingestion
from ledger.extraction.findings import Chunk
from ledger.formats import json_files
from ledger.models.chat import Chat
from ledger.progress import Progress
from ledger.records.fields import Record, instant
from ledger.records.inputs import Claim, Document, Entity
from ledger.records.vocabulary import Vocabulary
from ledger.settings import Settings
from ledger.text import chunking

R = TypeVar("R", bound=Record)
Triple = tuple[str, str, str, str, str, bool]  # document, subject, predicate, object, unit, whether it is denied
STAGES = ("extracted", "grounded", "supported")
CHECKS_AT_ONCE = 10


@dataclass(frozen=True)
class Score:
    """`stage` is what came from the model, what had its quote in the text, or what also passed the check."""

    stage: str
    found: int
    right: int
    expected: int
    precision: float
    recall: float
    f1: float


@dataclass
class Evaluation:
    extractor_version: str
    documents: int
    chunks: int
    failed_chunks: int = 0
    scores: list[Score] = field(default_factory=list)
    model_usage: dict[str, int] = field(default_factory=dict)


def evaluate(
    folder: Path, limit: int, ingestion: Ingestion, budget: int | None, progress: Progress | None
) -> Evaluation:
    settings = Settings()
    chat = Chat(settings, budget)
    checker = entailment.local_checker(settings) or support.ModelChecker(chat)
    if obstacle := chat.obstacle() or checker.obstacle():
        raise InvalidInput(f"Nothing can be scored, since {obstacle}")
    path = folder / "vocabulary.json"
    with json_files.naming(path):
        vocabulary = Vocabulary.of(json_files.read_whole(path)) if path.exists() else OPEN
    documents = list(islice(_records(Document, folder / "documents.jsonl"), limit))
    expected = _expected(folder, vocabulary, {each.document_id for each in documents})
    chunks = [chunk for each in documents for chunk in _chunks(each, ingestion)]
    extractor = Extractor(chat, vocabulary, ingestion)
    result = Evaluation(extractor.version, len(documents), len(chunks))

    found: defaultdict[str, set[Triple]] = defaultdict(set)
    with ThreadPoolExecutor(settings.model_concurrency) as pool:
        for done, (stages, is_whole) in enumerate(
            pool.map(lambda chunk: _read(extractor, checker, chunk), chunks), start=1
        ):
            result.failed_chunks += not is_whole
            for stage, triples in stages.items():
                found[stage] |= triples
            if progress:
                progress.update(f"{done:,} of {len(chunks):,} chunks")
    result.scores = [_score(stage, found[stage], expected) for stage in STAGES]
    result.model_usage = dict(chat.usage)
    return result


def _chunks(document: Document, ingestion: Ingestion) -> list[Chunk]:
    text, published_at = document.text, instant("published_at", document.published_at)
    speaker = (document.metadata or {}).get("speaker")
    return [
        Chunk(document.document_id, document.title, published_at, start, text[start:end], context=context)
        for start, end, context in chunking.with_contexts(text, ingestion.chunking, speaker=speaker and str(speaker))
    ]


def _read(extractor: Extractor, checker: support.Checker, chunk: Chunk) -> tuple[dict[str, set[Triple]], bool]:
    """A chunk whose reply is unusable scores what came before that, as it would in the ledger."""
    stages: dict[str, set[Triple]] = {stage: set() for stage in STAGES}
    try:
        findings, failure = extractor.extract(None, chunk)
        statements = [(row, _statement(chunk, row, findings.entities)) for row in findings.claims]
        grounded = [statement for row, statement in statements if row["grounding"] == "found"]
        stages["extracted"] = {_triple_of(statement) for _, statement in statements}
        stages["grounded"] = set(map(_triple_of, grounded))
        for start in range(0, len(grounded), CHECKS_AT_ONCE):
            some = grounded[start : start + CHECKS_AT_ONCE]
            stages["supported"] |= {
                _triple_of(each) for each, ok in zip(some, checker.check(None, some), strict=True) if ok
            }
    except UnusableReply:
        return stages, False
    return stages, failure is None


def _statement(chunk: Chunk, row: Row, entities: dict[str, Row]) -> support.Statement:
    start, end = row["span_start"] - chunk.span_start, row["span_end"] - chunk.span_start
    return support.Statement.from_row(
        defaultdict(lambda: None, row),
        document_id=chunk.document_id,
        title=chunk.title,
        published_at=chunk.published_at,
        before=chunk.text[max(start - 300, 0) : start],
        quote=chunk.text[start:end],
        context=chunk.context,
        lead=chunk.text[:end],
        earlier=(),
        subject=entities[row["subject_id"]]["name"],
        object=entities[row["object_id"]]["name"] if "object_id" in row else str(row["value"]),
        stance=row.get("stance", "began" if "valid_from" in row else "holds"),
    )


def _triple_of(statement: support.Statement) -> Triple:
    said = (statement.subject, statement.predicate, statement.object, statement.unit, statement.stance)
    return _triple(statement.document_id, *said)


def _triple(
    document_id: str, subject: str, predicate: str, object: str, unit: str | None, stance: str | None
) -> Triple:
    def plain(text: str) -> str:
        return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))

    return document_id, plain(subject), plain(predicate), plain(object), (unit or "").casefold(), stance == "denied"


def _expected(folder: Path, vocabulary: Vocabulary, document_ids: set[str]) -> set[Triple]:
    path = folder / "entities.jsonl"
    names = {each.entity_id: each.name for each in _records(Entity, path)} if path.exists() else {}
    meanings = {alias: name for name, each in vocabulary.predicates.items() for alias in each.aliases}
    expected = {
        _triple(
            claim.source_document_id,
            names.get(claim.subject_id) or claim.subject_id,
            meanings.get(claim.predicate, claim.predicate),
            str(claim.value) if claim.object_id is None else names.get(claim.object_id) or claim.object_id,
            claim.unit,
            claim.stance,
        )
        for claim in _records(Claim, folder / "claims.jsonl")
        if claim.source_document_id in document_ids
    }
    if not expected:
        raise InvalidInput(f"{folder} has no claims on these documents to score against.")
    return expected


def _records(kind: type[R], path: Path) -> Iterator[R]:
    with json_files.naming(path):
        for line, item in json_files.read_lines(path, limits.DOCUMENT_LINE_LENGTH):
            try:
                if isinstance(item, InvalidInput):
                    raise item
                yield kind.of(item)
            except InvalidInput as error:
                # A load would refuse it too, so it is no part of what is expected.
                Progress().announce(f"{path}:{line}: left out: {error}")


def _score(stage: str, found: set[Triple], expected: set[Triple]) -> Score:
    right = len(found & expected)
    precision = right / len(found) if found else 0.0
    return Score(
        stage,
        len(found),
        right,
        len(expected),
        precision,
        right / len(expected),
        2 * right / (len(found) + len(expected)),
    )
