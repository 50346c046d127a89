"""Times a load folder until its facts are in SQL and AGE, beside a bare COPY of its claims.

Usage: python -m benchmarks.load FOLDER
"""

import statistics
import sys
import time
from pathlib import Path

from benchmarks import bare
from benchmarks.harness import PATIENCE, worker_process
from benchmarks.scratch import scratch_server
from ledger import Ledger
from ledger.jobs.workers import FACT_WORKERS

RUNS = 7


def time_in_turn(folder: Path) -> float:
    """The load, and then the workers."""
    with Ledger.connect() as db:
        start = time.perf_counter()
        db.repository(scopes=["default"]).load(folder)
        return _finish(db) - start


def time_beside_a_worker(folder: Path) -> float:
    """As deployed: a worker process is running when the load starts."""
    with Ledger.connect() as db, worker_process(None, FACT_WORKERS):
        repo = db.repository(scopes=["default"])
        start = time.perf_counter()
        repo.load(folder)
        repo.wait("graph", timeout=PATIENCE)
        taken = time.perf_counter() - start
        if db.work(only=FACT_WORKERS).records:
            raise SystemExit("The wait ended before the work did.")
        return taken


def _finish(db: Ledger) -> float:
    if failures := db.work(only=FACT_WORKERS).failures:
        raise SystemExit(failures[0])
    return time.perf_counter()


def main(folder: Path) -> None:
    for measure in (time_in_turn, time_beside_a_worker):
        ours, copies = [], []
        for _ in range(RUNS):
            with scratch_server() as server:
                Ledger.connect().close()
                url = server.url(database="ledger")
                # On both sides, since a shared machine's speed drifts within seconds.
                before = bare.copy_seconds(url, folder)
                ours.append(measure(folder))
                copies.append((before + bare.copy_seconds(url, folder)) / 2)
            print(f"{measure.__name__}: {ours[-1]:.2f} s, COPY {copies[-1]:.3f} s", flush=True)
        ratio = statistics.median(each / copy for each, copy in zip(ours, copies, strict=True))
        print(f"medians: {statistics.median(ours):.2f} s, COPY {statistics.median(copies):.3f} s, {ratio:.1f} times")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
