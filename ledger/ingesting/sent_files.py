"""Making the stored rows match a file that was sent to a flow, as `ingest` does for one on disk."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from ledger.ingesting.places import FilePlace, StoredDocument
from ledger.ingesting.readers import Found, ReadOptions
from ledger.ingesting.syncing import Sync
from ledger.records.inputs import Document
from ledger.writing.call import WriteCall

# No path on disk has this host, so `ingest` leaves such rows alone.
HOST = "file://flow/"


class SentFile(Sync):
    """`found` was read from a temporary copy at `path`. The same instance, source and name make the same file."""

    def __init__(
        self, call: WriteCall, path: Path, options: ReadOptions, found: Sequence[Found], flow_id: str, name: str
    ) -> None:
        super().__init__(call, [path], options, prune=False, is_dry_run=False, progress=None)
        self._path, self._found, self._name = path, found, name
        self._uri = HOST + "/".join(quote(each, safe="") for each in (flow_id, options.source_id, name))

    def _read_file(self, path: Path, error: OSError | None, *, is_named: bool) -> Iterable[Found]:
        return self._found

    def _address(self, place: FilePlace, document: Document) -> str | None:
        """A file that is one document has no rows to lose."""
        return None if document.document_id == self._name else self._uri + quote(place.part, safe="#")

    def _documents_from(self, paths: list[Path]) -> list[StoredDocument]:
        query = "select * from ledger_data.documents_from_files(%s::text[], %s)"
        stored = map(StoredDocument.from_row, self.call.session.rows(query, [self._uri], self._began))
        return [replace(each, file=self._path.as_uri() + each.file.removeprefix(self._uri)) for each in stored]

    def _looked_up(self, batch: list[Found]) -> list[Found]:
        """Another name is another file, so there are no renames to look for."""
        given = [each.item for each in batch if isinstance(each.item, Document)]
        pasts = self._pasts(list({each.document_id: each for each in given}.values()))
        self._stored_ids |= pasts.keys()
        for document in given:
            if past := pasts.get(document.document_id):
                self._note_return(document, past)
        return batch
