"""Intents that operators write in Cypher."""

import json
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field, create_model

from ledger.db.database import Transaction
from ledger.db.session import Session
from ledger.errors import InvalidInput, NotFound
from ledger.graph import cypher_text, queries
from ledger.plans.intents import BUILT_IN, EntityId, Intent, Parameters, Rows
from ledger.records import fields

PlainName = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_]{0,63}$")]
ParameterKind = Literal["entity_id", "text", "integer", "number", "boolean"]
KINDS: dict[str, Any] = {
    "entity_id": EntityId,
    "text": fields.Id,
    "integer": Annotated[int, Field(gt=-(2**63), lt=2**63)],
    "number": Annotated[float, Field(gt=-1e18, lt=1e18)],
    "boolean": bool,
}


def register(session: Session, name: str, query: str, description: str, kinds: Mapping[str, str]) -> None:
    if fields.checked(PlainName, "name", name) in BUILT_IN:
        raise InvalidInput(f"{name} is built in; choose another", "name")
    query = fields.checked(fields.Words, "query", query).strip().removesuffix(";")
    columns = cypher_text.returned_names(query)
    if function := cypher_text.sql_function(query):
        raise InvalidInput(f"a template cannot call the SQL function {function}", "query")
    used = cypher_text.parameter_names(query)
    if unused := sorted(set(kinds) - set(used)):
        raise InvalidInput(f"the query has no ${unused[0]}", "parameters")
    if taken := [each for each in used if each == "limit" or hasattr(Parameters, each)]:
        raise InvalidInput(f"the name ${taken[0]} is reserved", "parameters")
    given = {each: kinds.get(each, "entity_id" if each.endswith("_id") else "text") for each in used}
    parameters = fields.checked(dict[PlainName, ParameterKind], "parameters", given)
    _set(
        session, name, fields.checked(fields.Words, "description", description), query, json.dumps(parameters), columns
    )


def remove(session: Session, name: str) -> None:
    if not _set(session, fields.checked(PlainName, "name", name), None, None, None, None):
        raise NotFound(f"Tenant {session.caller.tenant} has no template {name}.")


def registered(session: Session) -> dict[str, Intent]:
    with session.transaction() as transaction:
        rows = transaction.rows("select * from ledger_data.list_templates()")
    return {row["name"]: _intent(**row) for row in rows}


def _set(session: Session, *template: object) -> bool:
    with session.transaction() as transaction:
        return bool(transaction.value("select ledger_data.set_template(%s, %s, %s, %s::jsonb, %s::text[])", *template))


def _intent(name: str, description: str, parameters: dict[str, str], columns: list[str]) -> Intent:
    def rows(transaction: Transaction, asked: Parameters, most: int) -> Rows:
        arguments = asked.model_dump_json(exclude={"limit"})
        found = transaction.column("select * from ledger_data.run_template(%s, %s::jsonb, %s)", name, arguments, most)
        return [dict(zip(columns, map(queries.from_agtype, row), strict=True)) for row in found]

    declared: dict[str, Any] = {each: (KINDS[kind], ...) for each, kind in parameters.items()}
    entities = tuple(each for each, kind in parameters.items() if kind == "entity_id")
    return Intent(description, create_model(name, __base__=Parameters, **declared), rows, entities)
