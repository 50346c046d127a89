"""A table with merged cells, as a Markdown table that has every value under its own header."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import takewhile

FIGURE = re.compile(r"(?!(?:19|20)\d\d$)\W*\d[\d\W]*")  # a number that is not a year


@dataclass(eq=False)
class Cell:
    text: str
    is_header: bool = False
    columns: int = 1
    rows: int = 1


GridRow = list[Cell]


class Grid:
    def __init__(self, rows: list[GridRow], spend: Callable[[int], None]) -> None:
        """`spend` is told of the characters that spans add, before they are made."""
        body = [row for row in _placed(rows, spend) if any(cell.text for cell in row)]
        self.titles: list[str] = []
        if not body:
            self.header: list[str] = []
            self.rows: list[list[str]] = []
            return
        titles = list(takewhile(_is_banner, body[:-1]))
        self.titles = [row[0].text for row in titles]
        body = body[len(titles) :]
        height = _header_height(body)
        columns = zip(*body[:height], strict=True) if height else [()] * len(body[0])
        self.header = [" / ".join(cell.text for cell in dict.fromkeys(column) if cell.text) for column in columns]
        self.rows = [self._texts(row) for row in body[height:]]

    def _texts(self, row: GridRow) -> list[str]:
        """A wide cell is repeated only where it comes under another header."""
        is_banner = _is_banner(row)
        return [
            "" if n and cell is row[n - 1] and (is_banner or self.header[n] == self.header[n - 1]) else cell.text
            for n, cell in enumerate(row)
        ]

    def markdown(self) -> str:
        if not self.header:
            return ""
        # A full-width bar stands for a cell's own, which would otherwise start a column.
        lines = (
            "| " + " | ".join(text.replace("|", "\uff5c") for text in row) + " |"
            for row in (self.header, ["---"] * len(self.header), *self.rows)
        )
        return "\n".join(lines)

    def sentence(self, spend: Callable[[int], None]) -> str:
        """On one line, for a table inside another's cell."""
        spend(len(self.rows) * sum(map(len, self.header)))
        rows = (
            ", ".join(f"{name}: {text}" if name else text for name, text in zip(self.header, row, strict=True) if text)
            for row in self.rows
        )
        unused = (name for place, name in enumerate(self.header) if name and not any(row[place] for row in self.rows))
        return "; ".join([*rows, *unused])


def _placed(rows: list[GridRow], spend: Callable[[int], None]) -> list[GridRow]:
    """Rows of one length, in which a merged cell stands in each place that it covers."""
    places: list[dict[int, Cell]] = [{} for _ in rows]
    starts = set()
    for number, row in enumerate(rows):
        column = 0
        for cell in row:
            while column in places[number]:
                column += 1
            starts.add(column)
            covered = places[number : number + cell.rows]
            spend(len(covered) * cell.columns - 1)
            for each in covered:
                each.update(dict.fromkeys(range(column, column + cell.columns), cell))
            column += cell.columns
    # A span such as colspan="99" reaches over columns that do not exist.
    columns = sorted(starts)
    spend(3 * len(columns) * len(rows))
    blank = Cell("")
    placed = [[row.get(column, blank) for column in columns] for row in places]
    repeated = sum(
        len(row[0].text) if _is_banner(row) else sum(len(cell.text) for cell in row) for row in placed if row
    )
    spend(max(repeated - sum(len(cell.text) for row in rows for cell in row), 0))
    return placed


def _is_banner(row: GridRow) -> bool:
    return len(row) > 1 and all(cell is row[0] for cell in row)


def _header_height(rows: list[GridRow]) -> int:
    def is_marked(row: GridRow) -> bool:
        return all(cell.is_header or not cell.text for cell in row) and not _is_banner(row)

    first = rows[0]
    if marked := len(list(takewhile(is_marked, rows))):
        # A row with only its label filled in belongs to the body.
        while marked > 1 and not any(cell.is_header for cell in rows[marked - 1][1:]):
            marked -= 1
        return marked if marked < len(rows) else 1
    if first[0].is_header and not first[-1].is_header:
        return 0  # Each row starts with its own label.
    # Word's tables seldom mark their header. It is the first row, and those that divide its merged cells.
    height = 1
    while height < len(rows) - 1 and _divides(rows[height - 1], rows[height]):
        height += 1
    return height


def _divides(above: GridRow, row: GridRow) -> bool:
    splits = any(above[n] is above[n + 1] and row[n] is not row[n + 1] for n in range(len(row) - 1))
    shares_a_cell = any(one is other and one.text for one, other in zip(above, row, strict=True))
    return splits and (shares_a_cell or not any(FIGURE.fullmatch(cell.text) for cell in row))
