"""Operators' own queries: Cypher on an audience's graph, and SQL."""

import json
import re
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from ledger import cypher_text, fields
from ledger.database import Transaction
from ledger.errors import InvalidInput, NotFound, SchemaMismatch
from ledger.session import Session

# AGE prints JSON with `::vertex`, `::edge`, `::path` or `::numeric` after some values.
STRING_OR_ANNOTATION = re.compile(r'("(?:[^"\\]|\\.)*")|::[a-z]+')


def cypher(session: Session, query: str, parameters: Mapping[str, Any], timeout: float) -> list[dict[str, Any]]:
    query = fields.checked(fields.Words, "query", query).strip().removesuffix(";")
    names = cypher_text.returned_names(query)
    values = json.dumps(fields.checked(fields.JsonObject, "parameters", dict(parameters)), ensure_ascii=False)
    with _rolled_back(session) as transaction:
        graph = _graph_name(transaction, session.caller.tenant)
        transaction.run("set local search_path = ag_catalog, pg_catalog")
        transaction.run("select set_config('statement_timeout', %s, true)", str(max(1, round(timeout * 1000))))
        # AGE takes the query only as a dollar-quoted constant. A random tag cannot be closed from inside it.
        tag = f"$q{secrets.token_hex(8)}$"
        columns = ", ".join(f"c{n} agtype" for n in range(len(names)))
        rows = transaction.run(
            f"select * from cypher('{graph}', {tag}{query.replace('%', '%%')}\n{tag}, %s) as ({columns})", values
        ).all()
    return [dict(zip(names, map(_from_agtype, row), strict=True)) for row in rows]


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


def _graph_name(transaction: Transaction, tenant: str) -> str:
    scopes = transaction.value("select ledger_data.scope_set(ledger.scopes())")
    audiences = transaction.rows("select * from ledger_data.audience_graphs(%s)", tenant)
    if not audiences:
        raise NotFound(f"Tenant {tenant} has no graph yet. Load something, and run `ledger work`.")
    audience = next((each for each in audiences if each["scopes"] == scopes), None)
    if audience is None:
        known = "; ".join(", ".join(each["scopes"]) for each in audiences)
        raise NotFound(
            f"Tenant {tenant} has no audience for the scopes {', '.join(scopes)}. It has: {known}. "
            "Run `ledger work` if they are new, or declare one with `ledger add-audience`."
        )
    match audience["graph_state"]:
        case "no AGE":
            raise SchemaMismatch("Cypher needs Apache AGE. Preload it, then run `ledger migrate` and `ledger work`.")
        case "not built":
            raise NotFound("The graph is not built yet. Run `ledger work`.")
        case "broken":
            raise SchemaMismatch("The graph is broken, as after a restore. `ledger work` makes it again.")
    return str(audience["graph_name"])


def _from_agtype(text: str | None) -> Any:
    return None if text is None else json.loads(STRING_OR_ANNOTATION.sub(lambda match: match[1] or "", text))
