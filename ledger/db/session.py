"""Transactions that carry a caller's tenant and scopes."""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING, TypeVar

import psycopg
from psycopg.rows import dict_row
from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from ledger.db import allowances, engines
from ledger.db.async_bridge import Bridge
from ledger.db.database import Database, Result, Row, Transaction, translated_errors
from ledger.errors import Busy, InvalidInput, Unavailable
from ledger.records.caller import Caller

if TYPE_CHECKING:
    from sqlalchemy import orm

T = TypeVar("T")
log = logging.getLogger(__name__)

ATTEMPTS_WHEN_BUSY = 4
ACT_AS = "select ledger_data.act_as(%s, %s, %s, %s)"
ACT_IN_STATEMENT = "select ledger_data.act_in_statement(%s, %s, %s, %s)"
GET_CALLER = (
    "select coalesce(current_setting('ledger.tenant', true), ''),"
    " coalesce(current_setting('ledger.scopes', true), ''), current_setting('timezone'),"
    " current_setting('extra_float_digits')"
)
PUT_CALLER_BACK = (
    "select set_config('ledger.tenant', %s, true), set_config('ledger.scopes', %s, true),"
    " set_config('timezone', %s, true), set_config('extra_float_digits', %s, true)"
)


class Statements(Transaction):
    """Runs queries that each name their caller, and so need no transaction around them."""

    def __init__(self, connection: Connection, caller: tuple[str | None, ...]) -> None:
        super().__init__(connection)
        self._caller = caller

    def run(self, statement: str, *parameters: object) -> Result:
        return super().run(_as_caller(statement), *parameters, *self._caller)

    def rows(self, statement: str, *parameters: object) -> list[Row]:
        """Straight from the driver, since SQLAlchemy's results would take a fifth of a small read's time."""
        if not engines.has_our_defaults(self.connection):  # A caller's engine may have listeners.
            return super().rows(statement, *parameters)
        try:
            with self.driver.cursor(row_factory=dict_row) as cursor:
                cursor.execute(_as_caller(statement), (*parameters, *self._caller))
                allowances.check_rows(cursor.rowcount)
                return cursor.fetchall()
        except psycopg.Error as error:
            if self.driver.broken:
                self.connection.invalidate()
            raise DBAPIError.instance(None, None, error, psycopg.Error) from error


def _as_caller(statement: str) -> str:
    most = allowances.most_rows()
    limit = "" if most is None else f" limit {most + 1}"  # One more shows that there are too many.
    # The condition does not depend on the query's rows, so the server tests it before it starts on them.
    return f"select * from ({statement} offset 0) query where ({ACT_IN_STATEMENT}){limit}"


class Session:
    def __init__(
        self,
        database: Database,
        caller: Caller,
        joined: "Connection | orm.Session | None" = None,
        *,
        lock_timeout: str | None = None,
    ) -> None:
        is_session = hasattr(joined, "get_bind") and not hasattr(joined, "run_sync")
        if not (joined is None or is_session or isinstance(joined, Connection | Bridge)):
            raise InvalidInput(
                f"it must be a SQLAlchemy Connection or Session, not {type(joined).__name__}", "connection"
            )
        self.database = database
        self.caller = caller
        self._joined = joined
        self._settings = (caller.tenant, caller.scopes_setting, lock_timeout, database.primary.code_revision)

    @property
    def is_joined(self) -> bool:
        return self._joined is not None

    @contextmanager
    def transaction(self) -> Iterator[Transaction]:
        """A transaction of its own or, when joined, a savepoint: a failure then leaves the caller's work whole."""
        if self._joined is None:
            with self._own_transaction() as transaction:
                yield transaction
            return
        with translated_errors():
            connection = self._joined if isinstance(self._joined, Connection | Bridge) else self._joined.connection()
            if connection.dialect.driver != "psycopg":
                raise InvalidInput(
                    f"it uses {connection.dialect.driver}; connect with postgresql+psycopg://", "connection"
                )
            if getattr(connection.connection.dbapi_connection, "autocommit", False):
                raise InvalidInput("A connection in autocommit mode has no transaction to join. Leave it out.")
            with connection.begin_nested(), engines.reading_exactly(connection.connection.driver_connection):
                transaction = Transaction(connection)
                theirs = transaction.run(GET_CALLER).one()
                transaction.run(ACT_AS, *self._settings)
                yield transaction
                transaction.run(PUT_CALLER_BACK, *theirs)

    @contextmanager
    def snapshot(self) -> Iterator[Transaction]:
        """For reads that must see one state throughout. When joined, they have the caller's isolation level."""
        with self.transaction() if self.is_joined else self._own_transaction(is_snapshot=True) as transaction:
            yield transaction

    @contextmanager
    def statements(self) -> Iterator[Transaction]:
        """For SELECTs that need not commit together. Each then takes one round trip, instead of three more."""
        with self.transaction() if self.is_joined else self._own_statements() as statements:
            yield statements

    def rows(self, statement: str, *parameters: object) -> list[Row]:
        with self.statements() as statements:
            return statements.rows(statement, *parameters)

    def write(self, work: Callable[[Transaction], T], *, in_transaction: bool = True) -> T:
        """Runs `work`, commits it and gives it a ledger time. When joined, the caller commits and a worker seals.

        Work of which only the last statement writes is atomic without a transaction, and quicker.
        """
        if self._joined is not None:
            with self.transaction() as transaction:
                return work(transaction)
        result = self._commit(work, self._own_transaction if in_transaction else self._own_statements)
        self._try_to_seal()
        return result

    def _try_to_seal(self) -> None:
        try:
            self.seal()
        except Unavailable as error:
            log.warning("The write is committed, and waits for a worker to give it a ledger time. %s", error)

    def seal(self) -> None:
        with self._own_statements() as statements:
            statements.run("select ledger_data.seal()")

    def _commit(self, work: Callable[[Transaction], T], begin: Callable[[], AbstractContextManager[Transaction]]) -> T:
        for _ in range(ATTEMPTS_WHEN_BUSY - 1):
            try:
                with begin() as transaction:
                    return work(transaction)
            except Busy as error:
                log.debug("Trying a write again. %s", error)
        with begin() as transaction:
            return work(transaction)

    @contextmanager
    def _own_transaction(self, is_snapshot: bool = False) -> Iterator[Transaction]:
        with self.database.transaction() as transaction:
            if is_snapshot:
                transaction.run("set transaction isolation level repeatable read")
            transaction.run(ACT_AS, *self._settings)
            yield transaction

    @contextmanager
    def _own_statements(self) -> Iterator[Transaction]:
        # On Citus the caller must be known before a statement is planned.
        if self.database.is_distributed:
            with self._own_transaction() as transaction:
                yield transaction
            return
        with self.database.statements() as statements:
            yield Statements(statements.connection, self._settings)
