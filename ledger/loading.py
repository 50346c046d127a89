"""Loading a folder of records."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from ledger import json_files, limits
from ledger.errors import InvalidInput
from ledger.progress import Progress
from ledger.results import Outcome
from ledger.vocabulary import Vocabulary
from ledger.writing import claims, definitions, documents, events
from ledger.writing.call import Call, Numbered

VOCABULARY = "vocabulary.json"
# In the order of loading: each may cite those before it.
WRITERS: dict[str, Callable[[Call, Iterable[Numbered]], Iterator[Outcome]]] = {
    "sources.jsonl": definitions.set_weights,
    "documents.jsonl": documents.add,
    "entities.jsonl": definitions.add_entities,
    "events.jsonl": events.record,
    "claims.jsonl": partial(claims.append, reads_ahead=True),
}
NAMES = (VOCABULARY, *WRITERS)
PROBLEMS_KEPT = 10_000


@dataclass(frozen=True)
class Problem:
    file: str
    line: int | None
    field: str | None
    reason: str

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        return ": ".join(part for part in (place, self.field, self.reason) if part)


@dataclass
class LoadReport:
    """`counts` has, for each file, how many records were created, present and refused."""

    counts: dict[str, Counter[str]] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def created(self) -> int:
        return sum(count["created"] for count in self.counts.values())

    @property
    def refused(self) -> int:
        return sum(count["refused"] for count in self.counts.values())


def load(call: Call, path: Path, progress: Progress | None, on_problem: Callable[[Problem], None] | None) -> LoadReport:
    report = LoadReport()
    for name, file in _files(path, report).items():
        count = report.counts[name] = Counter()
        for outcome in _outcomes(call, name, file):
            count[outcome.status] += 1
            if outcome.status == "refused":
                problem = Problem(str(file), outcome.line or None, outcome.field, outcome.reason or "")
                if len(report.problems) < PROBLEMS_KEPT:
                    report.problems.append(problem)
                if on_problem:
                    on_problem(problem)
            elif outcome.reason:
                report.notes.append(f"{name}: {outcome.reason}")
            if progress and count.total() % 500 == 0:
                progress.update(f"{name}: {count.total():,} records")
        if name == VOCABULARY and count["refused"]:
            report.notes.append("Nothing was loaded, since without the vocabulary claims would be judged wrongly.")
            break
    return report


def _outcomes(call: Call, name: str, file: Path) -> Iterator[Outcome]:
    if name != VOCABULARY:
        max_length = limits.DOCUMENT_LINE_LENGTH if name == "documents.jsonl" else limits.LINE_LENGTH
        yield from WRITERS[name](call, json_files.read_lines(file, max_length))
        return
    try:
        vocabulary = Vocabulary.of(json_files.read_whole(file))
    except InvalidInput as error:
        line = error.line if isinstance(error, json_files.InvalidJson) else 0
        yield Outcome(line, None, "refused", error.field, error.reason)
    else:
        yield definitions.set_vocabulary(call, vocabulary)


def _files(path: Path, report: LoadReport) -> dict[str, Path]:
    try:
        there = sorted(path.iterdir()) if path.is_dir() else [path] if path.stat() else []
    except OSError as error:
        raise InvalidInput(f"{path} cannot be read: {error.strerror}.") from None
    found: dict[str, Path] = {}
    for file in there:
        name = file.name.lower()
        if name in found:
            raise InvalidInput(f"{path} holds both {found[name].name} and {file.name}. Keep one.")
        if name in NAMES:
            found[name] = file
        elif name.endswith((".json", ".jsonl", ".ndjson", ".csv", ".jsonl.txt")) and not name.startswith("."):
            report.notes.append(f"{file.name} was not read: a load takes only {', '.join(NAMES)}.")
    if not found:
        raise InvalidInput(f"There is nothing to load at {path}. Give one of {', '.join(NAMES)}, or their folder.")
    return {name: found[name] for name in NAMES if name in found}
