"""The loop that gives jobs to the workers. Jobs run in threads, while it takes more and renews their leases."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.metadata import entry_points

from sqlalchemy import RowMapping

from ledger.errors import Busy, InvalidInput, LedgerError, NotNow, Unavailable, UnusableReply
from ledger.jobs import LEASE, Job, Surroundings, Worker
from ledger.progress import Progress

log = logging.getLogger("ledger")

SHORTEST_PAUSE = 0.01
LONGEST_PAUSE = 1.0
SECONDS_BETWEEN_SCHEDULES = 1.0
SECONDS_BETWEEN_RENEWALS = LEASE.total_seconds() / 4
SECONDS_BETWEEN_STOP_CHECKS = 0.1
# While there is other work, a tenant that was found locked is left alone for this long.
SECONDS_TO_AVOID_BUSY = 5.0
RECORDS_WORTH_NEW_STATISTICS = 200


@dataclass
class WorkReport:
    """`records` counts what each worker handled. `skipped` says what was left waiting, and why."""

    records: Counter[str] = field(default_factory=Counter)
    failures: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    model_usage: Counter[str] = field(default_factory=Counter)


class Runner:
    def __init__(
        self, surroundings: Surroundings, only: Sequence[str], stop: threading.Event, progress: Progress | None
    ) -> None:
        self._surroundings = surroundings
        self._database = surroundings.database
        self._stop = stop
        self._progress = progress
        self._workers = _find_workers(surroundings, only)
        self._running: dict[Future[bool], tuple[Worker, Job]] = {}
        self._last_tenants: dict[str, str] = {}
        self._avoided_until: dict[tuple[str, str], float] = {}
        self._schedule_at = 0.0
        self._to_schedule: list[Worker] = []
        self._renew_at = 0.0
        self._report = WorkReport(model_usage=surroundings.chat.usage)

    def run(self, until_idle: bool) -> WorkReport:
        with ThreadPoolExecutor(sum(each.concurrency for each in self._workers), "ledger-worker") as pool:
            try:
                self._loop(pool, until_idle)
            finally:
                while self._running:
                    with suppress(Unavailable):
                        self._wait(LONGEST_PAUSE)
        return self._report

    def _loop(self, pool: ThreadPoolExecutor, until_idle: bool) -> None:
        pause = SHORTEST_PAUSE
        while not self._stop.is_set():
            try:
                if self._start_jobs(pool):
                    pause = SHORTEST_PAUSE
                if self._running:
                    pause = SHORTEST_PAUSE if self._wait(pause) else min(pause * 2, LONGEST_PAUSE)
                    continue
                self._avoided_until.clear()
                if until_idle and self._is_idle():
                    return
            except Busy as error:
                log.debug("Waiting for another transaction. %s", error)
            except Unavailable as error:
                if until_idle:
                    raise
                log.warning("%s Trying again.", error)
                pause = LONGEST_PAUSE
            self._sleep(pause)
            pause = min(pause * 2, LONGEST_PAUSE)

    def _sleep(self, seconds: float) -> None:
        """Not Event.wait: it takes a lock, on which a signal handler that sets the event would hang this thread."""
        end = time.monotonic() + seconds
        while not self._stop.is_set() and (left := end - time.monotonic()) > 0:
            time.sleep(min(left, SECONDS_BETWEEN_STOP_CHECKS))

    def _start_jobs(self, pool: ThreadPoolExecutor) -> bool:
        """Fills the lanes. Returns whether any job was started."""
        if time.monotonic() >= self._schedule_at:
            self._schedule()
        else:
            self._schedule_free_workers()
        with self._database.transaction() as transaction:
            queues = transaction.column("select * from ledger_data.ready_queues(%s)", self._surroundings.tenant)
        ready = [each for each in self._workers if each.queue in queues and not each.obstacle()]
        was_running = len(self._running)
        # Those that others wait for go first. One whose jobs turn out to be taken or locked holds nobody up.
        for worker in sorted(ready, key=lambda each: len(each.waits_for)):
            while self._may_start(worker) and (job := self._take(worker)):
                self._running[pool.submit(self._do, worker, job)] = (worker, job)
                # The workers of a lane take turns.
                self._workers.remove(worker)
                self._workers.append(worker)
        return len(self._running) > was_running

    def _may_start(self, worker: Worker) -> bool:
        running = [each for each, _ in self._running.values()]
        return (
            not self._stop.is_set()
            and sum(each.lane == worker.lane for each in running) < worker.concurrency
            and not any(each.name in worker.waits_for for each in running)
        )

    def _wait(self, seconds: float) -> bool:
        """Returns whether a job ended."""
        ended, _ = wait(self._running, seconds, FIRST_COMPLETED)
        for future in ended:
            worker, job = self._running.pop(future)
            if future.result():
                self._report.records[worker.name] += len(job.record_nos)
        if self._progress and self._progress.is_due:
            self._progress.update(self._describe_progress())
        if time.monotonic() >= self._renew_at:
            self._renew_at = time.monotonic() + SECONDS_BETWEEN_RENEWALS
            for _, job in self._running.values():
                job.renew()
        return bool(ended)

    def _describe_progress(self) -> str:
        left: Counter[str] = Counter()
        for worker, queue in self._queues():
            left[worker.name] += queue["records"]
        done = self._report.records
        parts = [f"{name} {done[name]:,} of {done[name] + count:,}" for name, count in left.items()]
        return ", ".join(parts + [f"{count:,} {name}" for name, count in self._report.model_usage.copy().items()])

    def _queues(self) -> list[tuple[Worker, RowMapping]]:
        workers = {each.queue: each for each in self._workers}
        with self._database.transaction() as transaction:
            queues = transaction.rows(
                "select * from ledger_data.queues() where queue = any(%s) and tenant_id = coalesce(%s, tenant_id)",
                list(workers),
                self._surroundings.tenant,
            )
        return [(workers[queue["queue"]], queue) for queue in queues]

    def _schedule(self) -> bool:
        """Returns whether all was scheduled. What a lock kept back is tried again next time."""
        self._to_schedule = list(self._workers)
        is_whole = all([_unless_busy(self._seal), self._schedule_free_workers()])
        self._schedule_at = time.monotonic() + (SECONDS_BETWEEN_SCHEDULES if is_whole else SECONDS_TO_AVOID_BUSY)
        return is_whole

    def _schedule_free_workers(self) -> bool:
        """One that waits for a running worker keeps its turn, or a steady trickle of jobs would starve it."""
        running = {each.name for each, _ in self._running.values()}
        free = [each for each in self._to_schedule if running.isdisjoint(each.waits_for)]
        self._to_schedule = [each for each in self._to_schedule if each not in free]
        return all([_unless_busy(each.schedule) for each in free])  # noqa: C419 (every one must be tried)

    def _seal(self) -> None:
        with self._database.transaction() as transaction:
            tenants = transaction.column("select * from ledger_data.unsealed_tenants()")
        self._surroundings.run_in_each(tenants, "select ledger_data.seal()")

    def _is_idle(self) -> bool:
        """Idle means that no job which we could do waits or runs anywhere. One that failed is only reported."""
        # Asked first too, since a job that another worker ends after our scheduling may leave more to schedule.
        return self._has_no_jobs() and self._schedule() and self._has_no_jobs()

    def _has_no_jobs(self) -> bool:
        is_idle = True
        self._report.failures, self._report.skipped = [], []
        for worker, queue in self._queues():
            name = f"{queue['queue']} in tenant {queue['tenant_id']}"
            if queue["last_error"]:
                self._report.failures.append(f"{name}: {queue['last_error']}")
            if queue["active_jobs"] and (obstacle := worker.obstacle()):
                self._report.skipped.append(f"{name}: {queue['active_jobs']:,} job(s) wait, since {obstacle}")
            elif queue["active_jobs"]:
                is_idle = False
        return is_idle

    def _do(self, worker: Worker, job: Job) -> bool:
        """Returns whether the job was done."""
        tenant = job.session.caller.tenant
        try:
            worker.run(job)
        except (Busy, NotNow) as error:
            if isinstance(error, Busy):
                self._avoided_until[worker.name, tenant] = time.monotonic() + SECONDS_TO_AVOID_BUSY
            job.release(None)
            return False
        except Exception as error:
            message = str(error) if isinstance(error, LedgerError) else f"{type(error).__name__}: {error}"
            message = message.replace("\0", " ").encode(errors="replace").decode()
            log.warning("%s failed in tenant %s (attempt %d): %s", worker.name, tenant, job.attempt, message)
            job.release(message, is_final=isinstance(error, UnusableReply))
            return False
        with suppress(Busy):  # A later schedule seals it.
            job.session.seal()
        return True

    def _take(self, worker: Worker) -> Job | None:
        now = time.monotonic()
        avoided = [
            tenant for (name, tenant), end in self._avoided_until.copy().items() if name == worker.name and end > now
        ]
        with self._database.transaction() as transaction:
            row = transaction.run(
                "select * from ledger_data.take_jobs(%s, %s, %s, %s, %s, %s::text[])",
                worker.queue,
                self._surroundings.tenant,
                # Tenants take turns, so that one large load does not starve the others.
                self._last_tenants.get(worker.name, ""),
                worker.batch_size,
                LEASE,
                avoided,
            ).first()
            if row is None:
                return None
            if len(row.record_nos) >= RECORDS_WORTH_NEW_STATISTICS:
                transaction.run("select ledger_data.refresh_statistics()")
        self._last_tenants[worker.name] = row.tenant_id
        return Job(self._surroundings.session(row.tenant_id), worker.queue, *row[1:])


def _unless_busy(step: Callable[[], None]) -> bool:
    try:
        step()
    except Busy as error:
        log.debug("Waiting for another transaction. %s", error)
        return False
    return True


def _find_workers(surroundings: Surroundings, only: Sequence[str]) -> list[Worker]:
    points = {point.name: point for point in entry_points(group="ledger.workers")}
    if unknown := sorted(set(only) - set(points)):
        raise InvalidInput(f"There is no worker {unknown[0]!r}. Choose from {', '.join(sorted(points))}.")
    return [points[name].load()(name, surroundings) for name in sorted(set(only) or points)]
