"""The shared histories through the product, all in one tenant, in shuffled orders of arrival."""

from random import Random

import pytest

from ledger import Claim
from tests.facts.reference.records import first_instant
from tests.support.common import work
from tests.support.rule_cases import CASES, answer, needs_cases

pytestmark = [needs_cases, pytest.mark.core]

WAVES = 6
ANSWER = ("value", "score", "belief", "is_contested")


def arrive(db, repo, rng):
    """Each record comes in a random wave, and no claim before its document. Some workers run between waves."""
    documents, claims, weights = ([[] for _ in range(WAVES)] for _ in range(3))
    for n, case in enumerate(CASES):
        for source, settings in case["sources"].items():
            rng.choice(weights).append({"source_id": f"{n}-{source}", **settings})
        for k, said in enumerate(case["claims"]):
            said, name, wave = dict(said), f"{n}-{k}", rng.randrange(WAVES)
            document = {"source_id": f"{n}-{said.pop('source')}", "published_at": said.pop("published_at")}
            documents[wave].append({"document_id": name, "text": "So it is.", **document})
            cites = {"source_document_id": name, "quote": "So it is.", "extractor_version": "test"}
            rng.choice(claims[wave:]).append(Claim(subject_id=f"s{n}", predicate=f"P{n}", **cites, **said))

    predicates = {f"P{n}": case["predicate"] for n, case in enumerate(CASES)}
    vocabulary_wave = rng.randrange(WAVES)
    for wave in range(WAVES):
        outcomes = repo.add_documents(rng.sample(documents[wave], len(documents[wave])))
        outcomes += repo.append(rng.sample(claims[wave], len(claims[wave])))
        assert {each.status for each in outcomes} == {"created"}
        work(db, only=rng.sample(["validate", "promote", "project"], rng.randint(1, 3)))
        for weight in weights[wave]:
            repo.set_weight(**weight)
        if wave == vocabulary_wave:
            repo.set_vocabulary({"version": "1", "open": True, "predicates": predicates})
    work(db)


@pytest.mark.parametrize("seed", range(3))
def test_each_history_gives_its_answers_in_any_order(db, repo, seed):
    arrive(db, repo, Random(seed))

    def through_python(subject, at):
        return [vars(fact) for fact in repo.facts(subject, valid_at=at)]

    def through_sql(subject, at):
        return db.sql(f"select * from ledger.facts_at('{first_instant(at)}', of_subject => '{subject}')")

    for read in (through_python, through_sql):
        assert {
            (case["case"], at): [answer(*(row[name] for name in ANSWER)) for row in read(f"s{n}", at)]
            for n, case in enumerate(CASES)
            for at in case["facts_at"]
        } == {(case["case"], at): facts for case in CASES for at, facts in case["facts_at"].items()}
