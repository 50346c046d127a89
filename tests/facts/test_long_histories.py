"""A change to a fact with many versions judges and writes only a part of it, and leaves the same rows and graphs."""

from datetime import date, timedelta
from random import Random

import pytest

from ledger.jobs.workers import FACT_WORKERS
from tests.facts.reference import pools
from tests.facts.reference.records import DAY, Claim, Value, first_instant
from tests.facts.reference.twin import Twin
from tests.support import stored
from tests.support.common import ACME, HQ, graph_contents, one_at_a_time, work

pytestmark = pytest.mark.citus

TEXT = "It was approved."
DOCUMENTS = {"d1": ("registry", ["a"]), "d2": ("news", ["a"]), "d3": ("forum", ["a"]), "d4": ("forum", ["b"])}
TOWNS = [Value.of(name, None) for name in ("Zug", "bern", "oslo", "rome")]


class Chronicle:
    """One fact, on the product and on the model."""

    def __init__(self, db, superuser, **rules):
        self.twin, self.superuser = Twin(db), superuser
        [[self.is_distributed]] = superuser.execute("select ledger_data.is_distributed()")
        self.twin.clock = first_instant("2016")
        self.twin.set_vocabulary("1", True, {"HQ": {"cardinality": "one", **rules}})
        self.twin.publish_all([(name, *origin, TEXT, "2015-01-01") for name, origin in DOCUMENTS.items()])

    def say(self, town, valid_from, document="d1", **details):
        claim_id = f"c{len(self.twin.model.claims)}"
        cites = (document, TEXT, "approved", "v1", frozenset(DOCUMENTS[document][1]))
        self.twin.append([Claim(claim_id, "acme", "HQ", TOWNS[town], *cites, valid_from, **details)])
        return claim_id

    def work_and_check(self):
        self.twin.work()
        self.twin.check_edges()
        for scopes in [] if self.is_distributed else pools.AUDIENCES:
            stored.check_spans(self.superuser, self.twin.tenant, scopes, self.twin.clock)
            for moment in (self.twin.clock + 400 * DAY, first_instant("2003")):
                stored.check_spans(self.superuser, self.twin.tenant, scopes, moment)

    def judged(self):
        """The claims that the next change at the end of the history would have judged."""
        [[count]] = self.superuser.execute(
            "select cardinality(claim_nos) from ledger_data.unfinished_claims(ledger_data.reading_for(%(t)s, '{a, b}'),"
            " array(select record_no from ledger_data.claims where tenant_id = %(t)s), '{}', %(at)s)",
            {"t": self.twin.tenant, "at": self.twin.clock},
        )
        return count


def say_something(chronicle, rng, year, documents):
    day = f"{year}-{rng.choice(['01', '06'])}-01"
    since = rng.choice([day] * 8 + [str(year), day[:7], None if year > 2011 else day])
    until = pools.maybe(rng, 0.25, [f"{year + more}-{month}-01" for more in (1, 1, 2) for month in ("01", "06")])
    return chronicle.say(
        rng.randrange(len(TOWNS)),
        since,
        rng.choice(documents),
        valid_to=until,
        stance=rng.choice(["holds"] * 10 + ["denied", "began" if since else "holds"]),
        observed_at=rng.choice([day] * 6 + [f"{year - 1}-03-01", f"{year + 2}-03-01"]),
        confidence=rng.choice([0.4, 0.6, 1, 1, 1, 1]),
    )


