"""Reading the dates that a model returns. It is asked for ISO dates, but often repeats the text's own words.

Dates in files are another matter (`formats.dates`): they are never relative, and a user can settle a doubtful one.
"""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from ledger.extraction import vague_ends
from ledger.records import times

NO_DATE = {"", "null", "none", "unknown", "n/a", "present", "ongoing", "current", "now"}
NAMED_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}
STEPS = {"last": -1, "this": 0, "next": 1}
SMALL_NUMBERS = ("a", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
STEP = re.compile(r"(last|this|next) (year|month)")
AGO = re.compile(rf"(\d{{1,4}}|{'|'.join(SMALL_NUMBERS)}) (year|month|week|day)s? ago")
WRITTEN_OUT = {"%B %Y": 7, "%b %Y": 7, "%d %B %Y": 10, "%d %b %Y": 10, "%B %d, %Y": 10, "%b %d, %Y": 10}
# How much of an ISO date is known, when the text counts in this unit.
LENGTHS = {"year": 4, "month": 7, "week": 10, "day": 10}

OUR_ERA = r"(?:A\.? ?D|C\.? ?E)\b\.?"
BEFORE_OUR_ERA = r"(?:B\.? ?C(?:\.? ?E)?|v\. ?Chr|av\. ?J\.?-C|a\. ?C)\b\.?"
# Without an era, a year needs three digits: "14" may be 2014, and "March 14" a day.
EARLY_YEAR = re.compile(
    rf"{OUR_ERA} ?(\d{{1,4}})$|(?<![\d-])(\d{{1,4}}) ?{OUR_ERA}$"
    r"|^(\d{3})(?=(?:-\d\d){0,2}$)|(?<=[a-z,] )(\d{3})$",
    re.IGNORECASE,
)
# In "from 559 to 530 BC", the era is that of both years.
YEARS_BC = re.compile(
    rf"(?:(?<!\d)(\d{{1,4}}) ?(?:[-\u2013\u2014]|to|and|until) ?)?(?<!\d)(\d{{1,4}}) ?{BEFORE_OUR_ERA}"
)

ENDS_BC = re.compile(rf"^-\d|(?<![a-z]){BEFORE_OUR_ERA}$", re.IGNORECASE)


class Window(NamedTuple):
    valid_from: str | None
    valid_to: str | None
    qualifiers: dict[str, str | bool]  # what cannot be held as a time


def window(first: str | None, last: str | None, document_date: datetime | None, quote: str) -> Window:
    """A claim's window, from the first and last dates on which it held. Whatever those are, there is one."""
    given = {"valid_from": first, "valid_to": last}
    held: dict[str, str | None] = {}
    for name, text in given.items():
        with suppress(ValueError, OverflowError):
            day = resolve(text, document_date, quote)
            if name == "valid_to" and (day := through(day)):
                times.parse(day).as_end()  # The year 9999 has no end that can be held.
            held[name] = day
    start, end = held.get("valid_from"), held.get("valid_to")
    is_bc = "valid_to" not in held and bool(ENDS_BC.search(as_written(last or "", quote)))
    if last and "valid_to" not in held and not is_bc:
        end = vague_ends.latest(last)
    if start and end and times.parse(end).as_end() <= times.parse(start).start:
        # One of them is wrong, or they were swapped, so it was over by the later one.
        end = vague_ends.latest(start[:4])
        held, start = {}, None
    kept: dict[str, str | bool] = {
        f"{name}_text": as_written(text, quote) for name, text in given.items() if text and name not in held
    }
    # The rules read these, since with no end at all it would be a fact of today.
    if is_bc and not start:
        kept["ended_bc"] = True
    elif last and "valid_to" not in held and not end and vague_ends.is_over(last, quote, document_date):
        kept["is_over"] = True
    return Window(start, end, kept)


def resolve(given: object, document_date: datetime | None, quote: str = "") -> str | None:
    """An ISO date, as exact as the words were, or None if there is none. Raises ValueError if it cannot be told."""
    text = " ".join(str(given).split())
    if given is None or text.lower() in NO_DATE:
        return None
    if offset := _offset(text.lower()):
        if document_date is None:
            raise ValueError(f"{text!r} is relative, and the document has no date")
        return _counted_from(document_date, *offset)
    if _is_bc_in(quote, text):
        raise ValueError(f"{text!r} is before the year 1")
    if re.fullmatch(r"\d\d?", text) and re.search(rf"{OUR_ERA} ?{text}\b|\b{text} ?{OUR_ERA}", quote):
        return times.spell(text.zfill(4))
    text = EARLY_YEAR.sub(lambda year: year[year.lastindex or 0].zfill(4), text)
    for form, length in WRITTEN_OUT.items():
        with suppress(ValueError):
            return datetime.strptime(text, form).replace(tzinfo=UTC).date().isoformat()[:length]
    return times.spell(text)


def as_written(given: str, quote: str) -> str:
    """A date that cannot be held, with its era if the model left that in the quote."""
    text = " ".join(given.split())
    year = re.fullmatch(r"-?0*(\d+)", text)
    return f"{year[1]} BC" if year and _is_bc_in(quote, year[1]) else text


def _is_bc_in(quote: str, text: str) -> bool:
    """Asked for YYYY, a model may write 559 BC as 0559."""
    year = re.fullmatch(r"(\d{1,4})(?:-\d\d){0,2}", text)
    named = {int(each) for pair in YEARS_BC.findall(" ".join(quote.split())) for each in pair if each}
    return year is not None and int(year[1]) in named


def through(last: str | None) -> str | None:
    """A `valid_to` for something that held on this day too. A bare year or month already runs to its end."""
    if last is None or times.parse(last).precision != "day":
        return last
    day = date.fromisoformat(last)
    return None if day == date.max else (day + timedelta(days=1)).isoformat()


def _counted_from(document_date: datetime, count: int, unit: str) -> str:
    months, days = {"year": (12, 0), "month": (1, 0), "week": (0, 7), "day": (0, 1)}[unit]
    # Counted in months, the day of the month is not part of the answer.
    year, month = divmod(document_date.year * 12 + document_date.month - 1 + count * months, 12)
    day = date(year, month + 1, 1) if months else date.fromordinal(document_date.toordinal() + count * days)
    return day.isoformat()[: LENGTHS[unit]]


def _offset(text: str) -> tuple[int, str] | None:
    if text in NAMED_DAYS:
        return NAMED_DAYS[text], "day"
    if step := STEP.fullmatch(text):
        return STEPS[step[1]], step[2]
    if ago := AGO.fullmatch(text):
        return -(int(ago[1]) if ago[1].isdigit() else max(SMALL_NUMBERS.index(ago[1]), 1)), ago[2]
    return None
