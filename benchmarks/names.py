"""How often `find_entities` puts the right name first, and in the top five.

Usage: python -m benchmarks.names FOLDER

Each subfolder has left.csv (the entities), right.csv (the queries) and gt.csv (the answers), as in AutoFJ.
"""

import csv
import statistics
import sys
import time
from collections import defaultdict
from pathlib import Path

from benchmarks.scratch import scratch_server
from ledger import Ledger
from ledger.entities import finding

SIGNALS = ("both", "spelling only", "meaning only")


def read(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def places(db: Ledger, folder: Path) -> dict[str, list[int]]:
    """For each choice of signals, the place of each query's answer, or 0 if it is not in the top five."""
    repo = db.repository(folder.name, ["default"])
    repo.add_entities({"entity_id": f"e:{row['id']}", "name": row["title"]} for row in read(folder / "left.csv"))
    if failures := db.work().failures:
        raise SystemExit(failures[0])
    answers = {row["id_r"]: f"e:{row['id_l']}" for row in read(folder / "gt.csv")}
    found, seconds = defaultdict(list), []
    for row in read(folder / "right.csv"):
        start = time.perf_counter()
        both = repo.find_entities(row["title"])
        seconds.append(time.perf_counter() - start)
        spelling = finding.find(repo._session, None, row["title"], 5, None)
        meaning = finding.find(repo._session, repo._embedder, row["title"], 5, None, by_spelling=False)
        for signals, entities in zip(SIGNALS, (both, spelling, meaning), strict=True):
            ids = [each.entity_id for each in entities]
            found[signals].append(ids.index(answers[row["id"]]) + 1 if answers[row["id"]] in ids else 0)
    print(f"{folder.name}: median {statistics.median(seconds) * 1000:.0f} ms a query")
    return found


def report(name: str, found: dict[str, list[int]]) -> None:
    for signals, each in found.items():
        first, near = each.count(1) / len(each), 1 - each.count(0) / len(each)
        print(f"{name}, {signals}: first {first:.1%}, top five {near:.1%} of {len(each)}", flush=True)


def main(root: Path) -> None:
    total: dict[str, list[int]] = defaultdict(list)
    with scratch_server(), Ledger.connect() as db:
        for folder in sorted(path.parent for path in root.glob("*/gt.csv")):
            found = places(db, folder)
            report(folder.name, found)
            for signals, each in found.items():
                total[signals] += each
    report("All", total)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
