"""Some ordinary SQL crashes a connection that has loaded AGE, so only those that use a graph may load it."""

import json
import os
import shutil
import subprocess
from contextlib import ExitStack, suppress

import psycopg
import pytest

from ledger import ALL_SCOPES, Ledger
from ledger.embedded import databases
from ledger.embedded.account import choose_account
from ledger.embedded.address import PORT, socket_url
from ledger.settings import Settings
from tests.support import age, pgbouncer
from tests.support.common import ACME, HQ, ROOT, WordEmbedder, say, work
from tests.support.processes import command, eventually, new_server, program, run_sql, running

SEATS = f"MATCH (:Entity)-[:{HQ}]->(city) RETURN city.id AS id"
PSQL_LISTINGS = [
    *(rf"\d+ {schema}.*" for schema in ("ledger", "ledger_data", "ledger_graph_*", "ag_catalog")),
    *(rf"\{name}+ ag_catalog.*" for name in ("df", "dT", "do", "da", "dD")),
    *(r"\df+ ledger*.*", r"\di+ *.*", r"\dt+ *.*", r"\dp *.*", r"\dC+", r"\dx+", r"\dAc+", r"\dAo+", r"\dAp+"),
]
CATALOGUE = [
    age.INDEXES,
    "select pg_get_expr(indexprs, indrelid), pg_get_expr(indpred, indrelid) from pg_index",
    "select pg_get_expr(adbin, adrelid) from pg_attrdef",
    "select pg_get_constraintdef(oid) from pg_constraint",
    "select pg_get_triggerdef(oid) from pg_trigger",
    "select pg_get_functiondef(oid) from pg_proc where prokind <> 'a'",
    "select pg_total_relation_size(oid) from pg_class",
    "table pg_attribute",
    *(f"table {view}" for view in ("pg_stats", "pg_stats_ext", "pg_views", "pg_policies", "pg_stat_all_indexes")),
]
AGTYPE = "(select oid from pg_type where typname = 'agtype')"
# These name nothing in ag_catalog, so they need no right on it.
LOADING_BY_OID = [
    f"select array_in('{{1}}', {AGTYPE}, -1) is null",
    "select record_in('(1,{})', (select min(reltype) from pg_class where relname = 'Entity'), -1) is null",
    "select fmgr_c_validator((select oid from pg_proc where proname = 'agtype_in'))",
]


@pytest.fixture(scope="module")
def server(_own_settings, tmp_path_factory):
    """Not the one that other tests share, since a failure here can crash it."""
    home = tmp_path_factory.mktemp("home")
    with new_server(home) as server:
        databases.connect_embedded(Settings(home=home)).close()
        with Ledger.connect(url(server), WordEmbedder()) as db:
            db.repository("default", ALL_SCOPES).load(ROOT / "examples" / "tidewater")
            work(db)
            db.add_template("seats", SEATS, description="Where the companies are.")
        run_sql(url(server, "postgres"), "analyze")
        yield server


@pytest.fixture
def analyst(server, request):
    """The name of a new one."""
    name = request.node.name[:60]
    command(url(server, "postgres"), "add-analyst", name, "--scope", "default")
    yield name
    run_sql(server.url(), f'drop role "{name}"')


def url(server, user=databases.OPERATOR):
    return server.url(user, "ledger")


def is_before_18(server):
    return int(run_sql(server.url(), "show server_version_num")[0][0]) < 180000


def warnings(address):
    rows = map(json.loads, command(address, "doctor", "--json").splitlines())
    return [row["message"] for row in rows if row["level"] == "warning" and "AGE" in row["message"]]


def ways_that_load_age(address):
    def with_a_parameter_of_its_type(connection):
        [(oid,)] = connection.execute(f"select {AGTYPE}")
        connection.pgconn.exec_params(b"select $1 is null", [b"1"], [oid])

    found = []
    for way in [*LOADING_BY_OID, with_a_parameter_of_its_type]:
        with psycopg.connect(address, autocommit=True) as connection:
            for undoing in ("reset all", "reset dynamic_library_path", "alter role current_user reset all"):
                with suppress(psycopg.errors.InsufficientPrivilege):
                    connection.execute(undoing)
            with suppress(psycopg.OperationalError, psycopg.InternalError):
                way(connection) if callable(way) else connection.execute(way)
            found += [way] * age.is_loaded(connection)
    return found


