"""One real server for the whole run, and a database cloned from a migrated template for each test."""

import copy
import gc
import json
import os
import shutil
import signal
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

import psycopg
import pytest
from click.testing import CliRunner

from ledger import EmbeddedServerError, Ledger, testing
from ledger.cli import main
from ledger.embedded import EmbeddedServer, databases
from ledger.flows import templates
from ledger.models import learning
from ledger.schema import prerequisites, scripts
from ledger.settings import Settings
from tests.support import citus, pgbouncer, prepared
from tests.support.browser import browser, desk  # noqa: F401
from tests.support.common import WordEmbedder
from tests.support.processes import new_server, run_sql
from tests.support.revisions import CURRENT, NEXT
from tests.support.settings import named_model
from tools.revision.writing import MODULE


def pytest_addoption(parser):
    parser.addoption("--server", choices=["debian", "conda-forge"], default="debian", help="the build to test on")
    parser.addoption("--pgbouncer", action="store_true", help="connect through PgBouncer in transaction mode")
    parser.addoption("--citus", action="store_true", help="test distributed ledgers, at LEDGER_TEST_CITUS_URL")


def pytest_configure():
    # A shell's background job ignores Ctrl-C, and the programs that tests interrupt would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(tryfirst=True)  # before -m chooses
def pytest_collection_modifyitems(items):
    begun = set()
    for item in items:
        if item.get_closest_marker("long_but_first"):
            if item.function in begun:
                item.add_marker("long")
            begun.add(item.function)


def pytest_collection_finish():
    # What is loaded by now stays to the end, so the garbage collector need not go through it again and again.
    gc.freeze()


class Cluster(testing.Cluster):
    pooler = None

    def url(self, name, user=databases.OPERATOR):
        return self.pooler(name) if self.pooler and user == databases.OPERATOR else super().url(name, user)


@pytest.fixture(scope="session", autouse=True)
def _own_settings(request, tmp_path_factory):
    # Cloning and dropping a database for each test waits mostly on the disk. Crash tests have their own servers.
    memory = Path("/dev/shm")
    has_room = memory.is_dir() and shutil.disk_usage(memory).free > 8e9
    with (
        pytest.MonkeyPatch.context() as patch,
        tempfile.TemporaryDirectory(dir=memory if has_room else tmp_path_factory.getbasetemp()) as home,
    ):
        testing.unset_settings(patch)
        patch.setenv("LEDGER_HOME", home)
        patch.setenv("LEDGER_EMBEDDED", request.config.getoption("server"))
        yield


@pytest.fixture(scope="session")
def pgbouncer_program(_own_settings):
    try:
        return pgbouncer.command()
    except EmbeddedServerError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(f"PgBouncer is not installed, and could not be fetched: {error}")


@pytest.fixture(scope="session")
def citus_cluster(_own_settings):
    if not citus.URL:
        pytest.skip("LEDGER_TEST_CITUS_URL does not name a Citus coordinator")
    with closing(citus.Cluster(EmbeddedServer(Settings()))) as cluster:
        yield cluster


@pytest.fixture(scope="session")
def cluster(request):
    return request.getfixturevalue("citus_cluster" if request.config.getoption("citus") else "embedded_cluster")


@pytest.fixture(scope="session")
def embedded_cluster(request, _own_settings):
    with ExitStack() as stack:
        server = EmbeddedServer(Settings())
        stack.callback(server.stop)
        server.start()
        # Cloning and dropping a database each scan all the buffers, and no test's data needs more.
        run_sql(server.url(), "alter system set shared_buffers = '256MB'")
        server.stop()
        server.start()
        cluster = stack.enter_context(closing(Cluster(server)))
        if request.config.getoption("pgbouncer"):
            program = request.getfixturevalue("pgbouncer_program")
            cluster.pooler = stack.enter_context(pgbouncer.in_front_of(server, program, size=20))
        yield cluster


@pytest.fixture(scope="session")
def _conda_forge_server(_own_settings, tmp_path_factory):
    with new_server(tmp_path_factory.mktemp("managed"), embedded="conda-forge") as server:
        yield server


@pytest.fixture
def managed(_conda_forge_server):
    """Like a new managed service: no AGE and none of our roles, with an empty database `app` owned by `app`."""
    server = _conda_forge_server
    run_sql(server.url(), "create role app login", "create database app owner app")
    yield server
    run_sql(server.url(), "drop database app with (force)")
    run_sql(server.url(), *(f"drop role if exists {role}" for role in prerequisites.ROLE_NAMES))
    for (role,) in run_sql(server.url(), "select rolname from pg_roles where rolname !~ '^(pg_|postgres$)'"):
        run_sql(server.url(), f'drop role "{role}"')


@pytest.fixture
def empty(cluster):
    """The name of a database with no ledger."""
    name = cluster.create("template0")
    yield name
    cluster.drop(name)


@pytest.fixture
def database(cluster, request):
    """The name of this test's database."""
    name = cluster.create(prepared.template_for(request))
    yield name
    cluster.drop(name)


@pytest.fixture
def db(cluster, database):
    """Connected as an ordinary role, with an embedder that needs no model."""
    with Ledger.connect(cluster.url(database), WordEmbedder()) as db:
        yield db


@pytest.fixture
def repo(db):
    return db.repository("default", ["default"])


@pytest.fixture
def served(db):
    from tests.support.serving import serving  # Most tests need not wait for FastAPI to load.

    with serving(db) as served:
        yield served


@pytest.fixture
def superuser(cluster, database):
    with psycopg.connect(cluster.url(database, "postgres"), autocommit=True) as connection:
        yield connection


@pytest.fixture
def cli(cluster, database, monkeypatch):
    """Runs a command in this process, with the real embedder. `.rows` holds the JSON Lines of a --json command."""
    monkeypatch.setenv("LEDGER_URL", cluster.url(database))

    def run(*arguments, code=0, input=None):
        result = CliRunner().invoke(main, [str(each) for each in arguments], input=input, catch_exceptions=False)
        assert result.exit_code == code, result.output
        if "--json" in arguments:
            result.rows = [json.loads(line) for line in result.stdout.splitlines()]
        return result

    return run


@pytest.fixture(autouse=True)
def _nothing_learnt():
    """A test's model server may get the port of an earlier one."""
    learning._dialects.clear()


@pytest.fixture
def model():
    """A scripted endpoint, named in the settings. Ask for it before `db` or `repo`, which read them on connecting."""
    with named_model() as model:
        yield model


@pytest.fixture
def make_server(tmp_path):
    """Makes embedded servers, without starting them, and stops them before the test's folder is removed."""
    servers = []

    def make(home, **settings):
        servers.append(EmbeddedServer(Settings(home=home, **settings)))
        return servers[-1]

    yield make
    for server in servers:
        server.stop()


@pytest.fixture
def release(tmp_path, monkeypatch):
    """Adds the revision NEXT. This code stays that of the one before."""

    def add(sql, oldest_code):
        versions = shutil.copytree(scripts.FOLDER, tmp_path / "migrations") / "versions"
        module = MODULE.format(released=CURRENT, revision=NEXT)
        (versions / f"{NEXT}_later.py").write_text(module.replace(f'code = "{NEXT}"', f'code = "{oldest_code}"'))
        (versions / f"{NEXT}_later.sql").write_text(sql)
        monkeypatch.setattr(scripts, "FOLDER", str(versions.parent))

    return add


@pytest.fixture
def standard():
    """A copy of the built-in flow template, to change."""
    return copy.deepcopy(templates.standard().definition)
