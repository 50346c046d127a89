"""What a row says, whatever its spelling. By this a row is matched with the claim that an earlier load made of it."""

import hashlib
import json
from collections.abc import Mapping
from datetime import UTC, datetime
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

from ledger.records import exact

SHOWN = 80


class RowStatement(NamedTuple):
    """`key` covers all that a claim has, and `gist` only what it asserts. `shown` is its value, for a report."""

    key: bytes
    gist: bytes
    source_id: str
    subject_id: str
    predicate: str
    shown: str


def statement(source_id: str, claim: Mapping[Any, Any]) -> RowStatement:
    """`claim` has the database's columns."""
    get = claim.get
    subject_id, predicate, value = claim["subject_id"], claim["predicate"], get("value")
    start, end = get("valid_from"), get("valid_to")
    gist = _digest(
        *(source_id, subject_id, predicate, get("object_id"), _plain(value), get("unit"), get("stance") or "holds"),
        *(_instant(start), _instant(end), _plain(get("qualifiers"))),
    )
    # A spreadsheet may save a day as its midnight, so only a bare year or month counts as another date.
    coarse = [get(name) in ("year", "month") and get(name) for name in ("valid_from_precision", "valid_to_precision")]
    key = _digest(
        *(gist.hex(), *coarse, float(claim["confidence"]), _instant(get("observed_at"))),
        *(float(get("ttl_days") or 0), get("description"), claim["extractor_version"]),
    )
    words = [
        "not" if get("stance") == "denied" else None,
        (get("object_id") or (value if isinstance(value, str) else exact.dumps(value)))[:SHOWN],
        get("unit"),
        start and f"from {start.date()}",
        end and f"until {end.date()}",
    ]
    return RowStatement(key, gist, source_id, subject_id, predicate, " ".join(filter(None, words)))


def _digest(*parts: object) -> bytes:
    return hashlib.sha256(json.dumps(parts).encode()).digest()[:16]


def _instant(time: datetime | None) -> str | None:
    return None if time is None else time.astimezone(UTC).isoformat()


def _plain(value: object) -> object:
    """1 is 1.0, but neither "1" nor true."""
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(value, int | float | Decimal):
        number = Fraction(str(value)) if isinstance(value, float) else Fraction(value)
        return ["number", hex(number.numerator), hex(number.denominator)]
    if isinstance(value, Mapping):
        return {name: _plain(value[name]) for name in sorted(value)}
    return ["list", *map(_plain, value)] if isinstance(value, list | tuple) else str(value)
