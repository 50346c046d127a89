"""Finding the stored claim that each row makes, and the part that the row belongs in."""

import hashlib
import pickle
import sqlite3
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from ledger.db.database import Transaction
from ledger.loading.fact_tables import scratch as scratch_file
from ledger.loading.fact_tables.parts import Parts
from ledger.loading.fact_tables.rows import UNPLACED
from ledger.loading.fact_tables.statements import statement
from ledger.records import exact
from ledger.records.inputs import LoadedClaim

# The reason of the retractions that a load makes itself. Such a row may come back.
REREAD = "its row was changed"
ID_IN_USE = "this id is already used by a claim with other content; leave it out, or choose another"
AT_ONCE = 2_000

LISTED = "select unnest(d.claim_ids) as claim_id from ledger_data.present() r, ledger_data.table_documents(r, %s, %s) d"
STORED = "select c.* from ledger_data.present() r, ledger_data.stored_claims(r, %s::text[]) c"
WITHOUT_CLAIMS = "select w.* from ledger_data.present() r, ledger_data.retractions_without_claims(r, %s) w"
IN_USE = "select * from ledger_data.claim_ids_in_use(%s::text[])"

# A claim stays in the document that it cites, so its row must stay in that part.
HOME = """(
    select s.part from cells c cross join stored s on s.key = c.key and coalesce(c.given_id, s.claim_id) = s.claim_id
    where c.line = rows.line order by s.is_held desc, s.no desc limit 1
)"""
# Saving the file another way must not bring a retracted claim back.
CELLS = """
    select c.no, c.key, c.given_id, coalesce(
        (select claim_id from stored where claim_id = c.given_id),
        (select claim_id from stored indexed by stored_by_key where key = c.key and part = r.part and c.given_id is null
            order by is_held desc, no desc limit 1),
        (select claim_id from stored where gist = c.gist and is_retracted limit 1)
    )
    from cells c cross join rows r using (line) order by c.no
"""


def read_stored(transaction: Transaction, scratch: sqlite3.Connection, parts: Parts, tick: Callable[[], None]) -> None:
    for row in _streamed(transaction, LISTED, parts.own.document_id, parts.at):
        scratch.execute("insert or ignore into listed values (?)", (row["claim_id"],))
    for row in _streamed(transaction, STORED, [part.document_id for part in parts.open if part.is_stored]):
        tick()
        part = parts.by_id[row["document_id"]]
        parsed = {name: exact.loads(row[name] or "null") for name in ("value", "qualifiers")}
        said = statement(row["source_id"], {**row, **parsed})
        if row["retraction"] == REREAD:
            said, is_held = said._replace(key=b"", gist=b""), False
        elif part.has_list:
            is_held = bool(scratch.execute("select 1 from listed where claim_id = ?", (row["claim_id"],)).fetchone())
        else:
            is_held = part.revision is not None and row["state"] != "outdated"
        cites_held = row["revision"] == part.revision and (part.has_list or row["is_row"])
        scratch.execute(
            "insert into stored values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (row["claim_id"], row["claim_no"], part.document_id, is_held, cites_held, bool(row["retraction"]), *said),
        )
    scratch.execute("create index stored_by_key on stored (key)")
    scratch.execute("create index stored_by_part on stored (part)")
    scratch.execute("create index stored_and_retracted on stored (gist) where is_retracted")


def _streamed(transaction: Transaction, query: str, *parameters: object) -> Iterator[Any]:
    transaction.run(f"declare earlier no scroll cursor for {query}", *parameters)
    while rows := transaction.rows(f"fetch {AT_ONCE} from earlier"):
        yield from rows
    transaction.run("close earlier")


