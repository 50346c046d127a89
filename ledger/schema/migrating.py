"""Migrating a database, and checking that it has been."""

import logging
import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from functools import partial

from sqlalchemy import Connection, Engine

from ledger.db.database import Database, Transaction, translated_errors
from ledger.errors import Busy, InvalidInput, PermissionDenied, SchemaMismatch
from ledger.progress import Notices
from ledger.schema import backlog, prerequisites
from ledger.schema.citus import tables

log = logging.getLogger(__name__)

# The revision that this code needs. A test holds it to the migrations, so that connecting need not import Alembic.
# Revisions have four digits, and so sort as text.
REVISION = "0002"
LOCK_TIMEOUT = 2.0
ATTEMPTS = 5
OUR_SCHEMAS = re.compile(r"ledger|ledger_data|ledger_graph_\d+|ag_catalog")


def connect(target: str | Engine) -> Database:
    """A database whose schema this code can use. It raises SchemaMismatch later too, should that stop being so."""
    database = Database(target)
    database.code_revision = REVISION

    def guard(transaction: Transaction) -> None:
        require_usable(transaction)
        database.is_distributed = tables.is_distributed(transaction)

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
    revision: str | None = transaction.value("select version_num from ledger.schema_version")
    if revision is None:
        raise SchemaMismatch("ledger.schema_version is empty, as after restoring a schema without its data.")
    if revision > REVISION:
        transaction.run("select ledger_data.require_served(%s)", REVISION)
    return revision


def migrate(
    target: str | Engine | Connection | Database, *, revision: str | None = None, lock_timeout: float = LOCK_TIMEOUT
) -> bool:
    """Brings a database up to `revision`, by default this code's, in one transaction. Returns whether it was behind.

    It waits `lock_timeout` seconds for a table that is in use, then lets others by and tries again. Afterwards it
    builds any new index on a large table, without holding up writers.

    With a Connection, such as `op.get_bind()` in a revision of your own, it joins your transaction, and you commit.
    Such an index is then left for `ledger migrate`.
    """
    if isinstance(target, Connection):
        return _migrate_patiently(partial(_joined, target), revision, lock_timeout)
    with nullcontext(target) if isinstance(target, Database) else closing(Database(target)) as database:
        was_behind = _migrate_patiently(database.transaction, revision, lock_timeout)
        backlog.finish(database, Notices())
    return was_behind


def _migrate_patiently(
    begin: Callable[[], AbstractContextManager[Transaction]], revision: str | None, lock_timeout: float
) -> bool:
    def attempt() -> bool:
        with begin() as transaction:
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
        "begin isolation level read committed;\nset local client_encoding = 'UTF8';",
        scripts.opening(lock_timeout),
        scripts.setup(),
        scripts.revisions(start, REVISION),
        backlog.small_steps(),
        "commit;\n",
    ]
    return "\n".join([*steps, backlog.FOR_PSQL] if start else steps)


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
        _run_script(transaction, pending + backlog.small_steps())
    return bool(pending)


def _run_script(transaction: Transaction, script: str) -> None:
    # As one statement, since a host's driver may take no more at a time.
    with translated_errors():
        transaction.run(f"do $migration$ begin execute $script${script}$script$; end $migration$")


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
