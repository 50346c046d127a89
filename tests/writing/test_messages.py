"""Adding a conversation's messages again and again."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from openai.types.chat import ChatCompletionMessage
from sqlalchemy import create_engine
from sqlalchemy.ext.asyncio import create_async_engine

from ledger import ALL_SCOPES, AsyncLedger, InvalidInput
from tests.support.common import WordEmbedder, dump
from tests.support.talk import assistant, user

pytestmark = pytest.mark.core


def turns(words):
    """A word in capitals is the assistant's."""
    return [(assistant if word.isupper() else user)(word) for word in words.split()]


def stored(db):
    query = """
        select text from ledger.documents d
        join ledger.revisions v on (v.document_id, v.revision) = (d.document_id, d.current_revision)
        order by metadata -> 'turn_no'
    """
    return " ".join(row["text"].partition(": ")[2] for row in db.sql(query))


def statuses(outcomes):
    return [each.status for each in outcomes]


CALLS = {
    "next turns": (["hi A", "yes B", "yes"], "hi A yes B yes"),
    "one at a time": (["yes", "A", "yes", "B", "yes"], "yes A yes B yes"),
    "whole list": (["hi", "hi A yes", "hi A yes A yes", "hi A yes A yes"], "hi A yes A yes"),
    "twice in one list": (["yes yes", "yes yes yes"], "yes yes yes"),
    "a call made again": (["hi A", "yes B", "yes B"], "hi A yes B"),
    "a late copy": (["hi A", "hi A yes B", "hi A yes"], "hi A yes B"),
    "a window": (["hi A yes", "A yes B", "yes B yes"], "hi A yes B yes"),
    "the first said again": (["yes A no B", "yes C"], "yes A no B yes C"),
    "both ways": (["hi A", "yes", "hi A yes B", "no"], "hi A yes B no"),
    "an answer generated again": (["hi A so B", "hi A so C", "hi A so C ok"], "hi A so B C ok"),
    "a fork": (["hi A so B yes", "hi A so C yes"], "hi A so B yes C yes"),
    "an edit": (["hi A so B ok C", "hi A oh B ok C", "hi A oh B ok C no"], "hi A so B ok C oh no"),
    "one put in": (["hi A yes", "hi A B yes"], "hi A yes B"),
    "the middle left out": (["hi A yes B so C", "hi A so C yes"], "hi A yes B so C yes"),
}


@pytest.mark.parametrize(("calls", "whole"), CALLS.values(), ids=CALLS)
def test_nothing_is_stored_twice_and_nothing_is_lost(db, repo, calls, whole):
    for call in calls:
        repo.add_messages(turns(call), "c")
    assert stored(db) == whole


def test_ids_and_times_settle_what_is_new(db, repo):
    first, second = (user("yes", timestamp=f"2024-05-01T10:0{n}:00Z") for n in range(2))
    assert [repo.add_messages([each], "c")[0].status for each in (first, second, first)] == ["created"] * 2 + [
        "present"
    ]
    for n in (1, 2, 1):
        repo.add_messages([assistant("SURE?", id=n), *([user("yes")] if n == 2 else [])], "c")
    assert statuses(repo.add_messages([assistant("REALLY?", id=1)], "c")) == ["created"]
    assert stored(db) == "yes yes REALLY? SURE? yes"


@pytest.mark.parametrize("with_ids", [False, True])
@pytest.mark.parametrize("gone", [0, 2, 3])
def test_an_erased_message_does_not_come_back_with_the_list(db, repo, cluster, database, gone, with_ids):
    words = ["hi", "A", "so", "B"]
    words[gone] = "wombat"
    messages = [
        each | ({"id": f"{n:024x}"} if with_ids else {}) for n, each in enumerate(turns(" ".join([*words, "ok"])))
    ]
    repo.erase(document=repo.add_messages(messages[:4], "c")[gone].id)
    expected = ["refused" if n == gone else "present" for n in range(4)]
    assert statuses(repo.add_messages(messages, "c")) == [*expected, "created"]
    assert "wombat" not in dump(cluster, database)


def test_a_conversation_goes_on_after_erasures(db, repo):
    outcomes = repo.add_messages(turns("hi A so B"), "c")
    for n in (0, 1, 3):
        repo.erase(document=outcomes[n].id)
    assert statuses(repo.add_messages(turns("ok C"), "c")) == ["created"] * 2
    assert stored(db) == "so ok C"


