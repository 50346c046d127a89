"""A table of facts with no documents behind it. The file is the document, and each row its own span."""

import hashlib
import re
from collections.abc import Container, Hashable, Iterator, Mapping
from typing import Any

from ledger.db.database import Transaction
from ledger.errors import InvalidInput
from ledger.formats import columns
from ledger.formats.tables import SecondHeader
from ledger.loading.kinds import CLAIMS
from ledger.loading.record_files import NOWHERE, RecordFile
from ledger.loading.reloading import Guard, WouldEndFacts
from ledger.loading.results import LoadReport
from ledger.records import exact
from ledger.records.fields import Tenant, checked
from ledger.records.inputs import Document, LoadedClaim
from ledger.records.results import Outcome
from ledger.text import Offsets
from ledger.writing import claims, documents, files, restoring
from ledger.writing.call import Numbered, WriteCall, raise_if_refused, refused

CITING = frozenset({"source_document_id", "source_revision", "source_span", "quote"})
SUPPLIED = ("source_document_id", "extractor_version")
EXTRACTOR = "table"
CHANGED = "its row was changed"
ONE_AUDIENCE = "the file is one document, whose readers see every row; give each {} a file of its own"

STORED = "select c.* from ledger_data.present() r, ledger_data.stored_claims(r, %s) c"
RETRACTED_FOR = "select c.* from ledger_data.present() r, ledger_data.claims_retracted_for(r, %s) c"
STILL_HELD = "select c.* from ledger_data.present() r, ledger_data.claims_still_quoted(r, %s, %s, %s::text[]) c"


def is_one(file: RecordFile) -> bool:
    """Whether its claims cite nothing."""
    layout, has_columns = file.layout(CLAIMS), False
    try:
        for name in file.columns(CLAIMS):
            field = layout.field(name) or ""
            if field.partition(".")[0] in CITING:
                return False
            has_columns = has_columns or bool(field)
    except (InvalidInput, OSError):
        return False  # Reading its rows will say why.
    return has_columns


def load(call: WriteCall, file: RecordFile, report: LoadReport) -> Iterator[Outcome]:
    name = file.path.name + file.part
    try:
        table = _Table(call, file)
        if not table.has_a_good_row():
            # Stored, it would outdate all that earlier loads said.
            yield from table.refusals()
            report.note(f"{name} has no row that can be loaded, so it was not stored.")
            return
        document = table.document()
        writing = _Writing(table, document)
        guard = Guard(call.session, document, table.row_texts)
        if guard.is_needed:
            guard.check(table.refusals())
            yield from guard.write(call, writing.run)
        else:
            yield from writing.run(call)
    except InvalidInput as error:
        yield refused(error.line if isinstance(error, _Unfit) else 0, None, error)
        return
    except WouldEndFacts as stop:
        yield from stop.refusals
        report.note(
            f"{name} was not stored, and its earlier facts stand: {guard.rows_gone:,} earlier row(s) are not in it as "
            "they were, and a refused row may be one of them. Mend or delete the refused rows, and load it again."
        )
        return
    if writing.is_new_text:
        report.note(f"{name} cites no documents, so it is stored as the document {document.document_id}.")
        if file.options.ignore_columns:
            report.note(f"{name}: ignored columns are still in its text and quotes. Delete any that are private.")
    unread = "\n".join(table.row_texts(writing.refused_lines)) if writing.refused_lines else ""
    if count := _retract_changed(call, document, writing.left_over, unread):
        report.note(f"{name}: {count:,} earlier claim(s) were retracted, since their rows now say otherwise.")


class _Writing:
    """Stores a table's text and its rows' claims."""

    def __init__(self, table: "_Table", document: Document) -> None:
        self._table = table
        self._document = document
        self.is_new_text = False
        self.refused_lines: set[int] = set()
        self.left_over: set[str] = set()

    def run(self, call: WriteCall) -> Iterator[Outcome]:
        document_id = self._document.document_id
        with call.session.transaction() as transaction:
            earlier = _EarlierClaims(transaction, document_id)
        self.is_new_text = raise_if_refused(next(documents.add(call, [(0, self._document)]))).status == "created"
        self.refused_lines, self.left_over = set(), earlier.left_over
        present: list[tuple[int, str]] = []

        def new_claims() -> Iterator[Numbered]:
            for line, claim, (start, end) in self._table.rows():
                if isinstance(claim, InvalidInput):
                    yield line, claim
                    continue
                claim_id, is_new = earlier.place(claim, self._table.text[start:end])
                if is_new:
                    yield line, claim.model_copy(update={"claim_id": claim_id, "source_document_id": document_id})
                else:
                    present.append((line, claim_id))

        for outcome in restoring.append_claims(call, new_claims()):
            if outcome.status == "refused":
                self.refused_lines.add(outcome.line)
            yield outcome
        yield from (Outcome(line, claim_id, "present") for line, claim_id in present)


