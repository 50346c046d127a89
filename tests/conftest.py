"""One real server for the whole run, and a database cloned from a migrated template for each test."""

import itertools
import json
from contextlib import closing

import psycopg
import pytest
from click.testing import CliRunner

from ledger import Ledger, deployment, schema
from ledger.cli import main
from ledger.database import Database
from ledger.embedded import EmbeddedServer
from ledger.settings import Settings
from tests.scripted_model import ScriptedModel
from tests.support import WordEmbedder


class Cluster:
    def __init__(self, server):
        self.server = server
        self._numbers = itertools.count()
        self.run(schema.ROLES, deployment.OPERATOR_ROLE, "create database migrated")
        with closing(Database(server.url(database="migrated"))) as database:
            schema.migrate(database)

    def run(self, *statements):
        with psycopg.connect(self.server.url(), autocommit=True) as connection:
            for statement in statements:
                connection.execute(statement)

    def create(self, template="migrated"):
        name = f"test_{next(self._numbers)}"
        self.run(f"create database {name} template {template}", f"grant create on database {name} to ledger_owner")
        return name

    def drop(self, name):
        self.run(f"drop database {name} with (force)")

    def url(self, name, user=deployment.OPERATOR):
        return self.server.url(user, name)


@pytest.fixture(scope="session", autouse=True)
def _own_settings(tmp_path_factory):
    """No test may reach the developer's own ledger or model endpoint."""
    with pytest.MonkeyPatch.context() as patch:
        for name in Settings.model_fields:
            if name not in ("cache", "debian_mirror"):
                patch.delenv(f"LEDGER_{name.upper()}", raising=False)
        patch.setenv("LEDGER_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(scope="session")
def cluster(_own_settings):
    server = EmbeddedServer(Settings())
    server.start()
    yield Cluster(server)
    server.stop()


@pytest.fixture
def database(cluster):
    """The name of this test's database."""
    name = cluster.create()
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


@pytest.fixture
def model(monkeypatch):
    """A scripted endpoint, named in the settings. Ask for it before `db` or `repo`, which read them on connecting."""
    model = ScriptedModel()
    monkeypatch.setenv("LEDGER_MODEL_URL", model.url)
    monkeypatch.setenv("LEDGER_MODEL", "scripted")
    yield model
    model.close()
