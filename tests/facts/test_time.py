"""World time and ledger time."""

import itertools
import threading
import time
from datetime import UTC, datetime, timedelta

import psycopg
import pytest
import sqlalchemy

from ledger import Ledger, NotSettled
from tests.support.common import ACME, HQ, WordEmbedder, one_at_a_time, say, utc, values, work

pytestmark = pytest.mark.core


def test_three_dated_values_give_one_timeline_in_every_order(db):
    moves = [("oslo", "2010", "registry"), ("bern", "2015", "news"), ("rome", "2020", "blog")]
    for number, order in enumerate(itertools.permutations(moves)):
        repo = db.repository(f"order-{number}", ["default"])
        one_at_a_time(repo)
        for source, weight in (("registry", 0.9), ("news", 0.7), ("blog", 0.5)):
            repo.set_weight(source, weight)
        for city, year, source in order:
            say(repo, ACME, HQ, city, valid_from=year, source=source)
            work(db)
        timeline = [[(f.object_id, f.valid_to) for f in repo.facts(valid_at=year)] for year in (2009, 2012, 2017, 2023)]
        assert timeline == [[], [("oslo", utc(2015, 1, 1))], [("bern", utc(2020, 1, 1))], [("rome", None)]]


def test_a_second_title_or_another_relation_ends_nothing(db, repo):
    say(repo, "ada", "TITLE", value="engineer", valid_from="2018")
    say(repo, "ada", "TITLE", value="director", valid_from="2021")
    say(repo, "ada", "WORKS_AT", ACME, valid_from="2018")
    say(repo, "ada", "ADVISES", ACME, valid_from="2022")
    work(db)
    assert [fact.valid_to for fact in repo.facts("ada")] == [None] * 4


def test_a_later_window_closes_an_open_one_with_its_year(db, repo):
    say(repo, "ada", "WORKS_AT", ACME, valid_from="2020")
    say(repo, "ada", "WORKS_AT", ACME, valid_from="2020", valid_to="2024")
    work(db)
    assert [fact.valid_to for fact in repo.facts(valid_at="2024-12-31T23:59:59")] == [utc(2025, 1, 1)]
    assert repo.facts(valid_at="2025") == []
    assert {row["valid_to_precision"] for row in db.sql("select * from ledger.claims")} == {None, "year"}


def test_two_values_for_one_period_are_a_conflict(db, repo):
    one_at_a_time(repo)
    say(repo, ACME, HQ, "oslo", valid_from="2020", confidence=0.7)
    say(repo, ACME, HQ, "bern", valid_from="2020", source="news")
    work(db)
    assert values(repo.facts()) == ["bern"]
    [row] = db.sql("select * from ledger.conflicts")
    assert (row["object_id"], row["score"], row["rival_object_id"], row["rival_score"]) == ("bern", 0.8, "oslo", 0.56)


def test_a_missing_start_is_no_lower_bound(db, repo):
    say(repo, ACME, "MAKES", value="anvils")
    work(db)
    assert [fact.valid_from for fact in repo.facts(valid_at="0001")] == [None]


def test_a_source_counts_once(db, repo):
    repo.set_weight("forum", 0.3)
    repo.set_weight("blog", 0.3)
    for n in range(5):
        say(repo, ACME, "MAKES", value="anvils", source="forum", document=f"post-{n}")
    work(db)
    assert repo.facts() == []
    say(repo, ACME, "MAKES", value="anvils", source="blog")
    work(db)
    assert [(fact.score, len(fact.claim_ids)) for fact in repo.facts()] == [(0.51, 6)]
    assert repo.facts(min_weight=0.4) == []


def test_extreme_numbers_and_dates_do_not_break_reads(db, repo):
    one_at_a_time(repo, half_life_days=0.001, accept_at=0)
    repo.set_weight("registry", 1)
    repo.set_weight("dust", 1e-300)
    say(repo, ACME, HQ, "oslo", valid_from="0001", valid_to="9999-12-31", ttl_days=365000, observed_at="9999-01-01")
    say(repo, ACME, HQ, "oslo", source="dust", confidence=1e-300, observed_at="0001")
    say(repo, ACME, "REVENUE", value=10**30)
    work(db)
    assert [(f.score, f.valid_to, f.expires_at) for f in repo.facts(ACME, HQ)] == [(1, utc(9999, 12, 31), None)]
    assert values(repo.facts(ACME, "REVENUE")) == [10**30]
    assert len(repo.why(ACME)) == 2


def everything(repo, **times):
    return repo.facts(**times), repo.why(ACME, **times), repo.history(ACME, **times), repo.neighbours(ACME, **times)


