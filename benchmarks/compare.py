"""The ledger beside Graphiti, LightRAG and bare SQL, on one load folder with one near-free embedder.

Usage: python -m benchmarks.compare FOLDER PEERS [--runs N] [--no-peers]
"""

import asyncio
import random
import statistics
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import click
import psycopg

from benchmarks import bare, peers, recall
from benchmarks.harness import PATIENCE, NearFreeEmbedder, median_ms, seconds, worker_process, workload
from benchmarks.scratch import scratch_server
from ledger import Claim, Ledger, Repository, Span
from ledger.models import embedding
from ledger.settings import Settings

SINGLE_APPENDS = 200
ARRIVALS = 20
HAS_WORK = (
    "select from ledger_data.jobs union all select from ledger_data.community_progress where change_no <> seen_no"
)


def new_claim(document_id: str, number: int) -> Claim:
    return Claim(
        subject_id=f"new:{number}",
        predicate="COUNTRY",
        object_id=f"land:{number}",
        source_document_id=document_id,
        source_span=Span(start=0, end=10),
        extractor_version="benchmark",
    )


def measure_with_workers(folder: Path, shared: Path) -> dict[str, float]:
    work = workload(shared).Workload(folder)
    embedder = NearFreeEmbedder(shared)
    with scratch_server() as server, Ledger.connect(embedder=embedder) as db, worker_process(shared):
        repo = db.repository(scopes=["default"])
        loading = seconds(lambda: repo.load(folder)) + seconds(lambda: repo.wait("vectors", timeout=PATIENCE))
        # Communities and merge proposals follow.
        finishing = seconds(lambda: _await_idle(server.url(database="ledger")))
        # Drawn like the peers' subjects. Theirs would have been read already, for their neighbours.
        others = [each["subject_id"] for each in random.Random(1).sample(work.claims, len(work.subjects))]
        return {
            # The peers store only the claims between entities, so only those are counted for us.
            "claims_per_s": len(work.claims) / (loading + finishing),
            "searchable_per_s": len(work.claims) / loading,
            "neighbours_ms": _as_the_peers(shared, repo.neighbours, work.subjects),
            "facts_ms": _as_the_peers(shared, repo.facts, others),
            "search_ms": _as_the_peers(shared, lambda question: repo.search(question).facts, work.questions),
            "recall": recall.at_ten(server.url(database="ledger"), embedder, work.questions),
            "visible_ms": 1000 * statistics.median(_until_visible(repo, work.documents[0], n) for n in range(ARRIVALS)),
        }


def _await_idle(url: str) -> None:
    with psycopg.connect(url, autocommit=True) as connection:
        while connection.execute(HAS_WORK).fetchall():
            time.sleep(0.02)


def _as_the_peers(shared: Path, read: Callable[[str], object], arguments: list[str]) -> float:
    async def call(argument: str) -> object:
        return read(argument)

    return float(asyncio.run(workload(shared).median_ms(call, arguments)))


def _until_visible(repo: Repository, document: dict[str, str], number: int) -> float:
    # At no fixed phase of the worker's pauses, and after it has gone idle.
    time.sleep(1 + random.random())
    claim, start = new_claim(document["document_id"], number), time.perf_counter()
    repo.append([claim])
    while not repo.facts(claim.subject_id):
        time.sleep(0.002)
    return time.perf_counter() - start


def measure_appends(folder: Path, shared: Path) -> dict[str, float]:
    with scratch_server() as server, Ledger.connect(embedder=NearFreeEmbedder(shared)) as db:
        repo = db.repository(scopes=["default"])
        for name in ("vocabulary.json", "documents.jsonl", "entities.jsonl"):
            repo.load(folder / name)
        document_id = workload(shared).Workload(folder).documents[0]["document_id"]
        claims = [[new_claim(document_id, number)] for number in range(SINGLE_APPENDS)]
        return {
            "append_s": seconds(lambda: repo.load(folder / "claims.jsonl")),
            "copy_s": bare.copy_seconds(server.url(database="ledger"), folder),
            "append_one_ms": median_ms(repo.append, claims),
            "commit_ms": bare.commit_ms(server.url(database="ledger"), folder, SINGLE_APPENDS),
        }


def measure_real_embedder(folder: Path, shared: Path) -> dict[str, float]:
    work = workload(shared).Workload(folder)
    embedder = embedding.from_settings(Settings())
    embedder.embed(["This downloads the model."])
    with scratch_server() as server, Ledger.connect() as db, worker_process(None):
        repo = db.repository(scopes=["default"])
        loading = seconds(lambda: repo.load(folder)) + seconds(lambda: repo.wait("vectors", timeout=PATIENCE))
        return {
            "real embedder claims_per_s": len(work.claims) / loading,
            "real embedder recall": recall.at_ten(server.url(database="ledger"), embedder, work.questions),
        }


@click.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.argument("shared", metavar="PEERS", type=click.Path(exists=True, path_type=Path))
@click.option("--runs", default=3, show_default=True)
@click.option("--no-peers", is_flag=True)
def main(folder: Path, shared: Path, runs: int, no_peers: bool) -> None:
    """FOLDER is a load folder. PEERS holds workload.py, run_graphiti.py and run_lightrag.py."""
    figures: defaultdict[str, list[float]] = defaultdict(list)
    for _ in range(runs):
        found = measure_with_workers(folder, shared) | measure_appends(folder, shared)
        for peer in () if no_peers else (peers.graphiti, peers.lightrag):
            found |= {f"{peer.__name__} {name}": value for name, value in peer(shared, folder).items()}
        print(", ".join(f"{name} {value:.4g}" for name, value in found.items()), flush=True)
        for name, value in found.items():
            figures[name].append(value)

    figures |= {name: [value] for name, value in measure_real_embedder(folder, shared).items()}

    median = {name: statistics.median(values) for name, values in figures.items()}
    baselines = {"append_s": "copy_s", "append_one_ms": "commit_ms", "visible_ms": "commit_ms"}
    if not no_peers:
        for ours, theirs in (
            ("claims_per_s",) * 2,
            ("searchable_per_s", "claims_per_s"),
            ("facts_ms", "neighbours_ms"),
            ("neighbours_ms",) * 2,
            ("search_ms",) * 2,
        ):
            best = max if theirs == "claims_per_s" else min
            baselines[ours] = best((f"graphiti {theirs}", f"lightrag {theirs}"), key=lambda name: median[name])
    for name, values in figures.items():
        against = f"  {median[name] / median[baselines[name]]:.2f} times {baselines[name]}" if name in baselines else ""
        print(f"{name:28}{median[name]:10.4g}  ({min(values):.4g} to {max(values):.4g}){against}")


if __name__ == "__main__":
    main()
