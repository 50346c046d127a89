"""Seeded crowds of claims. One read covers every subject, so these reach far more of the rules than a history does."""

from dataclasses import asdict, replace
from random import Random

import pytest

from tests.facts.reference import pools
from tests.facts.reference.records import DAY, Publication, Value, first_instant
from tests.facts.reference.reference import Model
from tests.facts.reference.twin import Twin
from tests.support.common import graph_contents, work

pytestmark = pytest.mark.citus

seeded = pytest.mark.parametrize("seed", range(max(1, pools.EXAMPLES // 4)))

# Each rule of time both alone, where nothing else brings the workers to a fact, and with the others.
RULES = {
    "plain": {"cardinality": "one", "accept_at": 0.3},
    "many": {"half_life_days": 366, "min_score": 0.4},
    "decaying": {"cardinality": "one", "half_life_days": 183, "accept_at": 0.3},
    "strict": {"cardinality": "one", "half_life_days": 366, "min_score": 0.25, "ttl_days": 366, "accept_at": 0.75},
}


def publications(rng, scopes, prefix="d", count=9):
    """Arguments for `Twin.publish`, by date. A document's dates differ, since only arrival could break a tie."""
    return [
        (f"{prefix}{n}", pools.SOURCES[n % 3], document_scopes, (pools.prose if n % 4 else pools.table)(rng), day)
        for n in range(count)
        for document_scopes in [rng.choice(scopes)]
        for day in sorted(rng.sample(pools.DAYS, rng.choice([1, 1, 2, 4])))
    ]


def crowd(rng, shown, subjects, prefix="c"):
    """A few claims for each subject, on these publications."""
    model = Model()
    for document_id, source, scopes, text, day in shown:
        model.publish(document_id, source, scopes, Publication(first_instant(day or "2023"), bool(day), text))
    claims = []
    for subject in subjects:
        fellows = []
        for n in rng.sample(range(6), rng.randint(2, 6)):
            fellows.append(pools.claim(rng, f"{prefix}{n}-{subject}", subject, model.documents, fellows))
        claims += fellows
    return claims


def subjects(count):
    return [f"s{n}" for n in range(count)]


def batches(rng, claims, count):
    claims = rng.sample(claims, len(claims))
    return [claims[n::count] for n in range(count)]


def interleave(rng, twin, lines):
    """Empties the lines of writes in a random order, with workers between, and then lets the workers finish."""
    while lines := [line for line in lines if line]:
        action, *arguments = rng.choice(lines).pop(0)
        getattr(twin, action)(*arguments)
        if rng.random() < 0.25:
            # Some of the workers only, so that jobs from different times meet in the queues.
            only = rng.sample(["validate", "promote", "project"], rng.randint(1, 3))
            work(twin.db, tenant=twin.tenant, only=only, clock=lambda: twin.clock)
    twin.work()


@pytest.mark.long
@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize("seed", range(max(1, pools.EXAMPLES // 16)))
def test_facts_and_edges_follow_the_model_as_time_passes(db, rules, seed):
    rng, twin = Random(f"{rules} {seed}"), Twin(db)
    twin.set_vocabulary("1", True, {"HQ": {**RULES[rules], "aliases": ["AT", "SEAT"]}})
    twin.set_weight("registry", 1)
    twin.set_weight("news", 0.8, "wire")
    twin.set_weight("forum", 0.5, "wire")
    shown = [*publications(rng, [["a"]]), *[(f"undated{n}", pools.SOURCES[n], ["a"], "Twö.", None) for n in range(2)]]
    for publication in shown:
        twin.publish(*publication)
    claims = [replace(claim, scopes=frozenset("a")) for claim in crowd(rng, shown, subjects(60))]
    # Rivals that differ in nothing but their type, which chance would seldom give.
    for n, claim in enumerate(claims[:10]):
        claims += [
            replace(claim, id=f"tie{n}{one!r}", subject=f"tie{n}", value=Value.of(None, one)) for one in (1, "1")
        ]
    twin.append(claims)
    for claim in rng.sample(claims, 10):
        twin.review(claim.id, "accepted")
    twin.work()
    twin.check_states(["a"])

    days = sorted({first_instant(time) + offset * DAY for time in pools.TIMES for offset in (0, 100)})
    for day in sorted(rng.sample(days, 8)):
        twin.clock = day
        twin.work()
        twin.check_edges()
        twin.check_facts(["a"], twin.clock)
    for at in rng.sample(twin.moments(), 4):
        twin.check_facts(["a"], at, rng.choice([0, 0.8]))


@seeded
def test_arrival_order_and_worker_runs_do_not_change_the_facts(db, seed):
    rng = Random(seed)
    shown = publications(rng, pools.AUDIENCES)
    claims = crowd(rng, shown, subjects(30))
    is_open, predicates = pools.vocabulary(rng)
    predicates["HQ"]["review"] = False  # or there may be no facts to compare
    # Each line keeps its own order, since a later weight or vocabulary is meant to replace an earlier one.
    lines = [[("set_vocabulary", "1", *pools.vocabulary(rng)), ("set_vocabulary", "2", is_open, predicates)]]
    lines += [[("set_weight", source, rng.choice(pools.WEIGHTS[1:])) for _ in range(2)] for source in pools.SOURCES]
    # A claim needs one publication of its revision before it, which need not be the earliest.
    firsts = {(each[0], each[3]): each for each in rng.sample(shown, len(shown))}.values()
    lines += [[("publish", *each)] for each in shown if each not in firsts]

    twins = []
    # Each kind of write once comes after all else is settled, where no other write can make up for its jobs.
    for last in ("append", "publish", "set_weight", "set_vocabulary"):
        twins.append(twin := Twin(db))
        for publication in rng.sample(list(firsts), len(firsts)):
            twin.publish(*publication)
        waiting = [*map(list, lines), *[[("append", batch)] for batch in batches(rng, claims, 6)]]
        interleave(rng, twin, [line for line in waiting if line[0][0] != last])
        interleave(rng, twin, [line for line in waiting if line and line[0][0] == last])

    found = []
    for at in rng.sample(twins[0].moments(), 8):
        scopes = rng.choice([*pools.AUDIENCES, pools.SCOPES])
        first, *others = [twin.check_facts(scopes, at) for twin in twins]
        assert others == [first] * 3
        found += first
    assert found
    first, *others = [twin.graphs() for twin in twins]
    assert others == [first] * 3


@seeded
def test_hidden_claims_change_nothing_for_a_narrower_reader(db, seed):
    rng = Random(seed)
    about = [*pools.ENTITIES, *subjects(3)]
    shown, hidden_documents = publications(rng, [["a"]]), publications(rng, [["b"], pools.SCOPES], "h", 4)
    visible = [replace(claim, scopes=frozenset("a")) for claim in crowd(rng, shown, about)]
    # Rivals, and copies that would lend their support or their review to a visible claim if they could.
    hidden = crowd(rng, shown + hidden_documents, about, "h") + [replace(c, id=f"h{c.id}") for c in visible[::2]]
    hidden = [replace(claim, scopes=claim.scopes | {"b"}) for claim in hidden]

    alone, mixed = Twin(db), Twin(db)
    rules = {**rng.choice(list(RULES.values())), "accept_at": 0.5, "aliases": ["AT"]}
    for twin in (alone, mixed):
        twin.clock = first_instant("2021-03")
        twin.set_vocabulary("1", True, {"HQ": rules})
        for publication in shown:
            twin.publish(*publication)
    for publication in hidden_documents:
        mixed.publish(*publication)
    for seen, unseen in zip(batches(rng, visible, 3), batches(rng, hidden, 3), strict=True):
        mixed.append(unseen)
        mixed.review(unseen[0].id, "accepted")
        mixed.review(unseen[1].id, "rejected")
        mixed.retract("claim", unseen[2].id)
        mixed.repo.add_entities([{"entity_id": rng.choice(about), "name": "Secret", "policy_scope": ["b"]}])
        for twin in (alone, mixed):
            twin.append(seen)
            twin.work()

    def all_reads(twin, at):
        repo = twin.reader(["a"])
        found = [*repo.facts(valid_at=at), repo.search("Secret acme hq Zug", 3, valid_at=at)]
        for read in (repo.why, repo.history, repo.neighbours):
            found += [each for entity in about for each in read(entity, valid_at=at)]
        # Ledger times differ between two tenants.
        return [
            asdict(each, dict_factory=lambda items: [(k, v) for k, v in items if k != "known_at"]) for each in found
        ]

    moments = [alone.clock, *rng.sample(alone.moments(), 2)]
    for at in moments:
        assert all_reads(mixed, at) == all_reads(alone, at)
    assert graph_contents(db, mixed.tenant, ["a"]) == graph_contents(db, alone.tenant, ["a"])
    assert any(mixed.repo.facts(valid_at=at) != alone.repo.facts(valid_at=at) != [] for at in moments)
