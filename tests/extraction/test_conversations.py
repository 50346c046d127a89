"""From messages to facts, against a scripted model."""

import json
import re
from base64 import b64encode

import pytest

from ledger import ALL_SCOPES
from ledger.flows import File
from tests.support.common import dump, utc, work
from tests.support.scripted_model import NOTHING, Raw, approve, last_message, relation
from tests.support.talk import assistant, listener, shared_case, user

pytestmark = pytest.mark.core

SIX = [
    user("I live in Berlin."),
    assistant("Are you allergic to sesame?"),
    user("Yes"),
    assistant("Are you allergic to milk?"),
    user("Yes"),
    user("I work at Acme."),
]


@pytest.fixture(autouse=True)
def _script(model):
    model.script.update(extract=listener, glean=NOTHING, check=approve)


def said(repo, subject=None, **options):
    return sorted((fact.predicate, fact.value) for fact in repo.facts(subject, **options))


def cited(db):
    query = "select value #>> '{}' as value, source_document_id as document_id, quote from ledger.claims"
    return {row["value"]: (row["document_id"], row["quote"]) for row in db.sql(query)}


def chat_file(tmp_path, messages, name="chat.json"):
    (tmp_path / name).write_text(json.dumps(messages))
    return tmp_path / name


def test_six_messages_cost_three_calls_and_each_claim_cites_its_own(db, repo, model):
    ids = [each.id for each in repo.add_messages(SIX, "c1")]
    assert not db.work().failures
    assert len(model.requests) == 3
    assert cited(db) == {
        "Berlin": (ids[0], "I live in Berlin"),
        "sesame": (ids[2], "Yes"),
        "milk": (ids[4], "Yes"),
        "Acme": (ids[5], "I work at Acme"),
    }
    assert len(said(repo, "c1#user")) == 4
    checked = json.loads(model.asked("check")[0])["statements"].values()
    [milk] = (each for each in checked if each["statement"] == "User allergic to milk.")
    assert milk["before"].endswith("Assistant: Are you allergic to milk?\nUser: ")
    assert repo.verify().ok


@pytest.mark.long_but_first
@pytest.mark.parametrize(
    ("messages", "calls"), [(SIX, 3), (SIX * 3, 6), ([user("I live in Oslo. " + "La. " * 300)] * 3, 7)]
)
def test_a_dry_run_counts_the_batches(db, repo, model, tmp_path, messages, calls):
    path = chat_file(tmp_path, messages)
    assert repo.ingest(path, dry_run=True).calls == calls
    repo.ingest(path)
    work(db)
    assert calls - 1 <= len(model.requests) <= calls  # Two jobs' claims may be checked together.
    assert repo.ingest(path, dry_run=True).calls == 0


def test_a_reply_is_read_with_a_question_from_an_earlier_call(db, repo, model):
    repo.add_messages(SIX[:2], "c1")
    work(db)
    repo.add_messages(SIX[:3], "c1")
    work(db)
    assert said(repo) == [("ALLERGIC_TO", "sesame"), ("LIVES_IN", "Berlin")]
    assert "Berlin" not in model.asked("extract")[-1].partition("Passage:\n")[2]
    assert "sesame?" in model.asked("check")[-1]
    calls = len(model.requests)
    repo.add_messages(SIX[:3], "c1")
    work(db)
    assert len(model.requests) == calls


@pytest.mark.parametrize("how", ["hidden", "retracted", "erased", "another conversation"])
def test_context_has_only_what_the_messages_readers_may_see(db, model, how):
    repo = db.repository("default", ALL_SCOPES)
    question = assistant("Are you allergic to sesame?", policy_scope=["clinic"] if how == "hidden" else None)
    repo.add_messages([user("Good morning.")], "c1")
    [asked] = repo.add_messages([question], "c2" if how == "another conversation" else "c1", extract=False)
    repo.add_messages([user("I live in Berlin.")], "c1")
    if how in ("retracted", "erased"):
        (repo.retract if how == "retracted" else repo.erase)(document=asked.id, reason="asked")
    work(db)
    assert "Good morning" in model.asked("check")[0]
    assert "sesame" not in json.dumps(model.requests)


def test_a_restricted_reply_sees_an_open_question_but_shares_no_call_with_it(db, model):
    repo = db.repository("default", ALL_SCOPES)
    repo.add_messages([SIX[0], SIX[1], user("Yes", policy_scope=["default", "clinic"]), SIX[5]], "c1")
    work(db)
    assert len(said(repo)) == 3
    assert len(said(db.repository("default", ["default"]))) == 2
    assert ["User: Yes" in each for each in model.asked("extract") if "Acme" in each] == [False]


