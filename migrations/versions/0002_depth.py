"""What has changed since schema 0001."""

from pathlib import Path

from alembic.operations import Operations

revision = "0002"
down_revision = "0001"
# Lower this only if that revision's code still works on this schema.
oldest_code = "0002"


def upgrade(op: Operations) -> None:
    # The first and the last are written by hand, where they are needed.
    for suffix in (".before.sql", ".sql", ".after.sql"):
        if (file := Path(__file__).with_suffix(suffix)).exists():
            # Not op.execute, which would take colons for parameters.
            op.get_context().impl.static_output(file.read_text(encoding="utf-8"))
