"""Random records from small pools, so that claims collide, dates meet and scores tie."""

import os

from tests.facts.reference.reference import Claim, Value, as_end, first_instant

# Unset, the tests are quick. Set it to the number of histories that the state machine should play.
EXAMPLES = int(os.environ.get("LEDGER_TEST_EXAMPLES", "4"))

SCOPES = ["a", "b"]
AUDIENCES = [["a"], ["b"], SCOPES]
ENTITIES = ["acme", "Zug", "bern"]
SOURCES = ["registry", "news", "forum"]
EXTRACTORS = ["v1", "v1", "v2"]
WEIGHTS = [0, 0.4, 0.5, 0.6, 0.8, 0.8, 0.9, 1, 1]
QUOTES = ["One.", "Twö.", "Three."]
DAYS = ["2019-06-01", "2020-01-01", "2020-06-01", "2020-06-15", "2021-01-01", "2021-06-01", "2022-01-01"]
TIMES = [*DAYS, "2019", "2020", "2020", "2021", "2020-06", "2020-12", "2020-06-15T12:00:00"]
VALUES = [
    *[Value.of(entity, None) for entity in ["Zug", "bern"] * 5],
    *[Value.of(None, literal) for literal in (1, "1", True)],
]
# AT and SEAT are aliases of HQ in some vocabularies, and predicates of their own in others.
PREDICATES = ["HQ"] * 6 + ["AT", "SEAT", "OWNS"]


def maybe(rng, chance, pool):
    return rng.choice(pool) if rng.random() < chance else None


def text(rng):
    return " ".join(rng.sample(QUOTES, rng.choice([1, 2, 2])))


def rules(rng, cardinality):
    return {
        "cardinality": cardinality,
        "ttl_days": maybe(rng, 0.25, [200, 366]),
        "half_life_days": maybe(rng, 0.5, [183, 366]),
        "min_score": rng.choice([0, 0, 0.25, 0.4]),
        "accept_at": rng.choice([0.3, 0.5, 0.5, 0.75]),
        "review": rng.random() < 0.1,
    }


def vocabulary(rng):
    """(is_open, predicates)"""
    predicates = {"HQ": rules(rng, rng.choice(["one"] * 4 + ["many"]))}
    if rng.random() < 0.6:
        predicates["OWNS"] = rules(rng, rng.choice(["one", "many"]))
    for alias in ("AT", "SEAT"):
        if name := maybe(rng, 0.7, ["HQ", *predicates]):
            predicates[name].setdefault("aliases", []).append(alias)
    return rng.random() < 0.6, predicates


def statement(rng, subject):
    """The fields that make a FactVersion, scopes aside."""
    since, until = maybe(rng, 0.6, TIMES), maybe(rng, 0.3, TIMES)
    if since and until and as_end(until) <= first_instant(since):
        until = None
    return {
        "subject": subject,
        "predicate": rng.choice(PREDICATES),
        "value": rng.choice(VALUES),
        "valid_from": since,
        "valid_to": until,
    }


def restatement(rng, claim):
    """The same again, sometimes under what may be an alias."""
    same = {name: getattr(claim, name) for name in ("subject", "value", "valid_from", "valid_to")}
    return {**same, "predicate": maybe(rng, 0.25, PREDICATES) or claim.predicate}


def details(rng):
    return {
        "extractor": rng.choice(EXTRACTORS),
        "observed_at": maybe(rng, 0.5, DAYS),
        "confidence": rng.choice([0.4, 0.5, 0.6, 0.9, 1, 1, 1]),
        "ttl_days": maybe(rng, 0.15, [14, 366]),
        "qualifiers": maybe(rng, 0.5, [{"floor": 1}, {"floor": 2}]),
    }


def claim(rng, claim_id, subject, documents, fellows):
    """It often repeats a fellow, so that support adds up and reviews carry over."""
    said, scopes = statement(rng, subject), maybe(rng, 0.15, AUDIENCES) or []
    document_id = rng.choice(list(documents))
    if fellow := fellows and maybe(rng, 0.3, fellows):
        said, scopes = restatement(rng, fellow), fellow.scopes
        document_id = maybe(rng, 0.3, [fellow.document]) or document_id
    revision = rng.choice(documents[document_id].publications).text
    return Claim(
        claim_id,
        document=document_id,
        revision=revision,
        quote=rng.choice(revision.split()),
        scopes=documents[document_id].scopes.union(scopes),
        **said,
        **details(rng),
    )
