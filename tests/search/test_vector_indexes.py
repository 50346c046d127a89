"""The HNSW index of each large set of vectors. Here a set is large from 30."""

import itertools
import random
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from benchmarks import recall
from ledger import ALL_SCOPES, Ledger
from ledger.db import halfvec
from ledger.models import embedding
from tests.support.common import ACME, MARKER, WordEmbedder, dump, work
from tests.support.processes import command, eventually, program

LARGE = 30
KINDS = ("passage", "claim", "name")
ROWS_READ = """
    select sum(seq_tup_read + coalesce(idx_tup_fetch, 0)) from pg_stat_xact_user_tables where schemaname = 'ledger_data'
"""


@pytest.fixture(autouse=True)
def _lower_the_threshold(superuser):
    superuser.execute(
        f"create or replace function ledger_data.large_set() returns integer language sql immutable as 'select {LARGE}'"
    )


def phrase(n):
    return " ".join(f"w{each}" for each in random.Random(n).sample(range(400), 4))


def add_passages(repo, numbers):
    for n in numbers:
        repo.add_document(f"doc{n}", phrase(n), source_id="registry")


def add_names(repo, numbers, kind="thing"):
    repo.add_entities({"entity_id": f"e{n}", "name": phrase(n), "type": kind} for n in numbers)


def add_all(repo, start=0, count=LARGE):
    numbers = range(start, start + count)
    add_passages(repo, numbers)
    add_names(repo, numbers)
    claims = [{"subject_id": ACME, "predicate": "SAW", "value": phrase(n), "pointer": ""} for n in numbers]
    repo.record_event(f"event{start}", source_id="registry", time="2024", payload=1, claims=claims)


def settle(db, *without):
    work(db, without=["resolve", "judge", "describe", "communities", *without])


def tables(superuser):
    return {
        name for (name,) in superuser.execute(r"select tablename from pg_tables where tablename ~ '^vector_index_\d'")
    }


def indexes(superuser):
    """The size of each, by kind and scopes, once it is shown to hold exactly its set's vectors and to be alone."""
    sizes, names = {}, set()
    for tenant, kind, model, no, scopes, _ in superuser.execute("table ledger_data.vector_indexes").fetchall():
        held = superuser.execute(f"select item_no, embedding::text from ledger_data.vector_index_{no}").fetchall()
        stored = "select item_no, embedding::text from ledger_data.stored_vectors(%s, %s, %s) where scopes = %s"
        assert sorted(held) == sorted(superuser.execute(stored, [tenant, model, kind, scopes]))
        sizes[kind, *scopes] = len(held)
        names.add(f"vector_index_{no}")
    assert tables(superuser) == names
    return sizes


def vector(text):
    return halfvec.as_text(embedding.embed(WordEmbedder(), [text])[0])


def nearest(superuser, kind, text, limit, scopes=("default",)):
    query = "select ledger_data.nearest(ledger_data.reading_for('default', %s), %s, 'words (64)', %s, null, %s)"
    with superuser.transaction():
        superuser.execute("set local enable_seqscan = off")
        return superuser.execute(query, [list(scopes), kind, vector(text), limit]).fetchone()[0]


def exact(superuser, kind, text, limit, scopes=("default",)):
    query = """
        select item_no from ledger_data.stored_vectors('default', 'words (64)', %s) where scopes <@ %s
        order by ledger_data.similarity(embedding, %s) desc, item_no limit %s
    """
    return [no for (no,) in superuser.execute(query, [kind, list(scopes), vector(text), limit])]


def assert_as_an_exact_scan(superuser, scopes=("default",)):
    for kind, limit in itertools.product(KINDS, (5, 35, 1280)):
        asked = (superuser, kind, phrase(3), limit, scopes)
        assert nearest(*asked) == exact(*asked) != []


