"""The change feed."""

from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
import sqlalchemy

from ledger import ALL_SCOPES
from tests.support.common import ACME, HQ, say, work

pytestmark = pytest.mark.core


def follow(repo, after=0, page=3):
    items = []
    while more := repo.feed(after, page):
        items += more
        after = more[-1].position
    return items


def claims_in(items):
    return [item.record["claim_id"] for item in items if item.kind == "claim"]


def test_it_tells_a_claims_story_in_order(db, repo):
    claim = say(repo, ACME, HQ, "oslo", qualifiers={"floor": None})
    work(db)
    repo.retract(claim=claim, reason="wrong")
    items = follow(repo)
    assert [(item.position, item.kind, item.record.get("state")) for item in items] == [
        (1, "document", None),
        (2, "revision", None),
        (3, "publication", None),
        (4, "claim", None),
        (5, "decision", "accepted"),
        (6, "withdrawal", None),
        (7, "decision", "retracted"),
    ]
    assert (items[3].record["object_id"], items[3].record["qualifiers"]) == ("oslo", {"floor": None})
    assert "salt" not in items[3].record
    assert db.sql("select position from ledger.feed(5)") == [{"position": 6}, {"position": 7}]


def test_a_late_commit_is_not_missed_and_a_rollback_leaves_no_gap(db, repo, cluster, database):
    engine = sqlalchemy.create_engine("postgresql+psycopg://", creator=lambda: psycopg.connect(cluster.url(database)))
    with engine.connect() as slow, engine.connect() as failing:
        late = say(db.repository("default", ["default"], connection=slow), ACME, HQ, "oslo")
        say(db.repository("default", ["default"], connection=failing), ACME, HQ, "rome")
        early = say(repo, ACME, HQ, "bern")
        seen = follow(repo)
        slow.commit()
    engine.dispose()
    work(db)
    seen += follow(repo, seen[-1].position)
    assert claims_in(seen) == [early, late]
    assert [item.position for item in seen] == list(range(1, len(seen) + 1))


def test_a_reader_beside_busy_writers_gets_each_record_once(repo):
    seen = []
    with ThreadPoolExecutor(4) as pool:
        writes = [pool.submit(say, repo, ACME, "OWNS", f"mill-{n}") for n in range(60)]
        while not all(each.done() for each in writes):
            seen += follow(repo, len(seen), 50)
    seen += follow(repo, len(seen), 50)
    assert sorted(claims_in(seen)) == sorted(each.result() for each in writes)
    assert [item.position for item in seen] == list(range(1, 241))
    assert [item.known_at for item in seen] == sorted(item.known_at for item in seen)


def test_hidden_and_erased_records_are_passed_over(db, repo):
    first = say(repo, ACME, HQ, "oslo")
    say(db.repository("default", ALL_SCOPES), ACME, HQ, "bern", scopes=["deals"])
    say(repo, ACME, HQ, "rome", document="leak")
    repo.erase(document="leak")
    last = say(repo, ACME, HQ, "riga")
    items = follow(repo, page=1)
    assert claims_in(items) == [first, last]
    assert [item.record["target"] for item in items if item.record.get("action") == "erase"] == ["leak"]
