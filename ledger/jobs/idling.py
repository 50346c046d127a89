"""How a worker with nothing to do waits."""

import threading
import time

from ledger.db.database import Database

SECONDS_BETWEEN_STOP_CHECKS = 0.25
# For this long after a write, a worker waits in the database, and wakes at once. That holds a pooler's connection.
SECONDS_ON_WATCH = 60.0


class Watch:
    def __init__(self, database: Database, stop: threading.Event) -> None:
        self._database = database
        self._stop = stop
        self._last_number = 0
        self._until = time.monotonic() + SECONDS_ON_WATCH

    @property
    def is_quiet(self) -> bool:
        return time.monotonic() > self._until

    def note_activity(self) -> None:
        self._until = time.monotonic() + SECONDS_ON_WATCH

    def await_writes(self, seconds: float) -> bool:
        """Pauses, unless or until somebody starts to write. Returns whether they did."""
        end, seen = time.monotonic() + seconds, self._last_number
        while self._last_number == seen and not self._stop.is_set() and (left := end - time.monotonic()) > 0:
            step = min(left, SECONDS_BETWEEN_STOP_CHECKS)
            if self.is_quiet:
                self.sleep(step)
                step = 0
            with self._database.statements() as statements:
                self._last_number = statements.value("select ledger_data.await_writes(%s::bigint, %s)", seen, step)
        if self._last_number != seen:
            self.note_activity()
        return self._last_number != seen

    def sleep(self, seconds: float) -> None:
        """Not Event.wait: it takes a lock, on which a signal handler that sets the event would hang this thread."""
        end = time.monotonic() + seconds
        while not self._stop.is_set() and (left := end - time.monotonic()) > 0:
            time.sleep(min(left, SECONDS_BETWEEN_STOP_CHECKS))
