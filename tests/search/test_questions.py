"""Finding the fact that a question asks for."""

from unittest import mock

import pytest

from ledger import Ledger
from ledger.db.database import Transaction
from ledger.db.session import Statements
from ledger.testing import WordEmbedder
from ledger.text import relations
from tests.support.common import ACME, link, say, work
from tests.support.events import report
from tests.support.narrow import rows_read

TEXT = "Marla Quint, born in Tromso in 1961, runs Quillon Tools, which makes anvils and rope. She married Oskar Venn."
NAMES = {
    "p1": ("Marla Quint", "PER"),
    "p2": ("Oskar Venn", "PER"),
    "c1": ("Tromso", "LOC"),
    "o1": ("Quillon Tools", "ORG"),
}
STATEMENTS = [
    ("p1", "PLACE_OF_BIRTH", {"object_id": "c1"}),
    ("p1", "DATE_OF_BIRTH", {"value": "1961"}),
    ("p1", "P26", {"object_id": "p2"}),
    ("o1", "P169", {"object_id": "p1"}),
    ("o1", "MAKES", {"value": "anvils"}),
    ("o1", "MAKES", {"value": "rope"}),
]


def first(repo, question, **options):
    fact = repo.search(question, 1, **options).facts[0]
    return fact.subject_id, fact.predicate, fact.object_id or fact.value


def test_everyday_words_find_the_fact_before_and_after_it_is_stored(cluster, database):
    answers = {
        "Where was Marla Quint born?": ("p1", "PLACE_OF_BIRTH", "c1"),
        "when was quint born": ("p1", "DATE_OF_BIRTH", "1961"),
        "Who is Marla Quint's husband?": ("p1", "P26", "p2"),
        "Who is the boss of Quillon Tools?": ("o1", "P169", "p1"),
        "Who comes from Tromso?": ("p1", "PLACE_OF_BIRTH", "c1"),
        "Does Quillon Tools make anything for a blacksmith?": ("o1", "MAKES", "anvils"),
        "which firm manufactures cord": ("o1", "MAKES", "rope"),
        "Who is the husband of the woman who runs a maker of anvils?": ("p1", "P26", "p2"),
        "Where was Marla Quint when she was born?": ("p1", "PLACE_OF_BIRTH", "c1"),
        "Who did Marla Quint tie the knot with?": ("p1", "P26", "p2"),
        "Which parcel went missing?": ("order-7", "LOST_IN_TRANSIT", True),
    }
    with Ledger.connect(cluster.url(database)) as db:
        repo = db.repository("default", ["default"])
        declared = {"P26": {"aliases": ["SPOUSE"]}, "P169": {"description": "The chief executive."}}
        repo.set_vocabulary({"version": "1", "open": True, "predicates": declared})
        repo.add_entities({"entity_id": key, "name": name, "type": kind} for key, (name, kind) in NAMES.items())
        repo.add_document("life", TEXT, source_id="registry")
        cited = {"source_document_id": "life", "quote": TEXT, "extractor_version": "1"}
        repo.append({"subject_id": subject, "predicate": name, **end, **cited} for subject, name, end in STATEMENTS)
        for n in range(40):  # More than would fill a list.
            report(repo, f"host-{n}", "RUNS_KERNEL", value=f"linux {n}")
        report(repo, "order-7", "LOST_IN_TRANSIT", value=True)
        work(db)
        assert {question: first(repo, question) for question in answers} == answers
        repo.set_weight("registry", 0.9)
        assert {question: first(repo, question) for question in answers} == answers


