"""Load folders of any size, with power-law degrees, revisions and conflicts. One seed gives one folder."""

import hashlib
import json
import random
from itertools import accumulate
from pathlib import Path
from typing import Any

CLAIMS_OF_A_DOCUMENT = 25
CLAIMS_OF_AN_ENTITY = 4
REVISED = 0.1
SOURCES = 50
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
# One claim in five is of a predicate with one value at a time, and so may meet a rival.
SINGLE = [f"SEAT_{name.upper()}" for name in SYLLABLES[:4]]
MANY = [f"LINK_{name.upper()}" for name in SYLLABLES[:16]]
VOCABULARY = {
    "version": "1",
    "predicates": {name: {"cardinality": "one", "half_life_days": 3650} for name in SINGLE}
    | {name: {} for name in MANY},
}


def name_of(number: int) -> str:
    """Two words, which together are unique. The first is rare. Under 343,000 entities, one in 70 shares the second."""
    digits = [SYLLABLES[number // len(SYLLABLES) ** place % len(SYLLABLES)] for place in range(4)]
    return f"{''.join(digits[:3]).title()} {''.join(digits[3:] + digits[1:2]).title()}"


def entity_id(number: int) -> str:
    return "org:" + name_of(number).lower().replace(" ", "-")


def popularity(entities: range) -> list[float]:
    """Cumulative weights by Zipf's law with an exponent of 0.8, which gives degrees a power law with one of 2.25."""
    return list(accumulate((rank + 1) ** -0.8 for rank in entities))


def triples_of(rng: random.Random, entities: range, weights: list[float]) -> list[tuple[int, str, int]]:
    """What one document says."""
    ends = rng.choices(entities, cum_weights=weights, k=2 * CLAIMS_OF_A_DOCUMENT)
    return [(ends[n], rng.choice(SINGLE + MANY), ends[n + 1]) for n in range(0, len(ends), 2)]


def sentence_of(subject: int, predicate: str, other: int) -> str:
    return f"{name_of(subject)} {predicate.lower().replace('_', ' ')} {name_of(other)}. "


def write(folder: Path, claims: int, seed: int = 0) -> None:
    rng, entities = random.Random(seed), range(claims // CLAIMS_OF_AN_ENTITY)
    weights = popularity(entities)
    folder.mkdir(parents=True)
    (folder / "vocabulary.json").write_text(json.dumps(VOCABULARY))
    with (folder / "entities.jsonl").open("w") as file:
        file.writelines(_line(entity_id=entity_id(number), name=name_of(number)) for number in entities)
    with (folder / "documents.jsonl").open("w") as documents, (folder / "claims.jsonl").open("w") as said:
        for number in range(claims // CLAIMS_OF_A_DOCUMENT):
            triples = triples_of(rng, entities, weights)
            sentences = [sentence_of(*each) for each in triples]
            text, year = "".join(sentences), rng.randrange(2000, 2020)
            document = {"document_id": f"doc-{number}", "source_id": f"source-{number % SOURCES}"}
            documents.write(_line(**document, text=text, published_at=str(year)))
            if rng.random() < REVISED:
                documents.write(_line(**document, text="".join(sentences[2:]), published_at=str(year + 1)))
            revision = hashlib.sha256(text.encode()).hexdigest()
            for (subject, predicate, other), sentence, end in zip(
                triples, sentences, accumulate(map(len, sentences)), strict=True
            ):
                said.write(
                    _line(
                        subject_id=entity_id(subject),
                        predicate=predicate,
                        object_id=entity_id(other),
                        valid_from=str(year) if predicate in SINGLE else None,
                        source_document_id=document["document_id"],
                        source_revision=revision,
                        source_span={"start": end - len(sentence), "end": end - 1},
                        extractor_version="generated",
                    )
                )


def _line(**fields: Any) -> str:
    return json.dumps({name: value for name, value in fields.items() if value is not None}) + "\n"
