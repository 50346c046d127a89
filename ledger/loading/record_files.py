"""A file of records, in any of the formats."""

import re
import sys
from array import array
from collections.abc import Container, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, TextIO

from ledger import limits
from ledger.errors import InvalidInput
from ledger.formats import cell_spans, json_files, numbers, parquet, tables, text_files, workbooks
from ledger.formats.spills import NextColumn
from ledger.loading import cells
from ledger.loading.kinds import CLAIMS, DOCUMENTS, KINDS, Kind
from ledger.loading.layouts import PREDICATE, Layout
from ledger.loading.options import LoadOptions
from ledger.loading.results import at_line, at_row
from ledger.loading.values import Typing, Values
from ledger.records import exact
from ledger.records.results import Outcome, Problem
from ledger.text import Offsets
from ledger.writing.call import Numbered

# A number that no other row of the file has, the row or the InvalidInput that reading it raised, and its characters.
PlacedRow = tuple[int, object, Offsets]
# The same number and row, the text since the row above, and the row's own.
QuotedRow = tuple[int, object, str, str]
NOWHERE = (0, 0)
SAMPLE = 20  # JSON records that are looked at to find the columns
UNNAMED = "it has a value, but no name in the header"
CLAIM_NEEDS = frozenset(
    {"subject_id", "predicate", "source_document_id", "extractor_version", "source_span.start", "source_span.end"}
)


class RecordFile:
    typing: Typing = "json"
    part = ""  # What follows the file's name in that of its document, if it is not the whole file.
    tail = ""

    def __init__(self, path: Path, options: LoadOptions) -> None:
        self.path = path
        self.options = options
        self.values = Values(options, self.typing, self._has_decimal_commas)

    def layout(self, kind: Kind) -> Layout:
        return Layout(kind, self.options, self.typing, self.values)

    def columns(self, kind: Kind) -> Iterator[str]:
        """They may repeat."""
        for _, row, _ in islice(self._rows(kind), SAMPLE):
            if isinstance(row, dict):
                yield from row

    def all_columns(self, kind: Kind) -> Iterator[str]:
        """In JSON, any row may bring another."""
        yield from self.columns(kind)
        if self.typing == "json":
            yield from (name for _, row, _ in self._rows(kind) if isinstance(row, dict) for name in row)

    def rows(self, kind: Kind, given_elsewhere: Iterable[str] = ()) -> Iterator[PlacedRow]:
        """What spoils the whole file comes as one bad row."""
        try:
            if self.typing != "json" and (names := list(self.columns(kind))):
                required = [name for name, field in kind.record.model_fields.items() if field.is_required()]
                others = {"recorded_at", *given_elsewhere}
                self.layout(kind).check(names, [name for name in required if name not in others])
            yield from self._rows(kind)
        except InvalidInput as error:
            yield self._header_line, error, NOWHERE
        except OSError as error:
            yield 0, InvalidInput(f"it cannot be read: {error.strerror}"), NOWHERE

    def records(self, kind: Kind) -> Iterator[Numbered]:
        fields = self.layout(kind).fields
        return ((number, fields(row)) for number, row, _ in self.rows(kind))

    def quoted_rows(self, kind: Kind, given_elsewhere: Iterable[str]) -> Iterator[QuotedRow]:
        """The file as a document: each row's `before` and text in turn, and then `tail`."""
        position = 0
        with text_files.opened(self.path, self.options.encoding) as file:
            for number, row, (start, end) in self.rows(kind, given_elsewhere):
                if end <= position:
                    yield number, row, "", ""
                    continue
                yield number, row, file.read(start - position), file.read(min(end - start, limits.DOCUMENT_LINE_LENGTH))
                position = end
            self.tail = "" if position == sys.maxsize else file.read(limits.DOCUMENT_LENGTH)

    def cells(self, text: str) -> dict[str, Offsets]:
        """Where each column's cell stands in a row's text."""
        return dict(cell_spans.members(text))

    def without_cells(self, text: str, names: Container[str]) -> str:
        for name, (start, end) in reversed(self.cells(text).items()):
            if name in names:
                text = text[:start] + self._empty_cell + text[end:]
        return text

    def problem(self, outcome: Outcome) -> Problem:
        return at_line(self.path, outcome)

    _header_line = 0
    _empty_cell = "null"

    @cached_property
    def _layouts(self) -> list[Layout]:
        return [self.layout(kind) for kind in KINDS]

    def _is_column(self, name: str) -> bool:
        if self.options.key and tables.key(name) == tables.key(self.options.key):
            return True
        return any(layout.field(name) for layout in self._layouts)

    def _has_decimal_commas(self) -> bool:
        rows = (row for _, row, _ in self._rows(CLAIMS) if isinstance(row, dict))
        return any(
            isinstance(cell, str) and numbers.has_decimal_comma(cell.strip()) for row in rows for cell in row.values()
        )

    def _rows(self, kind: Kind) -> Iterator[PlacedRow]:
        raise NotImplementedError