def test_the_order_of_the_words_tells_which_end_is_asked_for(db, repo):
    """The embedder here knows neither order nor synonyms."""
    for predicate in ("OWNS", "SUPPLIES", "MANAGED_BY", "FATHER"):
        link(repo, [("anvil", "bolt"), ("bolt", "cog")], predicate, document=predicate)
    work(db)
    answers = {
        "Who owns bolt?": ("anvil", "OWNS"),
        "What does bolt own?": ("bolt", "OWNS"),
        "Who is bolt owned by?": ("anvil", "OWNS"),
        "Who are the vendors of bolt?": ("anvil", "SUPPLIES"),
        "Who are bolt's customers?": ("bolt", "SUPPLIES"),
        "Who is the boss of bolt?": ("bolt", "MANAGED_BY"),
        "Whose boss is bolt?": ("anvil", "MANAGED_BY"),
        "Who reports to bolt?": ("anvil", "MANAGED_BY"),
        "Who is bolt's dad?": ("bolt", "FATHER"),
        "Who is bolt's son?": ("anvil", "FATHER"),
    }
    assert {question: first(repo, question)[:2] for question in answers} == answers


def test_a_slip_or_a_surname_still_names_its_entity(db, repo):
    names = {"p1": "Ada Maria Lovell Thornbury", "p2": "Henrietta", "p3": "Henriette", "p4": "Quillon"}
    repo.add_entities({"entity_id": key, "name": name} for key, name in names.items())
    for predicate in ("FATHER", "OWNS"):
        link(repo, [(key, f"{predicate}-{key}") for key in names], predicate, document=predicate)
    work(db)
    answers = {
        "What does Thornbury own?": ("p1", "OWNS"),
        "what does thornbury own": ("p1", "OWNS"),
        "What does Qiullon own?": ("p4", "OWNS"),
        "who is quilon's fahter": ("p4", "FATHER"),
        "What does Henrietta own?": ("p2", "OWNS"),
    }
    assert {question: first(repo, question)[:2] for question in answers} == answers


def test_another_name_is_not_taken_for_a_slip(db, repo):
    names = ["Ireland", "Daniel Okafor", "Marian"]
    repo.add_entities({"entity_id": f"e{n}", "name": name} for n, name in enumerate(names))
    repo.add_document("gone", "Marin left.", source_id="news")
    repo.retract(document="gone", reason="wrong")
    work(db)
    named = {"Irelnd": ["Ireland"], "Iceland": [], "Daniela": [], "Daniela Okafor": ["Daniel Okafor"], "Marin": []}
    assert {query: [each.name for each in repo.search(query).entities] for query in named} == named


@pytest.mark.parametrize(
    ("predicate", "of_subject", "of_object"),
    [
        ("residence", "Where does live?", "Who lives in?"),
        ("award received", "What award did win?", "Who won?"),
        ("has won prize", "What award did win?", "Who won?"),
        ("located on terrain feature", "Which island is on?", "What is on?"),
        ("contains administrative territorial entity", "What places are in?", "Where is?"),
        ("member of sports team", "Which team does play for?", "Who plays for?"),
    ],
)
def test_a_predicates_words_tell_which_way_it_runs(predicate, of_subject, of_object):
    assert [relations.examples(predicate, way)[0] for way in (True, False)] == [of_subject, of_object]


def test_a_question_that_one_fact_answers_takes_three_statements(db, repo):
    link(repo, [(ACME, f"part{n}") for n in range(12)], "OWNS")
    repo.add_documents({"document_id": f"d{n}", "source_id": "news", "text": f"Acme, page {n}."} for n in range(10))
    work(db)
    runner = Transaction if db._database.is_distributed else Statements
    with mock.patch.object(runner, "rows", autospec=True, side_effect=runner.rows) as rows:
        assert len(repo.search("What did Acme buy?", 1).facts) == 1
    assert rows.call_count == 3


@pytest.mark.citus
def test_a_hub_has_its_rare_fact_found_for_the_price_of_a_few(db, repo, superuser):
    def cost(count):
        link(repo, [(f"from{count}-{n}", ACME) for n in range(count)], document=f"in{count}")
        link(repo, [(ACME, f"to{count}-{n}") for n in range(count)], document=f"out{count}")
        work(db, without=["graph", "communities"])
        assert first(repo, "acme zones") == (ACME, "ZONES", "north")
        rest = "'{}', '{}', '{}', null, null, false, null, 10, null, null, null, 0"
        call = f"select * from ledger_data.search_facts(%s, {rest})"
        return int(rows_read(superuser, call, [ACME]))

    say(repo, ACME, "ZONES", "north")
    assert cost(50) * 1.5 >= cost(500)


