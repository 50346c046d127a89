"""One call of a writer, which may run to many batches."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from datetime import datetime
from functools import partial
from itertools import chain, repeat
from typing import TypeVar

from ledger import limits
from ledger.db.database import Row, Transaction
from ledger.db.session import Session
from ledger.errors import InvalidInput
from ledger.records import exact
from ledger.records.inputs import Owned
from ledger.records.results import Outcome
from ledger.writing.overlapping import Writers, yielding

T = TypeVar("T")
R = TypeVar("R", bound=Owned)
Write = Callable[[Transaction, Sequence[T]], list[Outcome]]
Numbered = tuple[int, object]
"""A line's number, and its record, its fields, or the InvalidInput that reading it raised."""

ROWS_WORTH_NEW_STATISTICS = 200
# Batches that are read ahead start small, so that the database and the workers soon have work.
FIRST_ROWS_AHEAD, ROWS_AHEAD = (500, 1_000), 2_000


def refused(line: int, id: str | None, error: InvalidInput) -> Outcome:
    return Outcome(line, id, "refused", error.field, error.reason)


def raise_if_refused(outcome: Outcome) -> Outcome:
    if outcome.status == "refused":
        raise InvalidInput(outcome.reason or "", outcome.field)
    return outcome


class WriteCall:
    """All its batches share one recording time, so that the order of its rows gives none of them a later date."""

    def __init__(self, session: Session, as_reviewer: bool = False) -> None:
        self.session = session
        self.caller = session.caller
        self.as_reviewer = as_reviewer
        self._recorded_at: datetime | None = None

    def recorded_at(self, transaction: Transaction) -> datetime:
        if self._recorded_at is None:
            self._recorded_at = transaction.value("select clock_timestamp()")
        return self._recorded_at

    def send(self, transaction: Transaction, function: str, rows: Sequence[Row], *more: object) -> list[Outcome]:
        """Calls one of the database's write functions, which all take rows as JSON and answer for each."""
        if not rows:
            return []
        # The first batch brings the recording time back with it, to save a round trip.
        answers = transaction.run(
            f"select *{'' if self._recorded_at else ', statement_timestamp()'} from ledger_data.{function}"
            f"(%s::jsonb, %s, coalesce(%s, statement_timestamp()){', %s' * len(more)})",
            exact.dumps(rows, ensure_ascii=False),
            self.caller.actor,
            self._recorded_at,
            *more,
        ).all()
        self._recorded_at = self._recorded_at or answers[0][-1]
        width = len(Outcome.__match_args__)
        return [Outcome(*answer[:width]) for answer in answers]

    def stream(
        self,
        kind: type[R],
        given: Iterable[Numbered],
        prepare: Callable[[int, R], T],
        write: Write[T],
        reads_ahead: bool = False,
        *,
        is_plain: Callable[[Sequence[T]], bool] = lambda _: False,
    ) -> Iterator[Outcome]:
        """Checks each record and writes the good ones, a batch at a time.

        A batch holds what `prepare` makes of its records: plain rows cost the garbage collector far less than models.
        `reads_ahead` writes in threads while the next batch is checked. That suits a file, but not a caller's own
        iterator. A batch `is_plain` if one statement writes it, and its order among others like it changes nothing.
        """

        def written(batch: list[T], refusals: list[Outcome], write: Write[T], in_transaction: bool) -> list[Outcome]:
            return sorted(refusals + self.flush(batch, write, in_transaction), key=lambda outcome: outcome.line)

        if self.session.is_joined or not reads_ahead:
            for batch, refusals in self._batches(kind, given, prepare, repeat(limits.BATCH_ROWS)):
                yield from written(batch, refusals, write, not is_plain(batch))
            return

        def watched(transaction: Transaction, batch: Sequence[T]) -> list[Outcome]:
            with writers.watching(transaction):
                return write(transaction, batch)

        with self.session.statements() as statements:
            self.recorded_at(statements)
        writers = Writers[list[Outcome]]()
        sizes = (min(size, limits.BATCH_ROWS) for size in chain(FIRST_ROWS_AHEAD, repeat(ROWS_AHEAD)))
        writes = (
            (partial(written, batch, refusals, watched, True), is_plain(batch))
            for batch, refusals in self._batches(kind, yielding(given), prepare, sizes)
        )
        with closing(writers.run(writes)) as results:
            for outcomes in results:
                yield from outcomes

    def flush(self, batch: Sequence[T], write: Write[T], in_transaction: bool = True) -> list[Outcome]:
        is_large = len(batch) >= ROWS_WORTH_NEW_STATISTICS

        def work(transaction: Transaction) -> list[Outcome]:
            outcomes = write(transaction, batch)
            if is_large:
                transaction.run("select ledger_data.refresh_statistics(%s)", self.caller.tenant)
            return outcomes

        return self.session.write(work, in_transaction=in_transaction or is_large) if batch else []

    def _batches(
        self, kind: type[R], given: Iterable[Numbered], prepare: Callable[[int, R], T], sizes: Iterator[int]
    ) -> Iterator[tuple[list[T], list[Outcome]]]:
        batch: list[T] = []
        refusals: list[Outcome] = []
        characters, rows = 0, next(sizes)
        for line, item in given:
            try:
                record = self._check(kind, item)
                batch.append(prepare(line, record))
                characters += _size(record)
            except InvalidInput as error:
                refusals.append(refused(line, None, error))
            if len(batch) + len(refusals) >= rows or characters >= limits.BATCH_CHARACTERS:
                yield batch, refusals
                batch, refusals, characters, rows = [], [], 0, next(sizes)
        yield batch, refusals

    def check_tenant(self, record: Owned) -> None:
        if record.tenant_id not in (None, self.caller.tenant):
            raise InvalidInput(f"it is {record.tenant_id!r}, but you write to {self.caller.tenant!r}", "tenant_id")

    def _check(self, kind: type[R], item: object) -> R:
        if isinstance(item, InvalidInput):
            raise item
        record = kind.of(item)
        self.check_tenant(record)
        return record


def _size(record: Owned) -> int:
    """Roughly how many characters a record will take to send."""
    size = 0
    for value in record.__dict__.values():
        if value is not None:
            size += len(value) if isinstance(value, str) else len(repr(value)) if isinstance(value, dict | list) else 8
    return size
