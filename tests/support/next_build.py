"""A pytest plugin that makes the embedded server the next Debian release's: PostgreSQL 18 with a newer AGE."""

from ledger.embedded import builds, debian


def pytest_configure():
    debian.SUITE, debian.MAJOR = "forky", 18
    builds.BUILDS_BY_MAJOR[str(debian.MAJOR)] = "debian"
