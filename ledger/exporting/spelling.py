"""Values as the formats write them."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any

from ledger.records import exact

LENGTHS = {"year": 4, "month": 7, "day": 10}


def instant(time: datetime) -> str:
    return time.astimezone(UTC).isoformat().replace("+00:00", "Z")


def as_json(value: object) -> str:
    return exact.dumps(value, ensure_ascii=False, default=instant)


def as_text(value: object) -> str:
    if isinstance(value, Decimal):
        return f"{value:f}"  # xsd:decimal has no exponent.
    if isinstance(value, str):
        return value
    # As JSON has them, in a tenth of the time.
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int | float):
        return repr(value)
    return instant(value) if isinstance(value, datetime) else as_json(value)


def value_type(value: object) -> str | None:
    if value is None:
        return None
    return "text" if isinstance(value, str) else "boolean" if isinstance(value, bool) else "number"


def window(claim: Mapping[str, Any]) -> dict[str, str | None]:
    """A claim's `valid_from` and `valid_to` as they were given: an end stored as 2025-01-01 may have been "2024"."""
    end = claim["valid_to"]
    if claim["valid_to_precision"] in ("year", "month"):
        end -= timedelta(days=1)
    return {
        name: time and instant(time)[: LENGTHS.get(claim[f"{name}_precision"])]
        for name, time in (("valid_from", claim["valid_from"]), ("valid_to", end))
    }
