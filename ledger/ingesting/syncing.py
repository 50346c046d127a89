"""Making the stored documents match the files that are read.

What is gone is published as an empty text. That outdates its claims as any edit does, and keeps the past.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from pathlib import Path

from ledger import limits
from ledger.db.database import Row, Transaction
from ledger.errors import InvalidInput
from ledger.extraction.extractor import Ingestion
from ledger.formats import workbooks
from ledger.ingesting import places, readers
from ledger.ingesting.places import FilePlace, StoredDocument
from ledger.ingesting.readers import Found, file_tree
from ledger.ingesting.renames import Renames
from ledger.jobs.routes import CHUNKER, Route
from ledger.progress import Progress
from ledger.records.fields import instant
from ledger.records.inputs import Document
from ledger.records.results import Outcome
from ledger.writing import documents
from ledger.writing.call import WriteCall

DOCUMENTS_AT_ONCE = 500
LOGS = (".jsonl", ".ndjson")
# It leads nowhere, so it cancels the extraction that a deleted document still waits for.
NOT_TO_EXTRACT = Route([CHUNKER], Ingestion(extract=False).model_dump()).as_json()


@dataclass
class _File:
    """What reading a file showed."""

    parts: set[str] = field(default_factory=set)  # that were read; see `FilePlace`
    passed_over: set[str] = field(default_factory=set)
    ids: set[str] = field(default_factory=set)
    is_whole: bool = True
    is_empty: bool = False
    first_date: datetime | None = None
    has_own_dates: bool = False


@dataclass
class Differences:
    """The stored documents that the files no longer hold."""

    to_delete: list[StoredDocument] = field(default_factory=list)
    kept: Counter[str] = field(default_factory=Counter)  # how many of them stay, by file
    notes: list[str] = field(default_factory=list)
    refusals: list[tuple[Path, str]] = field(default_factory=list)


class Sync:
    """One run of `ingest`. Store what `read` gives, and then ask for the `differences`."""

    def __init__(
        self,
        call: WriteCall,
        paths: Sequence[Path],
        options: readers.ReadOptions,
        *,
        prune: bool,
        is_dry_run: bool,
        progress: Progress | None,
    ) -> None:
        self.call = call
        self.old_ids: dict[str, str] = {}
        """Of the documents that were renamed, by their new ids."""
        self._paths = paths
        self._options = options
        self._prune = prune
        self._is_dry_run = is_dry_run
        self._progress = progress
        self._root = options.root and options.root.resolve()
        self._assumed_date = instant("published_at", options.published_at)
        with call.session.transaction() as transaction:
            self._began = call.recorded_at(transaction)
        self._given = [Path(os.path.realpath(path)) for path in paths]
        self._renames = Renames(call, self._given, options, self._began)
        self._files: dict[Path, _File] = {}
        self._files_by_label: dict[str, _File] = {}
        self._stored_ids: set[str] = set()
        self._unreadable: set[Path] = set()
        self._returning: dict[str, tuple[Document, datetime]] = {}
        self._earlier_roots: defaultdict[Path, set[str]] = defaultdict(set)

    def read(self) -> Iterator[Found]:
        batch: list[Found] = []
        characters = count = 0
        for found in self._read_files():
            batch.append(found)
            if isinstance(found.item, Document):
                characters, count = characters + len(found.item.text), count + 1
                if self._progress:
                    self._progress.update(f"{count:,} documents read")
            if len(batch) >= DOCUMENTS_AT_ONCE or characters >= limits.BATCH_CHARACTERS:
                yield from self._looked_up(batch)
                batch, characters = [], 0
        yield from self._looked_up(batch)

    def note_refusal(self, document_id: str | None, label: str) -> None:
        """A new row that was refused may be the edit of any stored one, so its file loses none."""
        if document_id not in self._stored_ids:
            self._files_by_label[label].is_whole = False

    def _read_files(self) -> Iterator[Found]:
        named = set(self._paths)
        for path, error in file_tree.walk(self._paths):
            real = Path(os.path.realpath(path))
            file = self._files[real] = _File()
            if error:
                self._unreadable |= {real, Path(os.path.realpath(path.parent), path.name)}
            for found in self._read_file(path, error, is_named=path in named):
                place = FilePlace(real, found.file.removeprefix(str(path)))
                self._files_by_label[found.file] = file
                if isinstance(found.item, Document):
                    self._note_document(file, place, found.item)
                    found = replace(found, read_from=self._address(place, found.item))
                elif readers.says_it_is_empty(found):
                    file.is_empty = True
                    # Naming an empty file is a mistake, unless it once had text.
                    if path in named and self._documents_from([real]):
                        continue
                elif isinstance(found.item, InvalidInput):
                    file.is_whole = False
                else:
                    file.passed_over.add(place.part)
                yield found

    def _read_file(self, path: Path, error: OSError | None, *, is_named: bool) -> Iterable[Found]:
        return readers.read_file(path, error, self._options, is_named=is_named)

    def _address(self, place: FilePlace, document: Document) -> str | None:
        return place.uri

    def _documents_from(self, paths: list[Path]) -> list[StoredDocument]:
        return places.documents_from(self.call.session, paths, self._began)

    def _note_document(self, file: _File, place: FilePlace, document: Document) -> None:
        file.parts.add(place.part)
        file.ids.add(document.document_id)
        if (date := instant("published_at", document.published_at)) != self._assumed_date and date:
            file.has_own_dates = True
            file.first_date = min(date, file.first_date or date)

    def _looked_up(self, batch: list[Found]) -> list[Found]:
        """Gives renamed documents their histories, and notes those that come back or whose folder has moved."""
        read = [(FilePlace.of(each.read_from or ""), each.item) for each in batch if isinstance(each.item, Document)]
        new = {document.document_id: (place, document) for place, document in read}
        pasts = self._pasts([document for _, document in new.values()])
        self._stored_ids |= pasts.keys()
        old_ids = self._renames.find({id: each for id, each in new.items() if id not in pasts})
        barred = {id: old_id for id, old_id in old_ids.items() if old_id in self._renames.retracted}
        if old_ids := {id: old_id for id, old_id in old_ids.items() if id not in barred}:
            if not self._is_dry_run:
                copied = self._renames.copy([(old_id, new[id][1]) for id, old_id in old_ids.items()])
                old_ids = {id: old_ids[id] for id in copied}
                pasts |= self._pasts([new[id][1] for id in copied])
            self.old_ids |= old_ids
        for place, document in read:
            if past := pasts.get(document.document_id):
                self._note_return(document, past)
                self._note_roots(place, document, past["files"])
        return [_unless_barred(each, barred) for each in batch]

    def _pasts(self, given: Sequence[Document]) -> dict[str, Row]:
        ids, revisions = [each.document_id for each in given], [documents.revision_of(each.text) for each in given]
        rows = self.call.session.rows(
            "select * from ledger_data.document_pasts(%s::text[], %s::text[])", ids, revisions
        )
        return {row["document_id"]: row for row in rows}

    def _note_return(self, document: Document, past: Row) -> None:
        """A row's own date puts it behind its deletion, so its file's last word on it is published again."""
        if past["deleted_at"] is None:
            return
        date = instant("published_at", document.published_at) or self._began
        is_older_snapshot = date == self._assumed_date and past["deletion_is_stated"]
        if is_older_snapshot or not (past["is_deleted"] or date >= (past["last_stated_at"] or date)):
            return
        rival = self._returning.get(document.document_id)
        if not rival or date >= (instant("published_at", rival[0].published_at) or self._began):
            self._returning[document.document_id] = (document, past["deleted_at"])

    def _note_roots(self, place: FilePlace, document: Document, earlier_files: Sequence[str]) -> None:
        if self._root:
            name = place.path.relative_to(self._root).parts
            for earlier in (FilePlace.of(uri).path for uri in earlier_files):
                if earlier != place.path and earlier.parts[-len(name) :] == name:
                    self._earlier_roots[earlier.parents[len(name) - 1]].add(document.document_id)

    def bring_back(self) -> Iterator[Outcome]:
        """An outcome for each deleted document that only this step made current again."""
        rows = [
            self._row(document, date)
            for document, deleted_at in self._returning.values()
            for date in self._from_now_on(deleted_at)
        ]
        return (each for each in self._publish(rows, None) if each.status == "created")

    def differences(self) -> Differences:
        found = Differences()
        folders = [path for path in self._given if path.is_dir()]
        linked = [path for path in self._files if set(folders).isdisjoint([path, *path.parents])]
        seen = {id for file in self._files.values() for id in file.ids}
        by_file: defaultdict[Path, list[tuple[FilePlace, StoredDocument]]] = defaultdict(list)
        for place, stored in self._stored(folders, linked):
            if not stored.is_deleted and (stored.is_ingested or self._has_our_name(place, stored)):
                by_file[place.path].append((place, stored))
        unmounted = {folder for folder in folders if _is_bare(folder)}
        refused = set()
        for path, held in by_file.items():
            unseen = [(place, stored) for place, stored in held if stored.document_id not in seen]
            if not unseen:
                continue
            if file := self._files.get(path):
                self._compare(path, file, [stored for _, stored in held], unseen, found)
            elif self._unreadable.isdisjoint([path, *path.parents]) and FilePlace(path).is_gone():
                refused |= (bare := unmounted.intersection(path.parents))
                if self._prune and not bare:
                    found.to_delete += [stored for _, stored in unseen]
                else:
                    found.kept[str(path)] += len(unseen)
                    found.notes.append(f"{path}: it is gone, and its {len(unseen):,} document(s) stay until --prune")
        if self._prune:
            why = "it is empty, as if it were not mounted, so nothing was pruned; if that is meant, put any file in it"
            found.refusals = [(folder, why) for folder in sorted(refused)]
        return found

    def _stored(self, folders: list[Path], files: list[Path]) -> Iterator[tuple[FilePlace, StoredDocument]]:
        for stored in self._documents_from(folders + files):
            yield FilePlace.of(stored.file), stored
        # Ids from a root outlive a move of it. Another folder may share some, but not most and with the same texts.
        for root, moved in self._earlier_roots.items():
            if self._root and not os.path.lexists(root):
                stored_there = self._documents_from([root])
                left = [each for each in stored_there if not each.is_deleted and each.document_id not in moved]
                for stored in left if len(moved) > len(left) else ():
                    old = FilePlace.of(stored.file)
                    path = self._root / old.path.relative_to(root)
                    if path in self._files or not set(folders).isdisjoint(path.parents):
                        yield FilePlace(path, old.part), stored

    def _has_our_name(self, place: FilePlace, stored: StoredDocument) -> bool:
        """Where only a `uri` says whence a document came, its id must agree."""
        if not place.part and place.path.suffix.lower() == ".xlsx":
            return stored.document_id.startswith(f"{place.name(self._root)}#")
        return place.naming(stored.document_id) == place.name(self._root)

    def _compare(
        self,
        path: Path,
        file: _File,
        held: list[StoredDocument],
        unseen: list[tuple[FilePlace, StoredDocument]],
        found: Differences,
    ) -> None:
        """Of a file that is still there."""
        if not file.is_whole:
            found.notes.append(f"{path}: it was not read whole, so all that was stored from it stays")
            return
        was_read = self._parts_read(path, file, {place.part for place, _ in unseen})
        gone = [
            stored
            for place, stored in unseen
            # Under another root it is another run's document, which this one did not look for.
            if place.part in was_read and place.naming(stored.document_id) in (None, place.name(self._root))
        ]
        if self._assumed_date and not file.has_own_dates:
            # An older snapshot says nothing of the rows that came after it.
            gone = [each for each in gone if not (each.is_stated and each.published_at > self._assumed_date)]
        if not self._prune and (rotated := _rotated(path, file, held, gone) - set(self.old_ids.values())):
            gone = [each for each in gone if each.document_id not in rotated]
            found.kept[str(path)] += len(rotated)
            found.notes.append(
                f"{path}: it was rotated, and its {len(rotated):,} earlier message(s) stay until --prune"
            )
        found.to_delete += gone

    def _parts_read(self, path: Path, file: _File, stored_parts: set[str]) -> set[str]:
        """A sheet that is hidden, was not chosen or has no text column was not read. One that is gone was."""
        if not any(stored_parts) or not path.stat().st_size:
            return stored_parts if file.is_empty or "" in file.parts else set()
        read = {f"#{name}" for name in workbooks.sheet_names(path, self._options.sheet)} - file.passed_over
        if self._options.sheet:
            return read
        return read | {part for part in stored_parts if part and not _has_sheet(path, part[1:])}

    def delete(self, gone: Sequence[StoredDocument]) -> Iterator[Outcome]:
        """An outcome for each. One is refused only if it was withdrawn or moved meanwhile."""
        rows = []
        for each in gone:
            empty = Document(document_id=each.document_id, source_id=each.source_id, text="", policy_scope=each.scopes)
            if self._assumed_date and each.published_at <= self._assumed_date <= self._began:
                rows.append(self._row(empty, self._assumed_date))
            else:
                rows += [self._row(empty, date) for date in self._from_now_on(each.published_at)]
        return iter({each.id: each for each in self._publish(rows, NOT_TO_EXTRACT)}.values())

    def _from_now_on(self, latest: datetime) -> list[datetime | None]:
        """The dates to publish at, since a publication that is dated ahead would otherwise have the last word."""
        return [None, latest] if latest > self._began else [None]

    def _row(self, document: Document, date: datetime | None) -> Row:
        return documents.as_row(self.call, 0, document) | {"published_at": date, "utc_offset": None}

    def _publish(self, rows: list[Row], route: str | None) -> Iterator[Outcome]:
        def write(route: str | None, transaction: Transaction, batch: Sequence[Row]) -> list[Outcome]:
            return documents.send(self.call, transaction, batch, route=route)

        for start in range(0, len(rows), DOCUMENTS_AT_ONCE):
            batch = [row | {"line": line} for line, row in enumerate(rows[start : start + DOCUMENTS_AT_ONCE])]
            yield from self.call.flush(batch, partial(write, route))
            if self._progress:
                self._progress.update(f"{start + len(batch):,} of {len(rows):,} documents matched to their files")


def _unless_barred(found: Found, old_ids: dict[str, str]) -> Found:
    """A new name must not bring back what was retracted."""
    if isinstance(found.item, Document) and (old_id := old_ids.get(found.item.document_id)):
        reason = f"it is the retracted document {old_id!r} under a new name; a reviewer can reinstate that"
        return replace(found, item=InvalidInput(reason))
    return found


def _has_sheet(path: Path, name: str) -> bool:
    try:
        return name in workbooks.sheet_names(path, name)
    except InvalidInput:
        return False


def _is_bare(folder: Path) -> bool:
    try:
        return next(folder.iterdir(), None) is None
    except OSError:
        return False  # The walk has reported it, and nothing in it can be seen to be gone.


def _rotated(path: Path, file: _File, held: list[StoredDocument], gone: list[StoredDocument]) -> set[str]:
    """The messages that a log has let go of, rather than taken back: all that it holds now came after them."""
    if path.suffix.lower() not in LOGS:
        return set()
    messages = [each for each in gone if each.is_message]
    if file.is_empty:
        has_archive = any(each != path and each.name.startswith(path.name) for each in path.parent.iterdir())
        return {each.document_id for each in messages} if has_archive else set()
    times = [each.stored_at for each in held if each.document_id in file.ids]
    has_new = len(times) < len(file.ids)
    first, last = min(times, default=None), max(times, default=None)

    def is_earlier(message: StoredDocument) -> bool:
        if message.is_stated and file.first_date:
            has_gone_on = has_new or (last is not None and message.stored_at < last)
            return has_gone_on and message.published_at < file.first_date
        return first is None or message.stored_at < first

    return {each.document_id for each in messages if is_earlier(each)}
