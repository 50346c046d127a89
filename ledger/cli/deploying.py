"""Commands for the database itself."""

from contextlib import closing

import click

from ledger import ALL_SCOPES, SchemaMismatch
from ledger.cli import options
from ledger.cli.options import Invocation
from ledger.db.database import Database
from ledger.embedded import EmbeddedServer, databases
from ledger.progress import Progress
from ledger.schema import analysts, doctor, migrating, prerequisites
from ledger.schema.citus import tables
from ledger.settings import Settings


@click.command()
@click.option("--check", is_flag=True, help="Change nothing, and exit with 1 unless this code can use the schema.")
@click.option("--sql", "as_sql", is_flag=True, help="Change nothing, and print the migration as a script for psql.")
@click.option(
    "--lock-timeout",
    type=float,
    default=migrating.LOCK_TIMEOUT,
    show_default=True,
    metavar="SECONDS",
    help="How long each try waits for a table that is in use.",
)
@options.shared
def migrate(run: Invocation, check: bool, as_sql: bool, lock_timeout: float) -> None:
    """Create or update the ledger's schema, roles and extensions.

    The script of --sql starts from the schema at LEDGER_URL or, without that, from a database with no ledger.
    """
    if check and as_sql:
        raise click.UsageError("Give --check or --sql, not both.")
    settings = Settings()
    if as_sql:
        script = migrating.migration_sql(
            _stored_revision(settings) if settings.url else None, lock_timeout=lock_timeout
        )
        if run.output.is_json:
            run.output.record({"sql": script})
        else:
            # As bytes, since the script says that it is UTF-8 whatever the locale.
            click.echo(script.encode(), nl=False)
        return
    with databases.admin_database(settings) as database:
        changed = not check and migrating.migrate(database, lock_timeout=lock_timeout)
        with database.transaction() as transaction:
            revision = migrating.require_usable(transaction)
    newer = ", which is newer than this code and still serves it" if revision > migrating.REVISION else ""
    run.output.result(
        {"revision": revision, "changed": changed},
        f"{'Migrated to' if changed else 'Already at'} schema {revision}{newer}.",
    )


def _stored_revision(settings: Settings) -> str | None:
    with databases.admin_database(settings) as database, database.transaction() as transaction:
        revision = migrating.stored_revision(transaction)
        if revision and tables.is_distributed(transaction):
            raise SchemaMismatch("A distributed ledger cannot be migrated by script. Run `ledger migrate`.")
        return revision


@click.command()
@click.option(
    "--shards", type=click.IntRange(1, 1024), help="For each table; the most nodes that it can use. Default: 32."
)
@click.option(
    "--add-node",
    "new_nodes",
    type=(str, click.IntRange(1, 65535)),
    multiple=True,
    metavar="HOST PORT",
    help="Add a worker node first, in place of citus_add_node. Repeatable.",
)
@options.shared
def distribute(run: Invocation, shards: int | None, new_nodes: list[tuple[str, int]]) -> None:
    """Spread the ledger's tables over a Citus cluster, by tenant. LEDGER_URL must be a superuser of its coordinator.

    It locks the tables while it copies their rows, so stop services and workers first. If it fails, run it again.
    """
    from ledger.schema.citus import distributing

    if not (settings := Settings()).url:
        raise click.UsageError("The embedded server has no Citus. Set LEDGER_URL to a coordinator.")
    with closing(migrating.connect(settings.url)) as database:
        done = distributing.distribute(database, shards, new_nodes, Progress())
    run.output.result(
        done,
        f"{'Distributed' if done.changed else 'Already distributed:'} {done.tables} tables by tenant, "
        f"in {done.shards} shard(s) each, on {done.nodes} node(s).",
    )


@click.command()
@click.option("--owner", metavar="LOGIN", help="Add the extensions and rights that this login needs to migrate.")
def roles(owner: str | None) -> None:
    """Print the SQL that creates the ledger's roles, for an administrator to run.

    It is needed before a dump is restored into a new cluster, and by an owner who may not create roles.
    """
    click.echo(prerequisites.ROLES if owner is None else prerequisites.script(owner), nl=False)


@click.command("doctor")
@options.shared
def examine(run: Invocation) -> None:
    """Check versions, extensions, roles, drift and graphs. Exits with 1 if there is a problem."""
    with closing(Database(databases.everyday_url(Settings()))) as database:
        findings = doctor.examine(database)
    for finding in findings:
        run.output.result(finding, f"{finding.level:<8} {finding.check:<11} {finding.message}")
    if any(finding.level == "problem" for finding in findings):
        click.get_current_context().exit(1)


@click.command()
def programs() -> None:
    """Print the folder of the embedded server's psql, pg_dump and pg_restore."""
    click.echo(EmbeddedServer(Settings()).program("psql").parent)


@click.command("add-analyst")
@click.argument("name")
@click.option(
    "--timeout",
    type=click.IntRange(0, 86400),
    metavar="SECONDS",
    help="How long one statement may take; 0 for no limit.  "
    f"[default: what the login or the database has, or else {prerequisites.ANALYST_TIMEOUT_SECONDS}]",
)
@options.shared
def add_analyst(run: Invocation, name: str, timeout: int | None) -> None:
    """Create a SQL login that can read only one tenant and the scopes given, and print its address.

    For a login that exists, it replaces the tenant and scopes, and leaves the password.
    """
    if run.scopes is ALL_SCOPES:
        raise click.UsageError("Name the analyst's scopes with --scope.")
    url = run.db.url
    with databases.admin_database(Settings()) as database:
        password = analysts.add_analyst(database, name, run.caller, timeout)
    address = analysts.address(url, user=name, password=password)
    run.output.note(f"{name} can read tenant {run.tenant} with the scopes {', '.join(run.scopes)}.")
    run.output.result({"login": name, "url": address}, address)


@click.command()
@click.option("--admin", is_flag=True, help="The embedded server's superuser, for backups.")
@options.shared
def url(run: Invocation, admin: bool) -> None:
    """Print an address for psql, whose session reads the given tenant and scopes."""
    address = analysts.address(databases.admin_url(Settings()) if admin else run.db.url, run.caller)
    run.output.result({"url": address}, address)


@click.command()
@options.shared
def stop(run: Invocation) -> None:
    """Stop the embedded server. The next command starts it again."""
    stopped = EmbeddedServer(Settings()).stop()
    run.output.result({"stopped": stopped}, f"The embedded server {'has stopped' if stopped else 'was not running'}.")
