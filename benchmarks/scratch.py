"""An embedded server that lasts for one measurement."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from ledger.embedded import EmbeddedServer
from ledger.settings import Settings


@contextmanager
def scratch_server() -> Iterator[EmbeddedServer]:
    """`Ledger.connect()` starts it. No model is configured."""
    for name in ("URL", "MODEL", "MODEL_URL"):
        os.environ.pop(f"LEDGER_{name}", None)
    with tempfile.TemporaryDirectory() as home:
        os.environ["LEDGER_HOME"] = home
        server = EmbeddedServer(Settings())
        try:
            yield server
        finally:
            server.stop()
