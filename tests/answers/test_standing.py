"""What a model is told about its evidence, contests, and the short answer without a model."""

import json
from datetime import UTC, date, datetime

import pytest

from ledger import ALL_SCOPES, Ledger, Unavailable
from tests.answers.test_asking import given, repeat
from tests.support.common import ACME, HQ, WordEmbedder, disputed, one_at_a_time, say, work


def told(model, repo, question, **asked):
    """The instructions, and the evidence by its text."""
    bodies = []
    model.script["answer"] = lambda body: bodies.append(body) or repeat(body)
    repo.ask(question, **asked)
    return bodies[0]["messages"][0]["content"], {each["text"]: each for each in given(bodies[0]).values()}


def quoting(repo, document, text, quote, object_id, *, source="registry", published_at=None, **fields):
    repo.add_document(document, text, source_id=source, published_at=published_at)
    claim = {"subject_id": ACME, "predicate": HQ, "object_id": object_id, "quote": quote, "extractor_version": "1"}
    return repo.append([{**claim, "source_document_id": document, **fields}])[0].id


@pytest.mark.core
def test_the_model_knows_today_and_the_writers_own_date(model, db, repo):
    repo.add_document(
        "note", "I went to the dentist yesterday.", source_id="chat", published_at="2024-12-31T23:00-05:00"
    )
    repo.add_document("undated", "The dentist is kind.", source_id="chat")
    work(db)
    days = {datetime.now(UTC).date()}
    instructions, evidence = told(model, repo, "When did I see the dentist?")
    assert date.fromisoformat(instructions[-11:-1]) in days | {datetime.now(UTC).date()}
    assert evidence["I went to the dentist yesterday."]["date"] == "Tuesday, 2024-12-31"
    assert "date" not in evidence["The dentist is kind."]
    assert told(model, repo, "dentist", valid_at="2025-03-01")[0].endswith("Today is Saturday, 2025-03-01.")


@pytest.mark.core
def test_rumours_and_rejected_or_overtaken_passages_are_marked(model, db, repo):
    one_at_a_time(repo)
    repo.set_weight("forum", 0.2)
    for city, year in (("bergen", "2010"), ("lisbon", "2020")):
        text = f"Acme sits in {city}."
        quoting(repo, city, text, text, city, published_at=year, valid_from=year)
    quoting(repo, "rumour", "Acme sits in paris.", "Acme sits in paris.", "paris", source="forum")
    wrong = quoting(repo, "wrong", "Acme sits in rome.", "Acme sits in rome.", "rome")
    repo.add_document("gossip", "Acme sits on gold.", source_id="forum")
    repo.add_document("plain", "Acme sits still.", source_id="wiki")
    work(db)
    repo.reject(wrong, "a misprint")
    # The claim cites the revision before this one.
    repo.add_document("wrong", "News. Acme sits in rome.", source_id="registry")
    work(db)
    _, evidence = told(model, repo, "Where does Acme sit?")
    assert {text: (each["status"], each["weight"]) for text, each in evidence.items()} == {
        f"{ACME} headquartered in lisbon from 2020.": ("current", 0.8),
        "Acme sits in lisbon.": ("current", 0.8),
        "Acme sits in bergen.": ("overtaken", 0.8),
        "Acme sits in paris.": ("unconfirmed", 0.2),
        "News. Acme sits in rome.": ("rejected", 0.8),
        "Acme sits on gold.": ("unconfirmed", 0.2),
        "Acme sits still.": ("unchecked", 0.8),
    }
    assert evidence["Acme sits in bergen."]["notes"] == [f"overtaken: {ACME} headquartered in bergen"]
    assert told(model, repo, "Where does Acme sit?", valid_at="2015")[1]["Acme sits in bergen."]["status"] == "current"


def test_hidden_claims_mark_nothing(model, db, repo):
    one_at_a_time(repo)
    quoting(repo, "page", "Acme sits in oslo.", "Acme sits in oslo.", "oslo")
    work(db)
    before = told(model, repo, "Where does Acme sit?")[1]
    everyone = db.repository("default", ALL_SCOPES)
    hidden = {"subject_id": ACME, "predicate": HQ, "object_id": "bern", "quote": "oslo", "extractor_version": "1"}
    everyone.append([{**hidden, "source_document_id": "page", "policy_scope": ["default", "deals"]}])
    say(everyone, ACME, HQ, "oslo", stance="denied", source="spy", scopes=["deals"])
    work(db)
    assert told(model, repo, "Where does Acme sit?", limit=9)[1] == before
    assert told(model, everyone, "Where does Acme sit?")[1]["Acme sits in oslo."]["status"] != "current"


