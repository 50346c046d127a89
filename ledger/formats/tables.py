"""CSV and TSV as people save them. Nothing here knows what the rows mean."""

import csv
import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Generator, Iterable, Iterator
from contextlib import closing
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TextIO

from ledger import limits
from ledger.errors import InvalidInput
from ledger.formats import text_files
from ledger.formats.spills import NextColumn, Spills
from ledger.text import Offsets

DELIMITERS = ",;\t|"
HEADER_WITHIN = 30  # rows that are not blank
# A row's first line, its cells or why it has none, its characters, and their text.
_Record = tuple[int, list[str] | InvalidInput, Offsets, str]


class Header(NamedTuple):
    line: int
    columns: list[str]
    delimiter: str
    encoding: str | None


class SecondHeader(InvalidInput):
    """Another table starts here, and under the first header its rows would say something else."""


class LaterHeaders:
    """Knows a header among the rows below the first. `is_column` knows the names that another might have."""

    def __init__(self, head: Header, is_column: Callable[[str], object]) -> None:
        self._keys = _keys(head.columns)
        self._known = set(self._keys) - {""}
        self._is_column = is_column

    def is_repeated(self, cells: list[str]) -> bool:
        """Files that were joined repeat their header. Raises SecondHeader for one with other columns."""
        if (spelt := _keys(cells)) != self._keys and _is_header(spelt, self._known, self._is_column):
            raise SecondHeader(
                "it is a header with other columns, so no row below it was read; give each table a file of its own"
            )
        return spelt == self._keys


def key(column: str) -> str:
    """What `Document ID`, `document-id` and `documentId` have in common."""
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFC", column)).casefold()


def header(path: Path, is_wanted: Callable[[str], bool], encoding: str | None = None) -> Header | None:
    """The row that names most wanted columns, below any title. Failing that, the likeliest; None if all is blank."""
    text_files.check(path, encoding)
    # The limit belongs to the whole process, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), limits.DOCUMENT_LENGTH))
    delimiters = "\t" + DELIMITERS if path.suffix.lower() == ".tsv" else DELIMITERS
    found = choose_header((_first_rows(path, encoding, delimiter) for delimiter in delimiters), is_wanted)
    if found is None and text_files.read(path, limits.DOCUMENT_LINE_LENGTH, encoding).strip(DELIMITERS + ' \r\n"'):
        raise InvalidInput("it has no header that can be read; check its quotation marks")
    return found


def _first_rows(path: Path, encoding: str | None, delimiter: str) -> Iterator[Header]:
    with closing(_records(path, encoding, delimiter)) as records:
        for line, cells, *_ in islice(records, HEADER_WITHIN):
            if not isinstance(cells, InvalidInput):
                yield Header(line, [cell.strip() for cell in cells], delimiter, encoding)


def choose_header(readings: Iterable[Iterable[Header]], is_wanted: Callable[[str], bool]) -> Header | None:
    """Each reading has the first rows of one way to split the table."""
    candidates: list[tuple[int, int, int, Header]] = []
    for first_rows in readings:
        widest = 0
        for row in first_rows:
            width = sum(map(bool, row.columns))
            wanted = len({key(name) for name in row.columns if is_wanted(name)})
            # A title is narrower than the header. A row that is not is data, even if one cell of it says "text".
            if width > widest or widest == 1 or wanted == width > 2:
                candidates.append((wanted, width, -row.line, row))
            widest = max(widest, width)
    if not candidates:
        return None
    best = max(candidates, key=lambda each: each[:3])[3]
    if not any(map(is_wanted, best.columns)):
        # Prose has commas too, so the header to show in an error is the first row that has several cells.
        return max(candidates, key=lambda each: (each[1] > 1, each[2], each[1]))[3]
    # A narrower table above it is no title, and must not be skipped as one.
    known = set(_keys(best.columns)) - {""}
    best = next(
        each
        for *_, each in candidates
        if each is best or (each.delimiter == best.delimiter and _is_header(_keys(each.columns), known, is_wanted))
    )
    for name, count in Counter(key(column) for column in best.columns if column).items():
        if count > 1:
            twice = next(column for column in best.columns if key(column) == name)
            raise InvalidInput("two columns have this name; rename one", twice[: limits.ID_LENGTH])
    return best