@pytest.mark.long
@pytest.mark.parametrize("seed", range(2 * pools.EXAMPLES))
def test_any_changes_to_a_long_history_leave_what_the_rules_say(db, superuser, seed):
    rng = Random(seed)
    chronicle = Chronicle(db, superuser, half_life_days=pools.maybe(rng, 0.3, [3660]))
    twin, documents = chronicle.twin, list(DOCUMENTS)[: rng.choice([1, 3, 3, 4])]
    for town in range(len(TOWNS)):
        chronicle.say(town, f"{1990 + town}-01-01", observed_at=f"{1990 + town}-01-01")
    for year in rng.sample(range(2000, 2014), 14):
        say_something(chronicle, rng, year, documents)
    chronicle.work_and_check()
    for step in range(16):
        for _ in range(rng.choice([1, 1, 2])):
            claim_id, chance = rng.choice(list(twin.model.claims)), rng.random()
            if chance < 0.55:
                say_something(chronicle, rng, rng.choice([rng.randint(2000, 2018), rng.randint(2011, 2018)]), documents)
            elif chance < 0.85 and twin.model.standings[claim_id].state == "retracted":
                twin.reinstate("claim", claim_id)
            elif chance < 0.85:
                twin.retract("claim", claim_id)
            elif chance < 0.88:
                twin.merge(*rng.sample(["Zug", "bern", "oslo"], 2), rng.choice(pools.AUDIENCES))
            else:
                twin.clock += 200 * DAY
            if rng.random() < 0.3:  # The graph falls behind.
                work(db, tenant=twin.tenant, clock=lambda: twin.clock, only=FACT_WORKERS, without=["graph"])
        chronicle.work_and_check()
        if step % 8 == 7:
            twin.check_rebuild(superuser)


@pytest.fixture
def chronicle(db, superuser):
    """A move in each year from 2000 to 2009, between two towns, each reported at once."""
    chronicle = Chronicle(db, superuser)
    for year in range(2000, 2010):
        chronicle.say(year % 2, f"{year}-02-01", observed_at=f"{year}-02-01")
    return chronicle


def test_the_finished_part_of_a_history_is_not_judged(chronicle):
    chronicle.work_and_check()
    assert chronicle.is_distributed or chronicle.judged() == 1


@pytest.mark.long_but_first
@pytest.mark.parametrize("claim_id", ["c0", "c1", "c9"])
def test_the_graph_keeps_edges_that_other_claims_still_make(chronicle, superuser, claim_id):
    """The first claim numbers the fact, the second makes the edge to its town, and the last is the latest."""
    chronicle.work_and_check()
    chronicle.twin.retract("claim", claim_id)
    chronicle.work_and_check()
    chronicle.twin.check_rebuild(superuser)


def said(town, valid_from, document="d1", **details):
    return {"town": town, "valid_from": valid_from, "document": document, "observed_at": valid_from, **details}


# For each, what is said beforehand, and what is said once that is stored.
REACHING = {
    "a bare year holds a later start": (
        [said(2, "2010", observed_at="2012-01-01"), said(0, "2010-03-01", observed_at="2013-01-01")],
        said(3, "2010-06-01", observed_at="2011-01-01"),
    ),
    "a stated end denies an open start": (
        [said(2, "2010-01-01", "d2", valid_to="2012-01-01"), said(2, "2011-01-01", observed_at="2014-01-01")],
        said(1, "2013-01-01", "d3", confidence=0.7),
    ),
    "a later word stops an undated claim": (
        [said(2, "2009-06-01", observed_at="2015-06-01"), said(0, "2009-07-01", observed_at="2015-06-01")],
        said(3, None, observed_at="2015-03-01"),
    ),
    "a later word takes back an end": (
        [
            said(2, "2009-06-01", observed_at="2015-06-01"),
            said(3, "2009-07-01", observed_at="2015-06-01"),
            said(2, "2011-01-01", "d2", observed_at="2015-01-01"),
        ],
        said(2, "2012-01-01", observed_at="2015-02-01", valid_to="2013-01-01"),
    ),
    "a denial calls a start off": (
        [said(2, "2009-06-01", observed_at="2011-01-01", stance="denied"), said(2, "2011-06-01", "d2")],
        said(2, "2013-01-01", observed_at="2010-01-01"),
    ),
    "an interim is still to end": (
        [
            said(2, "2009-06-01", observed_at="2012-01-01"),
            said(3, "2010-01-01", observed_at="2013-01-01", valid_to="2017-01-01"),
        ],
        said(1, "2011-06-01", "d2", valid_to="2011-07-01"),
    ),
    "support accepts an early claim": (
        [said(2, "2004-06-01", "d2", confidence=0.5)],
        said(2, "2012-01-01", "d3", confidence=0.5),
    ),
    "a new scope gives a new view": ([], said(2, "2012-01-01", "d4")),
    "a new scope in the past": ([], said(2, "2001-06-01", "d4")),
    "an early start was seen to hold later": ([], said(2, "2001-06-01", "d2", observed_at="2012-01-01")),
    "an early start ends the one before": ([], said(2, "2001-06-01")),
}


