"""Waiting until the workers have dealt with what has been written."""

import time
from collections.abc import Callable, Iterator
from typing import Literal

from ledger.db.session import Session
from ledger.errors import InvalidInput, TimedOut, Unavailable
from ledger.records import fields

Stage = Literal["facts", "graph", "search", "vectors"]
# A job's successors are queued when it ends, so waiting for the queues in this order misses none of them.
# Validating a weight, a merge or a vocabulary queues its claims for validation again.
FACTS = ("validate", "validate", "promote")
QUEUES = {
    "facts": FACTS,
    "graph": (*FACTS, "project", "graph"),
    "search": (*FACTS, "project", "graph", "chunker", "names", "index"),
}
SHORTEST_PAUSE = 0.002
LONGEST_PAUSE = 0.05


def wait(session: Session, stage: Stage, model: str, timeout: float) -> None:
    for pause in pauses(session, stage, model, timeout):
        time.sleep(pause)


def pauses(session: Session, stage: Stage, model: str, timeout: float) -> Iterator[float]:
    """The seconds to sleep before each further look. It holds no connection in between.

    Only for the jobs that are there when each queue's turn comes, so that other writers cannot keep it waiting.
    """
    stage = fields.checked(Stage, "until", stage)
    timeout = fields.checked(fields.Seconds, "timeout", timeout)
    if session.is_joined:
        raise InvalidInput("Workers cannot see a write before it commits. Commit, and wait with another repository.")
    deadline = time.monotonic() + timeout

    def until(is_done: Callable[[], bool], name: str) -> Iterator[float]:
        pause = SHORTEST_PAUSE
        while not is_done():
            if time.monotonic() >= deadline:
                raise TimedOut(f"{name} has not caught up in {timeout:g} s. Is `ledger work` running?")
            yield pause
            pause = min(pause * 1.5, LONGEST_PAUSE)

    session.seal()
    for queue in QUEUES.get(stage, QUEUES["search"]):
        yield from until(_has_passed(session, queue), queue)
    if stage == "vectors":
        yield from until(lambda: _embeds_with(session, model), "embed")
        for worker in ("embed", "embed_passages", "embed_names"):
            yield from until(_has_passed(session, f"{worker}:{model}"), worker)


def _has_passed(session: Session, queue: str) -> Callable[[], bool]:
    mark = None

    def check() -> bool:
        nonlocal mark
        with session.statements() as statements:
            first, last, has_failed = statements.run("select * from ledger_data.job_span(%s)", queue).one()
        mark = mark or last
        if first is None or first > mark:
            return True
        if has_failed:
            raise Unavailable(f"A job of {queue} has failed, and may hold this write. See `ledger status`.")
        return False

    return check


def _embeds_with(session: Session, model: str) -> bool:
    with session.transaction() as transaction:
        return model in transaction.column("select model from ledger_data.embedding_models()")
