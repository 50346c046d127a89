"""Values as the formats write them."""

from collections.abc import Mapping
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from ledger.records import exact, times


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
    """A claim's `valid_from` and `valid_to` as they were given."""

    def given(name: str) -> str:
        time, precision = claim[name], claim[f"{name}_precision"]
        return times.bare(time, precision, name == "valid_to") or instant(time)[: 10 if precision == "day" else None]

    return {name: claim[name] and given(name) for name in ("valid_from", "valid_to")}
