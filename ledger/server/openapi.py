"""The published description of /v1. That of each operation comes from its method's signature and docstring."""

import inspect
from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from pydantic import TypeAdapter
from pydantic.json_schema import JsonSchemaMode

from ledger.server.operations import OPERATIONS, Operation
from ledger.server.replies import Error
from ledger.server.routes import arguments_of

Spec = dict[str, Any]
TAGS = {"reader": "Reading", "writer": "Writing", "reviewer": "Deciding"}


def describe(app: FastAPI) -> Spec:
    spec = get_openapi(title=app.title, version=app.version, description=app.description, routes=app.routes)
    types: list[tuple[str, JsonSchemaMode, TypeAdapter[Any]]] = [("error", "serialization", TypeAdapter(Error))]
    for operation in OPERATIONS:
        arguments = arguments_of(operation)
        types.append((operation.name, "validation", TypeAdapter(arguments.model)))
        types.append((operation.name, "serialization", TypeAdapter(arguments.result)))
    schemas, shared = TypeAdapter.json_schemas(types, ref_template="#/components/schemas/{model}")
    named = spec.setdefault("components", {}).setdefault("schemas", {})
    named |= shared["$defs"]
    for operation in OPERATIONS:
        takes = named.pop(arguments_of(operation).model.__name__)
        described = _described(operation, takes, schemas[operation.name, "serialization"])
        spec["paths"][f"/v1/{operation.name}"] = {"get" if operation.is_read else "post": described}
    refusal = {"description": "A refusal, or a failure", **_json(schemas["error", "serialization"])}
    for path, methods in spec["paths"].items():
        for described in methods.values() if path.startswith("/v1/") else ():
            described["responses"].pop("422", None)
            described["responses"]["default"] = refusal
            described["security"] = [{"token": []}]
    spec["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    return spec


def _described(operation: Operation, takes: Spec, gives: Spec) -> Spec:
    roles = [f"It needs the role {operation.role}."]
    roles += [f"`{name}` needs the role reviewer." for name in operation.for_reviewers]
    described = {
        "operationId": operation.name,
        "tags": [TAGS[operation.role]],
        "description": f"{inspect.getdoc(operation.method) or ''}\n\n{' '.join(roles)}".strip(),
        "responses": {"200": {"description": "The result", **_json(gives)}},
    }
    if not operation.is_read:
        return described | {"requestBody": {"required": True, **_json(takes)}}
    objects = arguments_of(operation).objects
    parameters = [
        {"name": name, "in": "query", "required": name in takes.get("required", ())}
        | (_json(schema) if name in objects else {"schema": schema})
        for name, schema in takes["properties"].items()
    ]
    return described | {"parameters": parameters}


def _json(schema: Spec) -> Spec:
    return {"content": {"application/json": {"schema": schema}}}