@pytest.mark.core
@pytest.mark.parametrize("mode", ["local", "global"])
def test_with_no_model_a_contest_cites_both_sides(db, repo, mode):
    disputed(db, repo)
    work(db)
    answer = repo.ask("What revenue has acme?", 1, mode=mode)
    assert answer.is_contested
    assert answer.text.splitlines()[0].endswith(f"{ACME} revenue 5 USD (contested). [1]")
    assert f"That is contested. According to blog (weight 0.6): {ACME} revenue 5 JPY. [2]" in answer.text
    denied = repo.ask("acme headquartered in oslo", 1, mode=mode)
    assert f"According to blog (weight 0.6): It is not so that {ACME} headquartered in oslo." in denied.text
    assert not repo.ask("acme status active", 1, mode=mode).is_contested


@pytest.mark.long_but_first
@pytest.mark.parametrize("cites", ["revenue 5 USD", "revenue 5 JPY", "Acme took 5"])
def test_a_model_that_gives_one_side_is_followed_by_the_other(model, db, repo, cites):
    repo.set_vocabulary({"version": "1", "predicates": {"REVENUE": {"cardinality": "one"}}})
    repo.set_weight("blog", 0.6)
    for unit, source, text in (("USD", "registry", "Acme took 5 dollars."), ("JPY", "blog", "Revenue was 5 yen.")):
        quoting(repo, unit, text, text, None, source=source, predicate="REVENUE", value=5, unit=unit)
    work(db)
    model.script["answer"] = lambda body: {
        "sentences": [{"text": "It is 5.", "evidence": [k for k, each in given(body).items() if cites in each["text"]]}]
    }
    answer = repo.ask("What revenue has Acme?")
    assert (answer.is_contested, {each.document_id for each in answer.citations}) == (True, {"USD", "JPY"})
    assert [each.text.startswith("That is contested.") for each in answer.sentences] == [False, True]
    assert {each.status for each in answer.evidence} == {"contested"}


FILLER = " ".join(f"Shelf number {n} holds pamphlets." for n in range(20))


@pytest.fixture
def library(db, repo):
    text = f"{FILLER} Dr. J. Okafor says that the library closes\nat six on Fridays. {FILLER}"
    repo.add_document("hours", text, source_id="wiki", published_at="2024-05-01")
    repo.set_weight("forum", 0.2)
    repo.add_document("post", "The mayor secretly sold the fountain.", source_id="forum")
    work(db)
    return text


def test_with_no_model_the_answer_is_one_sentence_with_its_exact_span(cli, repo, library):
    answer = repo.ask("When does the library close?")
    assert answer.text == "Dr. J. Okafor says that the library closes at six on Fridays. (2024-05-01) [1]"
    [cited] = answer.citations
    assert library[cited.span_start : cited.span_end] == cited.quote
    assert repo.ask("Who sold the fountain?").text.endswith("fountain. (unconfirmed; from forum, weight 0.2) [1]")
    assert json.dumps(cli("ask", "library closes", "--json").rows).count('"said_on": "2024-05-01"') >= 1


@pytest.mark.parametrize(
    "question", ["How tall is Mount Kilimanjaro?", "When does Harrods close?", "boiling point of neon"]
)
def test_a_question_about_something_else_has_no_evidence(repo, library, question):
    answer = repo.ask(question)
    assert (answer.status, answer.text, answer.citations) == ("no evidence", "No evidence.", [])


def test_a_global_question_that_names_a_stranger_has_no_evidence(db, repo):
    say(repo, ACME, HQ, "oslo")
    work(db)
    statuses = [repo.ask(each, mode="global").status for each in ("Summarise it all.", "And Acme?", "And Globex?")]
    assert statuses == ["evidence", "evidence", "no evidence"]


def test_words_alone_decide_when_the_embedder_fails(library, cluster, database):
    class Failing(WordEmbedder):
        def embed(self, texts):
            if len(texts) > 5:
                raise Unavailable("It is down.")
            return super().embed(texts)

    with Ledger.connect(cluster.url(database), Failing()) as db:
        repo = db.repository("default", ["default"])
        assert "six on Fridays" in repo.ask("When does the library close?").text
        assert repo.ask("How tall is Mount Kilimanjaro?").status == "no evidence"


@pytest.mark.parametrize(
    ("text", "question", "quote"),
    [
        (
            "| Port | Use |\n|---|---|\n| 8443 | admin |\n| 9000 | metrics. New |",
            "metrics port",
            "| 9000 | metrics. New |",
        ),
        ("Can I bring a dog? Only on a lead. Is there a cafe? No.", "Can I bring a dog?", "Only on a lead."),
        ("Welcome.\n\n## Parking fees\n\nTwo euros an hour.", "parking fees", "Two euros an hour."),
    ],
)
def test_a_header_or_a_question_leads_to_the_answer_and_is_not_it(db, repo, text, question, quote):
    repo.add_document("page", text, source_id="wiki")
    work(db)
    assert [each.quote for each in repo.ask(question).citations] == [quote]
