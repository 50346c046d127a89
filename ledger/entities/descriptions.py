"""An entity with one description: the one that a model condensed, or else an extract."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from ledger.db.session import Session
from ledger.errors import NotFound
from ledger.records import fields
from ledger.records.results import FromRow

MOST_CONDENSED = 20
MOST_IN_AN_EXTRACT = 3

# One entity record, as `ledger_data.citable` gives it.
CitableRecord = dict[str, Any]


@dataclass(frozen=True)
class DescriptionCitation(FromRow):
    """The revision and the span are None for a description that a user supplied with a document."""

    document_id: str
    revision: str | None
    span_start: int | None
    span_end: int | None


@dataclass(frozen=True)
class DescribedEntity(FromRow):
    entity_id: str
    name: str
    type: str | None
    merged_ids: list[str]
    description: str | None
    citations: list[DescriptionCitation]
    is_condensed: bool


def describe(session: Session, entity_id: str) -> DescribedEntity:
    row = details(session, fields.checked(fields.Id, "entity_id", entity_id))
    if row is None:
        raise NotFound(f"There is no entity {entity_id!r} in tenant {session.caller.tenant} within your scopes.")
    if stored := condensed_for(row, row["descriptions"]):
        text = stored["text"]
        cited = [each for each in stored["sources"] if each["record_no"] in stored["cited_nos"]]
    else:
        cited = distinct(row["descriptions"])[:MOST_IN_AN_EXTRACT]
        text = " ".join(each["text"] for each in cited) or None
    citations = list(dict.fromkeys(DescriptionCitation.from_row(each) for each in cited if each["document_id"]))
    return DescribedEntity.from_row(row, description=text, citations=citations, is_condensed=bool(stored))


def details(session: Session, entity_id: str) -> Any:
    with session.transaction() as transaction:
        rows = transaction.rows("select * from ledger_data.entity_details(%s, %s::integer)", entity_id, MOST_CONDENSED)
    return rows[0] if rows else None


def condensed_for(row: Any, visible: Sequence[CitableRecord]) -> dict[str, Any] | None:
    """The one that was made for readers who see these descriptions. A narrower one would leave some out."""
    return next((each for each in row["condensed"] if set(each["scopes"]) == scopes_of(visible)), None)


def scopes_of(sources: Iterable[CitableRecord]) -> frozenset[str]:
    return frozenset(scope for each in sources for scope in each["scopes"])


def distinct(sources: Iterable[CitableRecord]) -> list[CitableRecord]:
    found: dict[str, CitableRecord] = {}
    for each in sources:
        found.setdefault(" ".join(each["text"].casefold().split()).rstrip("."), each)
    return list(found.values())
