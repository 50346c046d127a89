"""Starting, stopping and reaching the embedded server, for real."""

import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import psycopg
import pytest

from ledger.embedded import EmbeddedServer
from ledger.errors import EmbeddedServerError
from ledger.settings import Settings
from tests.support.embedded import command, finish, is_alive, kill, kill_when, psql, query, wait_until


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    yield home
    EmbeddedServer(Settings(home=home)).stop()


@pytest.fixture
def server(home):
    """Tests share one home, to pay for initdb once. Each finds the server running and an empty table `kept`."""
    server = EmbeddedServer(Settings(home=home))
    server.start()
    # Not DROP TABLE, which the preloaded AGE fails in a database that does not have the extension yet.
    query(server, "CREATE TABLE IF NOT EXISTS kept (n int); DELETE FROM kept")
    return server


def test_graphs_and_vectors_work(server):
    query(server, "CREATE EXTENSION age; CREATE EXTENSION vector; SELECT ag_catalog.create_graph('people')")
    cypher = "SELECT n::text FROM ag_catalog.cypher('people', $$ RETURN 42 $$) AS (n ag_catalog.agtype)"
    assert psql(server, f"LOAD 'age'; {cypher}").stdout.split() == ["LOAD", "42"]
    assert query(server, "SELECT '[0,3]'::vector <-> '[4,0]'") == 5


def test_settings(server):
    expected = {
        "fsync": "on",
        "synchronous_commit": "on",
        "full_page_writes": "on",
        "listen_addresses": "",
        "jit": "off",
        "server_encoding": "UTF8",
        "shared_buffers": "1GB",
        "work_mem": "32MB",
        "max_wal_size": "8GB",
        "max_locks_per_transaction": "1024",
    }
    assert {name: query(server, f"SHOW {name}") for name in expected} == expected
    assert query(server, "SELECT to_char(now(), 'TZ')") == "UTC"


def test_starting_a_running_server_runs_no_program(server, home, monkeypatch):
    pid = server.pid
    monkeypatch.delattr(subprocess, "Popen")
    again = EmbeddedServer(Settings(home=home))
    again.start()
    assert again.pid == pid


def test_stop_disconnects_clients_and_keeps_data(server, home):
    pid = server.pid
    with psycopg.connect(server.url(), autocommit=True) as connection:
        connection.execute("INSERT INTO kept VALUES (1)")
        assert server.stop() is True
    wait_until(lambda: not is_alive(pid))
    assert server.pid is None
    assert "database system is shut down" in (home / "postgresql/server.log").read_text()
    assert "immediate shutdown" not in (home / "postgresql/server.log").read_text()
    assert server.stop() is False
    server.start()
    assert query(server, "SELECT n FROM kept") == 1


def test_asking_about_a_new_home_creates_nothing(tmp_path, make_server):
    server = make_server(tmp_path / "new")
    assert (server.pid, server.stop()) == (None, False)
    assert not (tmp_path / "new").exists()


def test_the_server_outlives_ctrl_c_and_holds_no_pipe(server, home):
    server.stop()
    caller = command(home, code="server.start(); print(server.pid, flush=True); import time; time.sleep(300)")
    pid = int(caller.stdout.readline())
    os.killpg(caller.pid, signal.SIGINT)
    assert "KeyboardInterrupt" in caller.communicate(timeout=30)[1]
    assert query(server, "SELECT 1") == 1
    assert server.pid == pid
    assert os.getsid(pid) != os.getsid(0)


def test_a_dump_restores_into_a_database_with_an_odd_name(server, tmp_path):
    query(server, 'INSERT INTO kept VALUES (7); CREATE ROLE "a@b:c" LOGIN SUPERUSER')
    query(server, 'CREATE DATABASE "é /?%"')
    target, dump = server.url("a@b:c", "é /?%"), tmp_path / "dump"
    subprocess.run([server.program("pg_dump"), server.url(), "-Fc", "-t", "kept", "-f", dump], check=True)
    subprocess.run([server.program("pg_restore"), "-d", target, dump], check=True)
    with psycopg.connect(target) as connection:
        row = connection.execute("SELECT n, current_user, current_database() FROM kept").fetchone()
    assert row == (7, "a@b:c", "é /?%")


def test_an_unknown_program_is_refused(server):
    with pytest.raises(EmbeddedServerError, match=r"no program 'pg_dmup'.*pg_dump"):
        server.program("pg_dmup")


@pytest.mark.long_but_first
@pytest.mark.parametrize("name", ["a b+c&d=%41", "données, '日本' \"$x\"", "/".join(["long" * 50] * 3)], ids=len)
def test_awkward_relative_homes(name, tmp_path, make_server, monkeypatch):
    monkeypatch.chdir(tmp_path)
    server = make_server(Path(name))
    monkeypatch.chdir("/")
    server.start()
    assert query(server, "SHOW data_directory").startswith(str(tmp_path / name))
    assert psql(server, "SELECT 1").stdout == "1\n"


