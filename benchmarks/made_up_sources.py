"""Tables from made-up sources, whose reliabilities are known, and some of which copy."""

import random
from dataclasses import dataclass

Row = tuple[str, str, str]
"""A subject, a value and a source."""


@dataclass(frozen=True)
class World:
    rows: list[Row]
    truth: dict[str, str]
    reliabilities: dict[str, float]  # of the sources that do not copy
    ring: set[str]  # the copiers and the source that they copy


def world(
    subjects: int = 1_000,
    sources: int = 12,
    *,
    coverage: float = 0.4,
    wrong_values: int = 5,
    reliability: tuple[float, float] = (0.45, 0.95),
    copiers: int = 0,
    copied: float = 0.9,
    seed: int = 0,
) -> World:
    """Reliabilities are spread evenly. Copiers follow the worst source, and are no better when they do not."""
    chance = random.Random(seed)
    worst, best = reliability
    rates = {f"source{n}": worst + (best - worst) * n / (sources - 1) for n in range(sources)}
    ring = [f"copier{n}" for n in range(copiers)]
    rows: list[Row] = []
    truth = {}

    def guess(values: list[str], rate: float) -> str:
        return values[0] if chance.random() < rate else chance.choice(values[1:])

    for subject in (f"thing{n}" for n in range(subjects)):
        values = [f"v{n}" for n in chance.sample(range(1_000), wrong_values + 1)]
        truth[subject] = values[0]
        said = {source: guess(values, rate) for source, rate in rates.items() if chance.random() < coverage}
        for copier in ring if "source0" in said else ():
            if chance.random() < 0.8:
                said[copier] = said["source0"] if chance.random() < copied else guess(values, worst)
        rows += [(subject, value, source) for source, value in said.items()]
    return World(rows, truth, rates, {"source0", *ring} if ring else set())
