"""What reads and writes return. The fields are those of the SQL views of the same names."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any, ClassVar, Literal, Self

Value = str | int | float | Decimal | bool
# A report lists at most this many problems, and as many notes. It counts them all.
PROBLEMS_KEPT = 10_000


class FromRow:
    __dataclass_fields__: ClassVar[dict[str, Any]]

    @classmethod
    def from_row(cls, row: Any, **given: Any) -> Self:
        """Takes each field that is not given from the column of its name."""
        return cls(*[given[name] if name in given else row[name] for name in cls.__dataclass_fields__])


@dataclass(frozen=True)
class Outcome:
    """What became of one record. `line` counts from 1, in a file or in the list that was given."""

    line: int
    id: str | None
    status: Literal["created", "present", "refused"]
    field: str | None = None
    reason: str | None = None


@dataclass(frozen=True)
class Problem:
    """Why a file, or one row of it, was refused."""

    file: str
    line: int | None
    field: str | None
    reason: str

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        return ": ".join(part for part in (place, self.field, self.reason) if part)


@dataclass(frozen=True)
class Citation(FromRow):
    """Characters of a revision. `claim_id` is None where a passage is cited, and not a claim."""

    claim_id: str | None
    document_id: str
    revision: str
    span_start: int
    span_end: int
    page: int | None
    quote: str


@dataclass(frozen=True)
class Fact(FromRow):
    fact_id: str
    subject_id: str
    predicate: str
    object_id: str | None
    value: Value | None
    valid_from: datetime | None
    valid_to: datetime | None
    score: float
    support: float
    claim_ids: list[str]
    qualifiers: dict[str, Any] | None
    last_seen: datetime
    expires_at: datetime | None
    belief: float
    is_contested: bool
    unit: str | None


@dataclass(frozen=True)
class FoundFact(Fact):
    """`score` says how well the fact is supported, and `relevance` how well it matches the query."""

    subject_name: str
    object_name: str | None
    relevance: float
    evidence: list[Citation]
    valid_from_precision: str | None = None  # "year" or "month", where a claim gave that date as only that
    valid_to_precision: str | None = None


@dataclass(frozen=True)
class Passage(FromRow):
    document_id: str
    revision: str
    span_start: int
    span_end: int
    page: int | None
    title: str | None
    source_id: str
    text: str
    score: float
    context: str | None  # the speaker, headings and table header that it stands under
    published_at: datetime
    uri: str | None
    metadata: dict[str, Any] | None
    weight: float  # of its source
    is_overtaken: bool  # later evidence has replaced what it says on the query's subject, or most of what it says


@dataclass(frozen=True)
class RelevantEntity(FromRow):
    """Its evidence is that of the facts about it in the same results."""

    entity_id: str
    name: str
    type: str | None
    score: float
    evidence: list[Citation]


@dataclass(frozen=True)
class SearchResults:
    """Each list is best first. `model` is the one whose vectors were used, and `note` says if some were lacking.

    `corrected` is the query as it was read, if a slip in it was mended.
    """

    passages: list[Passage]
    facts: list[FoundFact]
    entities: list[RelevantEntity]
    model: str | None = None
    note: str | None = None
    corrected: str | None = None


@dataclass(frozen=True)
class Neighbour(FromRow):
    entity_id: str
    name: str
    type: str | None
    direction: Literal["in", "out"]
    fact: Fact


@dataclass(frozen=True)
class FactVersion(FromRow):
    version_id: str
    fact_id: str
    subject_id: str
    predicate: str
    object_id: str | None
    value: Value | None
    valid_from: datetime | None
    valid_to: datetime | None
    ended_at: datetime | None
    policy_scope: list[str]
    status: str
    confidence: float
    ttl_days: float | None
    start_at: datetime
    last_seen: datetime
    known_at: datetime | None
    claim_ids: list[str]
    unit: str | None
    is_denial: bool


@dataclass(frozen=True)
class Decision(FromRow):
    state: str
    reason: str
    decided_by: str
    role: str
    actor: str | None
    vocabulary_version: str | None
    known_at: datetime | None


@dataclass(frozen=True)
class Evidence(FromRow):
    """One claim's part in a score: `strength` is `confidence` x `weight`, and it counts as `strength` x `decay`."""

    claim_id: str
    state: str
    status: str
    confidence: float
    weight: float
    strength: float
    age_days: float
    decay: float
    valid_from: datetime | None
    valid_to: datetime | None
    ended_by: str | None
    last_seen: datetime
    expires_at: datetime | None
    source_id: str
    source_document_id: str
    source_revision: str
    span_start: int
    span_end: int
    page: int | None
    quote: str
    extractor_version: str
    decisions: list[Decision]
    stance: str
    witness: str
    reason: str | None


