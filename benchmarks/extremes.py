"""A hub with 100,000 edges, a fact with 10,000 versions, and 200 tenants.

Usage: python -m benchmarks.extremes PEERS [hub|versions|tenants ...]
"""

import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import click

from benchmarks import changing, generating
from benchmarks.changing import Place
from benchmarks.harness import SEARCHABLE, Figures, NearFreeEmbedder, median_ms, medians_ms, show, worker_process
from benchmarks.scratch import scratch_server
from ledger import Ledger, Repository
from ledger.jobs.idling import SECONDS_ON_WATCH

EDGES = 100_000
VERSIONS = 10_000
TENANTS = 200
CLAIMS_OF_A_TENANT = 500
SECONDS_IDLE = 20
LINK, SEAT = generating.MANY[0], generating.SINGLE[0]


def _fill(db: Ledger, claims: list[dict[str, Any]]) -> Repository:
    """A hundred claims to a document."""
    repo = db.repository(scopes=["default"])
    repo.set_vocabulary(generating.VOCABULARY)
    repo.add_documents({"document_id": n, "source_id": "one", "text": "Text."} for n in range(len(claims) // 100))
    cited = {"source_span": {"start": 0, "end": 4}, "extractor_version": "generated"}
    repo.append({**each, **cited, "source_document_id": n // 100} for n, each in enumerate(claims))
    db.work(only=SEARCHABLE)
    return repo


@contextmanager
def _scratch(shared: Path) -> Iterator[Ledger]:
    with scratch_server(), Ledger.connect(embedder=NearFreeEmbedder(shared)) as db:
        yield db


def hub(shared: Path) -> Figures:
    with _scratch(shared) as db:
        repo = _fill(db, [{"subject_id": "hub", "predicate": LINK, "object_id": f"leaf{n}"} for n in range(EDGES)])
        yield "neighbours of a leaf, ms", [median_ms(repo.neighbours, [f"leaf{n}" for n in range(50)])]
        yield from changing.measure([Place(db, ["elsewhere"], LINK), Place(db, ["hub"], LINK)])


def versions(shared: Path) -> Figures:
    said = {"subject_id": "firm", "predicate": SEAT}
    days = [date(1990, 1, 1) + timedelta(n) for n in range(VERSIONS)]
    with _scratch(shared) as db:
        repo = _fill(db, [{**said, "object_id": f"town{day}", "valid_from": day} for day in days])
        yield "facts, ms", [median_ms(repo.facts, ["firm"] * 5)]
        yield from changing.measure([Place(db, ["firm"], LINK), Place(db, ["firm"], SEAT)])


def tenants(shared: Path) -> Figures:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()), "given")
        generating.write(folder, CLAIMS_OF_A_TENANT)
        repos, idle = [], []
        for count in (1, TENANTS):
            db = stack.enter_context(_scratch(shared))
            for number in range(count):
                db.repository(f"tenant{number}", ["default"]).load(folder)
            db.work()
            repos.append(db.repository("tenant0", ["default"]))
            with worker_process(shared):
                idle.append(
                    (_share_of_a_core(after=SECONDS_ON_WATCH / 2), _share_of_a_core(after=SECONDS_ON_WATCH / 2))
                )
        ids = [generating.entity_id(n) for n in range(100)]
        for read in ("facts", "why", "neighbours", "search"):
            yield f"{read}, ms", medians_ms([getattr(repo, read) for repo in repos], [ids, ids])
        on_watch, quiet = zip(*idle, strict=True)
        yield "idle worker after a write, % of a core", on_watch
        yield "idle worker a minute later, % of a core", quiet


def _share_of_a_core(after: float) -> float:
    time.sleep(after)
    before = _busy_seconds()
    time.sleep(SECONDS_IDLE)
    return 100 * (_busy_seconds() - before) / SECONDS_IDLE


def _busy_seconds() -> float:
    """Of the whole machine, so that the server's share is counted."""
    user, nice, system = map(int, Path("/proc/stat").read_text().split()[1:4])
    return (user + nice + system) / os.sysconf("SC_CLK_TCK")


CASES = {
    "hub": (hub, ["elsewhere", "at the hub"]),
    "versions": (versions, ["beside it", "on the fact"]),
    "tenants": (tenants, ["1 tenant", f"{TENANTS} tenants"]),
}


@click.command()
@click.argument("shared", metavar="PEERS", type=click.Path(exists=True, path_type=Path))
@click.argument("cases", nargs=-1, type=click.Choice(list(CASES)))
def main(shared: Path, cases: tuple[str, ...]) -> None:
    """PEERS is the folder of workload.py, which has the embedder. By default, all cases run."""
    for case in cases or CASES:
        measure, headings = CASES[case]
        show(headings, measure(shared))


if __name__ == "__main__":
    main()
