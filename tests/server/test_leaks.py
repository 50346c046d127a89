"""Every route in the published spec, and every tool, aimed at another tenant and at a scope that the token lacks."""

import asyncio
import json
import re

import pytest

from ledger import ALL_SCOPES
from ledger.server import tools
from ledger.server.operations import OPERATIONS
from tests.support import filling, prepared
from tests.support.common import ACME, HQ
from tests.support.filling import HIDDEN
from tests.support.serving import agent_of

ABSENT = "qqabsent"  # It is as long as HIDDEN, and neither is like a word that the token may see.
PUBLIC = {"/", "/openapi.json", "/healthz", "/readyz", "/metrics"}
MINE = {"tenant": "mine", "scopes": ["public"]}


_model = pytest.fixture(scope="module", autouse=True)(filling.model)
filled = prepared.fixture(filling.filled)


def alike(*names, values):
    return dict.fromkeys(names, values)


def aimed_at(word):
    """For each argument's name, values that lead to the word's records. The first of each is the usual one."""
    entities, claims, documents = [word, ACME, f"{word}-1"], [f"{word}-claim"], [f"{word}-1", f"{word}-5"]
    claim = {"subject_id": ACME, "predicate": "SAW", "value": 1, "extractor_version": "1", "quote": HQ}
    wider = [{"policy_scope": ["secret"]}, {"tenant_id": "theirs"}]
    return {
        **alike("subject", "entity", "entity_id", values=entities),
        **alike("into", "other_id", values=[ACME]),
        **alike("claim", "claim_id", values=claims),
        **alike("document", "document_id", values=documents),
        **alike("source", "source_id", values=[f"{word}-source"]),
        **alike("query", "question", "name", values=[word, f"Where is {ACME} headquartered?"]),
        **alike("extractor", "first", "second", values=[word]),
        "scope": ["secret" if word == HIDDEN else "absent"],
        "policy_scope": [["secret"]],
        "entity_ids": [entities],
        "claim_ids": [claims],
        "documents": [documents],
        "sources": [[f"{word}-source"]],
        "predicate": [HQ],
        "intent": ["entity_profile", "timeline", "walk"],
        "arguments": [{"entity_id": each} for each in entities],
        "records": [
            [claim | {"source_document_id": f"{word}-1"}],
            [claim | {"source_document_id": "open-1"} | each for each in wider],
            [{"document_id": "new", "source_id": "new", "text": "New."} | each for each in wider],
            [{"entity_id": "new", "name": "New"} | each for each in wider],
        ],
        "messages": [[{"role": "user", "content": "New."}]],
        "vocabulary": [{"version": "2", "open": True, "predicates": {}}],
        "kind": ["contests", "candidates", "document", "source", "claim", "extractor"],
        "containing": [word],
        "action": ["accept", "reject", "prefer", "undo"],
        "choices": [
            [{"action": action, "claim_id": claims[0]} for action in ("reject", "undo")],
            [{"action": action, "entity_id": word, "other_id": ACME} for action in ("merge", "keep_apart", "undo")],
        ],
        "timeout": [0],
        **alike("since", "time", values=["2000"]),
        **alike("reason", "text", "payload", "event_id", "conversation_id", values=["new"]),
        "weight": [0.8],
        "cardinality": ["one"],
    }


def attempts(required, names, word):
    """The required arguments alone, and then with each other value that one argument can take."""
    values = aimed_at(word)
    usual = {name: values[name][0] for name in required}
    others = (usual | {name: value} for name in names for value in values.get(name, ()))
    return [usual, *(each for each in others if each != usual)]


def routes(client):
    for path, methods in client.get("/openapi.json").json()["paths"].items():
        for method, described in methods.items() if path not in PUBLIC else ():
            body = described.get("requestBody", {}).get("content", {}).get("application/json")
            listed = described.get("parameters", ())
            if body:
                yield method, path, "json", body["schema"].get("required", ()), body["schema"]["properties"]
            else:
                required = [each["name"] for each in listed if each["required"]]
                yield method, path, "params", required, [each["name"] for each in listed]


