"""Finding an unquoted 1,400 that a comma has split between two columns, in a row that still has no cell too many."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Literal, NamedTuple

from ledger.errors import InvalidInput

HEAD = re.compile(r"\s*-?[$\u00a3\u20ac]?[1-9]\d{0,2}", re.ASCII)
TAIL = re.compile(r"\d{3}(?:\.\d+)?", re.ASCII)
NUMBER = re.compile(r"-?\d+(?:\.\d+)?", re.ASCII)
# A program that writes the empty cells too would give a split number a cell too many. So beyond what a person
# might type, full rows such as 34,170 are an age and a height.
PAIRS_TYPED_BY_HAND = 20


class NextColumn(NamedTuple):
    """An optional column that follows one of values: its place, and what it is meant to hold."""

    place: int
    holds: Literal["text", "numbers", "anything"]


class Spills:
    """5,365 may also be a value and its ttl_days. So the other rows are asked, once, when such a pair is met."""

    def __init__(
        self, names: list[str], next_columns: Iterable[NextColumn], all_rows: Callable[[], Iterable[list[str]]]
    ) -> None:
        self._names = names
        self._next_columns = list(next_columns)
        self._all_rows = all_rows
        self._is_open = cache(self._is_open_to_spills)

    def find(self, cells: list[str], text: str) -> InvalidInput | None:
        """`text` is the row as it stands in the file, where a quotation mark or a space keeps two cells apart."""
        for each in self._next_columns:
            if (number := _joined(cells, each.place)) and number in text and self._is_open(each):
                (head, tail), column = number.split(","), self._names[each.place]
                return InvalidInput(
                    f"{number} has no quotes, so its comma would put {tail} in the column {column:.80}. "
                    f'Write "{number}" if it is one number, or {head},"{tail}" if they are two cells',
                    self._names[each.place - 1],
                )
        return None

    def _is_open_to_spills(self, column: NextColumn) -> bool:
        has_numbers = has_others = False
        pairs = 0
        for cells in self._all_rows():
            if len(cells) <= column.place:
                return True  # Its writer leaves cells off, so a row's length shows nothing.
            if _joined(cells, column.place):
                pairs += 1
            else:
                is_number = bool(NUMBER.fullmatch(cells[column.place].strip()))
                has_numbers, has_others = has_numbers or is_number, has_others or not is_number
        return (
            not has_numbers
            and {"text": True, "numbers": False, "anything": has_others and pairs <= PAIRS_TYPED_BY_HAND}[column.holds]
        )


def _joined(cells: list[str], place: int) -> str | None:
    if place < len(cells) and TAIL.fullmatch(cells[place].rstrip()) and HEAD.fullmatch(cells[place - 1]):
        return f"{cells[place - 1].lstrip()},{cells[place].rstrip()}"
    return None
