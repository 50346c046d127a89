"""`ledger migrate`: its options, its locks, owners who are no superusers, and code older than the schema."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psycopg
import pytest

from ledger import Busy, InvalidInput, Ledger, SchemaMismatch
from ledger.schema import migrating, scripts
from tests.support.common import ACME, HQ, WordEmbedder, say, values, work
from tests.support.migrations import ADDITIVE, assert_it_works
from tests.support.processes import command, definitions, eventually, finish, ledger_process, program, run_sql
from tests.support.revisions import CURRENT, NEXT

WAITING = "select count(*) from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'"


@pytest.fixture
def admin(cluster, database):
    return cluster.url(database, "postgres")


def psql(server, url, script, folder, code=0):
    (folder / "script.sql").write_text(script)
    return program(server, "psql", "-X", "--set=ON_ERROR_STOP=1", f"--file={folder / 'script.sql'}", url, code=code)


def test_check_and_sql_change_nothing(cluster, empty):
    url = cluster.url(empty, "postgres")
    before = definitions(cluster.server, url)
    assert "has no ledger. Run `ledger migrate`" in command(url, "migrate", "--check", code=1)
    assert "create schema ledger_data" in command(url, "migrate", "--sql")
    command(url, "migrate", "--check", "--sql", code=2)
    assert "lock_timeout" in command(url, "migrate", "--lock-timeout", "0", code=1)
    with pytest.raises(InvalidInput, match="no revision '7'"):
        migrating.migrate(url, revision="7")
    assert definitions(cluster.server, url) == before


@pytest.mark.long
def test_the_printed_sql_builds_the_same_database(cluster, admin, empty, tmp_path, monkeypatch):
    monkeypatch.setenv("LEDGER_EMBEDDED", "off")
    url, script = cluster.url(empty, "postgres"), command(None, "migrate", "--sql")
    psql(cluster.server, url, script, tmp_path)

    assert definitions(cluster.server, url) == definitions(cluster.server, admin)
    digests = "select * from ledger.schema_digests order by 1, 2"
    assert run_sql(url, digests) == run_sql(admin, digests)
    assert "Already at" in command(cluster.url(empty), "migrate", "--check")
    assert_it_works(cluster.url(empty))
    assert f"starts from schema none, and the database has {CURRENT}" in psql(
        cluster.server, url, script, tmp_path, code=3
    )


def test_the_printed_sql_starts_from_the_databases_revision(cluster, admin, release, tmp_path, monkeypatch):
    release(ADDITIVE, oldest_code=CURRENT)
    monkeypatch.setattr(migrating, "REVISION", NEXT)
    assert f"has schema {CURRENT}, and this code needs {NEXT}" in command(admin, "migrate", "--check", code=1)
    psql(cluster.server, admin, command(admin, "migrate", "--sql"), tmp_path)
    assert f"Already at schema {NEXT}." in command(admin, "migrate", "--check")
    assert run_sql(admin, "insert into ledger_data.notes values ('t') returning note") == [("100% :of it",)]


@pytest.mark.long
def test_parallel_runs_take_turns_however_short_their_lock_timeout(cluster, empty):
    url = cluster.url(empty, "postgres")
    with ExitStack() as stack:
        with psycopg.connect(url) as earlier:
            earlier.execute("select pg_advisory_xact_lock(%s)", [scripts.LOCK])
            runs = [stack.enter_context(ledger_process(url, "migrate", "--lock-timeout=0.05")) for _ in range(2)]
            eventually(lambda: run_sql(url, WAITING) == [(2,)])
        assert sorted(map(finish, runs)) == [f"Already at schema {CURRENT}.\n", f"Migrated to schema {CURRENT}.\n"]


def test_old_code_runs_through_and_after_a_migration_that_only_adds(db, repo, admin, release):
    release(ADDITIVE, oldest_code=CURRENT)
    say(repo, ACME, "OWNS", "before")
    work(db)
    assert migrating.migrate(admin, revision=NEXT)
    say(repo, ACME, "OWNS", "after")
    work(db)
    assert sorted(values(repo.facts())) == ["after", "before"]
    repo.retract(source="registry", reason="wrong")
    repo.reinstate(source="registry", reason="right")
    assert repo.verify().ok

    with Ledger.connect(db.url, WordEmbedder()) as restarted:
        assert restarted.status().healthy
    for arguments in (["migrate"], ["migrate", "--check"], ["doctor"]):
        assert f"{NEXT}, which is newer" in command(admin, *arguments)


def test_a_schema_that_left_this_code_behind_is_one_error_everywhere(db, repo, admin, release, monkeypatch):
    release("drop function ledger_data.retry_jobs;", oldest_code=NEXT)
    monkeypatch.setattr("ledger.db.database.SECONDS_BETWEEN_GUARDS", 3600)
    words = (
        f"schema {NEXT}, which serves code for {NEXT} or later, and this code is for {CURRENT}. Upgrade claim-ledger."
    )
    with Ledger.connect(db.url, WordEmbedder()) as running:
        migrating.migrate(admin, revision=NEXT)
        for call in (running.retry, running.tenants, running.work, lambda: Ledger.connect(db.url, WordEmbedder())):
            with pytest.raises(SchemaMismatch, match=words):
                call()
    for arguments in (["facts"], ["migrate"], ["migrate", "--check"], ["migrate", "--sql"]):
        assert command(admin, *arguments, code=1) == f"Error: The database has {words}\n"
    assert words in command(admin, "doctor", code=1)


def test_a_running_worker_stops_even_if_nothing_that_it_calls_is_gone(db, admin, release, monkeypatch):
    release("select;", oldest_code=NEXT)
    monkeypatch.setattr("ledger.db.database.SECONDS_BETWEEN_GUARDS", 0.05)
    stop = threading.Event()
    with Ledger.connect(db.url, WordEmbedder()) as running, ThreadPoolExecutor() as threads:
        worker = threads.submit(running.work, until_idle=False, stop=stop)
        try:
            migrating.migrate(admin, revision=NEXT)
            assert isinstance(worker.exception(timeout=60), SchemaMismatch)
        finally:
            stop.set()


def test_a_migration_gives_way_to_a_long_transaction_and_tries_again(db, repo, admin, release):
    release(ADDITIVE, oldest_code=CURRENT)
    with ThreadPoolExecutor() as threads, psycopg.connect(admin) as report:
        report.execute("select from ledger_data.jobs")
        with pytest.raises(Busy, match=r"changed nothing.*lock timeout"):
            migrating.migrate(admin, revision=NEXT, lock_timeout=0.02)
        assert run_sql(admin, "table ledger.schema_version") == [(CURRENT,)]

        migration = threads.submit(migrating.migrate, admin, revision=NEXT, lock_timeout=1)
        eventually(lambda: run_sql(admin, WAITING) == [(1,)])
        say(repo, ACME, HQ, "oslo")
        assert not migration.done()
        report.commit()
        assert migration.result()


def test_a_failed_revision_leaves_nothing(cluster, admin, release):
    release(ADDITIVE + "select 1 / 0;", oldest_code=CURRENT)
    before = definitions(cluster.server, admin)
    with pytest.raises(InvalidInput, match="division by zero"):
        migrating.migrate(admin, revision=NEXT)
    assert definitions(cluster.server, admin) == before


def test_a_migration_records_its_own_changes_and_not_earlier_drift(admin, release):
    release(ADDITIVE + "drop view ledger.weights;", oldest_code=CURRENT)
    run_sql(admin, "alter table ledger_data.claims disable trigger append_only")
    migrating.migrate(admin, revision=NEXT)
    drift = [line for line in command(admin, "doctor", code=1).splitlines() if " drift " in line]
    assert [line.split(maxsplit=2)[2] for line in drift] == ["Changed: trigger append_only on ledger_data.claims"]


@pytest.mark.long
def test_an_owner_who_may_create_roles_with_pgvector_in_another_schema(managed):
    run_sql(
        managed.url(database="app"),
        "alter role app createrole",
        'create schema "My Extensions" authorization app',
        'create extension vector schema "My Extensions"',
    )
    url = managed.url("app", "app")
    assert "Migrated to" in command(url, "migrate")
    assert_it_works(url)
    analyst = command(url, "add-analyst", "ana", "--scope", "default").strip()
    assert run_sql(analyst, "select object_id from ledger.facts") == [("oslo",)]

    run_sql(managed.url(database="app"), "alter extension vector set schema public")
    assert_it_works(url)


def test_an_owner_who_may_not_is_given_the_sql_for_an_administrator(managed, tmp_path):
    superuser, url = managed.url(database="app"), managed.url("o'wn er", "app")
    run_sql(
        superuser,
        """create role "o'wn er" login""",
        """alter database app owner to "o'wn er" """,
        "create schema extensions",
        "create extension vector schema extensions",
    )
    refusal, _, script = command(url, "migrate", code=1).partition("\n\n")
    assert "permission denied to create role" in refusal
    assert script.strip() == command(None, "roles", "--owner", "o'wn er").strip()

    run_sql(superuser, command(None, "roles"), """grant ledger_owner to "o'wn er" """)
    assert "schema extensions" in command(url, "migrate", code=1).partition("\n\n")[0]

    psql(managed, superuser, script, tmp_path)
    assert "Migrated to" in command(url, "migrate")
    assert_it_works(url)


@pytest.mark.long
def test_an_owner_gets_the_graph_once_an_administrator_lets_the_ledger_use_age(cluster, empty):
    superuser, owner = cluster.url(empty, "postgres"), f"owner_of_{empty}"
    run_sql(
        superuser,
        f"create role {owner} login in role ledger_owner, ledger_reviewer, ledger_worker",
        f"alter database {empty} owner to {owner}",
        "create extension vector",
        "create extension age",
        "grant usage on schema ag_catalog to public",
    )
    url = cluster.url(empty, owner)
    command(url, "migrate")
    assert_it_works(url)
    assert "may not use Apache AGE" in command(url, "doctor")

    run_sql(superuser, command(None, "roles", "--owner", owner))
    with Ledger.connect(url, WordEmbedder()) as db:
        work(db)
        assert db.cypher("match (:Entity)-[]->(b:Entity) return b.id as id") == [{"id": "oslo"}]


def test_someone_elses_schema_named_ledger_is_left_alone(cluster, empty):
    url = cluster.url(empty, "postgres")
    run_sql(url, "create schema ledger", "create table ledger.schema_version (version text)")
    before = definitions(cluster.server, url)
    assert "not claim-ledger's" in command(url, "migrate", code=1)
    assert definitions(cluster.server, url) == before


def test_a_database_that_is_not_utf8_is_refused(cluster):
    cluster.run("create database latin template template0 encoding LATIN1 locale_provider libc locale 'C'")
    assert "encoding is LATIN1" in command(cluster.url("latin", "postgres"), "migrate", code=1)
    cluster.drop("latin")
