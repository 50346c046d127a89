"""Connections and transactions, and PostgreSQL's errors in our words."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import psycopg
import sqlalchemy
from sqlalchemy import Connection, RowMapping

from ledger import errors

ERRORS_BY_SQLSTATE: dict[str, type[errors.LedgerError]] = {
    "LG001": errors.InvalidInput,
    "LG002": errors.NotFound,
    "LG003": errors.NotSettled,
    "LG004": errors.SchemaMismatch,
    "42501": errors.PermissionDenied,
    "25006": errors.PermissionDenied,  # a write in a read-only transaction
    "23503": errors.Busy,  # what the write cites was erased meanwhile
    "40001": errors.Busy,
    "40P01": errors.Busy,
    "55P03": errors.Busy,
}
UNAVAILABLE_CLASSES = ("08", "28", "3D", "53", "57", "58")
INVALID_CLASSES = ("0A", "22", "42")


class Transaction:
    """Statements take `%s` for each parameter."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    def run(self, statement: str, *parameters: object) -> "sqlalchemy.CursorResult[*tuple[Any, ...]]":
        return self.connection.exec_driver_sql(
            statement, parameters or None, execution_options={"no_parameters": not parameters}
        )

    def rows(self, statement: str, *parameters: object) -> Sequence[RowMapping]:
        return self.run(statement, *parameters).mappings().all()

    def column(self, statement: str, *parameters: object) -> list[Any]:
        return list(self.run(statement, *parameters).scalars())

    def value(self, statement: str, *parameters: object) -> Any:
        return self.run(statement, *parameters).scalar()

    @contextmanager
    def time_limit(self, seconds: float) -> Iterator[None]:
        """For each statement inside. After a failure, the rollback puts the earlier limit back."""
        earlier = self.value("show statement_timeout")
        self.run("select set_config('statement_timeout', %s, true)", str(max(1, round(seconds * 1000))))
        yield
        self.run("select set_config('statement_timeout', %s, true)", earlier)


class Database:
    def __init__(self, url: str) -> None:
        # The address goes to libpq as it is, so whatever psql accepts works. SQLAlchemy's `+driver` is dropped.
        self.url = re.sub(r"^postgres(ql)?\+\w+://", "postgresql://", url)
        try:
            psycopg.conninfo.conninfo_to_dict(self.url)
        except psycopg.ProgrammingError:
            # libpq's own message would repeat the password.
            raise errors.InvalidInput("The address must look like postgresql://user:password@host:5432/name.") from None
        self._engine = sqlalchemy.create_engine(
            "postgresql+psycopg://",
            # No prepared statements: they are state on a connection, which transaction poolers do not keep.
            creator=lambda: psycopg.connect(self.url, prepare_threshold=None, client_encoding="utf8"),
            isolation_level="READ COMMITTED",
            pool_pre_ping=True,
            # The connection used last has the plans of our functions ready.
            pool_use_lifo=True,
            hide_parameters=True,
            use_native_hstore=False,
        )

    @contextmanager
    def transaction(self) -> Iterator[Transaction]:
        with translated_errors(), self._engine.begin() as connection:
            yield Transaction(connection)

    @contextmanager
    def outside_transaction(self) -> Iterator[Transaction]:
        """For the few statements that cannot run in one, such as CREATE DATABASE."""
        with translated_errors(), self._engine.connect() as connection:
            yield Transaction(connection.execution_options(isolation_level="AUTOCOMMIT"))

    def close(self) -> None:
        self._engine.dispose()


@contextmanager
def translated_errors() -> Iterator[None]:
    try:
        yield
    except sqlalchemy.exc.TimeoutError as error:
        raise errors.Busy("Every connection of the pool is in use.") from error
    except sqlalchemy.exc.DBAPIError as error:
        raise _translate(error) from error.orig


def _translate(error: sqlalchemy.exc.DBAPIError) -> errors.LedgerError:
    diagnostics = getattr(error.orig, "diag", None)
    sqlstate: str = getattr(diagnostics, "sqlstate", None) or ""
    # Only the primary message: the detail can quote rows.
    message: str = getattr(diagnostics, "message_primary", None) or " ".join(str(error.orig).split())
    if sqlstate == "42501" and message.startswith("permission denied"):
        message = f"Your database login lacks a role that this needs ({message}). See docs/deploying.md for the roles."
    if kind := ERRORS_BY_SQLSTATE.get(sqlstate):
        return kind(message)
    if sqlstate.startswith(UNAVAILABLE_CLASSES) or (
        not sqlstate and isinstance(error, sqlalchemy.exc.OperationalError)
    ):
        return errors.Unavailable(f"The database is not available: {message}")
    if sqlstate.startswith(INVALID_CLASSES):
        return errors.InvalidInput(message)
    return errors.LedgerError(f"The database refused: {message}")