@pytest.mark.core
def test_each_large_set_gets_its_own_index_and_searches_never_wait_for_it(db, repo, superuser):
    secret = db.repository("default", ["secret"])
    add_all(repo, count=LARGE - 1)
    add_all(secret, 100, 5)
    settle(db)
    assert indexes(superuser) == {}

    add_all(repo, 200, 1)
    settle(db, "index_vectors")
    assert_as_an_exact_scan(superuser)
    settle(db)
    assert indexes(superuser) == {(kind, "default"): LARGE for kind in KINDS}

    add_all(repo, 300, 10)
    add_all(secret, 400)
    add_all(db.repository("default", ["small"]), 500, 3)
    for without in (["index_vectors"], []):
        settle(db, *without)
        for scopes in (["default"], ["small"], ["default", "secret", "small"]):
            assert_as_an_exact_scan(superuser, scopes)
    assert sorted(indexes(superuser).values()) == [35] * 3 + [40] * 3
    assert repo.search(phrase(3), without=["keywords"]).passages[0].document_id == "doc3"
    assert repo.find_entities(phrase(3) + " w1")[0].entity_id == "e3"


@pytest.mark.core
def test_an_index_follows_changes_erasures_and_moves(db, superuser, tmp_path):
    repo, everyone = db.repository("default", ["default"]), db.repository("default", ALL_SCOPES)
    add_all(repo)
    (file := tmp_path / "long.txt").write_text("One sentence stands here. " * 20)
    repo.ingest(file, root=tmp_path, extract=False, chunk_size=120, chunk_overlap=0)
    repo.add_document("leak", "Mill", source_id="registry")
    repo.add_entities([{"entity_id": "mill", "name": "Mill", "source_document_id": "leak"}])
    settle(db)
    assert indexes(superuser)["name", "default"] == LARGE + 1

    repo.ingest(file, root=tmp_path, extract=False, chunk_size=2000, chunk_overlap=0)
    repo.add_document("doc1", phrase(1), source_id="registry", title="Another vector")
    settle(db)
    assert indexes(superuser)["passage", "default"] == LARGE + 2

    repo.erase(document="leak")
    everyone.move(document="doc2", policy_scope=["secret"], reason="a test")
    assert indexes(superuser) == {(kind, "default"): LARGE for kind in KINDS}
    repo.erase(document="event0")
    settle(db)
    assert indexes(superuser) == {("passage", "default"): LARGE, ("name", "default"): LARGE}


@pytest.mark.core
@pytest.mark.parametrize("what", ["scope", "tenant"])
def test_erasing_a_set_empties_its_index_at_once_and_drops_it_later(db, superuser, what):
    add_all(repo := db.repository("default", [MARKER]))
    settle(db)
    assert len(indexes(superuser)) == 3
    repo.erase(scope=MARKER) if what == "scope" else db.erase_tenant("default")
    for table in ("vector_indexes", *tables(superuser)):
        assert superuser.execute(f"table ledger_data.{table}").fetchall() == []
    settle(db)
    assert tables(superuser) == set()


@pytest.mark.core
def test_a_rebuild_and_a_new_embedder_make_the_indexes_anew(db, repo, superuser):
    add_all(repo)
    settle(db)
    sizes, first = indexes(superuser), tables(superuser)
    db.rebuild("default")
    settle(db)
    assert indexes(superuser) == sizes
    assert tables(superuser).isdisjoint(first)
    for dimensions, expected in ((4000, sizes), (4001, {})):
        with Ledger.connect(db.url, WordEmbedder(dimensions=dimensions)) as changed:
            settle(changed)
            assert indexes(superuser) == expected
            found = changed.repository("default", ["default"]).search(phrase(3), without=["keywords"])
            assert found.passages[0].document_id == "doc3"


def test_an_upgrade_indexes_the_vectors_that_are_there(db, repo, superuser):
    add_all(repo)
    settle(db)
    sizes = indexes(superuser)
    superuser.execute("delete from ledger_data.vector_indexes")
    superuser.execute("select ledger_data.drop_retired_indexes(); call ledger_data.enqueue_refill('vectors')")
    settle(db)
    assert indexes(superuser) == sizes


