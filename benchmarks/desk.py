"""The reads behind each view of the desk, on generated claims.

Usage: python -m benchmarks.desk PEERS [CLAIMS]
"""

import random
import sys
import tempfile
from collections.abc import Callable
from itertools import accumulate
from pathlib import Path

from benchmarks import generating, hnsw
from benchmarks.harness import SEARCHABLE, Figures, NearFreeEmbedder, median_ms, show
from benchmarks.scratch import scratch_server
from ledger import Ledger, Repository

RUNS = 5
JUDGE_TO = 1000  # as in the desk's retract.js
CLAIMS_TO_A_CANDIDATE, CLAIMS_TO_A_TWIN, RUMOUR_SOURCES = 50, 250, 10
HUB, ORDINARY = generating.entity_id(0), generating.entity_id(500)
VIEWS: dict[str, Callable[[Repository], object]] = {
    "the first page": lambda repo: (repo.sources(limit=6), repo.review_page(limit=12), repo.facts_page(limit=40)),
    "search": lambda repo: repo.search(f"{generating.name_of(500)} link ba"),
    "an entity": lambda repo: repo.explore(entity=ORDINARY),
    "an entity, at an earlier date": lambda repo: repo.explore(entity=ORDINARY, valid_at="2010"),
    "the largest entity": lambda repo: repo.explore(entity=HUB),
    "a document": lambda repo: (repo.document("doc-7"), repo.claims_page(document="doc-7", limit=100)),
    "contests": lambda repo: repo.review_cases("contests"),
    "contests of one predicate": lambda repo: repo.review_cases("contests", predicate=generating.SINGLE[1]),
    "contests of one source": lambda repo: repo.review_cases("contests", source="source-7"),
    "candidates": lambda repo: repo.review_cases("candidates"),
    "candidates of one source": lambda repo: repo.review_cases("candidates", source="rumour-7"),
    "candidates of a source that has none": lambda repo: repo.review_cases("candidates", source="source-7"),
    "candidates of one predicate": lambda repo: repo.review_cases("candidates", predicate=generating.MANY[1]),
    "candidates of the largest entity": lambda repo: repo.review_cases("candidates", subject=HUB),
    "merges": lambda repo: repo.merge_cases(),
    "sources": lambda repo: repo.sources(limit=50),
    "a source's documents": lambda repo: repo.documents(source="source-7", limit=50),
    "retracting a document, previewed": lambda repo: repo.preview_retraction(document="doc-7", judge_to=JUDGE_TO),
    "retracting a source, previewed": lambda repo: repo.preview_retraction(source="source-7", judge_to=JUDGE_TO),
    "the same, with every change": lambda repo: repo.preview_retraction(source="source-7"),
}


def add_queue(repo: Repository, claims: int) -> None:
    """Claims too weak to be accepted, and second ids of entities, which the workers propose to merge."""
    rng, entities = random.Random(1), range(claims // generating.CLAIMS_OF_AN_ENTITY)
    weights, size = generating.popularity(entities), generating.CLAIMS_OF_A_DOCUMENT
    twins = {number: f"twin:{number}" for number in entities[:: CLAIMS_TO_A_TWIN // generating.CLAIMS_OF_AN_ENTITY]}
    repo.add_entities({"entity_id": twin, "name": generating.name_of(number)} for number, twin in twins.items())
    documents, rumours = [], []
    for number in range(claims // CLAIMS_TO_A_CANDIDATE // size):
        triples = generating.triples_of(rng, entities, weights)
        sentences = [generating.sentence_of(*each) for each in triples]
        name, source = f"rumours-{number}", f"rumour-{number % RUMOUR_SOURCES}"
        documents.append({"document_id": name, "source_id": source, "text": "".join(sentences)})
        rumours += [
            {"subject_id": generating.entity_id(subject), "predicate": predicate, "confidence": 0.2}
            | {"object_id": generating.entity_id(other), "source_document_id": name, "extractor_version": "generated"}
            | {"source_span": {"start": end - len(sentence), "end": end - 1}}
            for (subject, predicate, other), sentence, end in zip(
                triples, sentences, accumulate(map(len, sentences)), strict=True
            )
        ]
    repo.add_documents(documents)
    repo.append(rumours)


def reads(repo: Repository) -> Figures:
    for name, read in VIEWS.items():
        yield f"{name}, ms", [median_ms(read, [repo] * RUNS)]


def measure(peers: Path, claims: int) -> Figures:
    with scratch_server() as server, Ledger.connect(embedder=NearFreeEmbedder(peers)) as db:
        repo = db.repository(scopes=["default"])
        with tempfile.TemporaryDirectory() as scratch:
            generating.write(Path(scratch, "claims"), claims)
            repo.load(Path(scratch, "claims"))
        add_queue(repo, claims)
        db.work(only=[*SEARCHABLE, "embed_passages", "resolve"])
        hnsw.build(db, server.url(database="ledger"))
        yield from reads(repo)


if __name__ == "__main__":
    show([""], measure(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 1_000_000))
