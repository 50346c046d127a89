"""Real processes for tests. Each is stopped when its block ends."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager

from ledger.embedded import EmbeddedServer
from ledger.settings import Settings

# Only a test that is failing waits this long.
PATIENCE = 120


def eventually(condition):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {PATIENCE} s"
        time.sleep(0.05)
    return value


@contextmanager
def running(*command, **variables):
    with subprocess.Popen(
        [str(each) for each in command],
        env={**os.environ, **variables},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def ledger_process(url, *arguments, **variables):
    return running(sys.executable, "-m", "ledger", *arguments, LEDGER_URL=url, **variables)


def finish(process, code=0):
    """Waits for the end, and returns all that the process printed."""
    printed = "".join(process.communicate(timeout=PATIENCE))
    assert process.returncode == code, printed
    return printed


@contextmanager
def new_server(home):
    server = EmbeddedServer(Settings(home=home))
    try:
        server.start()
        yield server
    finally:
        server.stop()
