"""Persistent messages outlive their workers and the server."""

import subprocess
import threading

import psycopg
import pytest

from ledger import Ledger
from ledger.embedded import EmbeddedServer
from ledger.settings import Settings
from tests.support.common import WordEmbedder, work
from tests.support.flows import claims
from tests.support.processes import eventually, ledger_process
from tests.support.scripted_model import reader

DOCUMENTS = 12


@pytest.mark.long
def test_killing_the_workers_and_the_server_loses_no_message_and_doubles_no_claim(tmp_path, endpoints, monkeypatch):
    monkeypatch.setenv("LEDGER_HOME", str(tmp_path))
    server, model, room = EmbeddedServer(Settings()), endpoints(), threading.Semaphore(0)
    model.script["extract"] = lambda body: (room.acquire(timeout=100), reader(body))[1]
    texts = {f"doc{n}": f"Firm{n} makes anvils{n}. Firm{n} owns mills{n}." for n in range(DOCUMENTS)}
    given = {"predicate": "FILED", "value": True, "extractor_version": "1", "quote": "makes"}

    def send(flow, names):
        flow.send("document-load", [{"name": name, "text": texts[name]} for name in names])
        flow.send("triples-store", [{**given, "subject_id": name, "source_document_id": name} for name in names])

    try:
        with Ledger.connect(embedder=WordEmbedder()) as db:
            flows = [
                db.flows.start("standard-rag", name, {"url": model.url, "model": "m"}, tenant=name) for name in "ab"
            ]
            for flow in flows:
                send(flow, list(texts)[:8])
            with (
                ledger_process(db.url, "work", "--without=embeddings") as first,
                ledger_process(db.url, "work", "--without=embeddings") as second,
            ):
                room.release(6)
                eventually(lambda: sum(len(db.sql("select from ledger.extractions", tenant=t)) for t in "ab") == 6)
                eventually(lambda: len(model.asked("extract")) > 6)
                first.kill()
                second.kill()
            for flow in flows:
                send(flow, list(texts)[8:])
            assert {"pdf-decoder", "triples-write", "kg-extract-relationships"} <= {each.queue for each in db.queues()}
            with psycopg.connect(server.url()) as connection:
                [(folder,)] = connection.execute("show data_directory")
                [(process,)] = connection.execute("select split_part(pg_read_file('postmaster.pid'), e'\\n', 1)")
            # An immediate shutdown: nothing is flushed, and the next start recovers from the log.
            subprocess.run(["kill", "-QUIT", process], check=True)
            eventually(lambda: not (tmp_path / folder / "postmaster.pid").exists())
            server.start()
            room.release(100)
            # Saves waiting for the dead workers' leases, and for the pauses of claims that came before their documents.
            with psycopg.connect(server.url(database="ledger")) as connection:
                connection.execute("update ledger_data.jobs set run_after = '-infinity'")
            work(db)

            for tenant in "ab":
                stored = [(each["source_document_id"], each["quote"], each["state"]) for each in claims(db, tenant)]
                assert sorted(stored) == sorted(
                    (name, quote, "accepted")
                    for name, said in texts.items()
                    for quote in ["makes", *said.replace(". ", ".|").split("|")]
                )
                assert db.repository(tenant, ["default"]).verify().ok
            assert db.queues() == []
    finally:
        room.release(100)
        server.stop()
