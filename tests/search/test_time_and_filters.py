"""Dates, filters, overtaken passages and conversations."""

from datetime import timedelta

import pytest

from ledger import InvalidInput
from ledger.text import periods
from tests.support.common import ACME, HQ, one_at_a_time, say, utc, values, work

pytestmark = pytest.mark.citus


def found(repo, query, limit=10, **options):
    return [each.document_id for each in repo.search(query, limit, **options).passages]


def said(repo, query, limit=10, **options):
    return [each.text for each in repo.search(query, limit, **options).passages]


def add_crowd(repo, text, count=60, **fields):
    repo.add_documents(
        {"document_id": f"x{n}", "text": f"{text} {n}.", "source_id": "news", **fields} for n in range(count)
    )


def test_a_passage_has_its_date_address_metadata_and_weight(db, repo):
    repo.set_weight("blog", 0.3)
    details = {"uri": "https://example.org/a", "metadata": {"team": "red"}}
    repo.add_document("a", "A mill.", source_id="blog", published_at="2020-05-01", **details)
    work(db)
    [passage] = repo.search("mill").passages
    assert (passage.published_at, passage.weight, passage.is_overtaken) == (utc(2020, 5, 1), 0.3, False)
    assert {"uri": passage.uri, "metadata": passage.metadata} == details


@pytest.mark.long_but_first
@pytest.mark.parametrize(
    "conditions",
    [
        {"since": "2020"},
        {"sources": "registry"},
        {"documents": ["wanted", "absent"]},
        {"metadata": {"team": "red"}},
        {"sources": ["news", "registry"], "since": "2020"},
    ],
    ids=str,
)
def test_a_filter_narrows_passages_and_facts_past_better_matches(db, repo, conditions):
    add_crowd(repo, "acme owns a mill", published_at="2010", metadata={"team": "blue"})
    cited = {"subject_id": ACME, "predicate": "OWNS", "extractor_version": "1"}
    repo.add_document(
        "wanted", "It has a forge.", source_id="registry", published_at="2021", metadata={"team": "red", "n": 1}
    )
    repo.append([{**cited, "value": "forge", "source_document_id": "wanted", "quote": "forge"}])
    repo.append([{**cited, "value": "mill", "source_document_id": "x0", "quote": "mill"}])
    work(db)
    results = repo.search("acme owns a mill", **conditions)
    assert ([each.document_id for each in results.passages], values(results.facts)) == (["wanted"], ["forge"])


def test_filters_on_the_command_line_and_bad_ones(db, repo, cli):
    add_crowd(repo, "mill", 3)
    work(db)
    assert [row["document_id"] for row in cli("search", "mill", "--document", "x1", "--json").rows] == ["x1"]
    assert found(repo, "mill", sources=[]) == []
    with pytest.raises(InvalidInput, match="since"):
        repo.search("mill", since="soon")


def test_last_week_is_when_it_was_said_and_not_what_was_said(db, repo):
    now = db.sql("select now()")[0]["now"]
    texts = {200: "Last week I did say that she would.", 7: "My bicycle has a puncture.", 0: "The soup is cold."}
    repo.add_messages(
        [
            {"speaker": "Ann", "text": text, "timestamp": (now - timedelta(days)).isoformat()}
            for days, text in texts.items()
        ],
        "chat",
        extract=False,
    )
    add_crowd(repo, "She did say so last week", published_at="2010")
    work(db)
    assert said(repo, "What did she say last week?", 1) == ["Ann: My bicycle has a puncture."]
    assert said(repo, "What did Ann say today?", 1) == ["Ann: The soup is cold."]
    assert said(repo, "What did Ann say yesterday?", 1, valid_at=now - timedelta(6)) == [
        "Ann: My bicycle has a puncture."
    ]


def test_a_short_reply_is_found_with_its_question_and_by_its_speaker(db, repo):
    chatter = [{"speaker": ["Ann", "Bo"][n % 2], "text": f"Small talk number {n}."} for n in range(60)]
    exchange = [{"speaker": "Ann", "text": "Which instrument do you play?"}, {"speaker": "Bo", "text": "Cello."}]
    repo.add_messages(chatter[:30] + exchange + chatter[30:], "chat", extract=False)
    repo.add_messages([{"speaker": "Bo", "text": "Oboe."}], "another", extract=False)
    work(db)
    assert sorted(said(repo, "Which instrument does Bo play?", 2)) == [
        "Ann: Which instrument do you play?",
        "Bo: Cello.",
    ]


