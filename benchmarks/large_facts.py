"""How the cost of one fact grows with its claims: ten times the claims should cost about ten times as much.

Usage: python -m benchmarks.large_facts [SHAPE ...]
"""

from collections.abc import Callable
from datetime import date, timedelta
from functools import partial
from typing import Any

import click

from benchmarks.harness import Figures, median_ms, seconds, show
from benchmarks.scratch import scratch_server
from ledger import Ledger
from ledger.jobs.workers import FACT_WORKERS

SOURCES, VERSIONS = 5_000, 10_000


def day(n: int) -> date:
    return date(1990, 1, 1) + timedelta(n)


# For each shape, its full size and what its nth claim says. The source is "one" unless it is given.
SHAPES: dict[str, tuple[int, Callable[[int], dict[str, Any]]]] = {
    "sources agree": (SOURCES, lambda n: {"source": n, "value": 1, "valid_from": day(n), "confidence": 0.3}),
    "sources differ": (SOURCES, lambda n: {"source": n, "value": n, "valid_from": day(n), "observed_at": day(9999)}),
    "sources deny": (SOURCES, lambda n: {"source": n, "value": n % 3, "stance": ["holds", "denied"][n % 2]}),
    "dated versions": (VERSIONS, lambda n: {"value": n, "valid_from": day(n)}),
    "undated versions": (VERSIONS, lambda n: {"value": n % 2}),
    "closed versions": (VERSIONS, lambda n: {"value": n % 2, "valid_from": day(n), "valid_to": day(n + 1)}),
    "weak versions": (
        VERSIONS,
        lambda n: {
            "source": n % 2,
            "value": 1,
            "valid_from": day(n // 2),
            "valid_to": day(n // 2 + 1),
            "confidence": 0.5,
        },
    ),
}


def costs(db: Ledger, shape: str, size: int) -> list[float]:
    """In milliseconds: the workers, and three reads."""
    repo = db.repository(f"{shape} {size}".replace(" ", "-"), ["default"])
    repo.set_vocabulary({"version": "1", "predicates": {"P": {"cardinality": "one", "half_life_days": 36500}}})
    said = [{"observed_at": day(n), **SHAPES[shape][1](n)} for n in range(size)]
    sources = [str(each.pop("source", "one")) for each in said]
    repo.add_documents({"document_id": source, "source_id": source, "text": "Text."} for source in set(sources))
    cited = {"subject_id": "it", "predicate": "P", "quote": "Text.", "extractor_version": "generated"}
    claims = ({**each, **cited, "source_document_id": source} for each, source in zip(said, sources, strict=True))
    assert {outcome.status for outcome in repo.append(claims)} == {"created"}
    work = 1000 * seconds(partial(db.work, only=FACT_WORKERS))
    return [work, *(median_ms(read, ["it"] * 3) for read in (repo.facts, repo.history, repo.why))]


def measure(shapes: tuple[str, ...]) -> Figures:
    with scratch_server(), Ledger.connect() as db:
        for shape in shapes:
            size = SHAPES[shape][0]
            small, large = costs(db, shape, size // 10), costs(db, shape, size)
            for name, *both in zip(("workers", "facts", "history", "why"), small, large, strict=True):
                yield f"{size:,} {shape}: {name}, ms", both


@click.command()
@click.argument("shapes", nargs=-1, type=click.Choice(list(SHAPES)))
def main(shapes: tuple[str, ...]) -> None:
    show(["a tenth", "all"], measure(shapes or tuple(SHAPES)))


if __name__ == "__main__":
    main()
