"""What a Python service needs: asyncio, its own transaction, logging, and a light import."""

import asyncio
import logging
import sys
import threading

import anyio
import psycopg
import pytest
from fastapi.testclient import TestClient
from ledger.examples import service
from sqlalchemy.ext.asyncio import AsyncSession, create_async_engine

from ledger import AsyncLedger, AsyncRepository, InvalidInput, NotFound, asynchronous
from tests.support.common import ACME, HQ, WordEmbedder, say, values, work, working
from tests.support.processes import finish, new_server, running

CLAIM = {"subject_id": ACME, "predicate": HQ, "value": "Oslo", "source_document_id": "a", "extractor_version": "1"}


def test_a_slow_call_does_not_block_the_event_loop(db):
    entered, may_go_on = threading.Event(), threading.Event()

    class Slow(WordEmbedder):
        def embed(self, texts):
            entered.set()
            assert may_go_on.wait(60)
            return super().embed(texts)

    async def main():
        async with await AsyncLedger.connect(db.url, Slow()) as ours:
            repo = ours.repository("default", ["default"])
            workers = asyncio.create_task(ours.work(until_idle=False, without=["embeddings"]))
            await repo.add_document("a", "Acme is in Oslo.", source_id="wiki")
            await repo.append([{**CLAIM, "quote": "Oslo"}])
            await repo.wait()
            slow = asyncio.create_task(repo.find_entities("Acme"))
            await asyncio.to_thread(entered.wait, 60)
            assert values(await repo.facts(ACME)) == ["Oslo"]
            with pytest.raises(NotFound):
                await repo.retract(document="none", reason="wrong")
            may_go_on.set()
            await slow
            workers.cancel()
            with pytest.raises(asyncio.CancelledError):
                await workers
        assert not any(each.name.startswith("ledger-worker") for each in threading.enumerate())

    asyncio.run(main())


@pytest.mark.parametrize("commits", [True, False])
def test_an_async_session_commits_or_rolls_back_the_claims(db, repo, commits):
    async def main():
        engine = create_async_engine(db.url.replace("postgresql:", "postgresql+psycopg:"))
        async with AsyncSession(engine) as session:
            joined = AsyncLedger(db).repository("default", ["default"], connection=session)
            await asyncio.gather(*(joined.add_document(name, "In Oslo.", source_id="wiki") for name in "abc"))
            with pytest.raises(NotFound):
                await joined.retract(document="none", reason="wrong")
            assert [each.status for each in await joined.append([{**CLAIM, "quote": "Oslo"}])] == ["created"]
            assert (len((await joined.claims_page()).items), repo.claims_page().items) == (1, [])
            with pytest.raises(InvalidInput, match="before it commits"):
                await joined.wait()
            with pytest.raises(InvalidInput, match="not AsyncSession"):
                db.repository("default", ["default"], connection=session)
            await (session.commit() if commits else session.rollback())
        await engine.dispose()

    asyncio.run(main())
    work(db)
    assert values(repo.facts()) == ["Oslo"] * commits


def async_engine(db):
    return create_async_engine(db.url.replace("postgresql:", "postgresql+psycopg:"))


def test_repositories_that_share_a_connection_take_turns(db):
    async def main():
        ours, engine = AsyncLedger(db), async_engine(db)
        with pytest.raises(InvalidInput, match="not been started"):
            await ours.repository("a", ["default"], connection=engine.connect()).facts()
        async with engine.begin() as connection, AsyncSession(connection) as session:
            joined = {"a": session, "b": session, "c": connection, "d": connection}
            repos = {name: ours.repository(name, ["default"], connection=each) for name, each in joined.items()}
            await asyncio.gather(*(each.add_document(name, "Text.", source_id="wiki") for name, each in repos.items()))
        await engine.dispose()

    asyncio.run(main())
    for tenant in "abcd":
        assert db.sql("select document_id from ledger.documents", tenant=tenant) == [{"document_id": tenant}]


def test_a_joined_call_that_is_cancelled_again_and_again_leaves_the_connection_alone(db):
    async def main():
        engine, loop, may_go_on = async_engine(db), asyncio.get_running_loop(), threading.Event()

        def documents():
            loop.call_soon_threadsafe(scope.cancel)
            loop.call_soon_threadsafe(loop.call_later, 0.05, may_go_on.set)
            assert may_go_on.wait(60)
            yield {"document_id": "a", "text": "Text.", "source_id": "wiki"}

        async with engine.connect() as connection:
            with anyio.CancelScope() as scope:
                await AsyncLedger(db).repository("a", ["default"], connection=connection).add_documents(documents())
            assert (scope.cancelled_caught, may_go_on.is_set()) == (True, True)
            await connection.rollback()
        await engine.dispose()

    asyncio.run(main())
    assert db.sql("select * from ledger.documents", tenant="a") == []