def test_the_callers_pg_variables_do_not_matter(tmp_path, make_server, monkeypatch):
    variables = {
        "PGDATA": str(tmp_path / "other"),
        "PGHOST": str(tmp_path / "other"),
        "PGHOSTADDR": "not an address",
        "PGPORT": "1",
        "PGUSER": "other",
        "PGDATABASE": "other",
        "PGOPTIONS": "-c default_transaction_read_only=on",
        "PGCLIENTENCODING": "LATIN1",
        "PGSSLMODE": "verify-full",
        "PGSSLROOTCERT": "system",
        "PGGSSENCMODE": "require",
        "PGCHANNELBINDING": "require",
        "PGREQUIREAUTH": "scram-sha-256",
        "PGREQUIREPEER": "other",
        "PGTARGETSESSIONATTRS": "standby",
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    server = make_server(tmp_path)
    server.start()
    query(server, "CREATE TABLE written AS SELECT '日本' AS word")
    assert psql(server, "TABLE written").stdout == "日本\n"


def test_the_log_holds_no_text_from_users(server, home):
    query(server, "CREATE TABLE words (word text UNIQUE); INSERT INTO words VALUES ('secret')")
    for statement in ("INSERT INTO words VALUES ('secret')", "SELECT 'secret'::int", "secret"):
        with pytest.raises(psycopg.Error, match="secret"):
            query(server, statement)
    query(server, "DO $$ BEGIN RAISE WARNING 'secret'; END $$")
    with psycopg.connect(server.url(), autocommit=True) as connection:
        backend = connection.info.backend_pid
        connection.execute("SELECT 'secret'")
        kill(backend)
    log = home / "postgresql/server.log"
    wait_until(lambda: "reinitializing" in log.read_text())
    assert "secret" not in log.read_text()


def test_start_waits_for_recovery_from_a_backends_crash(server, home):
    pid, log = server.pid, home / "postgresql/server.log"
    crashes = log.read_text().count("terminating any other")
    with psycopg.connect(server.url(), autocommit=True) as connection:
        connection.execute("INSERT INTO kept SELECT generate_series(1, 200000)")
        kill(connection.info.backend_pid)
    wait_until(lambda: log.read_text().count("terminating any other") > crashes)
    server.start()
    assert query(server, "SELECT count(*) FROM kept") == 200000
    assert server.pid == pid


def test_stop_during_recovery_from_a_backends_crash(server, home):
    # PostgreSQL hangs when the request comes before a replay that is too short to notice it.
    query(server, "INSERT INTO kept VALUES (1)")
    query(server, "CHECKPOINT")
    log = home / "postgresql/server.log"
    recoveries = log.read_text().count("reinitializing")
    with psycopg.connect(server.url(), autocommit=True) as connection:
        kill(connection.info.backend_pid)
    wait_until(lambda: log.read_text().count("reinitializing") > recoveries)
    began = time.monotonic()
    assert server.stop() is True
    assert time.monotonic() - began < 10
    server.start()
    assert query(server, "SELECT n FROM kept") == 1


@pytest.mark.parametrize("successor", ["none", "running", "zombie", "torn file"])
def test_stale_lock_files_after_a_kill(successor, server, home):
    query(server, "INSERT INTO kept VALUES (1)")
    pid = server.pid
    kill(pid)
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        if successor == "zombie":
            kill(bystander.pid)
        for path in (home / "postgresql/data/postmaster.pid", home / "postgresql/socket/.s.PGSQL.5432.lock"):
            reused = path.read_text().replace(str(pid), str(bystander.pid), 1)
            if successor != "none":
                path.write_text("" if successor == "torn file" else reused)
        assert server.pid is None
        server.start()
        assert query(server, "SELECT n FROM kept") == 1
        assert is_alive(bystander.pid) == (successor != "zombie")


def test_a_backend_that_outlives_its_postmaster_is_ended(server):
    with psycopg.connect(server.url(), autocommit=True) as connection:
        connection.execute("INSERT INTO kept VALUES (1)")
        backend = connection.info.backend_pid
        connection.pgconn.send_query(b"DO $$ BEGIN LOOP END LOOP; END $$")
        wait_until(lambda: query(server, f"SELECT state FROM pg_stat_activity WHERE pid = {backend}") == "active")
        kill(server.pid)
        assert is_alive(backend)
        server.start()
        assert not is_alive(backend)
        connection.close()
    assert query(server, "SELECT n FROM kept") == 1


def test_a_copy_of_a_running_home_is_another_server(server, home, tmp_path, make_server):
    shutil.copytree(home, tmp_path / "copy", ignore=shutil.ignore_patterns(".s.PGSQL.5432", "base", "pg_wal"))
    copy = make_server(tmp_path / "copy")
    assert (copy.pid, copy.stop()) == (None, False)
    assert query(server, "SELECT 1") == 1


def test_a_failed_start_quotes_the_log(server, home):
    server.stop()
    overrides = home / "postgresql/data/postgresql.auto.conf"
    overrides.write_text("work_mem = plenty\n")
    try:
        with pytest.raises(EmbeddedServerError, match=r"(?s)did not start.*plenty"):
            server.start()
    finally:
        overrides.write_text("")


def test_two_commands_at_once_after_an_interrupted_initdb(tmp_path, make_server):
    server = make_server(tmp_path)
    kill_when(command(tmp_path), tmp_path, "postgresql/partial-*/global/pg_control")
    results = [finish(process) for process in [command(tmp_path), command(tmp_path)]]
    assert [int(output) for output, _ in results] == [server.pid, server.pid]
    assert sum("Creating a database" in progress for _, progress in results) == 1
    assert query(server, "SELECT 1") == 1
    assert not list(tmp_path.glob("postgresql/partial-*"))


def test_the_lock_excludes_other_processes(server, home):
    with server.lock():
        other = command(home, code="print('asking', flush=True)\nwith server.lock(): print('inside')")
        assert other.stdout.readline() == "asking\n"
        server.stop()
        server.start()
        with pytest.raises(subprocess.TimeoutExpired):
            other.wait(0.3)
    assert finish(other)[0] == "inside\n"


def test_a_home_that_is_a_file_is_refused(tmp_path, make_server):
    (tmp_path / "file").touch()
    with pytest.raises(EmbeddedServerError, match="LEDGER_HOME"):
        make_server(tmp_path / "file").start()
