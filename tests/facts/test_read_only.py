"""Reading at a recent `known_at` in a read-only transaction, as BI tools do, while another connection seals."""

import time
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from ledger.db.database import Database
from ledger.records.caller import Caller
from ledger.schema import analysts
from tests.support.common import ACME, HQ, say, work

pytestmark = [pytest.mark.needs_session, pytest.mark.citus]
LEVELS = ["read committed", "repeatable read", "serializable"]


@pytest.fixture
def claim(db, repo):
    claim = say(repo, ACME, HQ, "oslo")
    work(db)
    return claim


@pytest.fixture
def reader(cluster, database, claim):
    admin = Database(cluster.url(database, "postgres"))
    analysts.add_analyst(admin, f"bi_{database}", Caller.checked("default", ["default"]))
    admin.close()
    with psycopg.connect(cluster.url(database, f"bi_{database}"), autocommit=True) as connection:
        yield connection


@pytest.fixture
def writer(cluster, database):
    with psycopg.connect(cluster.url(database)) as connection:
        connection.execute("set ledger.tenant = 'default'; set ledger.scopes = '*'")
        connection.commit()
        yield connection


def retract(writer, claim):
    """Commits, and leaves the entry pending."""
    writer.execute("select ledger_data.retract('claim', %s, 'gone', null)", [[claim]])
    writer.commit()


def begin(reader, level):
    reader.execute(f"begin isolation level {level} read only")
    return reader.execute("select now() from ledger.settled_at()").fetchone()[0]


def towns(reader, known_at):
    return [town for (town,) in reader.execute("select object_id from ledger.facts_at(null, %s)", [known_at])]


@pytest.mark.parametrize("level", LEVELS)
def test_every_function_reads_at_now(reader, level):
    begin(reader, level)
    for call in (
        "facts_at(null, now())",
        "changes('2000-01-01', now())",
        f"why('{ACME}', known_at => now())",
        f"history('{ACME}', known_at => now())",
        f"neighbours('{ACME}', known_at => now())",
        f"walk('{ACME}', known_at => now())",
    ):
        assert len(reader.execute(f"select * from ledger.{call}").fetchall()) == 1, call
    assert reader.execute("select * from ledger.changes(now())").fetchall() == []


@pytest.mark.long_but_first
@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("has_a_seal_failed", [False, True])
def test_a_write_that_waits_for_its_seal_gets_a_later_time(reader, writer, claim, level, has_a_seal_failed):
    retract(writer, claim)
    if has_a_seal_failed:
        writer.execute("select ledger_data.seal()")
        writer.rollback()
    then = begin(reader, level)
    assert towns(reader, then) == ["oslo"]
    writer.execute("select ledger_data.seal()")
    writer.commit()
    reader.execute("commit")
    assert towns(reader, then) == ["oslo"]
    assert towns(reader, begin(reader, level)) == []


def test_read_committed_waits_for_a_seal_that_is_under_way(reader, writer, claim, superuser):
    retract(writer, claim)
    writer.execute("select ledger_data.seal()")
    then = begin(reader, "read committed")
    waiting = f"select from pg_stat_activity where pid = {reader.info.backend_pid} and wait_event = 'PgSleep'"
    with ThreadPoolExecutor(1) as pool:
        answer = pool.submit(towns, reader, then)
        while not answer.done() and superuser.execute(waiting).fetchone() is None:
            time.sleep(0.01)
        writer.commit()
        assert answer.result() == []


@pytest.mark.parametrize("has_committed", [False, True])
def test_a_snapshot_that_misses_a_seal_never_answers_without_it(reader, writer, claim, has_committed):
    [[before]] = reader.execute("select now()")
    retract(writer, claim)
    writer.execute("select ledger_data.seal()")
    then = begin(reader, "repeatable read")
    if has_committed:
        writer.commit()
    assert towns(reader, before) == ["oslo"]
    with pytest.raises(psycopg.Error, match="Run the transaction again"):
        towns(reader, then)
    writer.commit()
    reader.execute("rollback")
    begin(reader, "repeatable read")
    assert towns(reader, then) == []


def test_a_snapshot_refuses_a_time_after_its_start(reader, repo, claim):
    begin(reader, "repeatable read")
    repo.retract(claim=claim, reason="gone")
    with pytest.raises(psycopg.Error, match=r"Use now\(\)"):
        reader.execute("select * from ledger.facts_at(null, clock_timestamp())")
