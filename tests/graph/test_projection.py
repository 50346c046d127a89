"""Storing facts and writing graphs are two transactions. Nothing that comes between them may leave a graph wrong."""

import pytest

from tests.support.common import ACME, HQ, dump, graph_contents, one_at_a_time, say, values, work


@pytest.mark.long_but_first
@pytest.mark.parametrize("then", ["erase", "change", "merge", "rebuild", "nothing"])
def test_a_graph_that_is_behind_the_stored_facts_catches_up(db, repo, cluster, database, then):
    one_at_a_time(repo)
    say(repo, ACME, HQ, "qqoslo", valid_from="2000", document="first")
    work(db)
    say(repo, ACME, HQ, "bern", valid_from="2010")
    work(db, without=["graph"])
    assert [each.queue for each in db.queues()] == ["graph"]

    if then == "change":
        say(repo, ACME, HQ, "rome", valid_from="2020")
    elif then == "merge":
        say(repo, "org:acme-ltd", "OWNS", "mill")
        repo.merge(ACME, "org:acme-ltd")
    elif then == "erase":
        repo.erase(document="first")
        assert "qqoslo" not in dump(cluster, database)
    elif then == "rebuild":
        db.rebuild()
    work(db)
    edges = db.cypher(f"MATCH (:Entity)-[:{HQ}]->(place:Entity) RETURN place.id AS id")
    assert edges == [{"id": "rome" if then == "change" else "bern"}]
    kept_up = graph_contents(db)
    db.rebuild()
    work(db)
    assert graph_contents(db) == kept_up


def test_a_change_that_cannot_be_written_stops_neither_stored_facts_nor_an_erasure(db, repo, superuser):
    say(repo, ACME, HQ, "oslo")
    work(db)
    [(graph,)] = superuser.execute("select graph_name from ledger_data.audiences")
    superuser.execute(f'alter table {graph}."Entity" add check (false) not valid')
    say(repo, ACME, "OWNS", "mill", document="doomed")
    assert "graph" in db.work().failures[0]
    assert db.sql("select ledger_data.is_all_stored(now(), true) as stored") == [{"stored": True}]
    assert values(repo.facts(ACME)) == ["oslo", "mill"]
    repo.erase(document="doomed")
    db.retry()
    work(db)
    assert db.cypher("MATCH (:Entity)-[]->(n:Entity) RETURN n.id AS id") == [{"id": "oslo"}]


def test_each_new_scope_gets_its_audience_before_any_claim(db):
    for scope in "ab":
        db.repository("default", [scope]).add_entities([{"entity_id": scope}])
        work(db)
    assert db.cypher("MATCH (n) RETURN count(n) AS n") == [{"n": 0}]


@pytest.mark.long
def test_a_connection_outlives_dropping_a_graph(db, repo, superuser):
    """Behind a pooler, it would be somebody else's next transaction that failed."""
    superuser.execute("set ledger.tenant = 'default'; set ledger.scopes = '*'")
    for n in range(4):
        say(repo, ACME, "OWNS", f"mill {n}")
        work(db, only=["validate", "promote", "project"])
        with superuser.transaction():
            superuser.execute("select ledger_data.rebuild()")
        # Enough changes to the catalogue that every connection must forget all that it has cached.
        superuser.execute(
            "do $$ begin for n in 1..150 loop create temp table t (a text); drop table t; end loop; end $$"
        )
        assert superuser.execute("select 1").fetchone() == (1,)
    work(db)
    assert db.cypher("MATCH (:Entity)-[e]->(:Entity) RETURN count(e) AS n") == [{"n": 4}]
