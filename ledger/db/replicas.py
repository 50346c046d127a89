"""Reading from a streaming replica, once it has replayed what the reader must see."""

import logging
import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

import psycopg
from sqlalchemy import Connection, Engine
from sqlalchemy.exc import DBAPIError

from ledger.db import engines
from ledger.db.database import Database, Transaction
from ledger.errors import Busy, InvalidInput, LedgerError, NotSettled, Unavailable

T = TypeVar("T")
log = logging.getLogger(__name__)

SECONDS_TO_CATCH_UP = 0.5
SECONDS_TO_CONNECT = 3
# After it was behind or away, so that not every read waits to find that out.
SECONDS_OF_REST = 5.0
SHORTEST_PAUSE = 0.001
QUERY_CANCELED = "57014"
# How a managed server refuses the functions on the log: not supported, not in this mode, not for you, or not there.
REFUSALS = ("0A000", "55000", "42501", "42883")

# A physical replica shares both numbers with its primary.
ORIGIN = """
    (select system_identifier from pg_control_system()) || '/'
        || (select oid from pg_database where datname = current_database())
"""
# Only flushed WAL is sent, and only whole records are replayed. A commit has been flushed, unless the server was told
# not to wait. But a background flush stops at a page's end, in mid-record. An empty message then flushes the rest.
WRITTEN = f"""
    select {ORIGIN}, case when pg_is_in_recovery() then pg_last_wal_replay_lsn() else (
        select case
            when mod(flushed - '0/0', current_setting('wal_block_size')::integer) = 0
                or current_setting('synchronous_commit') = 'off' and flushed < pg_current_wal_insert_lsn()
            then pg_logical_emit_message(false, 'ledger', '', flush => true) else flushed
        end from pg_current_wal_flush_lsn() flushed
    ) end - '0/0',
        case when pg_is_in_recovery() then 0
            else ('x' || left(pg_walfile_name(pg_current_wal_lsn()), 8))::bit(32)::bigint end
"""
REPLAYED = f"""
    select {ORIGIN}, case when pg_is_in_recovery() then pg_last_wal_replay_lsn() - '0/0' end,
        greatest((pg_control_checkpoint()).timeline_id, (pg_control_recovery()).min_recovery_end_timeline)
"""


class Mark(NamedTuple):
    """How far the primary had written when it was asked, and how often this process had used it by then."""

    asked_at: float
    uses: int
    origin: str
    position: int
    timeline: int


class Replica(Database):
    def __init__(self, primary: Database, target: str | Engine, max_lag: float) -> None:
        super().__init__(engines.with_connect_timeout(target, SECONDS_TO_CONNECT))
        self.primary = primary
        self._max_lag = max_lag
        self._mark = Mark(-math.inf, -1, "", 0, 0)
        self._marking = threading.Lock()
        self._rests_until = 0.0

    def read(self, work: Callable[[Database], T]) -> T:
        """Here if that gives a right answer in time, and else on the primary. So `work` may be run twice."""
        if time.monotonic() >= self._rests_until and self._renew_mark():
            try:
                return work(self)
            except _NoPosition as error:
                self._give_up(error)
            except (Busy, NotSettled) as error:
                # Replay cancelled the read, or only the primary can settle its known_at.
                log.debug("Reading from the primary. %s", error)
            except Unavailable as error:
                if not _is_the_servers_fault(error):
                    raise
                self._rests_until = time.monotonic() + SECONDS_OF_REST
                log.warning("Reading from the primary instead of the replica for %g s. %s", SECONDS_OF_REST, error)
        return work(self.primary)

    def _renew_mark(self) -> bool:
        """Returns whether the primary says how far it has written."""
        asked_at, uses = time.monotonic(), self.primary.uses
        if uses == self._mark.uses and asked_at < self._mark.asked_at + self._max_lag:
            return True
        try:
            with self.primary.statements(may_write=False) as statements:
                mark = Mark(asked_at, uses, *_position(statements, WRITTEN))
        except _NoPosition as error:
            self._give_up(error)
            return False
        with self._marking:
            self._mark = max(self._mark, mark)
        return True

    def _give_up(self, error: "_NoPosition") -> None:
        self._rests_until = math.inf
        log.warning(
            "All reads go to the primary, since this server does not say how far a replica is behind. %s", error
        )

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        """Each is asked for itself, since one address may lead to several replicas."""
        with super()._connection() as connection:
            mark = self._mark
            if connection.info.get("has_replayed") != mark[2:]:
                with engines.changed(connection, autocommit=True), connection.begin():
                    _await_replay(Transaction(connection), mark)
                connection.info["has_replayed"] = mark[2:]
            yield connection


class _NotFollowing(Unavailable):
    pass


class _NoPosition(LedgerError):
    pass


def _position(statements: Transaction, query: str) -> tuple[Any, ...]:
    try:
        return tuple(statements.run(query).one())
    except DBAPIError as error:
        if isinstance(error.orig, psycopg.Error) and error.orig.sqlstate in REFUSALS:
            raise _NoPosition(error.orig.diag.message_primary) from None
        raise


def _await_replay(statements: Transaction, mark: Mark) -> None:
    deadline, pause = time.monotonic() + SECONDS_TO_CATCH_UP, SHORTEST_PAUSE
    while True:
        origin, position, timeline = _position(statements, REPLAYED)
        if origin != mark.origin:
            raise InvalidInput("it names a database that is no streaming replica of this one", "replica")
        if position is None:
            raise _NotFollowing("It is not following a primary, as after a promotion.")
        if timeline < mark.timeline:
            # It may hold what the old primary wrote last, which the new one never got.
            raise _NotFollowing("It has not yet followed the latest promotion.")
        if position >= mark.position:
            return
        if time.monotonic() >= deadline:
            raise _NotFollowing(f"It is {mark.position - position:,} bytes behind.")
        time.sleep(pause)
        pause *= 1.5


def _is_the_servers_fault(error: Unavailable) -> bool:
    """Not a model's, nor a query's that ran out of time: those would only fail again."""
    cause = error.__cause__
    return isinstance(error, _NotFollowing) or (isinstance(cause, psycopg.Error) and cause.sqlstate != QUERY_CANCELED)
