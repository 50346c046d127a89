"""What a load tells its caller."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from ledger.records.results import PROBLEMS_KEPT, Outcome, Problem


@dataclass(frozen=True)
class RowChange:
    """`before` and `after` are the value in words, with any unit and dates."""

    change: Literal["added", "changed", "dropped"]
    source_id: str
    subject_id: str
    predicate: str
    before: str | None
    after: str | None


@dataclass(frozen=True)
class TableChanges:
    """How many rows, or cells of a wide table, differ from what the table said until then, with the first few."""

    document_id: str
    added: int
    changed: int
    dropped: int
    unchanged: int
    examples: list[RowChange]


@dataclass
class LoadReport:
    """`counts` has, for each file, how many records were created, present and refused. `tables` has those of facts."""

    counts: dict[str, Counter[str]] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    tables: dict[str, TableChanges] = field(default_factory=dict)

    @property
    def created(self) -> int:
        return sum(count["created"] for count in self.counts.values())

    @property
    def refused(self) -> int:
        return sum(count["refused"] for count in self.counts.values())

    def note(self, text: str) -> None:
        if len(self.notes) < PROBLEMS_KEPT:
            self.notes.append(text)


class FileLoad(NamedTuple):
    """One file's part in a load. It is written as its outcomes are read, and `problem` places a refusal."""

    name: str
    outcomes: Iterator[Outcome]
    problem: Callable[[Outcome], Problem]
    may_be_empty: bool = False


def at_line(path: Path, outcome: Outcome) -> Problem:
    return Problem(str(path), outcome.line or None, outcome.field, outcome.reason or "")


def at_row(path: Path, outcome: Outcome) -> Problem:
    """For a file that has no lines."""
    return Problem(
        str(path), None, outcome.field, f"{outcome.reason}{f' (row {outcome.line})' if outcome.line else ''}"
    )
