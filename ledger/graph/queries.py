"""Operators' own queries: Cypher on an audience's graph, and SQL."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from ledger.db.database import Transaction
from ledger.db.session import Session
from ledger.errors import InvalidInput
from ledger.graph import cypher_text
from ledger.records import exact, fields

# AGE prints JSON with `::vertex`, `::edge`, `::path` or `::numeric` after some values.
STRING_OR_ANNOTATION = re.compile(r'("(?:[^"\\]|\\.)*")|::[a-z]+')


def cypher(session: Session, query: str, parameters: Mapping[str, Any], timeout: float) -> list[dict[str, Any]]:
    query = fields.checked(fields.Words, "query", query).strip().removesuffix(";")
    names = cypher_text.returned_names(query)
    values = exact.dumps(fields.checked(fields.JsonObject, "parameters", dict(parameters)), ensure_ascii=False)
    with _rolled_back(session) as transaction, transaction.time_limit(timeout):
        graph = transaction.value("select ledger_data.caller_graph()")
        rows = transaction.column(
            "select * from ledger_data.run_cypher(%s, %s, %s, %s, null)", graph, query, len(names), values
        )
    return [dict(zip(names, map(from_agtype, row), strict=True)) for row in rows]


def sql(session: Session, query: str) -> list[dict[str, Any]]:
    with _rolled_back(session) as transaction:
        result = transaction.run(fields.checked(fields.Words, "query", query))
        if not result.returns_rows:
            raise InvalidInput("Give one query that returns rows. No change that it makes is kept.")
        names = cypher_text.distinct(list(result.keys()))
        return [dict(zip(names, row, strict=True)) for row in result]


@contextmanager
def _rolled_back(session: Session) -> Iterator[Transaction]:
    # A read-only transaction is not enough: AGE 1.5 sets properties in one.
    with session.transaction() as transaction:
        yield transaction
        transaction.connection.rollback()


def from_agtype(text: str | None) -> Any:
    return None if text is None else json.loads(STRING_OR_ANNOTATION.sub(lambda match: match[1] or "", text))
