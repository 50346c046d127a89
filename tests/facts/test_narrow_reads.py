"""Reads that concern a few facts judge only those, and still give the rules' answer."""

import json
from dataclasses import asdict
from datetime import UTC, datetime, timedelta

import pytest

from ledger import ALL_SCOPES
from ledger.jobs.workers import FACT_WORKERS
from ledger.report.contents import LIMITS
from tests.support.common import ACME, HQ, link, one_at_a_time, say, work
from tests.support.contests import contest
from tests.support.narrow import DECISIONS_READ, check_changes, check_contests, rows_read
from tests.support.stored import act_as

STORING = ["validate", "promote", "project"]
CONTESTS = "select from ledger_data.review_queue_after(null, %s, null, null, 'contest', 0, 0, '', 0, 4)"


def many_contests(repo, count):
    for source, town in (("registry", "oslo"), ("news", "bern")):
        repo.add_document(source, town, source_id=source)
        shared = {"predicate": HQ, "object_id": town, "source_document_id": source, "extractor_version": "test"}
        shared |= {"observed_at": "2020", "quote": town}
        repo.append({**shared, "subject_id": f"org:{n}", "confidence": 0.7 + n % 29 / 100} for n in range(count))


def test_a_page_of_contests_reads_about_its_own_size(db, repo, superuser):
    one_at_a_time(repo)
    many_contests(repo, 600)
    work(db, only=STORING)
    assert rows_read(superuser, CONTESTS, None) < 300
    assert rows_read(superuser, CONTESTS, "org:7") < 300
    repo.retract(claim=repo.review_page(limit=1).items[0].claim_id, reason="wrong")
    assert rows_read(superuser, CONTESTS, None) < 300
    assert check_contests(superuser, "default", ["default"], datetime.now(UTC), size=500) == 2 * 599


def test_the_rules_are_run_on_no_contest_that_a_page_does_not_show(db, repo, superuser):
    one_at_a_time(repo, half_life_days=9000)
    repo.add_document("list", "towns", source_id="list")
    shared = {"predicate": HQ, "source_document_id": "list", "quote": "towns", "extractor_version": "test"}
    repo.append(
        {**shared, "subject_id": f"org:{n}", "value": town, "observed_at": "2020"}
        for n in range(5)
        for town in range(20)
    )
    work(db, only=STORING)
    query = "select from ledger_data.review_queue_after(null, null, null, %s, %s, 0, 0, '', 0, 6)"
    assert rows_read(superuser, query, None, "contest", counter=DECISIONS_READ) == 20 + 6
    assert rows_read(superuser, query, "list", "whole contest", counter=DECISIONS_READ) == 5
    # Nor is a fact judged for a curve that there is no room for, or again for each point of one.
    curves = (
        "select ledger_data.report_curves(r, ledger_data.claims_about(r, null, null), %s) from ledger_data.present() r"
    )
    assert rows_read(superuser, curves, json.dumps({"curve_samples": 19}), counter=DECISIONS_READ) == 100
    assert rows_read(superuser, curves, json.dumps({"curve_samples": 10**6}), counter=DECISIONS_READ) == 3 * 100


@pytest.mark.long_but_first
@pytest.mark.parametrize("rules", [{}, {"half_life_days": 9000}])
def test_pages_of_contests_are_the_rules_own(db, repo, superuser, rules):
    def check():
        now = datetime.now(UTC)
        for scopes in (["default"], ["default", "secret"]):
            for asked in ({"size": 1}, {"size": 3}, {"subject": "org:2"}, {"source": "forum", "size": 1}):
                assert check_contests(superuser, "default", scopes, now, **asked)
            for asked in ({"source": "blog"}, {"source": "registry", "size": 3}):
                assert check_contests(superuser, "default", scopes, now, **asked)

    one_at_a_time(repo, **rules)
    sides = [contest(repo, f"org:{n}", rival=0.7 + n / 50) for n in range(7)]
    # The source has a claim in these too, but not a live one.
    for n in range(3, 7):
        repo.retract(claim=say(repo, f"org:{n}", HQ, "rome", source="forum"), reason="wrong")
    say(repo, "org:0", HQ, "bern", source="forum", confidence=0.1, observed_at="2020")
    say(repo, ACME, "OWNS", "mill", confidence=0.7)
    say(repo, ACME, "OWNS", "mill", source="forum", stance="denied")
    # These denials lose: to a winner, to a rival, and to a value that has no rival.
    say(repo, ACME, HQ, "oslo", observed_at="2020")
    for subject, town in (("org:2", "oslo"), ("org:3", "bern"), (ACME, "oslo")):
        say(repo, subject, HQ, town, source="blog", stance="denied", confidence=0.7, observed_at="2020")
    say(db.repository("default", ALL_SCOPES), "org:1", HQ, "riga", scopes=["secret"], observed_at="2020")
    work(db, only=STORING)
    assert len(repo.review_cases("contests", source="blog").items) == 3
    check()
    repo.prefer(sides[6][1], "saw the lease")
    repo.retract(claim=sides[5][0], reason="wrong")
    check()
    work(db, only=STORING)
    check()


@pytest.mark.long
def test_recent_changes_read_only_what_changed(db, repo, superuser):
    link(repo, [(f"from{n}", f"to{n}") for n in range(1500)])
    repo.merge("from1", "from0")
    work(db, only=STORING)
    since = repo.settle()
    say(repo, "from5", "LINKS", "new")
    repo.merge("from2", "from0")
    work(db, only=STORING)
    assert rows_read(superuser, "select from ledger.changes(%s)", since) < 600
    assert check_changes(superuser, "default", ["default"], since) == 3
    assert check_changes(superuser, "default", ["default"], datetime(2020, 1, 1, tzinfo=UTC)) == 1501


