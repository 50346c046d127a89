"""Embedders that cap a batch, refuse a text, or read only the start of a long one."""

import numpy as np
import pytest

from ledger import Ledger, Unavailable
from ledger.models import embedding, parts
from ledger.settings import Settings
from ledger.testing import WordEmbedder
from tests.support.common import say, work
from tests.support.events import report
from tests.support.scripted_model import Raw

WORDS = WordEmbedder()


def vectors(texts):
    return [each.tolist() for each in WORDS.embed(texts)]


@pytest.fixture
def server(model, monkeypatch):
    monkeypatch.setenv("LEDGER_EMBEDDING_URL", model.url)
    monkeypatch.setenv("LEDGER_EMBEDDING_MODEL", "scripted")
    return model


@pytest.fixture
def embedder(server):
    return embedding.from_settings(Settings())


def cosine(a, b):
    return float(np.dot(a, b) / np.linalg.norm(a) / np.linalg.norm(b))


@pytest.mark.long_but_first
@pytest.mark.parametrize(("most", "status"), [(100, 400), (64, 413), (10, 400), (1, 422)])
def test_a_cap_on_batches_is_learnt(server, embedder, most, status):
    server.script["embed"] = lambda body: Raw("no", status) if len(body["input"]) > most else vectors(body["input"])
    texts = [f"text {n}" for n in range(130)]
    assert np.allclose(embedder.embed(texts), vectors(texts))
    server.requests.clear()
    embedder.embed(texts)
    assert most / 2 <= max(len(each["input"]) for each in server.requests) <= most


def test_geminis_missing_index_and_voyages_format(server, embedder):
    def embed(body):
        if body.get("encoding_format") == "float":
            return Raw("accepted values are 'base64'", 400)
        data = [{"embedding": each, **({"index": n} if n else {})} for n, each in enumerate(vectors(body["input"]))]
        return Raw(body={"data": data[::-1]})

    server.script["embed"] = embed
    assert np.allclose(embedder.embed(["a", "b", "a", "c"]), vectors(["a", "b", "a", "c"]))


def refusing(body):
    too_long = any(len(each.split()) > 300 for each in body["input"])
    return Raw("This model's maximum context length is 300 tokens", 400) if too_long else vectors(body["input"])


def failing(body):
    return Raw("internal", 500) if any(len(each.split()) > 300 for each in body["input"]) else vectors(body["input"])


def refusing_little(body):
    return Raw("input too long", 413) if any(len(each) > 150 for each in body["input"]) else vectors(body["input"])


def cutting_words(body):
    return vectors([" ".join(each.split()[:256]) for each in body["input"]])


def cutting_characters(body):
    return vectors([each[:2000] for each in body["input"]])


@pytest.mark.parametrize("script", [refusing, failing, refusing_little, cutting_words, cutting_characters])
def test_all_of_a_long_text_counts(server, embedder, script):
    server.script["embed"] = script
    text = "the mill " * 400 + "zebra " * 100
    short, long = embedder.embed(["short", text])
    assert np.allclose(short, vectors(["short"])[0])
    assert cosine(long, vectors([text])[0]) > 0.99 > cosine(long, vectors(["the mill"])[0])


def test_a_server_that_reads_a_long_text_gets_it_whole_and_is_tried_once(server, embedder):
    server.script["embed"] = lambda body: vectors(body["input"])
    texts = [f"{word} " * 700 for word in ("mill", "shop")]
    for text in texts:
        embedder.embed([text])
    assert [each["input"] for each in server.requests[1:]] == [[text] for text in texts]


@pytest.mark.parametrize("text", ["x" * 999, "水" * 999, "a" + " " * 999 + "b", "One. Two\nthree " * 99])
def test_parts_lose_nothing(text):
    found = parts.split(text, lambda part: parts.most_tokens(part) <= 20)
    assert all(found)
    assert "".join("".join(found).split()) == "".join(text.split())


def test_a_server_that_refuses_everything_is_not_asked_text_by_text(server, embedder):
    server.script["embed"] = Raw("no such model", 400)
    with pytest.raises(Unavailable, match="no such model"):
        embedder.embed([f"text {n}" for n in range(100)])
    assert len(server.requests) == 2


class Picky(WordEmbedder):
    word = "poison"

    def embed(self, texts):
        if any(self.word in each for each in texts):
            raise ValueError("filtered")
        return super().embed(texts)


@pytest.mark.citus
@pytest.mark.parametrize("is_endpoint", [True, False])
def test_one_bad_text_does_not_lose_its_batch(server, cluster, database, superuser, is_endpoint):
    picky = Picky()

    def embed(body):
        try:
            return [each.tolist() for each in picky.embed(body["input"])]
        except ValueError:
            return Raw("filtered", 400)

    def counts():
        tables = ("event_vectors", "passage_vectors", "name_vectors")
        return [superuser.execute(f"select count(*) from ledger_data.{each}").fetchone()[0] for each in tables]

    server.script["embed"] = embed
    with Ledger.connect(cluster.url(database), None if is_endpoint else picky) as db:
        repo = db.repository("default", ["default"])
        for name in ("ash", "birch", "poison", "cedar", "elm"):
            repo.add_entities([{"entity_id": f"org:{name}", "type": "org", "name": name}])
            say(repo, f"org:{name}", "SELLS", value="wood")
            report(repo, f"org:{name}", "BUYS", value="seed")
        failures = db.work(without=["judge", "describe"]).failures
        assert ["filtered" in each for each in failures] == [True] * 3
        assert counts() == [4, 4, 4]
        picky.word, picky.seen = "nothing", []
        db.retry()
        work(db, without=["judge", "describe"])
        assert counts() == [5, 5, 5]
        assert all("poison" in each for each in picky.seen)
