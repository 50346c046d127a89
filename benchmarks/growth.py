"""How costs change with the size of a tenant, on generated data. Each size has its own server.

Usage: python -m benchmarks.growth PEERS [SIZE ...]
"""

import random
import re
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import partial
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import click

from benchmarks import changing, generating, hnsw, recall
from benchmarks.harness import SEARCHABLE, Figures, NearFreeEmbedder, medians_ms, seconds, show
from benchmarks.scratch import scratch_server
from ledger import Ledger, Repository
from ledger.jobs.workers import FACT_WORKERS

SAMPLE = 100
SEARCHES = 30
STEPS: dict[str, Callable[[Ledger, Repository, Path], object]] = {
    "load": lambda db, repo, folder: repo.load(folder / "given"),
    "facts and graph": lambda db, repo, folder: db.work(only=FACT_WORKERS),
    "search indexes": lambda db, repo, folder: db.work(only=SEARCHABLE),
    "communities": lambda db, repo, folder: db.work(only=["communities"]),
    "export": lambda db, repo, folder: repo.export(folder / "exported"),
    "verify": lambda db, repo, folder: repo.verify(),
    "rebuild": lambda db, repo, folder: (db.rebuild(), db.work(only=SEARCHABLE)),  # type: ignore[func-returns-value]
}


class Size(NamedTuple):
    claims: int
    folder: Path
    url: str
    superuser_url: str


def _step(name: str, shared: Path, size: Size) -> tuple[float, float, float]:
    """Microseconds a claim, the most megabytes, and the seconds in Leiden."""
    communities = import_module("ledger.communities.leiden")
    divide, leiden = communities.divide, []

    def timed(*problem: object) -> list[object]:
        found: list[object] = []
        leiden.append(seconds(lambda: found.extend(divide(*problem))))
        return found

    with Ledger.connect(size.url, NearFreeEmbedder(shared)) as db, mock.patch.object(communities, "divide", timed):
        taken = seconds(lambda: STEPS[name](db, db.repository(scopes=["default"]), size.folder))
        if failures := [each.last_error for each in db.queues() if each.last_error]:
            raise SystemExit(failures[0])
    # Not getrusage, whose peak carries over from the parent process.
    [kilobytes] = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return 1e6 * taken / size.claims, int(kilobytes) / 1024, sum(leiden)


def step(name: str, shared: Path, sizes: Sequence[Size]) -> Figures:
    """Each in a process of its own, whose peak memory is then the step's."""
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        costs, megabytes, leiden = zip(*pool.map(partial(_step, name, shared), sizes), strict=True)
    yield f"{name}, microseconds a claim", costs
    yield f"{name}, MB", megabytes
    if any(leiden):
        yield "of which Leiden, s", leiden


def _drawn(repo: Repository, claims: int) -> list[int]:
    """Entities drawn evenly, whose median number of claims is about the same at each size."""
    drawn = random.Random(0).sample(range(claims // generating.CLAIMS_OF_AN_ENTITY), 3 * SAMPLE)
    return [each for each in drawn if repo.facts(generating.entity_id(each))][:SAMPLE]


def reads(sizes: Sequence[Size], repos: Sequence[Repository]) -> Figures:
    numbers = [_drawn(repo, size.claims) for size, repo in zip(sizes, repos, strict=True)]
    ids = [list(map(generating.entity_id, each)) for each in numbers]
    yield "facts, ms", medians_ms([repo.facts for repo in repos], ids)
    as_of = [partial(repo.facts, valid_at="2015", known_at=repo.settle()) for repo in repos]
    yield "facts as of, ms", medians_ms(as_of, ids)
    yield "why, ms", medians_ms([repo.why for repo in repos], ids)
    yield "neighbours, ms", medians_ms([repo.neighbours for repo in repos], ids)


def searches(shared: Path, sizes: Sequence[Size], ledgers: Sequence[Ledger]) -> Figures:
    repos = [db.repository(scopes=["default"]) for db in ledgers]
    numbers = [_drawn(repo, size.claims) for size, repo in zip(sizes, repos, strict=True)]
    questions = [[f"{generating.name_of(number)} link ba" for number in each[:SEARCHES]] for each in numbers]
    yield "search before HNSW is filled, ms", medians_ms([repo.search for repo in repos], questions)
    for db, size in zip(ledgers, sizes, strict=True):
        hnsw.build(db, size.superuser_url)
    for name in ("search just after it is built, ms", "the same searches again, ms"):
        yield name, medians_ms([repo.search for repo in repos], questions)
    urls = [size.superuser_url for size in sizes]
    yield "vector recall at 10", list(map(recall.at_ten, urls, [NearFreeEmbedder(shared)] * len(urls), questions))


def _ordinary_subjects(claims: int) -> list[str]:
    middle = claims // generating.CLAIMS_OF_AN_ENTITY // 2
    return [generating.entity_id(middle + n) for n in range(10)]


def measure(shared: Path, counts: Sequence[int], is_quick: bool) -> Figures:
    with ExitStack() as stack:
        sizes, ledgers = [], []
        for claims in counts:
            server, folder = stack.enter_context(scratch_server()), stack.enter_context(tempfile.TemporaryDirectory())
            ledgers.append(stack.enter_context(Ledger.connect(embedder=NearFreeEmbedder(shared))))
            sizes.append(Size(claims, Path(folder), ledgers[-1].url, server.url(database="ledger")))
            generating.write(Path(folder, "given"), claims)
        for name in ("load", "facts and graph", "search indexes"):
            yield from step(name, shared, sizes)
        stored = [db.sql("select pg_database_size(current_database()) as size")[0]["size"] for db in ledgers]
        yield "bytes a claim", [each / claims for each, claims in zip(stored, counts, strict=True)]
        yield from reads(sizes, [db.repository(scopes=["default"]) for db in ledgers])
        yield from searches(shared, sizes, ledgers)
        subjects = map(_ordinary_subjects, counts)
        yield from changing.measure(
            [changing.Place(*each, generating.MANY[0]) for each in zip(ledgers, subjects, strict=True)]
        )
        for name in () if is_quick else ("export", "verify", "communities", "rebuild"):
            yield from step(name, shared, sizes)


@click.command()
@click.argument("shared", metavar="PEERS", type=click.Path(exists=True, path_type=Path))
@click.argument("sizes", nargs=-1, type=int)
@click.option("--quick", is_flag=True, help="Leave out export, verify, communities and rebuild.")
def main(shared: Path, sizes: tuple[int, ...], quick: bool) -> None:
    """PEERS is the folder of workload.py, which has the embedder. SIZES are claims: 100000 and 1000000 by default."""
    counts = sizes or (100_000, 1_000_000)
    show([f"{each:,}" for each in counts], measure(shared, counts, quick))


if __name__ == "__main__":
    main()
