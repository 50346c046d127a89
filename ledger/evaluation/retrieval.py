"""Scoring retrieval and citations against questions whose evidence is known."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from pydantic import BaseModel, Field, ValidationError

from ledger import limits
from ledger.errors import InvalidInput
from ledger.formats import json_files
from ledger.progress import Progress
from ledger.records import fields
from ledger.repository import Repository
from ledger.search.query import Signal


class QuestionWithEvidence(BaseModel):
    """Other fields, such as the answer, are passed over."""

    question: fields.Words
    required_documents: list[str] = Field(min_length=1)
    cited_documents: list[str] | None = None


@dataclass(frozen=True)
class RetrievalScores:
    """Means over the questions. Precision is over those with citations, and None if there are none."""

    questions: int
    limit: int
    evidence_recall: float
    questions_with_citations: int
    citation_precision: float | None
    notes: list[str]


def _question(item: object) -> QuestionWithEvidence:
    try:
        return QuestionWithEvidence.model_validate(item)
    except ValidationError as error:
        problem = error.errors()[0]
        raise InvalidInput(problem["msg"], ": ".join(map(str, problem["loc"]))) from None


def evaluate(
    repo: Repository,
    path: Path,
    limit: int,
    without: Collection[Signal] = (),
    progress: Progress | None = None,
    *,
    ask: bool = True,
) -> RetrievalScores:
    """With `ask`, a question that lists no cited documents gets those of its answer, which may call the model."""
    questions = list(json_files.read_records(path, _question, limits.LINE_LENGTH))
    if not questions:
        raise InvalidInput(f"{path} holds no questions.")
    recalls, precisions, notes = [], [], set()
    for done, question in enumerate(questions):
        if progress and progress.is_due:
            progress.update(f"{done:,} of {len(questions):,} questions")
        results = repo.search(question.question, limit, without=without)
        retrieved = {passage.document_id for passage in results.passages}
        recalls.append(_share(question.required_documents, retrieved))
        cited = question.cited_documents
        if cited is None and ask:
            cited = [citation.document_id for citation in repo.ask(question.question, limit).citations]
        if cited:
            precisions.append(_share(cited, retrieved))
        if results.note:
            notes.add(results.note)
    precision = fmean(precisions) if precisions else None
    return RetrievalScores(len(questions), limit, fmean(recalls), len(precisions), precision, sorted(notes))


def _share(documents: list[str], retrieved: set[str]) -> float:
    return len(retrieved.intersection(documents)) / len(set(documents))
