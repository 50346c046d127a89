"""Storing facts and writing graphs are two transactions. Nothing that comes between them may leave a graph wrong."""

import pytest
from ledger.workers.project import Project
from ledger.workers.refreshing import RefreshingWorker

from tests.support.common import ACME, HQ, dump, graph_contents, one_at_a_time, say, work


def die_before_the_graph(db, monkeypatch):
    """The job is then gone, so only what it left in the database can mend the graph."""

    def run(worker, job):
        assert worker._store_facts(job)
        with job.finishing():
            pass

    with monkeypatch.context() as patch:
        patch.setattr(RefreshingWorker, "run", run)
        patch.setattr(Project, "schedule", lambda worker: None)
        work(db, only=["validate", "promote", "project"])


@pytest.mark.parametrize("then", ["change", "merge", "erase", "rebuild", "nothing"])
def test_the_next_writer_finishes_a_dead_workers_graph(db, repo, cluster, database, superuser, monkeypatch, then):
    one_at_a_time(repo)
    say(repo, ACME, HQ, "qqoslo", valid_from="2000", document="first")
    work(db)
    say(repo, ACME, HQ, "bern", valid_from="2010")
    die_before_the_graph(db, monkeypatch)
    assert superuser.execute("select count(*) from ledger_data.graph_changes").fetchone() == (1,)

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


def test_a_change_that_cannot_be_written_does_not_stop_an_erasure(db, repo, superuser):
    say(repo, ACME, HQ, "oslo")
    work(db)
    [(graph,)] = superuser.execute("select graph_name from ledger_data.audiences")
    superuser.execute(f'alter table {graph}."Entity" add check (false) not valid')
    say(repo, ACME, "OWNS", "mill", document="doomed")
    assert "project" in db.work().failures[0]
    repo.erase(document="doomed")
    db.retry()
    work(db)
    assert db.cypher("MATCH (:Entity)-[]->(n:Entity) RETURN n.id AS id") == [{"id": "oslo"}]


def test_each_new_scope_gets_its_audience_before_any_claim(db):
    for scope in "ab":
        db.repository("default", [scope]).add_entities([{"entity_id": scope}])
        work(db)
    assert db.cypher("MATCH (n) RETURN count(n) AS n") == [{"n": 0}]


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
