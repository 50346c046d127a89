"""Commands that write."""

from pathlib import Path
from typing import Any, get_args

import click

from ledger.cli import options
from ledger.cli.options import Invocation
from ledger.formats.dates import Order
from ledger.formats.numbers import DecimalMark
from ledger.progress import Progress
from ledger.records.vocabulary import ValueType
from ledger.writing.vocabularies import Mode


def _renamings(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    pairs = [each.rpartition("=") for each in given]
    if not all(name and field for name, _, field in pairs):
        raise click.BadParameter("write NAME=FIELD, as in Company=subject_id.")
    return {name: field for name, _, field in pairs}


@click.command()
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--as-reviewer", is_flag=True, help="Take over states, merges and retractions, as your own verdicts.")
@click.option(
    "--vocabulary",
    type=click.Choice(get_args(Mode)),
    help="Add the folder's vocabulary to the one in force, or replace that whatever it does to stored claims.",
)
@options.sheet
@options.encoding
@click.option("--dates", type=click.Choice(get_args(Order)), help="How to read 01/02/2024.")
@click.option(
    "--decimal", type=click.Choice(get_args(DecimalMark)), help="The decimal mark: how to read 1.234 and 1,234."
)
@click.option("--value-type", type=click.Choice(get_args(ValueType)), help="The type of values that have none.")
@click.option("--null", metavar="TEXT", help="A cell that stands for no value, such as NULL.")
@click.option(
    "--column", "columns", metavar="NAME=FIELD", multiple=True, callback=_renamings, help="Read a column as a field."
)
@click.option("--ignore-column", "ignore_columns", metavar="NAME", multiple=True, help="Leave a column out.")
@click.option("--source", "source_id", metavar="ID", help="For a table of facts, or GraphRAG's output: its source.")
@click.option("--published-at", metavar="TIME", help="For the same: its date.")
@click.option("--document-id", metavar="ID", help="For a table of facts: its id.  [default: its absolute path]")
@options.actor
@options.shared
def load(run: Invocation, path: Path, **asked: Any) -> None:
    """Load a load folder, GraphRAG's output, or one file of JSON Lines, JSON, CSV, TSV, Parquet or Excel.

    A table whose claims cite no documents is stored as their document.

    Good rows are kept. Each bad one is reported with its file, line, field and reason, and the exit code is then 1.
    Loading again adds nothing.
    """
    report = run.repo.load(path, **asked, progress=Progress(), on_problem=lambda problem: run.output.note(str(problem)))
    for name, count in report.counts.items():
        run.output.result(
            {"file": name, **{status: count[status] for status in ("created", "present", "refused")}},
            f"{name}: {count['created']:,} created, {count['present']:,} already present, {count['refused']:,} refused",
        )
    for note in report.notes:
        run.output.note(note)
    run.note_backlog()
    if report.refused:
        raise SystemExit(1)


@click.command("set-weight", context_settings={"ignore_unknown_options": True})
@click.argument("source_id")
@click.argument("weight", type=float)
@click.option("--group", metavar="ID", help="The sources of one group count as one witness. Its own id means none.")
@options.actor
@options.shared
def set_weight(run: Invocation, source_id: str, weight: float, group: str | None) -> None:
    """Set how far a source is trusted, from 0 to 1."""
    outcome = run.repo.set_weight(source_id, weight, group=group)
    grouped = "" if group is None else ", in no group" if group == source_id else f", in the group {group}"
    run.output.result(
        {"source_id": source_id, "weight": weight, "status": outcome.status} | ({"group": group} if group else {}),
        f"{source_id} {'now weighs' if outcome.status == 'created' else 'already weighed'} {weight:g}{grouped}.",
    )
    if outcome.reason:
        run.output.note(f"Note that {outcome.reason}.")
    run.note_backlog()
