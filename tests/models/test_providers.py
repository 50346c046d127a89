"""Language models whose servers refuse or reshape what others take. Each is scripted from its provider's reports."""

import json

import pytest

from ledger import InvalidInput, UnusableReply
from ledger.extraction import prompt
from ledger.models.chat import Chat, Request, object_schema
from ledger.models.replies import read_json
from ledger.records.vocabulary import Vocabulary
from ledger.settings import Settings
from tests.support.common import values, work
from tests.support.scripted_model import NOTHING, Raw, approve, last_message, reader, schema_of

ANSWER = {"verdict": "same"}
VERDICT = object_schema(verdict={"type": "string", "enum": ["same", "different"]})


@pytest.fixture
def model(model):
    model.script.update(extract=reader, glean=NOTHING, check=approve)
    return model


def refuse(message, status=400, **more):
    return Raw(status=status, body={"error": {"message": message, **more}})


def completion(content, finish_reason="stop", usage=None, **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish_reason}
    return Raw(body={"choices": [choice], "usage": usage})


def text_of(reply):
    return reply.content if isinstance(reply, Raw) else json.dumps(reply)


def openai_reasoning(body, reply):
    if "max_tokens" in body:
        said = "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens'."
        return refuse(said, param="max_tokens")
    if "temperature" in body:
        return refuse("Unsupported value: it does not support 0 with this model.", param="temperature")
    cap = body["max_completion_tokens"]
    thinking = min(cap, 5000)
    usage = {"completion_tokens": min(cap, 5020), "completion_tokens_details": {"reasoning_tokens": thinking}}
    return completion("", "length", usage) if cap < 5020 else completion(text_of(reply), usage=usage)


def claude(body, reply):
    for keyword in ("maxItems", "maxLength", "minimum", "maximum"):
        if f'"{keyword}"' in json.dumps(schema_of(body)):
            return refuse(f"output_config.format.schema: For this type, property '{keyword}' is not supported")
    return reply


def gemini(body, reply):
    if "maxItems" in json.dumps(schema_of(body)):
        error = {"code": 400, "message": "Request contains an invalid argument.", "status": "INVALID_ARGUMENT"}
        return Raw(status=400, body=[{"error": error}])
    if body["max_tokens"] < 1500:
        usage = {"prompt_tokens": 100, "completion_tokens": 3, "total_tokens": 100 + body["max_tokens"]}
        return completion(text_of(reply)[:6], "length", usage)
    return reply


def mistral(body, reply):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": 'Perhaps {"relations": []}'}]}
    return completion([thinking, {"type": "text", "text": text_of(reply)}])


def vllm(body, reply):
    if body["max_tokens"] > 1500:
        return refuse(
            f"'max_tokens' or 'max_completion_tokens' is too large: {body['max_tokens']}."
            " This model's maximum context length is 2048 tokens and your request has 548 input tokens."
        )
    return Raw(f"<think>So: {{}}</think>\n{text_of(reply)}")


PROVIDERS = [openai_reasoning, claude, gemini, mistral, vllm]


def serve(model, provider):
    def wrapped(script):
        return lambda body: provider(body, script(body) if callable(script) else script)

    model.script = {purpose: wrapped(script) for purpose, script in model.script.items()}


def ask(schema=VERDICT, cap=200, chat=None, text="Are they one?"):
    return (chat or Chat(Settings())).ask(None, Request("ask", [{"role": "user", "content": text}], schema, cap), dict)


@pytest.mark.long_but_first
@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_document_is_extracted_checked_and_asked_about(model, db, repo, tmp_path, provider):
    def answer(body):
        cites = schema_of(body)["properties"]["sentences"]["items"]["properties"]
        [(cited, allowed)] = [(name, each["items"]["enum"]) for name, each in cites.items() if "items" in each]
        return {"sentences": [{**dict.fromkeys(cites, "It makes anvils."), cited: allowed[:1]}]}

    model.script["answer"] = answer
    serve(model, provider)
    (path := tmp_path / "notes.txt").write_text("Acme makes anvils.")
    repo.ingest(path)
    work(db)
    assert values(repo.facts()) == ["anvils"]
    assert "It makes anvils." in repo.ask("What does Acme make?").text


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_small_cap_and_every_bound_get_through_and_are_learnt_once(model, provider):
    bounded = {"type": "array", "items": {"type": "integer", "minimum": 1, "maximum": 9}, "maxItems": 3}
    schema = object_schema(maximum_age={"type": "string", "maxLength": 30}, cites=bounded)
    model.script["ask"] = ANSWER
    serve(model, provider)
    assert ask(schema) == ANSWER
    before = len(model.requests)
    assert ask(schema) == ANSWER
    assert len(model.requests) == before + 1
    assert list(schema_of(model.requests[-1])["properties"]) == ["maximum_age", "cites"]
    assert bounded["maxItems"] == 3


def test_what_is_learnt_changes_no_version_and_no_stored_reply(model, db, repo, tmp_path):
    (path := tmp_path / "notes.txt").write_text("Acme makes anvils.")
    request = Request("ask", [{"role": "user", "content": "One?"}], VERDICT, 200)
    model.script["ask"] = ANSWER
    repo.ingest(path)
    work(db)
    Chat(Settings()).ask(repo._session, request, dict)
    serve(model, openai_reasoning)
    ask()
    model.requests.clear()
    repo.ingest(path)
    work(db)
    assert Chat(Settings()).ask(repo._session, request, dict) == ANSWER
    assert (model.requests, len(db.sql("select * from ledger.extractors"))) == ([], 1)


def choices(node):
    inner = node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
    return sum(map(choices, inner)) + (len(node.get("enum", ())) if isinstance(node, dict) else 0)


