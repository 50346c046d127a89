"""Finding the rows that add the others up. Total is also a company, so its name alone does not make a row one."""

import pickle
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import groupby
from math import isclose
from typing import NamedTuple

from ledger.loading.fact_tables import scratch as scratch_file

TOTAL = r"(?:grand |sub[ -]?)?total[est]?|totaal|sum(?:me|ma)?|gesamt|razem|итого|合計|合计|总计"
ALONE = re.compile(rf"\W*(?:{TOTAL}|average|mean|median)\W*", re.IGNORECASE)
# As in "Europe Total" or "Total (12 firms)".
IN_A_LABEL = re.compile(rf"\b(?:{TOTAL})\b", re.IGNORECASE)
LETTER = re.compile(r"[^\W\d_]")
UNSURE = (
    "{!r:.60} looks like a summary of the table, but is not the sum of its rows. Delete the row or, if it is a subject "
    "like the others, move it between two of them"
)


class _Sum(NamedTuple):
    amount: float = 0
    terms: int = 0


class _Row(NamedTuple):
    """`sums` are those that it may give, each with a sum for every predicate."""

    line: int
    label: str
    numbers: dict[str, float]
    has_words: bool
    sums: Sequence[Mapping[str, _Sum]]


def leave_out(scratch: sqlite3.Connection, key: str | None) -> list[int]:
    """Returns their lines. A row at either end of a wide table that only looks like one is refused."""
    subjects = scratch.execute("select subject_id from cells")
    if not any(_is_label(subject_id) for (subject_id,) in subjects):
        return []
    rows, plain_lines = _labelled_rows(scratch)
    left_out = []
    for row in rows:
        if _adds_up(row):
            scratch_file.remove(scratch, row.line)
            left_out.append(row.line)
        elif key and ALONE.fullmatch(row.label) and not row.has_words and plain_lines and row.line not in plain_lines:
            scratch_file.refuse(scratch, row.line, key, UNSURE.format(row.label))
    return left_out


def _is_label(subject_id: str) -> bool:
    return bool(IN_A_LABEL.search(subject_id) or ALONE.fullmatch(subject_id))


def _labelled_rows(scratch: sqlite3.Connection) -> tuple[list[_Row], range]:
    """Also the lines from the first other row to the last."""
    rows, first, last = [], 0, -1
    whole: defaultdict[str, _Sum] = defaultdict(_Sum)
    section: defaultdict[str, _Sum] = defaultdict(_Sum)
    for line, subject_id, values in _rows(scratch):
        numbers = {
            predicate: float(Decimal(value))
            for predicate, value in values.items()
            if isinstance(value, int | float | Decimal) and not isinstance(value, bool)
        }
        if _is_label(subject_id):
            has_words = any(isinstance(value, str) and LETTER.search(value) for value in values.values())
            so_far = [{each: sums[each] for each in numbers} for sums in (section, whole)]
            row = _Row(line, subject_id, numbers, has_words, so_far)
            is_subtotal = _adds_up(row)
            # The sum of the whole table is still to be finished, since its row may stand at the top.
            rows.append(row._replace(sums=[*row.sums, whole]))
            if is_subtotal:
                section.update(dict.fromkeys(numbers, _Sum()))
            if is_subtotal or (ALONE.fullmatch(subject_id) and not has_words):
                continue
        first, last = first or line, line
        for sums in (whole, section):
            for predicate, number in numbers.items():
                sums[predicate] = _Sum(sums[predicate].amount + number, sums[predicate].terms + bool(number))
    return rows, range(first, last + 1)


def _rows(scratch: sqlite3.Connection) -> Iterator[tuple[int, str, dict[str, object]]]:
    """Each row's line and subject, and its value or object for each predicate."""
    cells = scratch.execute("select line, subject_id, predicate, fields from cells order by no")
    for (line, subject_id), group in groupby(cells, key=lambda cell: cell[:2]):
        said = {predicate: pickle.loads(fields) for *_, predicate, fields in group}
        yield line, subject_id, {name: each.get("value", each.get("object_id")) for name, each in said.items()}


def _adds_up(row: _Row) -> bool:
    """A plain total may have averages in some columns. Any other row must give the sum in them all."""
    is_alone = ALONE.fullmatch(row.label)
    if not row.numbers or (row.has_words and not is_alone):
        return False
    enough = any if is_alone and not row.has_words else all
    return any(
        enough(sums[name].terms > 1 and isclose(sums[name].amount, number) for name, number in row.numbers.items())
        for sums in row.sums
    )
