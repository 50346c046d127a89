"""What a piece of work costs, in measures that other programs on the machine hardly change."""

import os
import resource
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import psycopg

from ledger import Ledger, LedgerError
from ledger.embedded import EmbeddedServer
from ledger.embedded.databases import DATABASE

# Of the ledger's tables and its graphs. An index counts the entries that it gave, since some scans fetch no row.
ROWS_READ = """
    select relname, seq_tup_read from pg_stat_user_tables
    union all select indexrelname, idx_tup_read from pg_stat_user_indexes
"""
ROWS_WRITTEN = "select sum(n_tup_ins + n_tup_upd + n_tup_del)::bigint from pg_stat_user_tables"
RESTORE = (
    f"drop database {DATABASE}",
    f"create database {DATABASE} template prepared strategy file_copy",
    f"grant create on database {DATABASE} to ledger_owner",
)


class Cost(NamedTuple):
    rows_read: int
    rows_written: int
    cpu_ms: float
    most_read: str = ""


class Meter:
    """Runs each piece of work on the database as it is now, with new connections."""

    def __init__(self, server: EmbeddedServer) -> None:
        self._server = server
        self._run("alter system set autovacuum = off", "alter system set fsync = off", "select pg_reload_conf()")
        self._await_disconnection()
        self._run(f"create database prepared template {DATABASE}")
        # So that the first piece of work is not charged with what came before it.
        self.cost(lambda _: None)

    def cost(self, work: Callable[[Ledger], object]) -> Cost:
        """With what it leaves for the workers. Not communities, which any change has worked out again whole."""
        cpu = self._cpu_seconds()
        try:
            with Ledger.connect() as db:
                work(db)
                if db.queues() and (failures := db.work(without=["communities"]).failures):
                    raise LedgerError(failures[0])
        finally:
            self._await_disconnection()
            cpu = self._cpu_seconds() - cpu
            read, written = self._rows()
            if written:
                self._run(*RESTORE)
                self._await_disconnection()
        most_read = max(read, key=lambda each: each[1])
        return Cost(sum(count for _, count in read), written, 1000 * cpu, most_read[0] if most_read[1] else "")

    def _run(self, *statements: str) -> None:
        with psycopg.connect(self._server.url(), autocommit=True) as connection:
            for statement in statements:
                connection.execute(statement)

    def _rows(self) -> tuple[list[tuple[str, int]], int]:
        """Those read from each table and index, and those written, since the last call."""
        with psycopg.connect(self._server.url(database=DATABASE)) as connection:
            read = connection.execute(ROWS_READ).fetchall()
            [[written]] = connection.execute(ROWS_WRITTEN)
            connection.execute("select pg_stat_reset()")
        self._await_disconnection()
        return read, written

    def _await_disconnection(self) -> None:
        """A server process reports its counts as it ends, and its CPU time then goes to its parent."""
        with psycopg.connect(self._server.url(), autocommit=True) as connection:
            while connection.execute("select from pg_stat_activity where datname = %s", [DATABASE]).rowcount:
                time.sleep(0.002)
        time.sleep(0.01)

    def _cpu_seconds(self) -> float:
        """Of this process, those that it ran, and the server's that have ended."""
        ticks = Path(f"/proc/{self._server.pid}/stat").read_text().rpartition(")")[2].split()[13:15]
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return (
            time.process_time()
            + children.ru_utime
            + children.ru_stime
            + sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")
        )
