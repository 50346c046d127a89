"""Where stored documents were read from."""

import os
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import NamedTuple, Self
from urllib.parse import quote, unquote, urlsplit

from ledger.db.session import Session
from ledger.records.results import FromRow
from ledger.writing.files import fitted_id


class FilePlace(NamedTuple):
    """A file with its links resolved and, for a workbook, `#` and a sheet's name."""

    path: Path
    part: str = ""

    @classmethod
    def of(cls, uri: str) -> Self:
        split = urlsplit(uri)
        path = Path(unquote(split.path, errors="surrogateescape"))
        return cls(path, f"#{unquote(split.fragment)}" if split.fragment else "")

    @property
    def uri(self) -> str:
        return self.path.as_uri() + quote(self.part, safe="#")

    def name(self, root: Path | None) -> str:
        """The id of the file's document, or the start of those of its rows."""
        return (self.path.relative_to(root) if root and root in self.path.parents else self.path).as_posix() + self.part

    def naming(self, document_id: str) -> str | None:
        """The name that this id was made from, under whichever root. None for a row that gave its own id."""
        parts = self.path.parts
        names = (Path(*parts[start:]).as_posix() + self.part for start in range(len(parts)))
        return next(
            (name for name in names if document_id == fitted_id(name) or document_id.startswith(f"{name}#")), None
        )

    def is_gone(self) -> bool:
        """Only if the system says so. What cannot be looked at may still be there."""
        try:
            self.path.lstat()
        except OSError as error:
            return isinstance(error, FileNotFoundError | NotADirectoryError)
        # A folder has taken its name, or a link to where it went.
        return self.path.is_dir() or (os.path.realpath(self.path) != str(self.path) and self.path.exists())


@dataclass(frozen=True)
class StoredDocument(FromRow):
    """Its revision and date are those of the last text that it had."""

    document_id: str
    source_id: str
    scopes: list[str]
    stored_at: datetime
    is_deleted: bool
    revision: str
    published_at: datetime
    is_stated: bool
    file: str
    is_ingested: bool
    is_message: bool


def documents_from(session: Session, paths: list[Path], before: datetime) -> list[StoredDocument]:
    """Those that the caller may see, from these files and from within these folders."""
    places = [path.as_uri().removesuffix("/") for path in paths]
    rows = session.rows("select * from ledger_data.documents_from_files(%s::text[], %s)", places, before)
    return list({row["document_id"]: StoredDocument.from_row(row) for row in rows}.values())
