"""Progress of long work, on standard error so that results on standard output stay clean."""

import sys
import time

SECONDS_BETWEEN_LINES = 2.0


class Progress:
    """Prints plain lines, which read as well in a log as on a terminal. Quick work prints no updates."""

    def __init__(self) -> None:
        self._printed_at = time.monotonic()

    def announce(self, message: str) -> None:
        self._printed_at = time.monotonic()
        print(message, file=sys.stderr, flush=True)

    def update(self, message: str) -> None:
        if time.monotonic() - self._printed_at >= SECONDS_BETWEEN_LINES:
            self.announce(message)
