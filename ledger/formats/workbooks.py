"""The sheets of a workbook, as rows of plain JSON values."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date, time, timedelta
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from ledger.errors import InvalidInput
from ledger.formats import columns, dates, tables
from ledger.records import exact

SUFFIX = ".xlsx"


class Sheet:
    """The library holds a whole sheet in memory, so it is read anew for each pass, and not kept."""

    def __init__(self, path: Path, name: str, is_wanted: Callable[[str], bool]) -> None:
        self._path = path
        self.name = name
        self._is_wanted = is_wanted

    @cached_property
    def header(self) -> tables.Header | None:
        first = islice(self._cells(), tables.HEADER_WITHIN)
        return tables.choose_header(
            [[tables.Header(number, list(map(_name, cells)), "", None) for number, cells in first]], self._is_wanted
        )

    def rows(self) -> Iterator[tuple[int, dict[str, Any] | InvalidInput]]:
        """Each row below the header, with its number in the sheet. An empty cell is None."""
        if (head := self.header) is None:
            return
        later = tables.LaterHeaders(head, self._is_wanted)
        for number, cells in self._cells():
            if number <= head.line:
                continue
            try:
                if not later.is_repeated(list(map(_name, cells))):
                    yield number, _row(head.columns, cells)
            except tables.SecondHeader as error:
                yield number, error
                return

    def _cells(self) -> Iterator[tuple[int, list[Any]]]:
        with _opened(self._path) as book:
            sheet = book.get_sheet_by_name(self.name, load_merged_cells=True)
        if sheet.start is None:
            return
        # A cell that is merged downwards shows its value in each of its rows, but stores it only in the first.
        merged: dict[int, list[tuple[int, int]]] = {}
        for (top, left), (bottom, _) in sheet.merged_cell_ranges:
            merged.setdefault(top, []).append((left, bottom))
        carried: dict[int, tuple[int, Any]] = {}
        for index, row in enumerate(sheet.iter_rows(preserve_errors=True)):
            cells = [None] * (sheet.end[1] + 1 - len(row)) + [_plain(cell) for cell in row]
            is_blank = all(cell is None for cell in cells)
            carried |= {left: (bottom, cells[left]) for left, bottom in merged.get(index, ()) if left < len(cells)}
            for column, (bottom, cell) in carried.items():
                if index <= bottom:
                    cells[column] = cell
            if not is_blank:
                yield index + 1, cells


def sheet_names(path: Path, chosen: str | None) -> list[str]:
    """The one that was chosen, or else all that are not hidden."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    with _opened(path) as book:
        sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    if chosen is None:
        return [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
    names = [each.name for each in sheets]
    if found := [name for name in names if name.casefold() == chosen.casefold()]:
        return found
    raise InvalidInput(f"it has no sheet {chosen!r}; choose with --sheet from: {', '.join(names):.500}")


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError

    try:
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            yield book
    except PasswordError:
        raise InvalidInput("it needs a password; save a copy that has none") from None
    except CalamineError as error:
        raise InvalidInput(f"it is damaged, or not a workbook ({error!s:.100}); save it again as {SUFFIX}") from None
    except OSError as error:
        raise InvalidInput(f"it cannot be read: {error.strerror}") from None


def _plain(cell: Any) -> Any:
    match cell:
        case str():
            return None if columns.is_blank(cell) else cell
        case float():
            # A workbook has only floats. One with more digits than they hold stays a float, as a sign of that.
            return int(cell) if cell.is_integer() and abs(cell) < 10**exact.FLOAT_DIGITS else cell
        case int():
            return cell
        case date() | time():
            return cell.isoformat()
        case timedelta():
            return dates.duration(cell)
    return cell.value  # What a formula that failed shows, such as #REF!.


def _name(cell: object) -> str:
    return "" if cell is None else str(cell).strip()


def _row(names: list[str], cells: list[Any]) -> dict[str, Any]:
    return {
        name or f"column {number}": cell
        for number, (name, cell) in enumerate(zip(names, cells, strict=True), start=1)
        # Data frames number their rows in a first column with no name.
        if name or not (cell is None or (number == 1 and isinstance(cell, int)))
    }
