"""The tools, called through the SDK's own client."""

import asyncio
import json
import os
import sys
from contextlib import asynccontextmanager

import pytest
from mcp import Client, StdioServerParameters

from tests.support.common import working
from tests.support.serving import agent_of

MOVE = {
    "text": "Ann Lee works at Acme. Acme is owned by Borealis.",
    "facts": [
        {
            "subject_id": "person:ann",
            "predicate": "WORKS_AT",
            "object_id": "org:acme",
            "quote": "Ann Lee works at Acme",
            "valid_from": "2020",
            "valid_to": "2099-03",
        },
        {"subject_id": "org:acme", "predicate": "OWNED_BY", "object_id": "org:borealis"},
    ],
    "entities": [{"entity_id": "person:ann", "name": "Ann Lee", "type": "person"}],
}


async def called(agent, tool, **arguments):
    result = await agent.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return json.loads(result.content[0].text)


async def refused(agent, tool, **arguments):
    result = await agent.call_tool(tool, arguments)
    assert result.is_error, result.content
    return result.content[0].text


def test_an_agent_remembers_reads_and_retracts(served, db):
    async def act():
        async with agent_of(served, served.token("writer", "helper")) as agent:
            unquoted = {"subject_id": "org:acme", "predicate": "IS_LISTED", "value": False, "quote": "is not listed"}
            assert "facts.2.quote:" in await refused(agent, "remember", **MOVE | {"facts": [*MOVE["facts"], unquoted]})
            note = await called(agent, "remember", **MOVE)
            assert (len(note["claim_ids"]), note["unnamed"]) == (2, ["org:acme", "org:borealis"])
            cited = {"claim_id": note["claim_ids"][0], "document_id": note["document_id"]}
            cited["quote"] = "Ann Lee works at Acme"

            assert (await called(agent, "find_entity", name="ann le"))["entities"][0]["entity_id"] == "person:ann"
            [fact] = (await called(agent, "facts", entity_id="person:ann"))["facts"]
            assert (fact["subject"], fact["object_id"], fact["cited"]) == ("Ann Lee", "org:acme", [cited])
            found = await called(agent, "search", query="Where does Ann Lee work?")
            assert (found["facts"][0], found["passages"][0]["source_id"]) == (fact, "helper")
            [why] = (await called(agent, "why", entity_id="person:ann"))["facts"]
            assert (why["status"], why["cited"][0]["source_id"]) == ("current", "helper")
            for dated in (fact, why["cited"][0]):
                assert (dated["valid_from"], dated["valid_to"]) == ("2020", "2099-03")
            hops = (await called(agent, "walk", entity_id="person:ann"))["hops"]
            assert [(each["entity_id"], each["cited"][0]["quote"]) for each in hops] == [
                ("org:acme", cited["quote"]),
                ("org:borealis", MOVE["text"]),
            ]
            answer = await called(agent, "ask", question="Who works at Acme?")
            assert "Ann Lee" in answer["answer"]
            assert answer["citations"][0]["document_id"] == note["document_id"]

            assert "Did you mean one of these? person:ann" in await refused(agent, "facts", entity_id="ann_lee")
            assert "tenant: no such field" in await refused(agent, "facts", entity_id="a", tenant="other")
            assert "Choose from search" in await refused(agent, "erase")
            gone = await called(agent, "retract", document_id=note["document_id"], reason="misheard")
            assert gone == {"claims_retracted": 2}
            assert await called(agent, "search", query="Ann Lee") == {"facts": [], "passages": []}

    with working(db):
        asyncio.run(act())
    assert {each["actor"] for each in db.sql("select actor from ledger.withdrawals")} == {"helper"}


