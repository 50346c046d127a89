"""A file of records, in any of the formats."""

import re
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path

from ledger import limits
from ledger.errors import InvalidInput
from ledger.formats import json_files, parquet, tables, text_files
from ledger.loading.kinds import DOCUMENTS, KINDS, Kind
from ledger.loading.layouts import Layout, Typing
from ledger.loading.options import LoadOptions
from ledger.loading.results import at_line, at_row
from ledger.records import exact
from ledger.records.results import Outcome, Problem
from ledger.text import Offsets
from ledger.writing.call import Numbered

# A number that no other row of the file has, the row or the InvalidInput that reading it raised, and its characters.
PlacedRow = tuple[int, object, Offsets]
NOWHERE = (0, 0)
SAMPLE = 20  # JSON records that are looked at to find the columns


class RecordFile:
    typing: Typing = "json"

    def __init__(self, path: Path, options: LoadOptions) -> None:
        self.path = path
        self.options = options

    def layout(self, kind: Kind) -> Layout:
        return Layout(kind, self.options, self.typing)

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
        layouts = [self.layout(kind) for kind in KINDS]
        header = tables.header(
            self.path, lambda name: any(layout.field(name) for layout in layouts), self.options.encoding
        )
        self._header_line = header.line if header else 0
        return header

    def columns(self, kind: Kind) -> Iterator[str]:
        return filter(None, self._header.columns if self._header else [])

    def _rows(self, kind: Kind) -> Iterator[PlacedRow]:
        if self._header is None:
            return
        layout, names = self.layout(kind), self._header.columns
        # With a cell too many, a value has run into the next column. A row of one cell is a remark below the table.
        # And with its scope cut off, a row would be open.
        named = [name for name in names if name]
        vital = [*named[:2], *(name for name in named if layout.field(name) == "policy_scope")]
        unnamed = [f"column {number}" for number, name in enumerate(names, start=1) if not name]
        for line, row, span in tables.rows(self.path, self._header, vital, kind is DOCUMENTS, layout.field):
            if isinstance(row, dict) and unnamed:
                cells = {name: row.pop(name).strip() for name in unnamed}
                # Data frames number their rows in a first column with no name.
                if stray := [
                    name for name, cell in cells.items() if cell and not (name == "column 1" and cell.isdigit())
                ]:
                    row = InvalidInput("it has a value, but no name in the header", stray[0])
            yield line, row, span


class Parquet(RecordFile):
    """It has no text of its own, so as a document it is one line of JSON for each row."""

    typing = "columns"

    def __init__(self, path: Path, options: LoadOptions) -> None:
        super().__init__(path, options)
        self._spans: list[Offsets] = []

    def columns(self, kind: Kind) -> Iterator[str]:
        return iter(parquet.columns(self.path))

    def text(self) -> str:
        lines: list[str] = []
        length = 0
        for row in parquet.rows(self.path):
            lines.append(exact.dumps({k: v for k, v in row.items() if v is not None}, ensure_ascii=False, default=str))
            self._spans.append((length, length + len(lines[-1])))
            if (length := length + len(lines[-1]) + 1) > limits.DOCUMENT_LENGTH:
                raise InvalidInput(
                    f"its rows are longer than the limit of {limits.DOCUMENT_LENGTH:,} characters; split it"
                )
        return "".join(f"{line}\n" for line in lines)

    def problem(self, outcome: Outcome) -> Problem:
        return at_row(self.path, _counting(outcome, "row"))

    def _rows(self, kind: Kind) -> Iterator[PlacedRow]:
        for number, row in enumerate(parquet.rows(self.path), start=1):
            if any(value is not None for value in row.values()):
                yield number, row, self._spans[number - 1] if self._spans else NOWHERE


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
