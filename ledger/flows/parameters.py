"""Parameter definitions, which templates share by name."""

import json
from functools import cache
from importlib.resources import files
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from ledger.errors import InvalidInput
from ledger.flows.secrets import Secret
from ledger.records import fields
from ledger.records.fields import Record, Text

FiniteFloat = Annotated[float, Field(allow_inf_nan=False)]
TYPES: dict[str, Any] = {
    "string": fields.Words,
    "integer": int,
    "number": FiniteFloat,
    "boolean": bool,
    "secret": Secret,
}


class Parameter(Record):
    """With no default it must be given, unless it is `optional`: a setting that it fills is then left out."""

    type: Literal["string", "integer", "number", "boolean", "secret"]
    default: Any = None
    optional: bool = False
    minimum: FiniteFloat | None = None
    maximum: FiniteFloat | None = None
    choices: Annotated[list[Any], Field(min_length=1, max_length=1000)] | None = None
    description: Text | None = None

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        if (self.minimum, self.maximum) != (None, None) and self.type not in ("integer", "number"):
            raise InvalidInput("only an integer or a number has bounds", "type")
        if self.minimum is not None and self.maximum is not None and self.minimum > self.maximum:
            raise InvalidInput("it is above the maximum", "minimum")
        for each in self.choices or ():
            self.value("choices", each)
        if self.default is not None:
            self.value("default", self.default)
        return self

    @property
    def is_required(self) -> bool:
        return self.default is None and not self.optional

    def value(self, name: str, given: object) -> Any:
        """Text is read by the type, as from a command line. None takes the default."""
        given = self.default if given is None else given
        if given is None:
            if self.is_required:
                raise InvalidInput("it is required", name)
            return None
        value = self._typed(name, given)
        if self.minimum is not None and value < self.minimum:
            raise InvalidInput(f"it must be at least {self.minimum:g}, not {value}", name)
        if self.maximum is not None and value > self.maximum:
            raise InvalidInput(f"it must be at most {self.maximum:g}, not {value}", name)
        if self.choices and value not in [self._typed(name, each) for each in self.choices]:
            raise InvalidInput(f"it must be one of {', '.join(map(str, self.choices))}, not {value!r:.40}", name)
        return value

    def _typed(self, name: str, given: object) -> Any:
        if isinstance(given, bool) and self.type in ("integer", "number"):
            raise InvalidInput("it must be a number", name)
        return fields.checked(TYPES[self.type], name, given)


@cache
def built_in() -> dict[str, Parameter]:
    definitions = json.loads(files(__package__).joinpath("parameters.json").read_bytes())
    return {name: Parameter.of(each) for name, each in definitions.items()}