def refuse_what_cannot_be_written(transaction: Transaction, scratch: sqlite3.Connection, parts: Parts) -> None:
    """Beforehand, since a part is published before its claims are written."""
    if any(part.refusal for part in parts.by_id.values()):
        for line, source_id in scratch_file.pages(scratch, "source_id"):
            if refusal := parts.refusal_of(source_id):
                scratch_file.refuse(scratch, line, refusal.field, refusal.reason or "")
    scratch.execute("create index cells_by_id on cells (given_id, no) where given_id is not null")
    scratch.execute("""
        create table clashes as select line from cells c where given_id is not null and key <> coalesce(
            (select key from stored where claim_id = c.given_id),
            (select key from cells where given_id = c.given_id order by no limit 1)
        )
    """)
    unknown = scratch.execute(
        "select given_id from cells where given_id is not null except select claim_id from stored"
    )
    while ids := [claim_id for (claim_id,) in islice(unknown, AT_ONCE)]:
        taken = transaction.rows(IN_USE, ids)
        scratch.executemany(
            "insert into clashes select line from cells where given_id = ?", [tuple(row.values()) for row in taken]
        )
    for (line,) in scratch.execute("select line from clashes"):
        scratch_file.refuse(scratch, line, "claim_id", ID_IN_USE)


def place_rows(scratch: sqlite3.Connection, parts: Parts, tick: Callable[[], None]) -> None:
    """First those that have been in a part before, and then the others wherever there is room."""
    length = "length(before) + length(text)"
    for line, claims, characters, home in scratch_file.pages(scratch, f"size, {length}, {HOME}"):
        tick()
        if home and parts.fits(parts.by_id[home], characters):
            parts.by_id[home].take(claims, characters)
            scratch.execute("update rows set part = ? where line = ?", (home, line))
    for line, claims, characters, source in scratch_file.pages(scratch, f"size, {length}, source_id", "part is null"):
        part = parts.with_room(source, claims, characters)
        part.take(claims, characters)
        scratch.execute("update rows set part = ? where line = ?", (part.document_id, line))
    scratch.execute("create index rows_by_part on rows (part, line)")


def retractions_without_claims(transaction: Transaction, table_id: str) -> dict[str, str]:
    return {row.claim_id: row.reason for row in transaction.run(WITHOUT_CLAIMS, table_id)}


def match_claims(
    scratch: sqlite3.Connection, table_id: str, left_out: dict[str, str], tick: Callable[[], None]
) -> None:
    """`left_out` has the reasons for which claims were retracted in the ledger that this one was copied from."""

    def is_taken(claim_id: str) -> bool:
        stored = scratch.execute("select 1 from stored where claim_id = ?", (claim_id,)).fetchone()
        return bool(stored) or left_out.get(claim_id) == REREAD

    scratch.execute("create index matches_by_claim on matches (claim_id)")
    for no, key, given_id, stored_id in scratch.execute(CELLS):
        tick()
        claim_id = stored_id or given_id
        if (
            not claim_id
            and left_out
            and left_out.get(spelt := _id_by_spelling(scratch, table_id, no), REREAD) != REREAD
        ):
            claim_id = spelt
        if not claim_id:
            claim_id = _row_id(table_id + key.hex())
            while is_taken(claim_id):
                claim_id = _row_id(claim_id)
        is_first = not scratch.execute("select 1 from matches where claim_id = ?", (claim_id,)).fetchone()
        scratch.execute("insert into matches values (?, ?, ?, ?)", (no, claim_id, is_first and not stored_id, is_first))


def _row_id(content: str) -> str:
    return "row_" + hashlib.sha256(content.encode()).hexdigest()[:32]


def _id_by_spelling(scratch: sqlite3.Connection, table_id: str, no: int) -> str:
    """The id that release 0.1.0 gave the row. An export keeps nothing else of a retracted claim."""
    text, fields = scratch.execute(
        "select text, fields from cells cross join rows using (line) where no = ?", (no,)
    ).fetchone()
    said = LoadedClaim.of(pickle.loads(fields) | UNPLACED).model_dump(exclude={"quote"}, exclude_defaults=True)
    return _row_id(exact.dumps([table_id, text, said], sort_keys=True))