def test_too_many_choices_lose_only_the_longest_lists(model):
    vocabulary = Vocabulary.of(
        {
            "version": "1",
            "predicates": {f"P{n}": {} for n in range(245)},
            "entity_types": {f"t{n}": {} for n in range(245)},
        }
    )
    said = "Invalid schema for response_format: Expected at most 500 enum values in total within a single schema"
    model.script["ask"] = lambda body: refuse(said) if choices(schema_of(body)) > 500 else ANSWER
    assert ask(prompt.bounded(prompt.schema(vocabulary), "text")) == ANSWER
    relations = schema_of(model.requests[-1])["properties"]["relations"]
    assert ("maxItems" in relations, "enum" in relations["items"]["properties"]["stance"]) == (True, True)


def test_a_server_without_schemas_is_told_the_schema_in_words(model):
    model.script["ask"] = refuse("This response_format type is unavailable now")
    model.script["complete"] = lambda body: ANSWER if json.dumps(VERDICT) in last_message(body) else {}
    assert ask() == ANSWER
    assert model.requests[-1]["response_format"] == {"type": "json_object"}


def test_so_is_one_that_ignores_them(model):
    model.script["ask"] = lambda body: ANSWER if json.dumps(VERDICT) in last_message(body) else Raw("They are one.")
    assert (ask(), ask(), len(model.requests)) == (ANSWER, ANSWER, 3)


def test_a_refusal_that_nothing_mends_teaches_nothing(model):
    model.script["ask"] = model.script["complete"] = refuse("Request contains an invalid argument.")
    with pytest.raises(UnusableReply, match="invalid argument"):
        ask()
    model.script["ask"] = ANSWER
    ask()
    assert model.requests[-1] == model.requests[0]


def test_a_long_prompt_does_not_shorten_later_replies_and_a_ceiling_does(model):
    model.script["ask"] = lambda body: vllm(body, ANSWER) if "long" in last_message(body) else ANSWER
    ask(cap=4096, text="long")
    ask(cap=4096)
    assert model.requests[-1]["max_tokens"] == 4096
    said = "max_tokens is too large: 4096. This model supports at most 3000 completion tokens."
    model.script["ask"] = lambda body: refuse(said) if body["max_tokens"] > 3000 else ANSWER
    model.requests.clear()
    ask(cap=4096)
    ask(cap=4096)
    assert [each["max_tokens"] for each in model.requests] == [4096, 3000, 3000]


def test_the_users_own_options_stand(model, monkeypatch):
    model.script["ask"] = lambda body: openai_reasoning(body, ANSWER)
    monkeypatch.setenv("LEDGER_MODEL_OPTIONS", '{"max_tokens": 300}')
    with pytest.raises(UnusableReply, match="its thinking used up"):
        ask()
    assert model.requests[-1]["max_completion_tokens"] == 300
    model.script["ask"] = refuse("temperature must be between 0 and 2")
    monkeypatch.setenv("LEDGER_MODEL_OPTIONS", '{"temperature": 7}')
    with pytest.raises(UnusableReply, match="between 0 and 2"):
        ask()


def test_a_reply_that_runs_on_without_thinking_is_not_bought_again(model):
    model.script["ask"] = completion('{"verdict": "' + "same " * 200, "length", {"completion_tokens": 200})
    with pytest.raises(UnusableReply, match="cut off"):
        ask()
    assert len(model.requests) == 1


def test_thinking_counts_in_the_budget(model):
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 1000}
    model.script["ask"] = completion(json.dumps(ANSWER), usage=usage)
    ask(chat=(chat := Chat(Settings())))
    assert chat.usage["completion tokens"] == 900
    model.script["ask"] = lambda body: openai_reasoning(body, ANSWER)
    ask(chat=(chat := Chat(Settings())))
    assert chat.usage["completion tokens"] == 200 + 4296 + 5020


QUOTED = {"quote": 'It ends with </think> and then: [1], or {"a": 2}', "more": [3]}


@pytest.mark.parametrize(
    "before",
    ["", "```json\n", "<think>Hm.</think>", 'A draft:\n{"a": 1}\n</think>\n', "<think>It says </think>: [0]</think>\n"],
)
def test_a_quote_may_hold_the_tag_that_ends_thinking(before):
    assert read_json(before + json.dumps(QUOTED)) == QUOTED


@pytest.mark.parametrize("text", ['{"quote": "a </think> b: [1]', '<think>\n{"a": 1}\n</think>I cannot say.'])
def test_neither_a_draft_nor_a_part_of_a_quote_is_the_answer(text):
    with pytest.raises(UnusableReply):
        read_json(text)


@pytest.mark.parametrize("operation", ["", "/", "/chat/completions"])
def test_azures_version_and_key_reach_it(model, monkeypatch, operation):
    monkeypatch.setenv("LEDGER_MODEL_URL", f"{model.url}/deployments/mine{operation}?api-version=2024-10-21")
    monkeypatch.setenv("LEDGER_MODEL_API_KEY", "secret")
    model.script["ask"] = ANSWER
    ask()
    assert model.paths == ["/v1/deployments/mine/chat/completions?api-version=2024-10-21"]
    assert {name.lower(): value for name, value in model.headers[0]}["api-key"] == "secret"


def test_a_flows_address_may_hold_azures_version_and_no_other_query(db, model):
    db.flows.start("standard-rag", "one", {"url": f"{model.url}?api-version=1", "model": "m"})
    with pytest.raises(InvalidInput, match="no key in it"):
        db.flows.start("standard-rag", "two", {"url": f"{model.url}?api-version=1&key=k", "model": "m"})
