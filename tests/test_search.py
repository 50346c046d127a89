"""Vectors and search over facts."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

from ledger import InvalidInput, Ledger, NotFound
from ledger.embedding import LocalEmbedder
from ledger.settings import Settings
from tests.support import ACME, HQ, WordEmbedder, one_at_a_time, say, values, work


def many(repo, subjects, predicate="OWNS", **fields):
    repo.add_document("doc", "text", source_id="registry")
    base = {"predicate": predicate, "value": "mill", "source_document_id": "doc", "extractor_version": "1"}
    repo.append({**base, "subject_id": each, "source_span": {"start": 0, "end": 4}, **fields} for each in subjects)


def test_the_local_model_finds_a_fact_by_meaning(cli, repo):
    repo.add_entities([{"entity_id": "p1", "name": "Ada"}, {"entity_id": "p2", "name": "Brook"}])
    say(repo, "p1", "MARRIED_TO", "p2")
    say(repo, "p1", "WORKS_AS", value="physician")
    say(repo, "p1", "BORN_IN", value="Oslo")
    cli("work", "--until-idle")
    for question, predicate in [("Who is her husband?", "MARRIED_TO"), ("a doctor", "WORKS_AS"), ("Norway", "BORN_IN")]:
        assert [row["predicate"] for row in cli("search", question, "--limit", 1, "--json").rows] == [predicate]


def test_a_local_vector_depends_only_on_its_text():
    embedder = LocalEmbedder(Settings().cache)
    alone, among = (
        embedder.embed(["Acme owns a mill"]),
        embedder.embed(["Something else entirely, and longer", "Acme owns a mill"]),
    )
    assert np.array_equal(alone[0], among[1])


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
    assert [fact.similarity for fact in found] == sorted((fact.similarity for fact in found), reverse=True)
    assert len(repo.search("red mill owns", 100).facts) == 12


def test_a_small_tenant_beside_a_large_and_nearer_one_gets_all_its_results(db, repo, superuser):
    many(repo, [f"firm {n}" for n in range(30)])
    work(db)
    [query] = WordEmbedder().embed(["a question"])
    superuser.execute(
        "insert into ledger_data.fact_vectors select 'large', 'words (64)', n, '{default}', 'near', %s::real[]"
        " from generate_series(1, 50000) n",
        [query.tolist()],
    )
    assert len(repo.search("a question", 10).facts) == 10


def test_only_new_sentences_are_embedded(cluster, database):
    embedder = WordEmbedder()
    with Ledger.connect(cluster.url(database), embedder) as db:
        repo = db.repository("default", ["default"])
        say(repo, ACME, "OWNS_A", "mill")
        work(db)
        say(repo, ACME, "OWNS_A", "mill", source="news")
        repo.set_weight("registry", 0.7)
        work(db)
        repo.add_entities([{"entity_id": ACME, "name": "Acme"}])
        work(db)
    assert sorted(embedder.seen) == ["Acme", "Acme owns a mill", "org:acme owns a mill"]


def test_models_are_never_mixed(db, repo, cluster, database):
    say(repo, ACME, "OWNS", "mill")
    work(db)
    with Ledger.connect(cluster.url(database), WordEmbedder(dimensions=3072)) as wide:
        theirs = wide.repository("default", ["default"])
        with pytest.raises(NotFound, match=r"embedded with words \(64\)"):
            theirs.search("mill")
        say(repo, ACME, "OWNS", "forge")
        work(wide)
        assert values(theirs.search("forge").facts) == ["forge", "mill"]
    work(db)
    assert values(repo.search("forge").facts) == ["forge", "mill"]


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
        assert [row["object_id"] for row in cli("search", "forge", "--json").rows] == ["forge", "mill"]
        server.shutdown()
    assert set(requests) == {("/v1/embeddings", "theirs", "Bearer none")}
