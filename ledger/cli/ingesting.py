"""Commands that take in documents."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from ledger.cli import operating, options
from ledger.cli.options import Command, Invocation
from ledger.ingesting.storing import Estimate, IngestReport
from ledger.progress import Progress
from ledger.text.chunking import Chunking


def extraction_options(command: Command) -> Command:
    adders: list[Callable[[Command], Command]] = [
        options.budget,
        click.option("--gleanings", default=1, show_default=True, help="Further rounds that ask for what was missed."),
        click.option("--chunk-overlap", default=0, show_default=True, help="In characters."),
        click.option("--chunk-size", default=Chunking().size, show_default=True, help="In characters."),
    ]
    for add in adders:
        command = add(command)
    return command


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--source", "source_id", default="files", show_default=True, help="The source of the documents.")
@click.option("--root", type=click.Path(path_type=Path), help="Make ids relative to this folder, not absolute.")
@click.option("--text-column", help="In tables: the column with the text.")
@click.option("--id-column", help="In tables: the column with each row's id.")
@click.option("--published-at", metavar="TIME", help="The date of documents that state none.")
@click.option("--dates", type=click.Choice(["day-first", "month-first"]), help="How to read 01/02/2024.")
@options.sheet
@options.encoding
@extraction_options
@click.option("--prune", is_flag=True, help="Outdate the documents of files that are gone from these folders.")
@click.option("--no-extract", is_flag=True, help="Only store and chunk.")
@click.option("--no-wait", is_flag=True, help="Leave the work to running workers.")
@click.option("--dry-run", is_flag=True, help="Only estimate the calls and tokens. Nothing is stored or sent.")
@options.actor
@options.shared
def ingest(run: Invocation, budget: int | None, no_extract: bool, no_wait: bool, **asked: Any) -> None:
    """Store files as documents, and extract claims from them with the configured model.

    It reads text, Markdown, reST, HTML, Word, PDF, chat messages, and CSV, Excel or JSON with a text column. Running
    it again goes on where it stopped, and extracts only the chunks that changed. A file's rows replace its earlier
    ones.
    """
    [started] = run.db.sql("select now()::text")[0].values()
    report = run.repo.ingest(
        **asked, extract=not no_extract, progress=Progress(), on_problem=lambda problem: run.output.note(str(problem))
    )
    for note in report.notes:
        run.output.note(note)
    _show(run, report)
    if not (no_wait or isinstance(report, Estimate)):
        try:
            operating.run_workers(run, until_idle=True, tenant=run.tenant, budget=budget)
        finally:
            _note_extracted(run, started)
    if report.counts["refused"]:
        raise SystemExit(1)


def _note_extracted(run: Invocation, since: str) -> None:
    """So that a model whose items are all refused does not look like one that found nothing."""
    rows = run.db.sql(
        f"select state, count(*) from ledger.claims where recorded_at >= '{since}' and actor = 'extract' group by 1"
        " union all select 'refused', sum(jsonb_array_length(refusals)) from ledger.extractions"
        f" where recorded_at >= '{since}' order by 1",
        tenant=run.tenant,
        scopes=run.scopes,
    )
    if counts := [f"{row['count']:,} {row['state']}" for row in rows if row["count"]]:
        run.output.note(f"Extracted: {', '.join(counts)}. Reasons are in ledger.claims and ledger.extractions.")


def _show(run: Invocation, report: IngestReport) -> None:
    changes = {name: count for name in ("renamed", "deleted", "missing") if (count := report.counts[name])}
    changed = "".join(f", {count:,} {name}" for name, count in changes.items())
    if isinstance(report, Estimate):
        run.output.result(
            {name: value for name, value in vars(report).items() if isinstance(value, int)} | changes,
            f"{report.documents:,} document(s) in {report.chunks:,} chunks, of which {report.chunks_to_extract:,} are "
            f"to be extracted: about {report.calls:,} calls, {report.prompt_tokens:,} prompt tokens and "
            f"{report.completion_tokens:,} completion tokens."
            + (f" Documents would be: {changed.removeprefix(', ')}." if changes else ""),
        )
        run.output.note("Judging and describing the entities that are found costs further calls. --budget caps all.")
        return
    counts = {status: report.counts[status] for status in ("created", "present", "refused")}
    run.output.result(
        counts | changes,
        "Documents: {created:,} created, {present:,} already present, {refused:,} refused".format(**counts) + changed,
    )
