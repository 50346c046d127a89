"""Answers, their citations and their cache."""

import json

import pytest

from ledger import ALL_SCOPES, InvalidInput, Ledger
from ledger.answers import asking
from ledger.errors import UnusableReply
from tests.support.common import ACME, HQ, MARKER, WordEmbedder, dump, one_at_a_time, say, work
from tests.support.scripted_model import Raw, last_message, schema_of


def given(body):
    return json.loads(last_message(body).removeprefix("Evidence:").rpartition("Question:")[0])


def repeat(body):
    """Stands in for a model that says each piece of evidence back, and cites it."""
    return {"sentences": [{"text": each["text"], "evidence": [label]} for label, each in given(body).items()]}


@pytest.fixture
def speaking(model):
    model.script["answer"] = repeat
    return model


def test_with_no_model_the_answer_is_the_best_fact(cli, db, repo):
    empty = repo.ask("Where is Acme?")
    assert (empty.status, empty.text, empty.citations) == ("no evidence", "No evidence.", [])
    claim = say(repo, ACME, HQ, "oslo", valid_from="2020", document="filing")
    say(repo, "org:beta", "MAKES", value="tea")
    work(db)
    answer = repo.ask(f"{ACME} headquartered", 1)
    assert (answer.status, answer.text) == (
        "evidence",
        f"{ACME} headquartered in oslo from 2020. [1]",
    )
    [text] = [row["text"] for row in db.sql("select text from ledger.revisions where document_id = 'filing'")]
    assert answer.citations == answer.evidence[0].citations
    assert [(each.claim_id, each.document_id, each.quote) for said in answer.evidence for each in said.citations] == [
        (claim, "filing", text),
        (None, "filing", text),
    ]
    assert all(each.quote == text[each.span_start : each.span_end] and each.revision for each in answer.citations)
    assert "[1] filing [0:31] at sha256:" in cli("ask", f"{ACME} oslo").stdout
    assert cli("ask", "What is there?", "--global", "--json").rows[0]["citations"][0]["claim_id"] == claim


def test_an_id_that_was_not_given_is_not_evidence(model, db, repo):
    claim = say(repo, ACME, HQ, "oslo")
    hidden = say(db.repository("default", ALL_SCOPES), ACME, "OWNS", "mill", scopes=["deals"])
    work(db)
    invented = {"text": "It owns a mill [1].", "evidence": ["E99", hidden]}
    model.script["answer"] = {"sentences": [{"text": "It is in Oslo.", "evidence": ["E1", "E7"]}, invented]}
    answer = repo.ask("Where is Acme?")
    assert (answer.status, answer.text) == ("answered", "It is in Oslo. [1] It owns a mill. [unsupported]")
    assert ([each.is_supported for each in answer.sentences], [each.claim_id for each in answer.citations]) == (
        [True, False],
        [claim],
    )
    assert "mill" not in model.asked("answer")[0]
    for number, sentences in enumerate(([invented], [])):
        model.script["answer"] = {"sentences": sentences}
        assert repo.ask(f"What does it own? {number}").text == "No evidence."


def test_with_no_evidence_the_model_is_not_asked(speaking, repo):
    assert (repo.ask("Where is Acme?").status, speaking.requests) == ("no evidence", [])


@pytest.mark.long_but_first
@pytest.mark.parametrize(
    "reply", [schema_of, {}, [], Raw(refusal="No."), {"sentences": [{"text": "a\0", "evidence": ["E1"]}]}]
)
def test_an_unusable_reply_is_an_error_and_not_an_empty_answer(model, db, repo, reply):
    say(repo, ACME, HQ, "oslo")
    work(db)
    model.script["answer"] = reply
    with pytest.raises(UnusableReply):
        repo.ask("Where is Acme?")


