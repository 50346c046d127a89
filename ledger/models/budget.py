"""What one run may spend on language models, and has spent."""

import threading
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from ledger.errors import Postponed

_spent_by_process: Counter[str] = Counter()
_counting = threading.Lock()


def spent_by_process() -> Counter[str]:
    """The usage of all budgets together, and the tokens of embedding endpoints, which no budget limits."""
    with _counting:
        return _spent_by_process.copy()


def count_for_process(amounts: Mapping[str, int]) -> None:
    with _counting:
        _spent_by_process.update(amounts)


class Budget:
    """Threads share it, whichever model they call."""

    def __init__(self, tokens: int | None) -> None:
        self.usage: Counter[str] = Counter()
        self._tokens = tokens
        self._reserved = 0
        self._changed = threading.Condition()

    @contextmanager
    def reserving(self, tokens: int) -> Iterator[None]:
        """Sets aside the most that a call can cost, so that calls side by side cannot overrun the budget."""
        with self._changed:
            while self._tokens is not None and self._spent() + self._reserved + tokens > self._tokens:
                if not self._reserved:
                    advice = "Run `ledger work` to go on."
                    raise Postponed(f"the budget of {self._tokens:,} tokens does not cover another call. {advice}")
                self._changed.wait()
            self._reserved += tokens
        try:
            yield
        finally:
            with self._changed:
                self._reserved -= tokens
                self._changed.notify_all()

    def count(self, amounts: Mapping[str, int], also: Counter[str]) -> None:
        with self._changed:
            self.usage.update(amounts)
            if also is not self.usage:
                also.update(amounts)
        count_for_process(amounts)

    def _spent(self) -> int:
        return self.usage["prompt tokens"] + self.usage["completion tokens"]
