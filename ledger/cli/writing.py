"""Commands that write."""

from pathlib import Path

import click

from ledger.cli import options
from ledger.cli.options import Invocation
from ledger.progress import Progress


@click.command()
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--as-reviewer", is_flag=True, help="Honour each claim's `state`, as your own verdict.")
@options.actor
@options.shared
def load(run: Invocation, path: Path, as_reviewer: bool) -> None:
    """Load a load folder, or one of its files.

    Good rows are kept. Each bad one is reported with its file, line, field and reason, and the exit code is then 1.
    Loading again adds nothing.
    """
    report = run.repo.load(
        path, as_reviewer=as_reviewer, progress=Progress(), on_problem=lambda problem: run.output.note(str(problem))
    )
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
@options.actor
@options.shared
def set_weight(run: Invocation, source_id: str, weight: float) -> None:
    """Set how far a source is trusted, from 0 to 1."""
    outcome = run.repo.set_weight(source_id, weight)
    run.output.result(
        {"source_id": source_id, "weight": weight, "status": outcome.status},
        f"{source_id} {'now weighs' if outcome.status == 'created' else 'already weighed'} {weight:g}.",
    )
    if outcome.reason:
        run.output.note(f"Note that {outcome.reason}.")
    run.note_backlog()