def test_the_cache_follows_the_evidence_and_all_that_was_asked(speaking, db, repo, superuser):
    def is_cached(reader=repo, **asked):
        return reader.ask("Where is Acme?", **asked).model_usage == {"cached replies": 1}

    other = db.repository("other", ["default"])
    for each in (repo, other):
        say(each, ACME, HQ, "oslo")
    work(db)
    assert [is_cached(), is_cached()] == [False, True]
    wider = db.repository("default", ["default", "deals"])
    assert [is_cached(other), is_cached(wider), is_cached(valid_at="2500"), is_cached(limit=9)] == [False] * 4

    say(wider, ACME, "OWNS", "mill")
    work(db)
    assert [is_cached(), is_cached(wider)] == [True, False]
    say(repo, ACME, HQ, MARKER, document="leak")
    work(db)
    assert MARKER in repo.ask("Where is Acme?").text
    repo.retract(document="leak", reason="made up")
    assert MARKER not in repr(superuser.execute("select reply from ledger_data.model_calls").fetchall())
    assert MARKER not in repr(repo.ask("Where is Acme?"))


def test_after_erasure_no_cached_answer_holds_the_text(speaking, db, repo, cluster, database):
    say(repo, ACME, HQ, "oslo")
    repo.add_document("leak", "Nothing to see.", source_id="s")
    repo.add_entities([{"entity_id": "oslo", "name": MARKER, "source_document_id": "leak"}])
    work(db)
    assert MARKER in repo.ask(f"{ACME} headquartered", 1).text
    repo.erase(document="leak")
    assert MARKER not in dump(cluster, database)


def test_a_changed_sentence_changes_the_answer_and_changing_it_back_works(speaking, db, repo):
    for city in ("Oslo", "Bern", "Oslo"):
        repo.add_document("page", f"Acme is in {city}.", source_id="s")
        work(db)
        assert repo.ask("Where is Acme?").text == f"Acme is in {city}. [1]"


def test_a_read_only_connection_is_answered_without_the_cache(speaking, db, repo, cluster, database):
    say(repo, ACME, HQ, "oslo")
    work(db)
    cluster.run(f"alter database {database} set default_transaction_read_only = on")
    with Ledger.connect(cluster.url(database), WordEmbedder()) as replica:
        answers = [replica.repository("default", ["default"]).ask("Where is Acme?") for _ in range(2)]
    assert [(each.status, each.model_usage["calls"]) for each in answers] == [("answered", 1)] * 2


def test_a_global_answer_maps_over_summaries_and_reduces_to_their_claims(speaking, db, repo, monkeypatch):
    claims = {say(repo, f"{group}{n}", "KNOWS", f"{group}{(n + 1) % 3}") for group in "ab" for n in range(3)}
    work(db)
    monkeypatch.setattr(asking, "EXHIBITS_AT_ONCE", 3)
    speaking.script["answer"] = lambda body: {
        "sentences": [{"text": " ".join(each["text"] for each in given(body).values()), "evidence": list(given(body))}]
    }
    answer = repo.ask("Who knows whom?", mode="global")
    assert (answer.model_usage["calls"], len(answer.sentences)) == (3, 1)
    assert {each.claim_id for each in answer.citations} == claims

    repo.retract(claim=(gone := claims.pop()), reason="wrong")
    assert gone not in repr(repo.ask("Who knows whom?", mode="global"))
    with pytest.raises(InvalidInput, match="of the present"):
        repo.ask("Who knew whom?", mode="global", valid_at="2020")


@pytest.mark.parametrize(
    "narrowed", [{"since": "2023"}, {"sources": ["mail"]}, {"documents": ["new"]}, {"metadata": {"team": "ops"}}]
)
def test_filters_narrow_the_evidence(db, repo, narrowed):
    repo.add_document("old", "The door code is 11.", source_id="wiki", published_at="2020")
    repo.add_document("new", "The door code is 22.", source_id="mail", published_at="2024", metadata={"team": "ops"})
    work(db)
    assert len(repo.ask("What is the door code?").evidence) == 2
    assert [each.text for each in repo.ask("What is the door code?", **narrowed).evidence] == ["The door code is 22."]
    with pytest.raises(InvalidInput, match="Ask locally"):
        repo.ask("What is the door code?", mode="global", **narrowed)


