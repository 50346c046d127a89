import sys
import tempfile
from pathlib import Path

from ledger.embedded import EmbeddedServer
from ledger.errors import LedgerError
from ledger.schema import migrating
from ledger.settings import Settings

from . import released
from .writing import write_revision


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        server = EmbeddedServer(Settings(home=Path(home), embedded="auto"))
        try:
            server.start()
            module = write_revision(server.url(), released.LATEST)
        except LedgerError as error:
            sys.exit(f"Error: {error}")
        finally:
            server.stop()
    if module is None:
        print(f"sql/ is as schema {released.LATEST} was released.")
        return
    revision = module.name[:4]
    print(f"Wrote {module.with_suffix('.sql')}. The revision's digest is {released.digest(module.parent, revision)}.")
    if revision != migrating.REVISION:
        print(f"Set REVISION to {revision} in ledger/schema/migrating.py.")


main()
