"""Commands for the database itself."""

import click

from ledger import ALL_SCOPES, deployment, schema
from ledger.cli import options
from ledger.cli.options import Invocation
from ledger.embedded import EmbeddedServer
from ledger.settings import Settings


@click.command()
@options.shared
def migrate(run: Invocation) -> None:
    """Create or update the ledger's schema, roles and extensions."""
    with deployment.admin_database(Settings()) as database:
        changed = schema.migrate(database)
    run.output.result(
        {"revision": schema.REVISION, "changed": changed},
        f"{'Migrated to' if changed else 'Already at'} schema {schema.REVISION}.",
    )


@click.command()
def roles() -> None:
    """Print the SQL that creates the ledger's roles, to run before restoring a dump into a new cluster."""
    click.echo(schema.ROLES, nl=False)


@click.command("add-analyst")
@click.argument("name")
@options.shared
def add_analyst(run: Invocation, name: str) -> None:
    """Create a SQL login that can read only one tenant and the scopes given, and print its address.

    For a login that exists, it replaces the tenant and scopes, and leaves the password.
    """
    if run.scopes is ALL_SCOPES:
        raise click.UsageError("Name the analyst's scopes with --scope.")
    url = run.db.url
    with deployment.admin_database(Settings()) as database:
        password = deployment.add_analyst(database, name, run.caller)
    address = deployment.address(url, user=name, password=password)
    run.output.note(f"{name} can read tenant {run.tenant} with the scopes {', '.join(run.scopes)}.")
    run.output.result({"login": name, "url": address}, address)


@click.command()
@click.option("--admin", is_flag=True, help="The embedded server's superuser, for backups.")
@options.shared
def url(run: Invocation, admin: bool) -> None:
    """Print an address for psql, whose session reads the given tenant and scopes."""
    address = deployment.address(deployment.admin_url(Settings()) if admin else run.db.url, run.caller)
    run.output.result({"url": address}, address)


@click.command()
@options.shared
def stop(run: Invocation) -> None:
    """Stop the embedded server. The next command starts it again."""
    stopped = EmbeddedServer(Settings()).stop()
    run.output.result({"stopped": stopped}, f"The embedded server {'has stopped' if stopped else 'was not running'}.")
