"""The period that an English question asks about, such as "last week" or "in May 2023"."""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()  # noqa: SIM905
NUMBERS = dict(zip("one two three four five six seven eight nine ten".split(), range(1, 11), strict=True))  # noqa: SIM905
COUNTS = NUMBERS | {"a": 1, "a couple of": 2, "couple of": 2, "a few": 3, "few": 3}
MONTH, UNIT, COUNT = "|".join(MONTHS), "day|week|month|year", r"\d{1,3}|" + "|".join(COUNTS)
PHRASE = re.compile(
    rf"""\b(?:
        (?P<day>today|tonight|this\ (?:morning|afternoon|evening)|(?:the\ day\ before\ )?yesterday|last\ night)
      | (?:the\ )?(?:last|past)\ (?P<count>{COUNT})\ (?P<units>{UNIT})s
      | (?:the\ )?past\ (?P<past>{UNIT}) | (?:in|over|during|within)\ the\ last\ (?P<last>{UNIT})(?!\ of)
      | (?P<ago>{COUNT})\ (?P<steps>{UNIT})s?\ ago
      | (?<!the\ )(?P<which>last|this)\ (?P<unit>week|month|year|weekend)(?!\ of)
      | (?:last|on)\ (?P<weekday>{"|".join(WEEKDAYS)})
      | (?:(?P<before>\d\d?)(?:st|nd|rd|th)?\ (?:of\ )?)?(?P<month>{MONTH})
        (?:\ (?P<after>\d\d?)(?:st|nd|rd|th)?)?,?\ (?P<year>[12]\d\d\d)
      | (?P<iso>[12]\d\d\d-\d\d-\d\d)
      | (?P<lead>in|last)\ (?P<bare>{MONTH})(?!,?\ \d)
    )\b""",
    re.VERBOSE | re.IGNORECASE,
)
QUOTES = tuple("\"'`\u2018\u2019\u201c\u201d")
YEAR = re.compile(r"\b(?:in|during) ([12]\d\d\d)\b(?![-.,]\d)", re.IGNORECASE)
DAY = timedelta(days=1)


class Period(NamedTuple):
    """With `is_relative`, its words mean nothing in a text that was written at another time."""

    start: datetime
    end: datetime
    span: tuple[int, int]
    is_relative: bool

    def taken_from(self, text: str) -> str:
        """The text in which it was found, without its words."""
        return text[: self.span[0]] + text[self.span[1] :]


def find(text: str, now: Callable[[], datetime]) -> Period | None:
    """The first that the text names. Days are UTC's, and weeks start on Monday."""
    if not (match := next((each for each in PHRASE.finditer(text) if not _is_name(each)), None)):
        return None
    said = {name: value.lower() for name, value in match.groupdict().items() if value}
    today = now().astimezone(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    try:
        start, end = _bounds(said, today)
    except (ValueError, OverflowError):  # There is no such date.
        return None
    return Period(start, end, match.span(), not said.keys() & {"year", "iso", "bare", "weekday"})


def year_in(text: str) -> Period | None:
    """As in "in 2019". `find` passes over a year alone, which says little of when a text was written."""
    if not (match := YEAR.search(text)):
        return None
    return Period(*_whole("year", datetime(int(match[1]), 1, 1, tzinfo=UTC)), match.span(), False)


def _is_name(match: re.Match[str]) -> bool:
    """Words in quotation marks are to be found, and so are those of a title, such as USA Today or Last Week Tonight."""
    before, after = match.string[: match.start()].rstrip(), match.string[match.end() :]
    if before.endswith(QUOTES) and after.startswith(QUOTES):
        return True
    if any(match[part] for part in ("month", "bare", "weekday")) or not match[0].istitle():
        return False
    # One word has a capital anyway where it starts a sentence.
    return " " in match[0] or before[-1:].isalnum()


def _bounds(said: dict[str, str], today: datetime) -> tuple[datetime, datetime]:
    if day := said.get("day"):
        back = 2 if "before" in day else 1 if day in ("yesterday", "last night") else 0
        return _whole("day", today - back * DAY)
    if unit := said.get("units") or said.get("past") or said.get("last"):
        return today - _length(unit, said.get("count", "1")), today + DAY
    if unit := said.get("steps"):
        moment = today - _length(unit, said["ago"])
        # "Two weeks ago" is less exact than a date.
        leeway = {"day": 0, "week": 4, "month": 16, "year": 183}[unit] * DAY
        return moment - leeway, moment + leeway + DAY
    if said.get("unit") == "weekend":
        saturday = today - (today.weekday() - 5) % 7 * DAY
        saturday -= 7 * DAY * (said["which"] == "last" and today.weekday() >= 5)
        return saturday, saturday + 2 * DAY
    if unit := said.get("unit"):
        return _whole(unit, today - _length(unit, "1" if said["which"] == "last" else "0"))
    if weekday := said.get("weekday"):
        return _whole("day", today - ((today.weekday() - WEEKDAYS.index(weekday)) % 7 or 7) * DAY)
    if iso := said.get("iso"):
        return _whole("day", datetime.fromisoformat(iso).replace(tzinfo=UTC))
    if bare := said.get("bare"):
        back = (today.month - 1 - MONTHS.index(bare)) % 12
        return _whole("month", today - relativedelta(months=back or (12 if said["lead"] == "last" else 0)))
    day = said.get("before") or said.get("after")
    moment = datetime(int(said["year"]), MONTHS.index(said["month"]) + 1, int(day or 1), tzinfo=UTC)
    return _whole("day" if day else "month", moment)


def _length(unit: str, count: str) -> relativedelta:
    step = {"day": relativedelta(days=1), "week": relativedelta(weeks=1), "month": relativedelta(months=1)}
    return step.get(unit, relativedelta(years=1)) * (COUNTS.get(count) or int(count))


def _whole(unit: str, day: datetime) -> tuple[datetime, datetime]:
    """The calendar's day, week, month or year in which a day lies."""
    start = {"day": day, "week": day - day.weekday() * DAY, "month": day.replace(day=1)}.get(unit)
    start = start or day.replace(month=1, day=1)
    return start, start + _length(unit, "1")
