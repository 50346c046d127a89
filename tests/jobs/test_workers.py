"""Workers that run together, stop, die, lose their leases and meet jobs that cannot be done."""

import itertools
import json
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psycopg
import pytest
import sqlalchemy
from ledger.workers.embed import Embed

from ledger import ALL_SCOPES, Ledger, PermissionDenied
from ledger.embedded import databases
from ledger.jobs import runner
from ledger.jobs.workers import Job, Worker
from ledger.settings import Settings
from tests.support.common import (
    ACME,
    HQ,
    WordEmbedder,
    graph_contents,
    one_at_a_time,
    say,
    states,
    values,
    work,
    working,
)
from tests.support.events import report
from tests.support.processes import PATIENCE, eventually, finish, ledger_process, new_server

MAX_ATTEMPTS = 8
BEFORE_EMBEDDING = ["validate", "promote", "project", "chunker", "index", "communities"]


def add_claims(db, tenant, batch, count=40):
    """One job's worth, with rival values for the facts of other batches."""
    repo = db.repository(tenant, [["default"], ["research"]][batch % 2])
    repo.add_document(f"doc-{batch}", "x" * count, source_id=f"source-{batch % 3}", published_at="2024-01-01")
    cited = {"source_document_id": f"doc-{batch}", "extractor_version": "test"}
    outcomes = repo.append(
        {
            "subject_id": f"org:{n % 25}",
            "predicate": HQ if n % 2 else "SUPPLIES",
            "object_id": f"place:{(n + batch) % 7}",
            "source_span": {"start": n, "end": n + 1},
            **cited,
        }
        for n in range(count)
    )
    assert {each.status for each in outcomes} == {"created"}


def graphs(db, tenant="default"):
    return {tuple(each.scopes): graph_contents(db, tenant, each.scopes) for each in db.status(tenant).audiences}


def assert_graphs_equal_a_rebuild(db, tenant="default"):
    kept_up = graphs(db, tenant)
    assert kept_up
    assert all(kept_up.values())
    db.rebuild(tenant)
    work(db, only=BEFORE_EMBEDDING)
    assert graphs(db, tenant) == kept_up


def vectors(superuser, tenant="default", kind="claim"):
    query = (
        "select item_no, embedding::text from ledger_data.embedders e,"
        " ledger_data.stored_vectors(e.tenant_id, e.model, %s) where e.tenant_id = %s order by 1"
    )
    return superuser.execute(query, [kind, tenant]).fetchall()


def skip_waits(superuser):
    """Ends every back-off and lease."""
    superuser.execute("update ledger_data.jobs set run_after = '-infinity'")


def attempts(superuser):
    return [count for (count,) in superuser.execute("select attempts from ledger_data.jobs")]


