"""Reading the dates that a model returns. It is asked for ISO dates, but often repeats the text's own words.

Dates in files are another matter (`formats.dates`): they are never relative, and a user can settle a doubtful one.
"""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

from ledger.records import times

NO_DATE = {"", "null", "none", "unknown", "n/a", "present", "ongoing", "current", "now"}
NAMED_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}
STEPS = {"last": -1, "this": 0, "next": 1}
SMALL_NUMBERS = ("a", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
STEP = re.compile(r"(last|this|next) (year|month)")
AGO = re.compile(rf"(\d{{1,4}}|{'|'.join(SMALL_NUMBERS)}) (year|month|week|day)s? ago")
WRITTEN_OUT = {"%B %Y": 7, "%d %B %Y": 10, "%B %d, %Y": 10}
# How much of an ISO date is known, when the text counts in this unit.
LENGTHS = {"year": 4, "month": 7, "week": 10, "day": 10}


def resolve(given: object, document_date: datetime | None) -> str | None:
    """An ISO date, as exact as the words were, or None if there is none. Raises ValueError if it cannot be told."""
    text = " ".join(str(given).split())
    if given is None or text.lower() in NO_DATE:
        return None
    if offset := _offset(text.lower()):
        if document_date is None:
            raise ValueError(f"{text!r} is relative, and the document has no date")
        count, unit = offset
        months, days = {"year": (12, 0), "month": (1, 0), "week": (0, 7), "day": (0, 1)}[unit]
        # Counted in months, the day of the month is not part of the answer.
        year, month = divmod(document_date.year * 12 + document_date.month - 1 + count * months, 12)
        day = date(year, month + 1, 1) if months else document_date.date() + timedelta(days=count * days)
        return day.isoformat()[: LENGTHS[unit]]
    for form, length in WRITTEN_OUT.items():
        with suppress(ValueError):
            return datetime.strptime(text, form).replace(tzinfo=UTC).date().isoformat()[:length]
    return times.spell(text)


def through(last: str | None) -> str | None:
    """A `valid_to` for something that held on this day too. A bare year or month already runs to its end."""
    if last is None or times.parse(last).precision != "day":
        return last
    day = date.fromisoformat(last)
    return None if day == date.max else (day + timedelta(days=1)).isoformat()


def _offset(text: str) -> tuple[int, str] | None:
    if text in NAMED_DAYS:
        return NAMED_DAYS[text], "day"
    if step := STEP.fullmatch(text):
        return STEPS[step[1]], step[2]
    if ago := AGO.fullmatch(text):
        return -(int(ago[1]) if ago[1].isdigit() else max(SMALL_NUMBERS.index(ago[1]), 1)), ago[2]
    return None
