"""Migrating a database, and checking that it has been."""

from importlib.resources import files

from ledger.database import Database, Transaction
from ledger.errors import InvalidInput, LedgerError, SchemaMismatch

# The revision that this code needs. A test holds it to the migrations, so that connecting need not import Alembic.
REVISION = "0001"
MIGRATION_LOCK = 0x6C6564676572

ROLES = """\
do $$
declare
    name text;
begin
    foreach name in array array['ledger_owner', 'ledger_service', 'ledger_worker', 'ledger_reviewer', 'ledger_analyst']
    loop
        if to_regrole(name) is null then
            execute format('create role %I nologin', name);
        end if;
    end loop;
    if not pg_has_role('ledger_reviewer', 'ledger_service', 'usage') then
        grant ledger_service to ledger_reviewer;
    end if;
end
$$;
"""

AGE = """\
create extension if not exists age;
grant usage on schema ag_catalog to ledger_owner, ledger_worker;
-- Lets the workers clear away a graph that a restore has broken.
grant select, delete on ag_catalog.ag_graph, ag_catalog.ag_label to ledger_owner;
"""


def connect(url: str) -> Database:
    """A database that has the schema which this code needs."""
    database = Database(url)
    try:
        with database.transaction() as transaction:
            found = _revision(transaction)
        if found is None:
            raise SchemaMismatch("The database has no ledger. Run `ledger migrate` as its owner.")
        if found != REVISION:
            advice = "Run `ledger migrate`" if found < REVISION else "Upgrade claim-ledger"
            raise SchemaMismatch(f"The database has schema {found}, and this code needs {REVISION}. {advice}.")
    except LedgerError:
        database.close()
        raise
    return database


def migrate(database: Database) -> bool:
    """Brings the database up to date, in one transaction. Returns whether any revision was applied."""
    from alembic import command
    from alembic.config import Config

    with database.transaction() as transaction:
        transaction.run("select pg_advisory_xact_lock(%s)", MIGRATION_LOCK)
        before = _revision(transaction)
        if before is not None and before > REVISION:
            raise SchemaMismatch(f"The database has schema {before}, which is newer than this code. Upgrade it.")
        prepare(transaction)
        config = Config(attributes={"connection": transaction.connection})
        config.set_main_option("script_location", str(files("ledger.migrations").joinpath("")).replace("%", "%%"))
        command.upgrade(config, "head")
    return before != REVISION


def prepare(transaction: Transaction) -> None:
    """Makes what lies outside our schemas, then becomes the owner, so that nothing of ours runs as a superuser."""
    if (encoding := transaction.value("show server_encoding")) != "UTF8":
        raise InvalidInput(
            f"The database's encoding is {encoding}. Spans count Unicode characters, so it must be UTF8."
        )
    available = transaction.column("select name from pg_available_extensions where name in ('vector', 'age')")
    if "vector" not in available:
        raise SchemaMismatch("The server lacks the pgvector extension. Install it, and migrate again.")
    transaction.run(ROLES)
    transaction.run("create extension if not exists vector")
    if _can_set_up_age(transaction, available):
        transaction.run(AGE)
    if not transaction.value("select pg_has_role('ledger_owner', 'usage')"):
        transaction.run("grant ledger_owner to current_user")
    vector_schema, name = transaction.run(
        "select extnamespace::regnamespace::text, quote_ident(current_database())"
        " from pg_extension where extname = 'vector'"
    ).one()
    # Each graph is a schema, which the owner's functions make as audiences appear.
    transaction.run(f"grant create on database {name} to ledger_owner")
    transaction.run(f"grant usage on schema {vector_schema} to ledger_owner")
    transaction.run("set local role ledger_owner")
    transaction.run("select set_config('search_path', %s, true)", f"pg_catalog, {vector_schema}")
    transaction.run("create schema if not exists ledger")


def _can_set_up_age(transaction: Transaction, available: list[str]) -> bool:
    # Unless the server preloads AGE, each connection would need LOAD, which an ordinary role may not run.
    return (
        "age" in available
        and transaction.value("select current_setting('is_superuser')::boolean")
        and transaction.value(
            "select concat_ws(',', current_setting('shared_preload_libraries'),"
            " current_setting('session_preload_libraries')) ~ '\\mage\\M'"
        )
    )


def _revision(transaction: Transaction) -> str | None:
    if transaction.value("select to_regclass('ledger.schema_version')") is None:
        return None
    revision: str | None = transaction.value("select version_num from ledger.schema_version")
    return revision
