"""What an end date still says when it cannot be held as a time. Left open, what is over would read as current."""

import re
from datetime import date, datetime

YEAR = re.compile(r"(?<!\d)(\d{3,4})(?!\d|[ -](?:year|month|week|day))(?:[-/\u2013](\d\d)(?![-/\d]))?")
DECADE = re.compile(r"(?:(early|mid)\W+)?(?<!\d)(\d{2,3}0)['\u2019]?(?:s|er)\b")
CENTURY = re.compile(r"(?<!\d)(\d\d?)(?:st|nd|rd|th)[ -]century")
MONTH = re.compile(r"\d{4}-(?:0[1-9]|1[0-2])(?=-\d\d)")
QUARTER = re.compile(r"q([1-4])\W+(\d{4})")
LAST_YEAR_OF = {"early": 4, "mid": 7}
AFTER = re.compile(r"\b(?:after|post|or later)\b")
NOT_YET = re.compile(
    r"\b(?:next|this|to(?:day|morrow|night)|now|present|current\w*|ongoing|still|date|future|further notice|at least"
    r"|beyond|not before|indefinite\w*|open|never|forever|permanent\w*|life(?:time)?|tb[acd]|unknown|unspecified"
    r"|not? (?:end|known|given|stated|specified|mentioned|applicable)|in \w+ (?:year|month|week|day)s?)\b|^\W*$"
)
GONE_BY = re.compile(r"\b(?:ago|last|yesterday|recently)\b")
PAST_TENSE = re.compile(
    r"\b(?:was|were|had|did|\w{2,}ed|led|left|ran|held|kept|made|sold|stood|taught|wrote|sat|spent|went|took|became)\b"
)
PRESENT_TENSE = re.compile(r"\b(?:will|shall|is|are|am|remains|expires|ends)\b|['\u2019](?:ll|m|re)\b")
UNTIL = re.compile(r"\b(?:until|till|through)\b")


def latest(text: str) -> str | None:
    """The last year or month that the words can mean: 1999 for "the 1990s"."""
    text = text.lower()
    if AFTER.search(text) or NOT_YET.search(text):
        return None
    if month := MONTH.match(text):
        return month[0] if 0 < int(month[0][:4]) < date.max.year else None
    if (year := _last_year(text)) is None or not 0 < year < date.max.year:
        return None
    quarter = QUARTER.fullmatch(text)
    return f"{year:04}-{int(quarter[1]) * 3:02}" if quarter else f"{year:04}"


def is_over(text: str, quote: str, document_date: datetime | None) -> bool:
    """Whether an end with no `latest` had come when the text was written."""
    text, quote = text.lower(), quote.lower()
    if NOT_YET.search(text):
        return False
    if GONE_BY.search(text):
        return True
    if year := _last_year(text):
        return year < document_date.year if document_date else year < date.max.year and bool(PAST_TENSE.search(quote))
    if PRESENT_TENSE.search(quote) and not re.search(r"\b(?:was|were)\b", quote):
        return False
    # "Ann leads Acme until spring" is still to end. In other languages, an end is taken as told afterwards.
    return bool(PAST_TENSE.search(quote)) or not UNTIL.search(quote)


def _last_year(text: str) -> int | None:
    years = [100 * int(number) for number in CENTURY.findall(text)]
    for part, first in DECADE.findall(text):
        is_century = first.endswith("00") and first != "2000"
        years.append(int(first) + (99 if is_century else LAST_YEAR_OF.get(part, 9)))
    for year, second in YEAR.findall(text):
        years.append(max(int(year), int(year[:-2] + second) if second else 0))  # as in 2019/20
    return max(years, default=None)