def test_an_analysts_query_does_not_crash_the_server(server, analyst):
    age.assert_browsing_is_safe(url(server, analyst))


@pytest.mark.long
def test_browsing_the_catalogue_does_not_load_age(server, analyst):
    views = "select 'table information_schema.' || table_name from information_schema.views where table_schema = '{}'"
    standard = [each for (each,) in run_sql(url(server, analyst), views.format("information_schema"))]
    assert len(standard) > 50
    steps = [f"--command={each}" for each in [*PSQL_LISTINGS, *CATALOGUE, *standard, age.IS_LOADED]]
    printed = program(server, "psql", "-XAt", "--set=ON_ERROR_STOP=1", url(server, analyst), *steps)
    assert "agtype_access_operator" in printed
    assert printed.endswith("\nf\n")
    dumped = program(server, "pg_dump", "--schema-only", "--schema=ledger", url(server, analyst))
    assert "CREATE VIEW ledger.facts" in dumped


def test_no_view_or_function_of_ours_loads_age_for_an_analyst(server, analyst):
    statements = """
        select format('select %s(%s)', oid::regproc, (
            select string_agg(case when kind = 'text'::regtype then quote_literal(graph) else 'null' end
                || '::' || kind::regtype, ', ')
            from unnest(proargtypes) kind
        ))
        from pg_proc, (select min(nspname) from pg_namespace where nspname ~ '^ledger_graph') graphs (graph)
        where pronamespace::regnamespace::text in ('ledger', 'ledger_data') and has_function_privilege(oid, 'execute')
        union all
        select 'table ledger.' || viewname from pg_views where schemaname = 'ledger'
    """
    # Without the bar, which would hide an attempt.
    run_sql(server.url(), f'alter role "{analyst}" reset all')
    with psycopg.connect(url(server, analyst), autocommit=True) as connection:
        connection.execute("set statement_timeout = '500ms'")  # Some wait for a write.
        found = connection.execute(statements).fetchall()
        assert len(found) > 100
        for (statement,) in found:
            with suppress(psycopg.Error):
                connection.execute(statement)
            assert not age.is_loaded(connection), statement


def test_an_analyst_cannot_load_age_on_purpose(server, analyst, tmp_path):
    admin = url(server, "postgres")
    run_sql(admin, f'alter role "{analyst}" reset all')
    assert len(ways_that_load_age(url(server, analyst))) == 4
    [warning] = warnings(url(server))
    assert f"can load Apache AGE, and then crash the server: {analyst}." in warning

    command(admin, "migrate")
    if not is_before_18(server):
        # As docs/deploying.md says.
        (tmp_path / "age").touch()
        run_sql(admin, f"alter role \"{analyst}\" set dynamic_library_path = '{tmp_path}:$libdir'")
    assert ways_that_load_age(url(server, analyst)) == []
    assert warnings(url(server)) == []
    assert run_sql(url(server, analyst), "select count(*) > 0, '[1]'::vector::text from ledger.facts") == [
        (True, "[1]")
    ]


def test_a_new_analyst_is_barred_at_once_and_again_after_a_restore(server, analyst):
    if not is_before_18(server):
        pytest.skip("PostgreSQL 18 needs a step by hand")
    assert ways_that_load_age(url(server, analyst)) == []
    # A restore makes the extension anew.
    run_sql(url(server, "postgres"), "update pg_proc set probin = '$libdir/age' where probin = 'age'")
    assert len(warnings(url(server))) == 1
    command(url(server, "postgres"), "migrate")
    assert ways_that_load_age(url(server, analyst)) == []


def test_a_bar_that_came_from_postgresql_17_does_not_lock_analysts_out(server, analyst):
    run_sql(server.url(), f"alter role \"{analyst}\" set dynamic_library_path = ''")
    command(url(server, "postgres"), "migrate")
    assert run_sql(url(server, analyst), "select count(*) > 0 from ledger.facts") == [(True,)]


