"""The loop that gives jobs to the workers."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from importlib.metadata import entry_points

from ledger.errors import Busy, InvalidInput, LedgerError, Unavailable
from ledger.jobs import Job, LeaseLost, Surroundings, Worker
from ledger.progress import Progress

log = logging.getLogger("ledger")

SHORTEST_PAUSE = 0.01
LONGEST_PAUSE = 1.0
SECONDS_BETWEEN_SCHEDULES = 1.0
SECONDS_BETWEEN_STOP_CHECKS = 0.1
# While there is other work, a tenant that was found locked is left alone for this long.
SECONDS_TO_AVOID_BUSY = 5.0
RECORDS_WORTH_NEW_STATISTICS = 200
# The built-in workers in the order that a claim passes them, so that one round takes it all the way.
ORDER = ("validate", "promote", "project", "expire", "decay")


@dataclass
class WorkReport:
    """How many records each worker handled, and the errors of the jobs that are still failing."""

    records: Counter[str] = field(default_factory=Counter)
    failures: list[str] = field(default_factory=list)


class Runner:
    def __init__(
        self,
        surroundings: Surroundings,
        only: Sequence[str],
        tenant: str | None,
        stop: threading.Event,
        progress: Progress | None,
    ) -> None:
        self._tenant = tenant
        self._surroundings = replace(surroundings, tenant=tenant)
        self._database = surroundings.database
        self._stop = stop
        self._progress = progress
        self._workers = _find_workers(self._surroundings, only)
        self._last_tenants: dict[str, str] = {}
        self._avoided_until: dict[tuple[str, str], float] = {}
        self._schedule_at = 0.0
        self._report = WorkReport()

    def run(self, until_idle: bool) -> WorkReport:
        pause = SHORTEST_PAUSE
        while not self._stop.is_set():
            try:
                if self._round():
                    pause = SHORTEST_PAUSE
                    continue
                self._avoided_until.clear()
                if until_idle and self._is_idle():
                    break
            except Busy as error:
                log.debug("Waiting for another transaction. %s", error)
            except Unavailable as error:
                if until_idle:
                    raise
                log.warning("%s Trying again.", error)
                pause = LONGEST_PAUSE
            self._sleep(pause)
            pause = min(pause * 2, LONGEST_PAUSE)
        return self._report

    def _sleep(self, seconds: float) -> None:
        """Not Event.wait: it takes a lock, on which a signal handler that sets the event would hang this thread."""
        end = time.monotonic() + seconds
        while not self._stop.is_set() and (left := end - time.monotonic()) > 0:
            time.sleep(min(left, SECONDS_BETWEEN_STOP_CHECKS))

    def _round(self) -> bool:
        """Gives each worker one job, if it has one. Returns whether any did."""
        if time.monotonic() >= self._schedule_at:
            self._schedule()
        for is_background in (False, True):
            worked = [self._work(each) for each in self._workers if each.is_background == is_background]
            if any(worked):
                return True
        return False

    def _schedule(self) -> bool:
        """Returns whether all was scheduled. What a lock kept back is tried again next time."""
        is_whole = True
        for step in (self._seal, *(worker.schedule for worker in self._workers)):
            try:
                step()
            except Busy as error:
                log.debug("Waiting for another transaction. %s", error)
                is_whole = False
        self._schedule_at = time.monotonic() + (SECONDS_BETWEEN_SCHEDULES if is_whole else SECONDS_TO_AVOID_BUSY)
        return is_whole

    def _seal(self) -> None:
        with self._database.transaction() as transaction:
            tenants = transaction.column("select * from ledger_data.unsealed_tenants()")
        self._surroundings.run_in_each(tenants, "select ledger_data.seal()")

    def _is_idle(self) -> bool:
        """Idle means that no job of ours waits or runs anywhere. One that failed is reported, not waited for."""
        # Asked first too, since a job that another worker ends after our scheduling may leave more to schedule.
        return self._has_no_jobs() and self._schedule() and self._has_no_jobs()

    def _has_no_jobs(self) -> bool:
        with self._database.transaction() as transaction:
            queues = transaction.rows(
                "select * from ledger_data.queues() where queue = any(%s) and tenant_id = coalesce(%s, tenant_id)",
                [each.queue for each in self._workers],
                self._tenant,
            )
        self._report.failures = [
            f"{each['queue']} in tenant {each['tenant_id']}: {each['last_error']}"
            for each in queues
            if each["last_error"]
        ]
        return not any(each["active_jobs"] for each in queues)

    def _work(self, worker: Worker) -> bool:
        job = None if self._stop.is_set() else self._take(worker)
        if job is None:
            return False
        try:
            worker.run(job)
        except (Busy, LeaseLost) as error:
            if isinstance(error, Busy):
                self._avoided_until[worker.name, job.session.caller.tenant] = time.monotonic() + SECONDS_TO_AVOID_BUSY
            job.release(None)
            return True
        except Exception as error:
            message = str(error) if isinstance(error, LedgerError) else f"{type(error).__name__}: {error}"
            message = message.replace("\0", " ").encode(errors="replace").decode()
            log.warning(
                "%s failed in tenant %s (attempt %d): %s", worker.name, job.session.caller.tenant, job.attempt, message
            )
            job.release(message)
            return True
        with suppress(Busy):  # A later schedule seals it.
            job.session.seal()
        self._report.records[worker.name] += len(job.record_nos)
        if self._progress:
            self._progress.update(", ".join(f"{name} {count:,}" for name, count in self._report.records.items()))
        return True

    def _take(self, worker: Worker) -> Job | None:
        now = time.monotonic()
        avoided = [tenant for (name, tenant), end in self._avoided_until.items() if name == worker.name and end > now]
        with self._database.transaction() as transaction:
            row = transaction.run(
                "select * from ledger_data.take_jobs(%s, %s, %s, %s, %s, %s::text[])",
                worker.queue,
                self._tenant,
                # Tenants take turns, so that one large load does not starve the others.
                self._last_tenants.get(worker.name, ""),
                worker.batch_size,
                worker.lease,
                avoided,
            ).first()
            if row is None:
                return None
            if len(row.record_nos) >= RECORDS_WORTH_NEW_STATISTICS:
                transaction.run("select ledger_data.refresh_statistics()")
        self._last_tenants[worker.name] = row.tenant_id
        return Job(self._surroundings.session(row.tenant_id), worker.queue, *row[1:])


def _find_workers(surroundings: Surroundings, only: Sequence[str]) -> list[Worker]:
    points = {point.name: point for point in entry_points(group="ledger.workers")}
    if unknown := sorted(set(only) - set(points)):
        raise InvalidInput(f"There is no worker {unknown[0]!r}. Choose from {', '.join(sorted(points))}.")
    names = sorted(set(only) or points, key=lambda name: (ORDER.index(name) if name in ORDER else len(ORDER), name))
    return [points[name].load()(name, surroundings) for name in names]
