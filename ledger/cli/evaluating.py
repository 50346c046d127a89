"""Commands that score extraction and retrieval."""

from pathlib import Path
from typing import get_args

import click

from ledger.cli import ingesting, operating, options
from ledger.cli.options import Invocation
from ledger.cli.output import show_score
from ledger.evaluation import extraction, retrieval
from ledger.extraction.extractor import Ingestion
from ledger.progress import Progress
from ledger.search.query import Signal
from ledger.text.chunking import Chunking


@click.group("eval")
def evaluate() -> None:
    """Score extraction or retrieval against known answers."""


@evaluate.command("extraction")
@click.argument("folder", type=click.Path(path_type=Path))
@click.option("--limit", default=20, show_default=True, type=click.IntRange(1), help="How many documents to read.")
@ingesting.extraction_options
@options.shared
def score_extraction(
    run: Invocation,
    folder: Path,
    limit: int,
    chunk_size: int,
    chunk_overlap: int,
    gleanings: int,
    budget: int | None,
) -> None:
    """Score the configured model against the claims of a load folder. Nothing is stored."""
    ingestion = Ingestion(chunking=Chunking(size=chunk_size, overlap=chunk_overlap), gleanings=gleanings)
    result = extraction.evaluate(folder, limit, ingestion, budget, Progress())
    if run.output.is_json:
        run.output.record(result)
        return
    run.output.line(
        f"{result.extractor_version} on {result.documents:,} document(s): {result.chunks:,} chunks, "
        f"{result.failed_chunks:,} with an unusable reply."
    )
    rounded = [
        {name: round(value, 3) if isinstance(value, float) else value for name, value in vars(each).items()}
        for each in result.scores
    ]
    run.output.table(rounded)
    operating.note_usage(run, result.model_usage)


@evaluate.command("retrieval")
@click.argument("questions", type=click.Path(path_type=Path))
@click.option("--limit", default=5, show_default=True, help="How many passages to retrieve for each question.")
@click.option("--without", multiple=True, type=click.Choice(get_args(Signal)), help="A signal to switch off.")
@click.option("--no-ask", is_flag=True, help="Do not answer the questions that list no cited documents.")
@options.shared
def score_retrieval(run: Invocation, questions: Path, limit: int, without: tuple[Signal, ...], no_ask: bool) -> None:
    """Score search against JSON Lines with `question`, `required_documents` and optionally `cited_documents`."""
    scores = retrieval.evaluate(run.repo, questions, limit, without, Progress(), ask=not no_ask and not without)
    run.output.result(
        scores,
        f"{scores.questions:,} question(s), top {limit:,} passages: "
        f"evidence recall {show_score(scores.evidence_recall)}, "
        f"citation precision {show_score(scores.citation_precision)} "
        f"({scores.questions_with_citations:,} with citations).",
    )
    for note in scores.notes:
        run.output.note(note)
    run.note_backlog("chunker", "index", "embed_passages")
