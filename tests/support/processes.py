"""Servers, programs and commands for tests. Each process is stopped when its block ends."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager

import psycopg
from click.testing import CliRunner

from ledger.cli import main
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
def new_server(home, **settings):
    server = EmbeddedServer(Settings(home=home, **settings))
    try:
        server.start()
        yield server
    finally:
        server.stop()


def command(url, *arguments, code=0):
    """Runs `ledger` in this process. Returns its standard output, or all that it printed if it was meant to fail."""
    result = CliRunner().invoke(main, list(map(str, arguments)), env={"LEDGER_URL": url}, catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.output if code else result.stdout


def program(server, name, *arguments, code=0):
    with running(server.program(name), *arguments) as process:
        return finish(process, code)


def run_sql(url, *statements):
    """Returns the rows of the last, if it has any."""
    with psycopg.connect(url, autocommit=True) as connection:
        for statement in statements:
            cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None


def definitions(server, url):
    """A database's schema as pg_dump prints it, without the lines that differ each time."""
    return [line for line in program(server, "pg_dump", "--schema-only", url).splitlines() if not line.startswith("\\")]
