"""The versioned list of predicates and their rules."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer, model_validator

from ledger import limits
from ledger.errors import InvalidInput
from ledger.records.fields import Days, Id, Record, Share, Text, at_most

Cardinality = Literal["one", "many"]
ValueType = Literal["text", "number", "boolean", "date"]


class Predicate(Record):
    cardinality: Cardinality = "many"
    ttl_days: Days | None = None
    half_life_days: Days | None = None
    min_score: Share = 0.0
    accept_at: Share = 0.5
    review: bool = False
    subject_types: list[Id] = Field(default_factory=list, max_length=limits.PREDICATES)
    object_types: list[Id] = Field(default_factory=list, max_length=limits.PREDICATES)
    aliases: list[Id] = Field(default_factory=list, max_length=100)
    description: Text | None = None
    value_type: ValueType | None = None

    @model_validator(mode="after")
    def _takes_values_or_entities(self) -> Self:
        if self.value_type and self.object_types:
            raise InvalidInput("give either this, for values, or object_types, for entities", "value_type")
        return self

    @model_serializer(mode="wrap")
    def _with_a_type_only_if_set(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """A version is compared with its stored definition, and those from before this rule do not mention it."""
        return {name: rule for name, rule in serialize(self).items() if name != "value_type" or rule}


class EntityType(Record):
    identifiers: list[Id] = Field(default_factory=list, max_length=limits.PREDICATES)
    description: Text | None = None


class Vocabulary(Record):
    version: Id
    open: bool = False
    predicates: Annotated[dict[Id, Predicate], at_most(limits.PREDICATES)] = Field(default_factory=dict)
    entity_types: Annotated[dict[Id, EntityType], at_most(limits.PREDICATES)] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        meanings = {name: name for name in self.predicates}
        for name, predicate in self.predicates.items():
            for alias in predicate.aliases:
                if alias in meanings:
                    raise InvalidInput(f"{alias!r} already means {meanings[alias]}", f"predicates.{name}.aliases")
                meanings[alias] = name
            for kind in predicate.subject_types + predicate.object_types:
                if self.entity_types and kind not in self.entity_types:
                    raise InvalidInput(f"the type {kind!r} is not in entity_types", f"predicates.{name}")
        return self
