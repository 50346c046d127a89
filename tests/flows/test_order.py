"""Messages take effect in the order of sending, and no instance's backlog or endpoint holds up another."""

import threading
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor

import pytest
from ledger.workers.pdf_decoder import Decoder

from ledger import NotFound, TimedOut
from ledger.jobs.turns import Turns
from tests.support.common import values, work, working
from tests.support.flows import claims, text
from tests.support.processes import PATIENCE, eventually
from tests.support.scripted_model import Raw

CLAIM = {"subject_id": "acme", "predicate": "MAKES", "value": "x", "extractor_version": "1", "quote": "makes"}
DEAD_WORKER = (
    "update ledger_data.jobs set attempts = 1, leased_at = now(), run_after = now() + '1 s'"
    " where job_no = (select min(job_no) from ledger_data.jobs)"
)


def table(rows):
    return [{"name": "t.csv", "base64": b64encode(f"id,text,published_at\n{rows}".encode()).decode()}]


def texts(db):
    query = "select text from ledger.documents join ledger.revisions on revision = current_revision"
    return sorted(row["text"] for row in db.sql(query))


def test_a_dead_workers_message_still_comes_first(db, repo, superuser):
    flow = db.flows.start("standard-rag", "one")
    flow.send("document-load", [*text("a", "Old."), *text("a", "Acme makes anvils.")])
    flow.send("triples-store", [{**CLAIM, "source_document_id": "a"}])
    superuser.execute(DEAD_WORKER)
    work(db, only=["pdf-decoder", "triples-write", "validate", "promote"])
    assert (texts(db), values(repo.facts())) == (["Acme makes anvils."], ["x"])


def test_work_is_not_idle_if_what_a_message_waited_for_has_just_ended(db, repo, monkeypatch):
    flow = db.flows.start("standard-rag", "one")
    flow.send("document-load", text("a", "Acme makes anvils."))
    flow.send("triples-store", [{**CLAIM, "source_document_id": "a"}])
    is_postponed, is_decoded = threading.Event(), threading.Event()
    decode, postpone, reconsider = Decoder.handle, Turns.postpone, Turns.reconsider

    def decode_late(*arguments):
        assert is_postponed.wait(PATIENCE)
        decode(*arguments)

    def postpone_late(*arguments):
        is_postponed.set()
        assert is_decoded.wait(PATIENCE)
        postpone(*arguments)

    monkeypatch.setattr(Decoder, "handle", decode_late)
    monkeypatch.setattr(Turns, "postpone", postpone_late)
    monkeypatch.setattr(Turns, "reconsider", lambda turns: (reconsider(turns), is_decoded.set()))
    assert work(db, only=["pdf-decoder", "triples-write", "validate", "promote"]).skipped == []
    assert values(repo.facts()) == ["x"]


def test_a_mended_table_replaces_the_one_that_failed_in_part(db, superuser):
    flow = db.flows.start("standard-rag", "one")
    flow.send("document-load", table("1,Old.,\n2,Two.,someday\n"))
    assert "mend the file, and send it again" in db.work(only=["pdf-decoder"]).failures[0]
    assert superuser.execute("select body from ledger_data.messages").fetchall() == [(None,)]
    flow.send("document-load", table("1,New.,\n2,Two.,2020\n"))
    work(db, only=["pdf-decoder"])
    assert (db.retry(), texts(db)) == (0, ["New.", "Two."])


def test_erasure_reaches_a_waiting_table_a_waiting_document_and_an_empty_tenant(db, repo, superuser):
    flow = db.flows.start("standard-rag", "one")
    flow.send("document-load", table("1,One.,\n2,Two.,\n"))
    work(db, only=["pdf-decoder"])
    flow.send("document-load", table("1,One.,\n2,Two.,\n3,Three.,\n") + text("new", "Not stored yet."))
    repo.erase(document="t.csv#2")
    with pytest.raises(NotFound):
        db.repository("default", ["other"]).erase(document="new")
    assert repo.erase(document="new") == 0
    db.flows.start("standard-rag", "two", tenant="empty").send("document-load", text("a", "Waiting."))
    assert db.erase_tenant("empty") == 0
    assert superuser.execute("select body from ledger_data.messages").fetchall() == [(None,)]
    assert "t.csv was dropped" in db.status().problems[0]


