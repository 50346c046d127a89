"""Writing a table: each part's text with the list of the claims that it makes, and then the claims that are new."""

import pickle
import sqlite3
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from ledger import limits
from ledger.db.database import Row, Transaction
from ledger.loading.fact_tables import subjects
from ledger.loading.fact_tables.matching import REREAD
from ledger.loading.fact_tables.parts import CLAIMS_IN_A_PART, Part, Parts
from ledger.records.results import Outcome
from ledger.writing import documents, restoring
from ledger.writing.call import Numbered, WriteCall, raise_if_refused
from ledger.writing.decider import Decider

PARTS_AT_ONCE = 200

NEW_CLAIMS = """
    select c.no, c.line, c.start, c.end, c.fields, m.claim_id
    from rows r cross join cells c on c.line = r.line cross join matches m on m.no = c.no
    where r.part = ? and m.is_new order by r.line
"""
LISTED = """
    select distinct m.claim_id from rows r cross join cells c on c.line = r.line cross join matches m on m.no = c.no
    where r.part = ? order by 1
"""
MISREAD = """
    select claim_id from stored s where part = ? and is_held and cites_held and not is_retracted
        and not exists (select 1 from stored same cross join matches using (claim_id) where same.key = s.key)
"""
ELSEWHEN = "select c.* from ledger_data.present() r, ledger_data.listed_at_other_times(r, %s, %s) c"


class Frame(NamedTuple):
    """What all the parts share. `details` are a document's fields."""

    head: str
    tail: str
    details: Row


class _Text(NamedTuple):
    part: Part
    text: str
    revision: str
    starts: dict[int, int]  # of its rows, by their lines


class Publisher:
    def __init__(self, call: WriteCall, scratch: sqlite3.Connection, parts: Parts, frame: Frame) -> None:
        self._call = call
        self._scratch = scratch
        self._parts = parts
        self._frame = frame
        # A part that has no rows, and had none, needs no word of this load.
        self._due = [part for part in parts.open if part is parts.own or part.claims or not part.was_empty]
        self.misread = 0

    def is_published(self) -> bool:
        """Whether each part shows this very text already, at this date if one was given."""
        published_at = self._frame.details["published_at"]
        return all(
            published_at in (None, part.published_at) and self._text(part).revision == part.revision
            for part in self._due
        )

    def write(self, is_repeat: bool, tick: Callable[[], None]) -> Iterator[Outcome]:
        """An outcome for each new claim. A repeat publishes nothing, but may correct the documents' details."""
        for batch in self._batches():
            rows = [row for each in batch for row in self._publications(each, is_repeat)]
            self._call.flush([row | {"line": line} for line, row in enumerate(rows)], partial(self._publish, batch))
            subjects.record(self._call, self._new_claims(batch))
            # The cells of one row share its line, so the writers know each by its own number.
            for outcome in restoring.append_claims(self._call, self._new_claims(batch)):
                tick()
                [(line,)] = self._scratch.execute("select line from cells where no = ?", (outcome.line,))
                yield Outcome(line, outcome.id, outcome.status, outcome.field, outcome.reason)

    def _batches(self) -> Iterator[list[_Text]]:
        batch: list[_Text] = []
        claims = characters = 0
        for part in self._due:
            claims, characters = claims + part.claims, characters + part.characters
            is_full = claims > CLAIMS_IN_A_PART or characters > limits.BATCH_CHARACTERS or len(batch) == PARTS_AT_ONCE
            if batch and is_full:
                yield batch
                batch, claims, characters = [], part.claims, part.characters
            batch.append(self._text(part))
        yield batch

    def _text(self, part: Part) -> _Text:
        pieces, length = [self._frame.head], len(self._frame.head)
        starts: dict[int, int] = {}
        query = "select line, before, text from rows where part = ? order by line"
        for line, before, text in self._scratch.execute(query, (part.document_id,)):
            pieces.append(before + text if starts else text)
            length += len(pieces[-1])
            starts[line] = length - len(text)
        text = "".join(pieces) + self._frame.tail
        return _Text(part, text, documents.revision_of(text), starts)

    def _publications(self, each: _Text, is_repeat: bool) -> Iterator[Row]:
        """A part is not published for a file that has none of its rows. But the table's first file and its next one
        must say so, or these rows would count in their time too.
        """
        part, own = each.part, self._parts.own
        row = self._frame.details | {"document_id": part.document_id, "source_id": part.source_id}
        empty: Row = row | {"text": self._frame.head + self._frame.tail, "claim_ids": [], "title": None, "uri": None}
        if part.revision is None and own.first_at and own.first_at < self._parts.at:
            yield empty | {"published_at": own.first_at}
        listed = None if is_repeat else [id for (id,) in self._scratch.execute(LISTED, (part.document_id,))]
        yield row | {"text": each.text, "claim_ids": listed}
        if part.claims and own.next_at and part.next_at != own.next_at:
            yield empty | {"published_at": own.next_at}

    def _publish(self, batch: list[_Text], transaction: Transaction, rows: list[Row]) -> list[Outcome]:
        misread = [claim_id for each in batch for claim_id in self._misread(transaction, each)]
        outcomes = [raise_if_refused(each) for each in documents.send(self._call, transaction, rows)]
        if misread:
            Decider(transaction, self._call.caller.actor, REREAD).retract("claim", misread)
        self.misread += len(misread)
        return outcomes

    def _misread(self, transaction: Transaction, each: _Text) -> set[str]:
        """The latest file is read again with other options, so what was made of it before was never said.

        A claim that a file of another date also made is only outdated, or that date would lose it.
        """
        part = each.part
        is_same_file = each.revision == part.revision and self._frame.details["published_at"] in (
            None,
            part.published_at,
        )
        if not is_same_file or part.next_at is not None:
            return set()
        unmade = {claim_id for (claim_id,) in self._scratch.execute(MISREAD, (part.document_id,))}
        return unmade and unmade - set(transaction.column(ELSEWHEN, part.document_id, part.published_at))

    def _new_claims(self, batch: list[_Text]) -> Iterator[Numbered]:
        for part, _, revision, starts in batch:
            for no, line, start, end, fields, claim_id in self._scratch.execute(NEW_CLAIMS, (part.document_id,)):
                span = {"start": starts[line] + start, "end": starts[line] + end}
                cited = {"source_document_id": part.document_id, "source_revision": revision, "source_span": span}
                yield no, pickle.loads(fields) | cited | {"claim_id": claim_id}
