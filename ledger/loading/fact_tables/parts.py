"""The documents that hold a table: its own, and a part for each further source, or for rows that do not fit."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from itertools import count

from pydantic_core import to_json

from ledger import limits
from ledger.db.database import Transaction
from ledger.errors import InvalidInput
from ledger.records.results import Outcome
from ledger.writing import files

# A part is published in one transaction, which holds the tenant's decisions up.
CLAIMS_IN_A_PART = 50_000
LONGEST_TABLE_ID = limits.ID_LENGTH - 56  # leaves room for what a part adds

STORED = """
    select d.document_id, d.source_id, d.revision, d.published_at, d.first_at, d.next_at,
        d.claim_ids is not null, d.claim_ids = '{}', true
    from ledger_data.present() r, ledger_data.table_documents(r, %s, %s) d order by length(d.document_id), d.document_id
"""
REFUSALS = "select * from ledger_data.document_refusals(%s::jsonb)"


@dataclass
class Part:
    """`revision` and `published_at` are of the publication in force at the load's date. `next_at` is after that."""

    document_id: str
    source_id: str
    revision: str | None = None
    published_at: datetime | None = None
    first_at: datetime | None = None
    next_at: datetime | None = None
    has_list: bool = False
    was_empty: bool | None = False
    is_stored: bool = False
    refusal: Outcome | None = None
    claims: int = 0
    characters: int = 0

    def take(self, claims: int, characters: int) -> None:
        self.claims += claims
        self.characters += characters


class Parts:
    def __init__(self, transaction: Transaction, table_id: str, source_id: str, at: datetime, frame: int) -> None:
        """`frame` is the length of the text around the rows, which each part repeats."""
        self._frame = frame
        self.by_id: dict[str, Part] = {}
        self._by_source: defaultdict[str, list[Part]] = defaultdict(list)
        stored = {row[0]: Part(*row) for row in transaction.run(STORED, table_id, at)}
        self.own = stored.pop(table_id, Part(table_id, source_id))
        self.own.source_id = source_id  # If that is another than the stored one, the load is refused.
        for part in (self.own, *stored.values()):
            self._add(part)
        self.at = at

    def add_source(self, source_id: str) -> None:
        if source_id not in self._by_source:
            # The id is taken if that part was moved to another source. It is then refused, as a document would be.
            self._add(Part(self._part_id(source_id, 1), source_id))

    def check(self, transaction: Transaction, scopes: Iterable[str]) -> None:
        """Finds those that take no writes, as when their source is retracted."""
        rows = [
            {"line": 0, "document_id": part.document_id, "source_id": part.source_id, "policy_scope": list(scopes)}
            for part in self.by_id.values()
        ]
        for row in transaction.run(REFUSALS, to_json(rows).decode()):
            self.by_id[row.id].refusal = Outcome(*row)

    def refusal_of(self, source_id: str) -> Outcome | None:
        """A row that went to another part would bring back what was withdrawn with this one."""
        parts = (self.by_id[part.document_id] for part in self._by_source[source_id])
        return next((part.refusal for part in parts if part.refusal), None)

    @property
    def open(self) -> list[Part]:
        return [part for part in self.by_id.values() if not self.refusal_of(part.source_id)]

    def fits(self, part: Part, characters: int) -> bool:
        return self._frame + part.characters + characters <= limits.DOCUMENT_LENGTH

    def with_room(self, source_id: str, claims: int, characters: int) -> Part:
        """New rows fill only half of a part, since its rows stay in it, and may be spelt at more length next time."""
        for part in self._by_source[source_id]:
            has_room = part.claims + claims <= CLAIMS_IN_A_PART and self.fits(part, part.characters + 2 * characters)
            if has_room or not part.claims:
                break
        else:
            ids = (self._part_id(source_id, number) for number in count(2))
            part = self._add(Part(next(each for each in ids if each not in self.by_id), source_id))
        if not self.fits(part, characters):
            raise InvalidInput(
                f"a row and its header are longer than the limit of {limits.DOCUMENT_LENGTH:,} characters; shorten it"
            )
        return part

    def _add(self, part: Part) -> Part:
        self.by_id[part.document_id] = part
        self._by_source[part.source_id].append(part)
        return part

    def _part_id(self, source_id: str, number: int) -> str:
        """The database knows a part by this form: see ledger_data.table_of."""
        table_id = self.own.document_id
        if len(table_id) > LONGEST_TABLE_ID:
            raise InvalidInput(
                f"it is stored in parts, so its id may have {LONGEST_TABLE_ID} characters; give a shorter --document-id"
            )
        if source_id == self.own.source_id:
            return f"{table_id}#part={number}"
        name = source_id.replace("%", "%25").replace("#", "%23").replace("&", "%26")
        if len(name) > (room := limits.ID_LENGTH - len(table_id) - 20):
            name = f"{name[: room - 25]}~{files.digest(source_id)}"
        return f"{table_id}#source={name}" + (f"&part={number}" if number > 1 else "")