def test_the_past_does_not_change(db, repo):
    one_at_a_time(repo, half_life_days=1000)
    repo.add_entities([{"entity_id": "oslo", "name": "Oslo"}])
    first = say(repo, ACME, HQ, "oslo", valid_from="2010", document="filing")
    work(db)
    recorded = []
    for change in [
        lambda: say(repo, ACME, HQ, "bern", valid_from="2020", source="news"),
        lambda: repo.set_weight("news", 0.6),
        lambda: repo.set_weight("news", 0.1),
        lambda: repo.add_entities([{"entity_id": "oslo", "name": "Christiania"}]),
        lambda: repo.set_vocabulary({"version": "2", "predicates": {"SEAT": {"aliases": [HQ]}}}),
        lambda: repo.add_document("filing", "Nothing to report.", source_id="registry", published_at="2999"),
        lambda: repo.reject(first, "wrong company"),
        lambda: repo.retract(source="registry", reason="forged"),
    ]:
        now = datetime.now(UTC)
        recorded.append((now, everything(repo, valid_at=now)))
        change()
        work(db)
    assert len({repr(answers) for _, answers in recorded}) == len(recorded)
    for then, answers in recorded:
        assert everything(repo, valid_at=then, known_at=then) == answers


def test_ledger_time_is_given_after_commit(db, repo, cluster, database):
    claim = say(repo, ACME, HQ, "oslo")
    work(db)
    engine = sqlalchemy.create_engine("postgresql+psycopg://", creator=lambda: psycopg.connect(cluster.url(database)))
    with engine.begin() as connection:
        db.repository("default", ["default"], connection=connection).retract(claim=claim, reason="slow")
        during = datetime.now(UTC)
        assert values(repo.facts(known_at=during)) == ["oslo"]
    assert repo.facts() == []
    assert repo.facts(known_at=repo.settle()) == []
    assert values(repo.facts(known_at=during)) == ["oslo"]
    engine.dispose()


@pytest.mark.needs_session
def test_a_read_waits_for_a_seal_that_is_under_way(db, repo, cluster, database):
    claim = say(repo, ACME, HQ, "oslo")
    work(db)
    with psycopg.connect(cluster.url(database)) as sealer:
        sealer.execute("set ledger.tenant = 'default'; set ledger.scopes = '*'")
        sealer.execute("select ledger_data.retract('claim', %s, 'gone', null)", [[claim]])
        sealer.commit()
        sealer.execute("select ledger_data.seal()")
        stamped_before = datetime.now(UTC)
        threading.Timer(0.3, sealer.commit).start()
        assert repo.facts(known_at=stamped_before) == []


def test_an_unsettled_time_is_refused(db, repo):
    say(repo, ACME, HQ, "oslo")
    work(db)
    with pytest.raises(NotSettled, match="in the future"):
        repo.facts(known_at=datetime.now(UTC) + timedelta(hours=1))


@pytest.mark.long
def test_results_are_the_same_in_every_time_zone(cluster, database, monkeypatch):
    results = []
    try:
        for zone in ("UTC", "Pacific/Kiritimati", "Pacific/Pago_Pago", "Europe/Berlin"):
            monkeypatch.setenv("TZ", zone)
            monkeypatch.setenv("PGTZ", zone)
            time.tzset()
            with Ledger.connect(cluster.url(database), WordEmbedder()) as db:
                repo = db.repository(zone, ["default"])
                one_at_a_time(repo, ttl_days=4000, half_life_days=100)
                naive = datetime.fromisoformat("2020-03-01T00:30")
                ids = [
                    say(repo, ACME, HQ, "oslo", valid_from="2019", observed_at=naive, document="a"),
                    say(repo, ACME, HQ, "bern", valid_from="2019-12-31T23:00", observed_at="2020-03", document="b"),
                    say(repo, ACME, "OWNS", "x", valid_to="2020-02", observed_at="2020", document="c"),
                ]
                work(db)
                facts = [repo.facts(valid_at=when) for when in ("2020-02-29T23:59", "2020-03", naive, "2030")]
                results.append((ids, facts, [each.version_id for each in repo.history(ACME)]))
                assert repo.verify().ok
    finally:
        monkeypatch.undo()
        time.tzset()
    assert [len(facts) for facts in results[0][1]] == [2, 1, 1, 1]
    assert all(result == results[0] for result in results)


def test_changes_between_two_times(db, repo):
    one_at_a_time(repo)
    say(repo, ACME, HQ, "oslo", valid_from="2010")
    gone = say(repo, ACME, "OWNS", "forge")
    say(repo, ACME, "MAKES", value="anvils")
    say(repo, ACME, "FOUNDED", value=1949)
    work(db)
    then = repo.settle()
    say(repo, ACME, HQ, "bern", valid_from="2020")
    say(repo, ACME, "OWNS", "mill")
    say(repo, ACME, "MAKES", value="anvils", source="news")
    repo.retract(claim=gone, reason="sold")
    work(db)
    assert {(each.predicate, each.change, each.old_object_id, each.new_object_id) for each in repo.changes(then)} == {
        (HQ, "replaced", "oslo", "bern"),
        ("OWNS", "removed", "forge", None),
        ("OWNS", "added", None, "mill"),
        ("MAKES", "evidence", None, None),
    }
