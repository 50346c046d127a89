"""Validation, promotion and review."""

import pytest

from ledger import InvalidInput, NotFound
from tests.support.common import ACME, HQ, at, one_at_a_time, say, states, utc, values, work

pytestmark = pytest.mark.core


def trail(db, claim_id):
    rows = db.sql("select * from ledger.decisions order by decision_no")
    return [(row["previous_state"], row["state"], row["decided_by"]) for row in rows if row["claim_id"] == claim_id]


def test_a_claim_follows_its_support(db, repo):
    claim = say(repo, ACME, HQ, "oslo")
    assert (states(db), repo.facts()) == ({claim: "candidate"}, [])
    work(db)
    repo.set_weight("registry", 0.49)
    assert repo.facts() == []
    work(db)
    repo.set_weight("registry", 0.5)
    work(db)
    assert trail(db, claim) == [
        ("candidate", "accepted", "promote"),
        ("accepted", "candidate", "promote"),
        ("candidate", "accepted", "promote"),
    ]


def test_a_vocabularys_rejections_are_reconsidered_when_it_changes(db, repo):
    repo.set_vocabulary({"version": "1", "predicates": {"OWNS": {}}})
    claim = say(repo, ACME, "BASED_IN", "oslo")
    work(db)
    assert db.sql("select state, reason from ledger.claims") == [
        {"state": "rejected", "reason": "BASED_IN is not in the vocabulary"}
    ]
    repo.set_vocabulary({"version": "2", "predicates": {HQ: {"aliases": ["BASED_IN"]}}})
    work(db)
    assert [(fact.predicate, fact.claim_ids) for fact in repo.facts(ACME, "BASED_IN")] == [(HQ, [claim])]
    versions = [row["vocabulary_version"] for row in db.sql("select * from ledger.decisions order by decision_no")]
    assert versions == ["1", "2", "2"]


def test_a_stored_vocabulary_is_neither_changed_nor_brought_back(db, repo):
    one_at_a_time(repo, "1")
    one_at_a_time(repo, "2", ttl_days=5)
    one_at_a_time(repo, "1")
    with pytest.raises(InvalidInput, match="stored with other rules"):
        one_at_a_time(repo, "2", ttl_days=6)
    assert db.sql("select version from ledger.vocabularies where is_in_force") == [{"version": "2"}]


@pytest.mark.parametrize(
    ("predicates", "message"),
    [
        ({"A": {"cardinality": "single"}}, "predicates.A.cardinality"),
        ({"A": {"ttl": 3}}, "predicates.A.ttl: no such field"),
        ({"A": {"aliases": ["B"]}, "B": {}}, "'B' already means B"),
        ({"A": {"subject_types": ["firm"]}}, "'firm' is not in entity_types"),
    ],
)
def test_a_bad_vocabulary_is_refused(repo, predicates, message):
    with pytest.raises(InvalidInput, match=message):
        repo.set_vocabulary({"version": "1", "predicates": predicates, "entity_types": {"company": {}}})


def test_types_are_checked_whenever_they_become_known(db, repo):
    one_at_a_time(repo, subject_types=["company"], object_types=["city"])
    linked, literal = say(repo, ACME, HQ, "oslo"), say(repo, "org:other", HQ, value="Oslo")
    work(db)
    assert states(db) == {linked: "accepted", literal: "rejected"}
    for entity, kind, state in [
        ("oslo", "person", "rejected"),
        ("oslo", "city", "accepted"),
        (ACME, "city", "rejected"),
    ]:
        repo.add_entities([{"entity_id": entity, "type": kind}])
        work(db)
        assert states(db)[linked] == state


def test_a_predicate_under_review_waits_for_a_reviewer(db):
    repo = db.repository("default", ["default"], actor="auditor")
    one_at_a_time(repo, review=True)
    repo.set_weight("forum", 0.1)
    weak, strong = say(repo, ACME, "OWNS", "mill", source="forum"), say(repo, ACME, HQ, "oslo")
    work(db)
    assert [(each.claim_id, each.waits_for) for each in repo.review_queue()] == [(strong, "review"), (weak, "support")]
    repo.accept([strong, weak], "seen the filing")
    assert values(repo.facts()) == ["oslo", "mill"]
    repo.set_weight("registry", 0)
    repo.set_vocabulary({"version": "2", "predicates": {}}, mode="replace")
    work(db)
    assert (values(repo.facts()), repo.review_queue()) == (["oslo", "mill"], [])
    assert db.sql("select distinct decided_by, role, actor, reason from ledger.decisions") == [
        {"decided_by": "review", "role": "ledger_operator", "actor": "auditor", "reason": "seen the filing"}
    ]


