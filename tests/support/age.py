"""Whether a connection has loaded AGE, and whether an analyst's can."""

import psycopg

IS_LOADED = "select exists (select from pg_settings where starts_with(name, 'age.'))"
# The first crashes a connection that has loaded AGE 1.5, and the second one that has loaded 1.8.
FATAL_WITH_AGE = ["select * from coalesce(1, 2)", "select * from nullif(1, 2)"]
INDEXES = "select indexdef from pg_indexes"


def is_loaded(connection):
    return connection.execute(IS_LOADED).fetchone()[0]


def assert_browsing_is_safe(url):
    """Only for a server of the test's own, which this crashes if it fails."""
    with psycopg.connect(url, autocommit=True) as connection:
        assert any("agtype_access_operator" in each for (each,) in connection.execute(INDEXES))
        assert not is_loaded(connection)
        assert [connection.execute(query).fetchall() for query in FATAL_WITH_AGE] == [[(1,)], [(1,)]]
