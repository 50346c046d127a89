"""Loads a table of facts, and then its next snapshot: shuffled, with another delimiter, and 3% changed.

For each it gives the seconds and the peak memory of `ledger load`, the records that it and the workers wrote, and the
longest that a reviewer's decision had to wait for the load.

Usage: python -m benchmarks.tables ROWS
"""

import csv
import os
import subprocess
import sys
import tempfile
import time
from math import gcd
from pathlib import Path

from benchmarks.scratch import scratch_server
from ledger import Ledger

SECONDS_BETWEEN_DECISIONS = 0.25


def save(path: Path, rows: int, month: int) -> None:
    step = next(each for each in range(1 + 7919 * (month - 1), 10**9) if gcd(each, rows) == 1)
    with path.open("w", newline="") as file:
        writer = csv.writer(file, delimiter=",;"[month - 1])
        writer.writerow(["subject", "predicate", "value"])
        for n in (place * step % rows for place in range(rows)):
            writer.writerow([f"org:company-{n:07}", "HAS_STAFF", n % 997 + (month if n % 33 == 0 else 0)])


def measure(db: Ledger, path: Path, month: int) -> None:
    repo = db.repository(scopes=["default"])
    size, start, longest = repo.checkpoint().size, time.perf_counter(), 0.0
    command = [sys.executable, "-m", "ledger", "load", str(path), "--published-at", f"2024-0{month}"]
    with subprocess.Popen(command) as load:
        # Only wait4 tells one child's own memory.
        while not (ended := os.wait4(load.pid, os.WNOHANG))[0]:
            asked = time.perf_counter()
            repo.retract(source="other", reason="to take the lock that reviews take")
            longest = max(longest, time.perf_counter() - asked)
            time.sleep(SECONDS_BETWEEN_DECISIONS)
    if ended[1]:
        raise SystemExit("The load failed.")
    loaded, usage = time.perf_counter(), ended[2]
    if failures := db.work(only=["validate", "promote"]).failures:
        raise SystemExit(failures[0])
    print(
        f"month {month}: {loaded - start:.1f} s, of which {usage.ru_utime + usage.ru_stime:.1f} s in Python; "
        f"{usage.ru_maxrss / 1024:.0f} MB; deciding took {time.perf_counter() - loaded:.1f} s; "
        f"{repo.checkpoint().size - size:,} records; a decision waited at most {longest:.2f} s",
        flush=True,
    )


def main(rows: int) -> None:
    with scratch_server(), tempfile.TemporaryDirectory() as folder, Ledger.connect() as db:
        db.repository(scopes=["default"]).add_document("other", "Another text.", source_id="other")
        for month in (1, 2):
            save(path := Path(folder) / "table.csv", rows, month)
            measure(db, path, month)


if __name__ == "__main__":
    main(int(sys.argv[1]))
