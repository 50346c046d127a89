"""Non-persistent messages: a request through the job table, and the wait for its response."""

import time
from datetime import timedelta
from typing import Any

from pydantic_core import to_json

from ledger import errors
from ledger.db.session import Session
from ledger.errors import LedgerError, TimedOut, Unavailable
from ledger.flows.instances import Instance
from ledger.progress import Progress
from ledger.records.fields import Record

SECONDS = 60.0
SHORTEST_PAUSE = 0.005
LONGEST_PAUSE = 0.1


def call(
    session: Session, instance: Instance, processor: str, request: Record, timeout: float, progress: Progress | None
) -> Any:
    body = to_json({name: value for name, value in request if value is not None}).decode()
    with session.transaction() as transaction:
        job_no = transaction.value(
            "select ledger_data.start_call(%s, %s, %s::json, %s)",
            *(instance.flow_id, processor, body, timedelta(seconds=timeout)),
        )
    pause = SHORTEST_PAUSE
    while True:
        time.sleep(pause)
        pause = min(pause * 1.5, LONGEST_PAUSE)
        with session.transaction() as transaction:
            state, response = transaction.run("select * from ledger_data.collect_call(%s, %s)", processor, job_no).one()
        match state:
            case "answered" if "error" in response:
                raise getattr(errors, response["error"])(*response["arguments"])
            case "answered":
                return response["result"]
            case "lost":
                raise Unavailable(f"The call to {processor} was lost to a restart or an erasure. Make it again.")
            case "untaken":
                raise TimedOut(f"No worker took the call to {processor} in {timeout:.3g} s. Run `ledger work`.")
            case "unanswered":
                raise TimedOut(f"{processor} did not respond in {timeout:.3g} s.")
        if progress:
            progress.update(f"Waiting for {processor if state == 'running' else 'a worker: is `ledger work` running?'}")


def failure(error: Exception, message: str) -> dict[str, Any]:
    """An error as a response, from which the caller raises its like."""
    kind = next(each for each in (*type(error).__mro__, LedgerError) if vars(errors).get(each.__name__) is each)
    return {"error": kind.__name__, "arguments": [message]}
