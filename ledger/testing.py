"""Fixtures for your own tests. Put `pytest_plugins = ["ledger.testing"]` in your top conftest.py."""

import itertools
import threading
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import lru_cache
from typing import Any

import pytest

from ledger import Ledger, Repository
from ledger.db.database import Database
from ledger.embedded import EmbeddedServer, databases
from ledger.models import embedding
from ledger.models.embedding import Embedder
from ledger.records.caller import DEFAULT
from ledger.schema import migrating, prerequisites
from ledger.settings import Settings

# These say only where the server's programs come from.
KEPT_SETTINGS = ("cache", "debian_mirror", "embedded")


class WordEmbedder:
    """Texts that share words get near vectors."""

    def __init__(self, name: str = "words", dimensions: int = 64) -> None:
        self.name = name
        self.dimensions = dimensions
        self.seen: list[str] = []

    def embed(self, texts: list[str]) -> Any:
        self.seen += texts
        return [sum(_vector(word, self.dimensions) for word in text.lower().split()) for text in texts]


@lru_cache(maxsize=100_000)
def _vector(word: str, dimensions: int) -> Any:
    import numpy as np

    return np.random.default_rng(zlib.crc32(word.encode())).standard_normal(dimensions)


class Cluster:
    """A running server that is migrated once. Each test gets a clone, which takes a fraction of the time."""

    def __init__(self, server: EmbeddedServer) -> None:
        self.server = server
        self._numbers = itertools.count()
        self._admin = Database(server.url())
        self.run(prerequisites.ROLES, databases.OPERATOR_ROLE, "create database migrated")
        with closing(Database(server.url(database="migrated"))) as template:
            migrating.migrate(template)
            _compact_catalogue(template)

    def run(self, *statements: str) -> None:
        """As the superuser."""
        with self._admin.outside_transaction() as outside:
            for statement in statements:
                outside.run(statement)

    def create(self, template: str | None = None) -> str:
        """A clone of the migrated ledger, or of another database."""
        name = f"test_{next(self._numbers)}"
        self.run(
            f"create database {name} template {template or 'migrated'} strategy file_copy",
            f"grant create on database {name} to ledger_owner",
        )
        return name

    def drop(self, name: str) -> None:
        self.run(f"drop database {name} with (force)")

    def url(self, name: str, user: str = databases.OPERATOR) -> str:
        return self.server.url(user, name)

    def close(self) -> None:
        self._admin.close()


def _compact_catalogue(database: Database) -> None:
    """Leaves less to copy. Our own tables are left alone, since queries on a vacuumed table get other plans."""
    with database.outside_transaction() as outside:
        tables = outside.column(
            "select oid::regclass::text from pg_class"
            " where relnamespace = 'pg_catalog'::regnamespace and relkind = 'r' and not relisshared"
        )
        outside.run(f"vacuum (full, analyze) {', '.join(tables)}")
    # A new connection writes the cache of the catalogue that each clone's first would otherwise have to make.
    database.close()
    with database.statements() as statements:
        statements.run("select")


def unset_settings(patch: pytest.MonkeyPatch) -> None:
    """So that a test reaches no real ledger, model or embedding endpoint."""
    for name in Settings.model_fields.keys() - KEPT_SETTINGS:
        patch.delenv(f"LEDGER_{name.upper()}", raising=False)


@pytest.fixture(scope="session")
def _ledger_cluster(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Cluster]:
    settings = Settings(home=tmp_path_factory.mktemp("ledger"))
    if settings.embedded == "off":
        pytest.fail("These fixtures never use LEDGER_URL. Run the tests with LEDGER_EMBEDDED=auto.", pytrace=False)
    server = EmbeddedServer(settings)
    try:
        server.start()
        with closing(Cluster(server)) as cluster:
            yield cluster
    finally:
        server.stop()


@pytest.fixture
def ledger_url(_ledger_cluster: Cluster, ledger_embedder: Embedder, monkeypatch: pytest.MonkeyPatch) -> Iterator[str]:
    """The address of a new, migrated database, which is also LEDGER_URL. Your own tables and schemas can go in it."""
    name = _ledger_cluster.create()
    _ledger_cluster.run(f"alter database {name} owner to {databases.OPERATOR}")
    unset_settings(monkeypatch)
    monkeypatch.setenv("LEDGER_URL", _ledger_cluster.url(name))
    # The code under test connects for itself, and must search the vectors that the test's workers make.
    monkeypatch.setattr(embedding, "from_settings", lambda _: ledger_embedder)
    yield _ledger_cluster.url(name)
    _ledger_cluster.drop(name)


@pytest.fixture
def ledger_embedder() -> Embedder:
    """It needs no model. Override this fixture to use your own."""
    return WordEmbedder()


@pytest.fixture
def ledger_db(ledger_url: str, ledger_embedder: Embedder) -> Iterator[Ledger]:
    with Ledger.connect(ledger_url, ledger_embedder) as db:
        yield db


@pytest.fixture
def ledger_repo(ledger_db: Ledger) -> Repository:
    return ledger_db.repository(DEFAULT, [DEFAULT])


@pytest.fixture
def ledger_workers(ledger_db: Ledger) -> Iterator[None]:
    """Runs the workers during the test, for code that calls `wait`."""
    stop = threading.Event()
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(ledger_db.work, until_idle=False, stop=stop)
        yield
        stop.set()
        running.result()
