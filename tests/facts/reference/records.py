"""What writers give the model. Times are kept as they were spelled, since `2024` says less than `2024-01-01`."""

import json
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import NamedTuple

ALWAYS, NEVER = datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)
DAY = timedelta(days=1)
TABLE = "table"  # the extractor version of a table's row


@cache
def first_instant(time):
    return datetime.fromisoformat(time + {4: "-01-01", 7: "-01"}.get(len(time), "")).replace(tzinfo=UTC)


@cache
def as_end(time):
    """A bare year or month runs through that year or month. Any other time is the end itself."""
    start = first_instant(time)
    days_into_next = {4: 366, 7: 31}.get(len(time))
    return (start + days_into_next * DAY).replace(day=1) if days_into_next else start


def end_of_period(time):
    """The first instant after a bare year, month or day."""
    return first_instant(time) + DAY if len(time) == len("2024-01-01") else as_end(time)


def grouped(items, key):
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


class Value(NamedTuple):
    """The JSON keeps 1, "1" and true apart, which Python would not."""

    text: str
    json: str  # empty for an entity
    unit: str = ""

    @classmethod
    def of(cls, object_id, value, unit=None):
        if object_id is not None:
            return cls(object_id, "")
        return cls(value if isinstance(value, str) else json.dumps(value), json.dumps(value), unit or "")

    @property
    def is_entity(self):
        return not self.json


@dataclass(frozen=True)
class Predicate:
    cardinality: str = "many"
    ttl_days: float | None = None
    half_life_days: float | None = None
    min_score: float = 0
    accept_at: float = 0.5
    review: bool = False
    aliases: tuple = ()


class Publication(NamedTuple):
    at: datetime
    is_stated: bool  # or else `at` is the time of recording
    text: str


class Document(NamedTuple):
    source: str
    scopes: frozenset
    publications: list


@dataclass(frozen=True)
class Claim:
    """`revision` is the text itself, and `scopes` include the document's."""

    id: str
    subject: str
    predicate: str
    value: Value
    document: str
    revision: str
    quote: str
    extractor: str
    scopes: frozenset
    valid_from: str | None = None
    valid_to: str | None = None
    stance: str = "holds"
    observed_at: str | None = None
    confidence: float = 1
    ttl_days: float | None = None
    qualifiers: dict | None = None

    @property
    def is_denial(self):
        return self.stance == "denied"

    @property
    def window(self):
        return (
            first_instant(self.valid_from) if self.valid_from else ALWAYS,
            as_end(self.valid_to) if self.valid_to else NEVER,
        )
