"""What the workers derived from a retracted record is not served while they catch up."""

import pytest

from ledger import Busy
from tests.support.common import ACME, say, work

pytestmark = pytest.mark.citus


@pytest.mark.needs_age
def test_cypher_never_shows_a_retracted_fact(db, repo):
    def owned():
        return sorted(row["id"] for row in db.cypher("MATCH (:Entity)-[]->(o:Entity) RETURN o.id AS id"))

    for name in ("mill", "forge", "dock"):
        say(repo, ACME, "OWNS", name, document=name)
    work(db)
    repo.erase(document="dock")
    assert owned() == ["forge", "mill"]
    repo.retract(document="mill", reason="wrong")
    with pytest.raises(Busy, match="not caught up"):
        owned()
    work(db)
    assert owned() == ["forge"]
    repo.reinstate(document="mill", reason="right after all")
    assert owned() == ["forge"]


def test_a_retracted_name_raises_no_fact(db, repo):
    def relevance(query):
        return {fact.subject_id: fact.relevance for fact in repo.search(query).facts}

    for witness, name in (("w1", "Ingrid Solberg"), ("w2", "Pavel Novak")):
        say(repo, witness, "SAW", "fire")
        repo.add_document(f"naming-{witness}", "A list.", source_id="registry")
        repo.add_entities([{"entity_id": witness, "name": name, "source_document_id": f"naming-{witness}"}])
    work(db)
    seen = []
    named, other = relevance("Ingrid Solberg")["w1"], relevance("Pavel Novak")["w2"]
    repo.retract(document="naming-w1", reason="must not be named")
    for worker in ("validate", "promote", "project", "embed"):
        found = relevance("Ingrid Solberg")
        assert found["w1"] < named / 3, worker
        assert relevance("Pavel Novak")["w2"] == other, worker
        seen.append(found)
        work(db, only=[worker])
    work(db)
    assert seen == [relevance("Ingrid Solberg")] * 4
