"""Random records from small pools, so that claims collide, dates meet and scores tie."""

import os
from dataclasses import replace

from tests.facts.reference.records import TABLE, Claim, Value, as_end, first_instant

# Unset, the tests are quick. Set it to the number of histories that the state machine should play.
EXAMPLES = int(os.environ.get("LEDGER_TEST_EXAMPLES", "2"))

SCOPES = ["a", "b"]
AUDIENCES = [["a"], ["b"], SCOPES]
ENTITIES = ["acme", "Zug", "bern"]
SOURCES = ["registry", "news", "forum"]
EXTRACTORS = ["v1", "v1", "v2"]
WEIGHTS = [0, 0.4, 0.5, 0.6, 0.8, 0.8, 0.9, 1, 1]
GROUPS = ["wire", "wire", "agency"]
# Each quote, with the sentences that it may stand in.
SENTENCES = {
    "approved": ["It was approved.", "It was approved.", "It  was\napproved.", "It was not approved."],
    "5 million": ["Sales were 5 million.", "Sales were 5 million.", "Sales were -5 million."],
    "Twö.": ["Twö."],
}
HEADER, ROWS = "name,size", ["ann,5", "ann,50", "bob,7"]
QUALIFIERS = [{"floor": 1}, {"floor": 2}, {"floor": 1, "wing": "east"}, {"wing": "west"}]
DAYS = ["2019-06-01", "2020-01-01", "2020-06-01", "2020-06-15", "2021-01-01", "2021-06-01", "2022-01-01"]
TIMES = [*DAYS, "2019", "2020", "2020", "2021", "2020-06", "2020-12", "2020-06-15T12:00:00"]
SIGHTINGS = [*DAYS, *DAYS, "2020-06-15T12:00:00", "2020-06-16"]
VALUES = [
    *[Value.of(entity, None) for entity in ["Zug", "bern"] * 5],
    *[Value.of(None, literal) for literal in (1, "1", True)],
    *[Value.of(None, 1, unit) for unit in ("USD", "JPY")],
]
# AT and SEAT are aliases of HQ in some vocabularies, and predicates of their own in others.
PREDICATES = ["HQ"] * 6 + ["AT", "SEAT", "OWNS"]


def maybe(rng, chance, pool):
    return rng.choice(pool) if rng.random() < chance else None


def prose(rng):
    quotes = rng.sample(list(SENTENCES), rng.choice([1, 2, 2]))
    return rng.choice([" ", "\n\n"]).join(rng.choice(SENTENCES[quote]) for quote in quotes)


def table(rng):
    return "".join(f"{line}\n" for line in [HEADER, *rng.sample(ROWS, rng.choice([1, 2, 2]))])


def next_text(rng, shown):
    """For a document with these publications. It often goes back to an earlier text."""
    if shown and rng.random() < 0.4:
        return rng.choice(shown).text
    is_table = shown[0].text.startswith(HEADER) if shown else rng.random() < 0.2
    return table(rng) if is_table else prose(rng)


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


def dates(rng, since):
    until, stance = maybe(rng, 0.35, TIMES), rng.choice(["holds"] * 4 + ["began", "denied"])
    if since and until and as_end(until) <= first_instant(since):
        until = None
    return {"valid_from": since, "valid_to": until, "stance": "holds" if stance == "began" and not since else stance}


def statement(rng, subject):
    """What a claim says."""
    said = {"subject": subject, "predicate": rng.choice(PREDICATES), "value": rng.choice(VALUES)}
    return {**said, **dates(rng, maybe(rng, 0.55, TIMES))}


def answer(rng, claim):
    """The same value again, often with other dates or another stance, and sometimes under what may be an alias."""
    said = {name: getattr(claim, name) for name in ("subject", "value", "valid_from", "valid_to", "stance")}
    if rng.random() < 0.6:
        said |= dates(rng, rng.choice([claim.valid_from, claim.valid_from, None, rng.choice(TIMES)]))
    return {**said, "predicate": maybe(rng, 0.15, PREDICATES) or claim.predicate}


def details(rng):
    return {
        "observed_at": maybe(rng, 0.5, SIGHTINGS),
        "confidence": rng.choice([0.4, 0.5, 0.6, 0.9, 1, 1, 1, 1]),
        "ttl_days": maybe(rng, 0.15, [14, 366]),
        "qualifiers": maybe(rng, 0.5, QUALIFIERS),
    }


def citation(rng, revision):
    if revision.startswith(HEADER):
        return {"revision": revision, "quote": rng.choice(revision.splitlines()[1:]), "extractor": TABLE}
    quote = rng.choice([each for each in SENTENCES if each in revision])
    return {"revision": revision, "quote": quote, "extractor": rng.choice(EXTRACTORS)}


def double(rng, claim_id, fellow):
    """It differs from its fellow in one thing, so that only the last steps of the ranking can part them."""
    change = rng.choice([{"value": rng.choice(VALUES)}, {"stance": "holds" if fellow.is_denial else "denied"}])
    return replace(fellow, id=claim_id, **change)


def claim(rng, claim_id, subject, documents, fellows):
    """It often answers a fellow, so that support adds up, reviews carry over and sources correct themselves."""
    said, scopes = statement(rng, subject), maybe(rng, 0.15, AUDIENCES) or []
    choices = list(documents)
    if fellow := fellows and maybe(rng, 0.5, fellows):
        if rng.random() < 0.15:
            return double(rng, claim_id, fellow)
        said, scopes = answer(rng, fellow), fellow.scopes
        of_its_source = [name for name in choices if documents[name].source == documents[fellow.document].source]
        choices = rng.choice([[fellow.document], of_its_source, choices, choices])
    document_id = rng.choice(choices)
    return Claim(
        claim_id,
        document=document_id,
        scopes=documents[document_id].scopes.union(scopes),
        **citation(rng, rng.choice(documents[document_id].publications).text),
        **said,
        **details(rng),
    )
