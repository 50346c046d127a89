"""Times a load folder until its facts are in SQL and AGE, beside a bare COPY of its claims.

Usage: python -m benchmarks.load FOLDER
"""

import json
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import psycopg

from ledger import Ledger
from ledger.embedded import EmbeddedServer
from ledger.settings import Settings

RUNS = 5
BARE_TABLE = """
    create table bare (
        tenant_id text, claim_id text, subject_id text, predicate text, object_id text, value jsonb, document_id text,
        revision text, span_start integer, span_end integer, extractor_version text, primary key (tenant_id, claim_id)
    );
    create index on bare (tenant_id, subject_id, predicate);
    create index on bare (tenant_id, object_id);
    create index on bare (tenant_id, document_id);
"""


def time_copy(url: str, folder: Path) -> float:
    """From the file to a commit, with no checks."""
    with psycopg.connect(url) as connection:
        connection.execute(BARE_TABLE)
        connection.commit()
        start = time.perf_counter()
        with (
            (folder / "claims.jsonl").open(encoding="utf-8") as lines,
            connection.cursor().copy("copy bare from stdin") as copy,
        ):
            for number, claim in enumerate(map(json.loads, lines)):
                value = json.dumps(claim["value"]) if "value" in claim else None
                about = (claim["subject_id"], claim["predicate"], claim.get("object_id"), value)
                cited = (claim["source_document_id"], claim["source_revision"], *claim["source_span"].values())
                copy.write_row(("default", f"clm_{number}", *about, *cited, claim["extractor_version"]))
        connection.commit()
        return time.perf_counter() - start


def time_ledger(folder: Path) -> tuple[float, float]:
    with Ledger.connect() as db:
        start = time.perf_counter()
        db.repository(scopes=["default"]).load(folder)
        loaded = time.perf_counter()
        report = db.work(only=["validate", "promote", "project", "decay", "expire"])
        done = time.perf_counter()
    if report.failures:
        raise SystemExit(report.failures[0])
    return loaded - start, done - loaded


def main(folder: Path) -> None:
    os.environ.pop("LEDGER_URL", None)
    ratios = []
    for _ in range(RUNS):
        with tempfile.TemporaryDirectory() as home:
            os.environ["LEDGER_HOME"] = home
            server = EmbeddedServer(Settings())
            try:
                load, work = time_ledger(folder)
                copy = time_copy(server.url(), folder)
            finally:
                server.stop()
        ratios.append((load + work) / copy)
        print(f"copy {copy:.3f} s, load {load:.2f} s, work {work:.2f} s: {ratios[-1]:.1f} times")
    print(f"median: {statistics.median(ratios):.1f} times a bare COPY")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
