"""Expansion, versions, and all that is refused before anything starts."""

import json
import re

import pytest

from ledger import InvalidInput, NotFound
from ledger.flows import Instance, Parameter, Template, checking, parameters
from tests.support.common import ROOT, work
from tests.support.flows import text

CHUNKER, EXTRACTOR = "chunker:{id}", "kg-extract-relationships:{id}"
FLOW = "persistent://tg/flow/"


def change(template, path, value):
    *parents, last = path
    for each in parents:
        template = template[each]
    if value is None:
        del template[last]
    else:
        template[last] = value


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


def test_variables_fill_longer_strings_once_and_doubled_braces_do_not(standard):
    settings = {"a": "{size}/{id}/{class}", "b": ["{on}", "is {on}"], "c": "{{size}} {said}", "d": '{"k": 1}'}
    standard["flow"][CHUNKER]["settings"] = settings
    instance = Instance("one", "t", ("s",), Template("mine", 1, standard), {"size": 5, "on": True, "said": "{id}"})
    expanded = {"a": "5/one/mine", "b": [True, "is true"], "c": "{size} {id}", "d": '{"k": 1}'}
    assert instance.steps["chunker"].settings == expanded


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (["flow", "chunkr:{id}"], {"input": FLOW + "x:{id}"}, "no processor 'chunkr'; did you mean chunker?"),
        (["flow", "promote:{id}"], {"input": FLOW + "x:{id}"}, "no processor 'promote'"),
        (["flow", "agent:{id}"], {"input": FLOW + "x:{id}"}, "it belongs in the class section"),
        (["flow", "chunker:{class}"], {"input": FLOW + "x:{id}"}, "is named NAME:{id}"),
        (["flow", CHUNKER, "settings", "chunk_size"], "{chunks}", "no variable 'chunks'; did you mean chunk?"),
        (["flow", CHUNKER, "settings", "chunk_size"], 7, "greater than or equal to 50"),
        (["flow", CHUNKER, "settings", "size"], 70, "no setting 'size'"),
        (["flow", CHUNKER, "outputs"], "x", "no field 'outputs'; did you mean output?"),
        (["flow", CHUNKER, "output"], "persistent://tg/chunk-load:{id}", "malformed"),
        (["flow", CHUNKER, "output"], FLOW + "chunk-load:{class}", "malformed"),
        (["flow", CHUNKER, "output"], FLOW + "chunk-load:other", "malformed"),
        (["flow", CHUNKER, "output"], FLOW + 'a"b:{id}', "malformed"),
        (["flow", CHUNKER, "output"], FLOW + "nowhere:{id}", "nobody reads"),
        (
            ["flow", CHUNKER, "output"],
            FLOW + "triples-store:{id}",
            "gives a StoredChunk, but triples-write takes a Claim",
        ),
        (["flow", CHUNKER, "output"], ["a", "b"], "one queue's name"),
        (["flow", EXTRACTOR, "input"], FLOW + "unwritten:{id}", "no processor or interface writes"),
        (["flow", "triples-write:{id}", "output"], FLOW + "text-load:{id}", "gives no messages"),
        (["class", "agent:{class}", "request"], "persistent://tg/request/agent:{class}", "malformed"),
        (["class", "text-completion:{class}", "settings", "api_key"], "Bearer {key}", "must be the whole"),
        (["class", "text-completion:{class}", "settings", "api_key"], "sk-hush", "a secret is never stored"),
        (["class", "text-completion:{class}", "settings", "url"], "https://a:sk-hush@models.test", "with no key in it"),
        (["interfaces", "more"], FLOW + "nowhere:{id}", "nobody reads"),
        (["interfaces", "chunks"], FLOW + "chunk-load:{id}", "only another processor can send"),
        (["interfaces", "agent", "response"], "non-persistent://tg/response/other:{class}", "agent responds on"),
        (["parameters", "chunk"], "chunk-sise", "no parameter definition 'chunk-sise'; did you mean chunk-size?"),
        (["parameters", "id"], "chunk-size", "not id or class"),
        (["tags"], "one", "valid list"),
        (["flows"], {}, "no field 'flows'"),
    ],
)
def test_a_fault_is_refused_with_its_line_and_place(standard, path, value, message):
    change(standard, path, value)
    source = json.dumps(standard, indent="\t")
    with pytest.raises(InvalidInput) as refusal:
        checking.check_template(Template("mine", 0, standard, source, "mine.json"), parameters.built_in())
    [said] = [line for line in str(refusal.value).split("\n") if f": {' > '.join(path)}: " in line]
    assert message in said
    assert "sk-hush" not in str(refusal.value)
    line = source.split("\n")[int(said.split(":")[1]) - 1]
    assert line.startswith("\t" * len(path) + json.dumps(path[-1]) + ": " + json.dumps(value)[:1])


def test_a_processor_needs_those_that_it_calls(standard):
    del standard["class"]["embeddings:{class}"], standard["interfaces"]["embeddings"]
    with pytest.raises(InvalidInput, match=r"graph-rag:\{class\}: it calls embeddings"):
        checking.check_template(Template("mine", 0, standard), parameters.built_in())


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


@pytest.mark.parametrize(
    "definition",
    [
        {"type": "integer", "default": 0, "minimum": 1},
        {"type": "string", "default": "c", "choices": ["a", "b"]},
        {"type": "string", "maximum": 3},
        {"type": "secret", "default": "sk-hush"},
        {"type": "number", "minimum": 2, "maximum": 1},
    ],
)
def test_a_definition_that_cannot_be_met_is_refused(definition):
    with pytest.raises(InvalidInput):
        Parameter.of(definition)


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
