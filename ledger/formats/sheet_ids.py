"""Ids that come back from a spreadsheet as they went in."""

import re

# Where the guard against formulas may put an apostrophe.
START = r"(?:^|(?<=[;\t\r\n]))"
# Excel would save 007 as 7, and mar-1 as a date.
CONVERTED = r"^(?=[\W\d]|(?:true|false)$|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W*\d)"


def protected(id: str) -> str:
    return re.sub(f"{CONVERTED}|{START}(?=')", "'", id, flags=re.IGNORECASE)


def restored(cell: str) -> str:
    return re.sub(f"{START}'", "", cell.strip())
