"""A query, in the forms that the signals need."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from ledger.facts.reading import View
from ledger.text import words

Signal = Literal["keywords", "vectors", "mentions", "facts"]

# Each term costs a scan of its postings, and each phrase a lookup.
LONGEST_READ = 2_000
MOST_TERMS = 128
LEAST_DEPTH = 10


@dataclass(frozen=True)
class Query:
    text: str
    limit: int
    view: View
    predicate: str | None
    without: frozenset[Signal]
    model: str | None
    vector: str | None  # as pgvector writes it

    @property
    def depth(self) -> int:
        """How many results are worked out. A small limit only cuts them short, and never changes the best."""
        return max(self.limit, LEAST_DEPTH)

    @cached_property
    def start(self) -> str:
        return self.text[:LONGEST_READ]

    @cached_property
    def terms(self) -> list[str]:
        return list(dict.fromkeys(words.terms(self.start)))[:MOST_TERMS]

    def uses(self, signal: Signal) -> bool:
        return signal not in self.without

    def share_of(self, name: str) -> float:
        """How much of a name the query holds."""
        if name not in self._shares:
            parts = set(words.terms(name[:LONGEST_READ]))
            self._shares[name] = len(parts.intersection(self.terms)) / len(parts) if parts else 0.0
        return self._shares[name]

    @cached_property
    def _shares(self) -> dict[str, float]:
        return {}