class _Unfit(InvalidInput):
    """A row that keeps the whole file from being stored."""

    def __init__(self, line: int, error: InvalidInput) -> None:
        super().__init__(f"{error.reason}. Nothing was loaded", error.field)
        self.line = line


class _Table:
    def __init__(self, call: WriteCall, file: RecordFile) -> None:
        self._call = call
        self._file = file
        self._layout = file.layout(CLAIMS)
        try:
            self.text = file.text()
        except OSError as error:
            raise InvalidInput(f"it cannot be read: {error.strerror}") from None
        self._revision = documents.revision_of(self.text.encode(errors="replace").decode())

    def rows(self) -> Iterator[tuple[int, LoadedClaim | InvalidInput, Offsets]]:
        for line, row, span in self._file.rows(CLAIMS, SUPPLIED):
            try:
                yield line, self._claim(self._layout.fields(row), span), span
            except InvalidInput as error:
                yield line, error, span

    def _claim(self, fields: object, span: Offsets) -> LoadedClaim:
        if isinstance(fields, InvalidInput):
            raise fields
        if isinstance(fields, dict):
            fields = {name: value for name, value in fields.items() if value is not None}
            if citing := CITING.intersection(fields):
                raise InvalidInput("the file's first rows cite nothing; give this row a file of its own", min(citing))
            cited = {"source_revision": self._revision, "source_span": {"start": span[0], "end": span[1]}}
            fields = {"extractor_version": EXTRACTOR, "source_document_id": "the file", **fields, **cited}
        claim = LoadedClaim.of(fields)
        claims.check_state(self._call, claim)
        return claim

    def refusals(self) -> list[Outcome]:
        return [refused(line, None, row) for line, row, _ in self.rows() if isinstance(row, InvalidInput)]

    def row_texts(self, lines: Container[int] | None = None) -> Iterator[str]:
        """Of all the rows, or of those at these lines."""
        for line, _, (start, end) in self._file.rows(CLAIMS, SUPPLIED):
            if lines is None or line in lines:
                yield self.text[start:end]

    def has_a_good_row(self) -> bool:
        return any(isinstance(row, LoadedClaim) for _, row, _ in self.rows())

    def document(self) -> Document:
        options = self._file.options
        real = self._file.path.resolve()
        return Document(
            document_id=files.fitted_id(options.document_id or real.as_posix() + self._file.part),
            source_id=options.source_id or files.DEFAULT_SOURCE,
            text=self.text,
            title=self._file.path.name + self._file.part,
            uri=real.as_uri(),
            published_at=options.published_at,
            policy_scope=self._scopes(),
        )

    def _scopes(self) -> list[str] | None:
        """Even a refused row is in the document's text, so all must be for the same readers."""
        first: tuple[int, list[str] | None] | None = None
        unread: list[tuple[int, InvalidInput]] = []
        for line, row, span in self._file.rows(CLAIMS, SUPPLIED):
            try:
                if isinstance(row, dict):
                    scopes = self._scopes_of(row)
                    first = first or (line, scopes)
                    if scopes != first[1]:
                        raise InvalidInput(
                            f"it differs from the first row's, and {ONE_AUDIENCE.format('scope')}", "policy_scope"
                        )
                elif isinstance(row, SecondHeader):
                    raise row  # The other table may have scopes of its own.
                elif isinstance(row, InvalidInput) and span != NOWHERE and not unread:
                    unread.append((line, row))
            except InvalidInput as error:
                raise _Unfit(line, error) from None
        if unread and self._has_scopes():
            line, fault = unread[0]
            raise _Unfit(line, InvalidInput(f"{fault.reason}. Its scopes cannot be told", fault.field))
        return first[1] if first else None

    def _has_scopes(self) -> bool:
        if self._file.typing == "json":
            return bool(re.search(r"(?i)policy[ _-]?scope", self.text))
        return any(self._layout.field(name) == "policy_scope" for name in self._file.columns(CLAIMS))

    def _scopes_of(self, row: Mapping[str, Any]) -> list[str] | None:
        columns.scope_column(name for name in row if self._layout.field(name) is None)
        given = {
            self._layout.field(name): cell.strip() if isinstance(cell, str) else cell
            for name, cell in row.items()
            if not columns.is_blank(cell) and cell != self._file.options.null
        }
        if "tenant_id" in given and checked(Tenant, "tenant_id", given["tenant_id"]) != self._call.caller.tenant:
            raise InvalidInput(
                f"it is not {self._call.caller.tenant!r}, and {ONE_AUDIENCE.format('tenant')}", "tenant_id"
            )
        return sorted(set(columns.scopes(given.get("policy_scope")) or ())) or None


