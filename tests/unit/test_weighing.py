"""The estimate itself, on made-up sources whose reliabilities are known."""

from collections import defaultdict

import pytest

from benchmarks.made_up_sources import world
from ledger.weighing import contests, proposing
from ledger.weighing.contests import Saying


def statement(source, value, start=-1, end=0):
    return Saying(source, value, False, 1, 1, False, None, None, [[start, end]])


def proposal(rows):
    facts = defaultdict(list)
    for subject, value, source in rows:
        facts[subject].append(statement(source, value))
    known = [
        proposing.KnownSource(each, 0.8, None, False, False, n)
        for n, each in enumerate(sorted({row[2] for row in rows}))
    ]
    found = [each for said in facts.values() for each in contests.contests(said, True)]
    return proposing.propose(known, found, facts=[], texts=[], supports=lambda sides: [])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "shape",
    [
        {},
        {"wrong_values": 1},
        {"reliability": (0.85, 0.99)},
        {"copiers": 1},
        {"copiers": 4, "copied": 0.7},
        {"copiers": 4, "wrong_values": 1},
        {"copiers": 4, "copied": 1, "sources": 4, "coverage": 1},
        {"copiers": 25, "sources": 40},
    ],
    ids=str,
)
def test_reliabilities_and_copiers_are_found(shape, seed):
    made = world(**shape, seed=seed)
    sources, groups = proposal(made.rows)
    found = {each.source_id: each.reliability for each in sources}
    errors = [abs(found[source] - rate) for source, rate in made.reliabilities.items()]
    assert sum(errors) / len(errors) < 0.05
    assert [set(each.source_ids) for each in groups] == ([made.ring] if made.ring else [])


def test_the_order_of_the_claims_changes_nothing():
    rows = world(300, copiers=3).rows
    assert proposal(rows) == proposal(rows[::-1])


def test_a_long_history_does_not_pair_every_term_with_every_other():
    steady = [statement(f"steady{n}", "a", -10_000) for n in range(1_000)]
    brief = [statement("brief", "b", -n - 2, -n - 1) for n in range(1_000)]
    found = list(contests.contests(steady + brief, True))
    assert sum(len(each.votes) for each in found) <= 17 * 2_000
    assert sum(vote.is_scored for each in found for vote in each.votes) > 1_000