class JsonLines(RecordFile):
    def quoted_rows(self, kind: Kind, given_elsewhere: Iterable[str]) -> Iterator[QuotedRow]:
        with text_files.opened(self.path, self.options.encoding) as file:
            lines = enumerate(_lines(file, kind.line_length), start=1)
            before = ""
            for number, row, _ in self.rows(kind, given_elsewhere):
                for line_number, line in lines if number else ():
                    if line_number == number:
                        text = line.rstrip("\r\n")
                        yield number, row, before, text
                        before = line[len(text) :]
                        break
                    before += line
                else:
                    yield number, row, "", ""
            self.tail = before + "".join(line for _, line in lines if line.isspace())

    def _rows(self, kind: Kind) -> Iterator[PlacedRow]:
        for line, row in json_files.read_lines(self.path, kind.line_length, self.options.encoding):
            yield line, row, NOWHERE


def _lines(file: TextIO, longest: int) -> Iterator[str]:
    """With their ends. Of one that is too long to be a row, only the start."""
    while line := file.readline(longest + 2):
        rest = line
        while rest and not rest.endswith(("\r", "\n")):
            rest = file.readline(1 << 20)
        yield line if rest is line or len(line) <= longest else line[:longest] + "\n"


class JsonArray(RecordFile):
    """Items may share a line, so they are numbered."""

    def __init__(self, path: Path, options: LoadOptions) -> None:
        super().__init__(path, options)
        self._lines = array("Q")

    def problem(self, outcome: Outcome) -> Problem:
        if not outcome.line:
            return super().problem(outcome)
        reason = f"{_counting(outcome, 'item').reason} (item {outcome.line})"
        return Problem(str(self.path), self._lines[outcome.line - 1], outcome.field, reason)

    def _rows(self, kind: Kind) -> Iterator[PlacedRow]:
        for number, (line, item, span) in enumerate(
            json_files.read_array(self.path, kind.line_length, self.options.encoding), start=1
        ):
            if number > len(self._lines):
                self._lines.append(line)
            if isinstance(item, dict) and len(item) == 1 and isinstance(inner := next(iter(item.values())), list):
                item = InvalidInput(f"it wraps {len(inner):,} items in an object; make the file that array alone")
            yield number, item, span


class Table(RecordFile):
    typing = "text"
    _empty_cell = ""

    @cached_property
    def _header(self) -> tables.Header | None:
        header = tables.header(self.path, self._is_column, self.options.encoding)
        self._header_line = header.line if header else 0
        return header

    def columns(self, kind: Kind) -> Iterator[str]:
        return filter(None, self._header.columns if self._header else [])

    def cells(self, text: str) -> dict[str, Offsets]:
        assert self._header
        return dict(zip(self._header.columns, cell_spans.delimited(text, self._header.delimiter), strict=False))

    def _has_decimal_commas(self) -> bool:
        # Spreadsheets write semicolons where the comma is the decimal mark.
        return (self._header is not None and self._header.delimiter == ";") or super()._has_decimal_commas()

    def _rows(self, kind: Kind) -> Iterator[PlacedRow]:
        if self._header is None:
            return
        layout, names = self.layout(kind), self._header.columns
        # With a cell too many, a value has run into the next column. A row of one cell is a remark below the table.
        # And with its scope cut off, a row would be open. A short wide row would give its source as a value.
        named = [name for name in names if name]
        needed = ("policy_scope", "source_id") if self.options.key else ("policy_scope",)
        vital = [*named[:2], *(name for name in named if layout.field(name) in needed)]
        unnamed = [f"column {number}" for number, name in enumerate(names, start=1) if not name]
        rows = tables.rows(
            *(self.path, self._header, vital, kind is DOCUMENTS, self._is_column, _next_columns(layout, names)),
            is_wide=bool(self.options.key),
        )
        for line, row, span in rows:
            if isinstance(row, dict) and unnamed:
                spare = {name: row.pop(name).strip() for name in unnamed}
                # Data frames number their rows in a first column with no name.
                if stray := [
                    name for name, cell in spare.items() if cell and not (name == "column 1" and cell.isdigit())
                ]:
                    row = InvalidInput(UNNAMED, stray[0])
            yield line, row, span