def test_one_instances_documents_do_not_hold_up_anothers_claims(db, superuser):
    db.flows.start("standard-rag", "busy").send("document-load", text("a", "Acme makes anvils."))
    superuser.execute(DEAD_WORKER.replace("1 s", "1 hour"))
    db.repository("default", ["default"]).add_document("b", "Beta makes tongs.", source_id="wiki")
    for name in ("busy", "quiet"):
        db.flows.start("standard-rag", name).send("triples-store", [{**CLAIM, "source_document_id": "b"}])
    assert "triples-write of busy" in work(db, only=["triples-write"]).skipped[0]
    assert [each["flow_id"] for each in claims(db)] == ["quiet"]


def test_an_endpoint_that_hangs_holds_up_no_other_instance_and_is_given_up(db, endpoints):
    hanging, sound, end = endpoints(), endpoints(), threading.Event()
    hanging.script["complete"] = lambda body: (end.wait(100), Raw("late"))[1]
    sound.script["complete"] = Raw("here")
    slow, quick = (
        db.flows.start("standard-rag", name, {"url": model.url, "model": "m"})
        for name, model in (("slow", hanging), ("quick", sound))
    )
    with working(db, only=["text-completion"]):
        with pytest.raises(TimedOut):
            slow.call("text-completion", {"prompt": "Hi"}, timeout=1)
        eventually(lambda: not db.queues())
        with ThreadPoolExecutor(5) as pool:
            before = len(hanging.requests)
            calls = [pool.submit(slow.call, "text-completion", {"prompt": "Hi"}) for _ in range(5)]
            eventually(lambda: len(hanging.requests) == before + 4)
            assert quick.call("text-completion", {"prompt": "Hi"})["text"] == "here"
            assert not any(each.done() for each in calls)
            end.set()


def test_one_instances_model_does_not_spend_or_serve_for_another(db, endpoints, standard):
    standard["class"]["text-completion:{class}"]["settings"]["max_tokens"] = 1_000_000
    db.flows.add("greedy", standard)
    models = {name: endpoints() for name in ("a-greedy", "b", "c")}
    for name, model in models.items():
        flow = db.flows.start("greedy" if "greedy" in name else "standard-rag", name, {"url": model.url, "model": "m"})
        flow.send("document-load", text("same", "Acme makes anvils."))
    [skipped] = work(db, budget=100_000).skipped
    assert "of a-greedy in tenant default: 1 job(s) wait, since the budget" in skipped
    assert [len(each.asked("extract")) for each in models.values()] == [0, 1, 1]


def test_a_check_is_neither_discarded_nor_sent_to_the_workers_model(model, db, repo, endpoints, standard):
    flow = db.flows.start("standard-rag", "one", {"url": endpoints().url, "model": "m"})
    flow.send("document-load", text("a", "Acme makes anvils."))
    work(db, without=["check", "describe"])
    flow.stop()
    assert flow.discard(waiting=True) == 0
    del standard["flow"]["kg-extract-relationships:{id}"], standard["flow"]["chunker:{id}"]["output"]
    del standard["class"]["text-completion:{class}"], standard["interfaces"]["text-completion"]
    db.flows.add("modelless", standard)
    db.flows.start("modelless", "one")
    assert "no longer has kg-extract-relationships" in work(db, without=["describe"]).skipped[0]
    flow.stop()
    db.flows.start("standard-rag", "one")
    work(db, without=["describe"])
    assert (values(repo.facts()), model.requests) == (["anvils"], [])
