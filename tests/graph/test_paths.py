"""AGE finds paths in a copy of the graph that each connection keeps. A read must not depend on an earlier one's."""

from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
import sqlalchemy

from ledger import Ledger, Unavailable
from tests.support.common import WordEmbedder, say, work
from tests.support.processes import eventually

REACHED = "MATCH (:Entity {id: 'a'})-[:LINKS*1..2]->(e) RETURN e.id AS id ORDER BY e.id"
WAITING = "select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'"
READS = {
    "cypher": lambda db, **limit: db.cypher(REACHED, **limit),
    "template": lambda db, **limit: db.repository("default", ["default"]).query("reached", {}, **limit).rows,
}


@pytest.fixture
def chain(db, repo):
    repo.set_vocabulary({"version": "1", "predicates": {"LINKS": {}}})
    say(repo, "a", "LINKS", "b")
    say(repo, "b", "LINKS", "c", document="secret")
    say(repo, "c", "LINKS", "d")
    work(db)
    db.add_template("reached", REACHED, description="What a leads to.")


@pytest.mark.parametrize("read", READS.values(), ids=READS)
def test_a_connection_that_read_during_an_erasure_stops_returning_the_link(db, chain, superuser, read):
    engine = sqlalchemy.create_engine(
        "postgresql+psycopg://", creator=lambda: psycopg.connect(db.url), poolclass=sqlalchemy.NullPool
    )
    with Ledger.connect(db.url, WordEmbedder()) as reader, engine.connect() as older, engine.connect() as erasing:
        # AGE 1.5 looks only at the oldest and the newest transaction, so the erasure is put between two others.
        older.exec_driver_sql("select pg_current_xact_id()")
        db.repository("default", ["default"], connection=erasing).erase(document="secret")
        with engine.begin() as newer:
            newer.exec_driver_sql("select pg_current_xact_id()")
        # AGE 1.8 answers at once. 1.5 waits for the erasure, and then answers from before it.
        with ThreadPoolExecutor(1) as thread:
            during = thread.submit(read, reader)
            eventually(lambda: during.done() or superuser.execute(WAITING).rowcount)
            erasing.commit()
        assert during.result() == [{"id": "b"}, {"id": "c"}]
        assert read(reader) == [{"id": "b"}]


@pytest.mark.parametrize("read", READS.values(), ids=READS)
def test_a_query_that_timed_out_leaves_no_half_of_a_copy(db, chain, cluster, database, read):
    graph = db.status().audiences[0].graph_name
    with Ledger.connect(db.url, WordEmbedder()) as reader:
        with psycopg.connect(cluster.url(database, "postgres")) as holder:
            # The query itself does not name this table, so it is stopped while AGE copies the graph.
            # The strongest lock takes a transaction id, whose end would make AGE 1.5 drop its copy anyway.
            [(version,)] = holder.execute("select extversion from pg_extension where extname = 'age'")
            mode = "row exclusive" if version == "1.5.0" else "access exclusive"
            holder.execute(f'lock table {graph}."MENTIONS" in {mode} mode')
            with pytest.raises(Unavailable, match="timeout"):
                read(reader, timeout=0.5)
            holder.rollback()
        assert read(reader) == [{"id": "b"}, {"id": "c"}]


def test_a_vertex_is_found_by_its_id_through_an_index(db, repo, superuser):
    say(repo, "a", "LINKS", "b")
    work(db)
    superuser.execute("load 'age'; set search_path = ag_catalog; set enable_seqscan = off")
    graph = db.status().audiences[0].graph_name
    plan = superuser.execute(
        f"explain select * from cypher('{graph}', $$ MATCH (n:Entity) WHERE n.id = 'a' RETURN n $$) as (n agtype)"
    ).fetchall()
    assert "_id_property_Entity" in str(plan)