@pytest.mark.long
def test_a_dump_names_no_owner_of_an_index_and_restores_it(cluster, database, empty, db, superuser, tmp_path):
    add_all(db.repository(MARKER, [MARKER]))
    add_all(db.repository("default", ["default"]))
    settle(db)
    sizes, admin = indexes(superuser), cluster.url(empty, "postgres")
    assert MARKER in dump(cluster, database)
    program(cluster.server, "pg_dump", "--schema-only", f"--file={tmp_path}/s", cluster.url(database, "postgres"))
    assert MARKER not in (tmp_path / "s").read_text()
    only_ours = ("--schema=ledger", "--schema=ledger_data", "--extension=vector")
    program(cluster.server, "pg_dump", "-Fc", *only_ours, f"--file={tmp_path}/d", cluster.url(database, "postgres"))
    program(cluster.server, "pg_restore", "--single-transaction", f"--dbname={admin}", tmp_path / "d")
    command(admin, "migrate")
    [drift] = [line for line in command(admin, "doctor", code=1).splitlines() if " drift " in line]
    assert drift.endswith("Changed: function ledger_data.large_set()")
    with psycopg.connect(admin, autocommit=True) as restored:
        assert indexes(restored) == sizes
        assert_as_an_exact_scan(restored)


def test_a_search_in_an_old_snapshot_outlives_its_index(cluster, database, db, repo, superuser):
    add_all(repo)
    settle(db)
    with psycopg.connect(cluster.url(database, "postgres")) as reader:
        reader.execute("set transaction isolation level repeatable read; select 1")
        db.erase_tenant("default")
        settle(db)
        assert tables(superuser) == set()
        assert_as_an_exact_scan(reader)


def test_a_chunk_that_is_replaced_while_it_is_being_indexed_stays_out(cluster, database, db, repo, superuser):
    add_passages(repo, range(LARGE + 1))
    settle(db, "index_vectors")
    with ThreadPoolExecutor(1) as pool, psycopg.connect(cluster.url(database, "postgres")) as chunker:
        chunker.execute("set ledger.tenant = 'default'; set ledger.scopes = '*'")
        chunker.execute(
            "select ledger_data.store_chunks(jsonb_build_array(jsonb_build_array(record_no, 0, 2)), '{}', 'default')"
            " from ledger_data.revisions where document_id = 'doc1'"
        )
        filling = pool.submit(work, db, only=["index_vectors"])
        waiting = "select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'"
        eventually(lambda: filling.done() or superuser.execute(waiting).rowcount)
    filling.result()
    assert indexes(superuser) == {("passage", "default"): LARGE}


@pytest.mark.long
def test_finding_a_name_reads_no_more_among_five_times_as_many(db, repo, superuser):
    def rows_read(kind):
        superuser.execute("analyze")
        with superuser.transaction():
            superuser.execute("set local ledger.tenant = 'default'; set local ledger.scopes = '*'")
            [[common]] = superuser.execute(
                "select key from ledger_data.name_keys group by 1 order by count(*) desc limit 1"
            )
            [[before]] = superuser.execute(ROWS_READ)
            query = "select type from ledger_data.find_names('firm', %s::bigint[], 'words (64)', %s, %s, 50)"
            assert set(superuser.execute(query, [[common], vector("firm w1"), kind])) == {(kind or "firm",)}
            return superuser.execute(ROWS_READ).fetchone()[0] - before

    def add_firms(numbers):
        repo.add_entities({"entity_id": f"e{n}", "name": f"firm {phrase(n)}", "type": "firm"} for n in numbers)
        settle(db)
        return [rows_read(kind) for kind in (None, "rare")]

    add_names(repo, range(-3, 0), "rare")
    for few, many in zip(add_firms(range(400)), add_firms(range(400, 2000)), strict=True):
        assert many / few < 1.3
    questions = [phrase(n) for n in range(5000, 5020)]
    assert recall.at_ten(superuser.info.dsn, WordEmbedder(), questions, "name") >= 0.95


def test_withdrawn_names_crowd_out_no_others(db, repo):
    repo.add_document("old", "Names", source_id="registry")
    repo.add_entities({"entity_id": f"e{n}", "name": f"mill w{n}", "source_document_id": "old"} for n in range(250))
    repo.add_entities([{"entity_id": "kept", "name": "forge"}])
    settle(db)
    repo.retract(document="old", reason="wrong")
    assert [each.entity_id for each in repo.find_entities("mill")] == ["kept"]
