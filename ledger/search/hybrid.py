"""One search, from the caller's words to the results."""

from collections.abc import Callable

from ledger.db.session import Session
from ledger.facts.reading import View
from ledger.records import fields
from ledger.records.fields import Limit
from ledger.records.results import SearchResults
from ledger.search import facts, passages, vectors
from ledger.search.query import Query, Signal

EmbedQuery = Callable[[Session, str], vectors.Embedded]


def search(
    session: Session,
    embed: EmbedQuery,
    text: str,
    limit: int,
    view: View,
    predicate: str | None = None,
    left_out: frozenset[Signal] = frozenset(),
) -> SearchResults:
    limit, text = fields.checked(Limit, "limit", limit), fields.checked(fields.Words, "query", text)
    predicate = fields.optional(fields.Id, "predicate", predicate)
    # No transaction is open during the model call.
    embedded = vectors.Embedded() if "vectors" in left_out else embed(session, text)
    query = Query(text, limit, view, predicate, left_out, embedded.model, embedded.vector)
    with session.statements() as transaction:
        found = passages.find(transaction, query)
        found_facts, entities = facts.find(transaction, query, found)
    return SearchResults(list(found.values())[:limit], found_facts, entities, embedded.model, embedded.note)
