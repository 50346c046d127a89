"""The settings of analysts' logins."""

from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from tests.support.processes import command, eventually, run_sql

# The embedded server has no JIT for anyone, so the login's own setting is told by its source.
SETTINGS = (
    "select current_setting('statement_timeout'), setting from pg_settings where name = 'jit' and source = 'user'"
)


@pytest.fixture
def add(cli, cluster, database, monkeypatch):
    """Runs `add-analyst` for one login, and returns that login's address."""
    monkeypatch.setenv("LEDGER_URL", cluster.url(database, "postgres"))

    def add(*options):
        cli("add-analyst", f"Ana {database}", "--scope", "default", *options)
        return cluster.url(database, f"Ana {database}")

    return add


def test_a_login_has_a_time_out_and_keeps_the_one_that_was_chosen(add):
    assert run_sql(add(), SETTINGS) == [("5min", "off")]
    with pytest.raises(psycopg.errors.QueryCanceled):
        run_sql(add("--timeout", 1), "select pg_sleep(30)")
    assert run_sql(add(), SETTINGS) == [("1s", "off")]
    add("--timeout", 0)
    assert run_sql(add(), SETTINGS) == [("0", "off")]


def test_a_databases_own_time_out_is_not_overridden(add, superuser, database):
    superuser.execute(f"alter database {database} set statement_timeout = '20s'")
    try:
        assert run_sql(add(), SETTINGS) == [("20s", "off")]
    finally:
        # Roles are the server's, and in other tests' databases this one has no time-out.
        superuser.execute(f'drop role "Ana {database}"')


def test_the_doctor_names_a_login_with_no_time_out_and_migrating_mends_it(add, cli, superuser, database):
    url = add()
    superuser.execute(f'alter role "Ana {database}" reset statement_timeout')
    assert f"no time-out: Ana {database}" in cli("doctor").stdout
    cli("migrate")
    assert run_sql(url, SETTINGS) == [("5min", "off")]


@pytest.mark.parametrize("reset", ["all", "statement_timeout"])
def test_migrating_outlasts_another_change_to_a_login_and_keeps_it(add, cluster, superuser, database, reset):
    url = add()
    superuser.execute(f'alter role "Ana {database}" reset {reset}')
    admin = cluster.url(database, "postgres")
    with ThreadPoolExecutor(1) as pool, psycopg.connect(admin) as other:
        other.execute(f"alter role \"Ana {database}\" set statement_timeout = '7s'")
        migrating = pool.submit(command, admin, "migrate")
        eventually(lambda: migrating.done() or superuser.execute("select from pg_locks where not granted").rowcount)
        other.commit()
        migrating.result()
    assert run_sql(url, SETTINGS) == [("7s", "off")]