def test_the_command_takes_the_filters(cli, db, repo):
    repo.add_document("old", "The door code is 11.", source_id="wiki", published_at="2020", metadata={"floor": 1})
    repo.add_document("new", "The door code is 22.", source_id="mail", published_at="2024")
    work(db)
    assert "22" in cli("ask", "door code", "--since", "2023", "--source", "mail").stdout.splitlines()[0]
    assert "11" in cli("ask", "door code", "--metadata", "floor=1", "--document", "old").stdout.splitlines()[0]


def test_with_no_model_a_question_about_a_period_gets_what_was_said_then(db, repo):
    texts = {
        "2023-06-01": "Last week I did say that the bicycle was fine.",
        "2024-05-08": "The bicycle has a puncture.",
        "2024-05-14": "The soup is cold.",
    }
    messages = [{"speaker": "Ann", "text": text, "timestamp": day} for day, text in texts.items()]
    repo.add_messages(messages, "chat", extract=False)
    work(db)
    for question, expected in {
        "What did I say last week?": "puncture",
        "What did Ann say last week?": "puncture",
        "What did I say about the bicycle last week?": "puncture",
        "What happened yesterday?": "soup",
        "What happened on 8 May 2024?": "puncture",
        "What did I say today?": "No evidence.",
        "Who won the regatta yesterday?": "No evidence.",
    }.items():
        assert expected in repo.ask(question, valid_at="2024-05-15T12:00Z").text, question


def test_with_no_model_a_word_is_known_in_its_other_forms_in_any_language(db, repo):
    repo.add_document("de", "Die Häuser der Altstadt wurden nach dem Brand wieder aufgebaut.", source_id="news")
    work(db)
    assert [each.document_id for each in repo.ask("Haus").citations] == ["de"]


def test_a_heading_is_said_once(cli, db, repo, tmp_path):
    sections = [f"## {name}\n\n" + f"{name} are sold here every day. " * 30 for name in ("Anvils", "Ropes")]
    (file := tmp_path / "shop.md").write_text("\n\n".join(["# Shop", *sections]))
    cli("ingest", str(file))
    work(db)
    assert repo.ask("Where are ropes sold?").text.startswith("Shop > Ropes Ropes are sold here every day.")


def test_a_question_about_an_earlier_year_gets_the_value_of_that_year(db, repo):
    one_at_a_time(repo)
    for city, year in (("oslo", "2010"), ("bern", "2020")):
        say(repo, ACME, HQ, city, valid_from=year)
    work(db)
    for when, city in (("in 2015", "oslo"), ("in May 2015", "oslo"), ("in 2021", "bern"), ("", "bern")):
        assert city in repo.ask(f"Where was Acme headquartered {when}?").sentences[0].text, when
    for question in ("Where was Acme headquartered before?", "Where was Acme previously headquartered?"):
        assert "oslo from 2010" in repo.ask(question).sentences[0].text, question
    for city in ("rome", "graz"):
        say(repo, "org:bolt", HQ, city, document=city)
    work(db)
    assert "rome" in repo.ask("Where was Bolt headquartered before?").sentences[0].text


def test_what_i_said_is_not_what_the_assistant_said(db, repo):
    turns = [{"role": "assistant", "content": "What did you say? I did."}, {"role": "user", "content": "Hello."}]
    repo.add_messages(turns, "chat", published_at="2024-05-14", extract=False)
    work(db)
    assert repo.ask("What did I say yesterday?", valid_at="2024-05-15").citations[0].quote == "User: Hello."


def test_a_row_of_cells_is_quoted_alone(db, repo):
    repo.add_document("firms", "firm,city,staff\nAcme,Oslo,12\nBolt Works,Bern,85\nCog,Cork,7", source_id="news")
    work(db)
    assert [each.quote for each in repo.ask("Bolt Works").citations] == ["Bolt Works,Bern,85"]
