"""Prometheus metrics. They need no token, so they are sums over all tenants, and no label holds a caller's words."""

from collections import Counter as Tally
from collections.abc import Iterator, Sequence
from functools import cache

import prometheus_client
from prometheus_client import CollectorRegistry, Counter, Histogram, Metric, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily

from ledger.jobs import workers
from ledger.jobs.monitor import JobOutcome
from ledger.jobs.status import Queue
from ledger.models import budget

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
OTHER = "other"
METHODS = frozenset({"GET", "HEAD", "POST", "DELETE"})
REQUEST_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)
JOB_BUCKETS = (0.01, 0.05, 0.25, 1, 5, 15, 60, 300)


class Metrics:
    """Of one process, and of the queues that all processes share."""

    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        requests = Counter("ledger_requests", "Requests answered.", ["route", "method", "status"], registry=registry)
        request_seconds = Histogram(
            "ledger_request_seconds", "Time to answer a request.", ["route"], buckets=REQUEST_BUCKETS, registry=registry
        )
        # Finding a series by its labels takes longer than counting in it.
        self._requests, self._request_seconds = cache(requests.labels), cache(request_seconds.labels)
        self._jobs = Counter("ledger_jobs", "Attempts at jobs.", ["worker", "outcome"], registry=registry)
        self._job_seconds = Histogram(
            "ledger_job_seconds", "Time of an attempt at a job.", ["worker"], buckets=JOB_BUCKETS, registry=registry
        )

    def count_request(self, route: str, method: str, status: int, seconds: float) -> None:
        self._requests(route, method, status).inc()
        self._request_seconds(route).observe(seconds)

    def count_job(self, worker: str, outcome: JobOutcome, seconds: float) -> None:
        self._jobs.labels(worker, outcome).inc()
        self._job_seconds.labels(worker).observe(seconds)

    def page(self, is_ready: bool, backlog: Sequence[Metric]) -> bytes:
        ready = GaugeMetricFamily("ledger_database_ready", "1 if this process can use the database.", int(is_ready))
        return prometheus_client.generate_latest(_Page([*self._registry.collect(), *_spent(), ready, *backlog]))


class _Page:
    def __init__(self, families: list[Metric]) -> None:
        self._families = families

    def collect(self) -> list[Metric]:
        return self._families


def _spent() -> Iterator[Metric]:
    spent = budget.spent_by_process()
    yield CounterMetricFamily("ledger_model_calls", "Calls of language models that were paid for.", spent["calls"])
    tokens = CounterMetricFamily(
        "ledger_model_tokens", "Tokens spent on language models and embedders.", labels=["kind"]
    )
    for kind in ("prompt", "completion", "embedding"):
        tokens.add_metric([kind], spent[f"{kind} tokens"])
    yield tokens


def backlog(queues: Sequence[Queue]) -> list[Metric]:
    """Each installed worker has its series even while its queue is empty, so that alerts see a 0."""
    by_worker: dict[str, list[Queue]] = {name: [] for name in (*workers.worker_names(), OTHER)}
    for queue in queues:
        by_worker.get(queue.queue.partition(":")[0], by_worker[OTHER]).append(queue)
    jobs = GaugeMetricFamily("ledger_queue_jobs", "Jobs in the queues.", labels=["worker", "state"])
    lag = GaugeMetricFamily("ledger_queue_lag_seconds", "Age of the oldest job that is due.", labels=["worker"])
    unserved = GaugeMetricFamily(
        "ledger_queue_unserved_jobs", "Jobs that are due, and that no live worker can do.", labels=["worker"]
    )
    for name, own in by_worker.items():
        states: Tally[str] = Tally(pending=0, failing=0, failed=0)
        for each in own:
            pending = each.jobs - each.failing_jobs - each.failed_jobs
            states.update(pending=pending, failing=each.failing_jobs, failed=each.failed_jobs)
        for state, count in states.items():
            jobs.add_metric([name, state], count)
        due = [each for each in own if each.is_due]
        lag.add_metric([name], max((each.lag_seconds for each in due), default=0))
        stranded = (each for each in due if each.lacks_worker or each.obstacle)
        unserved.add_metric([name], sum(each.jobs - each.failed_jobs for each in stranded))
    return [jobs, lag, unserved]
