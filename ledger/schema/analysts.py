"""Logins for analysts, and addresses for psql."""

import secrets
from urllib.parse import quote, urlencode

import psycopg
from psycopg import sql

from ledger.db.database import Database, Transaction
from ledger.errors import InvalidInput, PermissionDenied
from ledger.records.caller import AllScopes, Caller
from ledger.schema import prerequisites


def add_analyst(database: Database, name: str, caller: Caller, timeout: int | None = None) -> str | None:
    """Binds a login to the caller's tenant and scopes. Returns the password if the login is new.

    `timeout` is the seconds that a statement may take, and 0 is no limit. Without it, a login keeps any that it has.
    """
    if isinstance(caller.scopes, AllScopes):
        raise PermissionDenied("An analyst needs named scopes.")
    if not name.isprintable() or not 0 < len(name.encode()) <= 63 or name.startswith(("pg_", "ledger_")):
        raise InvalidInput("A login's name has 1 to 63 bytes, and starts with neither pg_ nor ledger_.")
    password = None
    with database.transaction() as transaction:
        existing = transaction.run(
            "select rolsuper or rolbypassrls or pg_has_role(oid, 'ledger_service', 'member')"
            " or pg_has_role(oid, 'ledger_worker', 'member') or pg_has_role(oid, 'ledger_owner', 'member')"
            " from pg_roles where rolname = %s",
            name,
        ).first()
        if existing and existing[0]:
            raise InvalidInput(f"The role {name!r} has rights that reach every tenant. Choose another name.")
        role = sql.Identifier(name)
        if not existing:
            password = secrets.token_urlsafe(24)
            sent = password if transaction.value(prerequisites.IS_NEON) else _hashed(transaction, name, password)
            transaction.run(sql.SQL("create role {} login password {}").format(role, sent).as_string())
        transaction.run(sql.SQL("grant ledger_analyst to {}").format(role).as_string())
        transaction.run("select ledger_data.bind_analyst(%s, %s, %s)", name, caller.tenant, list(caller.scopes))
        if timeout is not None:
            transaction.run(sql.SQL("alter role {} set statement_timeout = {}").format(role, f"{timeout}s").as_string())
        transaction.run(prerequisites.RESTRAIN_ANALYSTS)
    return password


def _hashed(transaction: Transaction, name: str, password: str) -> str:
    """So that the password is in no statement that a server might log."""
    return transaction.driver.pgconn.encrypt_password(password.encode(), name.encode(), b"scram-sha-256").decode()


def address(url: str, caller: Caller | None = None, **changes: str | None) -> str:
    """A URL for psql, with some parts changed or removed, whose session reads as the caller."""
    given = {**psycopg.conninfo.conninfo_to_dict(url), **changes}
    parts = {name: str(value) for name, value in given.items() if value is not None}
    if caller:
        settings = {"ledger.tenant": caller.tenant, "ledger.scopes": caller.scopes_setting}
        options = [f"-c {name}={_escape_option(value)}" for name, value in settings.items()]
        parts["options"] = " ".join(filter(None, [parts.get("options"), *options]))
    login = ":".join(
        quote(parts.pop(name), safe="") for name in ("user", "password") if name in parts and "user" in given
    )
    name = quote(parts.pop("dbname", ""), safe="")
    return f"postgresql://{login}{'@' if login else ''}/{name}?{urlencode(parts, quote_via=quote)}"


def _escape_option(value: str) -> str:
    return "".join("\\" + character if character.isspace() or character == "\\" else character for character in value)
