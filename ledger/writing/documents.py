"""Adding documents and their revisions."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from ledger import limits
from ledger.db.database import Row, Transaction
from ledger.records import times
from ledger.records.fields import instant
from ledger.records.inputs import Document
from ledger.records.results import Outcome
from ledger.writing.call import Numbered, WriteCall

MAY_BE_SUPERSEDED = "it is an earlier text of its document, and a refused row below may be the later one; mend that row"


class UndatedPart(Document):
    """A row or message with neither an id nor a time of its own. Any `published_at` was assumed for it."""


def revision_of(text: str) -> str:
    return "sha256:" + hashlib.sha256(text.encode()).hexdigest()


def add(
    call: WriteCall,
    given: Iterable[Numbered],
    route: str | None = None,
    precedes_unread: Callable[[int], bool] = lambda _: False,
    read_from: Callable[[int], str | None] = lambda _: None,
) -> Iterator[Outcome]:
    """Undated rows A and B of one document, given again, must not publish A and then B once more.

    So a return to an earlier text with no new date is held until the end, and dropped if a later row of its document
    comes. If a later row that may be of its document was refused, so is the return. `precedes_unread` says that of a
    line, for rows that were too faulty to be given. A `route` takes the revisions on into a flow.
    `read_from` gives the address of a line's file.
    """
    held: dict[str, Row] = {}
    last_batch: dict[int, Row] = {}
    last_refused: dict[str | None, int] = {}

    def write(hold_reverts: bool, transaction: Transaction, batch: Sequence[Row]) -> list[Outcome]:
        last_batch.clear()
        last_batch.update({row["line"]: row for row in batch})
        return send(call, transaction, batch, hold_reverts, route)

    def prepare(line: int, document: Document) -> Row:
        return as_row(call, line, document) | {"read_from": read_from(line)}

    for outcome in call.stream(Document, given, prepare, partial(write, True)):
        if outcome.status == "refused":
            last_refused[outcome.id] = outcome.line
        elif outcome.id in held:
            yield Outcome(held.pop(outcome.id)["line"], outcome.id, "present")
        if str(outcome.status) == "held":
            held[last_batch[outcome.line]["document_id"]] = last_batch[outcome.line]
        else:
            yield outcome
    due: list[Row] = []
    characters = 0
    for document_id, row in held.items():
        line = row["line"]
        if precedes_unread(line) or any(last_refused.get(id, line) > line for id in (document_id, None)):
            yield Outcome(line, document_id, "refused", "text", MAY_BE_SUPERSEDED)
            continue
        due.append(row)
        characters += len(row["text"])
        if len(due) >= limits.BATCH_ROWS or characters >= limits.BATCH_CHARACTERS:
            yield from call.flush(due, partial(write, False))
            due, characters = [], 0
    yield from call.flush(due, partial(write, False))


def send(
    call: WriteCall, transaction: Transaction, rows: Sequence[Row], hold_reverts: bool = False, route: str | None = None
) -> list[Outcome]:
    """The database takes one row of a document at a time, so further ones go in further rounds."""
    rounds: defaultdict[int, list[Row]] = defaultdict(list)
    seen: Counter[str] = Counter()
    for row in rows:
        rounds[seen[row["document_id"]]].append(row)
        seen[row["document_id"]] += 1
    return [
        each
        for round in rounds.values()
        for each in call.send(transaction, "add_documents", round, hold_reverts, route)
    ]


def as_row(call: WriteCall, line: int, document: Document) -> Row:
    return {
        "line": line,
        "document_id": document.document_id,
        "source_id": document.source_id,
        "text": document.text,
        "title": document.title,
        "uri": document.uri,
        "metadata": document.metadata,
        "page_starts": document.page_starts,
        "published_at": instant("published_at", document.published_at),
        "utc_offset": times.utc_offset(document.published_at),
        "is_date_assumed": isinstance(document, UndatedPart),
        "policy_scope": document.policy_scope or call.caller.default_scopes,
    }
