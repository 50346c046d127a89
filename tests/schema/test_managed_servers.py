"""What hosted PostgreSQL services do differently, imitated on a real server."""

import pytest
import sqlalchemy

from ledger import SchemaMismatch
from ledger.db.database import Database
from ledger.records.caller import Caller
from ledger.schema import analysts, doctor, migrating
from tests.support.processes import run_sql

ALLOW_LIST = """
    create function public.allow_list() returns event_trigger language plpgsql as $$
    declare
        context text;
    begin
        get diagnostics context = pg_context;
        if context ~ 'create extension (if not exists )?{name}"' then
            raise feature_not_supported using message = 'extension "{name}" is not allow-listed';
        end if;
    end $$;
    create event trigger allow_list on ddl_command_start when tag in ('create extension') execute function allow_list()
"""


@pytest.fixture
def no_fsync(cluster, database):
    """The embedded server will not run without fsync, so this database only says that it does."""
    run_sql(
        cluster.url(database, "postgres"),
        "alter function pg_catalog.current_setting(text) rename to true_setting",
        "create function pg_catalog.current_setting(text) returns text language sql stable"
        " return case when $1 = 'fsync' then 'off' else pg_catalog.true_setting($1) end",
    )


def test_azure_without_age_on_its_list_migrates(cluster, empty):
    url = cluster.url(empty, "postgres")
    run_sql(url, ALLOW_LIST.format(name="age"))
    assert migrating.migrate(url)
    assert run_sql(url, "select extname from pg_extension where extname in ('age', 'vector')") == [("vector",)]


def test_azure_without_pgvector_on_its_list_says_what_to_do(cluster, empty):
    url = cluster.url(empty, "postgres")
    run_sql(url, ALLOW_LIST.format(name="vector"))
    with pytest.raises(SchemaMismatch, match=r"not allow-listed.*Add vector to its allowed extensions"):
        migrating.migrate(url)


@pytest.mark.long
@pytest.mark.parametrize("is_neon", [True, False])
def test_only_neon_gets_a_plain_password_and_no_warning_about_fsync(cluster, database, no_fsync, is_neon):
    url, login = cluster.url(database, "postgres"), f"reader_{database}"
    if is_neon:
        run_sql(url, f"alter database {database} set neon.timeline_id = '0123abcd'")
    engine, sent = sqlalchemy.create_engine(url.replace("postgresql:", "postgresql+psycopg:")), []
    sqlalchemy.event.listen(engine, "before_cursor_execute", lambda _, __, statement, *___: sent.append(statement))
    try:
        password = analysts.add_analyst(Database(engine), login, Caller.checked("default", ["default"]))
        warnings = [each.message for each in doctor.examine(Database(engine)) if "fsync" in each.message]
        [(stored,)] = run_sql(url, f"select rolpassword from pg_authid where rolname = '{login}'")
    finally:
        engine.dispose()
        run_sql(url, f"drop role if exists {login}")
    [statement] = [each for each in sent if each.startswith("create role")]
    assert (password in statement, "SCRAM" not in statement, not warnings) == (is_neon,) * 3
    assert stored.startswith("SCRAM-SHA-256$")