def test_erasing_a_message_erases_all_that_saw_it(db, repo, model, cluster, database):
    secret = "my sister keeps a wombat"

    def gossip(body):
        found = listener(body)
        found["entities"] = [{"name": "User", "type": "person", "description": secret}]
        found["relations"] = [each | {"description": secret} for each in found["relations"]]
        found["relations"] += [relation(f"Well, {secret}!", "User", "SAYS", "it", message=1), {"quote": secret}]
        return found

    model.script["extract"] = gossip
    _, told = repo.add_messages([SIX[0], user(secret)], "c1")
    work(db)
    repo.add_messages([SIX[5]], "c1")
    work(db)
    assert "wombat" in dump(cluster, database)
    repo.erase(document=told.id)
    assert "wombat" not in dump(cluster, database)
    assert len(said(repo, "c1#user")) == 2


@pytest.mark.long
def test_a_yes_goes_and_returns_with_its_question(db, repo, cluster, database):
    ids = [each.id for each in repo.add_messages(SIX, "c1")]
    work(db)
    whole = said(repo)
    rest = [each for each in whole if each[1] != "sesame"]
    repo.retract(document=ids[1], reason="asked")
    assert said(repo) == rest != whole
    repo.reinstate(document=ids[1], reason="asked")
    work(db)
    assert said(repo) == whole
    repo.erase(document=ids[1])
    assert "sesame" not in dump(cluster, database)
    work(db)
    assert said(repo) == rest
    assert repo.verify().ok


@pytest.mark.parametrize(
    ("question", "answer", "drawn", "secret"),
    [
        ("Do you visit Zanzibar?", "I do, most years", {"object": "Zanzibar", "object_type": "place"}, "zanzibar"),
        ("Is Zelda here?", "She sits by me", {"subject": "Zelda", "subject_type": "person"}, "zelda"),
        ("Are you pregnant?", "I am, at last", {"predicate": "IS_PREGNANT", "object": True}, "pregnant"),
        ("Where were you jailed?", "In Oslo", {"predicate": "JAILED_IN", "object": "Oslo"}, "jailed"),
        ("你对芝麻过敏吗\uff1f", "是的\uff0c从小就这样", {"object": "芝麻"}, "芝麻"),
    ],
)
def test_no_word_of_an_erased_question_stays(db, repo, model, cluster, database, question, answer, drawn, secret):
    found = [relation(answer, "User", "HAS", "it") | drawn, relation("I own bees", "User", "OWNS", "bees")]
    model.script["extract"] = {**NOTHING, "relations": [each | {"message": 2} for each in found]}
    asked, _ = repo.add_messages([assistant(question), user(f"{answer}. I own bees.")], "c1")
    work(db)
    assert len(said(repo)) == 2
    repo.erase(document=asked.id)
    assert secret not in dump(cluster, database).lower()
    assert said(repo) == [("OWNS", "bees")]
    work(db)
    assert repo.verify().ok


def test_a_question_that_is_erased_while_its_answer_is_read(db, repo, model):
    asked, _ = repo.add_messages(SIX[1:3], "c1")

    def erasing(body):
        model.script["extract"] = listener
        repo.erase(document=asked.id)
        return listener(body)

    model.script["extract"] = erasing
    work(db)
    assert cited(db) == {}


def test_a_supplied_name_is_not_replaced_by_a_speakers_label(db, repo):
    repo.add_entities([{"entity_id": "user:ann", "name": "Ann Lee"}])
    for user_id in ("ann", "bo"):
        repo.add_messages(SIX[:1], f"chat-{user_id}", user_id=user_id)
    work(db)
    for query in ("select name from ledger.entities", "select subject_name as name from ledger.facts"):
        assert sorted(row["name"] for row in db.sql(query)) == ["Ann Lee", "User"]


@pytest.mark.long_but_first
@pytest.mark.parametrize("prune", [False, True])
@pytest.mark.parametrize("grows_at_once", [False, True])
def test_a_plain_chat_files_user_outlives_its_name(db, repo, tmp_path, prune, grows_at_once):
    (folder := tmp_path / "chats").mkdir()
    first = [user("I live in Berlin."), user("Hm.")]
    for name, messages in (("a", first), *[("b", first)] * (not grows_at_once), ("b", [*first, SIX[5]])):
        (folder / "a.json").unlink(missing_ok=True)
        chat_file(folder, messages, f"{name}.json")
        repo.ingest(folder, prune=prune)
        work(db)
    assert (len(repo.facts()), len({fact.subject_id for fact in repo.facts()})) == (2, 1)


