"""What the tests of the embedded server share."""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psycopg

from ledger.embedded import EmbeddedServer
from ledger.settings import Settings

PRELUDE = "from ledger.embedded import EmbeddedServer; from ledger.settings import Settings\n"
PRELUDE += "server = EmbeddedServer(Settings())\n"


def query(server, statement):
    with psycopg.connect(server.url(), autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchone()[0] if cursor.description else None


def psql(server, statement, **options):
    arguments = [server.program("psql"), server.url(), "-XAtc", statement]
    return subprocess.run(arguments, capture_output=True, text=True, check=False, **options)


def command(home, cache=None, code="server.start(); print(server.pid)"):
    """Another program that uses the server, in a process group of its own as under a shell."""
    return subprocess.Popen(
        [sys.executable, "-c", PRELUDE + code],
        env={**os.environ, "LEDGER_HOME": str(home), "LEDGER_CACHE": str(cache or Settings().cache)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        process_group=0,
    )


def finish(process):
    output, progress = process.communicate(timeout=300)
    assert process.returncode == 0, progress
    return output, progress


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def kill_when(process, folder, pattern):
    def reached():
        assert process.poll() is None, process.communicate()
        with suppress(FileNotFoundError):
            return any(folder.glob(pattern))

    wait_until(reached)
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def kill(pid):
    os.kill(pid, signal.SIGKILL)
    wait_until(lambda: not is_alive(pid))


def copy_cache(destination):
    EmbeddedServer(Settings(embedded="debian")).program("postgres")
    shutil.copytree(Settings().cache / "postgresql", destination / "postgresql", symlinks=True)
    return destination
