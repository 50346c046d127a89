"""One small document: adding it, a pass when it expires, and retracting it, each until the workers are idle."""

import statistics
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import NamedTuple

from benchmarks.harness import SEARCHABLE, Figures, seconds
from ledger import Ledger

ROUNDS = 7


class Place(NamedTuple):
    """Where the document's claims go."""

    db: Ledger
    subjects: list[str]
    predicate: str


def measure(places: Sequence[Place]) -> Figures:
    """The places take turns."""
    now = datetime.now(UTC)
    steps = {"add a document": (_add, 0), "expiry pass": (_wait, 1), "retract a document": (_retract, 1)}
    taken: dict[str, list[list[float]]] = {step: [[] for _ in places] for step in steps}
    for turn in range(ROUNDS * len(places)):
        place, day = places[turn % len(places)], now + timedelta(turn)
        for step, (change, days) in steps.items():
            work = partial(_until_idle, place.db, partial(change, place, f"late {turn}", day), day + timedelta(days))
            taken[step][turn % len(places)].append(1000 * seconds(work))
    for step, each in taken.items():
        yield f"{step}, ms", list(map(statistics.median, each))


def _until_idle(db: Ledger, change: Callable[[], None], time: datetime) -> None:
    change()
    if not db.work(only=SEARCHABLE, clock=lambda: time).records:
        raise SystemExit("The workers had nothing to do, so the time would mean nothing.")


def _add(place: Place, name: str, day: datetime) -> None:
    repo = place.db.repository(scopes=["default"])
    repo.add_document(name, "A late note.", source_id="late")
    cited = {"source_document_id": name, "quote": "late note", "extractor_version": "late"}
    said = {"predicate": place.predicate, "object_id": name, "observed_at": day, "ttl_days": 0.5}
    repo.append({**cited, **said, "subject_id": each} for each in place.subjects)


def _wait(place: Place, name: str, day: datetime) -> None:
    """Only the clock moves."""


def _retract(place: Place, name: str, day: datetime) -> None:
    place.db.repository(scopes=["default"]).retract(document=name, reason="a test")
