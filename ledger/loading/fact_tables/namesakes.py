"""Noticing that a new table is a stored one, saved under another name. Both would count, old values beside new."""

import calendar
import pickle
import re
import sqlite3
from pathlib import PurePosixPath

from pydantic_core import to_json

from ledger.db.database import Transaction
from ledger.errors import InvalidInput
from ledger.formats import workbooks
from ledger.loading.record_files import FORMATS
from ledger.records.fields import instant

SAMPLE = 200
# The shares of the sample's facts that the other table must speak of too.
WITH_A_LIKE_NAME, WITH_ANOTHER_NAME = 0.2, 0.5

MONTHS = "|".join(name.lower() for name in (*calendar.month_name[1:], *calendar.month_abbr[1:]))
# What browsers, file managers and people add to a name.
ADDITIONS = re.compile(rf"copy|of|new|final|latest|updated?|v|q|{MONTHS}")

OVERLAPS = """
    select t.table_id, count(distinct g.no), count(distinct g.no) filter (where t.source_id = g.source_id)
    from ledger_data.present() r,
        jsonb_to_recordset(%s::jsonb) g
            (no integer, source_id text, subject_id text, predicate text, valid_from timestamptz),
        ledger_data.tables_stating(r, g.subject_id, g.predicate, g.valid_from) t
    group by 1 order by 3 desc, 2 desc, 1
"""


def check(
    transaction: Transaction, scratch: sqlite3.Connection, table_id: str, sibling_ids: set[str], states_sources: bool
) -> str | None:
    """Refuses the table if a stored one has a like name and facts. With only like facts, returns a warning.

    `sibling_ids` are of the sheets that its workbook has now, none of which it can be under a new name.
    """
    cells = scratch.execute(
        "select no, source_id, subject_id, predicate, fields from cells"
        " where (no - 1) % (select count(*) / ? + 1 from cells) = 0",
        (SAMPLE,),
    )
    sample = [
        {"no": no, "source_id": source_id, "subject_id": subject_id, "predicate": predicate}
        | {"valid_from": instant("valid_from", pickle.loads(fields).get("valid_from"))}
        for no, source_id, subject_id, predicate, fields in cells
    ]
    overlaps = transaction.run(OVERLAPS, to_json(sample).decode()).all()
    gist, sheet = _gist(table_id)
    # Of a stored workbook's sheets, the one to replace is most likely that of the same name.
    for other_id, facts, of_its_sources in sorted(overlaps, key=lambda each: _gist(each[0])[1] != sheet):
        shared = of_its_sources if states_sources else facts
        if shared >= WITH_A_LIKE_NAME * len(sample) and _gist(other_id)[0] == gist and other_id not in sibling_ids:
            raise InvalidInput(
                f"it looks like the stored table {other_id!r} under a new name, and the old values would stay current "
                f"beside the new. Nothing was loaded. If it replaces that table, give --document-id {other_id!r}. "
                "If both should count, give it a --source or a --document-id of its own"
            )
    for other_id, _, of_its_sources in overlaps:
        if of_its_sources >= WITH_ANOTHER_NAME * len(sample):
            return (
                f"the stored table {other_id!r} speaks of the same facts, from the same source, and its values stay "
                f"current too. If this file replaces it, load it with --document-id {other_id!r}, which keeps the "
                f"past, and retract the document {table_id!r} if that was stored."
            )
    return None


def _gist(table_id: str) -> tuple[list[str], str]:
    """The words of its file's name, in whatever format that was saved, and the name of its sheet."""
    file, _, sheet = table_id.lower().partition(f"{workbooks.SUFFIX}#")
    path = PurePosixPath(file)
    stem = path.stem if not sheet and path.suffix in FORMATS else path.name
    return [word for word in re.findall(r"[^\W\d_]+", stem) if not ADDITIONS.fullmatch(word)], sheet