def test_only_the_use_of_a_graph_loads_age(server):
    with Ledger.connect(url(server), WordEmbedder()) as db:
        repo = db.repository("default", ["default"])
        say(repo, ACME, HQ, "oslo")
        assert repo.facts()
        assert repo.search("head office") is not None
        assert repo.query("walk", {"entity_id": ACME}) is not None
        assert db.status().audiences
        assert db.sql(age.IS_LOADED) == [{"exists": False}]
        assert db.cypher(SEATS)
        assert db.sql(age.IS_LOADED) == [{"exists": True}]


def test_each_use_of_a_graph_works_as_the_first_on_its_connection(server):
    def fresh(use):
        with Ledger.connect(url(server), WordEmbedder()) as db:
            return use(db, db.repository("first", ["default"]))

    def seats():
        rows = fresh(lambda db, _: db.cypher(SEATS, tenant="first"))
        assert fresh(lambda _, repo: repo.query("seats", {}).rows) == rows
        return [row["id"] for row in rows]

    fresh(lambda db, _: db.add_template("seats", SEATS, description="Where.", tenant="first"))
    fresh(lambda _, repo: repo.set_vocabulary({"version": "1", "predicates": {HQ: {}}}))
    for city in ("oslo", "bern"):
        fresh(lambda _, repo, city=city: say(repo, ACME, HQ, city, document=city))
        fresh(lambda db, _: work(db))
    assert sorted(seats()) == ["bern", "oslo"]
    fresh(lambda _, repo: repo.erase(document="oslo"))
    assert seats() == ["bern"]
    fresh(lambda db, _: db.rebuild("first"))
    fresh(lambda db, _: work(db))
    assert seats() == ["bern"]
    assert "graph(s) answer Cypher" in command(url(server), "doctor")


def test_the_doctor_finds_a_preload_and_the_graphs_still_work(server):
    assert warnings(url(server)) == []
    run_sql(server.url(), "alter database ledger set session_preload_libraries = age")
    try:
        [warning] = warnings(url(server))
        assert "The server preloads Apache AGE" in warning
        assert "Take it out of shared_preload_libraries" in warning
        with Ledger.connect(url(server), WordEmbedder()) as db:
            assert db.cypher(SEATS)
    finally:
        run_sql(server.url(), "alter database ledger reset session_preload_libraries")


def test_the_doctor_does_not_take_a_poolers_used_connection_for_a_preload(server, pgbouncer_program):
    with pgbouncer.in_front_of(server, pgbouncer_program, size=1) as pooled:
        command(pooled("ledger"), "cypher", SEATS)
        [warning] = warnings(pooled("ledger"))
    assert warning.startswith("Not checked whether")


@pytest.mark.long
def test_the_server_of_compose_keeps_age_from_analysts(server, tmp_path):
    scripts = shutil.copytree(ROOT / "docker", tmp_path / "docker")
    programs = server.program("postgres").parent
    account = choose_account(tmp_path, programs / "postgres")
    account.take(tmp_path)
    passwords = {f"{name}_PASSWORD": "secret" for name in ("POSTGRES", "WORKER", "SERVICE", "SERVER")}
    variables = {**passwords, "PATH": f"{programs}:{os.environ['PATH']}", "PGDATA": str(tmp_path / "data")}
    options = ["--listen_addresses=", f"--unix_socket_directories={tmp_path}", f"--port={PORT}"]
    admin = socket_url(tmp_path, "postgres", "ledger")

    with ExitStack() as stack:
        process = stack.enter_context(
            running(*account.prefix, "sh", scripts / "start-postgres.sh", *options, **variables)
        )
        stack.callback(process.wait)
        stack.callback(process.terminate)
        is_ready = [programs / "pg_isready", "--quiet", "--dbname", admin]
        eventually(lambda: subprocess.run(is_ready, check=False).returncode == 0 or process.poll() is not None)
        assert process.poll() is None, process.communicate()

        command(admin, "migrate")
        command(admin, "add-analyst", "dana", "--scope", "default")
        with Ledger.connect(socket_url(tmp_path, "service", "ledger"), WordEmbedder()) as db:
            say(db.repository("default", ["default"]), ACME, HQ, "oslo")
        with Ledger.connect(socket_url(tmp_path, "worker", "ledger"), WordEmbedder()) as db:
            work(db)
            assert db.cypher("MATCH (:Entity)-[]->(city:Entity) RETURN city.id AS id") == [{"id": "oslo"}]
        age.assert_browsing_is_safe(socket_url(tmp_path, "dana", "ledger"))