def test_changes_finds_each_cause_with_or_without_the_workers(db, repo, superuser):
    _, rival = contest(repo)
    other = say(repo, "org:b", HQ, "rome", source="forum")
    work(db, only=STORING)
    causes = [
        lambda: one_at_a_time(repo, mode="replace"),
        lambda: repo.prefer(rival, "saw the lease"),
        lambda: repo.set_weight("forum", 0.9),
        lambda: repo.merge("org:b", ACME),
        lambda: repo.retract(claim=rival, reason="wrong"),
        lambda: repo.unmerge("org:b"),
        lambda: repo.reject([other], "wrong"),
    ]
    times = []
    for cause in causes:
        times.append(repo.settle())
        cause()
        assert check_changes(superuser, "default", ["default"], times[-1])
        work(db, only=STORING)
        assert check_changes(superuser, "default", ["default"], times[-1])
    for since in times:
        for until in (times[0], times[4], None):
            check_changes(superuser, "default", ["default"], since, until)


def test_changes_finds_a_renewal_that_needs_no_decision(db, repo, superuser):
    def publish(year):
        repo.add_document("page", f"Acme is in Oslo. It is {year}.", source_id="web", published_at=str(year))
        work(db, only=STORING)

    publish(2020)
    claim = {"subject_id": ACME, "predicate": HQ, "object_id": "oslo", "ttl_days": 300, "extractor_version": "test"}
    repo.append([claim | {"source_document_id": "page", "quote": "Acme is in Oslo."}])
    work(db, only=STORING)
    publish(2021)
    since = repo.settle()
    publish(2023)
    assert check_changes(superuser, "default", ["default"], since, at=datetime(2023, 6, 1, tzinfo=UTC)) == 1


@pytest.mark.long
@pytest.mark.citus
def test_changes_finds_what_time_alone_has_ended(db, repo, superuser):
    say(repo, ACME, HQ, "oslo", valid_to=datetime.now(UTC) + timedelta(seconds=4))
    work(db, only=STORING)
    since = repo.settle()
    [fact] = repo.facts()
    superuser.execute("select pg_sleep_until(%s)", [fact.valid_to])
    assert [each.change for each in repo.changes(since)] == ["removed"]
    work(db)
    assert [each.change for each in repo.changes(since)] == ["removed"]


def test_a_report_on_one_entity_reads_only_its_part_of_the_communities(db, repo, superuser):
    link(repo, [(f"{n}:{a}", f"{n}:{b}") for n in range(300) for a, b in ("ab", "bc", "ca")])
    link(repo, [("0:a", "leaf")], document="leaf")
    work(db, only=[*FACT_WORKERS, "communities"])
    report = "select ledger_data.report('7:a', null, null, null, 0, %s)"
    assert rows_read(superuser, report, json.dumps(asdict(LIMITS))) < 500

    def members(function):
        with superuser.transaction():
            act_as(superuser, "default", ["default"])
            return superuser.execute(
                f"select id, community_id, level, parent_id from ledger_data.{function}, unnest(entity_ids) id"
                " where id in ('0:a', 'leaf', '7:c') order by 1, 2"
            ).fetchall()

    assert {row[0] for row in members("communities_of('{0:a,leaf,7:c}')")} == {"0:a", "leaf", "7:c"}
    stored = members("live_communities()")
    assert members("communities_of('{0:a,leaf,7:c}')") == stored
    repo.retract(document="leaf", reason="wrong")
    by_the_rules = members("live_communities()")
    assert members("communities_of('{0:a,leaf,7:c}')") == by_the_rules == [row for row in stored if row[0] != "leaf"]


def test_communities_and_a_profile_read_no_decision_once_facts_are_stored(db, repo, superuser):
    link(repo, [("a", "b"), ("b", "c"), ("c", "a")])
    work(db, only=[*FACT_WORKERS, "communities"])
    for query in ("ledger.communities", "ledger_data.entity_profile('a', null, null)"):
        with superuser.transaction():
            act_as(superuser, "default", ["default"])
            scans = "select idx_scan + seq_scan from pg_stat_xact_user_tables where relname = 'decisions'"
            before = superuser.execute(scans).fetchone()
            assert superuser.execute(f"select * from {query}").rowcount
            assert superuser.execute(scans).fetchone() == before


def test_the_fellows_of_a_large_cluster_take_its_size_to_find(db, repo, superuser):
    size = 120
    ids = [f"id{n}" for n in range(size)]
    link(repo, [(each, f"to{n // 2}") for n, each in enumerate(ids)], document="out")
    link(repo, [(f"from{n // 2}", each) for n, each in enumerate(ids)], document="in")
    link(repo, [("id1", f"more{n}") for n in range(size)], document="more")
    for each in ids[1:]:
        repo.merge(each, ids[0])
    fellows = """
        select ledger_data.fellow_claims(ledger_data.present(), array(
            select record_no from ledger_data.claims
            where document_id <> 'more' and record_no %% 2 = 0 and subject_id <> %s
        ))
    """
    superuser.execute("analyze; set enable_seqscan = off; set plan_cache_mode = force_generic_plan")
    assert rows_read(superuser, fellows, "from0", role="postgres") < 30 * size
    with superuser.transaction():
        act_as(superuser, "default", ["default"])
        [[found]] = superuser.execute(fellows, ["from0"])
        expected = superuser.execute("""
            select record_no from ledger_data.claims where document_id <> 'more' and subject_id <> 'from0' order by 1
        """)
        assert found == [number for (number,) in expected]
