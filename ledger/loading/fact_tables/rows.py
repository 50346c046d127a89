"""From the rows of a table of facts to their claims, and to the text that is stored for them."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from ledger import limits
from ledger.errors import InvalidInput
from ledger.formats import cell_spans, columns
from ledger.formats.tables import SecondHeader
from ledger.loading.fact_tables.statements import RowStatement, statement
from ledger.loading.fact_tables.wide_columns import Spellings
from ledger.loading.kinds import TABLE_ROWS
from ledger.loading.layouts import IGNORED, PREDICATE, Layout
from ledger.loading.record_files import RecordFile
from ledger.records.fields import Id, Tenant, checked
from ledger.records.inputs import SourcedClaim
from ledger.text import Offsets, names
from ledger.writing import claims, files, vocabularies
from ledger.writing.call import WriteCall

CITING = frozenset({"source_document_id", "source_revision", "source_span", "quote"})
ENTITIES = ("subject_id", "object_id")
DEFAULTS = {"extractor_version": "table"}
# Only the writing settles where a row stands.
UNPLACED = {"source_document_id": "the file", "quote": "the row"}
ONE_AUDIENCE = "the file is one document, whose readers see every row; give each {} a file of its own"


class RowClaim(NamedTuple):
    fields: dict[str, Any]
    statement: RowStatement
    span: Offsets  # in its row


class ReadRow(NamedTuple):
    """`before` is what parts it from the row above. `text` lacks the cells that were ignored or refused."""

    line: int
    before: str
    text: str
    claims: list[RowClaim]
    source_id: str


class Refusal(NamedTuple):
    """The last three are None where they could not be read."""

    line: int
    field: str | None
    reason: str
    source_id: str | None = None
    subject_id: str | None = None
    predicate: str | None = None


class Unfit(InvalidInput):
    """A row that keeps the whole file from being stored."""

    def __init__(self, line: int, error: InvalidInput) -> None:
        super().__init__(f"{error.reason}. Nothing was loaded", error.field)
        self.line = line


class TableReader:
    """Once `rows` has ended, `head` and `tail` are the text above and below them, and `scopes` are theirs."""

    def __init__(self, call: WriteCall, file: RecordFile) -> None:
        self._call = call
        self._file = file
        self._layout = file.layout(TABLE_ROWS)
        # A cell of a wide table is read as a row of its own, whose columns have the names of fields.
        plain = file.options.model_copy(update={"key": None, "columns": {}, "ignore_columns": ()})
        self._cell_layout = Layout(TABLE_ROWS, plain, file.typing, file.values)
        self._spellings = Spellings(vocabularies.predicate_names(call.session) if file.options.key else {})
        self.source_id = file.options.source_id or files.DEFAULT_SOURCE
        self.head = self.tail = ""
        self.scopes: list[str] | None = None
        self._has_scopes = False
        self._has_read_a_row = False

    def rows(self) -> Iterator[ReadRow | Refusal]:
        unread: Refusal | None = None
        supplied = [*DEFAULTS, *UNPLACED, *(["predicate"] if self._file.options.key else [])]
        for count, (line, row, before, text) in enumerate(self._file.quoted_rows(TABLE_ROWS, supplied)):
            if not count:
                self.head = before
            if isinstance(row, SecondHeader):
                raise Unfit(line, row)  # The other table may have scopes of its own.
            if isinstance(row, dict):
                self._check_audience(line, row)
                if self._file.options.key:
                    yield from self._wide(line, row, before, text)
                else:
                    yield self._narrow(line, row, before, text)
                continue
            error = row if isinstance(row, InvalidInput) else InvalidInput("it must be an object with a claim's fields")
            refusal = Refusal(line, error.field, error.reason)
            unread = unread or (refusal if text else None)
            self._has_scopes |= self._file.typing == "json" and bool(re.search(r"(?i)policy[ _-]?scope", text))
            yield refusal
        self.tail = self._file.tail
        if unread and self._has_scopes:
            raise Unfit(unread.line, InvalidInput(f"{unread.reason}. Its scopes cannot be told", unread.field))

    def _narrow(self, line: int, row: dict[str, Any], before: str, text: str) -> ReadRow | Refusal:
        try:
            fields, said = self._claim(self._layout.fields(row))
        except InvalidInput as error:
            return self._refusal(line, error, self._layout, row)
        if self._file.options.ignore_columns:
            text = self._file.without_cells(text, {name for name in row if self._layout.field(name) == IGNORED})
        return ReadRow(line, before, text, [RowClaim(fields, said, (0, len(text)))], said.source_id)

    def _wide(self, line: int, row: dict[str, Any], before: str, text: str) -> Iterator[ReadRow | Refusal]:
        shared: dict[str, Any] = {}
        predicates: dict[str, str] = {}
        left_out = set()
        for name, cell in row.items():
            field = self._layout.field(name) or IGNORED
            if field == IGNORED:
                left_out.add(name)
            elif not field.startswith(PREDICATE):
                shared[field] = cell
            elif not self._layout.is_empty(cell):
                predicates[name] = field.removeprefix(PREDICATE)
        made: dict[str, tuple[dict[str, Any], RowStatement]] = {}
        for name, predicate in predicates.items():
            as_row = shared | {"value": row[name]}
            try:
                as_row["predicate"] = self._spellings.predicate(predicate)
                made[name] = self._claim(self._cell_layout.fields(as_row))
            except InvalidInput as error:
                if error.field not in ("value", "predicate"):
                    refusal = self._refusal(line, error, self._cell_layout, shared)
                    yield refusal._replace(field=self._file.options.key) if error.field == "subject_id" else refusal
                    return
                left_out.add(name)
                yield self._refusal(line, error, self._cell_layout, as_row)._replace(field=name[: limits.ID_LENGTH])
        if made:
            text = self._file.without_cells(text, left_out) if left_out else text
            spans = self._file.cells(text)
            cells = [
                RowClaim(fields, said, cell_spans.content(text, spans[name])) for name, (fields, said) in made.items()
            ]
            yield ReadRow(line, before, text, cells, cells[0].statement.source_id)

    def _claim(self, fields: object) -> tuple[dict[str, Any], RowStatement]:
        if not isinstance(fields, dict):
            raise fields if isinstance(fields, InvalidInput) else InvalidInput("it has no fields")
        given = DEFAULTS | {name: self._as_shown(name, value) for name, value in fields.items() if value is not None}
        if citing := CITING.intersection(given):
            raise InvalidInput("the file's first rows cite nothing; give this row a file of its own", min(citing))
        claim = SourcedClaim.of(given | UNPLACED)
        claims.check_state(self._call, claim)
        given.pop("source_id", None)
        if claim.claim_id:
            given["claim_id"] = claim.claim_id
        return given, statement(claim.source_id or self.source_id, claims.as_row(0, claim))

    def _as_shown(self, field: str, value: Any) -> Any:
        """An accent has two encodings. Only JSON that names its own fields is taken to the letter."""
        is_wide = bool(self._file.options.key)
        if not isinstance(value, str) or (self._file.typing == "json" and not is_wide):
            return value
        if is_wide and field in ENTITIES:
            return names.as_shown(value)
        return unicodedata.normalize("NFC", value) if field in (*ENTITIES, "predicate", "value") else value

    def _refusal(self, line: int, error: InvalidInput, layout: Layout, row: Mapping[str, Any]) -> Refusal:
        """Each cell that says which fact the row is about is read alone, since the fault may lie elsewhere."""
        known: dict[str, Any] = {"source_id": self.source_id}
        for name, cell in row.items():
            if (field := layout.field(name)) in ("source_id", "subject_id", "predicate") and not self._layout.is_empty(
                cell
            ):
                known[field] = None
                if isinstance(read := layout.fields({name: cell}), dict):
                    with suppress(InvalidInput):
                        known[field] = checked(Id, field, self._as_shown(field, read.get(field)))
        return Refusal(line, error.field, error.reason, **known)

    def _check_audience(self, line: int, row: Mapping[str, Any]) -> None:
        try:
            scopes = self._scopes_of(row)
            if self._has_read_a_row and scopes != self.scopes:
                raise InvalidInput(
                    f"it differs from the first row's, and {ONE_AUDIENCE.format('scope')}", "policy_scope"
                )
        except InvalidInput as error:
            raise Unfit(line, error) from None
        self.scopes, self._has_read_a_row = scopes, True

    def _scopes_of(self, row: Mapping[str, Any]) -> list[str] | None:
        fields = {name: self._layout.field(name) for name in row}
        columns.scope_column(name for name, field in fields.items() if field in (None, PREDICATE + name))
        given = {
            field: row[name].strip() if isinstance(row[name], str) else row[name]
            for name, field in fields.items()
            if field in ("tenant_id", "policy_scope") and not self._layout.is_empty(row[name])
        }
        self._has_scopes |= "policy_scope" in fields.values()
        if "tenant_id" in given and checked(Tenant, "tenant_id", given["tenant_id"]) != self._call.caller.tenant:
            raise InvalidInput(
                f"it is not {self._call.caller.tenant!r}, and {ONE_AUDIENCE.format('tenant')}", "tenant_id"
            )
        return sorted(set(columns.scopes(given.get("policy_scope")) or ())) or None
