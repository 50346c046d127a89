"""A table's rows beside its stored claims, in a temporary file, so that memory does not grow with the table."""

import pickle
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from ledger.errors import LedgerError
from ledger.loading.fact_tables.rows import ReadRow, Refusal

STATEMENT = "key, gist, source_id, subject_id, predicate, shown"
SCHEMA = f"""
    pragma journal_mode = off;
    pragma temp_store = file;
    pragma cache_size = -32000;
    -- `part` is the id of the document that a row is stored in, or that a stored claim cites.
    create table rows (line integer primary key, before, text, size, source_id, part);
    -- One for each claim that a row makes.
    create table cells (no integer primary key, line integer, start, end, given_id, fields, {STATEMENT});
    create index cells_by_line on cells (line);
    -- Each cell's claim. Of several cells that say the same, one `is_first`.
    create table matches (no integer primary key, claim_id, is_new, is_first);
    create table refusals (line, field, reason, source_id, subject_id, predicate);
    -- `is_held` if the table made the claim until this load, and `cites_held` if that publication is the one it cites.
    create table stored (claim_id primary key, no, part, is_held, cites_held, is_retracted, {STATEMENT});
    create table listed (claim_id primary key) without rowid;
"""


@contextmanager
def opened() -> Iterator[sqlite3.Connection]:
    """A database with no name has a file that only this process can reach, and that not even a crash leaves."""
    try:
        with closing(sqlite3.connect("")) as scratch:
            scratch.executescript(SCHEMA)
            yield scratch
    except sqlite3.OperationalError as error:
        raise LedgerError(f"The table's temporary file failed: {error}. Make room, or set TMPDIR.") from error


def add(scratch: sqlite3.Connection, row: ReadRow | Refusal) -> None:
    if isinstance(row, Refusal):
        # A reason may quote bytes that are not text.
        field, reason = (each and each.encode(errors="backslashreplace").decode() for each in (row.field, row.reason))
        scratch.execute("insert into refusals values (?, ?, ?, ?, ?, ?)", (row.line, field, reason, *row[3:]))
        return
    scratch.execute(
        "insert into rows values (?, ?, ?, ?, ?, null)",
        (row.line, row.before, row.text, len(row.claims), row.source_id),
    )
    scratch.executemany(
        "insert into cells values (null, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [(row.line, *span, fields.get("claim_id"), pickle.dumps(fields), *said) for fields, said, span in row.claims],
    )


def refuse(scratch: sqlite3.Connection, line: int, field: str | None, reason: str) -> None:
    """Takes a row out again, when the other rows or what is stored show that it cannot be loaded."""
    scratch.execute(
        "insert into refusals select line, ?, ?, source_id, subject_id, predicate from cells where line = ?",
        (field, reason, line),
    )
    remove(scratch, line)


def remove(scratch: sqlite3.Connection, line: int) -> None:
    scratch.execute("delete from cells where line = ?", (line,))
    scratch.execute("delete from rows where line = ?", (line,))


def pages(scratch: sqlite3.Connection, columns: str, condition: str = "true") -> Iterator[Any]:
    """Of `rows`, in order, for a loop that changes them. The first column is the line."""
    query = f"select line, {columns} from rows where line > ? and {condition} order by line limit 2000"
    last = -1
    while page := scratch.execute(query, (last,)).fetchall():
        yield from page
        last = page[-1][0]
