"""What a worker is, and the jobs that it takes."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from ledger import fields
from ledger.caller import Caller
from ledger.database import Database, Transaction
from ledger.embedding import Embedder
from ledger.errors import Busy
from ledger.session import Session

Clock = Callable[[], datetime]

# A tenant that another transaction holds must not hold up the others.
LOCK_TIMEOUT = "500ms"


class LeaseLost(Exception):
    """Another worker took the job over, so this one's result is dropped."""


@dataclass(frozen=True)
class Surroundings:
    """All that a worker gets from outside."""

    database: Database
    embedder: Embedder
    clock: Clock | None
    tenant: str | None = None  # the only one to serve

    def now(self) -> datetime | None:
        """World time. None tells SQL to use the database's clock, on which all hosts agree."""
        return fields.instant("clock", self.clock()) if self.clock else None

    def session(self, tenant: str) -> Session:
        return Session(self.database, Caller(tenant), lock_timeout=LOCK_TIMEOUT)

    def run_in_each(self, tenants: Iterable[str], statement: str, *parameters: object) -> None:
        """In those of the tenants that are served. If one is locked, raises Busy once the others are done."""
        busy = None
        for tenant in tenants:
            if self.tenant in (None, tenant):
                try:
                    with self.session(tenant).transaction() as transaction:
                        transaction.run(statement, *parameters)
                except Busy as error:
                    busy = error
        if busy:
            raise busy


@dataclass(frozen=True)
class Job:
    """One or more leased rows of a queue, all of one tenant."""

    session: Session
    queue: str
    job_nos: list[int]
    attempt: int
    record_nos: list[int]
    audience_no: int | None
    settings: dict[str, Any] | None

    @property
    def records(self) -> str:
        """The record numbers as an array literal, for `%s::bigint[]`."""
        return "{" + ",".join(map(str, self.record_nos)) + "}"

    @contextmanager
    def finishing(self) -> Iterator[Transaction]:
        """The transaction that writes the result. The job is gone if, and only if, it commits."""
        with self.session.transaction() as transaction:
            if not transaction.value(
                "select ledger_data.finish_jobs(%s, %s::bigint[], %s)", self.queue, self.job_nos, self.attempt
            ):
                raise LeaseLost
            yield transaction

    def release(self, error: str | None) -> None:
        with self.session.transaction() as transaction:
            transaction.run(
                "select ledger_data.release_jobs(%s, %s::bigint[], %s, %s)",
                self.queue,
                self.job_nos,
                self.attempt,
                error,
            )


class Worker(ABC):
    """Subclass this, and name the class in the `ledger.workers` entry points."""

    batch_size = 5_000
    # A job stays locked while it is `finishing`, so the lease need only cover the time before that.
    lease = timedelta(seconds=5)
    # A background worker runs only while the others have nothing to do.
    is_background = False

    def __init__(self, name: str, surroundings: Surroundings) -> None:
        self.name = name
        self.queue = name
        self.surroundings = surroundings

    def schedule(self) -> None:  # noqa: B027 (most workers have nothing to schedule)
        """Queues the work that time or a change of settings has brought, which no write announces."""

    @abstractmethod
    def run(self, job: Job) -> None:
        """Does the job, and writes the result inside `job.finishing()`."""
