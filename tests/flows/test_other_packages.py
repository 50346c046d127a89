"""Processors that an installed package adds through its entry points."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from ledger import InvalidInput
from ledger.jobs import workers
from tests.support.common import say, working
from tests.support.flows import claims, text


def queue(topic):
    return f"persistent://tg/flow/{topic}:{{id}}"


COUNT = {kind: f"non-persistent://tg/{kind}/count:{{class}}" for kind in ("request", "response")}
TICKETS = {
    "parameters": {"project": "project", "token": "llm-api-key"},
    "class": {"fact-counter:{class}": COUNT},
    "flow": {
        "pdf-decoder:{id}": {"input": queue("files"), "output": queue("texts")},
        "chunker:{id}": {"input": queue("texts"), "output": queue("chunks")},
        "skip-drafts:{id}": {"input": queue("chunks"), "output": queue("final")},
        "ticket-finder:{id}": {
            "input": queue("final"),
            "output": queue("claims"),
            "settings": {"prefix": "{project}", "token": "{token}"},
        },
        "kg-extract-relationships:{id}": {"input": queue("final")},
        "triples-write:{id}": {"input": queue("claims")},
    },
    "interfaces": {"document-load": queue("files"), "count": COUNT},
}


@pytest.mark.long
def test_processors_of_another_package_run(db, tmp_path, monkeypatch, request):
    db.flows.define("project", {"type": "string"})
    with pytest.raises(InvalidInput, match="no processor 'ticket-finder'"):
        db.flows.add("tickets", TICKETS)
    source = shutil.copytree(Path(__file__).with_name("outside"), tmp_path / "source")
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--target", tmp_path / "site", source], check=True)
    monkeypatch.syspath_prepend(tmp_path / "site")
    workers._entry_points.cache_clear()
    request.addfinalizer(workers._entry_points.cache_clear)

    circle = {**TICKETS["flow"], "skip-drafts:{id}": {"input": queue("chunks"), "output": queue("chunks")}}
    with pytest.raises(InvalidInput, match="messages would circle: skip-drafts to skip-drafts"):
        db.flows.add("tickets", {**TICKETS, "flow": circle})
    db.flows.add("tickets", TICKETS)
    monkeypatch.setenv("TRACKER_TOKEN", "qqtoken")
    flow = db.flows.start("tickets", "ops", {"project": "OPS", "token": "env:TRACKER_TOKEN"})
    said = {"log": "Fixed 🙂 OPS-12, not DEV-3.", "draft": "DRAFT OPS-13", "broken": "FAIL", "edited": "REWRITE OPS-14"}
    flow.send("document-load", [each for name, words in said.items() for each in text(name, words)])
    report = db.work()

    assert [(each["quote"], each["state"], each["flow_id"], each["flow_template"]) for each in claims(db)] == [
        ("OPS-12", "accepted", "ops", "tickets")
    ]
    changed, failed = report.failures
    assert "may only pass on the one it was given" in changed
    assert "RuntimeError: the tracker refused env:TRACKER_TOKEN (outside_processors.py, line" in failed
    # The other reader of that queue has its own copy of each message.
    assert "kg-extract-relationships of ops in tenant default: 2 job(s) wait" in report.skipped[0]
    say(db.repository("default", ["board"]), "ticket:X-1", "MENTIONED_IN", value="minutes")
    with working(db):
        assert flow.call("count", {"predicate": "MENTIONED_IN"}) == {"instance": "ops", "facts": 1}

    # A package that is broken stops only its own processors.
    (tmp_path / "site" / "outside_processors.py").write_text("import a_missing_dependency")
    monkeypatch.delitem(sys.modules, "outside_processors")
    assert (db.retry("other"), db.retry("default")) == (0, 2)
    assert "ticket-finder of ops in tenant default: 1 job(s) wait, since it is not installed here." in db.work().skipped
