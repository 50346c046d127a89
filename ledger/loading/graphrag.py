"""The Parquet tables that Microsoft GraphRAG writes.

It records which chunk each finding came from, and for a covariate a quote that is often not the text's own. So a
claim cites its whole chunk unless the quote stands there exactly once, and its qualifiers say which.
"""

import re
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ledger.errors import InvalidInput
from ledger.extraction.dates import through
from ledger.formats import dates, parquet
from ledger.loading.options import LoadOptions
from ledger.loading.results import FileLoad, LoadReport, at_row
from ledger.records import exact
from ledger.records.fields import DocumentText, Id, JsonObject, checked
from ledger.records.results import Outcome
from ledger.writing import claims, definitions, documents
from ledger.writing.call import Numbered, WriteCall, refused

NAME = "graphrag"  # of the source and of the extractor version
COLUMNS = {
    "documents": ("id", "text"),
    "text_units": ("id", "text"),
    "entities": ("title", "text_unit_ids"),
    "relationships": ("source", "target", "text_unit_ids"),
    "covariates": ("subject_id", "type", "text_unit_id"),
}
# A suspicion from a source of the default weight stays a candidate.
CONFIDENCES = {"TRUE": 1.0, "FALSE": 1.0, "SUSPECTED": 0.5}
# With prepend_metadata, such lines stand before each chunk's own text.
METADATA_LINE = re.compile(r"[^:\n]+: [^\n]*\n")
STORED_APART = (
    "text unit(s) are not in their documents, and are stored as documents. They are retracted or erased with the "
    "originals, which their metadata names as graphrag_document_ids"
)
MERGED = "description(s) were left out, since they draw on several documents and would outlast the withdrawal of one"

TableRow = Mapping[str, Any]
WriteRecords = Callable[[WriteCall, Iterable[Numbered]], Iterator[Outcome]]


class TextUnit(NamedTuple):
    document_id: str
    revision: str
    start: int
    text: str


def tables_among(files: list[Path]) -> dict[str, Path]:
    """Empty unless these are GraphRAG's output."""
    found = {file.stem.removeprefix("create_final_"): file for file in files if file.suffix == ".parquet"}
    if "text_units" not in found and not ("relationships" in found and _has(found["relationships"], "text_unit_ids")):
        return {}
    if "text_units" not in found or len(files) == 1:
        raise InvalidInput("Give GraphRAG's whole output folder: without its text_units.parquet, nothing can be cited.")
    for name, file in found.items():
        for column in COLUMNS.get(name, ()):
            if not _has(file, column):
                raise InvalidInput(f"{file} has no column {column}, so it is not as GraphRAG 2 or later writes it.")
    return found


def _has(file: Path, column: str) -> bool:
    try:
        return column in parquet.columns(file)
    except (InvalidInput, OSError) as error:
        raise InvalidInput(f"{file}: {error}") from None


def steps(call: WriteCall, tables: dict[str, Path], options: LoadOptions, report: LoadReport) -> Iterator[FileLoad]:
    if options.document_id:
        raise InvalidInput("GraphRAG's documents keep their own ids", "document_id")
    # On disk, since the chunks hold the whole corpus.
    with closing(sqlite3.connect("")) as scratch:
        output = _Output(scratch, options)
        parts: dict[str, tuple[Callable[[TableRow], Iterator[TableRow]], WriteRecords]] = {
            "documents": (output.document, documents.add),
            "text_units": (output.text_unit, documents.add),
            "entities": (output.entity, definitions.add_entities),
            "relationships": (output.relationship, claims.append),
            "covariates": (output.covariate, claims.append),
        }
        for name, (convert, write) in parts.items():
            if file := tables.get(name):
                yield FileLoad(
                    file.name, _outcomes(call, file, convert, write), partial(at_row, file), may_be_empty=True
                )
    for what, count in output.counts.items():
        report.note(f"{count:,} {what}.")
    if others := [file.name for name, file in tables.items() if name not in COLUMNS]:
        report.note(f"Not read: {', '.join(others)}. The ledger makes its own communities, summaries and vectors.")


