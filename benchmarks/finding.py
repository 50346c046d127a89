"""How the cost of `find_entities` changes with the number of names. Each size has its own server.

Usage: python -m benchmarks.finding PEERS [SIZE ...]
"""

import random
import statistics
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import click
import psycopg
from sqlalchemy import create_engine

from benchmarks import generating, hnsw
from benchmarks.harness import Figures, NearFreeEmbedder, medians_ms, show
from benchmarks.scratch import scratch_server
from ledger import Ledger
from ledger.jobs.workers import FACT_WORKERS

SAMPLE = 60
READ = """
    select sum(pg_stat_get_xact_tuples_returned(oid)), sum(pg_stat_get_xact_blocks_fetched(oid))
    from pg_class where relnamespace = 'ledger_data'::regnamespace
"""


def load(db: Ledger, superuser_url: str, names: int) -> None:
    entities = ({"entity_id": generating.entity_id(n), "name": generating.name_of(n)} for n in range(names))
    db.repository(scopes=["default"]).add_entities(entities)
    db.work(only=[*FACT_WORKERS, "names", "embed", "embed_names"])
    with psycopg.connect(superuser_url, autocommit=True) as superuser:
        if superuser.execute("select count(*) from ledger_data.name_vectors").fetchone() != (names,):
            raise click.ClickException("Not all the names were embedded.")
    hnsw.build(db, superuser_url)


def read_by(db: Ledger, names: Sequence[str]) -> tuple[float, float]:
    """The median rows and buffers of a call."""
    counts = []
    engine = create_engine("postgresql+psycopg://", creator=lambda: psycopg.connect(db.url))
    with engine.begin() as connection:
        repo = db.repository(scopes=["default"], connection=connection)
        for name in names:
            before = connection.exec_driver_sql(READ).one()
            repo.find_entities(name)
            counts.append([float(b - a) for a, b in zip(before, connection.exec_driver_sql(READ).one(), strict=True)])
    engine.dispose()
    rows, buffers = map(statistics.median, zip(*counts, strict=True))
    return rows, buffers


def measure(peers: Path, sizes: Sequence[int]) -> Figures:
    with ExitStack() as stack:
        ledgers = []
        for size in sizes:
            server = stack.enter_context(scratch_server())
            ledgers.append(stack.enter_context(Ledger.connect(embedder=NearFreeEmbedder(peers))))
            click.echo(f"Indexing {size:,} names", err=True)
            load(ledgers[-1], server.url(database="ledger"), size)
        drawn = [random.Random(0).sample(range(size), SAMPLE) for size in sizes]
        # Each name with a slip, so that none is found exactly.
        asked = [[name[:4] + name[5:] for name in map(generating.name_of, each)] for each in drawn]
        rows, buffers = zip(*map(read_by, ledgers, asked), strict=True)
        yield "rows read", rows
        yield "buffers read", buffers
        finders = [db.repository(scopes=["default"]).find_entities for db in ledgers]
        medians_ms(finders, [each[:10] for each in asked])
        yield "find_entities, ms", medians_ms(finders, asked)


@click.command()
@click.argument("peers", type=click.Path(exists=True, path_type=Path))
@click.argument("sizes", nargs=-1, type=int)
def main(peers: Path, sizes: tuple[int, ...]) -> None:
    """PEERS is the folder of workload.py. SIZES are names: by default, those of 100,000 and 1,000,000 claims."""
    counts = sizes or [claims // generating.CLAIMS_OF_AN_ENTITY for claims in (100_000, 1_000_000)]
    show([f"{each:,}" for each in counts], measure(peers, counts))


if __name__ == "__main__":
    main()