@dataclass(frozen=True)
class JudgedValue(FromRow):
    """One value of a fact, or its denial. It has a score only while it has a live claim. `reason` is for people."""

    object_id: str | None
    value: Value | None
    status: str
    score: float | None
    support: float | None
    evidence: list[Evidence]
    unit: str | None
    is_denial: bool
    reason: str


@dataclass(frozen=True)
class Explanation(JudgedValue):
    """A fact's current value or, if it has none, the one that came nearest; and the other values claimed for it."""

    fact_id: str
    subject_id: str
    predicate: str
    rivals: list[JudgedValue]
    belief: float | None
    is_contested: bool


WaitsFor = Literal["review", "contest", "wording", "check", "support"]


@dataclass(frozen=True)
class ReviewItem(FromRow):
    """A claim in the review queue. Only a side of a contest has `fact_id`, `belief` and `status`."""

    claim_id: str
    subject_id: str
    predicate: str
    object_id: str | None
    value: Value | None
    valid_from: datetime | None
    valid_to: datetime | None
    confidence: float
    weight: float
    source_id: str
    source_document_id: str
    quote: str
    extractor_version: str
    waits_for: WaitsFor
    reason: str | None
    stance: str
    unit: str | None
    fact_id: str | None
    belief: float | None
    status: str | None
    new_sentence: str | None


@dataclass(frozen=True)
class RecordedClaim(FromRow):
    claim_id: str
    policy_scope: list[str]
    state: str
    reason: str | None
    subject_id: str
    predicate: str
    object_id: str | None
    value: Value | None
    valid_from: datetime | None
    valid_to: datetime | None
    confidence: float
    observed_at: datetime
    ttl_days: float | None
    description: str | None
    qualifiers: dict[str, Any] | None
    source_id: str
    source_document_id: str
    source_revision: str
    span_start: int
    span_end: int
    quote: str
    extractor_version: str
    flow_id: str | None
    known_at: datetime | None
    stance: str
    unit: str | None
    valid_from_precision: str | None  # "year" or "month", for a date that was given as only that
    valid_to_precision: str | None


@dataclass(frozen=True)
class FactChange(FromRow):
    fact_id: str
    subject_id: str
    predicate: str
    change: Literal["added", "removed", "replaced", "evidence"]
    old_object_id: str | None
    old_value: Value | None
    old_score: float | None
    old_claim_ids: list[str] | None
    new_object_id: str | None
    new_value: Value | None
    new_score: float | None
    new_claim_ids: list[str] | None
    old_unit: str | None
    new_unit: str | None


@dataclass(frozen=True)
class ComparedStatement(FromRow):
    """What one or both of two extractor versions drew from a document, with the states of each one's claims."""

    source_document_id: str
    subject_id: str
    predicate: str
    object_id: str | None
    value: Value | None
    found_by: Literal["first", "second", "both"]
    first_states: list[str] | None
    second_states: list[str] | None
    valid_from: datetime | None
    valid_to: datetime | None
    stance: str
    unit: str | None


@dataclass(frozen=True)
class FeedItem(FromRow):
    position: int
    known_at: datetime
    kind: str
    record: dict[str, Any]