@pytest.mark.parametrize("stance", ["holds", "denied"])
def test_an_overtaken_passage_ranks_below_its_successor(db, repo, stance):
    one_at_a_time(repo)
    add_crowd(repo, "Something else about an office")
    cited = {"subject_id": ACME, "predicate": HQ, "extractor_version": "1"}
    for name, year, text, fields in (
        ("old", "2010", "The head office of Acme is in Oslo.", {"object_id": "oslo"}),
        ("new", "2020", "They have left.", {"object_id": "bern" if stance == "holds" else "oslo", "stance": stance}),
    ):
        repo.add_document(name, text, source_id="registry", published_at=year)
        repo.append([{**cited, **fields, "valid_from": year, "source_document_id": name, "quote": text}])
    work(db)

    def best(**options):
        passages = repo.search("Where is the head office of Acme?", 2, **options).passages
        return [(each.document_id, each.is_overtaken) for each in passages]

    assert best() == [("new", False), ("old", True)]
    assert best(known_at=repo.settle()) == best()
    assert best(valid_at="2015")[0] == ("old", False)


def test_a_long_passage_yields_only_on_the_fact_that_was_overtaken(db, repo):
    one_at_a_time(repo)
    statements = {HQ: "oslo", "MAKES": "anvils", "EMPLOYS": "smiths"}
    repo.add_document("old", " ".join(f"Acme {name} {value}." for name, value in statements.items()), source_id="news")
    cited = {"subject_id": ACME, "extractor_version": "1", "source_document_id": "old", "valid_from": "2010"}
    repo.append({**cited, "predicate": name, "object_id": value, "quote": value} for name, value in statements.items())
    say(repo, ACME, HQ, "bern", valid_from="2020", document="new")
    work(db)
    assert found(repo, "acme makes anvils", 1) == ["old"]
    assert found(repo, "acme headquartered oslo", 2) == ["new", "old"]


def alert(repo, host, value, time, source="monitor"):
    claim = {"subject_id": host, "predicate": "ALERT", "value": value, "pointer": ""}
    repo.record_event(f"{host}-{time}", source_id=source, time=time, payload=1, claims=[claim])


def subjects(repo, query, limit=10, **options):
    return [each.subject_id for each in repo.search(query, limit, **options).facts]


def test_an_event_is_found_past_better_matches_that_do_not_count(db, repo):
    for n in range(25):
        alert(repo, f"old{n}", "fan failed", "2020-01-01", source="retired")
    for n in range(12):
        alert(repo, f"other{n}", "disk full", "2021-01-01")
    alert(repo, "wanted", "the spare fan in the rack failed again", "2024-01-01")
    work(db)
    assert subjects(repo, "fan failed", since="2023") == ["wanted"]
    assert subjects(repo, "cooling", since="2023") == ["wanted"]
    assert subjects(repo, "fan failed", 1, sources=["monitor"]) == ["wanted"]
    repo.retract(source="retired", reason="It was a test.")
    assert subjects(repo, "fan failed", 1) == ["wanted"]


def test_an_event_of_the_period_comes_first(db, repo):
    for host, day in (("a", 3), ("b", 10), ("c", 17)):
        alert(repo, f"host-{host}", "disk full", f"2024-01-{day:02}")
    work(db)
    assert subjects(repo, "Whose disk was full on 3 January 2024?", 1) == ["host-a"]
    assert subjects(repo, "Whose disk was full yesterday?", 1, valid_at="2024-01-11") == ["host-b"]
    assert subjects(repo, "Whose disk was full yesterday?", 1, valid_at="2024-01-18") == ["host-c"]


def test_a_document_leads_to_its_facts_at_a_time_before_it_was_published(db, repo):
    for n in range(12):
        say(repo, f"firm{n}", "MAKES", value="rope", valid_from="1900")
    say(repo, "wanted", "MAKES", value="anvils", valid_from="1900", source="archive")
    work(db)
    assert subjects(repo, "anvils", 1, valid_at="1950") == ["wanted"]
    assert subjects(repo, "anvils", valid_at="1950", sources=["archive"]) == ["wanted"]
    assert found(repo, "anvils", valid_at="1950") == []


@pytest.mark.parametrize(
    ("question", "days"),
    [
        ("Who founded USA Today?", None),
        ("Who hosts Last Week Tonight?", None),
        ("What does 'last week' mean?", None),
        ("What did USA Today print yesterday?", (utc(2024, 5, 14), utc(2024, 5, 15))),
        ("Yesterday, what broke?", (utc(2024, 5, 14), utc(2024, 5, 15))),
        ("Last week, what broke?", (utc(2024, 5, 6), utc(2024, 5, 13))),
        ("What broke in May?", (utc(2024, 5, 1), utc(2024, 6, 1))),
        ("What broke last May?", (utc(2023, 5, 1), utc(2023, 6, 1))),
    ],
)
def test_a_title_or_a_quotation_names_no_period(question, days):
    period = periods.find(question, lambda: utc(2024, 5, 15))
    assert (period and period[:2]) == days


def test_today_does_not_put_what_was_loaded_today_before_the_answer(db, repo):
    add_crowd(repo, "Minutes of the garden club", 30)
    repo.add_document("answer", "Ines Varga leads Acme.", source_id="news", published_at="2020")
    work(db)
    assert found(repo, "Who leads Acme today?", 1) == ["answer"]
