"""The example of docs/rules.md, through Python, SQL and the command line."""

import pytest

from tests.support import prepared
from tests.support.common import ACME, HQ, one_at_a_time, say, states, utc, work

pytestmark = pytest.mark.core

READINGS = [
    (["default"], "2009-06-01", None),
    (["default"], "2015-06-01", ("london", 0.9)),
    (["default"], "2021-12-31", ("london", 0.45)),
    (["default"], "2024-04-01", ("singapore", 0.7)),
    (["default"], "2026-04-01", ("singapore", 0.35)),
    (["default", "deals"], "2026-04-01", ("tokyo", 0.826)),
]


@prepared.fixture
def claims(db):
    repo = db.repository("default", ["default", "deals"])
    one_at_a_time(repo, half_life_days=730)
    ids = {}
    for city, source, weight, valid_from, observed_at, scope in [
        ("london", "registry", 0.9, "2010", "2020-01-01", "default"),
        ("singapore", "news", 0.7, "2024-04-01", "2024-04-01", "default"),
        ("paris", "forum", 0.2, "2025", "2025-01-01", "default"),
        ("tokyo", "deal room", 0.9, "2026", "2026-01-01", "deals"),
    ]:
        repo.set_weight(source, weight)
        ids[city] = say(
            repo, ACME, HQ, city, source=source, scopes=[scope], valid_from=valid_from, observed_at=observed_at
        )
    work(db)
    return ids


def through_python(db, scopes, valid_at):
    return [
        (fact.object_id, round(fact.score, 3)) for fact in db.repository("default", scopes).facts(valid_at=valid_at)
    ]


def through_sql(db, scopes, valid_at):
    rows = db.sql(f"select object_id, score from ledger.facts_at('{valid_at}', now())", scopes=scopes)
    return [(row["object_id"], round(row["score"], 3)) for row in rows]


@pytest.fixture(params=[through_python, through_sql])
def read(request):
    return request.param


def test_readings(db, claims, read):
    assert [read(db, scopes, when) for scopes, when, _ in READINGS] == [[fact] if fact else [] for *_, fact in READINGS]
    assert states(db)[claims["paris"]] == "candidate"


def test_with_singapore_retracted(db, repo, claims, read):
    repo.retract(claim=claims["singapore"], reason="never moved")
    assert read(db, ["default"], "2026-04-01") == [("london", 0.103)]


def test_with_a_ttl_instead(db, claims, read):
    one_at_a_time(db.repository("default", ["default", "deals"]), "2", half_life_days=730, ttl_days=365)
    assert read(db, ["default"], "2026-04-01") == []


def test_command_line(cli, claims):
    [row] = cli("facts", ACME, "--valid-at", "2026-04-01", "--scope", "default", "--json").rows
    assert {name: row[name] for name in ("subject_id", "predicate", "object_id", "value", "score", "claim_ids")} == {
        "subject_id": ACME,
        "predicate": HQ,
        "object_id": "singapore",
        "value": None,
        "score": 0.35,
        "claim_ids": [claims["singapore"]],
    }
    assert (row["valid_from"], row["valid_to"]) == ("2024-04-01T00:00:00Z", None)
    assert "tokyo" in cli("facts", "--subject", ACME, "--valid-at", "2026-04-01").stdout


def test_why_gives_the_parts_of_the_score_and_the_rivals(repo, claims):
    [why] = repo.why(ACME, HQ, valid_at="2026-04-01")
    assert (why.object_id, why.status, why.score, why.support) == ("singapore", "current", 0.35, 0.7)
    [evidence] = why.evidence
    assert (evidence.confidence, evidence.weight, evidence.age_days, evidence.decay) == (1, 0.7, 730, 0.5)
    assert (evidence.source_id, evidence.extractor_version) == ("news", "test")
    assert evidence.quote == f"{ACME} {HQ} singapore."
    assert evidence.source_revision.startswith("sha256:")
    assert [(each.state, each.decided_by, each.vocabulary_version) for each in evidence.decisions] == [
        ("accepted", "promote", "1")
    ]
    assert {rival.object_id: rival.status for rival in why.rivals} == {"london": "overtaken", "paris": "candidate"}
    [london] = [rival.evidence[0] for rival in why.rivals if rival.object_id == "london"]
    assert (london.ended_by, london.valid_to) == (claims["singapore"], utc(2024, 4, 1))


def test_history_is_a_timeline(repo, claims):
    assert [(each.object_id, each.valid_from, each.ended_at, each.status) for each in repo.history(ACME)] == [
        ("london", utc(2010, 1, 1), utc(2024, 4, 1), "overtaken"),
        ("singapore", utc(2024, 4, 1), None, "current"),
        ("paris", utc(2025, 1, 1), None, "candidate"),
    ]
