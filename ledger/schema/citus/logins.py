"""The roles on the nodes. The coordinator logs in to a node as whichever role is acting."""

from ledger.db.database import Database, Transaction
from ledger.schema import prerequisites

ROLES = """
    select oid::regrole::text from pg_roles r
    where not rolsuper and exists (select from unnest(%s::text[]) ours where pg_has_role(r.oid, ours, 'member'))
"""
# The owner's functions reach the nodes as the owner, and their own settings (function_settings.sql) do not follow.
OWNER_SETTINGS = [
    "timezone = 'UTC'",
    "extra_float_digits = 1",
    "bytea_output = hex",
    "enable_seqscan = off",
    "jit = off",
    "max_parallel_workers_per_gather = 0",
]


def send(database: Database) -> None:
    """Citus sends a role that is older than the cluster only once it owns something, and can deadlock sending two."""
    with database.transaction() as transaction:
        names = transaction.column(ROLES, prerequisites.ROLE_NAMES)
    for name in names:
        with database.transaction() as transaction:
            transaction.run("create function ledger_data.sending() returns void return null")
            transaction.run(f"alter function ledger_data.sending owner to {name}")
            transaction.run("drop function ledger_data.sending")


def admit_owner(transaction: Transaction) -> None:
    transaction.run("alter role ledger_owner login")
    database = transaction.value("select quote_ident(current_database())")
    for setting in OWNER_SETTINGS:
        transaction.run(f"alter role ledger_owner in database {database} set {setting}")
