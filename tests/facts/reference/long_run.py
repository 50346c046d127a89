"""Plays seeded operations on the product and on the reference model, and fails on any difference.

Usage: python -m tests.facts.reference.long_run [--operations N] [--seed N] [--processes N]

An operation is one write or decision. Each tenant has a seed of its own, counted up from --seed, so
`--seed N --operations 1` plays tenant N again.
"""

import argparse
import itertools
import multiprocessing
import tempfile
import time
from collections import Counter
from concurrent.futures import FIRST_COMPLETED, ProcessPoolExecutor, wait
from pathlib import Path

from ledger import Ledger
from ledger.testing import Cluster, WordEmbedder
from tests.facts.reference.clauses import TALLY, Clause
from tests.facts.reference.side_by_side import play_tenant
from tests.support.processes import new_server

HISTORIES, ROUNDS = 50, 6
# A shorter run may miss a rare clause by chance.
ENOUGH_FOR_EVERY_CLAUSE = 5000


def play(url, seed):
    """The operations of one tenant, and the clauses that applied."""
    TALLY.clear()
    with Ledger.connect(url, WordEmbedder()) as db:
        return play_tenant(db, seed, HISTORIES, ROUNDS), TALLY


def run(url, options):
    operations, clauses, started = Counter(), Counter(), time.monotonic()
    seeds, running = itertools.count(options.seed), set()
    with ProcessPoolExecutor(options.processes, multiprocessing.get_context("spawn")) as pool:
        while running or operations.total() < options.operations:
            while len(running) < options.processes and operations.total() < options.operations:
                running.add(pool.submit(play, url, next(seeds)))
            finished, running = wait(running, return_when=FIRST_COMPLETED)
            for future in finished:
                done, applied = future.result()
                operations += done
                clauses += applied
                print(f"{operations.total():>9,} operations, {time.monotonic() - started:4.0f} s", flush=True)
    return operations, clauses


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--operations", type=int, default=100_000, help="the least to play")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--processes", type=int, default=2)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory(prefix="ledger-model-") as folder, new_server(Path(folder)) as server:
        cluster = Cluster(server)
        operations, clauses = run(cluster.url(cluster.create()), options)

    print("\nOperations:", *(f"{number:>9,} {kind}" for kind, number in operations.most_common()), sep="\n")
    print("\nTimes that each clause applied:", *(f"{clauses[each]:>9,} {each.value}" for each in Clause), sep="\n")
    missed = [each.value for each in Clause if not clauses[each]]
    if missed and operations.total() >= ENOUGH_FOR_EVERY_CLAUSE:
        raise SystemExit(f"No history reached: {'; '.join(missed)}.")
    print(f"\nNo difference in {operations.total():,} operations.")


if __name__ == "__main__":
    main()