def test_waits_leave_the_threads_to_other_calls(db, repo):
    say(repo, ACME, HQ, "oslo")

    async def main():
        ours = AsyncLedger(db).repository("default", ["default"])
        waits = [asyncio.create_task(ours.wait(timeout=20)) for _ in range(65)]
        await asyncio.sleep(0)
        assert await ours.facts() == []
        assert not any(each.done() for each in waits)
        for each in waits:
            each.cancel()

    asyncio.run(main())


def test_workers_and_joined_calls_do_not_queue_behind_calls_that_may_wait_for_them(db):
    async def main():
        ours, engine, may_go_on = AsyncLedger(db), async_engine(db), threading.Event()
        stuck = [asynchronous._in_thread(lambda: may_go_on.wait(20)) for _ in range(64)]
        async with engine.begin() as connection:
            await ours.repository("a", ["default"], connection=connection).facts()
        await ours.work(only=["validate"])
        may_go_on.set()
        assert all(await asyncio.gather(*stuck))
        await engine.dispose()

    asyncio.run(main())


def test_closing_stops_the_workers(db):
    async def main():
        async with AsyncLedger(db) as ours:
            workers = asyncio.create_task(ours.work(until_idle=False, only=["validate"]))
            await ours.queues()
        assert (await asyncio.wait_for(workers, 20)).failures == []

    asyncio.run(main())


@pytest.mark.long
def test_the_example_service_runs_on_a_new_embedded_server_and_without_workers(tmp_path, monkeypatch):
    monkeypatch.setenv("LEDGER_HOME", str(tmp_path))
    monkeypatch.setitem(AsyncRepository.wait.__kwdefaults__, "timeout", 0)
    with new_server(tmp_path):
        with TestClient(service.app) as client:
            replies = [client.post("/orders", json={"order_id": "1", "customer": name}) for name in ("\0", "Ada")]
            assert [each.status_code for each in replies] == [422, 202]
        monkeypatch.setenv("LEDGER_URL", psycopg.conninfo.make_conninfo(service.app.state.db.sync.url, port=5432))
        with TestClient(service.app) as client:
            assert client.post("/orders", json={"order_id": "1", "customer": "Ada"}).status_code == 409


def test_the_example_service_writes_its_row_and_its_claim_together(cli, db, superuser):
    superuser.execute("grant create on schema public to public")
    with TestClient(service.app) as client, working(db):
        orders = [("1", "Ada"), ("2", "Bo"), ("1", "Cy"), ("3", " ")]
        replies = [client.post("/orders", json={"order_id": number, "customer": name}) for number, name in orders]
        assert [each.status_code for each in replies] == [201, 201, 409, 422]
        first = client.get("/facts", params={"limit": 1}).json()
        second = client.get("/facts", params={"after": first["next"]}).json()
    assert [each["value"] for each in first["items"] + second["items"]] == ["Ada", "Bo"]
    assert superuser.execute("select * from public.orders order by 1").fetchall() == orders[:2]
    assert [row["quote"] for row in db.sql("select quote from ledger.claims order by 1", tenant="shop")] == [
        '"Ada"',
        '"Bo"',
    ]


@pytest.mark.long
def test_the_public_fixtures_give_each_test_a_ledger_of_its_own(tmp_path):
    (tmp_path / "conftest.py").write_text('pytest_plugins = ["ledger.testing"]')
    (tmp_path / "test_theirs.py").write_text("""
import os, psycopg, pytest
from ledger import Ledger

@pytest.mark.parametrize("run", [1, 2])
def test_it(ledger_db, ledger_repo, run):
    assert (ledger_db.tenants(), os.environ.get("LEDGER_MODEL")) == ([], None)
    with Ledger.connect() as own:
        own.repository("default", ["default"]).add_document("a", "Acme makes anvils.", source_id="wiki")
    ledger_db.work()
    assert ledger_repo.search("anvils").passages

def test_with_workers(ledger_url, ledger_workers):
    with psycopg.connect(ledger_url) as connection:
        connection.execute("create schema shop; create table shop.orders (); create table public.customers ()")
    with Ledger.connect() as own:
        repo = own.repository("default", ["default"])
        repo.add_document("a", "Acme makes anvils.", source_id="wiki")
        repo.wait("vectors")
        assert repo.search("anvils", without=["keywords"]).passages
""")
    real = {"LEDGER_URL": "postgresql:///real?host=" + str(tmp_path), "LEDGER_MODEL": "real"}
    with running(sys.executable, "-m", "pytest", "-q", "--rootdir", tmp_path, tmp_path, **real) as process:
        assert "3 passed" in finish(process)


def test_the_library_logs_and_prints_nothing(db, repo, caplog, capsys):
    with caplog.at_level(logging.DEBUG, "ledger"):
        say(repo, ACME, HQ, "qqmarker")
        work(db)
    assert any(each.startswith("promote handled 1 record(s) of tenant default") for each in caplog.messages)
    assert "qqmarker" not in caplog.text
    assert (capsys.readouterr(), logging.getLogger("ledger").handlers) == (("", ""), [])