def test_an_agent_is_told_how_to_finish_a_change_of_job_and_what_to_try_next(served, db):
    acme = {"subject_id": "person:ann", "predicate": "WORKS_AT", "object_id": "org:acme"}
    bolt = acme | {"object_id": "org:bolt"}

    async def act():
        async with agent_of(served, served.token("writer", "helper")) as agent:
            assert "also_holding" not in await called(agent, "remember", text="Ann works at Acme.", facts=[acme])
            moved = await called(agent, "remember", text="Ann now works at Bolt.", facts=[bolt])
            assert moved["also_holding"] == [acme]
            assert "denied" in moved["note"]
            left = [bolt, acme | {"stance": "denied"}]
            assert "also_holding" not in await called(agent, "remember", text="Ann left Acme for Bolt.", facts=left)
            [fact] = (await called(agent, "facts", entity_id="person:ann"))["facts"]
            assert fact["object_id"] == "org:bolt"

            for tool in ("facts", "why"):
                none = await called(agent, tool, entity_id="person:ann", predicate="EMPLOYER")
                assert (none["facts"], none["other_predicates"]) == ([], ["WORKS_AT"])
            for tool in ("facts", "why", "walk"):
                assert "direction in" in (await called(agent, tool, entity_id="org:bolt"))["note"]
            bad = [bolt, bolt | {"value": 1}]
            assert "facts.1.object_id:" in await refused(agent, "remember", text="Ann.", facts=bad)
            assert "claim_id and document_id" in await refused(agent, "retract", reason="wrong")

            assert "not_accepted" not in moved
            db.repository("default", ["default"]).set_vocabulary({"version": "1", "predicates": {"WORKS_AT": {}}})
            facts = [bolt, bolt | {"predicate": "OWNS"}]
            owning = await called(agent, "remember", text="Ann works at Bolt, and owns it.", facts=facts)
            [rejected] = owning["not_accepted"]
            assert (rejected["claim_id"], rejected["state"]) == (owning["claim_ids"][1], "rejected")
            assert "OWNS is not in the vocabulary" in rejected["reason"]

    with working(db):
        asyncio.run(act())


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_reader_has_no_tool_that_writes_and_results_are_short(served, db, repo, mode):
    text = "The hub has many parts. " * 400
    repo.add_document("d", text, source_id="s")
    said = {"subject_id": "hub", "predicate": "HAS", "source_document_id": "d", "extractor_version": "1"}
    repo.append([said | {"object_id": f"part:{n}", "source_span": {"start": 0, "end": len(text)}} for n in range(60)])
    db.work()

    async def act():
        async with agent_of(served, served.token("reader"), mode=mode) as agent:
            tools = (await agent.list_tools()).tools
            assert [each.name for each in tools] == ["search", "find_entity", "facts", "why", "walk", "ask"]
            assert all(each.annotations.read_only_hint for each in tools)
            assert "needs the role writer" in await refused(agent, "remember", text="No.")
            assert "needs the role writer" in await refused(agent, "retract", document_id="d", reason="No.")
            for tool in ("facts", "why", "walk"):
                result = await called(agent, tool, entity_id="hub")
                assert result["cut_short"]
                assert len(json.dumps(result)) < 15_000

    asyncio.run(act())


def test_over_standard_input_with_the_workers_inside_until_the_token_is_revoked(db, cluster, database):
    @asynccontextmanager
    async def started(**settings):
        environment = {**os.environ, "LEDGER_URL": cluster.url(database), **settings}
        async with Client(
            StdioServerParameters(command=sys.executable, args=["-m", "ledger", "mcp"], env=environment)
        ) as agent:
            yield agent

    async def act():
        async with started(LEDGER_TOKEN=db.add_token("helper", ["notes"], role="writer", tenant="t")) as agent:
            assert "$ref" not in (await agent.list_tools()).model_dump_json()
            await called(agent, "remember", **MOVE)
            db.repository("t", ["notes"]).wait()
            assert (await called(agent, "facts", entity_id="person:ann"))["facts"][0]["object_id"] == "org:acme"
            db.revoke_token("helper", tenant="t")
            assert "revoked" in await refused(agent, "facts", entity_id="person:ann")

    asyncio.run(act())
    assert db.repository("t", ["notes"]).scope_sets() == [["notes"]]
