"""Commands that withdraw, move and erase."""

import sys

import click

from ledger.cli import layout, options
from ledger.cli.options import Invocation
from ledger.cli.output import printable
from ledger.progress import Progress


@click.command()
@options.target
@click.option("--reason", help="Why. Needed unless this is a dry run.")
@click.option("--dry-run", is_flag=True, help="Only show the facts that would fall or change.")
@options.actor
@options.shared
def retract(run: Invocation, reason: str | None, dry_run: bool, **target: str | None) -> None:
    """Withdraw a claim, a document, a source or an extractor version. History keeps it."""
    if dry_run:
        rows = run.repo.impact(**target)
        run.output.rows(rows, map(layout.change, rows), "No present fact would change.")
    elif reason is None:
        raise click.UsageError("Give a --reason, or try it with --dry-run.")
    else:
        count = run.repo.retract(**target, reason=reason)
        run.output.result({"retracted": count}, f"Retracted {count:,} claim(s).")


@click.command()
@options.target
@click.option("--reason", required=True, help="Why.")
@options.actor
@options.shared
def reinstate(run: Invocation, reason: str, **target: str | None) -> None:
    """Lift a retraction, or free an erased document's id."""
    count = run.repo.reinstate(**target, reason=reason)
    run.output.result({"reinstated": count}, f"Reinstated, with {count:,} claim(s).")
    run.note_backlog()


@click.command()
@click.option("--document", metavar="ID", required=True, help="A document, an event, or a file of rows or messages.")
@click.option("--to-scope", "to_scopes", metavar="NAME", multiple=True, help="A scope to give it; repeatable.")
@click.option("--to-source", metavar="ID", help="The source to give it.")
@click.option("--reason", required=True, help="Why. Only those who can see it afterwards are told.")
@options.actor
@options.shared
def move(run: Invocation, document: str, to_scopes: tuple[str, ...], to_source: str | None, reason: str) -> None:
    """Give a document other scopes or another source. It keeps its claims and reviews."""
    if not to_scopes and to_source is None:
        raise click.UsageError("Give --to-scope, --to-source, or both. --scope only says which scopes you hold.")
    count = run.repo.move(document=document, policy_scope=list(to_scopes) or None, source_id=to_source, reason=reason)
    run.output.result({"moved": count}, f"Moved {count:,} document(s)." if count else "It is already there.")
    run.note_backlog()


@click.command()
@click.option("--document", metavar="ID", help="A document or an event, with all that came from it.")
@click.option("--source", metavar="ID", help="All the documents and events of a source.")
@click.option("--whole-scope", metavar="NAME", help="All that has this scope, such as one user's.")
@click.option("--whole-tenant", is_flag=True, help="All of the tenant that --tenant names.")
@click.option("--reason", default="erased on request", help="Why. It is kept, so leave the erased text out of it.")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@options.actor
@options.shared
def erase(
    run: Invocation,
    document: str | None,
    source: str | None,
    whole_scope: str | None,
    whole_tenant: bool,
    reason: str,
    yes: bool,
) -> None:
    """Destroy a document, a source, a scope or a tenant for good, leaving an audit record."""
    given = {"document": document, "source": source, "scope": whole_scope}
    named = [f"{kind} {id}" for kind, id in given.items() if id is not None]
    if len(named) + whole_tenant != 1:
        raise click.UsageError(
            "Give either --document ID, --source ID, --whole-scope NAME, or --whole-tenant with --tenant ID. "
            "--scope only says which scopes you hold."
        )
    if whole_tenant and (run.given_tenant is None or isinstance(run.scopes, tuple)):
        raise click.UsageError("--whole-tenant needs --tenant, and takes no --scope.")
    what = f"{'all' if whole_tenant else named[0]} of tenant {run.tenant}"
    if not yes:
        if not sys.stdin.isatty():
            run.output.note("Add --yes to erase without being asked.")
        click.confirm(printable(f"Erase {what}? This cannot be undone."), abort=True, err=True)
    if whole_tenant:
        count = run.db.erase_tenant(run.tenant, reason=reason, actor=run.actor)
    else:
        count = run.repo.erase(**given, reason=reason, progress=Progress())
    run.output.result({"erased": count}, f"Erased {what}: {count:,} records.")