def test_a_fact_is_found_by_its_sentence_after_its_document_was_revised(db, repo):
    link(repo, [(f"a{n}", f"b{n}") for n in range(40)])
    say(repo, "q1", "HOLDS", value="zeppelin", document="list")
    for n in range(30):
        repo.add_document("list", f"q1 HOLDS zeppelin.\nEdition {n}.", source_id="registry")
    work(db)
    assert first(repo, "zeppelin") == ("q1", "HOLDS", "zeppelin")
    assert [each.text for each in repo.search("zeppelin", 1).passages] == ["q1 HOLDS zeppelin.\nEdition 29."]


def test_a_version_is_told_from_one_with_the_same_digits(db, repo):
    versions = ["v1.9", "v1.9.1", "v1.1.9"]
    repo.add_entities({"entity_id": f"r{n}", "name": name} for n, name in enumerate(versions))
    for n in range(3):
        say(repo, f"r{n}", "FIXES", value="a fault")
    work(db)
    assert [first(repo, f"What does {name} fix?")[0] for name in versions] == ["r0", "r1", "r2"]


def test_only_what_events_state_is_embedded_and_only_once(cluster, database):
    embedder = WordEmbedder()
    with Ledger.connect(cluster.url(database), embedder) as db:
        repo = db.repository("default", ["default"])
        say(repo, ACME, "OWNS_A", "forge")
        for event in ("first", "second"):
            report(repo, ACME, "OWNS_A", "mill", event=event)
            work(db)
        assert [text for text in embedder.seen if "owns" in text] == ["org:acme owns a mill"]


@pytest.mark.parametrize("withdraw", ["retract", "erase"])
def test_an_events_fact_is_still_found_when_the_first_event_goes(db, repo, withdraw):
    link(repo, [(f"a{n}", f"b{n}") for n in range(40)])
    for event in ("first", "second"):
        report(repo, "h1", "RUNS", value="zeppelin", event=event)
    work(db)
    repo.erase(document="first") if withdraw == "erase" else repo.retract(document="first", reason="wrong")
    work(db)
    assert first(repo, "zeppelin") == ("h1", "RUNS", "zeppelin")


def test_the_fact_with_the_questions_identifier_comes_first(cli, db, repo, tmp_path):
    rows = [f"h{n},10.0.{n // 8}.{n % 8},a,b,c,d,e" for n in range(40)]
    (table := tmp_path / "hosts.csv").write_text("\n".join(["host,ip,u,v,w,x,address", *rows]))
    cli("load", str(table), "--key", "host", "--source", "inventory")
    work(db)
    for n in (1, 8, 39):
        address = f"10.0.{n // 8}.{n % 8}"
        assert first(repo, f"Which host has the address {address}?") == (f"h{n}", "ip", address)


def test_only_the_start_of_a_long_query_is_embedded(cluster, database):
    lengths = []

    class Measuring(WordEmbedder):
        def embed(self, texts):
            lengths.extend(map(len, texts))
            return super().embed(texts)

    with Ledger.connect(cluster.url(database), embedder=Measuring()) as db:
        repo = db.repository("default", ["default"])
        say(repo, ACME, "OWNS", value="mill")
        work(db)
        repo.ask("mill " * 10_000)
    assert max(lengths) == 2_000


def test_an_id_with_no_name_is_still_found_after_a_merge_into_a_named_one(db, repo):
    say(repo, "Northlight Glass", "STAFF", value=340)
    repo.add_entities([{"entity_id": "org:1", "name": "Apex Holdings"}])
    repo.merge("Northlight Glass", "org:1")
    work(db)
    [entity] = repo.search("Northlight Glass", without=["keywords", "vectors", "facts"]).entities
    assert (entity.name, entity.score > 0) == ("Apex Holdings", True)