class _EarlierClaims:
    """The claims of earlier loads of a table. A row that is unchanged keeps its claim, wherever it has moved."""

    def __init__(self, transaction: Transaction, document_id: str) -> None:
        self._document_id = document_id
        self._quotes: dict[str, int] = {}
        self._changed = set(transaction.column(RETRACTED_FOR, CHANGED))
        self._retracted: dict[Hashable, str] = {}
        self._placed: set[str] = set()
        self.left_over: set[str] = set()
        transaction.run(f"declare earlier no scroll cursor for {STORED}", document_id)
        while rows := transaction.rows("fetch 2000 from earlier"):
            for row in rows:
                self._quotes[row["claim_id"]] = hash(row["quote"])
                if row["retraction"]:
                    if row["retraction"] != CHANGED:
                        self._retracted[_statement(row)] = row["claim_id"]
                elif row["is_row"]:
                    self.left_over.add(row["claim_id"])
        transaction.run("close earlier")

    def place(self, claim: LoadedClaim, quote: str) -> tuple[str, bool]:
        """The id of the row's claim, and whether it is still to be appended."""
        claim_id = claim.claim_id or self._id(claim, quote)
        self.left_over.discard(claim_id)
        if self._quotes.get(claim_id) == hash(quote) or (claim_id in self._placed and not claim.claim_id):
            return claim_id, False
        # Saving the file another way must not bring a retracted claim back.
        if self._retracted and (retracted := self._retracted.get(_statement(claims.as_row(0, claim)))):
            return retracted, False
        self._placed.add(claim_id)
        return claim_id, True

    def _id(self, claim: LoadedClaim, quote: str) -> str:
        said = claim.model_dump(exclude={"source_revision", "source_span"}, exclude_defaults=True)
        content = exact.dumps([self._document_id, quote, said], sort_keys=True)
        # A row that is changed, and then changed back, needs a claim that is not retracted.
        while (claim_id := "row_" + hashlib.sha256(content.encode()).hexdigest()[:32]) in self._changed:
            content = claim_id
        return claim_id


def _statement(claim: Mapping[Any, Any]) -> Hashable:
    plain = [claim.get(name) for name in ("subject_id", "predicate", "object_id", "value", "valid_from", "valid_to")]
    said = isinstance(claim.get("value"), bool), claim.get("unit"), claim.get("stance") or "holds"
    return *plain, *said, exact.dumps(claim.get("qualifiers"), sort_keys=True)


def _retract_changed(call: WriteCall, document: Document, claim_ids: set[str], unread: str) -> int:
    """The new revision has outdated the claims of rows that are gone. But an old row can be part of a longer one, or
    stand under another header, and is then still in the text. A row that was refused keeps its claim.
    """

    def retract(transaction: Transaction) -> int:
        held = transaction.run(STILL_HELD, document.document_id, documents.revision_of(document.text), list(claim_ids))
        refused_rows = set(unread.splitlines())
        changed = [claim_id for claim_id, quote in held if quote not in refused_rows and quote not in unread]
        if changed:
            transaction.run("select ledger_data.retract('claim', %s, %s, %s)", changed, CHANGED, call.caller.actor)
        return len(changed)

    return call.session.write(retract) if claim_ids else 0
