"""Making, upgrading and checking a database's schema."""

from ledger.schema.migrating import include_name, migrate

__all__ = ["include_name", "migrate"]
