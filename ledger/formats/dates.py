"""Dates as files state them, turned into the ISO form that records take."""

import re
from datetime import UTC, datetime, time, timedelta
from functools import lru_cache
from typing import Literal

from ledger.errors import InvalidInput
from ledger.records import times

Order = Literal["day-first", "month-first"]

UNIX_TIME = re.compile(r"(\d{9,10}(?:\.\d+)?)|(\d{12,13})", re.ASCII)
# As many digits as a Unix time has, but also a date with an hour, or with an hour and a minute.
RUN_TOGETHER = re.compile(r"(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d[0-2]\d(?:[0-5]\d)?", re.ASCII)
YEAR = re.compile(r"(?<![\d+:])\d{4}(?!\d)|^\d{8}(?!\d)", re.ASCII)
YEAR_LAST = re.compile(r"(?<![\d:])(\d\d?)[-./ ]+(\d\d?)[-./ ]+\d{4}(?!\d)", re.ASCII)
ADVICE = "write it as 2024-04-01 or 2024-04-01T09:30:00Z"
LONGEST = 100


def read(value: object, name: str, order: Order | None = None) -> str | None:
    """`name` is the column or key to blame. `order` says how to read 01/02/2024."""
    text = "" if value is None else str(value).strip()
    try:
        return _read(text[: LONGEST + 1], order) if text else None
    except ValueError as error:
        raise InvalidInput(f"{text!r:.60} {error}", name) from None


@lru_cache(maxsize=4096)
def _read(text: str, order: Order | None) -> str:
    if RUN_TOGETHER.fullmatch(text):
        raise ValueError(f"could be a date or a Unix time; {ADVICE}")
    if unix := UNIX_TIME.fullmatch(text):
        return datetime.fromtimestamp(float(unix[1]) if unix[1] else int(unix[2]) / 1000, UTC).isoformat()
    try:
        return times.spell(text)
    except ValueError:
        pass
    numbers = YEAR_LAST.search(text)
    if numbers and order and int(numbers[2 if order == "day-first" else 1]) > 12:
        # The parser would swap the two, and so hide that the whole file is being read the wrong way.
        raise ValueError(f"is not {order}; check --dates")
    ways = (order == "day-first",) if numbers and order else (False, not text[:4].isdigit())
    try:
        readings = sorted({_reading(text, day_first) for day_first in ways})
    except (ValueError, ArithmeticError):
        raise ValueError(f"is not a date that can be read safely; {ADVICE}") from None
    if len(readings) > 1:
        advice = "give --dates day-first or --dates month-first" if numbers else "write the one that is meant"
        raise ValueError(f"could be {readings[0]} or {readings[1]}; {advice}")
    return readings[0]


def _reading(text: str, day_first: bool) -> str:
    from dateutil import parser

    if len(text) > LONGEST or not YEAR.search(text):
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


def duration(length: timedelta) -> str:
    """As a spreadsheet shows it, such as 26:30:00."""
    minutes, seconds = divmod(round(abs(length).total_seconds()), 60)
    return f"{'-' if length.days < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
