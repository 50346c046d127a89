"""One consistent view of what a caller may see, read a row at a time."""

from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import datetime
from typing import Any

import psycopg
import sqlalchemy
from psycopg.rows import dict_row

from ledger.db.database import Row, Transaction
from ledger.db.session import Session
from ledger.progress import Progress

# As in the database's own functions: every query follows keys, whatever the statistics say.
PLANNING = "select set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true)"
# At the snapshot's own time, so that two queries agree on what has expired.
READING = "ledger_data.reading_for(ledger.tenant(), ledger.scopes(), now())"


class Snapshot:
    """Calls the functions of sql/4_functions/export, each with the caller's reading."""

    def __init__(
        self, session: Session, transaction: Transaction, readers: ExitStack, progress: Progress | None
    ) -> None:
        self.caller = session.caller
        self._transaction = transaction
        self.taken_at: datetime = transaction.value("select now()")
        self.counts: Counter[str] = Counter()
        self.notes: list[str] = []
        self._readers = readers
        self._progress = progress

    def value(self, function: str) -> Any:
        return self._transaction.value(_call(function))

    def rows(self, name: str, function: str, **arguments: object) -> Iterator[Row]:
        """Counts them as `name`. Read one function's rows to their end before starting on another's."""
        connection = self._transaction.driver
        self.counts[name] += 0
        # Not in batches of a fixed size, since one row can hold a whole document.
        rows = connection.cursor(row_factory=dict_row).stream(_call(function, *arguments), arguments)
        stream = self._readers.enter_context(closing(rows))  # type: ignore[type-var]
        try:
            for row in stream:
                self.counts[name] += 1
                if self._progress and self._progress.is_due:
                    self._progress.update(f"{name}: {self.counts[name]:,}")
                yield row
        except psycopg.Error as error:
            raise sqlalchemy.exc.OperationalError(None, None, error) from error


@contextmanager
def taken(session: Session, progress: Progress | None) -> Iterator[Snapshot]:
    """Never in a caller's own transaction, whose statements may each see another state."""
    # An unfinished stream holds the connection, so the readers are closed first.
    with Session(session.database, session.caller).snapshot() as transaction, ExitStack() as readers:
        transaction.run(PLANNING)
        yield Snapshot(session, transaction, readers, progress)


def _call(function: str, *parameters: str) -> str:
    # The reading stands beside the function. As its argument, it would be worked out again at each use in the body.
    arguments = "".join(f", {name} => %({name})s" for name in parameters)
    return f"select result.* from {READING} r, ledger_data.{function}(r{arguments}) result"