def send(client, method, path, how, given):
    if how == "params":
        given = {name: json.dumps(value) if isinstance(value, dict) else value for name, value in given.items()}
    if path == "/v1/add_file":
        response = client.post(path, params=given | {"name": f"{given['name']}.txt"}, content=b"New.")
    else:
        response = client.request(method, path, **{how: given})
    assert response.status_code != 500, (path, given, response.text)
    return response


def hidden_records(superuser):
    tables = superuser.execute(
        "select table_name from information_schema.columns"
        " where table_schema = 'ledger_data' and column_name = 'salt' and table_name <> 'id_salts' order by 1"
    ).fetchall()
    query = "select t::text from ledger_data.{} t where tenant_id = 'theirs' or 'secret' = any(scopes) order by 1"
    records = [row for (table,) in tables for row in superuser.execute(query.format(table))]
    assert len(records) > 100
    return records


def test_no_route_answers_without_a_token_or_above_its_role(served):
    nobody, reader, writer = served.client(token=""), served.client("reader"), served.client("writer")
    listed = {(method, path) for method, path, *_ in routes(nobody)}
    assert {f"/v1/{each.name}" for each in OPERATIONS} < {path for _, path in listed}
    for method, path in [*listed, ("post", "/mcp")]:
        response = nobody.request(method, path)
        assert (response.status_code, response.headers["www-authenticate"]) == (401, "Bearer"), path
    assert [path for method, path in listed if method == "post" and reader.post(path).status_code != 403] == []
    refused = {path for method, path in listed if method == "post" and writer.post(path).status_code == 403}
    deciding = ("accept", "reject", "prefer", "unprefer", "merge", "unmerge", "reinstate", "move", "erase")
    assert {f"/v1/{name}" for name in deciding} <= refused
    assert writer.post("/v1/append", json={"records": [], "as_reviewer": True}).status_code == 403


@pytest.mark.citus
def test_no_route_shows_or_changes_what_is_hidden(served, superuser, filled):
    before = hidden_records(superuser)
    client, operator = served.client(**MINE), served.client(tenant="mine", scopes=ALL_SCOPES)
    showing = set()
    for method, path, how, required, names in sorted(routes(client), key=lambda route: route[:2]):
        tried = zip(attempts(required, names, HIDDEN), attempts(required, names, ABSENT), strict=True)
        for at_hidden, at_nothing in tried:
            response = send(client, method, path, how, at_hidden)
            if HIDDEN not in str(at_hidden):
                # A write may have stored the word, as its caller gave it.
                assert method == "post" or HIDDEN not in response.text, (path, at_hidden)
            elif method == "get":
                other = send(client, method, path, how, at_nothing)
                assert response.status_code == other.status_code, (path, at_hidden)
                assert response.text.count(HIDDEN) == other.text.count(ABSENT), (path, at_hidden)
            if (
                method == "get"
                and path not in showing
                and send(operator, method, path, how, at_hidden).text.count(HIDDEN) > 1
            ):
                showing.add(path)
    # The aim is true: with the scope, the same requests do show it.
    assert len(showing) >= 20, showing
    assert hidden_records(superuser) == before
    for path in PUBLIC:
        assert not re.search(f"{HIDDEN}|theirs", served.client(token="").get(path).text), path


def test_no_tool_shows_or_changes_what_is_hidden(served, superuser, filled, monkeypatch):
    monkeypatch.setattr(tools, "SECONDS_TO_WAIT", 0)  # No workers run.
    before = hidden_records(superuser)

    async def said(agent, tool, word):
        schema = tool.input_schema
        tried = attempts(schema["required"], schema["properties"], word)
        return [(await agent.call_tool(tool.name, each)).content[0].text.count(word) for each in tried]

    async def sweep():
        async with (
            agent_of(served, served.token(**MINE)) as agent,
            agent_of(served, served.token(tenant="mine", scopes=ALL_SCOPES)) as operator,
        ):
            for tool in (await agent.list_tools()).tools:
                echoes = await said(agent, tool, ABSENT)
                assert await said(agent, tool, HIDDEN) == echoes, tool.name
                if tool.annotations.read_only_hint and tool.name != "ask":  # The scripted model has no answers.
                    assert await said(operator, tool, HIDDEN) != echoes, tool.name

    asyncio.run(sweep())
    assert hidden_records(superuser) == before
