"""Search over facts, and the embedders behind it."""

import json
import os
import re
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import pairwise

import pytest
from ledger.workers.embed import Embed

from ledger import InvalidInput, Ledger, Unavailable
from ledger.db.database import Database
from ledger.jobs.workers import Surroundings
from ledger.models.chat import Chat
from ledger.models.embedding import model_name
from ledger.settings import Settings
from tests.support.common import ACME, HQ, WordEmbedder, one_at_a_time, say, values, work
from tests.support.events import report


def many(repo, subjects, predicate="OWNS", **fields):
    repo.add_document("doc", "text", source_id="registry")
    base = {"predicate": predicate, "value": "mill", "source_document_id": "doc", "extractor_version": "1"}
    repo.append({**base, "subject_id": each, "source_span": {"start": 0, "end": 4}, **fields} for each in subjects)


def facts_of(result):
    return [row for row in result.rows if row["kind"] == "fact"]


def test_the_local_model_finds_a_fact_by_meaning(cli, repo):
    repo.add_entities([{"entity_id": "p1", "name": "Ada"}, {"entity_id": "p2", "name": "Brook"}])
    say(repo, "p1", "MARRIED_TO", "p2")
    say(repo, "p1", "WORKS_AS", value="physician")
    say(repo, "p1", "BORN_IN", value="Oslo")
    cli("work", "--until-idle")
    for question, predicate in [("Who is her husband?", "MARRIED_TO"), ("a doctor", "WORKS_AS"), ("Norway", "BORN_IN")]:
        assert [row["predicate"] for row in facts_of(cli("search", question, "--limit", 1, "--json"))] == [predicate]


def test_search_follows_the_rules_on_both_clocks(db, repo):
    one_at_a_time(repo)
    say(repo, ACME, HQ, "oslo", valid_from="2010")
    work(db)
    then = repo.settle()
    say(repo, ACME, HQ, "bern", valid_from="2020")
    work(db)
    assert values(repo.search("oslo").facts) == ["bern"]
    assert (
        values(repo.search("oslo", valid_at="2015").facts)
        == values(repo.search("bern", known_at=then).facts)
        == ["oslo"]
    )
    assert repo.search("oslo", min_weight=0.9).facts == []


def test_as_many_results_as_asked_for_past_nearer_facts_that_have_ended(db, repo):
    many(repo, [f"red mill {n}" for n in range(200)], valid_to="2001")
    many(repo, [f"far off {n}" for n in range(12)], "LIKES")
    work(db)
    found = repo.search("red mill owns", 10).facts
    assert [fact.predicate for fact in found] == ["LIKES"] * 10
    assert [fact.relevance for fact in found] == sorted((fact.relevance for fact in found), reverse=True)
    assert len(repo.search("red mill owns", 100).facts) == 12


def test_a_small_tenant_beside_a_large_and_nearer_one_gets_all_its_results(db, repo, superuser):
    many(repo, [f"firm {n}" for n in range(30)])
    repo.add_documents({"document_id": f"d{n}", "text": f"firm {n}", "source_id": "news"} for n in range(30))
    work(db)
    [query] = WordEmbedder().embed(["a question"])
    superuser.execute(
        "insert into ledger_data.event_vectors select 'large', 'words (64)', n, '{default}', %s::real[]"
        " from generate_series(1, 50000) n",
        [query.tolist()],
    )
    superuser.execute("set session_replication_role = replica")  # these have no chunks
    superuser.execute(
        "insert into ledger_data.passage_vectors select 'large', n, 'words (64)', '{default}', n, %s::real[]"
        " from generate_series(1, 50000) n",
        [query.tolist()],
    )
    found = repo.search("a question", 10)
    assert [len(found.passages), len(found.facts), len(found.entities)] == [10, 10, 10]
    assert found.passages[0].score > 0


