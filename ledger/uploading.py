"""Taking in a file that has a name but no path, as `ingest` or `load` takes one from disk."""

import re
import shutil
import tempfile
import unicodedata
from collections import Counter
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import IO, Literal
from urllib.parse import quote

from ledger import loading
from ledger.db import locks
from ledger.db.session import Session
from ledger.errors import InvalidInput
from ledger.extraction.extractor import Ingestion
from ledger.formats import tables, workbooks
from ledger.formats.dates import Order
from ledger.formats.numbers import DecimalMark
from ledger.formats.text_files import Encoding
from ledger.ingesting import readers, sent_files, storing
from ledger.ingesting.readers import rows
from ledger.ingesting.readers.found import CopyReadOptions
from ledger.loading import folders
from ledger.loading.kinds import DOCUMENTS
from ledger.loading.options import CopyLoadOptions
from ledger.loading.record_files import FORMATS, RecordFile, Worksheet
from ledger.loading.results import TableChanges
from ledger.progress import Progress
from ledger.records.caller import DEFAULT
from ledger.records.fields import Id, Record, Scopes, Time, checked
from ledger.records.inputs import Document
from ledger.records.results import Problem
from ledger.records.vocabulary import ValueType
from ledger.writing import files
from ledger.writing.call import WriteCall

NAME_BYTES = 255  # which any file system takes
ROWS_SAMPLED = 20
SUFFIXES = tuple(dict.fromkeys([*readers.READERS, *folders.ALONE]))
Holds = Literal["text", "records"]
FOR_TEXT = ("text_column", "id_column")
FOR_RECORDS = ("key", "decimal", "value_type", "null", "ignore_columns", "document_id")


class FileOptions(Record):
    """As for `ingest` and `load`. Unless `holds` says which of them reads the file, its type and columns do.

    Without `replace`, it is refused if it would change or drop what is stored under its source and name.
    Without `extract`, text is extracted if a model is set.
    """

    holds: Holds | None = None
    source_id: Id | None = None
    policy_scope: Scopes | None = None
    published_at: Time = None
    replace: bool = True
    dates: Order | None = None
    encoding: Encoding | None = None
    sheet: Id | None = None
    extract: bool | None = None
    text_column: Id | None = None
    id_column: Id | None = None
    key: Id | None = None
    decimal: DecimalMark | None = None
    value_type: ValueType | None = None
    null: list[Id] | None = None
    ignore_columns: list[Id] | None = None
    document_id: Id | None = None

    def given(self, *names: str) -> dict[str, object]:
        return {name: value for name in names if (value := getattr(self, name)) is not None}


@dataclass(frozen=True)
class AddedFile:
    """`counts` has how many documents or records were created, present, refused and deleted.

    `document_ids` has the first few documents that it is stored as. Give `began_at` to `pending`.
    """

    name: str
    holds: Holds
    counts: dict[str, int]
    problems: list[Problem]
    notes: list[str]
    tables: list[TableChanges]
    document_ids: list[str]
    began_at: datetime


def add(session: Session, content: IO[bytes], name: str, options: FileOptions, progress: Progress | None) -> AddedFile:
    name = checked_name(name)
    call = WriteCall(session)
    if options.policy_scope:
        # This gives the default scopes. The database still holds each write to those of the session.
        call.caller = replace(call.caller, scopes=tuple(options.policy_scope))
    with tempfile.TemporaryDirectory(prefix="ledger-") as scratch:
        # The reader of Slack's exports looks two folders up, and must find nobody else's files there.
        folder = Path(scratch).resolve() / "copy"
        folder.mkdir()
        copy = _Copy(call, folder / name, options, progress)
        with copy.path.open("xb") as file:
            shutil.copyfileobj(content, file)
        try:
            added = copy.store()
        except InvalidInput as error:
            raise InvalidInput(copy.without_path(error.reason), error.field) from None
    problems = [
        replace(each, file=copy.without_path(each.file), reason=copy.without_path(each.reason))
        for each in added.problems
    ]
    return replace(added, problems=problems, notes=[copy.without_path(note) for note in added.notes])


def checked_name(name: str) -> str:
    # A Mac may spell an accent in two characters, and it is still the same file.
    name = unicodedata.normalize("NFC", checked(Id, "name", name))
    if "/" in name or "\\" in name or Path(name).name != name:
        raise InvalidInput("it must be a file's name alone, with no folder", "name")
    if len(name.encode()) > NAME_BYTES:
        raise InvalidInput(f"it is longer than {NAME_BYTES} bytes", "name")
    if Path(name).suffix.lower() not in SUFFIXES:
        raise InvalidInput(f"{name} cannot be read. Save it as one of {', '.join(SUFFIXES)}.")
    return name


def _escaped(name: str) -> str:
    """So that no two files share an id, and none has that of another's row."""
    return re.sub("[%/#+]", lambda found: quote(found[0], safe=""), name)


