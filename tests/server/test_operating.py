"""Probes, metrics and logs, of the server and of workers."""

import json
import logging
import re
import threading
from contextlib import closing

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from ledger import Ledger
from ledger.cli import logs
from ledger.jobs import runner
from ledger.models.remote_embedder import EndpointEmbedder
from ledger.server import health, running
from tests.support.common import ACME, HQ, WordEmbedder, say
from tests.support.processes import eventually, finish, ledger_process
from tests.support.serving import serving

FORGED = "north\n2030-01-01T00:00:00.000Z ERROR forged\u2028"
LINE = re.compile(r'\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z (DEBUG|INFO|WARNING|ERROR) tenant=(-|".*?") \S.*')


@pytest.fixture(autouse=True)
def _fresh_readings(monkeypatch):
    monkeypatch.setattr(health, "REUSE", 0)


def scrape(client):
    families = text_string_to_metric_families(client.get("/metrics").raise_for_status().text)
    return {(each.name, *each.labels.values()): each.value for family in families for each in family.samples}


def test_probes_and_metrics_need_no_token_and_name_nothing(model, db, served, superuser, tmp_path):
    anyone, reader = served.client(token=""), served.client("reader", tenant="qqtenant")
    before = scrape(anyone)
    (tmp_path / "note.txt").write_text("Acme owns a mill.")
    model.script["extract"] = lambda body: {"entities": [], "claims": []}
    repo = db.repository("qqtenant", ["default"])
    repo.ingest(tmp_path / "note.txt")
    spent = db.work().model_usage
    model.script["embed"] = [[1.0, 0.0]]
    EndpointEmbedder(model.url, "qqmodel", None).embed(["A mill."])
    say(repo, ACME, HQ, "oslo")
    superuser.execute("delete from ledger_data.jobs where queue <> 'validate'")
    superuser.execute("update ledger_data.jobs set created_at = now() - interval '16 minutes'")
    superuser.execute(
        "insert into ledger_data.jobs (tenant_id, queue, flow_id, record_nos, size, attempts, created_at) values"
        " ('qqtenant', 'embed:qqmodel', 'default', '{}', 0, 8, '2000-01-01'),"
        " ('b', 'qqqueue', 'qqflow', '{}', 0, 0, now())"
    )
    reader.get("/v1/facts", params={"subject": "qqsubject"})
    anyone.get("/v1/facts")
    anyone.get("/desk/qqfile.js")
    anyone.post("/mcp")
    anyone.request("PATCH", "/qqpath")

    for path in ("/healthz", "/readyz"):
        assert anyone.get(path, headers={"Host": "server:8420"}).text == "ok\n"
    assert "qq" not in anyone.get("/metrics").text
    found = scrape(anyone)
    assert {key[1:] for key in found if key[0] == "ledger_requests_total"} == {
        ("GET", "/v1/facts", "200"),
        ("GET", "/v1/facts", "401"),
        ("GET", "/desk/{name}", "404"),
        ("other", "other", "404"),
        ("POST", "/mcp", "401"),
    }
    assert found["ledger_request_seconds_count", "/v1/facts"] == 2
    assert 960 <= found["ledger_queue_lag_seconds", "validate"] < 1100
    assert found["ledger_queue_unserved_jobs", "validate"] == found["ledger_queue_jobs", "pending", "validate"] > 0
    assert (found["ledger_queue_jobs", "failed", "embed"], found["ledger_queue_lag_seconds", "embed"]) == (1, 0)
    tokens = ("ledger_model_tokens_total", "prompt")
    assert found[tokens] - before[tokens] == spent["prompt tokens"] > 0
    embedded = ("ledger_model_tokens_total", "embedding")
    assert found[embedded] - before[embedded] == 7


def test_many_scrapes_read_a_slow_backlog_once(db, monkeypatch):
    monkeypatch.setattr(health, "REUSE", 1e9)
    monkeypatch.setattr(health, "SECONDS_TO_ANSWER", 0.2)
    calls, slow = [], threading.Event()
    monkeypatch.setattr(db, "queues", lambda: calls.append(slow.wait(60)) or [])
    with serving(db) as served:
        client = served.client(token="")
        eventually(lambda: scrape(client)["ledger_database_ready",])
        assert ("ledger_queue_lag_seconds", "validate") not in scrape(client)
        slow.set()
        eventually(lambda: ("ledger_queue_lag_seconds", "validate") in scrape(client))
        scrape(client)
    assert len(calls) == 1


