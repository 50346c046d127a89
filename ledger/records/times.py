"""Times as users write them. One without a zone is UTC, whatever the machine's own zone."""

import re
from datetime import UTC, date, datetime, timedelta, timezone
from functools import lru_cache
from typing import Literal, NamedTuple

TimeLike = str | int | date | datetime
Precision = Literal["year", "month", "day", "instant"]

BARE = re.compile(r"(\d{4})(?:-(\d\d)(?:-(\d\d))?)?", re.ASCII)
WITH_TIME_OF_DAY = re.compile(r"\d{4}-\d\d-\d\d[T ]", re.ASCII)


class Moment(NamedTuple):
    start: datetime
    precision: Precision

    def as_end(self) -> datetime:
        """The excluded end of a window that runs to this moment: through a bare year or month, up to anything else."""
        year, month = self.start.year, self.start.month
        if self.precision == "year" or (self.precision == "month" and month == 12):
            if year == date.max.year:
                raise ValueError("that is past the last date that can be stored; leave it out for no end")
            return self.start.replace(year=year + 1, month=1)
        return self.start.replace(month=month + 1) if self.precision == "month" else self.start


def bare(time: datetime, precision: str | None, is_end: bool = False) -> str | None:
    """The bare year or month that was stored as this instant, if it was one. An end of 2025-01-01 may be "2024"."""
    if precision not in ("year", "month"):
        return None
    within = time.astimezone(UTC) - timedelta(days=is_end)
    return within.isoformat()[: 4 if precision == "year" else 7]


def spell(time: object) -> str:
    """A time as text that `parse` reads. Raises ValueError if it is not one."""
    if isinstance(time, date):
        text = time.isoformat()
    elif isinstance(time, str):
        text = time.strip()
    else:
        text = str(time)
    parse(text)
    return text


def as_value(time: object) -> str:
    """One spelling for each time, since values are compared as text. An instant is in UTC, and midnight is its day."""
    text = spell(time)
    start, precision = parse(text)
    return start.isoformat().replace("+00:00", "Z").removesuffix("T00:00:00Z") if precision == "instant" else text


def utc_offset(time: TimeLike | None) -> int | None:
    """In seconds, or None if it is 0 or the time has none."""
    if time is None or not WITH_TIME_OF_DAY.match(text := spell(time)):
        return None
    offset = datetime.fromisoformat(text).utcoffset()
    return int(offset.total_seconds()) if offset else None


def local(instant: datetime | None, offset: int | None) -> datetime | None:
    """The same instant on its writer's clock, whose date is the one that "today" means."""
    return instant and instant.astimezone(timezone(timedelta(seconds=offset or 0)))


@lru_cache(maxsize=4096)
def parse(text: str) -> Moment:
    try:
        if bare := BARE.fullmatch(text):
            year, month, day = bare.groups()
            start = datetime(int(year), int(month or 1), int(day or 1), tzinfo=UTC)
            return Moment(start, "day" if day else "month" if month else "year")
        if WITH_TIME_OF_DAY.match(text):
            instant = datetime.fromisoformat(text)
            return Moment(instant.astimezone(UTC) if instant.tzinfo else instant.replace(tzinfo=UTC), "instant")
    except (ValueError, OverflowError) as error:
        raise ValueError(f"{text[:40]!r} is not a real time: {error}") from None
    raise ValueError(f"{text[:40]!r} is not an ISO date; write 2024, 2024-04, 2024-04-01 or 2024-04-01T09:30:00Z")
