"""A private PostgreSQL server with AGE and pgvector that needs no Docker and changes nothing on the system."""

from ledger.embedded.server import EmbeddedServer

__all__ = ["EmbeddedServer"]