@pytest.mark.long_but_first
@pytest.mark.parametrize("case", REACHING)
def test_an_early_claim_that_matters_to_a_late_one_is_judged_with_it(chronicle, superuser, case):
    before, after = REACHING[case]
    for each in before:
        chronicle.say(**each)
    chronicle.work_and_check()
    claim_id = chronicle.say(**after)
    chronicle.work_and_check()
    chronicle.twin.retract("claim", claim_id)
    chronicle.twin.clock += 800 * DAY
    chronicle.work_and_check()
    chronicle.twin.check_rebuild(superuser)


def test_one_change_writes_few_rows_and_judges_few_claims(db, repo, superuser):
    def append(document, days):
        repo.add_document(document, TEXT, source_id="registry")
        cited = {"subject_id": ACME, "predicate": HQ, "quote": TEXT, "extractor_version": "v1"}
        repo.append({**cited, "source_document_id": document, "object_id": str(day), "valid_from": day} for day in days)

    def cost():
        """Of `project` and `graph`: the rows written, the decisions looked up, and the ABOUT edges read."""
        work(db, only=["validate", "promote"])
        with superuser.transaction():
            stored.act_as(superuser, "default", ["default"])
            before = superuser.execute(COST).fetchone()
            superuser.execute(RUN_JOBS)
            return [new - old for new, old in zip(superuser.execute(COST).fetchone(), before, strict=True)]

    if superuser.execute("select ledger_data.is_distributed()").fetchone()[0]:
        pytest.skip("The nodes do the reading and writing.")
    one_at_a_time(repo)
    append("history", [date(1990, 1, 1) + timedelta(2 * n) for n in range(1000)])
    work(db, only=FACT_WORKERS)
    for document, day in (("late", date(2020, 1, 1)), ("early", date(1990, 1, 10))):
        append(document, [day])
        added = cost()
        repo.retract(document=document, reason="forged")
        for written, judged, edges in (added, cost()):
            assert 0 < written < 200
            assert 0 < judged < 50
            assert 0 < edges < 1500  # The fact has 1,000, which are read once.
    graph = graph_contents(db)
    db.rebuild()
    work(db, only=FACT_WORKERS)
    assert graph_contents(db) == graph


def test_the_jobs_of_a_large_backlog_pass_over_a_long_fact_that_the_first_has_stored(db, repo, superuser):
    def append(days, others=0):
        cited = {"source_document_id": "doc", "quote": TEXT, "extractor_version": "v1"}
        history = [{"subject_id": ACME, "predicate": HQ, "object_id": str(day), "valid_from": day} for day in days]
        rest = [{"subject_id": f"{days[0]}-{n}", "predicate": "P", "value": 1} for n in range(others)]
        repo.append(cited | claim for claim in history + rest)

    one_at_a_time(repo)
    repo.add_document("doc", TEXT, source_id="registry")
    append([date(1990, 1, 1) + timedelta(n) for n in range(20)])
    work(db, only=FACT_WORKERS)
    for year in range(2000, 2004):
        append([date(year, 1, 1)], others=3500)
    work(db, only=["validate", "promote"])

    jobs = superuser.execute("select record_nos, job_no from ledger_data.jobs where queue = 'project' order by 2")
    for record_nos, job_no in jobs.fetchall()[:2]:
        with superuser.transaction():
            stored.act_as(superuser, "default", ["default"])
            superuser.execute("select ledger_data.project(%s::bigint[], null, %s)", [record_nos, job_no])
        seen = superuser.execute("select seen_no > %s from ledger_data.stored_spans where is_long", [job_no])
        assert seen.fetchall() == [(True,)]
    assert [fact.object_id for fact in repo.facts(ACME)] == ["2003-01-01"]


COST = """
    select sum(n_tup_ins + n_tup_upd + n_tup_del), sum(idx_scan) filter (where relname = 'decisions'),
        sum(seq_tup_read + idx_tup_fetch) filter (where relname = 'ABOUT')
    from pg_stat_xact_user_tables
"""
RUN_JOBS = f"""
    select ledger_data.project(record_nos, null, job_no) from ledger_data.jobs where queue = 'project';
    {stored.WRITE_GRAPHS};
    delete from ledger_data.jobs where queue in ('project', 'graph')
"""
