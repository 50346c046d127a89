"""The intents that start from words, and so give a model the ids that the others need."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from ledger import limits
from ledger.db.database import Transaction
from ledger.db.session import Session
from ledger.entities import finding
from ledger.entities.finding import FoundEntity
from ledger.errors import NotFound
from ledger.facts.reading import View
from ledger.plans.intents import AtTimes, Intent, Parameters, Rows, clamped
from ledger.records import fields
from ledger.records.results import FoundFact, Passage, SearchResults
from ledger.search import hybrid

SUGGESTIONS = 5
FACT_FIELDS = (
    *("subject_id", "subject_name", "predicate", "object_id", "object_name", "value", "unit"),
    *("valid_from", "valid_to", "is_contested", "claim_ids"),
)
PASSAGE_FIELDS = (
    *("document_id", "revision", "span_start", "span_end", "page", "title", "context", "text"),
    *("published_at", "source_id", "weight", "is_overtaken"),
)
IS_KNOWN = "select exists (select from ledger.entities where entity_id = %s)"

FewWords = Annotated[str, Field(min_length=1, max_length=2_000, pattern=fields.NOT_BLANK)]
FewRows = Annotated[int, clamped(limits.PLAN_ROWS), Field(description="The most rows, from 1 to 100.")]


class SearchParameters(AtTimes):
    query: FewWords = Field(description="A question or some keywords, in plain words.")
    limit: FewRows = 10


class NameParameters(Parameters):
    name: FewWords = Field(description="The name, which may be partial or misspelt.")
    type: fields.Id | None = Field(default=None, description="Only entities of this type.")
    limit: FewRows = 5


@dataclass(frozen=True)
class Finders:
    """Search and the finding of names, with whatever embedder the caller has."""

    search: Callable[[Session, str, int, View], SearchResults]
    find: Callable[[Session, str, int, str | None], list[FoundEntity]]


def intents(session: Session, finders: Finders) -> dict[str, Intent]:
    def search(transaction: Transaction, asked: SearchParameters, most: int) -> Rows:
        view = View.checked(asked.valid_at, asked.known_at, 0)
        found = finders.search(_within(session, transaction), asked.query, most, view)
        return [_row(each) for each in hybrid.taking_turns(found)]

    def find(transaction: Transaction, asked: NameParameters, most: int) -> Rows:
        return [dict(vars(each)) for each in finders.find(_within(session, transaction), asked.name, most, asked.type)]

    return {
        "search": Intent(
            "Facts and passages of documents that match some words, best first, with the ids of their entities.",
            SearchParameters,
            search,
        ),
        "find_entity": Intent(
            "The entities whose names are most like a name, best first. Use it to learn an entity_id.",
            NameParameters,
            find,
        ),
    }


def require_known(session: Session, transaction: Transaction, entity_id: str) -> None:
    """An id that is hidden from the caller is refused in the same words as one that nobody has."""
    if transaction.value(IS_KNOWN, entity_id):
        return
    # A guessed id is mostly a name, often after a type.
    name = entity_id.partition(":")[2].strip() or entity_id
    near = finding.find(_within(session, transaction), None, name.replace("_", " ").strip() or name, SUGGESTIONS, None)
    listed = ", ".join(each.entity_id + (f" ({each.name})" if each.name != each.entity_id else "") for each in near)
    advice = f"Did you mean one of these? {listed}" if near else "Look for it with find_entity or search."
    raise NotFound(f"There is no entity with the id {entity_id!r}. {advice}")


def _within(session: Session, transaction: Transaction) -> Session:
    """A session whose statements are under the plan's time limit."""
    return Session(session.database, session.caller, transaction.connection)


def _row(found: FoundFact | Passage) -> dict[str, object]:
    kind, names = ("passage", PASSAGE_FIELDS) if isinstance(found, Passage) else ("fact", FACT_FIELDS)
    return {"kind": kind} | {name: getattr(found, name) for name in names}