def rows(
    path: Path,
    head: Header,
    vital: Collection[str] = (),
    keeps_spaces: bool = False,
    is_column: Callable[[str], object] = lambda _: False,
    next_columns: Iterable[NextColumn] = (),
    is_wide: bool = False,
) -> Iterator[tuple[int, dict[str, str] | InvalidInput, Offsets]]:
    """Each row, with its first line and its characters in the file.

    Empty cells at a row's end may be missing or spare, unless one is `vital`. With `keeps_spaces`, those that start a
    cell are part of it, unless the header too has spaces after its delimiters. `is_column` knows the names that
    another header might have. `next_columns` are the columns into which an unquoted 1,400 could spill unseen.

    A short row that ends the file with no line break was cut off, unless the rows above show that its writer leaves
    cells off. If the table `is_wide`, a lost cell would end a fact, so they are not asked.
    """
    names = [name or f"column {number}" for number, name in enumerate(head.columns, start=1)]
    least = max((names.index(name) + 1 for name in vital), default=0)
    later = LaterHeaders(head, is_column)
    skips_spaces = not keeps_spaces or _is_padded(path, head)

    def below_header() -> Iterator[_Record]:
        return (each for each in _records(path, head.encoding, head.delimiter, skips_spaces) if each[0] > head.line)

    spills = Spills(
        names,
        next_columns if head.delimiter == "," else (),
        lambda: (cells for _, cells, *_ in below_header() if isinstance(cells, list) and len(cells) >= least),
    )
    width, shortest = len(_keys(head.columns)), None
    for line, cells, span, text in below_header():
        try:
            if isinstance(cells, list) and later.is_repeated(cells):
                continue
        except SecondHeader as error:
            yield line, error, (span[0], sys.maxsize)
            return
        if isinstance(cells, InvalidInput):
            yield line, cells, span
        elif head.delimiter == "\t" and _has_swallowed_rows(cells, len(names)):
            reason = 'a " at the start of a cell has joined several rows; put the cell in quotes, and write its " twice'
            yield line, InvalidInput(reason), span
        elif len(cells) < least or any(vital or cell.strip() for cell in cells[len(names) :]):
            advice = f"put a cell that holds {head.delimiter!r} or a line break in double quotes"
            yield line, InvalidInput(f"the header has {len(names)} cells and this row has {len(cells)}; {advice}"), span
        elif len(cells) < width and not text.endswith(("\r", "\n")) and (is_wide or (shortest or 0) >= width):
            reason = f"the file ends after {len(cells)} of this row's {width} cells, so it seems to be cut off"
            yield line, InvalidInput(f"{reason}. If it is whole, end the row with a line break"), span
        elif spill := spills.find(cells, text):
            yield line, spill, span
        else:
            shortest = min(len(cells), shortest or width)
            yield line, dict.fromkeys(names, "") | dict(zip(names, cells, strict=False)), span


def _keys(cells: list[str]) -> list[str]:
    """A row as a header, without the byte-order mark of a joined file or the empty cells at its end."""
    keys = [_cached_key(cell[: limits.ID_LENGTH].lstrip("\ufeff")) for cell in cells]
    while keys and not keys[-1]:
        keys.pop()
    return keys


_cached_key = lru_cache(maxsize=4096)(key)


def _is_header(keys: list[str], known: set[str], is_column: Callable[[str], object]) -> bool:
    """Whether a row names too many of the `known` columns to be data or a title."""
    shared = len(known.intersection(keys))
    return shared > 2 or (shared == 2 and all(name in known or is_column(name) for name in keys if name))


def _has_swallowed_rows(cells: list[str], width: int) -> bool:
    """Most programs quote nothing in TSV. So lines that are each a whole row are not one row with a quoted cell."""
    lines = re.split(r"\r\n?|\n", "\t".join(cells))
    tabs = [line.count("\t") for line in lines if line]
    return width > 1 and len(tabs) > 1 and set(tabs) == {width - 1}


def _is_padded(path: Path, head: Header) -> bool:
    with text_files.opened(path, head.encoding) as file:
        return f"{head.delimiter} " in next(islice(file, head.line - 1, None), "")


def _records(
    path: Path, encoding: str | None, delimiter: str, skips_spaces: bool = True
) -> Generator[_Record, None, None]:
    position = end = 0
    taken: list[str] = []

    def lines(file: TextIO) -> Iterator[str]:
        nonlocal position, end
        while text := file.readline(limits.DOCUMENT_LINE_LENGTH):
            end = position + len(text.rstrip("\r\n"))
            position += len(text)
            taken.append(text)
            yield text

    with text_files.opened(path, encoding) as file:
        reader = csv.reader(lines(file), delimiter=delimiter, strict=True, skipinitialspace=skips_spaces)
        while True:
            line, start = reader.line_num + 1, position
            taken.clear()
            try:
                cells = next(reader, None)
            except csv.Error as error:
                too_long = "field limit" in str(error)
                reason = (
                    f"a cell is longer than the limit of {limits.DOCUMENT_LENGTH:,} characters"
                    if too_long
                    else 'a quoted cell is not closed properly; inside one, write each " twice'
                )
                if too_long or reader.line_num > line:
                    # There is no telling where the next row starts.
                    yield line, InvalidInput(f"{reason}. The rest of the file was not read"), (start, sys.maxsize), ""
                    return
                yield line, InvalidInput(reason), (start, end), ""
            else:
                if cells is None:
                    return
                if any(cell.strip() for cell in cells):
                    yield line, cells, (start, end), "".join(taken)
