"""Dates as files state them, turned into the ISO form that records take."""

import re
from datetime import UTC, datetime, time

from ledger import times
from ledger.errors import InvalidInput

UNIX_TIME = re.compile(r"(\d{9,10}(?:\.\d+)?)|(\d{12,13})", re.ASCII)
YEAR = re.compile(r"(?<![\d+:])\d{4}(?!\d)|^\d{8}(?!\d)", re.ASCII)
ADVICE = "write it as 2024-04-01 or 2024-04-01T09:30:00Z"


def read(value: object, name: str) -> str | None:
    """`name` is the column or key to blame."""
    text = "" if value is None else str(value).strip()
    if not text:
        return None
    if unix := UNIX_TIME.fullmatch(text):
        return datetime.fromtimestamp(float(unix[1]) if unix[1] else int(unix[2]) / 1000, UTC).isoformat()
    try:
        return times.spell(text)
    except ValueError:
        pass
    try:
        readings = sorted({_reading(text, day_first) for day_first in (False, not text[:4].isdigit())})
    except (ValueError, ArithmeticError):
        raise InvalidInput(f"{text!r:.60} is not a date that can be read safely; {ADVICE}", name) from None
    if len(readings) > 1:
        raise InvalidInput(f"{text!r:.60} could be {readings[0]} or {readings[1]}; write the one that is meant", name)
    return readings[0]


def _reading(text: str, day_first: bool) -> str:
    from dateutil import parser

    if len(text) > 100 or not YEAR.search(text):
        raise ValueError("no year of four digits")
    # The parser reads GMT+2 as POSIX does, two hours west. People mean east.
    text = re.sub(r"(?:GMT|UTC)(?=[+-]\d)", "", text)
    # It fills what is missing from a default, so two defaults show what the text really states.
    one, other = (
        parser.parse(text, default=default.replace(tzinfo=None), dayfirst=day_first, tzinfos=_zone)
        for default in (datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 2, tzinfo=UTC))
    )
    if (one.year, one.month) != (other.year, other.month):
        raise ValueError("no month")
    if one.day != other.day:
        return one.date().isoformat()[:7]
    return times.spell(one.date() if one.time() == time() and not one.utcoffset() else one)


def _zone(name: str | None, offset: int | None) -> int:
    if name and offset is None:
        raise ValueError("names such as CST and IST stand for several zones")
    return offset or 0
