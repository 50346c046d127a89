"""A request's arguments, read by the signature of the method that it calls.

They are only given their types here. The repository judges their values, as it does for any caller.
"""

import inspect
import operator
from collections.abc import Iterable, Mapping
from datetime import date, datetime
from functools import reduce
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin, get_type_hints

from pydantic import BeforeValidator, Field, WrapValidator, create_model
from starlette.requests import Request

from ledger import limits
from ledger.errors import InvalidInput
from ledger.formats import json_files
from ledger.records.fields import Record, not_boolean
from ledger.server import query_strings
from ledger.server.operations import Operation

CALLBACKS = ("progress", "on_problem")
# A time arrives as text or as a year.
NOT_IN_JSON = (date, datetime)


class Arguments:
    def __init__(self, operation: Operation) -> None:
        hints = get_type_hints(operation.method)
        bounded = {
            "limit": Annotated[int, Field(ge=1, le=operation.largest_limit), BeforeValidator(not_boolean)],
            "timeout": Annotated[float, Field(ge=0, le=limits.REQUEST_SECONDS), BeforeValidator(not_boolean)],
        }
        fields: dict[str, Any] = {}
        _, *parameters = inspect.signature(operation.method).parameters.values()
        for parameter in parameters:
            if (name := parameter.name) not in (*CALLBACKS, *operation.without):
                kind = bounded.get(name) or _as_json(hints[name])
                fields[name] = (kind, ... if parameter.default is parameter.empty else parameter.default)
        self.model = create_model(f"{operation.name}_arguments", __base__=Record, **fields)
        self.result = hints["return"]
        shapes = {name: {get_origin(each) for each in _choices(_as_json(hints[name]))} for name in fields}
        self.lists = {name for name, origins in shapes.items() if list in origins}
        self.objects = {name for name, origins in shapes.items() if dict in origins}
        self.objects |= {name for name in fields if any(map(_is_record, _choices(hints[name])))}

    def of_query(self, request: Request) -> dict[str, Any]:
        """A list repeats its name, and an object is written as JSON."""
        given = query_strings.read(request, self.lists)
        return self._typed(given | {name: _parsed(text, name) for name, text in given.items() if name in self.objects})

    def of_body(self, body: bytes) -> dict[str, Any]:
        try:
            given = _parsed(body.decode("utf-8-sig"), "body") if body else {}
        except UnicodeDecodeError:
            raise InvalidInput("it must be JSON in UTF-8", "body") from None
        if not isinstance(given, dict):
            raise InvalidInput(f"it must be a JSON object with the fields {', '.join(self.model.model_fields)}", "body")
        return self._typed(given)

    def _typed(self, given: dict[str, Any]) -> dict[str, Any]:
        record = self.model.of(given)
        return {name: getattr(record, name) for name in record.model_fields_set}


def _parsed(text: str, name: str) -> object:
    try:
        return json_files.parse(text)
    except InvalidInput as error:
        raise InvalidInput(error.reason, name) from None


def _choices(kind: Any) -> tuple[Any, ...]:
    return get_args(kind) if get_origin(kind) in (Union, UnionType) else (kind,)


def _as_json(kind: Any) -> Any:
    """The type as JSON can hold it."""
    origin, choices = get_origin(kind), _choices(kind)
    if len(choices) > 1:
        if any(map(_is_record, choices)):
            choices = tuple(each for each in choices if _is_record(each) or each is NoneType)
        return reduce(operator.or_, (_as_json(each) for each in choices if each not in NOT_IN_JSON))
    if _is_record(kind):
        # A bad record gets an outcome of its own, and the good ones are kept.
        return Annotated[kind, WrapValidator(lambda given, _: given)]
    if origin is not None and isinstance(origin, type) and issubclass(origin, Mapping):
        return dict[str, Any]
    if origin in (Iterable, list):
        return list[_as_json(get_args(kind)[0])]  # type: ignore[misc]
    return Annotated[kind, BeforeValidator(not_boolean)] if kind in (int, float) else kind


def _is_record(kind: Any) -> bool:
    return get_origin(kind) is None and isinstance(kind, type) and issubclass(kind, Record)
