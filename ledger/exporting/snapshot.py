"""One consistent view of what a caller may see, read a row at a time."""

from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import datetime

import psycopg
import sqlalchemy
from psycopg.rows import dict_row

from ledger.db.database import Row, Transaction
from ledger.db.session import Session
from ledger.errors import PermissionDenied
from ledger.progress import Progress
from ledger.records.caller import AllScopes

# As in the database's own functions: every query follows keys, whatever the statistics say.
PLANNING = "select set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true)"
IS_UNDER_POLICIES = "select row_security_active('ledger_data.claims')"
BECOME_A_SERVICE = "select set_config('role', 'ledger_service', true) where pg_has_role('ledger_service', 'set')"


class Snapshot:
    def __init__(
        self, session: Session, transaction: Transaction, readers: ExitStack, progress: Progress | None
    ) -> None:
        self.caller = session.caller
        self.transaction = transaction
        self.taken_at: datetime = transaction.value("select now()")
        self.counts: Counter[str] = Counter()
        self.notes: list[str] = []
        self._readers = readers
        self._progress = progress

    def rows(self, name: str, query: str, *parameters: object) -> Iterator[Row]:
        """Counts them as `name`. Read one query to its end before starting another."""
        connection = self.transaction.driver
        self.counts[name] += 0
        # Not in batches of a fixed size, since one row can hold a whole document.
        rows = connection.cursor(row_factory=dict_row).stream(self.transaction.routed(query), parameters)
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
    """On a connection of its own, since the isolation level must be set before anything is read."""
    with session.database.transaction() as outer:
        outer.run("set transaction isolation level repeatable read, read only")
        if not isinstance(session.caller.scopes, AllScopes):
            _submit_to_policies(session, outer)
        # An unfinished stream holds the connection, so the readers are closed first.
        with Session(session.database, session.caller, outer.connection).transaction() as inner, ExitStack() as readers:
            inner.run(PLANNING)
            yield Snapshot(session, inner, readers, progress)


def _submit_to_policies(session: Session, transaction: Transaction) -> None:
    """The queries leave scopes to row-level security, which passes over the owner and superusers."""
    if transaction.value(IS_UNDER_POLICIES):
        return
    # Citus would have to log in to its nodes as that role.
    if session.database.is_distributed or not transaction.value(BECOME_A_SERVICE):
        raise PermissionDenied("This login sees every scope. To export only some, use one in ledger_service alone.")
