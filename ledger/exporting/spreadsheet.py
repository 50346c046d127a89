"""CSV that is safe to open in a spreadsheet."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import TextIO

from ledger.db.database import Row
from ledger.exporting import spelling
from ledger.exporting.snapshot import Snapshot
from ledger.records import exact

# Where a cell starts, or would start for a program that splits at semicolons, tabs or line ends and ignores quotes.
FORMULA = re.compile(r"(?:^|(?<=[;\t\r\n]))(?=[ \"\u00a0\u3000]{0,1000}+[=+\-@\uff1d\uff0b\uff0d\uff20])|^(?=\s)")
# Excel spills a longer cell into the next row, where its rest could be taken for a formula.
CELL_LENGTH = 32_767

COLUMNS = {
    "facts": (
        *("subject_id", "subject_name", "predicate", "object_id", "object_name", "value", "unit", "value_type"),
        *("valid_from", "valid_to", "score", "support", "belief", "is_contested", "qualifiers", "source_id"),
        *("document_id", "quote", "claim_ids"),
    ),
    # The stance comes before the statement, so that nobody reads a denial as an assertion.
    "claims": (
        *("claim_id", "state", "reason", "stance", "subject_id", "predicate", "object_id", "value", "unit"),
        *("value_type", "valid_from", "valid_to", "confidence", "observed_at", "ttl_days", "description", "qualifiers"),
        *("scopes", "source_id", "document_id", "revision", "span_start", "span_end", "quote", "extractor_version"),
    ),
}


def write(snapshot: Snapshot, file: TextIO, listing: str) -> None:
    rows = (row | {"value_type": spelling.value_type(row["value"])} for row in _rows(snapshot, listing))
    snapshot.notes += write_rows(file, COLUMNS[listing], rows)


def write_rows(file: TextIO, columns: Sequence[str], rows: Iterable[Row]) -> list[str]:
    """Returns notes for the user."""
    # Without the mark, Excel reads UTF-8 as the system's code page.
    file.write("\ufeff")
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(columns)
    shortened = 0
    for row in rows:
        cells = ["" if (each := row[name]) is None else cell(each) for name in columns]
        for index in [n for n, each in enumerate(cells) if type(each) is str and len(each) > CELL_LENGTH // 2]:
            # Excel counts in UTF-16.
            if len(units := str(cells[index]).encode("utf-16-le")) > 2 * CELL_LENGTH:
                cells[index] = units[: 2 * CELL_LENGTH - 2].decode("utf-16-le", "ignore") + "\u2026"
                shortened += 1
        writer.writerow(cells)
    return [f"{shortened:,} cell(s) were cut to the {CELL_LENGTH:,} characters that Excel takes."] if shortened else []


def cell(value: object) -> str | exact.Number:
    if type(value) is str and value[:1].isalnum() and value.isprintable() and ";" not in value:
        return value  # Most text. FORMULA would look at each of its characters, and match at none.
    if value is None:
        return ""
    if isinstance(value, exact.Number) and not isinstance(value, bool):
        return value
    if isinstance(value, datetime):
        return spelling.instant(value).removesuffix("T00:00:00Z")
    return FORMULA.sub("'", value) if isinstance(value, str) else cell(_text(value))


def _text(value: object) -> str:
    return ", ".join(value) if isinstance(value, list) else spelling.as_text(value)


def _rows(snapshot: Snapshot, listing: str) -> Iterator[Row]:
    if listing == "facts":
        return snapshot.rows("facts", "csv_facts")
    return (row | spelling.window(row) for row in snapshot.rows("claims", "export_claims"))