class _Copy:
    def __init__(self, call: WriteCall, path: Path, options: FileOptions, progress: Progress | None) -> None:
        self.path = path
        self._call, self._options, self._progress = call, options, progress
        self._source_id = options.source_id or files.DEFAULT_SOURCE
        # Ids are unique in a tenant. Without the scopes, a hidden file of this name would show itself by a refusal.
        scopes = sorted(set(call.caller.default_scopes))
        self._folder = "+".join(["uploads", *map(_escaped, [] if scopes == [DEFAULT] else scopes)])
        known_as = "/".join([self._folder, _escaped(self._source_id), _escaped(path.name)])
        shared = {"known_as": known_as, **options.given("source_id", "published_at", "dates", "encoding", "sheet")}
        self._as_text = CopyReadOptions.of(shared | options.given(*FOR_TEXT))
        self._as_records = CopyLoadOptions.of(shared | options.given(*FOR_RECORDS))

    def without_path(self, text: str) -> str:
        return text.replace(str(self.path), self.path.name)

    def store(self) -> AddedFile:
        holds = self._options.holds or self._holds()
        if unused := self._options.given(*(FOR_RECORDS if holds == "text" else FOR_TEXT)):
            raise InvalidInput(f"it is not for {self.path.name}, which is read as {holds}", next(iter(unused)))
        session = self._call.session
        # Uploads of one file take turns, so that none comes between another's check for `replace` and its writes.
        with locks.holding(session, self._options.document_id or self._as_records.known_as):
            with session.transaction() as transaction:
                began_at = self._call.recorded_at(transaction)
            return self._ingest(began_at) if holds == "text" else self._load(began_at)

    def _holds(self) -> Holds:
        path, suffix = self.path, self.path.suffix.lower()
        if suffix not in folders.ALONE or self._options.given(*FOR_TEXT):
            return "text"
        is_named_for_records = path.stem.lower() in folders.BY_NAME or path.name.lower() == folders.VOCABULARY
        if suffix not in readers.READERS or self._options.key or is_named_for_records:
            return "records"
        sample = islice(readers.read_file(path, None, self._as_text, is_named=True), ROWS_SAMPLED)
        if any(isinstance(each.item, Document) for each in sample):
            return "text"
        # The reader of text gives the better reason for a file that is unreadable, or whose rows are all refused.
        try:
            if suffix == workbooks.SUFFIX:
                sheets = workbooks.sheet_names(path, self._options.sheet)
                parts: list[RecordFile] = [Worksheet(path, self._as_records, name) for name in sheets]
            else:
                parts = [FORMATS[suffix](path, self._as_records)]
            columns = {tables.key(name) for part in parts for name in part.columns(DOCUMENTS)}
        except InvalidInput:
            return "text"
        return "records" if columns and columns.isdisjoint(rows.TEXT) else "text"

    def _ingest(self, began_at: datetime) -> AddedFile:
        name = self.path.name
        read = list(readers.read_file(self.path, None, self._as_text, is_named=True))
        uri = sent_files.address("upload", self._folder, self._source_id, name)
        sync = sent_files.SentFile(self._call, self.path, self._as_text, read, uri, self._progress)
        if not self._options.replace and (count := sync.endangered()):
            raise self._would_replace(f"{count:,} document(s)")
        report = storing.ingest(sync, Ingestion(extract=bool(self._options.extract)), None)
        ids = [each.item.document_id for each in read[:ROWS_SAMPLED] if isinstance(each.item, Document)]
        return AddedFile(
            name, "text", dict(report.counts), report.problems, report.notes, [], self._stored(ids), began_at
        )

    def _load(self, began_at: datetime) -> AddedFile:
        if not (self._options.replace or self._options.document_id) and self._stored(self._table_ids()):
            trial = self._as_records.model_copy(update={"dry_run": True})
            changes = loading.load(self._call, self.path, trial, self._progress, None).tables.values()
            if count := sum(each.changed + each.dropped for each in changes):
                raise self._would_replace(f"{count:,} value(s)")
        report = loading.load(self._call, self.path, self._as_records, self._progress, None)
        counts = dict(sum(report.counts.values(), Counter()))
        changed = list(report.tables.values())
        ids = [each.document_id for each in changed]
        return AddedFile(self.path.name, "records", counts, report.problems, report.notes, changed, ids, began_at)

    def _table_ids(self) -> list[str]:
        parts = [""]
        if self.path.suffix.lower() == workbooks.SUFFIX:
            parts = [f"#{name}" for name in workbooks.sheet_names(self.path, self._options.sheet)]
        return [files.fitted_id(self._as_records.known_as + part) for part in parts]

    def _stored(self, ids: list[str]) -> list[str]:
        query = "select document_id from ledger.documents where document_id = any(%s) and not is_retracted order by 1"
        with self._call.session.transaction() as transaction:
            return transaction.column(query, ids)

    def _would_replace(self, what: str) -> InvalidInput:
        return InvalidInput(
            f"{self.path.name} from the source {self._source_id} is stored already, and this file would change or "
            f"drop {what} of it. Nothing was loaded.",
            "replace",
        )
