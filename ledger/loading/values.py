"""Reading the value of a claim, by the type that its row, its predicate or the options give it."""

from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import cache
from typing import Literal, get_args

from ledger.errors import InvalidInput
from ledger.formats import numbers
from ledger.loading import cells
from ledger.loading.options import LoadOptions
from ledger.records import exact
from ledger.records.vocabulary import ValueType

# How a format holds its values: all as text, in cells that people type into, in typed columns, or as JSON.
Typing = Literal["text", "sheet", "columns", "json"]


class Values:
    """For one file. `declared` has the `value_type` of each predicate and alias that has one."""

    def __init__(self, options: LoadOptions, typing: Typing, has_decimal_commas: Callable[[], bool]) -> None:
        self._options = options
        self._typing = typing
        self._has_decimal_commas = cache(has_decimal_commas)
        self.declared: Mapping[str, ValueType] = {}
        self.note: str | None = None

    def read(self, cell: object, predicate: object, stated: object = None) -> object:
        """The cell is not blank. `stated` is the row's own `value_type`."""
        stated = stated.strip().lower() if isinstance(stated, str) else stated
        if stated not in (None, *get_args(ValueType)):
            raise InvalidInput(f"it must be text, number, boolean or date, not {stated!r:.40}", "value_type")
        name = str(predicate).strip()
        if stated is not None or (declared := self.declared.get(name)) is None:
            return self._undeclared(cell, stated or self._options.value_type)
        try:
            return self._declared(cell, declared)
        except InvalidInput as error:
            raise InvalidInput(f"{error.reason} (the value_type of {name} is {declared})", error.field) from None

    def _undeclared(self, cell: object, value_type: object) -> object:
        if not isinstance(cell, str):
            return cell
        if self._typing in ("text", "sheet"):
            cell = cell.strip()
            if value_type != "text":
                cells.check("value", cell, value_type)
        if value_type is None and self._typing != "text":
            return cell
        return cells.value(cell, value_type, self._options.decimal, self._options.dates)

    def _declared(self, cell: object, value_type: ValueType) -> object:
        decimal = self._options.decimal
        if isinstance(cell, str):
            is_typed_in = self._typing in ("text", "sheet")
            text = cell.strip() if is_typed_in or value_type != "text" else cell
            if is_typed_in and not self._options.value_type == value_type == "text":
                # Even as text: a column of codes has its gaps marked like any other.
                cells.check("value", text, value_type)
            is_grouped = value_type == "number" and not decimal and numbers.is_thousands_or_decimal_comma(text)
            if is_grouped and not self._has_decimal_commas():
                decimal = "point"
                self.note = self.note or (
                    f"the comma in numbers such as {text} was taken to separate thousands. If it is the decimal mark, "
                    "load the file again with --decimal comma."
                )
        elif isinstance(cell, int | float | Decimal):
            if value_type == ("boolean" if isinstance(cell, bool) else "number"):
                return cell
            text = _spelt(cell)
        else:
            return cell  # The record will refuse it.
        return cells.value(text, value_type, decimal, self._options.dates)


def _spelt(cell: exact.Number) -> str:
    """A code, a year or a flag that its file holds as a number."""
    if isinstance(cell, float):
        if not abs(cell) < 10**exact.FLOAT_DIGITS:
            raise InvalidInput(f"{cell} may have lost digits as a number; save the column as text", "value")
        return str(int(cell)) if cell.is_integer() else repr(cell)
    return str(cell).lower()