def stored_models(superuser):
    tables = ("embedders", "event_vectors", "passage_vectors", "name_vectors")
    found = [{name for (name,) in superuser.execute(f"select model from ledger_data.{each}")} for each in tables]
    return set.union(*found), set.intersection(*found)


def test_the_old_model_serves_until_the_new_one_is_whole(db, repo, superuser):
    say(repo, ACME, "OWNS", "mill")
    report(repo, ACME, "OWNS", "forge")
    repo.add_entities([{"entity_id": ACME, "name": "Acme"}])
    models = [WordEmbedder("a", 384), WordEmbedder("a", 3072), WordEmbedder("b", 3072), WordEmbedder("a", 384)]
    with Ledger.connect(db.url, models[0]) as first:
        work(first)
    for old, new in pairwise(models):
        old_name, new_name = model_name(old), model_name(new)
        with Ledger.connect(db.url, new, previous_embedder=old) as knows, Ledger.connect(db.url, new) as forgot:
            with_old, without_old = (each.repository("default", ["default"]) for each in (knows, forgot))
            before = with_old.search("forge")
            assert before.model == old_name
            work(knows, only=["embed"])
            assert stored_models(superuser) == ({old_name, new_name}, {old_name})
            assert with_old.search("forge") == before
            plain = without_old.search("forge")
            assert (plain.model, values(plain.facts)) == (None, ["forge", "mill"])
            assert "only keywords and links" in plain.note
            work(knows)
            assert stored_models(superuser) == ({new_name}, {new_name})
            after = with_old.search("forge")
            assert (after.model, after.note, values(after.facts)) == (new_name, None, ["forge", "mill"])


def test_a_worker_that_was_left_running_does_not_bring_its_model_back(db, repo, superuser):
    say(repo, ACME, "OWNS", "mill")
    work(db)
    settings = Settings()
    with closing(Database(db.url)) as database, Ledger.connect(db.url, WordEmbedder("new")) as newer:
        old = Embed("embed", Surroundings(database, WordEmbedder(), settings, Chat(settings)))
        old.schedule()
        work(newer)
        old.schedule()
    assert stored_models(superuser)[0] == {"new (64)"}


def test_the_local_model_serves_unasked_while_another_catches_up(cli, repo):
    say(repo, ACME, "WORKS_AS", value="physician")
    cli("work", "--until-idle")
    assert repo.search("a doctor").model == "Xenova/all-MiniLM-L6-v2 (384)"


def test_search_goes_on_while_the_embedder_is_down(db, repo):
    class Down(WordEmbedder):
        def embed(self, texts):
            raise Unavailable("The endpoint is down.")

    say(repo, ACME, "OWNS", "mill")
    work(db)
    with Ledger.connect(db.url, Down()) as down:
        found = down.repository("default", ["default"]).search("mill")
    assert (values(found.facts), found.model) == (["mill"], None)
    assert found.note.startswith("The endpoint is down. This search used only keywords")


def test_a_fact_is_found_whichever_of_its_claims_weigh_enough(db, repo):
    repo.set_weight("blog", 0.6)
    many(repo, [f"firm {n}" for n in range(20)], "LIKES")
    repo.add_entities([{"entity_id": "e1", "name": "Borealis"}])
    say(repo, "e1", "OWNS", "forge", source="blog")
    work(db)
    strong = say(repo, "e1", "OWNS", "forge")
    work(db)
    [fact] = repo.search("Borealis", 1, min_weight=0.8, without=["keywords", "facts"]).facts
    assert (fact.subject_name, fact.object_name, fact.claim_ids) == ("Borealis", "forge", [strong])
    assert [(each.claim_id, each.quote) for each in fact.evidence] == [(strong, "e1 OWNS forge.")]


