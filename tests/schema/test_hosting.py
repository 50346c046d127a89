"""Living in a host application: on its engine, and beside its Alembic history."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import psycopg
import pytest
import sqlalchemy
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from sqlalchemy.ext.asyncio import create_async_engine

from ledger import InvalidInput, Ledger, PermissionDenied, SchemaMismatch, Unavailable
from ledger.schema import migrating
from tests.support.common import ACME, HQ, WordEmbedder, say, values, work
from tests.support.processes import run_sql
from tests.support.revisions import CURRENT

ENV = """
from alembic import context
context.configure(connection=context.config.attributes["connection"])
with context.begin_transaction():
    context.run_migrations()
"""
REVISION = f"""
import sqlalchemy as sa
from alembic import op
from ledger import schema

revision, down_revision = "host1", None

def upgrade():
    op.create_table("before", sa.Column("id", sa.Integer, primary_key=True))
    schema.migrate(op.get_bind(), revision="0001")
    schema.migrate(op.get_bind(), revision="{CURRENT}")
    op.create_table("after", sa.Column("id", sa.Integer, primary_key=True))
"""
# Names with a dot appear as the server loads their libraries.
SETTINGS = """
    select current_user::text, nullif(current_setting('ledger.tenant', true), ''),
        array(select row(name, setting)::text from pg_settings where strpos(name, '.') = 0)
