"""The records that users write."""

import re
from functools import lru_cache
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from ledger import limits
from ledger.errors import InvalidInput
from ledger.records import times
from ledger.records.fields import (
    Days,
    DocumentText,
    Id,
    JsonObject,
    Record,
    Scalar,
    Scopes,
    Share,
    Tenant,
    Text,
    Time,
    Words,
    at_most,
    json_of_length,
)

State = Literal["candidate", "accepted", "rejected", "retracted", "outdated"]
Stance = Literal["holds", "began", "denied"]
REVISION_PREFIX = re.compile(r"(?:sha256:)?([0-9a-f]{1,64})")


@lru_cache(maxsize=256)  # The claims of a document come together.
def _revision_prefix(given: str) -> str:
    match = REVISION_PREFIX.fullmatch(given.lower())
    if not match:
        raise ValueError(f"{given!r:.80} is not sha256: and hex digits, nor the start of that")
    return "sha256:" + match[1]


class Owned(Record):
    tenant_id: Tenant | None = None


class Span(Record):
    """Unicode code points of a revision, counted from 0, with the end excluded."""

    start: int = Field(ge=0, le=limits.DOCUMENT_LENGTH)
    end: int = Field(ge=0, le=limits.DOCUMENT_LENGTH)

    @model_validator(mode="after")
    def _is_not_empty(self) -> Self:
        if self.start >= self.end:
            raise ValueError(f"it is empty: it starts at {self.start} and ends at {self.end}")
        return self


class Assertion(Owned):
    """What a claim says, apart from where it was said."""

    subject_id: Id
    predicate: Id
    object_id: Id | None = None
    value: Scalar | None = None
    claim_id: Id | None = None
    policy_scope: Scopes | None = None
    state: State = "candidate"
    valid_from: Time = None
    valid_to: Time = None
    confidence: Share = 1.0
    observed_at: Time = None
    ttl_days: Days | None = None
    description: Text | None = None
    qualifiers: JsonObject | None = None
    stance: Stance | None = None
    unit: Id | None = None

    @model_validator(mode="after")
    def _says_one_thing_for_some_time(self) -> Self:
        if (self.object_id is None) == (self.value is None):
            raise InvalidInput("give exactly one of object_id and value", "object_id")
        if self.unit is not None and self.value is None:
            raise InvalidInput("only a value can have one, not an object_id", "unit")
        if self.stance == "began" and self.valid_from is None:
            raise InvalidInput("it is required with the stance began, to say when", "valid_from")
        if self.valid_to is not None:
            try:
                end = times.parse(str(self.valid_to)).as_end()
            except ValueError as error:
                raise InvalidInput(str(error), "valid_to") from None
            if self.valid_from is not None and end <= (start := times.parse(str(self.valid_from)).start):
                fault = "ends before it starts" if end < start or len(str(self.valid_to)) < 10 else "is empty"
                raise InvalidInput(f"the window from {self.valid_from} to {self.valid_to} {fault}", "valid_to")
        return self


class Claim(Assertion):
    """One assertion, with the characters of a document that make it."""

    source_document_id: Id
    extractor_version: Id
    source_revision: Annotated[str, AfterValidator(_revision_prefix)] | None = None
    source_span: Span | None = None
    quote: Words | None = None

    @model_validator(mode="after")
    def _cites(self) -> Self:
        if self.source_span is None and self.quote is None:
            raise InvalidInput("give a source_span or a quote", "source_span")
        return self


class EventClaim(Assertion):
    """A claim that cites a part of its event's payload by JSON Pointer."""

    pointer: Text
    extractor_version: Id = "event"


class Event(Owned):
    """Something that a program reports, such as a deploy or a payment."""

    event_id: Id
    source_id: Id
    time: Time
    payload: Annotated[Any, json_of_length(limits.JSON_LENGTH)]
    type: Id | None = None
    participants: list[Id] = Field(default_factory=list, max_length=limits.LIST_LENGTH)
    claims: list[EventClaim] = Field(default_factory=list, max_length=limits.LIST_LENGTH)
    policy_scope: Scopes | None = None

    @model_validator(mode="after")
    def _has_a_time(self) -> Self:
        if self.time is None:
            raise InvalidInput("it is blank", "time")
        return self


