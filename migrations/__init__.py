"""Alembic revisions, each with its SQL frozen beside it."""
