"""Numbers as spreadsheets write them."""

import re
from typing import Literal

from ledger.errors import InvalidInput
from ledger.records import exact

DecimalMark = Literal["point", "comma"]


def _pattern(mark: str, other: str) -> re.Pattern[str]:
    # A leading zero or plus, as in 007 and +47, belongs to a code. So does a bare E, as in 12E3.
    # Nobody groups thousands before an exponent, so 1.255E+02 has only one reading.
    return re.compile(
        rf"""
        (?P<sign>[-\u2212]?)
        (?P<whole>0|[1-9]\d*|[1-9]\d{{0,2}}(?P<group>[{other}\ '\u2019\u00a0\u202f])\d{{3}}(?:(?P=group)\d{{3}})*
            |[1-9]\d?(?:,\d\d)+,\d{{3}}(?!,)|(?=[{mark}]\d))
        (?:[{mark}](?P<part>\d+))?
        (?(group)|(?P<exponent>[eE](?(part)[-+]?|[-+])\d{{1,3}})?)
        """,
        re.VERBOSE | re.ASCII,
    )


PATTERNS: dict[DecimalMark, re.Pattern[str]] = {"point": _pattern(".", ","), "comma": _pattern(",", ".")}
# As likely to be a version, an address or a telephone number.
CODE_OR_NUMBER = re.compile(r"[1-9]\d{0,2}([. ])\d{3}(?:\1\d{3})*", re.ASCII)
THOUSANDS_OR_DECIMAL_COMMA = re.compile(r"[-+\u2212]?[1-9]\d{0,2},\d{3}", re.ASCII)
LONGEST = 300


def read(text: str, name: str, decimal: DecimalMark | None, may_be_text: bool = True) -> exact.Number | None:
    """None if the text is no number. `decimal` says how to read 1.234, and `name` is the column to blame."""
    if len(text) > LONGEST:
        return None
    readings = {mark: _value(match) for mark, pattern in PATTERNS.items() if (match := pattern.fullmatch(text))}
    if not readings:
        return None
    if decimal in readings:
        return readings[decimal]
    if decimal:
        raise InvalidInput(f"{text!r:.60} is not written with a decimal {decimal}; check --decimal", name)
    first, *others = sorted(set(readings.values()))
    if others or (may_be_text and CODE_OR_NUMBER.fullmatch(text)):
        other = others[0] if others else "text"
        advice = "give --decimal point or --decimal comma" + ("" if others else ", or --value-type text")
        raise InvalidInput(f"{text!r:.60} could be {first} or {other}; {advice}", name)
    return first


def is_thousands_or_decimal_comma(text: str) -> bool:
    return bool(THOUSANDS_OR_DECIMAL_COMMA.fullmatch(text))


def has_decimal_comma(text: str) -> bool:
    """Whether it is a number in no other way, as 1,5 and 1.234,50 are."""
    return "," in text and bool(PATTERNS["comma"].fullmatch(text)) and not PATTERNS["point"].fullmatch(text)


def _value(match: re.Match[str]) -> exact.Number:
    whole = ("-" if match["sign"] else "") + (re.sub(r"\D", "", match["whole"]) or "0")
    if match["part"] or match["exponent"]:
        return exact.fraction(f"{whole}.{match['part'] or 0}{match['exponent'] or ''}")
    return int(whole)
