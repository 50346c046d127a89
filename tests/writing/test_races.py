"""Writes, workers and erasures that overlap, as scripted steps."""

import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
import sqlalchemy

from ledger import ALL_SCOPES, Ledger
from tests.support.common import ACME, HQ, MARKER, WordEmbedder, dump, graph_contents, say, states, work
from tests.support.events import report


@pytest.fixture
def connection(cluster, database):
    engine = sqlalchemy.create_engine("postgresql+psycopg://", creator=lambda: psycopg.connect(cluster.url(database)))
    with engine.connect() as connection:
        yield connection
    engine.dispose()


def beside(connection, superuser, action):
    """Starts the action, and commits the open transaction once the action is waiting for it, or has ended."""
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(action)
        while not future.done() and not superuser.execute("select from pg_locks where not granted").rowcount:
            threading.Event().wait(0.01)
        connection.commit()
        return future.result()


@pytest.mark.parametrize(
    "write",
    [
        lambda repo: repo.add_document("leak", MARKER, source_id="s", title=MARKER),
        lambda repo: repo.add_document("leak", f"{MARKER} again", source_id="s"),
        lambda repo: repo.add_entities([{"entity_id": "x", "name": MARKER, "source_document_id": "leak"}]),
        lambda repo: repo.append(
            [
                {
                    "subject_id": MARKER,
                    "predicate": "P",
                    "value": 1,
                    "source_document_id": "leak",
                    "quote": MARKER,
                    "extractor_version": "1",
                }
            ]
        ),
    ],
    ids=["title", "revision", "name", "claim"],
)
def test_an_erasure_takes_a_write_that_is_under_way(db, repo, connection, superuser, cluster, database, write):
    repo.add_document("leak", MARKER, source_id="s")
    write(db.repository("default", ["default"], connection=connection))
    beside(connection, superuser, lambda: repo.erase(document="leak"))
    assert MARKER not in dump(cluster, database)
    work(db)
    assert repo.verify().ok


@pytest.mark.parametrize(("scope", "left"), [("default", []), ("new", ["accepted"])])
def test_a_write_beside_a_tenants_erasure_is_erased_or_whole(db, repo, connection, superuser, scope, left):
    say(repo, ACME, HQ, "oslo")
    say(db.repository("default", [scope], connection=connection), ACME, HQ, "bern")
    beside(connection, superuser, lambda: db.erase_tenant("default"))
    work(db)
    assert list(states(db).values()) == left
    assert superuser.execute("select from ledger_data.claims").rowcount == len(left)


def test_an_error_does_not_bring_back_what_was_erased_during_its_job(repo, cluster, database):
    def embed(texts):
        repo.erase(document="leak")
        raise ValueError(f"cannot embed {texts}")

    report(repo, ACME, HQ, MARKER, event="leak")
    embedder = WordEmbedder()
    embedder.embed = embed
    with Ledger.connect(cluster.url(database), embedder) as db:
        assert db.work(only=["validate", "promote", "project", "embed"]).failures
    assert MARKER not in dump(cluster, database)


def test_a_new_vocabulary_reaches_claims_whose_entry_is_partly_validated(db, repo, superuser):
    claims = [{"subject_id": ACME, "predicate": "P", "value": n, "pointer": ""} for n in range(5001)]
    repo.record_event("e", source_id="s", time="2024", payload=1, claims=claims)
    superuser.execute("update ledger_data.jobs set queue = 'held' where queue = 'validate' and size = 1")
    work(db, only=["validate", "promote"])
    superuser.execute("update ledger_data.jobs set queue = 'validate', job_no = 1e9, attempts = 1 where queue = 'held'")
    repo.set_vocabulary({"version": "1", "predicates": {}}, mode="replace")
    work(db, only=["validate", "promote"])
    assert set(states(db).values()) == {"rejected"}


@pytest.mark.long
def test_a_new_scope_does_not_project_the_tenant_again(db):
    repo = db.repository("default", ALL_SCOPES)
    for n in range(20):
        say(repo, ACME, "OWNS", f"mill-{n}", scopes=["ab"[n % 2]])
    work(db)
    say(repo, ACME, "OWNS", "forge", scopes=["c"])
    assert work(db).records["project"] <= 2
    kept = graph_contents(db)
    db.rebuild()
    work(db)
    assert graph_contents(db) == kept


def test_statistics_taken_during_a_load_do_not_pass_the_claims_off_as_none(db, repo, connection, superuser):
    """With them, each claim's lookups would scan all the others."""
    repo.add_document("doc", "text", source_id="s")
    base = {"predicate": "P", "value": 1, "source_document_id": "doc", "quote": "text", "extractor_version": "1"}
    joined = db.repository("default", ["default"], connection=connection)
    for batch in range(4):
        joined.append({**base, "subject_id": f"{batch}-{n}"} for n in range(100))
    superuser.execute("analyze ledger_data.claims")
    connection.commit()
    work(db, only=["validate"])
    assert superuser.execute(
        "select reltuples from pg_class where oid = 'ledger_data.claims'::regclass"
    ).fetchone() == (400,)
