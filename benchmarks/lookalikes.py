"""The precision and recall of the merges that are proposed among loaded entities.

Usage: python -m benchmarks.lookalikes FOLDER

Each subfolder has left.csv, right.csv and gt.csv, as in AutoFJ. Both sides are loaded as one list, and every proposal
that is not in gt.csv counts as wrong. All the names of pairs.csv are loaded together, but only its pairs are scored.
"""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from benchmarks.names import read
from benchmarks.scratch import scratch_server
from ledger import Ledger

Pairs = set[frozenset[str]]


class Score(NamedTuple):
    right: int
    proposed: int
    true: int

    def __str__(self) -> str:
        precision, recall = self.right / max(self.proposed, 1), self.right / self.true
        return f"precision {precision:.1%} of {self.proposed:,}, recall {recall:.1%} of {self.true:,}"


def proposed(db: Ledger, tenant: str, names: Mapping[str, str]) -> Pairs:
    repo = db.repository(tenant, ["default"])
    repo.add_entities({"entity_id": entity_id, "name": name} for entity_id, name in names.items())
    if failures := db.work(only=["validate", "promote", "project", "names", "resolve"]).failures:
        raise SystemExit(failures[0])
    return {frozenset((each.entity_id, each.into_id)) for each in repo.merge_proposals(10 * len(names))}


def two_lists(db: Ledger, folder: Path, *, only_paired: bool = False) -> Score:
    true = {frozenset((f"left:{row['id_l']}", f"right:{row['id_r']}")) for row in read(folder / "gt.csv")}
    names = {f"{side}:{row['id']}": row["title"] for side in ("left", "right") for row in read(folder / f"{side}.csv")}
    if only_paired:
        names = {each: names[each] for each in sorted(frozenset().union(*true))}
    found = proposed(db, folder.name + "-paired" * only_paired, names)
    return Score(len(found & true), len(found), len(true))


def labelled_pairs(db: Ledger, path: Path) -> tuple[Score, int]:
    """Also returns how many pairs are labelled as different."""
    names: dict[str, str] = {}
    labelled: dict[str, Pairs] = {"true": set(), "false": set()}
    for row in read(path):
        pair = {f"{side}:{row[side]}": row[side] for side in ("name1", "name2")}
        names |= pair
        labelled[row["is_match"]].add(frozenset(pair))
    found = proposed(db, path.stem, names)
    right, wrong = len(found & labelled["true"]), len(found & labelled["false"])
    return Score(right, right + wrong, len(labelled["true"])), len(labelled["false"])


def main(root: Path) -> None:
    with scratch_server(), Ledger.connect() as db:
        for only_paired in (False, True):
            print("Only the names that have a partner:" if only_paired else "All names:")
            scores = []
            for folder in sorted(path.parent for path in root.glob("*/gt.csv")):
                scores.append(two_lists(db, folder, only_paired=only_paired))
                print(f"  {folder.name}: {scores[-1]}", flush=True)
            print(f"  Together: {Score(*map(sum, zip(*scores, strict=True)))}")
        score, different = labelled_pairs(db, root / "pairs.csv")
        print(f"pairs.csv: {score}; {score.proposed - score.right} of its {different} hard negatives are proposed")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
