"""Expansion, versions, and all that is refused before anything starts."""

import json
import re

import pytest

from ledger import InvalidInput, NotFound
from tests.support.common import ROOT, work
from tests.support.flows import text

FLOW = "persistent://tg/flow/"


def test_the_example_of_the_manual_expands(cli):
    cli("flow", "start", "standard-rag", "customer-A-flow", "--param", "chunk=512", "--param", "model=1.10")
    [shown] = cli("flow", "show", "customer-A-flow", "--json").rows
    assert shown["flow"]["chunker:customer-A-flow"] == {
        "input": f"{FLOW}text-load:customer-A-flow",
        "output": f"{FLOW}chunk-load:customer-A-flow",
        "settings": {"chunk_size": 512, "chunk_overlap": 0},
    }
    assert shown["interfaces"]["embeddings"]["request"] == "non-persistent://tg/request/embeddings:standard-rag"
    assert shown["class"]["text-completion:standard-rag"]["settings"] == {"model": "1.10"}
    assert (shown["tenant"], shown["scopes"]) == ("default", ["default"])
    assert set(shown["interfaces"]) == {
        *("document-load", "triples-store", "entity-contexts-load"),
        *("embeddings", "text-completion", "graph-rag", "agent"),
    }
    diagram = cli("flow", "show", "customer-A-flow", "--mermaid").stdout
    assert diagram.startswith("flowchart LR\n")
    assert 'p5["chunker:customer-A-flow"]' in diagram
    assert 'p6["kg-extract-relationships:customer-A-flow"]' in diagram
    assert 'p5 -->|"chunk-load:customer-A-flow"| p6' in diagram
    listed = cli("flow", "list", "--json").rows
    assert {row[row["kind"]] for row in listed} >= {"customer-A-flow", "standard-rag", "chunk-size"}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"chunk": 49}, "parameters > chunk: it must be at least 50, not 49"),
        ({"chunk": "big"}, "parameters > chunk: it must be a valid integer"),
        ({"chunk": True}, "it must be a number"),
        ({"chunks": 500}, "no parameter 'chunks'; did you mean chunk?"),
        ({"chunk": 100, "overlap": 60}, "flow > chunker:{id} > settings > chunk_overlap: it must be less than half"),
        ({"key": "sk-hush"}, "give env:NAME"),
        ({"url": "http://127.0.0.1:1/v1"}, "needs a model too"),
    ],
)
def test_bad_parameters_start_nothing(db, given, message):
    with pytest.raises(InvalidInput) as refusal:
        db.flows.start("standard-rag", "one", given)
    assert message in str(refusal.value)
    assert "sk-hush" not in str(refusal.value)
    assert db.flows.instances() == []


def test_a_stored_definition_serves_templates_and_a_started_instance_keeps_its_values(cli, db, standard, tmp_path):
    cli("flow", "define", "region", "--type", "string", "--choice", "eu", "--choice", "us")
    standard["parameters"]["region"] = "region"
    standard["class"]["text-completion:{class}"]["settings"] = {"url": "https://{region}.models.test/v1", "model": "m"}
    (tmp_path / "regional.json").write_text("\ufeff" + json.dumps(standard, indent=1), newline="\r\n")
    assert cli("flow", "add", tmp_path / "regional.json", "--json").rows == [{"template": "regional", "version": 1}]

    assert "region: it is required" in cli("flow", "start", "regional", "one", code=1).stderr
    assert "one of eu, us" in cli("flow", "start", "regional", "one", "--param", "region=asia", code=1).stderr
    one = db.flows.start("regional", "one", {"region": "eu"})
    db.flows.define("chunk-size", {"type": "integer", "default": 700})
    two = db.flows.start("regional", "two", {"region": "us"})
    assert [each.show().steps["chunker"].settings["chunk_size"] for each in (one, two)] == [1500, 700]
    assert one.show().steps["text-completion"].settings["url"] == "https://eu.models.test/v1"


def test_versions_and_starting_again(db, standard):
    assert [db.flows.add("mine", standard).version for _ in range(2)] == [1, 1]
    flow = db.flows.start("mine", "one", {"chunk": 300, "gleanings": 0}, tenant="a", scopes=["x"])
    flow.send("entity-contexts-load", [{"entity_id": "org:acme", "name": "Acme"}])
    del standard["flow"]["entity-contexts-write:{id}"], standard["interfaces"]["entity-contexts-load"]
    assert db.flows.add("mine", standard).version == 2
    assert flow.show().template.version == 1

    db.flows.start("mine", "one", version=1)
    with pytest.raises(InvalidInput, match="Stop it first"):
        db.flows.start("mine", "one")
    flow.stop()
    with pytest.raises(InvalidInput, match="is stopped"):
        flow.send("document-load", text("a", "Acme makes anvils."))
    with pytest.raises(InvalidInput, match="bound to tenant a"):
        db.flows.start("mine", "one", tenant="b")
    with pytest.raises(InvalidInput, match="wait for entity-contexts-write"):
        db.flows.start("mine", "one")

    assert (flow.discard(), flow.discard(waiting=True)) == (0, 1)
    again = db.flows.start("mine", "one", {"gleanings": None}).show()
    assert (again.template.version, again.tenant, again.scopes) == (2, "a", ("x",))
    assert (again.parameters["chunk"], again.parameters["gleanings"]) == (300, 1)
    with pytest.raises(NotFound, match="no version 3"):
        db.flows.template("mine", 3)
    with pytest.raises(InvalidInput, match="built in"):
        db.flows.add("standard-rag", standard)


def test_the_template_of_the_manual_runs(db):
    [source] = re.findall(r"```json\n(.*?)```", (ROOT / "docs" / "flows.md").read_text(), re.DOTALL)
    db.flows.add("cutting", json.loads(source))
    db.flows.start("cutting", "one").send("document-load", text("a", "Acme makes anvils."))
    assert work(db).skipped == []
    assert len(db.repository("default", ["default"]).search("anvils").passages) == 1


def test_starting_again_never_drops_an_endpoint_silently(db, standard):
    flow = db.flows.start("standard-rag", "one", {"url": "https://a.test/v1", "model": "m"})
    flow.stop()
    standard["parameters"]["endpoint"] = standard["parameters"].pop("url")
    standard["class"]["text-completion:{class}"]["settings"]["url"] = "{endpoint}"
    db.flows.add("renamed", standard)
    with pytest.raises(InvalidInput, match="one has a value for url"):
        db.flows.start("renamed", "one")
    db.flows.start("renamed", "one", {"url": None, "endpoint": "https://a.test/v2"})
    assert flow.show().steps["text-completion"].settings == {"model": "m", "url": "https://a.test/v2"}
