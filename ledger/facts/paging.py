"""Reading facts and claims a page at a time, by key, so that writes in between neither repeat nor skip any."""

import json
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, Generic, TypeVar

from pydantic import Field

from ledger.db.session import Session
from ledger.errors import InvalidInput
from ledger.facts.reading import View
from ledger.records import fields
from ledger.records.inputs import State
from ledger.records.results import Fact, RecordedClaim

T = TypeVar("T")
WantedIds = Annotated[list[fields.Id], fields.ONE_OR_MORE]
PageSize = Annotated[int, Field(ge=1, le=10_000)]
KEYS = {1: tuple[fields.Id], 2: tuple[fields.Id, fields.Id]}


@dataclass(frozen=True)
class Page(Generic[T]):
    """`next` is the `after` of the following page, or None on the last. It is safe in a URL."""

    items: list[T]
    next: str | None


def facts(
    session: Session, subject: str | None, predicate: str | None, view: View, after: str | None, limit: int
) -> Page[Fact]:
    about = fields.optional(fields.Id, "subject", subject), fields.optional(fields.Id, "predicate", predicate)
    limit = fields.checked(PageSize, "limit", limit)
    with session.transaction() as transaction:
        rows = transaction.rows(
            "select * from ledger_data.facts_after(%s, %s, %s, %s, %s, %s, %s, %s)",
            *(*view, *about, *key_after(after, 2), limit + 1),
        )
    return page_of([Fact.from_row(row) for row in rows], limit, lambda each: (each.subject_id, each.fact_id))


def claims(
    session: Session,
    subject: str | None,
    document: str | None,
    state: str | None,
    claim_ids: Iterable[str] | None,
    after: str | None,
    limit: int,
) -> Page[RecordedClaim]:
    limit = fields.checked(PageSize, "limit", limit)
    filters = {
        "subject_id = %s": fields.optional(fields.Id, "subject", subject),
        "source_document_id = %s": fields.optional(fields.Id, "document", document),
        "state = %s": fields.optional(State, "state", state),
        "claim_id = any(%s::text[])": fields.optional(WantedIds, "claim_ids", claim_ids),
    }
    given = {test: value for test, value in filters.items() if value is not None}
    with session.transaction() as transaction:
        rows = transaction.rows(
            f"select * from ledger.claims where {' and '.join(['claim_id > %s', *given])} order by claim_id limit %s",
            *(*key_after(after, 1), *given.values(), limit + 1),
        )
    return page_of([RecordedClaim.from_row(row) for row in rows], limit, lambda each: (each.claim_id,))


def page_of(items: list[T], limit: int, key: Callable[[T], Sequence[object]]) -> Page[T]:
    """One item more than the limit shows that there is a next page."""
    if len(items) <= limit:
        return Page(items, None)
    return Page(items[:limit], urlsafe_b64encode(json.dumps(key(items[limit - 1])).encode()).decode().rstrip("="))


def key_after(after: str | None, length: int) -> list[str]:
    if after is None:
        return [""] * length
    return decoded(after, lambda key: list(fields.checked(KEYS[length], "after", key)))


def decoded(after: str, check: Callable[[object], T]) -> T:
    """The key in a page's `next`. `check` raises ValueError if it is that of another kind of page."""
    try:
        return check(json.loads(urlsafe_b64decode(after + "==")))
    except (ValueError, TypeError, RecursionError):
        raise InvalidInput("it is not the `next` of a page of this kind", "after") from None
