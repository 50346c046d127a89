"""Merges as dated, reversible decisions."""

import pytest

from ledger import ALL_SCOPES, InvalidInput, NotFound
from tests.support.common import ACME, HQ, dump, graph_contents, one_at_a_time, say, states, values, work

CORP = "org:acme-corp"


def triples(repo, **asked):
    return {(fact.subject_id, fact.predicate, fact.object_id) for fact in repo.facts(**asked)}


def assert_graph_equals_a_rebuild(db):
    work(db)
    kept = graph_contents(db)
    db.rebuild()
    work(db)
    assert graph_contents(db) == kept


def test_merge_add_and_undo(db, repo):
    one_at_a_time(repo)
    say(repo, ACME, HQ, "oslo", valid_from="2010")
    moved = say(repo, CORP, HQ, "bern", valid_from="2020")
    say(repo, "ada", "OWNS", ACME)
    say(repo, "ada", "OWNS", CORP, source="news")
    repo.record_event("e", source_id="ci", time="2024", payload=1, participants=[CORP])
    work(db)
    apart, before = triples(repo), repo.settle()

    assert repo.merge(CORP, into=ACME, reason="renamed") == ACME
    assert triples(repo) == {(ACME, HQ, "bern"), ("ada", "OWNS", ACME)}
    assert [fact.claim_ids for fact in repo.facts(CORP)] == [fact.claim_ids for fact in repo.facts(ACME)] == [[moved]]
    assert [fact.score for fact in repo.facts("ada")] == [0.96]
    assert [each.entity_id for each in repo.neighbours(CORP)] == ["bern", "ada"]
    assert db.sql(f"select object_id from ledger.facts where subject_id = '{ACME}'") == [{"object_id": "bern"}]
    assert db.sql(f"select merged_into from ledger.entities where entity_id = '{CORP}'") == [{"merged_into": ACME}]
    assert_graph_equals_a_rebuild(db)
    assert CORP not in repr(graph_contents(db))
    merged, during = triples(repo), repo.settle()

    say(repo, CORP, "MAKES", "anvils")
    work(db)
    assert repo.unmerge(CORP) == ACME
    assert triples(repo) == apart | {(CORP, "MAKES", "anvils")}
    assert (triples(repo, known_at=before), triples(repo, known_at=during)) == (apart, merged)
    assert_graph_equals_a_rebuild(db)
    assert [row["action"] for row in db.sql("select * from ledger.merges order by known_at")] == ["merge", "unmerge"]
    assert repo.verify().ok


def test_support_is_pooled_and_parted_again(db, repo):
    for subject, source in ((ACME, "a"), (CORP, "b")):
        repo.set_weight(source, 0.4)
        say(repo, subject, "MAKES", value="anvils", source=source)
    for change, state in ((lambda: repo.merge(CORP, ACME), "accepted"), (lambda: repo.unmerge(CORP), "candidate")):
        change()
        work(db)
        assert set(states(db).values()) == {state}


def test_an_entity_takes_what_was_merged_into_it_along(db, repo):
    for name in "abc":
        say(repo, name, "IS", value=name)
    work(db)
    repo.merge("a", "b")
    with pytest.raises(InvalidInput, match="already merged into 'b'"):
        repo.merge("a", "c")
    assert [repo.merge("b", "c"), repo.merge("c", "a")] == ["c", "c"]
    assert values(repo.facts("a")) == ["a", "b", "c"]
    with pytest.raises(InvalidInput, match="not merged into another"):
        repo.unmerge("c")
    repo.unmerge("b")
    assert [(fact.subject_id, fact.value) for fact in repo.facts()] == [("b", "a"), ("b", "b"), ("c", "c")]
    assert_graph_equals_a_rebuild(db)


def test_a_hidden_name_stays_hidden_after_a_merge(db, repo):
    everyone = db.repository("default", ALL_SCOPES)
    say(repo, "ada", "OWNS", "e1")
    everyone.add_entities(
        [{"entity_id": "e1", "name": "The mill"}, {"entity_id": "e2", "name": "Falcon", "policy_scope": ["deals"]}]
    )
    with pytest.raises(NotFound, match="no entity 'e2'"):
        repo.merge("e1", "e2")
    everyone.merge("e1", "e2")
    work(db)
    assert [(each.entity_id, each.name) for each in repo.neighbours("ada")] == [("e1", "The mill")]
    assert [each.name for each in everyone.neighbours("ada")] == ["Falcon"]
    assert "Falcon" not in repr(graph_contents(db, scopes=["default"]))


def test_erasing_the_only_mention_of_a_surviving_id_undoes_its_merges(db, repo, cluster, database):
    say(repo, "zyxwvut", "OWNS", "mill", document="leak")
    say(repo, ACME, "OWNS", "mill")
    repo.record_event("e", source_id="ci", time="2024", payload=1, participants=[ACME])
    repo.merge(ACME, "zyxwvut")
    work(db)
    repo.erase(document="leak")
    assert "zyxwvut" not in dump(cluster, database)
    assert (triples(repo), repo.verify().ok) == ({(ACME, "OWNS", "mill")}, True)
    assert_graph_equals_a_rebuild(db)