class Document(Owned):
    """A text, as a source showed it at one time."""

    document_id: Id
    source_id: Id
    text: DocumentText
    title: Text | None = None
    uri: Text | None = None
    metadata: JsonObject | None = None
    published_at: Time = None
    policy_scope: Scopes | None = None
    page_starts: list[int] | None = None

    @model_validator(mode="after")
    def _pages_cover_the_text(self) -> Self:
        starts = self.page_starts
        if starts is not None and (starts[:1] != [0] or starts != sorted(starts) or starts[-1] > len(self.text)):
            raise InvalidInput("it must rise from 0, and stay inside the text", "page_starts")
        return self


class Entity(Owned):
    """An entity's name. With a `source_document_id` it takes that document's scopes, and is withdrawn with it."""

    entity_id: Id
    name: Words | None = None
    type: Id | None = None
    description: Text | None = None
    identifiers: Annotated[dict[Id, Id], at_most(limits.SCOPES)] | None = None
    source_document_id: Id | None = None
    policy_scope: Scopes | None = None


class Source(Owned):
    source_id: Id
    weight: Share | None = None
    group: Id | None = None


# What only a load folder holds: the records, and the further fields, that let an export give the same facts.


class LoadedDocument(Document):
    """One publication of a history. Without a `published_at`, it counts as published at `recorded_at`.

    That of a table of facts lists in `claim_ids` the claims that its rows make.
    """

    recorded_at: Time
    claim_ids: list[Id] | None = None
    read_from: Text | None = None
    renamed_from: Id | None = None


class Grounding(Record):
    """What became of the quote that the model offered for a claim."""

    grounding: Literal["found", "not found"]
    offered_quote: Text | None = None
    event_id: Id | None = None
    is_supported: bool | None = None
    checker: Words | None = None

    @model_validator(mode="after")
    def _names_its_checker(self) -> Self:
        if (self.is_supported is None) != (self.checker is None):
            raise InvalidInput("give both is_supported and checker, or neither", "checker")
        return self


class CoinedRule(Record):
    """The rule that an extractor gave a claim's predicate. An empty one says that the claim was written under none."""

    cardinality: Literal["one", "many"] | None = None
    coined_by: Id | None = None

    @model_validator(mode="after")
    def _names_its_extractor(self) -> Self:
        if (self.cardinality is None) != (self.coined_by is None):
            raise InvalidInput("give both cardinality and coined_by, or neither", "coined_by")
        return self


class LoadedClaim(Claim):
    """`reason` is that of the reviewer's verdict in `state`, which covers the sentences in `approved_revisions` too."""

    reason: Words | None = None
    approved_revisions: list[Id] | None = Field(default=None, max_length=limits.LIST_LENGTH)
    extraction: Grounding | None = None
    coined_rule: CoinedRule | None = None


class SourcedClaim(LoadedClaim):
    """The columns of a table of facts. A row names its source, since it cites no document that would."""

    source_id: Id | None = None


class Mention(Record):
    """The characters in which an extractor found an entity or an event."""

    extractor_version: Id
    source_revision: Annotated[str, AfterValidator(_revision_prefix)]
    source_span: Span

    def as_row(self) -> dict[str, Any]:
        return {
            "extractor_version": self.extractor_version,
            "source_revision": self.source_revision,
            "span_start": self.source_span.start,
            "span_end": self.source_span.end,
        }


class LoadedEntity(Entity):
    extraction: Mention | None = None

    @model_validator(mode="after")
    def _was_extracted_from_a_document(self) -> Self:
        if self.extraction and not self.source_document_id:
            raise InvalidInput("it is required with extraction", "source_document_id")
        return self


class ExtractedEvent(Owned):
    event_id: Id
    source_document_id: Id
    extraction: Mention
    type: Id | None = None
    time: Time = None
    participants: list[Id] = Field(default_factory=list, max_length=limits.LIST_LENGTH)
    description: Text | None = None


class Merge(Owned):
    entity_id: Id
    other_id: Id
    action: Literal["merge", "keep apart"] = "merge"
    reason: Words = "loaded"
    policy_scope: Scopes | None = None
    decided_by: Literal["review", "resolve", "judge"] = "review"

    @model_validator(mode="after")
    def _names_two(self) -> Self:
        if self.entity_id == self.other_id:
            raise InvalidInput("it is the same as entity_id", "other_id")
        return self


class Preference(Owned):
    claim_id: Id
    reason: Words


class Retraction(Owned):
    """Its target need not be stored. It then bars it, and `policy_scope` says who may know that.

    For a source or an extractor version, `policy_scope` is also what it covers: by default, all that the caller holds.
    """

    kind: Literal["claim", "document", "source", "extractor"]
    target: Id
    reason: Words
    policy_scope: Scopes | None = None
    source_document_id: Id | None = None  # of a claim, whose id may be a digest that must go when that is erased
