"""Commands about the predicates that extraction uses."""

from typing import Any

import click

from ledger.cli import operating, options
from ledger.cli.options import Invocation


@click.command()
@options.shared
def predicates(run: Invocation) -> None:
    """List the predicates in use, whether each has one value at a time, and who said so."""
    rows = run.repo.predicates()
    cells = (
        {
            "predicate": row.predicate,
            "cardinality": row.cardinality,
            "set by": row.coined_by if row.set_by == "extractor" else row.set_by,
            "in use since": row.known_at and row.known_at.replace(microsecond=0),
            "claims": row.claims,
        }
        for row in rows
    )
    run.output.rows(rows, cells, f"No claims in tenant {run.tenant}.")


@click.command("set-cardinality")
@click.argument("predicate")
@click.argument("cardinality", metavar="one|many")
@click.option("--publish", is_flag=True, help="Even if only restricted claims use it. The whole tenant sees its name.")
@options.actor
@options.shared
def set_cardinality(run: Invocation, **asked: Any) -> None:
    """Say whether a predicate has one value at a time, whatever the extractor said."""
    outcome = run.repo.set_cardinality(**asked)
    run.output.result(outcome, "The cardinality of {predicate} is {cardinality}.".format(**asked))
    if outcome.reason:
        run.output.note(f"Vocabulary: {outcome.reason}.")
    run.note_backlog()


@click.command()
@click.argument("documents", nargs=-1)
@options.budget
@click.option("--no-wait", is_flag=True, help="Leave the work to running workers.")
@click.option("--dry-run", is_flag=True, help="Only count the chunks.")
@options.shared
def reread(run: Invocation, documents: tuple[str, ...], budget: int | None, no_wait: bool, dry_run: bool) -> None:
    """Extract again what was read under another vocabulary: these documents, or all."""
    count = run.repo.reread(documents or None, dry_run=dry_run)
    run.output.result({"chunks": count}, f"Chunks that {'would' if dry_run else 'will'} be read again: {count:,}.")
    if not (no_wait or dry_run):
        operating.run_workers(run, until_idle=True, tenant=run.tenant, budget=budget)
