"""Telling a renamed or moved file from a new one."""

import json
from collections.abc import Sequence
from datetime import datetime
from functools import cache
from pathlib import Path

from ledger.db.database import Row
from ledger.ingesting import places, readers
from ledger.ingesting.places import FilePlace
from ledger.records.fields import instant
from ledger.records.inputs import Document
from ledger.writing import documents
from ledger.writing.call import WriteCall

# Of a document within its file: the end of its id, which is nothing for a whole file, and its revision.
Content = tuple[str, str]


class Renames:
    """A new document was renamed if a stored one last had its text, and that one's file no longer holds it."""

    def __init__(self, call: WriteCall, given: Sequence[Path], options: readers.ReadOptions, began: datetime) -> None:
        self._call = call
        self._given = set(given)
        self._options = options.model_copy(update={"root": None})
        self._began = began
        self.retracted: set[str] = set()  # of the old ids
        self._taken: set[str] = set()
        self._contents = cache(self._read_contents)
        self._is_same_chat = cache(self._shares_most_messages)

    def find(self, new: dict[str, tuple[FilePlace, Document]]) -> dict[str, str]:
        """Maps the ids of those of these that were renamed to their old ids."""
        rows = {
            id: self._row(document) | {"revision": documents.revision_of(document.text), "part": part}
            for id, (place, document) in new.items()
            if (part := _part(place, id)) is not None
        }
        old_ids: dict[str, str] = {}
        query = "select * from ledger_data.twins_of(%s::jsonb, %s)"
        for twin in self._call.session.rows(query, json.dumps([*rows.values()], default=str), self._began):
            id = twin["new_id"]
            content = (rows[id]["part"], rows[id]["revision"])
            if id not in old_ids and twin["document_id"] not in self._taken and self._went(twin, content, *new[id]):
                old_ids[id] = twin["document_id"]
                self._taken |= {id, twin["document_id"]}
                if twin["is_retracted"]:
                    self.retracted.add(twin["document_id"])
        return old_ids

    def copy(self, renamed: Sequence[tuple[str, Document]]) -> list[str]:
        """Gives each document the history of its old id. Returns the ids of those that took it."""
        rows = json.dumps([self._row(document) | {"renamed_from": id} for id, document in renamed], default=str)
        query = "select ledger_data.copy_renamed(%s::jsonb, %s)"
        return list(self._call.session.write(lambda transaction: transaction.value(query, rows, self._began)))

    def _row(self, document: Document) -> Row:
        return documents.as_row(self._call, 0, document) | {"text": None, "metadata": None, "page_starts": None}

    def _went(self, twin: Row, content: Content, place: FilePlace, document: Document) -> bool:
        old = FilePlace.of(twin["file"])
        if _part(old, twin["document_id"]) != content[0]:
            return False
        if not (twin["is_deleted"] or old.is_gone()):
            # A file that we were not given is not read.
            if self._given.isdisjoint([old.path, *old.path.parents]):
                return False
            if (contents := self._contents(old.path)) is None or content in contents:
                return False
        # "Yes" in another conversation says something else.
        is_same_moment = not isinstance(document, documents.UndatedPart) and (
            twin["is_stated"] and twin["published_at"] == instant("published_at", document.published_at)
        )
        return not twin["is_message"] or is_same_moment or self._is_same_chat(old, place)

    def _read_contents(self, path: Path) -> set[Content] | None:
        """None unless all of it can be read."""
        contents = set()
        for found in readers.read_file(path, None, self._options, is_named=False):
            if isinstance(found.item, Document):
                part = _part(FilePlace(path, found.file.removeprefix(str(path))), found.item.document_id)
                contents.add((part or "", documents.revision_of(found.item.text)))
            elif not isinstance(found.item, readers.Note):
                return None
        return contents

    def _shares_most_messages(self, old: FilePlace, new: FilePlace) -> bool:
        stored = places.documents_from(self._call.session, [old.path], self._began)
        last = [each for each in stored if not each.is_deleted] or stored
        contents = self._contents(new.path) or set()
        return 2 * sum((_part(old, each.document_id), each.revision) in contents for each in last) > len(last)


def _part(place: FilePlace, document_id: str) -> str | None:
    """What follows the file's name in an id. None for a row that gave its own id, which no rename changes."""
    if (name := place.naming(document_id)) is not None:
        return document_id.removeprefix(name) if document_id.startswith(name) else ""
    return None
