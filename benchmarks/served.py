"""The same work on any migrated ledger, to compare one server with Citus. It writes a new tenant.

Usage: python -m benchmarks.served URL FOLDER PEERS
"""

import secrets
import sys
from pathlib import Path

from benchmarks.compare import new_claim
from benchmarks.harness import Figures, NearFreeEmbedder, median_ms, seconds, show, workload
from ledger import Ledger
from ledger.jobs.workers import FACT_WORKERS


def measure(url: str, folder: Path, peers: Path) -> Figures:
    work, tenant = workload(peers).Workload(folder), f"benchmark_{secrets.token_hex(4)}"
    with Ledger.connect(url, NearFreeEmbedder(peers)) as db:
        repo = db.repository(tenant, ["default"])

        def run_workers(*only: str) -> None:
            if failures := db.work(only=only, tenant=tenant).failures:
                raise SystemExit(failures[0])

        def through_a_view(subject: str) -> object:
            literal = subject.replace("'", "''")
            return db.sql(f"select * from ledger.facts where subject_id = '{literal}'", tenant=tenant)

        yield "load, s", [seconds(lambda: repo.load(folder))]
        yield "facts and graph, s", [seconds(lambda: run_workers(*FACT_WORKERS))]
        yield "the other workers, s", [seconds(run_workers)]
        yield "facts, ms", [median_ms(repo.facts, work.subjects)]
        yield "ledger.facts for a subject, ms", [median_ms(through_a_view, work.subjects)]
        yield "search, ms", [median_ms(repo.search, work.questions)]
        claims = [[new_claim(work.documents[0]["document_id"], number)] for number in range(100)]
        yield "append one claim, ms", [median_ms(repo.append, claims)]


if __name__ == "__main__":
    show([""], measure(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])))