def test_a_message_moved_out_of_sight_is_not_stored_again(db, repo):
    messages = turns("hi A secret B")
    secret = repo.add_messages(messages, "c")[2]
    db.repository("default", ALL_SCOPES).move(document=secret.id, policy_scope=["clinic"], reason="private")
    db.repository("default", ["default"]).add_messages(messages, "c")
    assert stored(db) == "hi A secret B"


def test_a_hidden_message_is_not_in_a_writers_way(db):
    db.repository("default", ALL_SCOPES).add_messages([user("hi"), user("secret", policy_scope=["clinic"])], "c")
    assert statuses(db.repository("default", ["default"]).add_messages([user("secret")], "c")) == ["created"]


def test_messages_as_apis_have_them(db, repo):
    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "parts": [{"text": "hi"}], "mood": "fine"},
        {"type": "function_call", "name": "search", "arguments": "{}"},
        ChatCompletionMessage(role="assistant", content="A"),
        {"role": "model", "parts": [{"text": "Hm.", "thought": True}, {"text": "B"}]},
        "hello",
        user("\ud800"),
        user("so", conversation_id="other"),
        user("ok"),
    ]
    for _ in range(2):
        outcomes = repo.add_messages(messages, "c", user_id="ann")
        assert [each.line for each in outcomes if each.status == "refused"] == [6, 7, 8]
        assert stored(db) == "hi A B ok"
    [first] = db.sql("select source_id, metadata from ledger.documents where metadata -> 'turn_no' = '1'")
    known = {"speaker": "User", "role": "user", "conversation_id": "c", "turn_no": 1, "user_id": "ann"}
    assert first == {"source_id": "user:ann", "metadata": known | {"mood": "fine"}}


def test_a_wrong_call_is_named(repo):
    with pytest.raises(InvalidInput, match="list of messages"):
        repo.add_messages(user("hi"), "c")
    with pytest.raises(InvalidInput, match="conversation_id"):
        repo.add_messages([], "c" * 101)
    with pytest.raises(InvalidInput, match="user_id"):
        repo.add_messages([user("hi", name="Ann"), user("hi", name="Bo")], "c", user_id="ann")


def test_calls_at_the_same_time_take_turns(db, repo):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda word: repo.add_messages([user(word)], "c"), "abcd"))
    assert sorted(stored(db).split()) == list("abcd")


def test_messages_join_a_callers_transaction(db, cluster, database):
    url = cluster.url(database)
    engine = create_engine("postgresql+psycopg://", creator=lambda: psycopg.connect(url))
    with engine.connect() as connection:
        joined = db.repository("default", ["default"], connection=connection)
        joined.add_messages(turns("hi"), "c")
        assert statuses(joined.add_messages(turns("hi A"), "c")) == ["present", "created"]
        connection.rollback()
    engine.dispose()
    assert stored(db) == ""

    async def add():
        engine = create_async_engine(
            "postgresql+psycopg://", async_creator=lambda: psycopg.AsyncConnection.connect(url)
        )
        async with (
            await AsyncLedger.connect(cluster.url(database), WordEmbedder()) as ledger,
            engine.begin() as connection,
        ):
            await ledger.repository("default", ["default"], connection=connection).add_messages(turns("so B"), "c")
        await engine.dispose()

    asyncio.run(add())
    assert stored(db) == "so B"


def test_forgetting_a_user_takes_their_messages_however_they_were_named(db, repo):
    repo.add_messages(turns("oboe OBOE"), "once", user_id="ann")
    repo.add_messages(turns("tuba TUBA"), "once")
    repo.add_messages([user("harp", user_id="ann"), assistant("HARP")], "own")
    repo.add_messages([assistant("LUTE")], "own")
    repo.add_messages([user("drum", user_id="ann"), user("fife", user_id="bo")], "group")
    repo.add_messages([user("gong")], "group")
    repo.add_messages([user("horn", name="Cy")], "once")
    [later] = db.sql("select metadata from ledger.documents where document_id like 'once#turn-3-%%'")
    assert later["metadata"]["user_id"] == "ann"
    repo.erase(source="user:ann")
    assert stored(db) == "fife gong horn"


def test_a_role_may_be_given_as_the_type(db, repo):
    messages = [{"type": kind, "content": kind} for kind in ("system", "human", "ai", "tool")]
    assert statuses(repo.add_messages(messages, "c", user_id="ann")) == ["created"] * 2
    rows = db.sql("select metadata from ledger.documents order by document_id")
    assert [(row["metadata"]["role"], row["metadata"].get("user_id")) for row in rows] == [
        ("human", "ann"),
        ("ai", None),
    ]
