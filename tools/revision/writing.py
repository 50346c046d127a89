"""The files of the open revision."""

from contextlib import closing
from pathlib import Path

from ledger.db.database import Database
from ledger.schema import backlog, scripts

from . import sources
from .catalogue import Catalogue
from .drafting import Draft

HEADING = "-- Written by `make revision` from sql/. Do not edit it.\n\n"
MODULE = '''\
"""What has changed since schema {released}."""

from pathlib import Path

from alembic.operations import Operations

revision = "{revision}"
down_revision = "{released}"
# Lower this only if that revision's code still works on this schema.
oldest_code = "{revision}"


def upgrade(op: Operations) -> None:
    # The first and the last are written by hand, where they are needed.
    for suffix in (".before.sql", ".sql", ".after.sql"):
        if (file := Path(__file__).with_suffix(suffix)).exists():
            # Not op.execute, which would take colons for parameters.
            op.get_context().impl.static_output(file.read_text(encoding="utf-8"))
'''
VERSION_TABLE = """
    create table ledger.schema_version (
        version_num varchar(32) not null, constraint schema_version_pkc primary key (version_num)
    );
"""


def difference(url: str, released: str, sql_folder: Path = sources.FOLDER, before: str = "") -> str:
    """The SQL that leads from a revision, and then `before`, to `sql_folder`. It leaves the database at `url` empty."""
    with closing(Database(url)) as database, database.transaction() as transaction:
        transaction.run(scripts.opening(lock_timeout=60) + scripts.setup())
        with closing(transaction.connection.begin_nested()):
            transaction.run(VERSION_TABLE + sources.script(sql_folder))
            wanted = Catalogue.read(transaction)
        transaction.run(scripts.revisions(None, released) + backlog.small_steps() + before)
        text = Draft(transaction, wanted, sources.files(sql_folder)).write()
        transaction.connection.rollback()
    return text


def write_revision(url: str, released: str, sql_folder: Path = sources.FOLDER) -> Path | None:
    """Returns the revision's module, or None if nothing has changed since the release. Its own edits are kept."""
    versions, revision = Path(scripts.FOLDER, "versions"), f"{int(released) + 1:04}"
    module = next(versions.glob(f"{revision}_*.py"), versions / f"{revision}_next.py")
    before = module.with_suffix(".before.sql")
    text = difference(url, released, sql_folder, before.read_text(encoding="utf-8") if before.exists() else "")
    if not (text or module.exists()):
        return None
    if not module.exists():
        module.write_text(MODULE.format(released=released, revision=revision), encoding="utf-8")
    module.with_suffix(".sql").write_text(HEADING + text, encoding="utf-8")
    return module
