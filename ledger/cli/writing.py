"""Commands that write."""

from collections import Counter
from pathlib import Path
from typing import Any, get_args

import click

from ledger.cli import options
from ledger.cli.options import Invocation
from ledger.formats.dates import Order
from ledger.formats.numbers import DecimalMark
from ledger.loading.results import TableChanges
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
@click.option(
    "--null", metavar="TEXT", multiple=True, help="A cell that stands for no value, such as NULL; repeatable."
)
@click.option(
    "--column", "columns", metavar="NAME=FIELD", multiple=True, callback=_renamings, help="Read a column as a field."
)
@click.option("--ignore-column", "ignore_columns", metavar="NAME", multiple=True, help="Leave a column out.")
@click.option("--source", "source_id", metavar="ID", help="For a table of facts, or GraphRAG's output: its source.")
@click.option("--published-at", metavar="TIME", help="For the same: its date.")
@click.option("--document-id", metavar="ID", help="For a table of facts: its id.  [default: its absolute path]")
@click.option("--key", metavar="COLUMN", help="For a wide table: the subject's column. Each other is a predicate.")
@click.option(
    "--allow-empty", is_flag=True, help="For a table of facts: take a file with no rows, which ends them all."
)
@click.option("--dry-run", is_flag=True, help="For a table of facts: show what would change, and write nothing.")
@options.actor
@options.shared
def load(run: Invocation, path: Path, **asked: Any) -> None:
    """Load a load folder, GraphRAG's output, or one file of JSON Lines, JSON, CSV, TSV, Parquet or Excel.

    A table whose claims cite no documents is stored as their document. Loading it again after an edit reports what
    was added, changed and dropped.

    Good rows are kept. Each bad one is reported with its file, line, field and reason, and the exit code is then 1.
    Loading again adds nothing.
    """
    report = run.repo.load(path, **asked, progress=Progress(), on_problem=lambda problem: run.output.note(str(problem)))
    for name, count in report.counts.items():
        _show_file(run, name, count, report.tables.get(name), asked["dry_run"])
    for note in report.notes:
        run.output.note(note)
    if asked["dry_run"]:
        run.output.note("This was a dry run: nothing was written.")
    else:
        run.note_backlog()
    if report.refused:
        raise SystemExit(1)


def _show_file(run: Invocation, name: str, count: Counter[str], table: TableChanges | None, is_dry: bool) -> None:
    result = {"file": name, **{status: count[status] for status in ("created", "present", "refused")}}
    created = "to create" if is_dry else "created"
    text = f"{name}: {count['created']:,} {created}, {count['present']:,} already present, {count['refused']:,} refused"
    if table is None:
        run.output.result(result, text)
        return
    run.output.result(result | vars(table), text)
    if run.output.is_json:
        return
    # A first load adds all its rows, which the line above has said.
    if is_dry or table.changed or table.dropped or (table.added and table.unchanged):
        run.output.line(
            f"{name}: {table.added:,} added, {table.changed:,} changed, {table.dropped:,} dropped, "
            f"{table.unchanged:,} unchanged"
        )
    for each in table.examples if is_dry else ():
        values = " -> ".join(value for value in (each.before, each.after) if value is not None)
        run.output.line(f"  {each.change:8}{each.subject_id} {each.predicate}: {values} ({each.source_id})")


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
