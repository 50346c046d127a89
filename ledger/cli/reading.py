"""Commands that read."""

from typing import Any

import click

from ledger.cli import layout, options
from ledger.cli.options import Invocation
from ledger.cli.output import as_json

FIND = "`ledger entities NAME` finds an id."


def _required(subject: str | None) -> str:
    if subject is None:
        raise click.UsageError("Give a subject, such as org:acme.")
    return subject


@click.command()
@options.shared
@options.with_names
@options.subject_and_predicate
@options.clocks
def facts(run: Invocation, **asked: Any) -> None:
    """List what is true, now or at other times."""
    rows = run.repo.facts(**asked)
    run.output.rows(rows, map(layout.fact, rows), f"No such facts in tenant {run.tenant}. {FIND}")
    run.note_backlog()


@click.command()
@options.shared
@options.with_names
@options.subject_and_predicate
@options.clocks
def why(run: Invocation, subject: str | None, **asked: Any) -> None:
    """Trace a subject's facts to their quotes, with scores, rivals and decisions."""
    rows = run.repo.why(_required(subject), **asked)
    for row in rows:
        if run.output.is_json:
            run.output.record(row)
        else:
            for line in layout.explanation(row):
                run.output.line(line)
    if not rows:
        run.output.note(f"No such claims in tenant {run.tenant}. {FIND}")
    run.note_backlog()


@click.command()
@options.shared
@options.with_names
@options.subject_and_predicate
@options.clocks
def history(run: Invocation, subject: str | None, **asked: Any) -> None:
    """List every version of a subject's facts, in order of start."""
    rows = run.repo.history(_required(subject), **asked)
    run.output.rows(rows, layout.history(rows), f"No such claims in tenant {run.tenant}. {FIND}")
    run.note_backlog()


@click.command()
@click.argument("entity_id")
@options.shared
@options.with_names
@options.clocks
def neighbours(run: Invocation, **asked: Any) -> None:
    """List the entities that are one fact away."""
    rows = run.repo.neighbours(**asked)
    cells = (
        {
            "direction": row.direction,
            "predicate": row.fact.predicate,
            "entity": row.entity_id,
            "name": row.name,
            **layout.standing(row.fact),
        }
        for row in rows
    )
    run.output.rows(rows, cells, f"No neighbours in tenant {run.tenant}.")
    run.note_backlog()


@click.command()
@click.argument("since")
@click.argument("until", required=False)
@options.shared
def changes(run: Invocation, since: str, until: str | None) -> None:
    """Show how the facts believed at UNTIL (default: now) differ from those believed at SINCE."""
    rows = run.repo.changes(since, until)
    run.output.rows(rows, map(layout.change, rows), "No fact changed.")


@click.command("compare-extractors")
@click.argument("first")
@click.argument("second")
@options.shared
@options.with_names
def compare_extractors(run: Invocation, first: str, second: str) -> None:
    """List what two extractor versions drew from each document, and which of them did."""
    rows = run.repo.compare_extractors(first, second)
    run.output.rows(rows, map(layout.compared, rows), "Neither version found anything.")


@click.command()
@click.option("--after", default=0, help="The last position that you saw.")
@click.option("--limit", default=1000, show_default=True, help="How many records to print.")
@options.shared
def feed(run: Invocation, after: int, limit: int) -> None:
    """Print the ledger's records in order."""
    rows = run.repo.feed(after, limit)
    run.output.rows(rows, ({**vars(row), "record": as_json(row.record)} for row in rows), "No newer records.")