@pytest.mark.parametrize("purpose", ["extract", "check"])
def test_one_bad_message_does_not_lose_the_others(db, repo, model, purpose):
    sound = model.script[purpose]
    model.script[purpose] = lambda body: Raw(refusal="No.") if "Gomorrah" in last_message(body) else sound(body)
    repo.add_messages([SIX[0], user("I work at Gomorrah."), *SIX[1:]], "c1")
    assert len(db.work().failures) == 1
    assert {value for _, value in said(repo)} == {"Berlin", "sesame", "milk", "Acme"}
    model.script[purpose] = sound
    db.retry()
    work(db)
    assert "Gomorrah" in cited(db)
    assert len(db.sql("select 1 from ledger.claims where state = 'accepted'")) == 5


def test_two_conversations_users_are_two_people_unless_you_say_otherwise(db, repo, tmp_path):
    repo.add_messages([user("I live in Berlin. My sister lives in Rome.")], "c1")
    repo.add_messages([user("I live in Lisbon. My sister lives in Oslo.")], "c2")
    repo.add_messages([user("I live in Paris.")], "c3", user_id="ann")
    repo.add_messages([user("I work at Acme.", name="Ann")], "c4", user_id="ann")
    for name, city in (("a.json", "Kyiv"), ("b.json", "Riga")):
        repo.ingest(chat_file(tmp_path, {"id": 1, "messages": [user(f"I live in {city}.")]}, name))
    db.work()
    assert len({fact.subject_id for fact in repo.facts()}) == 7
    assert said(repo, "user:ann") == [("LIVES_IN", "Paris"), ("WORKS_AT", "Acme")]
    assert repo.merge_proposals() == []
    repo.merge("c1#user", "user:ann")
    assert len(repo.history("user:ann")) == 3


@pytest.mark.long
def test_a_files_user_stays_one_person_when_it_is_renamed_or_conversations_change_places(db, repo, tmp_path):
    folder = tmp_path / "chats"
    folder.mkdir()
    first, other = [user("I live in Berlin."), user("Hm.")], [user("I live in Oslo.")]

    def people(name, *chats):
        for old in folder.iterdir():
            old.unlink()
        chat_file(folder, [{"messages": each} for each in chats], name)
        repo.ingest(folder, prune=True)
        work(db)
        return sorted([value for _, value in said(repo, id)] for id in {fact.subject_id for fact in repo.facts()})

    assert people("a.json", first) == [["Berlin"]]
    first.append(user("I work at Acme."))
    assert people("a.json", other, first) == [["Berlin", "Acme"], ["Oslo"]]
    first.append(user("I live in Lisbon."))
    other.append(user("I work at Bolt."))
    assert people("b.json", other, first) == [["Lisbon", "Acme"], ["Oslo", "Bolt"]]


def test_a_user_stays_one_person_after_an_erasure(db, repo):
    _, other = repo.add_messages([user("I live in Berlin. My sister lives in Rome."), user("Hm.")], "c1")
    work(db)
    repo.erase(document=other.id)
    repo.add_messages([user("I work at Acme. My sister works at Bolt.")], "c1")
    work(db)
    assert (len(repo.facts()), len({fact.subject_id for fact in repo.facts()})) == (4, 2)


def test_a_named_speaker_is_the_person_whom_documents_name(db, repo, model):
    repo.add_messages([{"speaker": "Ann Lee", "text": "I live in Berlin."}], "c1")
    repo.add_messages([{"speaker": "Ann Lee", "text": "I work at Acme."}], "c2")
    work(db)
    assert len(said(repo, repo.find_entities("Ann Lee")[0].entity_id)) == 2


def test_an_assistants_word_waits_for_a_reviewer(db, repo, model):
    repo.add_messages([user("I live in Berlin."), user("I live in Lisbon."), assistant("You live in Berlin.")], "c1")
    work(db)
    assert said(repo) == [("LIVES_IN", "Lisbon")]
    [waiting] = repo.review_queue(waits_for="review")
    assert (waiting.subject_id, waiting.quote) == ("c1#user", "You live in Berlin")
    assert "assistant" in waiting.reason


