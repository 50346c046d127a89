"""Data that is written once for a module's tests, each of which gets a clone."""

import pytest

from ledger import Ledger
from ledger.testing import WordEmbedder

_templates = {}


def fixture(fill):
    """Makes a fixture of `fill(db)`. A test that asks for it finds the data in its own database."""

    @pytest.fixture(scope="module", name=fill.__name__)
    def prepare(cluster):
        name = cluster.create()
        with Ledger.connect(cluster.url(name), WordEmbedder()) as db:
            result = fill(db)
        # A template must have no connections, and PgBouncer keeps its own.
        cluster.run(f"select pg_terminate_backend(pid) from pg_stat_activity where datname = '{name}'")
        _templates[fill.__name__] = name
        yield result
        cluster.drop(_templates.pop(fill.__name__))

    return prepare


def template_for(request):
    """The database that holds the data which this test asks for, if it asks for any."""
    [template] = [name for fixture, name in _templates.items() if fixture in request.fixturenames] or [None]
    return template
