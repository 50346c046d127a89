"""Recognising chats, and Slack's exports."""

import json

import pytest

from ledger.ingesting.readers import Note, ReadOptions, read
from tests.support.reading import items


def post(text, second, **more):
    return {"type": "message", "text": text, "ts": f"{1711933200 + second}.000100", **more}


DAY = [
    *(post("", n, subtype="bot_message", bot_id="B1") for n in range(25)),
    post("<@U1> has joined the channel", 30, user="U1", subtype="channel_join"),
    post("Build 41 passed", 31, subtype="bot_message", username="Builds", bot_id="B1"),
    post("Who owns R&amp;D?", 32, user="U1", user_profile={"real_name": "Ann Lee"}, thread_ts="1711933232.000100"),
    post("Ask <@U1> in <#C1|lab>, or <https://example.org|here>", 33, user="U2"),
    post("<b>Me</b>", 34, user="U2", thread_ts="1711933232.000100"),
]


def test_a_day_of_slack(tmp_path):
    found = items(tmp_path / "day.json", json.dumps(DAY), root=tmp_path)
    assert [(each.text, each.metadata["conversation_id"], each.metadata["turn_no"]) for each in found] == [
        ("Builds: Build 41 passed", "day.json", 1),
        ("Ann Lee: Who owns R&D?", "day.json#thread-1711933232.000100", 1),
        ("U2: Ask @Ann Lee in #lab, or here (https://example.org)", "day.json", 2),
        ("U2: <b>Me</b>", "day.json#thread-1711933232.000100", 2),
    ]
    assert {each.published_at[:10] for each in found} == {"2024-04-01"}
    assert found[0].metadata["role"] == "bot"


def test_an_export_gives_names_and_time_zones(tmp_path):
    (tmp_path / "lab").mkdir()
    alone = items(tmp_path / "lab" / "2024-04-01.json", json.dumps(DAY))
    member = {"id": "U2", "name": "bo", "tz": "America/Los_Angeles", "profile": {"real_name": "Bo Diaz"}}
    (tmp_path / "users.json").write_text(json.dumps([member]))
    (tmp_path / "channels.json").write_text(json.dumps([{"id": "C1", "name": "lab"}]))
    found = [each.item for each in read([tmp_path], ReadOptions())]
    documents = [each for each in found if not isinstance(each, Note)]
    assert len(found) == len(documents) + 2
    assert (documents[-1].text, documents[-1].published_at) == (
        "Bo Diaz: <b>Me</b>",
        "2024-03-31T18:00:34.000100-07:00",
    )
    assert [each.document_id for each in documents] == [each.document_id for each in alone]


@pytest.mark.parametrize("first", [{"text": "The chat began."}, {"version": 2}, {"text": ""}])
def test_a_chat_is_recognised_whatever_comes_first(tmp_path, first):
    last = items(tmp_path / "a.json", json.dumps([first, {"user": "Ann", "text": "Hi", "time": "2024-04-01"}]))[-1]
    assert (last.text, last.published_at) == ("Ann: Hi", "2024-04-01")