def test_the_servers_workers_outlive_the_database_and_their_own_crashes(db, repo, cluster, database, monkeypatch):
    def codes():
        return [client.get(path).status_code for path in ("/healthz", "/readyz")]

    url = db.url
    monkeypatch.setattr(Ledger, "connect", classmethod(lambda _, connect=Ledger.connect: connect(url, WordEmbedder())))
    monkeypatch.setattr(running, "SECONDS_BEFORE_RESTART", 0.01)
    monkeypatch.setattr(runner, "LONGEST_PAUSE", 0.02)
    watched = health.ProcessHealth(db)
    with serving(db, health=watched) as served, running.working(health=watched):
        client = served.client(token="")
        eventually(lambda: db.status().workers)
        cluster.run(
            f"alter database {database} allow_connections false",
            f"select pg_terminate_backend(pid, 5000) from pg_stat_activity where datname = '{database}'",
        )
        assert codes() == [200, 503]
        assert (database in client.get("/readyz").text, scrape(client)["ledger_database_ready",]) == (False, 0)
        cluster.run(f"alter database {database} allow_connections true")
        assert codes() == [200, 200]

        with monkeypatch.context() as patch:
            patch.setattr(runner.Runner, "_start_jobs", lambda *_: 1 / 0)
            eventually(lambda: codes() == [503, 200])
        monkeypatch.setattr(health, "SECONDS_OF_CRASHES", 0)
        say(repo, ACME, HQ, "oslo")
        repo.wait()
        assert (len(repo.facts()), codes()) == (1, [200, 200])
        assert scrape(client)["ledger_jobs_total", "done", "validate"] > 0
        monkeypatch.setattr(health, "MAX_SILENT_SECONDS", 0)
        assert "has hung" in client.get("/healthz").text


@pytest.mark.parametrize("is_json", [False, True])
def test_a_log_line_has_its_tenant_and_holds_no_text_or_token(served, monkeypatch, capsys, is_json):
    def fail(*_):
        raise RuntimeError("qqdocument")

    token = served.token(tenant=FORGED, name="qqname")
    client = served.client(token=token)
    with logs.to_standard_error("debug", is_json):
        client.get("/v1/facts", params={"subject": "qqsubject"})
        client.get(f"/v1/qqpath/{token}")
        monkeypatch.setattr(served.db, "repository", lambda *_, **__: fail())
        assert client.get("/v1/facts").status_code == 500
        logging.getLogger("mcp.server").warning("Bad request: qqquestion")
        logging.getLogger("ledger.jobs").warning("in tenant %s", FORGED)
        printed = []
        eventually(lambda: printed.append(capsys.readouterr().err) or "RuntimeError" in "".join(printed))
    text = "".join(printed)
    assert ("qq" in text, token in text, len(text.splitlines())) == (False, False, 6)
    if is_json:
        assert [each["tenant"] for each in map(json.loads, text.splitlines()) if " 500 " in each["message"]] == [FORGED]
    else:
        assert [line for line in text.splitlines() if not LINE.fullmatch(line)] == []
        assert f"ERROR tenant={json.dumps(FORGED)} GET /v1/facts 500" in text


def test_a_worker_serves_the_same_on_a_port_and_stays_healthy_when_a_job_fails(db, repo, superuser):
    superuser.execute(
        "insert into ledger_data.jobs (tenant_id, queue, record_nos, size, settings)"
        """ values ('sick', 'remake', '{}', 0, '{"part": "unknown"}')"""
    )
    with ledger_process(db.url, "work", "--only=remake", "--port=0") as worker:
        url = re.search(r"http://\S+\d", worker.stderr.readline())[0]
        with closing(httpx.Client(base_url=url, trust_env=False, verify=False)) as client:
            eventually(lambda: scrape(client).get(("ledger_jobs_total", "failed", "remake")))
            assert [client.get(path).status_code for path in ("/healthz", "/readyz", "/v1/facts")] == [200, 200, 404]
        assert [each.pid for each in db.status().workers] == [worker.pid]
        assert any('WARNING tenant="sick" remake failed' in line for line in worker.stderr)
        worker.terminate()
        finish(worker)
    assert db.status().workers == []