"""


@pytest.fixture
def engine_for():
    engines = []

    def make(url, **options):
        engines.append(sqlalchemy.create_engine(url.replace("postgresql:", "postgresql+psycopg:"), **options))
        return engines[-1]

    yield make
    for engine in engines:
        engine.dispose()


def state(engine):
    with engine.connect() as connection:
        driver = connection.connection.driver_connection
        queries = (SETTINGS, "select pg_backend_pid()", "select statement from pg_prepared_statements")
        return (
            [driver.autocommit, driver.isolation_level, driver.prepare_threshold],
            driver.adapters.get_dumper_by_oid(driver.adapters.types["float4"].array_oid, psycopg.pq.Format.BINARY),
            [driver.execute(query, prepare=False).fetchall() for query in queries],
        )


@pytest.mark.long_but_first
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"isolation_level": "SERIALIZABLE"},
        {"isolation_level": "AUTOCOMMIT"},
        {"connect_args": {"autocommit": True}},
        {"execution_options": {"isolation_level": "REPEATABLE READ"}},
        {"connect_args": {"options": "-c default_transaction_isolation=serializable -c timezone=Pacific/Apia"}},
    ],
    ids=str,
)
def test_a_callers_engine_works_and_is_left_as_it_was(cluster, database, engine_for, options):
    engine = engine_for(cluster.url(database), pool_size=1, max_overflow=0, **options)
    state(engine)  # SQLAlchemy's own reset, on a connection's first return, is no change of ours.
    before = state(engine)
    with Ledger.connect(engine, WordEmbedder()) as db:
        repo = db.repository("default", ["default"])
        say(repo, ACME, HQ, "oslo")
        work(db)
        assert values(repo.facts()) == values(repo.search("headquartered").facts) == ["oslo"]
        assert db.sql("show transaction_isolation") == [{"transaction_isolation": "read committed"}]
        with pytest.raises(InvalidInput):
            db.sql("select 1 / 0")
        assert run_sql(db.url, "select current_database()") == [(database,)]
    assert state(engine) == before


def test_parallel_writers_on_a_serializable_engine(cluster, database, engine_for):
    with Ledger.connect(engine_for(cluster.url(database), isolation_level="SERIALIZABLE"), WordEmbedder()) as db:
        repo = db.repository("default", ["default"])
        with ThreadPoolExecutor(4) as threads:
            list(threads.map(partial(say, repo, ACME, "OWNS"), map(str, range(16))))
        work(db)
        assert (len(repo.facts()), repo.verify().ok) == (16, True)


@pytest.mark.long
def test_a_callers_engine_outlives_a_refusal_and_a_lost_connection(cluster, empty, engine_for):
    engine = engine_for(cluster.url(empty, "postgres"))
    before = state(engine)
    with pytest.raises(SchemaMismatch, match="ledger migrate"):
        Ledger.connect(engine, WordEmbedder())
    assert migrating.migrate(engine)
    assert state(engine) == before

    with Ledger.connect(engine, WordEmbedder()) as db:
        with pytest.raises(Unavailable):
            db.sql("select pg_terminate_backend(pg_backend_pid())")
        assert db.tenants() == []


def test_engines_that_cannot_serve_are_refused_with_the_cause(cluster, database, engine_for):
    url = cluster.url(database)
    for engine, words in [
        (sqlalchemy.create_engine("sqlite://"), r"psycopg 3\), not sqlite\+pysqlite"),
        (create_async_engine("postgresql+psycopg://"), "async engine"),
        (create_async_engine("postgresql+psycopg://").sync_engine, "async engine"),
        (engine_for(url, poolclass=sqlalchemy.StaticPool), "shares connections"),
        (engine_for(url, client_encoding="latin1"), "must be UTF8"),
        (sqlalchemy.make_url(url), "not a URL"),
    ]:
        with pytest.raises(InvalidInput, match=words):
            Ledger.connect(engine, WordEmbedder())


def test_a_hosts_revision_can_migrate_the_ledger(cluster, empty, engine_for, tmp_path):
    (tmp_path / "versions").mkdir()
    (tmp_path / "env.py").write_text(ENV)
    (tmp_path / "versions/host1.py").write_text(REVISION)
    url = cluster.url(empty, "postgres")
    with engine_for(url).begin() as connection:
        connection.exec_driver_sql("set local lock_timeout = '7s'")
        settings = connection.exec_driver_sql(SETTINGS).one()
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(tmp_path))
        command.upgrade(config, "head")
        assert connection.exec_driver_sql(SETTINGS).one() == settings
        assert run_sql(url, "select to_regnamespace('ledger')") == [(None,)]

    versions = "select * from public.alembic_version, ledger.schema_version"
    assert run_sql(url, versions) == [("host1", CURRENT)]
    theirs = run_sql(url, "select tablename, tableowner from pg_tables where schemaname = 'public' order by 1")
    assert theirs == [(name, "postgres") for name in ("after", "alembic_version", "before")]


def test_a_hosts_revision_needs_no_owner_if_the_schema_is_there(cluster, database):
    assert migrating.migrate(cluster.url(database), revision="0001") is False
    with pytest.raises(InvalidInput, match="0000"):
        migrating.migrate(cluster.url(database), revision="0000")
    with pytest.raises(PermissionDenied, match="may not set up"):
        migrating.migrate(cluster.url(database))


@pytest.mark.long
def test_an_async_host_can_migrate_on_its_connection_and_roll_back(cluster, empty):
    url = cluster.url(empty, "postgres")

    async def host():
        engine = create_async_engine(url.replace("postgresql:", "postgresql+psycopg:"), poolclass=sqlalchemy.NullPool)
        async with engine.connect() as connection:
            return [await connection.run_sync(migrating.migrate) for _ in range(2)]

    assert asyncio.run(host()) == [True, False]
    assert run_sql(url, "select to_regnamespace('ledger')") == [(None,)]


def test_a_connection_with_no_transaction_is_refused(cluster, empty, engine_for):
    engine = engine_for(cluster.url(empty, "postgres"), isolation_level="AUTOCOMMIT")
    with engine.connect() as connection, pytest.raises(InvalidInput, match="autocommit"):
        migrating.migrate(connection)


@pytest.mark.long
@pytest.mark.filterwarnings("ignore::sqlalchemy.exc.SAWarning")  # The unfiltered run meets types that it does not know.
def test_the_filter_keeps_autogenerate_off_our_schemas(db, repo, cluster, database, superuser, engine_for):
    say(repo, ACME, HQ, "oslo")
    work(db)
    superuser.execute("create schema ledger_reports; create table ledger_reports.old (); create table public.ledger ()")

    def dropped(**options):
        with engine_for(cluster.url(database, "postgres")).connect() as connection:
            context = MigrationContext.configure(connection, opts={"include_schemas": True, **options})
            changes = compare_metadata(context, sqlalchemy.MetaData())
        return {change[1].fullname for change in changes if change[0] == "remove_table"}

    assert {"ledger_data.claims", "ag_catalog.ag_graph"} < dropped()
    assert dropped(include_name=migrating.include_name) == {"ledger_reports.old", "ledger"}
