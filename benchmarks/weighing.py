"""How many winners are right before and after `weigh --apply`, on real tables and on made-up ones.

Usage: python -m benchmarks.weighing FOLDER

Each subfolder has vocabulary.json, table.csv with a source column, and gold.csv with the right value of some subjects.
"""

import csv
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from benchmarks.made_up_sources import World, world
from benchmarks.names import read
from benchmarks.scratch import scratch_server
from ledger import Ledger, Repository
from ledger.weighing.results import Weighing

MADE_UP = {
    "12 independent sources": world(),
    "12 sources and 4 copiers": world(copiers=4),
    "The same, with two values to choose from": world(copiers=4, wrong_values=1),
    "4 sources and 4 copiers, who outvote them": world(sources=4, coverage=1, copiers=4, copied=1),
    "200 sparse sources and 5 copiers": world(sources=200, coverage=0.03, copiers=5),
}
SIZES = (2_000, 8_000)


class Result(NamedTuple):
    by_vote: float
    weighed: float
    weighing: Weighing

    def __str__(self) -> str:
        found = self.weighing
        return (
            f"{self.by_vote:.1%} by vote, {self.weighed:.1%} weighed; {len(found.sources):,} sources,"
            f" {len(found.groups)} groups, {found.facts_changed:,} facts changed, {found.facts_lost} lost"
        )


def settle(db: Ledger) -> None:
    if failures := db.work(only=["validate", "promote"]).failures:
        raise SystemExit(failures[0])


def measure(db: Ledger, repo: Repository, truth: Mapping[str, str]) -> Result:
    def right() -> float:
        settle(db)
        return sum(truth.get(each.subject_id) == str(each.value) for each in repo.facts()) / len(truth)

    by_vote, weighing = right(), repo.weigh(apply=True)
    return Result(by_vote, right(), weighing)


def real(db: Ledger, folder: Path) -> Result:
    repo = db.repository(folder.name, ["default"])
    repo.load(folder / "vocabulary.json")
    if problems := repo.load(folder / "table.csv", document_id=folder.name).problems:
        raise SystemExit(str(problems[0]))
    return measure(db, repo, {row["subject"]: row["value"] for row in read(folder / "gold.csv")})


def loaded(db: Ledger, tenant: str, made: World) -> Repository:
    repo = db.repository(tenant, ["default"])
    repo.set_vocabulary({"version": "1", "predicates": {"IS": {"cardinality": "one"}}})
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        with path.open("w", newline="") as file:
            csv.writer(file).writerows(
                [("subject", "value", "source", "predicate"), *((*row, "IS") for row in made.rows)]
            )
        repo.load(path)
    return repo


def main(root: Path) -> None:
    with scratch_server(), Ledger.connect() as db:
        for folder in sorted(path.parent for path in root.glob("*/gold.csv")):
            print(f"{folder.name}: {real(db, folder)}", flush=True)
        for n, (name, made) in enumerate(MADE_UP.items()):
            result = measure(db, loaded(db, f"made-up-{n}", made), made.truth)
            found = {each.source_id: each.reliability or 0 for each in result.weighing.sources}
            error = sum(abs(found[each] - rate) for each, rate in made.reliabilities.items()) / len(made.reliabilities)
            grouped = {each for group in result.weighing.groups for each in group.source_ids}
            print(
                f"{name}: {result}; reliabilities off by {error:.3f};"
                f" grouped {len(grouped & made.ring)} of {len(made.ring)} copying,"
                f" and {len(grouped - made.ring)} others",
                flush=True,
            )
        for size in SIZES:
            made = world(size, size // 20, coverage=120 / size, copiers=4)
            repo = loaded(db, f"size-{size}", made)
            settle(db)
            start = time.perf_counter()
            repo.weigh()
            seconds = time.perf_counter() - start
            tracemalloc.start()
            repo.weigh()
            _, peak = tracemalloc.get_traced_memory()
            tracemalloc.stop()
            print(f"{len(made.rows):,} claims: {seconds:.1f} s, and {peak / 1e6:.0f} MB in Python", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