class Endpoint(BaseHTTPRequestHandler):
    """An embedding server whose `before_reply` lets a test act while a worker has a job in hand."""

    def do_POST(self):
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        if self.server.before_reply(texts) == "no reply":
            return
        data = [{"index": n, "embedding": list(vector)} for n, vector in enumerate(WordEmbedder().embed(texts))]
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"data": data}).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def endpoint(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Endpoint) as server:
        server.before_reply = lambda texts: None
        monkeypatch.setenv("LEDGER_EMBEDDING_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("LEDGER_EMBEDDING_MODEL", "words")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        yield server
        server.shutdown()


@pytest.mark.long
def test_several_workers_do_each_job_once(db, superuser, monkeypatch):
    monkeypatch.setattr(Worker, "batch_size", 40)
    for tenant in ("a", "b"):
        one_at_a_time(db.repository(tenant, ALL_SCOPES))
    work(db)
    for batch in range(6):
        add_claims(db, "a", batch)
        add_claims(db, "b", batch)

    with ThreadPoolExecutor(4) as pool:
        reports = list(pool.map(lambda _: work(db), range(4)))

    assert sum(each.records["validate"] for each in reports) == 480
    assert sum(bool(each.records) for each in reports) > 1
    assert db.queues() == []
    for tenant in ("a", "b"):
        assert list(states(db, tenant).values()) == ["accepted"] * 240
        assert len(db.sql("select 1 from ledger.decisions where state = 'accepted'", tenant=tenant)) == 240
        kept_up = vectors(superuser, tenant, "passage")
        assert_graphs_equal_a_rebuild(db, tenant)
        work(db)
        assert vectors(superuser, tenant, "passage") == kept_up != []


@pytest.mark.long
def test_four_workers_project_a_new_tenant_and_one_is_killed(db, cluster, database, superuser):
    """Case 20."""
    one_at_a_time(db.repository("default", ALL_SCOPES))
    for batch in range(8):
        add_claims(db, "default", batch)
        work(db, only=["validate", "promote", "chunker", "index"])
    # Jobs that have been tried are not merged, so there are enough to go round.
    superuser.execute("update ledger_data.jobs set attempts = 1")
    assert graphs(db) == {}

    def names(condition):
        query = "select application_name from pg_stat_activity where application_name like 'worker %' and "
        return {name for (name,) in superuser.execute(query + condition)}

    with ExitStack() as stack:
        # Holds whichever worker goes first after it has made the graphs, and before it has filled them.
        obstacle = stack.enter_context(psycopg.connect(cluster.url(database, "postgres")))
        obstacle.execute("lock ledger_data.transitions in share mode")
        workers = {
            name: stack.enter_context(ledger_process(db.url, "work", "--until-idle", "--only=project", PGAPPNAME=name))
            for name in (f"worker {n}" for n in range(4))
        }
        eventually(lambda: len(names("true")) == 4)
        victim = workers.pop(eventually(lambda: names("wait_event = 'relation'")).pop())
        victim.kill()
        finish(victim, -signal.SIGKILL)
        obstacle.rollback()
        for worker in workers.values():
            finish(worker)

    assert db.queues() == []
    schemas = superuser.execute("select count(*) from pg_namespace where nspname like 'ledger_graph_%'").fetchone()
    assert schemas == (3,)
    assert_graphs_equal_a_rebuild(db)


@pytest.mark.long_but_first
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_stops_work_after_the_job_in_hand(db, superuser, endpoint, number):
    for tenant in ("a", "b"):
        report(db.repository(tenant, ["default"]), ACME, HQ, "place:london")
    work(db, only=BEFORE_EMBEDDING)  # So that both have a job waiting when the first is taken.

    with ledger_process(db.url, "work") as worker:
        endpoint.before_reply = lambda texts: worker.send_signal(number)
        assert "Stopped." in finish(worker)

    assert sorted(len(vectors(superuser, tenant)) for tenant in "ab") == [0, 1]
    assert set(attempts(superuser)) == {0}
    endpoint.before_reply = lambda texts: None
    with Ledger.connect(db.url) as same_model:
        work(same_model)
    assert [len(vectors(superuser, tenant)) for tenant in "ab"] == [1, 1]
    assert db.queues() == []


def test_an_idle_worker_stops_on_sigterm(db, repo):
    claim = say(repo, ACME, HQ, "place:london")
    with ledger_process(db.url, "work", "--only=validate", "--only=promote") as worker:
        eventually(lambda: states(db) == {claim: "accepted"})
        worker.terminate()
        assert "Stopped." in finish(worker)


def test_a_signal_handler_may_set_the_stop_event(db):
    class Stop(threading.Event):
        def wait(self, timeout=None):
            raise AssertionError("Event.wait takes a lock, on which a handler's set() in the same thread would hang")

    stop = Stop()
    timer = threading.Timer(1, stop.set)
    timer.start()
    try:
        db.work(until_idle=False, stop=stop)
    finally:
        timer.cancel()


@pytest.mark.long
def test_a_worker_outlives_the_server(tmp_path, endpoint):
    def crash():
        os.kill(server.pid, signal.SIGKILL)
        eventually(lambda: server.pid is None)

    with (
        new_server(tmp_path) as server,
        closing(databases.connect_embedded(Settings(home=tmp_path))) as migrated,
        Ledger.connect(migrated.url, WordEmbedder()) as db,
        ledger_process(db.url, "work") as worker,
    ):
        repo = db.repository("default", ["default"])
        say(repo, ACME, "SUPPLIES", "org:first")
        eventually(lambda: len(repo.facts()) == 1 and not db.queues())
        for count, outage in enumerate([server.stop, crash], start=2):
            outage()
            assert any("Trying again" in line for line in worker.stderr)
            server.start()
            say(repo, ACME, "SUPPLIES", f"org:{count}")
            eventually(lambda count=count: len(repo.facts()) == count and not db.queues())
        worker.terminate()
        finish(worker)


class PickyEmbedder(WordEmbedder):
    is_mended = False
    refusals = 0

    def embed(self, texts):
        if not self.is_mended and any("poison" in text for text in texts):
            self.refusals += 1
            raise RuntimeError("no vector for \0 that \ud800 text")
        return super().embed(texts)


def test_a_job_that_raises_gives_up_and_can_be_retried(cluster, database, superuser, cli):
    embedder = PickyEmbedder()
    with Ledger.connect(cluster.url(database), embedder) as db:
        sick, well = (db.repository(tenant, ["default"]) for tenant in ("sick", "well"))
        report(sick, ACME, "SELLS", value="poison")
        report(well, ACME, "SELLS", value="bread")
        [failure] = db.work().failures
        assert "in tenant sick: RuntimeError: no vector" in failure
        assert "is failing, and will try again" in cli("status", code=1).output

        for _ in range(MAX_ATTEMPTS + 2):
            skip_waits(superuser)
            db.work()
        given_up = embedder.refusals
        assert given_up == MAX_ATTEMPTS * len(attempts(superuser))
        assert "in tenant sick gave up" in cli("status", code=1).output
        assert "sick gave up" not in cli("status", "--tenant=well").output

        report(sick, "org:other", "SELLS", value="cake")
        assert len(db.work().failures) == 1
        assert embedder.refusals == given_up
        assert values(sick.facts()) == ["poison", "cake"]
        assert db.cypher("match (f:Fact) return count(f) as n", tenant="sick") == [{"n": 2}]
        assert values(sick.search("sells", without=["keywords", "facts"]).facts) == ["cake", "poison"]
        assert values(well.search("sells").facts) == ["bread"]

        embedder.is_mended = True
        assert cli("retry", "--json").rows[0]["retried"] > 0
        work(db)
        assert values(sick.search("poison", 1, without=["keywords", "facts"]).facts) == ["poison"]
        assert "Healthy." in cli("status").output


def test_a_failed_job_waits_longer_each_time(cluster, database, superuser):
    with Ledger.connect(cluster.url(database), PickyEmbedder()) as db:
        say(db.repository("default", ["default"]), ACME, "SELLS", value="poison")
        db.work()
        for _ in range(MAX_ATTEMPTS - 2):
            skip_waits(superuser)
            db.work()
    assert superuser.execute("select min(run_after) > now() + '1 minute' from ledger_data.jobs").fetchone() == (True,)


@pytest.mark.long
def test_a_job_that_kills_its_worker_gives_up_and_can_be_retried(db, superuser, endpoint, cli):
    report(db.repository("sick", ["default"]), ACME, "SELLS", value="poison")
    report(db.repository("well", ["default"]), ACME, "SELLS", value="bread")
    work(db, only=BEFORE_EMBEDDING)

    def kill_on_poison(texts):
        if any("poison" in text for text in texts):
            worker.kill()
            return "no reply"
        return None

    endpoint.before_reply = kill_on_poison
    for attempt in (1, 2, MAX_ATTEMPTS):
        if attempt == MAX_ATTEMPTS:  # The deaths between would show nothing new, and each takes a process.
            superuser.execute("update ledger_data.jobs set attempts = %s where tenant_id = 'sick'", [attempt - 1])
        with ledger_process(db.url, "work", "--until-idle") as worker:
            finish(worker, -signal.SIGKILL)
        assert max(attempts(superuser)) == attempt
        skip_waits(superuser)
    with ledger_process(db.url, "work", "--until-idle") as worker:
        assert "in tenant sick: Its worker stopped without a word" in finish(worker, 1)

    assert "in tenant sick gave up on 1 job" in cli("status", code=1).output
    assert values(db.repository("sick", ["default"]).facts()) == ["poison"]
    assert (len(vectors(superuser, "sick")), len(vectors(superuser, "well"))) == (0, 1)

    endpoint.before_reply = lambda texts: None
    assert cli("retry", "--json").rows == [{"retried": 1}]
    cli("work", "--until-idle")
    assert len(vectors(superuser, "sick")) == 1
    cli("status")


@pytest.mark.parametrize("late_worker_fails", [False, True])
def test_a_worker_that_lost_its_lease_writes_nothing(db, repo, superuser, monkeypatch, late_worker_fails):
    # As when a worker is frozen, or cut off from the database.
    monkeypatch.setattr(Job, "renew", lambda job: None)

    class Held(WordEmbedder):
        def __init__(self, sign):
            super().__init__()
            self.sign, self.has_job, self.may_go = sign, threading.Event(), threading.Event()
            self.stop = threading.Event()

        def embed(self, texts):
            self.stop.set()
            self.has_job.set()
            assert self.may_go.wait(PATIENCE)
            if self.sign < 0 and late_worker_fails:
                raise RuntimeError("too late")
            return [[self.sign] * self.dimensions for _ in texts]

        def work(self):
            with Ledger.connect(db.url, self) as own:
                return own.work(only=["embed"], stop=self.stop)

    report(repo, ACME, HQ, "place:london")
    work(db, only=BEFORE_EMBEDDING)
    late, heir = Held(-1), Held(1)
    with ThreadPoolExecutor(2) as pool:
        late_report = pool.submit(late.work)
        assert late.has_job.wait(PATIENCE)
        skip_waits(superuser)
        heir_report = pool.submit(heir.work)
        assert heir.has_job.wait(PATIENCE)
        leased = superuser.execute("select j::text from ledger_data.jobs j order by 1").fetchall()

        late.may_go.set()
        late_records = late_report.result().records
        after_late = (
            vectors(superuser),
            superuser.execute("select j::text from ledger_data.jobs j order by 1").fetchall(),
        )
        heir.may_go.set()

    assert (late_records, after_late) == ({}, ([], leased))
    assert heir_report.result().records == {"embed": 1}
    assert vectors(superuser)[0][1].startswith("[0.125,0.125,")


@contextmanager
def open_transaction(db):
    engine = sqlalchemy.create_engine("postgresql+psycopg://", creator=lambda: psycopg.connect(db.url))
    try:
        with engine.begin() as connection:
            yield connection
    finally:
        engine.dispose()


def reweigh(db, connection):
    db.repository("locked", ALL_SCOPES, connection=connection).set_weight("registry", 0.9)


def erase(db, connection):
    db.repository("locked", ALL_SCOPES, connection=connection).erase(document="spare")


def seal(db, connection):
    connection.exec_driver_sql("select set_config('ledger.tenant', 'locked', true)")
    connection.exec_driver_sql("select ledger_data.seal()")


@pytest.mark.long_but_first
@pytest.mark.parametrize("hold", [reweigh, erase, seal])
def test_a_tenant_locked_by_an_open_transaction_stalls_no_other(db, superuser, hold, monkeypatch):
    monkeypatch.setattr(runner, "SECONDS_TO_AVOID_BUSY", 1)
    locked, other = (db.repository(tenant, ["default"]) for tenant in ("locked", "other"))
    say(locked, ACME, "SELLS", value="soup", document="spare")
    # So the tenant has a graph but no embedder yet, a job in waiting, and records that are not sealed.
    work(db, only=BEFORE_EMBEDDING)
    with open_transaction(db) as connection:
        say(db.repository("locked", ["default"], connection=connection), ACME, "SELLS", value="cake")

    with ExitStack() as stack, open_transaction(db) as connection:
        hold(db, connection)
        stack.enter_context(working(db))
        for count in (1, 2):
            report(other, ACME, "SELLS", value=f"bread {count}")
            eventually(lambda count=count: len(vectors(superuser, "other")) == count)
        work(db, tenant="other")
        assert all(not (each.failing_jobs or each.failed_jobs) for each in db.queues())

    work(db)
    assert "cake" in values(locked.search("cake").facts)
    assert locked.verify().ok


def test_a_locked_tenant_is_not_waited_for_before_each_job_of_another(db, superuser, monkeypatch):
    monkeypatch.setattr(Worker, "batch_size", 1)
    monkeypatch.setattr(runner, "SECONDS_TO_AVOID_BUSY", PATIENCE)
    say(db.repository("locked", ["default"]), ACME, "SELLS", value="soup")
    for batch in range(10):
        add_claims(db, "other", batch, count=1)
    releases = []
    release = Job.release
    monkeypatch.setattr(Job, "release", lambda job, error: (releases.append(len(waiting())), release(job, error)))

    def waiting():
        return [each for each in db.queues() if (each.tenant_id, each.queue) == ("other", "validate")]

    with ExitStack() as stack, open_transaction(db) as connection:
        reweigh(db, connection)
        stack.enter_context(working(db, only=["validate"]))
        eventually(lambda: not waiting())
    assert sum(releases) == 1


def test_work_is_not_idle_while_a_lock_keeps_it_from_scheduling(db, superuser):
    locked = db.repository("locked", ["default"])
    report(locked, ACME, "SELLS", value="soup", event="spare")
    report(locked, ACME, "SELLS", value="cake")
    work(db, only=BEFORE_EMBEDDING)
    waiting = "select query_start from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'"
    waits = set()

    with ThreadPoolExecutor(1) as pool, open_transaction(db) as connection:
        erase(db, connection)
        outcome = pool.submit(work, db)
        eventually(lambda: waits.update(superuser.execute(waiting)) or len(waits) > 3 or outcome.done())
        assert not outcome.done()
    outcome.result()
    assert len(vectors(superuser, "locked")) == 1


def test_work_is_not_idle_before_scheduling_what_another_worker_has_just_finished(db, repo, superuser, monkeypatch):
    report(repo, ACME, HQ, "place:london")
    work(db, only=["validate", "promote", "chunker"])
    superuser.execute("update ledger_data.jobs set leased_at = now(), run_after = 'infinity'")
    schedule, calls = Embed.schedule, itertools.count(1)

    def schedule_then_let_the_other_finish(worker):
        schedule(worker)
        if next(calls) == 2:
            skip_waits(superuser)
            work(db, only=["project"])

    monkeypatch.setattr(Embed, "schedule", schedule_then_let_the_other_finish)
    work(db)
    assert len(vectors(superuser)) == 1


def test_work_for_one_tenant_queues_nothing_for_another(db):
    for tenant in ("a", "b"):
        report(db.repository(tenant, ["default"]), ACME, HQ, "place:london")
    work(db, only=BEFORE_EMBEDDING)
    assert work(db, tenant="a").records["embed"] == 1
    assert db.queues() == []


def test_a_login_that_is_only_a_worker_can_work_and_show_status(
    db, repo, cluster, database, superuser, cli, monkeypatch
):
    add_claims(db, "default", 0, count=300)
    login = f"worker_of_{database}"
    cluster.run(f"create role {login} login in role ledger_worker")
    monkeypatch.setenv("LEDGER_URL", cluster.url(database, login))

    cli("work", "--until-idle")
    cli("retry")
    cli("rebuild")
    [status] = cli("status", "--json").rows
    assert (status["counts"]["accepted"], status["queues"], status["healthy"]) == (300, [], True)
    assert "Graph for default: ready" in cli("status").output
    assert vectors(superuser, kind="passage")
    with Ledger.connect(embedder=WordEmbedder()) as as_worker, pytest.raises(PermissionDenied):
        say(as_worker.repository("default", ["default"]), ACME, HQ, "place:london")
