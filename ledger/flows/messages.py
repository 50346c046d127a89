"""Persistent messages: their kinds, and their way through the job table."""

from base64 import b64decode, b64encode
from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator
from pydantic_core import to_json

from ledger import limits
from ledger.db.database import Transaction
from ledger.errors import InvalidInput
from ledger.ingesting.readers import READERS
from ledger.jobs.routes import Route
from ledger.records import exact
from ledger.records.fields import DocumentText, Id, JsonObject, Record, Text, Time
from ledger.records.inputs import Owned, Stance
from ledger.records.results import Value
from ledger.writing.files import DEFAULT_SOURCE

FILE_BYTES = 50_000_000


class File(Record):
    """A document to decode. `name` becomes its id, and the name's suffix says how to read `base64`."""

    name: Id
    text: DocumentText | None = None
    base64: str | None = Field(default=None, max_length=FILE_BYTES * 4 // 3 + 4, repr=False)
    source_id: Id = DEFAULT_SOURCE
    title: Text | None = None
    uri: Text | None = None
    metadata: JsonObject | None = None
    published_at: Time = None
    dates: Literal["day-first", "month-first"] | None = None
    text_column: Id | None = None
    id_column: Id | None = None

    @model_validator(mode="after")
    def _can_be_read(self) -> Self:
        if (self.text is None) == (self.base64 is None):
            raise InvalidInput("give exactly one of text and base64", "text")
        if self.base64 is not None and Path(self.name).suffix.lower() not in READERS:
            raise InvalidInput(f"its type is not one of {', '.join(READERS)}", "name")
        if not (self.text.strip() if self.text else self.content):
            raise InvalidInput("it is empty", "base64" if self.text is None else "text")
        return self

    @property
    def content(self) -> bytes:
        try:
            return b64decode(self.base64 or "", validate=True)
        except ValueError:
            raise InvalidInput("it is not Base64", "base64") from None

    @classmethod
    def read(cls, path: str | PathLike[str], root: str | PathLike[str] | None = None, **stated: Any) -> Self:
        """Its name is its absolute path, as with `ingest`, or its path below `root`."""
        real = Path(path).resolve()
        if root is not None and Path(root).resolve() not in real.parents:
            raise InvalidInput(f"{path} is not inside the folder {root}.")
        try:
            if real.stat().st_size > FILE_BYTES or not real.is_file():
                raise InvalidInput(f"{path} is not a file of at most {FILE_BYTES:,} bytes.")
            name = (real if root is None else real.relative_to(Path(root).resolve())).as_posix()
            content = b64encode(real.read_bytes()).decode()
        except OSError as error:
            raise InvalidInput(f"{path} cannot be read: {error.strerror}.") from None
        try:
            return cls.of({"name": name, "uri": real.as_uri(), "base64": content, **stated})
        except InvalidInput as error:
            raise InvalidInput(f"{path}: {error.reason if error.field in ('name', 'base64') else error}") from None


class Stored(Record):
    """A message that only points at a record of the ledger. A processor may pass it on, but not change it."""

    document_id: str
    revision: str
    text: str


class StoredRevision(Stored):
    pass


class StoredChunk(Stored):
    """`context` has the speaker, headings and table header that it stands under."""

    span_start: int
    span_end: int
    context: str | None = None


class StoredClaim(Stored):
    """`text` is its quote. It may still be a candidate, and with the stance `denied` it says the opposite."""

    span_start: int
    span_end: int
    claim_id: str
    subject_id: str
    predicate: str
    object_id: str | None = None
    value: Value | None = None
    unit: str | None = None
    stance: Stance = "holds"


@dataclass(frozen=True)
class Message:
    number: int
    document_ids: list[str]
    body: dict[str, Any]


def read(transaction: Transaction, queue: str, records: str) -> list[Message]:
    rows = transaction.run("select * from ledger_data.read_messages(%s, %s::bigint[])", queue, records)
    return [Message(*row) for row in rows]


def send(transaction: Transaction, route: Route, bodies: Iterable[Record], cause: Message | None = None) -> int:
    """Returns how many it sent. They are erased with the document that they name, or that their `cause` came from."""
    count = characters = 0
    batch: list[str] = []

    def flush() -> None:
        transaction.run(
            "select ledger_data.send_messages(%s::jsonb, %s::json)", route.as_json(), f"[{','.join(batch)}]"
        )
        batch.clear()

    for count, body in enumerate(bodies, start=1):  # noqa: B007 (the count is returned)
        named = body.name if isinstance(body, File) else getattr(body, "source_document_id", None)
        document_ids = [*filter(None, [named]), *(cause.document_ids if cause else ())]
        fields = {name: value for name, value in body if value is not None}
        message = {"document_ids": document_ids, "body": fields}
        # Pydantic writes a Decimal as text, which a claim would take for its value.
        is_record = isinstance(body, Owned)
        batch.append(exact.dumps(message) if is_record else to_json(message, inf_nan_mode="strings").decode())
        characters += len(batch[-1])
        if len(batch) >= limits.BATCH_ROWS or characters >= limits.BATCH_CHARACTERS:
            flush()
            characters = 0
    if batch:
        flush()
    return count
