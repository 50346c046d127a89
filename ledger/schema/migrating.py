"""Migrating a database, and checking that it has been."""

import logging
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager

from sqlalchemy import Connection, Engine

from ledger.db.database import Database, Transaction, translated_errors
from ledger.errors import Busy, InvalidInput, PermissionDenied, SchemaMismatch
from ledger.schema import prerequisites
from ledger.schema.citus import tables

log = logging.getLogger(__name__)

# The revision that this code needs. A test holds it to the migrations, so that connecting need not import Alembic.
# Revisions have four digits, and so sort as text.
REVISION = "0001"
LOCK_TIMEOUT = 2.0
ATTEMPTS = 5
OUR_SCHEMAS = re.compile(r"ledger|ledger_data|ledger_graph_\d+|ag_catalog")


def connect(target: str | Engine) -> Database:
    """A database whose schema this code can use. It raises SchemaMismatch later too, should that stop being so."""
    database = Database(target)

    def guard(transaction: Transaction) -> None:
        require_usable(transaction)
        database.router = tables.router(transaction)

    try:
        database.guard_with(guard)
    except BaseException:
        database.close()
        raise
    return database


def require_usable(transaction: Transaction) -> str:
    """Returns the database's revision."""
    found = stored_revision(transaction)
    if found is None:
        transaction.run(prerequisites.SERVER)  # It may say why there can be none.
        raise SchemaMismatch("The database has no ledger. Run `ledger migrate` as its owner.")
    if found < REVISION:
        raise SchemaMismatch(
            f"The database has schema {found}, and this code needs {REVISION}. Run `ledger migrate` as its owner."
        )
    return found


def stored_revision(transaction: Transaction) -> str | None:
    """None if there is no ledger. It refuses a schema that is too new for this code."""
    # Not to_regclass, which fails on a schema of that name that is someone else's.
    if not transaction.value(
        "select count(*) = 2 from pg_catalog.pg_tables"
        " where schemaname = 'ledger' and tablename in ('schema_version', 'schema_history')"
    ):
        return None
    row = transaction.run(
        "select version_num, coalesce(oldest_code, version_num)"
        " from ledger.schema_version left join ledger.schema_history on revision = version_num"
    ).first()
    if row is None:
        raise SchemaMismatch("ledger.schema_version is empty, as after restoring a schema without its data.")
    revision, oldest_code = row
    if oldest_code > REVISION:
        raise SchemaMismatch(
            f"The database has schema {revision}, which serves code for {oldest_code} or later, "
            f"and this code is for {REVISION}. Upgrade claim-ledger."
        )
    return str(revision)


def migrate(
    target: str | Engine | Connection | Database, *, revision: str | None = None, lock_timeout: float = LOCK_TIMEOUT
) -> bool:
    """Brings a database up to `revision`, by default this code's, in one transaction. Returns whether it was behind.

    With a Connection, such as `op.get_bind()` in a revision of your own, it joins your transaction, and you commit.
    It waits `lock_timeout` seconds for a table that is in use, then lets others by and tries again.
    """

    def attempt() -> bool:
        with _transaction(target) as transaction:
            if revision and _is_only_a_user_of(transaction, revision):
                return False
            return _migrate(transaction, revision or REVISION, lock_timeout)

    for _ in range(ATTEMPTS - 1):
        try:
            return attempt()
        except Busy:
            log.warning("Another transaction is in the migration's way. Trying again.")
            time.sleep(min(lock_timeout, LOCK_TIMEOUT))
    try:
        return attempt()
    except Busy as error:
        raise Busy(
            f"The migration changed nothing: another transaction was in its way {ATTEMPTS} times ({error}). "
            "Look for a long one in pg_stat_activity, or raise --lock-timeout."
        ) from error


def migration_sql(start: str | None = None, *, lock_timeout: float = LOCK_TIMEOUT) -> str:
    """What `migrate` would run on a database at the revision `start`, or with no ledger, as a script for psql."""
    from ledger.schema import scripts

    steps = [
        scripts.opening(lock_timeout),
        scripts.setup(),
        scripts.revisions(start, REVISION),
    ]
    return "\n".join(
        ["begin isolation level read committed;\nset local client_encoding = 'UTF8';", *steps, "commit;\n"]
    )


def include_name(name: str | None, type_: str, parent_names: Mapping[str, str | None]) -> bool:
    """For `context.configure(include_name=...)`: keeps a host's Alembic autogenerate off our schemas and AGE's."""
    return not OUR_SCHEMAS.fullmatch((name if type_ == "schema" else parent_names.get("schema_name")) or "")


def _is_only_a_user_of(transaction: Transaction, revision: str) -> bool:
    """Whether someone else has migrated this far, for a login that could not. A host's history then passes by."""
    from ledger.schema import scripts

    is_user = transaction.value(
        "select pg_has_role(to_regrole('ledger_service'), 'usage')"
        " and not pg_has_role(to_regrole('ledger_owner'), 'member')"
    )
    found = stored_revision(transaction) if is_user else None
    return found is not None and not scripts.revisions(found, revision)


def _migrate(transaction: Transaction, revision: str, lock_timeout: float) -> bool:
    from ledger.schema import scripts
    from ledger.schema.citus import distributing

    _run_script(transaction, scripts.opening(lock_timeout))
    login = transaction.value("select current_user::text")
    try:
        _run_script(transaction, scripts.setup())
    except PermissionDenied as error:
        cause = getattr(getattr(error.__cause__, "diag", None), "message_primary", error.__cause__)
        raise PermissionDenied(
            f"{login} may not set up this database ({cause}). Migrate as its owner, or have an administrator run this "
            f"in it, and migrate again. `ledger roles --owner {login}` prints it too.\n\n{prerequisites.script(login)}"
        ) from error
    found = stored_revision(transaction)
    pending = scripts.revisions(found, revision)
    if found and tables.is_distributed(transaction):
        for number in range(int(found), int(revision)):
            distributing.migrate(transaction, scripts.revisions(f"{number:04}", f"{number + 1:04}"))
    elif pending:
        _run_script(transaction, pending)
    return bool(pending)


def _run_script(transaction: Transaction, script: str) -> None:
    # As one statement, since a host's driver may take no more at a time.
    with translated_errors():
        transaction.run(f"do $migration$ begin execute $script${script}$script$; end $migration$")


@contextmanager
def _transaction(target: str | Engine | Connection | Database) -> Iterator[Transaction]:
    if isinstance(target, Connection):
        with _joined(target) as transaction:
            yield transaction
    elif isinstance(target, Database):
        with target.transaction() as transaction:
            yield transaction
    else:
        with closing(Database(target)) as database, database.transaction() as transaction:
            yield transaction


@contextmanager
def _joined(connection: Connection) -> Iterator[Transaction]:
    """A savepoint, after which the caller has its own role and settings again."""
    if connection.dialect.name != "postgresql":
        raise InvalidInput(f"The ledger needs PostgreSQL, and this connection is to {connection.dialect.name}.")
    if getattr(connection.connection.dbapi_connection, "autocommit", False):
        raise InvalidInput("A connection in autocommit mode has no transaction to migrate in. Give its address.")
    settings = (
        "select format('select set_config(%L, %L, true)', name, current_setting(name))"
        " from (select 'role' union all select name from pg_settings where context = 'user') s (name)"
    )
    with translated_errors(), connection.begin_nested():
        transaction = Transaction(connection)
        theirs = transaction.column(settings)
        yield transaction
        ours = set(transaction.column(settings))
        for statement in theirs:
            if statement not in ours:
                transaction.run(statement)
