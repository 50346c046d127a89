"""The keyword lists and the vector signs take short cuts. These tests hold them to the plain way."""

import math
import random
from collections import Counter

import numpy as np
import pytest

from ledger import Ledger
from ledger.db import halfvec
from ledger.models.embedding import model_name
from tests.support.common import ACME, WordEmbedder, link, say, work

READING = "ledger_data.whole_reading('default')"
INDEXING = ["validate", "promote", "project", "chunker", "index"]
SIGNS = "select kind, unnest(item_nos), unnest(signs)::text from ledger_data.vector_signs order by 2"
SIGNS_OF_VECTORS = """
    select kind, item_no, ledger_data.signs(embedding)::text
    from unnest(array['claim', 'passage']) kind, ledger_data.stored_vectors('default', 'words (64)', kind) order by 2
"""


def bm25(items, terms):
    mean_length = sum(length for length, _ in items.values()) / len(items)
    scores = Counter()
    for term in terms:
        holders = {no: (length, held[term]) for no, (length, held) in items.items() if term in held}
        rarity = math.log(1 + (len(items) - len(holders) + 0.5) / (len(holders) + 0.5)) / math.log(1 + len(items))
        for no, (length, count) in holders.items():
            scores[no] += rarity * count * 2.2 / (count + 1.2 * (0.25 + 0.75 * length / mean_length))
    return sorted(scores, key=lambda no: (-round(scores[no], 9), no))


def test_passing_over_common_words_never_changes_the_best(db, repo, superuser):
    rng, words = random.Random(0), [f"w{n}" for n in range(300)]

    def some(count):
        return rng.choices(words, [1 / (rank + 1) for rank in range(len(words))], k=count)

    link(repo, [("-".join(some(rng.randint(1, 9))), f"n{n}") for n in range(3000)])
    work(db, only=INDEXING)
    rows = superuser.execute("select item_no, length, terms from ledger_data.search_items where kind = 'claim'")
    items = {no: (length, terms) for no, length, terms in rows}
    weighed = "ledger_data.weigh_terms(r, 'claim', %s)"
    query = f"select ledger_data.best_by_keywords(r, 'claim', {weighed}, null, %s) from {READING} r"
    for _ in range(60):
        terms, limit = sorted({"link", *some(3), rng.choice(words)}), rng.choice([1, 5, 30])
        assert superuser.execute(query, [terms, limit]).fetchone()[0] == bm25(items, terms)[:limit], terms


class Clustered:
    """A text that starts with a number lies near that number's centre. The scale is beyond half precision."""

    name, dimensions = "clustered", 128

    def embed(self, texts):
        def noise(text):
            return np.random.default_rng(list(text.encode())).standard_normal(self.dimensions)

        return [1e6 * (noise(text.split()[0]) + noise(text + ".")) for text in texts]


class Positive(Clustered):
    """Its signs are all the same."""

    def embed(self, texts):
        return np.abs(super().embed(texts))


@pytest.mark.parametrize("embedder", [Clustered(), Positive()], ids=lambda each: type(each).__name__)
def test_the_nearest_vectors_are_found_whether_or_not_their_signs_tell(cluster, database, superuser, embedder):
    with Ledger.connect(cluster.url(database), embedder) as db:
        link(db.repository(scopes=["default"]), [(f"{n % 40}", f"to{n}") for n in range(2000)])
        work(db, only=[*INDEXING, "embed"])
    nos, sentences = zip(*superuser.execute("select claim_no, sentence from ledger_data.fact_vectors"), strict=True)
    stored = np.array(embedder.embed(sentences))
    stored /= np.linalg.norm(stored, axis=1, keepdims=True)
    query, hits = f"select ledger_data.best_by_vector({READING}, 'claim', %s, %s, null, 10)", 0
    for vector in embedder.embed([f"{n} asked" for n in range(20)]):
        [[found]] = superuser.execute(query, [model_name(embedder), halfvec.as_text(vector)])
        hits += len(set(found) & {nos[place] for place in np.argsort(-stored @ vector)[:10]})
    assert hits >= 190


def test_the_signs_follow_the_vectors(db, repo, superuser, tmp_path):
    def check():
        signs = superuser.execute(SIGNS).fetchall()
        assert signs == superuser.execute(SIGNS_OF_VECTORS).fetchall()
        return Counter(kind for kind, *_ in signs)

    for name in ("mill", "forge", "quarry"):
        say(repo, ACME, "OWNS", name, document=name)
    (file := tmp_path / "long.txt").write_text("One sentence stands here. " * 20)
    repo.ingest(file, extract=False, chunk_size=120, chunk_overlap=0)
    work(db)
    assert check()["passage"] > 5
    repo.ingest(file, extract=False, chunk_size=2000, chunk_overlap=0)
    repo.add_entities([{"entity_id": ACME, "name": "Acme Works"}])
    repo.retract(document="forge", reason="wrong")
    work(db)
    assert check() == {"claim": 2, "passage": 4}
    repo.erase(document="mill")
    assert check() == {"claim": 1, "passage": 3}
    # Erased after its chunks were replaced, and before the embedder's worker has heard of that.
    repo.ingest(file, extract=False, chunk_size=120, chunk_overlap=0)
    work(db, only=["chunker"])
    repo.erase(
        document=db.sql("select document_id from ledger.documents where document_id like '%long%'")[0]["document_id"]
    )
    assert check() == {"claim": 1, "passage": 2}


@pytest.mark.parametrize("late_job_stores_first", [False, True])
def test_a_job_that_overlaps_another_leaves_the_right_sentence(db, repo, superuser, late_job_stores_first):
    def rename(name):
        repo.add_entities([{"entity_id": ACME, "name": name}])
        return superuser.execute("select * from ledger_data.vector_changes('words (64)', %s)", [nos]).fetchone()

    def store(mark, changed, sentences):
        vectors = [halfvec.as_text(each) for each in WordEmbedder().embed(sentences)]
        statement = "select ledger_data.store_vectors('words (64)', %s, %s, %s::bigint[], %s::text[], %s)"
        superuser.execute(statement, [nos, mark, changed, sentences, "{" + ",".join(f'"{v}"' for v in vectors) + "}"])

    say(repo, ACME, "OWNS", "mill")
    repo.add_entities([{"entity_id": ACME, "name": "First"}])
    work(db)
    superuser.execute("set ledger.tenant = 'default'; set ledger.scopes = '*'")
    nos = [no for (no,) in superuser.execute("select record_no from ledger_data.claims")]
    jobs = [rename("Second"), rename("First")]
    superuser.execute("delete from ledger_data.jobs")
    for job in reversed(jobs) if late_job_stores_first else jobs:
        store(*job)
    work(db)
    assert superuser.execute("select sentence from ledger_data.fact_vectors").fetchall() == [("First owns mill",)]
