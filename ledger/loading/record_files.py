"""A file of records, in any of the formats."""

import re
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

from ledger import limits
from ledger.errors import InvalidInput
from ledger.formats import json_files, numbers, parquet, tables, text_files, workbooks
from ledger.formats.spills import NextColumn
from ledger.loading import cells
from ledger.loading.kinds import CLAIMS, DOCUMENTS, KINDS, Kind
from ledger.loading.layouts import Layout
from ledger.loading.options import LoadOptions
from ledger.loading.results import at_line, at_row
from ledger.loading.values import Typing, Values
from ledger.records import exact
from ledger.records.results import Outcome, Problem
from ledger.text import Offsets
from ledger.writing.call import Numbered

# A number that no other row of the file has, the row or the InvalidInput that reading it raised, and its characters.
PlacedRow = tuple[int, object, Offsets]
NOWHERE = (0, 0)
SAMPLE = 20  # JSON records that are looked at to find the columns
UNNAMED = "it has a value, but no name in the header"
CLAIM_NEEDS = frozenset(
    {"subject_id", "predicate", "source_document_id", "extractor_version", "source_span.start", "source_span.end"}
)


class RecordFile:
    typing: Typing = "json"
    part = ""  # What follows the file's name in that of its document, if it is not the whole file.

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

    def text(self) -> str:
        """The file as a document. The spans that `rows` gives after this are in it."""
        return text_files.read(self.path, limits.DOCUMENT_LENGTH, self.options.encoding)

    def problem(self, outcome: Outcome) -> Problem:
        return at_line(self.path, outcome)

    _header_line = 0

    @cached_property
    def _layouts(self) -> list[Layout]:
        return [self.layout(kind) for kind in KINDS]

    def _is_column(self, name: str) -> bool:
        return any(layout.field(name) for layout in self._layouts)

    def _has_decimal_commas(self) -> bool:
        rows = (row for _, row, _ in self._rows(CLAIMS) if isinstance(row, dict))
        return any(
            isinstance(cell, str) and numbers.has_decimal_comma(cell.strip()) for row in rows for cell in row.values()
        )

    def _rows(self, kind: Kind) -> Iterator[PlacedRow]:
        raise NotImplementedError


class JsonLines(RecordFile):
    def __init__(self, path: Path, options: LoadOptions) -> None:
        super().__init__(path, options)
        self._spans: list[Offsets] = []

    def text(self) -> str:
        text = super().text()
        self._spans = [line.span(1) for line in re.finditer(r"([^\r\n]*)(?:\r\n?|\n|\Z)", text)]
        return text

    def _rows(self, kind: Kind) -> Iterator[PlacedRow]:
        for line, row in json_files.read_lines(self.path, kind.line_length, self.options.encoding):
            yield line, row, self._spans[line - 1] if self._spans else NOWHERE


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

    @cached_property
    def _header(self) -> tables.Header | None:
        header = tables.header(self.path, self._is_column, self.options.encoding)
        self._header_line = header.line if header else 0
        return header

    def columns(self, kind: Kind) -> Iterator[str]:
        return filter(None, self._header.columns if self._header else [])

    def _has_decimal_commas(self) -> bool:
        # Spreadsheets write semicolons where the comma is the decimal mark.
        return (self._header is not None and self._header.delimiter == ";") or super()._has_decimal_commas()

    def _rows(self, kind: Kind) -> Iterator[PlacedRow]:
        if self._header is None:
            return
        layout, names = self.layout(kind), self._header.columns
        # With a cell too many, a value has run into the next column. A row of one cell is a remark below the table.
        # And with its scope cut off, a row would be open.
        named = [name for name in names if name]
        vital = [*named[:2], *(name for name in named if layout.field(name) == "policy_scope")]
        unnamed = [f"column {number}" for number, name in enumerate(names, start=1) if not name]
        rows = tables.rows(
            self.path, self._header, vital, kind is DOCUMENTS, layout.field, _next_columns(layout, names)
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

    def __init__(self, path: Path, options: LoadOptions) -> None:
        super().__init__(path, options)
        self._spans: dict[int, Offsets] = {}

    def text(self) -> str:
        lines: list[str] = []
        length = 0
        for number, row in self._numbered():
            given = {k: v for k, v in row.items() if v is not None} if isinstance(row, dict) else {}
            lines.append(exact.dumps(given, ensure_ascii=False, default=str))
            self._spans[number] = (length, length + len(lines[-1]))
            if (length := length + len(lines[-1]) + 1) > limits.DOCUMENT_LENGTH:
                raise InvalidInput(
                    f"its rows are longer than the limit of {limits.DOCUMENT_LENGTH:,} characters; split it"
                )
        return "".join(f"{line}\n" for line in lines)

    def problem(self, outcome: Outcome) -> Problem:
        return at_row(self.path, _counting(outcome, "row"))

    def _rows(self, kind: Kind) -> Iterator[PlacedRow]:
        for number, row in self._numbered():
            if isinstance(row, InvalidInput) or any(value is not None for value in row.values()):
                yield number, row, self._spans.get(number, NOWHERE)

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
        if before == "value" and not CLAIM_NEEDS.intersection(fields[place:]):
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
