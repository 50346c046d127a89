"""The tables of cases as one list, and what they leave out."""

import re
import shlex
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import click
from click.testing import CliRunner

from benchmarks.everything import cases
from ledger import Ledger, LedgerError, Repository
from ledger.cli import main

PUBLIC_SQL = """
    select proname as name from pg_proc where pronamespace = 'ledger'::regnamespace
    union select viewname from pg_views where schemaname = 'ledger'
"""


class Case(NamedTuple):
    name: str
    job: cases.Job
    run: Callable[[Ledger], object]


def every_case() -> Iterator[Case]:
    for line in cases.STARTS:
        yield Case(f"start of ledger {line}", cases.FIXED, partial(_start, line))
    for job in (cases.FIXED, cases.LINEAR):
        yield from (Case(f"ledger {line}", job, partial(_command, line)) for line in cases.COMMANDS[job])
        yield from (Case(f"repo.{name}", job, partial(_method, call)) for name, call in cases.REPOSITORY[job].items())
        yield from (Case(f"db.{name}", job, call) for name, call in cases.LEDGER[job].items())
        yield from (Case(f"ledger.{query}", job, partial(_query, query)) for query in cases.SQL[job])


def untimed(db: Ledger) -> list[str]:
    """The commands, methods, SQL functions and views that have no case."""
    existing = [
        *_commands("ledger", main),
        *(f"repo.{name}" for name in vars(Repository) if not name.startswith("_")),
        *(f"db.{name}" for name in vars(Ledger) if not name.startswith("_")),
        *(f"ledger.{row['name']}" for row in db.sql(PUBLIC_SQL)),
    ]
    known = [*(case.name for case in every_case()), *cases.NOT_TIMED]
    return [name for name in existing if not any(re.match(rf"{re.escape(name)}($|[ (])", each) for each in known)]


def _commands(name: str, command: click.Command) -> Iterator[str]:
    yield name
    if isinstance(command, click.Group):
        context = click.Context(command)
        for each in command.list_commands(context):
            yield from _commands(f"{name} {each}", command.commands[each])
    for parameter in command.params:
        if isinstance(parameter, click.Argument) and isinstance(parameter.type, click.Choice):
            yield from (f"{name} {action}" for action in parameter.type.choices)


def _start(line: str, _: Ledger) -> None:
    subprocess.run([sys.executable, "-m", "ledger", *shlex.split(line)], check=True, capture_output=True)


def _command(line: str, db: Ledger) -> None:
    stop = threading.Event()
    with ThreadPoolExecutor(1) as pool:
        if line.startswith("flow call"):
            pool.submit(db.work, until_idle=False, stop=stop)
        try:
            result = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
        finally:
            stop.set()
    if result.exit_code:
        raise LedgerError(result.output.strip())


def _method(call: Callable[[Repository], object], db: Ledger) -> None:
    call(db.repository(scopes=["default"]))


def _query(query: str, db: Ledger) -> None:
    db.sql(f"select count(found::text) from (select * from ledger.{query}) found")
