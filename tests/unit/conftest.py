"""These tests need no database, so `make test-unit` starts no server."""

import pytest

from ledger.embedded import EmbeddedServer

SERVER_FIXTURES = {"cluster", "embedded_cluster", "citus_cluster", "managed", "make_server"}


def refuse(*_):
    pytest.fail("A test in tests/unit cannot use a database. Move it to another folder.", pytrace=False)


def pytest_runtest_setup(item):
    if SERVER_FIXTURES & set(item.fixturenames):
        refuse()


@pytest.fixture(autouse=True)
def _no_server(monkeypatch):
    """For a test that connects by itself."""
    monkeypatch.setattr(EmbeddedServer, "start", refuse)