def test_a_verdict_stands_over_a_later_extraction_of_the_same_statement(db, repo):
    first = say(repo, ACME, HQ, "oslo", document="filing", extractor_version="v1")
    repo.reject(first, "misread")
    repo.retract(extractor="v1", reason="replaced")
    again = say(repo, ACME, HQ, "oslo", document="filing", extractor_version="v2", confidence=0.99)
    work(db)
    assert (states(db)[again], repo.facts()) == ("rejected", [])
    elsewhere = say(repo, ACME, HQ, "oslo", document="report")
    work(db)
    assert [fact.claim_ids for fact in repo.facts()] == [[elsewhere]]


def test_a_review_is_all_or_nothing(db, repo):
    claim, retracted = say(repo, ACME, HQ, "oslo"), say(repo, ACME, HQ, "bern")
    repo.retract(claim=retracted, reason="wrong")
    with pytest.raises(NotFound, match="'typo'"):
        repo.accept([claim, "typo"])
    with pytest.raises(InvalidInput, match="Reinstate it"):
        repo.accept([claim, retracted])
    assert states(db)[claim] == "candidate"


def test_a_reviewer_can_load_states(db, repo):
    repo.set_weight("forum", 0.1)
    repo.add_document("doc", "text", source_id="forum")
    base = {
        "subject_id": ACME,
        "predicate": "P",
        "source_document_id": "doc",
        "quote": "text",
        "extractor_version": "1",
    }
    names = ["candidate", "accepted", "rejected", "retracted"]
    claims = [{**base, "claim_id": state, "value": state, "state": state} for state in names]
    repo.append(claims, as_reviewer=True)
    work(db)
    assert states(db) == {state: state for state in names}
    repo.reject("accepted", "on second thoughts")
    repo.append(claims, as_reviewer=True)
    assert states(db)["accepted"] == "rejected"


@pytest.mark.needs_age
def test_time_alone_brings_transitions_and_takes_edges_away(db, repo):
    predicates = {
        "CERTIFIED_BY": {"ttl_days": 365},
        "LIKES": {"half_life_days": 365, "min_score": 0.2},
        HQ: {"cardinality": "one"},
    }
    repo.set_vocabulary({"version": "1", "predicates": predicates})
    say(repo, ACME, "CERTIFIED_BY", "guild", observed_at="2021")
    say(repo, ACME, "LIKES", "tea", observed_at="2021")
    say(repo, ACME, HQ, "oslo", valid_from="2020", observed_at="2021")
    say(repo, ACME, HQ, "bern", valid_from="2024", observed_at="2021")

    def after(*date):
        report = work(db, clock=at(*date))
        edges = db.cypher("MATCH (:Entity)-[]->(o:Entity) RETURN o.id AS id")
        assert sorted(row["id"] for row in edges) == sorted(values(repo.facts(valid_at=utc(*date))))
        return sorted(row["id"] for row in edges), report.records["expire"]

    assert after(2021, 1, 2) == (["guild", "oslo", "tea"], 0)
    assert after(2021, 12, 31) == (["guild", "oslo", "tea"], 0)
    assert after(2022, 1, 1) == (["oslo", "tea"], 1)
    assert after(2023, 1, 1) == (["oslo", "tea"], 0)
    assert after(2023, 1, 2) == (["oslo"], 0)
    assert after(2024, 1, 1) == (["bern"], 1)
    rows = db.sql(
        "select v.object_id, t.status, t.seen_by, t.seen_at from ledger.transitions t"
        " join ledger.fact_versions v using (version_id) order by t.seen_at"
    )
    assert [tuple(row.values()) for row in rows] == [
        ("guild", "expired", "expire", utc(2022, 1, 1)),
        ("tea", "faded", "decay", utc(2023, 1, 2)),
        ("oslo", "overtaken", "expire", utc(2024, 1, 1)),
    ]
    assert work(db, clock=at(2050, 1, 1)).records == {}
