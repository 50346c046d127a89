"""Counts, lag and failures."""

from dataclasses import dataclass

from ledger.db.database import Transaction
from ledger.db.session import Session
from ledger.jobs.routes import NO_FLOW
from ledger.jobs.workers import FACT_WORKERS
from ledger.records.results import FromRow

# Only for the workers that facts need. A large load keeps a healthy model busy for longer.
MAX_LAG_SECONDS = 900


@dataclass(frozen=True)
class Queue(FromRow):
    tenant_id: str
    queue: str
    flow_id: str
    is_stopped: bool
    records: int
    jobs: int
    active_jobs: int
    running_jobs: int
    failing_jobs: int
    failed_jobs: int
    lag_seconds: float
    last_error: str | None
    postponed_jobs: int  # by a rate limit
    postponed_seconds: float | None  # until the first of them is due

    @property
    def name(self) -> str:
        owner = "" if self.flow_id == NO_FLOW else f" of {self.flow_id}"
        return self.queue + owner + (" (stopped)" if self.is_stopped else "")


@dataclass(frozen=True)
class Audience(FromRow):
    scopes: list[str]
    graph_name: str | None
    graph_state: str


@dataclass(frozen=True)
class Usage(FromRow):
    model: str
    purpose: str
    calls: int
    prompt_tokens: int
    completion_tokens: int


@dataclass(frozen=True)
class Status:
    tenant_id: str
    counts: dict[str, int]
    audiences: list[Audience]
    model_usage: list[Usage]
    queues: list[Queue]
    problems: list[str]
    rules_version: int

    @property
    def healthy(self) -> bool:
        return not self.problems


def read(session: Session) -> Status:
    tenant = session.caller.tenant
    with session.transaction() as transaction:
        transaction.run("set local jit = off")
        counts = {
            name: transaction.value(f"select count(*) from ledger.{name}")
            for name in ("sources", "documents", "revisions", "events", "entities")
        }
        states = {row[0]: row[1] for row in transaction.run("select state, count(*) from ledger.claims group by 1")}
        counts |= {"claims": sum(states.values()), **states}
        counts["facts"] = transaction.value("select count(*) from ledger.facts_at()")
        usage = [Usage.from_row(row) for row in transaction.rows("select * from ledger_data.model_usage()")]
        rules_version = transaction.value("select ledger.rules_version()")
        waiting = queues(transaction)
        graphs = transaction.rows("select * from ledger_data.audience_graphs()")
        overdue = transaction.rows("select * from ledger_data.overdue() where seconds > %s", MAX_LAG_SECONDS)

    problems = [problem for queue in waiting if (problem := _problem(queue))]
    problems += [
        f"Facts of tenant {row['tenant_id']} have been due for {row['seconds']:,.0f} s. Run `ledger work`."
        for row in overdue
    ]
    problems += [
        f"A graph of tenant {name} is broken, as after a restore. `ledger work` makes it again."
        for name in sorted({row["tenant_id"] for row in graphs if row["graph_state"] == "broken"})
    ]
    audiences = [Audience.from_row(row) for row in graphs if row["tenant_id"] == tenant]
    return Status(tenant, counts, audiences, usage, waiting, problems, rules_version)


def queues(transaction: Transaction) -> list[Queue]:
    return [Queue.from_row(row) for row in transaction.rows("select * from ledger_data.queues()")]


def _problem(queue: Queue) -> str | None:
    name = f"{queue.name} in tenant {queue.tenant_id}"
    if queue.failed_jobs:
        advice = "`ledger retry`" + (
            "" if queue.flow_id == NO_FLOW or queue.queue == "check" else f", or `ledger flow discard {queue.flow_id}`"
        )
        return f"{name} gave up on {queue.failed_jobs} job(s). Mend the cause, then run {advice}: {queue.last_error}"
    if queue.failing_jobs:
        return f"{name} is failing, and will try again: {queue.last_error}"
    if queue.lag_seconds > MAX_LAG_SECONDS and queue.queue in FACT_WORKERS:
        return f"{name} is {queue.lag_seconds:,.0f} s behind. Run `ledger work`."
    return None