def _outcomes(
    call: WriteCall, file: Path, convert: Callable[[TableRow], Iterator[TableRow]], write: WriteRecords
) -> Iterator[Outcome]:
    rows: list[int] = []

    def records() -> Iterator[Numbered]:
        for number, row in enumerate(parquet.rows(file), start=1):
            made: list[object] = []
            try:
                made += convert(row)
            except InvalidInput as error:
                made.append(error)
            for record in made:
                rows.append(number)
                yield len(rows), record

    try:
        for outcome in write(call, records()):
            yield replace(outcome, line=rows[outcome.line - 1])
    except parquet.Damaged as error:
        yield refused(0, None, error)


class _Output:
    def __init__(self, scratch: sqlite3.Connection, options: LoadOptions) -> None:
        self._scratch = scratch
        self._options = options
        self._last: tuple[str, str, str] | None = None
        self.counts: Counter[str] = Counter()
        scratch.executescript("""
            create table documents (id text primary key, revision text, text text);
            create table chunks (id text primary key, document_id text, revision text, start integer, text text);
            create table entities (id text primary key);
        """)

    def document(self, row: TableRow) -> Iterator[TableRow]:
        document_id, text = checked(Id, "id", row["id"]), checked(DocumentText, "text", row["text"])
        self._scratch.execute(
            "replace into documents values (?, ?, ?)", (document_id, documents.revision_of(text), text)
        )
        created = dates.read(row.get("creation_date"), "creation_date", self._options.dates)
        details = {"title": row.get("title"), "metadata": self._metadata(row, text)}
        yield self._as_document(document_id, text, created) | details

    def text_unit(self, row: TableRow) -> Iterator[TableRow]:
        """A chunk that is not in its document, as when it runs across two, is a document itself."""
        unit_id, text = checked(Id, "id", row["id"]), checked(DocumentText, "text", row["text"])
        owners = _ids(row, "document_ids") or _ids(row, "document_id")
        chunk = next(filter(None, (self._locate(owner, text) for owner in owners)), None)
        if chunk is None:
            chunk = TextUnit(unit_id, documents.revision_of(text), 0, text)
            self.counts[STORED_APART] += 1
            yield self._as_document(unit_id, text, None) | {"metadata": {"graphrag_document_ids": owners}}
        self._scratch.execute("replace into chunks values (?, ?, ?, ?, ?)", (unit_id, *chunk))

    def entity(self, row: TableRow) -> Iterator[TableRow]:
        """One record for each document that names it, so that it goes when the last of them is withdrawn."""
        title = checked(Id, "title", row["title"])
        self._scratch.execute("replace into entities values (?)", (title,))
        chunks = [self._chunk(each) for each in _ids(row, "text_unit_ids")]
        named = {
            "entity_id": title,
            "type": _stated(row, "type").lower() or None,
            "description": self._description(row, chunks),
        }
        for document_id in dict.fromkeys(chunk.document_id for chunk in chunks) or [None]:
            yield named | {"source_document_id": document_id}

    def relationship(self, row: TableRow) -> Iterator[TableRow]:
        ends = [checked(Id, end, row[end]) for end in ("source", "target")]
        if not (units := _ids(row, "text_unit_ids")):
            raise InvalidInput("it is empty, so there is nothing to cite", "text_unit_ids")
        if not all(self._scratch.execute("select 1 from entities where id = ?", (end,)).fetchone() for end in ends):
            self.counts["relationship(s) have an end that is not among the entities, and so has no type"] += 1
        said: dict[str, Any] = {"subject_id": ends[0], "predicate": "RELATED_TO", "object_id": ends[1]}
        chunks = [self._chunk(each) for each in units]
        said["description"] = self._description(row, chunks)
        for chunk in chunks:
            yield said | self._evidence(chunk, "", weight=row.get("weight"))

    def covariate(self, row: TableRow) -> Iterator[TableRow]:
        status = _stated(row, "status").upper()
        if not (predicate := re.sub(r"\W+", "_", _stated(row, "type")).strip("_").upper()):
            raise InvalidInput("it is blank", "type")
        object_id = _stated(row, "object_id")
        start, end = (dates.read(_stated(row, name), name, self._options.dates) for name in ("start_date", "end_date"))
        said = {
            "subject_id": _stated(row, "subject_id"),
            "predicate": predicate,
            "object_id": object_id or None,
            "value": None if object_id else _stated(row, "description") or True,
            "stance": "denied" if status == "FALSE" else None,
            "confidence": CONFIDENCES.get(status, CONFIDENCES["SUSPECTED"]),
            "description": row.get("description"),
            "valid_from": start,
            # Its last day is included, and is written as that day's midnight.
            "valid_to": through(end and re.sub(r"T00:00:00Z?$", "", end)),
        }
        chunk = self._chunk(checked(Id, "text_unit_id", row["text_unit_id"]))
        yield said | self._evidence(chunk, _stated(row, "source_text"), status=status or None)

    def _metadata(self, row: TableRow, text: str) -> dict[str, Any] | None:
        """GraphRAG 2 writes chosen columns as `metadata`. Later ones write the whole input row as `raw_data`."""
        found: dict[str, Any] = {}
        for column in ("raw_data", "metadata"):
            given = row.get(column)
            if isinstance(given, str):
                with suppress(ValueError, RecursionError):
                    given = exact.loads(given)
            if given:
                own = given if isinstance(given, dict) else {column: given}
                found |= _without(text, own) if column == "raw_data" else own
        try:
            return checked(JsonObject, "metadata", found) or None
        except InvalidInput as error:
            self.counts[f"document(s) are stored without their metadata, since {error.reason}"] += 1
            return None

    def _description(self, row: TableRow, chunks: list[TextUnit]) -> object:
        """GraphRAG writes it from all the chunks. A record goes with one document, so it may repeat no other."""
        if row.get("description") and len({chunk.document_id for chunk in chunks}) > 1:
            self.counts[MERGED] += 1
            return None
        return row.get("description")

    def _evidence(self, chunk: TextUnit, quote: str, **qualifiers: object) -> dict[str, Any]:
        if quote not in chunk.text:
            quote = quote.strip('"')  # The model often adds quotation marks of its own.
        at = _only_place(quote, chunk.text)
        start, length = (0, len(chunk.text)) if at is None else (at, len(quote))
        self.counts[
            "claim(s) have no verbatim quote, and cite their whole chunk"
            if at is None
            else "claim(s) cite a verbatim quote"
        ] += 1
        stated = {name: value for name, value in qualifiers.items() if value is not None}
        return {
            "source_document_id": chunk.document_id,
            "source_revision": chunk.revision,
            "source_span": {"start": chunk.start + start, "end": chunk.start + start + length},
            "extractor_version": NAME,
            "qualifiers": {"evidence": "chunk-wide" if at is None else "quote", **stated},
        }

    def _as_document(self, document_id: str, text: str, created: str | None) -> dict[str, Any]:
        source_id, published_at = self._options.source_id or NAME, self._options.published_at or created
        return {"document_id": document_id, "source_id": source_id, "text": text, "published_at": published_at}

    def _locate(self, document_id: str, text: str) -> TextUnit | None:
        if self._last is None or self._last[0] != document_id:
            self._last = self._scratch.execute("select * from documents where id = ?", (document_id,)).fetchone()
        if self._last is None:
            return None
        # A copy would outlast its document, so a chunk that is repeated there cites its first place.
        for own in _own_texts(text):
            if own.strip() and (start := self._last[2].find(own)) >= 0:
                return TextUnit(document_id, self._last[1], start, own)
        return None

    def _chunk(self, unit_id: str) -> TextUnit:
        found = self._scratch.execute("select document_id, revision, start, text from chunks where id = ?", (unit_id,))
        if (chunk := found.fetchone()) is None:
            raise InvalidInput(f"there is no text unit {unit_id!r:.20}", "text_unit_ids")
        return TextUnit(*chunk)


def _without(text: str, row: dict[str, Any]) -> dict[str, Any]:
    """The row without its copy of the document's text, whose column may be nested."""
    return {
        name: _without(text, each) if isinstance(each, dict) else each for name, each in row.items() if each != text
    }


def _own_texts(text: str) -> Iterator[str]:
    """What a chunk may have taken from its document, longest first. A cut inside a character leaves U+FFFD."""
    yield text
    yield text.strip("\ufffd")
    while line := METADATA_LINE.match(text):
        text = text[line.end() :]
        yield text.strip("\ufffd")


def _only_place(part: str, text: str) -> int | None:
    at = text.find(part) if part else -1
    return at if at >= 0 and text.find(part, at + 1) < 0 else None


def _ids(row: TableRow, column: str) -> list[str]:
    given = row.get(column) or []
    return [checked(Id, column, each) for each in (given if isinstance(given, list) else [given])]


def _stated(row: TableRow, column: str) -> str:
    """The model writes NONE for what it does not know."""
    text = str(row.get(column) or "").strip()
    return "" if text.strip("*") == "NONE" else text