def test_a_fact_that_was_retracted_since_is_found_by_keyword_and_by_name(db, repo):
    many(repo, [f"firm {n}" for n in range(20)], "LIKES")
    say(repo, "e1", "OWNS", "forge", document="leak")
    repo.add_entities([{"entity_id": "e1", "name": "Borealis Shipping", "source_document_id": "leak"}])
    work(db)
    then = repo.settle()
    repo.retract(document="leak", reason="forged")
    work(db)
    for query, signal in (("forge", "mentions"), ("Who is Borealis Shipping?", "keywords")):
        found = repo.search(query, 1, valid_at=then, known_at=then, without=[signal, "facts"])
        assert values(found.facts) == ["forge"]
        assert not re.search("forge|Borealis", repr(repo.search(query, 100)))
    assert [(each.name, each.evidence[0].document_id) for each in found.entities] == [("Borealis Shipping", "leak")]


def test_a_predicate_narrows_the_facts_under_any_of_its_spellings(db, repo):
    repo.set_vocabulary({"version": "1", "open": True, "predicates": {"LIKES": {"aliases": ["LOVES"]}}})
    many(repo, [f"red mill {n}" for n in range(50)])
    many(repo, ["a", "b"], "LIKES")
    many(repo, ["c"], "LOVES")
    work(db)
    assert sorted(fact.subject_id for fact in repo.search("red mill owns", predicate="LOVES").facts) == ["a", "b", "c"]
    assert repo.search("red mill owns", predicate="ABSENT").facts == []


@pytest.mark.long_but_first
@pytest.mark.parametrize("answer", [[], [[1.0]], [[1.0, float("nan")]], [["a", "b"]]])
def test_an_embedders_bad_answer_is_a_clear_failure(cluster, database, answer):
    embedder = WordEmbedder(dimensions=2)
    embedder.embed = lambda texts: answer
    with Ledger.connect(cluster.url(database), embedder) as db:
        repo = db.repository("default", ["default"])
        say(repo, ACME, "OWNS", "mill")
        assert "The embedder words" in db.work().failures[0]
        assert values(repo.facts()) == ["mill"]
        with pytest.raises(InvalidInput, match="The embedder words"):
            repo.search("mill")


def test_an_openai_compatible_endpoint(cli, repo, monkeypatch):
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append((self.path, body["model"], self.headers["Authorization"]))
            data = [{"index": n, "embedding": v.tolist()} for n, v in enumerate(WordEmbedder().embed(body["input"]))]
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"data": data[::-1]}).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("OPENAI_API_KEY", "for-another-service")
        monkeypatch.setenv("LEDGER_EMBEDDING_URL", f"http://127.0.0.1:{server.server_port}/v1")
        assert "LEDGER_EMBEDDING_MODEL" in cli("work", "--until-idle", code=1).stderr
        monkeypatch.setenv("LEDGER_EMBEDDING_MODEL", "theirs")
        say(repo, ACME, "OWNS", "mill")
        say(repo, ACME, "OWNS", "forge")
        cli("work", "--until-idle")
        assert [row["object_id"] for row in facts_of(cli("search", "forge", "--json"))] == ["forge", "mill"]
        for name in ("URL", "MODEL"):
            monkeypatch.setenv(f"LEDGER_PREVIOUS_EMBEDDING_{name}", os.environ[f"LEDGER_EMBEDDING_{name}"])
        monkeypatch.setenv("LEDGER_EMBEDDING_MODEL", "newer")
        assert "used the vectors of theirs" in cli("search", "forge").stderr
        server.shutdown()
    assert set(requests) == {("/v1/embeddings", "theirs", "Bearer none")}


def test_a_small_limit_only_cuts_the_list_short(db, repo):
    for n in range(12):
        say(repo, f"firm{n}", "MAKES", ["boats", "cheese", "anvils"][n % 3])
        say(repo, f"firm{n}", "SEAT", ["oslo", "lisbon"][n % 2])
    work(db)
    ten = repo.search("oslo boats", 10, without="vectors")
    for limit in (1, 2, 5):
        found = repo.search("oslo boats", limit, without="vectors")
        assert (found.facts, found.passages) == (ten.facts[:limit], ten.passages[:limit])
