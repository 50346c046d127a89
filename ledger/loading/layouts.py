"""From the columns of a file to the fields of its records."""

import difflib
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from ledger import limits
from ledger.errors import InvalidInput
from ledger.formats import columns, dates
from ledger.formats.tables import key
from ledger.loading import cells
from ledger.loading.kinds import CLAIMS, TABLE_ROWS, Kind
from ledger.loading.options import LoadOptions
from ledger.loading.values import Typing, Values

CLAIM_COLUMNS = {
    "subject": "subject_id",
    "relation": "predicate",
    "object": "object_id",
    "document_id": "source_document_id",
    "span_start": "source_span.start",
    "span_end": "source_span.end",
    "source_span_start": "source_span.start",
    "source_span_end": "source_span.end",
    "value_type": "value_type",
}
# A column such as qualifiers.district holds one key of these.
OBJECTS = ("qualifiers", "metadata", "identifiers", "source_span", "payload")
# In a wide table only these columns keep their meaning, since a name such as state or unit is likely to be a predicate.
ABOUT_A_WIDE_ROW = ("source_id", "valid_from", "valid_to", "observed_at", "confidence", "policy_scope", "tenant_id")
PREDICATE = "predicate:"  # comes before the name of one, in place of a field
IGNORED = ""
MOST_COLUMNS = 1000


class Layout:
    def __init__(self, kind: Kind, options: LoadOptions, typing: Typing, values: Values) -> None:
        self._values = values
        self._options = options
        self._typing = typing
        self._fields = frozenset(kind.record.model_fields)
        self._times = tuple(cells.TIMES & self._fields)
        spellings = {name: name for name in self._fields} | (CLAIM_COLUMNS if kind in (CLAIMS, TABLE_ROWS) else {})
        if kind is TABLE_ROWS:
            spellings["source"] = "source_id"
        self._key = key(options.key) if options.key and kind is TABLE_ROWS else None
        self._spellings = {key(name): field for name, field in spellings.items()}
        self._renamed = {key(name): field for name, field in options.columns.items()}
        self._ignored = set(map(key, options.ignore_columns))
        self._is_plain = typing == "json" and not (self._renamed or self._ignored or options.value_type or options.null)
        self.field = lru_cache(MOST_COLUMNS)(self._field)

    def _field(self, column: str) -> str | None:
        """None if the column is unknown."""
        if key(column) in self._ignored:
            return IGNORED
        if key(column) == self._key:
            return "subject_id"
        field = self._named(name := self._renamed.get(key(column), column))
        if self._key is None or field in ABOUT_A_WIDE_ROW:
            return field
        is_renamed = key(column) in self._renamed
        return field if is_renamed and field and field.partition(".")[0] == name.partition(".")[0] else PREDICATE + name

    def _named(self, name: str) -> str | None:
        parent, _, inner = name.partition(".")
        if (field := self._spellings.get(key(parent))) not in OBJECTS or not inner:
            return self._spellings.get(key(name))
        return f"{field}.{key(inner) if field == 'source_span' else inner}"

    def check(self, names: Iterable[str], required: Iterable[str]) -> None:
        """So that a wrong header is one error, and not one for each row."""
        found: dict[str, str] = {}
        for name in names:
            if (field := self.field(name)) is None:
                raise self._unknown(name)
            if field and (other := found.setdefault(field, name)) != name:
                raise InvalidInput(f"both it and {other!r:.80} give {field}; keep one", name[: limits.ID_LENGTH])
        if self._key and "subject_id" not in found:
            raise InvalidInput("there is no such column; check --key", self._options.key)
        for field in required:
            if not any(each.partition(".")[0] == field for each in found):
                raise InvalidInput(f"there is no such column; add it, or give --column NAME={field}", field)

    def _unknown(self, name: str) -> InvalidInput:
        shown = name[: limits.ID_LENGTH]
        meant = self._renamed.get(key(name), name)
        if near := difflib.get_close_matches(key(meant)[:100], self._spellings, n=1, cutoff=0.75):
            return InvalidInput(f"no such field; did you mean {self._spellings[near[0]]}?", shown)
        kept = next((f", {each}.NAME included," for each in OBJECTS if each in self._fields), "")
        return InvalidInput(f"no such field; give --column NAME=FIELD{kept} or --ignore-column NAME", shown)

    def fields(self, row: object) -> object:
        """A record's fields, or the InvalidInput that says why the row has none."""
        if not isinstance(row, dict) or len(row) > MOST_COLUMNS:
            return row
        try:
            is_plain = self._is_plain and not self._values.declared and row.keys() <= self._fields
            fields = row if is_plain else self._convert(row)
            for name in self._times:
                if time := fields.get(name):
                    fields[name] = dates.read(time, name, self._options.dates)
        except InvalidInput as error:
            return error
        return fields

    def _convert(self, row: Mapping[str, Any]) -> dict[str, Any]:
        given = self._by_field(row)
        value_type = given.pop("value_type", None)
        fields: dict[str, Any] = {}
        for field, cell in given.items():
            if field == "value":
                fields[field] = self._values.read(cell, given.get("predicate"), value_type)
                continue
            if self._typing in ("text", "sheet"):
                cells.check(field, cell)
            fields[field] = self._cell(field, cell)
        for field in [each for each in fields if "." in each and self.field(each)]:
            parent, _, inner = field.partition(".")
            if not isinstance(holder := fields.setdefault(parent, {}), dict) or inner in holder:
                raise InvalidInput(f"{parent} gives it too; keep one", field[: limits.ID_LENGTH])
            holder[inner] = fields.pop(field)
        return fields

    def _by_field(self, row: Mapping[str, Any]) -> dict[str, Any]:
        """An unknown column keeps its name, for the record to refuse."""
        given: dict[str, Any] = {}
        for name, cell in row.items():
            field = self.field(name)
            if field is None:
                given[name] = cell
            elif field and not self._is_left_out(cell):
                if field in given:
                    raise InvalidInput("it is given twice; keep one", field[: limits.ID_LENGTH])
                given[field] = cell
        return given

    def is_empty(self, cell: object) -> bool:
        return columns.is_blank(cell) or (isinstance(cell, str) and cell.strip() in self._options.null)

    def _is_left_out(self, cell: object) -> bool:
        # In JSON, a blank text is a mistake for the record to report.
        return self.is_empty(cell) and not (self._typing == "json" and isinstance(cell, str) and not cell.strip())

    def _cell(self, field: str, cell: object) -> object:
        if self._typing == "json":
            return cell
        if isinstance(cell, float) and cell.is_integer() and (field.endswith("_id") or field in cells.TIMES):
            return int(cell)  # Data frames make floats of a column of whole numbers that has a gap.
        return cells.read(field, cell, self._options) if isinstance(cell, str) else cell
