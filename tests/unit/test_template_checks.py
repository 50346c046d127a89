"""Filling in a flow's template, and refusing a faulty one."""

import json

import pytest

from ledger import InvalidInput
from ledger.flows import Instance, Parameter, Template, checking, parameters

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


@pytest.mark.parametrize(
    ("key", "step", "is_theirs"),
    [
        (EXTRACTOR, {"input": f"{FLOW}a:{{id}}", "prompt-request": "non-persistent://tg/request/prompt:{class}"}, True),
        (CHUNKER, {"topics": {"input": "flow:tg:a:{workspace}:{id}"}}, True),
        ("graph-embeddings:{id}", {"input": f"{FLOW}a:{{id}}"}, True),
        ("chunkr:{id}", {"input": f"{FLOW}a:{{id}}"}, False),
    ],
)
def test_trustgraphs_own_file_is_named_as_that(standard, key, step, is_theirs):
    standard["flow"][key] = step
    with pytest.raises(InvalidInput) as refusal:
        checking.check_template(Template("mine", 0, standard), parameters.built_in())
    assert ("TrustGraph's own flow files, which do not load" in str(refusal.value)) == is_theirs
