"""Waiting until a write is visible."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from ledger import TimedOut, Unavailable
from ledger.jobs import waiting
from tests.support.common import ACME, HQ, say, values, work, working
from tests.support.processes import eventually


def test_each_stage_is_there_when_the_wait_ends(db, repo):
    with working(db):
        say(repo, ACME, HQ, "oslo")
        repo.wait()
        assert values(repo.facts()) == ["oslo"]
        say(repo, ACME, "OWNS", "mill")
        repo.wait("graph")
        assert db.cypher("MATCH (:Entity)-[e]->(:Entity) RETURN count(e) AS n") == [{"n": 2}]
        say(repo, ACME, "SELLS", value="soup")
        repo.wait("search")
        assert "soup" in repo.search("soup", without=["vectors"]).passages[0].text
        say(repo, ACME, "SELLS", value="cake")
        repo.wait("vectors")
        assert values(repo.search("cake", without=["keywords", "mentions", "facts"]).facts)[0] == "cake"
        repo.set_weight("registry", 0.1)
        repo.wait()
        assert {each.state for each in repo.claims_page().items} == {"candidate"}


def test_a_wait_times_out_or_names_a_failure(db, repo, superuser):
    say(repo, ACME, HQ, "oslo")
    db.repository("other", ["default"]).wait(timeout=0)
    with pytest.raises(TimedOut, match="validate has not caught up"):
        repo.wait(timeout=0.02)
    work(db, only=["validate", "promote"])
    repo.wait(timeout=0)
    superuser.execute("update ledger_data.jobs set attempts = 8")
    with pytest.raises(Unavailable, match="A job of project has failed"):
        repo.wait("graph")


def test_later_writes_do_not_keep_it_waiting(db, repo, superuser, monkeypatch):
    say(repo, ACME, HQ, "oslo")
    work(db, only=["validate"])
    pauses = []
    sleep = waiting.time.sleep
    monkeypatch.setattr(
        waiting, "time", type("", (), vars(waiting.time) | {"sleep": lambda s: pauses.append(sleep(s))})
    )
    with ThreadPoolExecutor(1) as pool:
        waited = pool.submit(repo.wait)
        eventually(lambda: pauses)
        superuser.execute(
            "insert into ledger_data.jobs (tenant_id, queue, record_nos, size) values ('default', 'promote', '{}', 0)"
        )
        assert not waited.done()
        superuser.execute("delete from ledger_data.jobs where queue = 'promote' and size > 0")
        waited.result()