def test_a_user_who_moves_and_changes_jobs_has_the_right_present_and_past(db, repo):
    turns = [
        user("I live in Berlin. I work at Acme.", timestamp="2023-02-01T10:00:00Z"),
        assistant("Noted.", timestamp="2023-02-01T10:00:05Z"),
        user("I moved to Lisbon last month.", timestamp="2024-06-10T10:00:00Z"),
        user("I joined Bolt today.", timestamp="2024-09-02T10:00:00Z"),
    ]
    for count in range(1, 5):
        repo.add_messages(turns[:count], f"c{count}" if count < 3 else "c2", user_id="ann")
        work(db)
    assert said(repo, "user:ann") == [("LIVES_IN", "Lisbon"), ("WORKS_AT", "Bolt")]
    assert said(repo, "user:ann", valid_at="2024-07-01") == [("LIVES_IN", "Lisbon"), ("WORKS_AT", "Acme")]
    assert said(repo, "user:ann", valid_at="2023-06-01") == [("LIVES_IN", "Berlin"), ("WORKS_AT", "Acme")]


@pytest.mark.parametrize("date", [None, "2024-06-10"])
def test_of_messages_with_one_time_or_none_the_later_is_the_later_word(db, repo, model, tmp_path, date):
    cities = ["Berlin", "Zagreb", "Lisbon"]
    repo.ingest(chat_file(tmp_path, {"date": date, "messages": [user(f"I live in {each}.") for each in cities]}))
    work(db)
    [fact] = repo.facts()
    assert (fact.value, fact.is_contested) == ("Lisbon", False)
    assert ('"date": null' in model.asked("check")[0]) == (date is None)


def test_today_is_each_writers_date(db, repo, model):
    west = {"speaker": "Ann", "text": "I joined Acme today.", "timestamp": "2024-12-31T18:30:00-08:00"}
    east = {"speaker": "Bo", "text": "I joined Bolt today.", "timestamp": "2025-01-02T01:00:00+09:00"}
    repo.add_messages([west, east], "c1")
    work(db)
    assert {fact.value: fact.valid_from for fact in repo.facts()} == {
        "Acme": utc(2024, 12, 31),
        "Bolt": utc(2025, 1, 2),
    }
    assert re.findall(r"\((\S+)\) (\w+):", model.asked("extract")[0]) == [("2024-12-31", "Ann"), ("2025-01-02", "Bo")]
    assert set(re.findall(r'"date": "(.*)"', model.asked("check")[0])) == {"2024-12-31", "2025-01-02"}


def test_a_document_from_memory_is_extracted_on_its_writers_date(db, repo, model):
    found = relation("Acme opened today", "Acme", "IS", "open", valid_from="today")
    model.script["extract"] = NOTHING | {"relations": [found]}
    repo.add_document("quiet", "Acme opened today.", source_id="wire")
    for _ in range(2):
        repo.add_document(
            "d", "Acme opened today.", source_id="wire", published_at="2024-12-31T18:30-08:00", extract=True
        )
        work(db)
    assert [fact.valid_from for fact in repo.facts()] == [utc(2024, 12, 31)]
    assert len(model.asked("extract")) == 1
    assert repo.verify().ok


def test_a_flow_reads_chats_in_batches_too(db, repo, model):
    flow = db.flows.start("standard-rag", "talk", {}, tenant="default", scopes=["default"])
    for name, messages in (("a/chat.json", SIX), ("b/chat.json", [user("Yes"), user("I live in Oslo.")])):
        flow.send(
            "document-load",
            [File(name=name, base64=b64encode(json.dumps(messages).encode()).decode(), source_id="chats")],
        )
        work(db)
    assert len(model.requests) == 6
    assert "Berlin" not in model.asked("extract")[1]
    assert (len(repo.facts()), len({fact.subject_id for fact in repo.facts()})) == (5, 2)


def test_cancelling_one_message_leaves_the_rest_of_its_batch(db, repo, tmp_path):
    first, _ = repo.add_messages([SIX[0], SIX[5]], "c1")
    db.work(only=["chunker"])
    row = {"document_id": first.id, "source_id": "conversation:c1", "text": "User: I live in Berlin."}
    repo.ingest(chat_file(tmp_path, [row]), extract=False)
    db.work(only=["chunker"])
    work(db)
    assert set(cited(db)) == {"Acme"}


@pytest.mark.parametrize(
    ("name", "fact"),
    [
        ("local-date.jsonl", ("Ines Varga", "Northgate Labs", utc(2024, 12, 31))),
        ("long-message.json", ("Tomas Berg", "sesame", None)),
        ("slack-day.json", ("U01ANN", "the billing service now", None)),
    ],
)
def test_the_shared_cases(db, repo, model, name, fact):
    assert not repo.ingest(shared_case(name)).problems
    work(db)
    [found] = repo.facts()
    assert (repo.names([found.subject_id])[found.subject_id], found.value, found.valid_from) == fact
    assert name != "slack-day.json" or "(2024-04-01) U01ANN" in model.asked("extract")[0]
