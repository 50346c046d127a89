"""The model itself, held to figures that were worked out without it."""

import pytest

from tests.facts.reference.reference import Claim, Model, Publication, Value, first_instant

HEADQUARTERS = [
    ("London", 0.9, "2010", "2020-01-01", "default"),
    ("Singapore", 0.7, "2024-04-01", "2024-04-01", "default"),
    ("Paris", 0.2, "2025", "2025-01-01", "default"),
    ("Tokyo", 0.9, "2026", "2026-01-01", "deals"),
]


@pytest.mark.parametrize(
    ("scopes", "at", "ttl_days", "retracted", "expected"),
    [
        (["default"], "2009", None, None, {}),
        (["default"], "2015", None, None, {"London": 0.9}),
        (["default"], "2021-12-31", None, None, {"London": 0.45}),
        (["default"], "2024-04-01", None, None, {"Singapore": 0.7}),
        (["default"], "2026-04-01", None, None, {"Singapore": 0.35}),
        (["default", "deals"], "2026-04-01", None, None, {"Tokyo": 0.826}),
        (["default"], "2026-04-01", None, "Singapore", {"London": 0.103}),
        (["default"], "2026-04-01", 365, None, {}),
    ],
)
def test_the_model_gives_the_worked_example(scopes, at, ttl_days, retracted, expected):
    model = Model()
    model.set_vocabulary("1", False, {"HQ": {"cardinality": "one", "half_life_days": 730, "ttl_days": ttl_days}})
    for city, weight, since, seen, scope in HEADQUARTERS:
        model.weights[city] = weight
        model.publish(city, city, [scope], Publication(first_instant(seen), True, city))
        model.append(Claim(city, "acme", "HQ", Value.of(city, None), city, city, city, "v1", frozenset([scope]), since))
    model.work()
    if retracted:
        model.retract("claim", retracted)

    facts, _ = model.read(scopes, first_instant(at))
    assert {value.text: round(fact.score, 3) for (_, _, value), fact in facts.items()} == expected
    assert model.states(scopes)["Paris"] == "candidate"