class TypedTable(RecordFile):
    """It has no text of its own, so as a document it is one line of JSON for each row."""

    tail = "\n"

    def quoted_rows(self, kind: Kind, given_elsewhere: Iterable[str]) -> Iterator[QuotedRow]:
        for count, (number, row, _) in enumerate(self.rows(kind, given_elsewhere)):
            given = {name: cell for name, cell in row.items() if cell is not None} if isinstance(row, dict) else {}
            yield number, row, "\n" if count else "", exact.dumps(given, ensure_ascii=False, default=str)

    def problem(self, outcome: Outcome) -> Problem:
        return at_row(self.path, _counting(outcome, "row"))

    def _rows(self, kind: Kind) -> Iterator[PlacedRow]:
        for number, row in self._numbered():
            if isinstance(row, InvalidInput) or any(value is not None for value in row.values()):
                yield number, row, NOWHERE

    def _numbered(self) -> Iterator[tuple[int, dict[str, Any] | InvalidInput]]:
        raise NotImplementedError


class Parquet(TypedTable):
    typing = "columns"

    def columns(self, kind: Kind) -> Iterator[str]:
        return iter(parquet.columns(self.path))

    def _numbered(self) -> Iterator[tuple[int, dict[str, Any] | InvalidInput]]:
        return enumerate(parquet.rows(self.path), start=1)


class Worksheet(TypedTable):
    typing = "sheet"

    def __init__(self, path: Path, options: LoadOptions, name: str) -> None:
        super().__init__(path, options)
        self.sheet_name = name
        self.part = f"#{name}"
        self._sheet = workbooks.Sheet(path, name, self._is_column)

    def columns(self, kind: Kind) -> Iterator[str]:
        header = self._sheet.header
        self._header_line = header.line if header else 0
        return filter(None, header.columns if header else [])

    def problem(self, outcome: Outcome) -> Problem:
        return replace(super().problem(outcome), file=f"{self.path}{self.part}")

    def _rows(self, kind: Kind) -> Iterator[PlacedRow]:
        named = set(self.columns(kind))
        for number, row, span in super()._rows(kind):
            if isinstance(row, dict) and (stray := [name for name in row if name not in named]):
                row = InvalidInput(UNNAMED, stray[0])
            yield number, row, span

    def _numbered(self) -> Iterator[tuple[int, dict[str, Any] | InvalidInput]]:
        return self._sheet.rows()


def _next_columns(layout: Layout, names: list[str]) -> Iterator[NextColumn]:
    """Were a required column to take the end of a number, the row would have a cell too many."""
    fields = [layout.field(name) for name in names]
    for place, (before, field) in enumerate(pairwise(fields), start=1):
        if before and before.startswith(PREDICATE):
            yield NextColumn(place, "anything")
        elif before == "value" and not CLAIM_NEEDS.intersection(fields[place:]):
            yield NextColumn(place, "numbers" if field in cells.NUMBERS else "text" if field else "anything")


def _counting(outcome: Outcome, unit: str) -> Outcome:
    """The writers call every number a line."""
    return replace(outcome, reason=re.sub(r"^line(?= \d)", unit, outcome.reason or ""))


FORMATS: dict[str, type[RecordFile]] = {
    ".jsonl": JsonLines,
    ".ndjson": JsonLines,
    ".json": JsonArray,
    ".csv": Table,
    ".tsv": Table,
    ".parquet": Parquet,
}
