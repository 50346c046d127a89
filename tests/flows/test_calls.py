"""Requests to shared processors."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from ledger import InvalidInput, TimedOut, Unavailable
from tests.support.common import WordEmbedder, say, work, working
from tests.support.processes import eventually
from tests.support.scripted_model import Raw, last_message


def left_over(superuser):
    return superuser.execute(
        "select (select count(*) from ledger_data.calls), (select count(*) from ledger_data.jobs)"
    ).fetchone()


def test_each_call_is_served_with_its_own_instances_settings(cli, db, endpoints, superuser):
    model = endpoints()
    model.script["complete"] = lambda body: Raw(f"{body['model']} at {body['temperature']}: {last_message(body)}")
    cold = db.flows.start("standard-rag", "cold", {"url": model.url, "model": "small"})
    db.flows.start("standard-rag", "warm", {"url": model.url, "model": "large", "temperature": 0.5}, tenant="other")
    bare = db.flows.start("standard-rag", "bare")
    with working(db):
        assert cold.call("text-completion", {"prompt": "Hello"})["text"] == "small at 0: Hello"
        assert cli("flow", "call", "warm", "text-completion", "Hello").stdout == "large at 0.5: Hello\n"
        embedded = cold.call("embeddings", {"texts": ["a b"]})
        with pytest.raises(InvalidInput, match="no model is configured"):
            bare.call("text-completion", {"prompt": "Hello"})
    assert embedded == {"model": "words (64)", "vectors": [pytest.approx(WordEmbedder().embed(["a b"])[0], abs=1e-5)]}
    assert [(each.model, each.calls) for each in db.status("other").model_usage] == [("large", 1)]
    assert left_over(superuser) == (0, 0)


def test_plain_text_is_the_question_though_filters_are_declared_before_it(cli, db):
    db.flows.start("standard-rag", "one")
    with working(db):
        assert "No evidence" in cli("flow", "call", "one", "graph-rag", "Who makes anvils?").stdout


def test_a_call_that_is_malformed_untaken_or_lost_says_so_and_leaves_nothing(db, superuser):
    flow = db.flows.start("standard-rag", "one")
    with pytest.raises(InvalidInput, match="tenant: no such field"):
        flow.call("graph-rag", {"question": "Why?", "tenant": "other"})
    with pytest.raises(InvalidInput, match="send to it instead"):
        flow.call("document-load", {})
    with pytest.raises(TimedOut, match="No worker took the call to graph-rag"):
        flow.call("graph-rag", {"question": "Why?"}, timeout=0.05)
    with working(db, only=["graph-rag"]), pytest.raises(TimedOut, match="No worker took the call to embeddings"):
        flow.call("graph-rag", {"question": "Why?"}, timeout=4)
    with ThreadPoolExecutor(1) as pool:
        call = pool.submit(flow.call, "graph-rag", {"question": "Why?"})
        # What a crash does to an unlogged table.
        eventually(lambda: superuser.execute("delete from ledger_data.calls").rowcount)
        with pytest.raises(Unavailable, match="was lost"):
            call.result()
    assert left_over(superuser) == (0, 0)


def test_an_abandoned_call_is_cleared_and_not_served(db, endpoints, superuser):
    model = endpoints()
    db.flows.start("standard-rag", "one", {"url": model.url, "model": "m"})
    superuser.execute("set ledger.tenant = 'default'; set ledger.scopes = '*'")
    superuser.execute("""select ledger_data.start_call('one', 'text-completion', '{"prompt": "Hi"}', '-1 hour')""")
    work(db)
    assert (model.requests, left_over(superuser)) == ([], (0, 0))


def test_the_agent_answers_through_intents_within_the_instances_scopes(db, repo, endpoints):
    say(repo, "svc:shop", "DEPENDS_ON", "svc:payments", document="map")
    say(db.repository("default", ["secret"]), "svc:shop", "DEPENDS_ON", "svc:vault")
    repo.add_entities([{"entity_id": "svc:payments", "name": "Payments"}])
    work(db)
    model = endpoints()
    choices = [
        ("walk", {"entity_id": "svc:shop", "scopes": ["secret"]}),
        ("drop table", {}),
        ("walk", {"entity_id": "svc:shop"}),
        ("done", {}),
    ]
    model.script["plan"] = lambda body: dict(
        zip(("intent", "arguments"), choices[len(body["messages"]) // 2 - 1], strict=True)
    )
    flow = db.flows.start("standard-rag", "one", {"url": model.url, "model": "m"})
    with working(db):
        answer = flow.call("agent", {"question": "What does svc:shop depend on?"})
    assert [(each["rows"], (each["error"] or "")[:18]) for each in answer["steps"]] == [
        (0, "scopes: no such fi"),
        (0, "There is no intent"),
        (1, ""),
    ]
    assert (answer["status"], answer["model_usage"]["calls"]) == ("answered", 5)
    assert [(each["document_id"], each["quote"]) for each in answer["citations"]] == [
        ("map", "svc:shop DEPENDS_ON svc:payments.")
    ]
    assert "Payments" in answer["text"]
    assert '"svc:shop"' in model.asked("plan")[0]
    assert "vault" not in json.dumps([answer, model.requests])
