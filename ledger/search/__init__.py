"""Finding facts by meaning."""

from typing import Annotated

from pydantic import Field

from ledger import embedding, fields, limits
from ledger.reading import View
from ledger.results import FoundFact, SearchResults
from ledger.session import Session

Limit = Annotated[int, Field(ge=1, le=limits.SEARCH_RESULTS)]


def search(session: Session, embedder: embedding.Embedder, query: str, limit: int, view: View) -> SearchResults:
    limit = fields.checked(Limit, "limit", limit)
    [vector] = embedding.embed(embedder, [fields.checked(fields.Words, "query", query)])
    with session.transaction() as transaction:
        rows = transaction.rows(
            "select (fact).*, similarity from ledger_data.search_facts(%s, %s::real[], %s::integer, %s, %s, %s)",
            embedding.model_name(embedder),
            "{" + ",".join(map(repr, vector.tolist())) + "}",
            limit,
            *view,
        )
    return SearchResults([FoundFact.from_row(row) for row in rows])
