"""A merge into a hub sends only what it changes through the workers."""

import pytest

from tests.support.common import link, say, states, work

pytestmark = pytest.mark.citus


@pytest.mark.parametrize("is_named", [False, True])
def test_each_merge_costs_the_workers_the_same(db, repo, is_named):
    link(repo, [*(("hub", f"spoke{n}") for n in range(50)), *((f"twin{n}", f"own{n}") for n in range(5))])
    if is_named:
        repo.add_entities({"entity_id": each, "name": each} for each in ["hub", *(f"twin{n}" for n in range(5))])
    work(db)
    for n in range(5):
        repo.merge(f"twin{n}", "hub")
        assert work(db).records["project"] == 2
    assert db.cypher("match (a:Entity {id: 'hub'})-[:RELATED]->() return count(*) as n") == [{"n": 55}]


def test_a_type_that_a_merge_brings_applies_to_the_hubs_claims(db, repo):
    repo.set_vocabulary({"version": "1", "predicates": {"OWNS": {"subject_types": ["org"]}}})
    claim = say(repo, "hub", "OWNS", "yard")
    repo.add_entities([{"entity_id": "twin", "type": "person"}])
    work(db)
    repo.merge("twin", "hub")
    work(db)
    assert states(db)[claim] == "rejected"


def test_a_verdict_that_a_merge_brings_binds_the_hubs_claim(db, repo):
    link(repo, [("twin", "yard")])
    [twins] = repo.claims_page().items
    repo.reject(twins.claim_id, "misread")
    cited = {"source_document_id": "links", "quote": "yard", "extractor_version": "test"}
    repo.append([{"subject_id": "hub", "predicate": "LINKS", "object_id": "yard", **cited}])
    work(db)
    assert len(repo.facts()) == 1
    repo.merge("twin", "hub")
    work(db)
    assert repo.facts() == []
