"""The model itself, held to figures that were worked out without it."""

import json

import pytest

from tests.facts.reference.records import TABLE, Claim, Publication, Value, first_instant
from tests.facts.reference.reference import Model
from tests.support.rule_cases import CASES, answer, needs_cases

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
        model.set_weight(city, weight)
        model.publish(city, city, [scope], Publication(first_instant(seen), True, city))
        model.append(Claim(city, "acme", "HQ", Value.of(city, None), city, city, city, "v1", frozenset([scope]), since))
    model.work()
    if retracted:
        model.retract("claim", retracted, scopes)

    facts, _ = model.read(scopes, first_instant(at))
    assert {value.text: round(fact.score, 3) for (_, _, value), fact in facts.items()} == expected
    assert model.states(scopes)["Paris"] == "candidate"


SCOPES = frozenset(["default"])


def new_model(**settings):
    model = Model()
    model.set_vocabulary("1", False, {"P": settings})
    return model


def publish(model, document, day, text, source=None):
    model.publish(document, source or document, SCOPES, Publication(first_instant(day), True, text))


def cite(model, document, text, quote, value, extractor="v1", unit=None, **fields):
    claim_id = f"c{len(model.claims)}"
    value = Value.of(None, value, unit)
    model.append(Claim(claim_id, "acme", "P", value, document, text, quote, extractor, SCOPES, **fields))
    model.work()
    return claim_id


def say(model, source, value, published_at, **fields):
    document = f"d{len(model.documents)}"
    publish(model, document, published_at, "Said.", source)
    return cite(model, document, "Said.", "Said.", value, **fields)


def facts_at(model, at):
    return {value: fact for (_, _, value), fact in model.read(SCOPES, first_instant(at))[0].items()}


def values_at(model, *times):
    return [" ".join(value.text + value.unit for value in facts_at(model, at)) for at in times]


@needs_cases
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["case"])
def test_the_model_gives_the_shared_answers(case):
    model = new_model(**case["predicate"])
    for source, settings in case["sources"].items():
        model.set_weight(source, **settings)
    for claim in case["claims"]:
        say(model, **claim)

    assert {
        at: [
            answer(json.loads(value.json), fact.score, fact.belief, fact.is_contested)
            for value, fact in facts_at(model, at).items()
        ]
        for at in case["facts_at"]
    } == case["facts_at"]


def test_a_returning_quote_is_a_new_run():
    model = new_model(cardinality="one")
    for day, text in (("2020", "It is active."), ("2021", "It is suspended."), ("2022", "It  is\nactive.")):
        publish(model, "page", day, text)
    active = cite(model, "page", "It is active.", "active", "active")
    suspended = cite(model, "page", "It is suspended.", "suspended", "suspended")

    assert values_at(model, "2019", "2020-06", "2021-06", "2023") == ["active", "active", "suspended", "active"]
    assert [fact.valid_from for fact in facts_at(model, "2023").values()] == [first_instant("2022")]
    assert model.states(SCOPES) == {active: "accepted", suspended: "outdated"}


def test_a_changed_sentence_does_not_hold_the_quote():
    model = new_model()
    publish(model, "page", "2020", "It was approved.")
    publish(model, "page", "2021", "It was not approved.")
    claim = cite(model, "page", "It was approved.", "approved", "approved")
    assert values_at(model, "2020-06", "2021") == ["approved", ""]
    assert model.states(SCOPES) == {claim: "outdated"}


def test_only_a_new_row_does_not_reach_back():
    model = new_model()
    publish(model, "list", "2020", "ann")
    publish(model, "list", "2021", "ann\nbob")
    for name in ("ann", "bob"):
        cite(model, "list", "ann\nbob", name, name, TABLE)
    assert values_at(model, "2019", "2021") == ["ann", "ann bob"]


def test_a_late_arriving_publication_moves_the_default_date():
    model = new_model(half_life_days=366)
    publish(model, "page", "2021", "Said.")
    cite(model, "page", "Said.", "Said.", "x")
    assert [fact.score for fact in facts_at(model, "2020").values()] == [0.4]
    publish(model, "page", "2020", "Said.")
    assert [fact.score for fact in facts_at(model, "2020").values()] == [0.8]


def test_the_latest_preference_wins_until_news_ends_it():
    model = new_model(cardinality="one")
    dollars, yen = (say(model, unit, 5, "2020", unit=unit) for unit in ("USD", "JPY"))
    say(model, "news", 7, "2023", valid_from="2023")
    model.prefer(yen)
    model.prefer(dollars)
    assert values_at(model, "2021", "2024") == ["5USD", "7"]
    model.unprefer(dollars)
    assert values_at(model, "2021") == ["5JPY"]


def test_a_denied_value_is_a_conflict_but_no_rival():
    model = new_model(cardinality="one")
    model.set_weight("firm", 0.9)
    say(model, "news", "oslo", "2020")
    say(model, "blog", "bern", "2020")
    say(model, "firm", "bern", "2020", stance="denied")
    facts, conflicts = model.read(SCOPES, first_instant("2021"))
    assert [(value.text, fact.is_contested) for (_, _, value), fact in facts.items()] == [("oslo", False)]
    assert [(value.text, each.status) for (_, _, value), each in conflicts.items()] == [("bern", "denied")]


def test_qualifiers_that_differ_are_left_out():
    model = new_model()
    say(model, "a", "x", "2019", qualifiers={"wing": "west"})
    say(model, "a", "x", "2020", qualifiers={"floor": 1, "wing": "east"})
    say(model, "b", "x", "2021", qualifiers={"floor": 2})
    [fact] = facts_at(model, "2022").values()
    assert (fact.qualifiers, fact.is_contested, fact.belief) == ({"wing": "east"}, True, pytest.approx(0.96))
