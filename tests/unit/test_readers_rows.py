"""Tables, JSON rows and chat messages."""

import json

import pytest

from ledger.ingesting.readers import ReadOptions, read
from tests.support.reading import items, refusal


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_table_as_a_spreadsheet_saves_it(tmp_path, delimiter):
    table = '\ufeffContent~~~~\r\n\r\nID~ Body ~Date~Policy Scope~Team\r\n~~~~\r\n7~"a,\r\nb"~13.02.2024~"x, y"~red\r\n'
    path = tmp_path / "a.csv"
    [document] = items(path, table.replace("~", delimiter), root=tmp_path)
    assert (document.document_id, document.text, document.published_at) == ("a.csv#7", "a,\r\nb", "2024-02-13")
    assert (document.policy_scope, document.metadata) == (["x", "y"], {"Team": "red"})
    assert [found.line for found in read([path], ReadOptions())] == [5]


def test_a_row_states_its_own_fields(tmp_path):
    row = {"document_id": "d", "source_id": "s", "title": "T", "uri": "u:1", "text": "x" * 200_000, "tenant_id": "t"}
    table = ",".join(row) + "\n" + ",".join(row.values())
    for name, content in {"a.csv": table, "a.jsonl": lines(row), "a.json": json.dumps([row])}.items():
        [document] = items(tmp_path / name, content)
        assert document.model_dump(exclude_none=True) == row


@pytest.mark.parametrize(
    ("name", "content"), [("a.csv", "kind,note\ntext,hi\n"), ("a.jsonl", lines(*[{"kind": "text", "note": "hi"}] * 2))]
)
def test_choosing_columns(tmp_path, name, content):
    path = tmp_path / name
    assert "--text-column from: kind, note" in refusal(path, content)
    assert "--id-column" in refusal(path, text_column="note", id_column="key")
    document = items(path, text_column="Note", id_column="kind", root=tmp_path)[0]
    assert (document.text, document.document_id) == ("hi", f"{name}#text")


@pytest.mark.parametrize("column", ["scope", "Scopes", "policy scopes", "polcy_scope", "access_scope"])
def test_a_near_miss_for_policy_scope_is_refused(tmp_path, column):
    assert "policy_scope" in refusal(tmp_path / "a.csv", f"text,{column}\na,deals\nb,deals\n")
    assert "policy_scope" in refusal(tmp_path / "a.jsonl", lines({"text": "a", column: "deals"}))
    chat = {column: "deals", "messages": [{"role": "user", "content": "a"}]}
    assert "policy_scope" in refusal(tmp_path / "a.json", json.dumps(chat))


def test_a_row_cannot_lose_its_scope(tmp_path):
    assert "cells" in refusal(tmp_path / "a.csv", "text,policy_scope\nsecret\n")
    assert "cells" in refusal(tmp_path / "a.csv", "text,policy_scope\nsecret,,deals\n")
    assert "two columns" in refusal(tmp_path / "a.csv", "text,policy_scope,Policy Scope\nsecret,deals,\n")
    assert "metadata" in refusal(tmp_path / "a.jsonl", lines({"text": "a", "metadata": {"policy_scope": "deals"}}))


def test_ids_follow_content_and_not_position(tmp_path):
    before = {each.document_id: each.text for each in items(tmp_path / "a.csv", "text\na\nb\nb\n")}
    after = {each.document_id: each.text for each in items(tmp_path / "a.csv", "text\nnew\nb\na\nb\n")}
    assert (len(before), len(after)) == (3, 4)
    assert before.items() < after.items()


def test_bad_rows_spoil_only_themselves(tmp_path):
    table = 'id,text,date\n1,a,01/02/2024\n2,,\n3,a,,c\n4,"a"b,\n5,good\n5,again,\n6,"open\n7,lost,\n'
    date, blank, wide, quoted, good, twice, unclosed = items(tmp_path / "a.csv", table)
    assert str(date).startswith("date: '01/02/2024' could be 2024-01-02 or 2024-02-01")
    assert str(blank) == "text: it is blank"
    assert "has 4" in str(wide)
    assert "quoted" in str(quoted)
    assert good.text == "good"
    assert "twice" in str(twice)
    assert "rest of the file" in str(unclosed)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "text,date\na,01/02/2024"),
        ("a.jsonl", lines({"role": "user", "content": "a", "time": "01/02/2024"})),
        ("a.json", json.dumps({"date": "01/02/2024", "messages": [{"role": "user", "content": "a"}]})),
        ("a.md", "---\ndate: 01/02/2024\n---\na"),
        ("a.html", '<meta name="date" content="01/02/2024">a'),
    ],
)
def test_an_option_says_how_to_read_a_date(tmp_path, name, content):
    assert "--dates day-first" in refusal(tmp_path / name, content)
    found = [items(tmp_path / name, dates=order)[0].published_at for order in ("day-first", "month-first")]
    assert found == ["2024-02-01", "2024-01-02"]


def test_bad_json_rows_are_placed(tmp_path):
    nul, half, number, good = items(
        tmp_path / "a.json", json.dumps([{"text": "\0"}, {"text": "\ud800"}, 3, {"text": "a"}])
    )
    assert "NUL" in str(nul)
    assert "surrogate" in str(half)
    assert "(item 3)" in str(number)
    assert good.text == "a"


MESSAGES = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": [{"type": "text", "text": "Hi"}, {"type": "image_url", "image_url": {}}]},
    {"role": "assistant", "content": None, "tool_calls": []},
    {"role": "tool", "name": "search", "content": "42"},
    {"user": "Ann", "text": "ok", "ts": "1711963800.000000"},
    {"role": "user", "content": "Hi"},
]


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.json", json.dumps),
        ("a.json", lambda messages: json.dumps({"messages": messages})),
        ("a.jsonl", lambda messages: lines(*messages)),
        ("a.jsonl", lambda messages: lines({"messages": messages[:2]}, {"messages": messages[2:]})),
    ],
)
def test_a_chat_keeps_its_ids_as_it_grows(tmp_path, name, save):
    before = items(tmp_path / name, save(MESSAGES[:-1]))
    after = items(tmp_path / name, save(MESSAGES))
    assert [each.text for each in after] == ["User: Hi", "Ann: ok", "User: Hi"]
    assert after[1].published_at == "2024-04-01T09:30:00+00:00"
    assert after[:2] == before
    assert len({each.document_id for each in after}) == 3


def test_conversations_keep_their_scopes_and_numbers_apart(tmp_path):
    message = {"id": 1, "role": "user", "content": "a", "policy_scope": "x"}
    one, other = items(
        tmp_path / "a.jsonl", lines({"policy_scope": ["y"], "messages": [message]}, {"messages": [message]})
    )
    assert (one.policy_scope, other.policy_scope) == (["x", "y"], ["x"])
    assert one.document_id != other.document_id


def test_an_article_with_an_author_is_no_message(tmp_path):
    [document] = items(tmp_path / "a.jsonl", lines({"title": "T", "author": "Ann", "time": "noon", "text": "Words."}))
    assert (document.text, document.metadata) == ("Words.", {"author": "Ann", "time": "noon"})


def test_ids_survive_saving_the_file_another_way(tmp_path):
    first = lines({"text": "Zoë\nleft", "date": "2024-04-01T09:30:00Z"}, {"id": 12, "text": "a"})
    again = lines({"text": "Zoe\u0308\r\nleft", "date": "2024-04-01 11:30:00+02:00"}, {"id": 12.0, "text": "a"})
    before, after = ([each.document_id for each in items(tmp_path / "a.jsonl", content)] for content in (first, again))
    assert before == after
