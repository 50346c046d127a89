"""A note with its facts and names."""

import pytest

from ledger import InvalidInput, Unavailable
from ledger.jobs.workers import FACT_WORKERS
from ledger.writing import claims
from tests.support.common import work

pytestmark = pytest.mark.citus

ANN = [{"entity_id": "ann", "name": "Ann Lee"}]


def said(predicate, value, **more):
    return {"subject_id": "ann", "predicate": predicate, "object_id": value, **more}


def test_a_note_is_stored_whole_or_not_at_all(db, repo, monkeypatch):
    agent, job = db.repository("default", ["default"], actor="helper"), said("WORKS_AT", "acme")
    for field, facts, entities in [
        ("facts.1.quote", [job, job | {"quote": "left Acme"}], ANN),
        ("facts.0.object_id", [job | {"value": 1}], ANN),
        ("entities.1.entity_id", [job], [*ANN, {"entity_id": "ann", "name": "Anne"}]),
    ]:
        with pytest.raises(InvalidInput, match="Nothing was stored") as refusal:
            agent.remember("Ann works at Acme.", facts, entities)
        assert refusal.value.field == field
    with pytest.raises(InvalidInput, match="source_id: it is required"):
        repo.remember("Ann works at Acme.")

    def fail(*_):
        raise Unavailable("The database has gone.")

    with monkeypatch.context() as patch:
        patch.setattr(claims, "write", fail)
        with pytest.raises(Unavailable):
            agent.remember("Ann works at Acme.", [job], ANN)
    repo.settle()
    assert (repo.feed(), db.queues()) == ([], [])

    stored = agent.remember("Ann works at Acme.", [job], ANN)
    assert (stored.unnamed, stored.is_ready, stored.is_extracted) == (["acme"], False, False)
    [claim] = repo.claims_page(document=stored.document_id).items
    assert ([claim.claim_id], claim.source_id, claim.quote) == (stored.claim_ids, "helper", "Ann works at Acme.")
    assert len({each.known_at for each in repo.feed()}) == 1


def test_a_new_value_ends_the_old_where_the_first_word_said_one(db, repo):
    one = {"cardinality": "one"}
    first = [said("WORKS_AT", "acme", **one), said("LIKES", "tea"), said("OWNS", "car", cardinality="many")]
    # Two values at once refute the word.
    first += [said("SPEAKS", each, **one) for each in ("dutch", "thai")]
    repo.remember("What is known of Ann.", first, source_id="helper")
    later = [said("WORKS_AT", "bolt"), said("LIKES", "jam", **one), said("OWNS", "van", **one)]
    repo.remember("Ann now works at Bolt, likes jam and owns a van.", later, source_id="helper")
    work(db, only=FACT_WORKERS)
    assert {each.object_id for each in repo.facts("ann")} == {"bolt", "tea", "jam", "car", "van", "dutch", "thai"}
    assert [each.status for each in repo.history("ann", "WORKS_AT")] == ["overtaken", "current"]
    assert {each.predicate: each.coined_by for each in repo.predicates()}["WORKS_AT"] == "agent"
