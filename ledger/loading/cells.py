"""What one cell of a table means, given its field."""

import re

from ledger.errors import InvalidInput
from ledger.formats import columns, dates, json_files, numbers
from ledger.loading.options import LoadOptions
from ledger.records import exact, times
from ledger.records.results import Value

TIMES = frozenset({"valid_from", "valid_to", "observed_at", "published_at", "recorded_at", "time"})
SHARES = frozenset({"confidence", "weight"})
NUMBERS = frozenset({"ttl_days", "source_span.start", "source_span.end"})
LISTS = frozenset({"policy_scope", "participants", "page_starts"})
JSON = frozenset({"qualifiers", "metadata", "identifiers", "payload", "claims", "source_span", "extraction"})
KEYWORDS = frozenset({"state", "stance", "value_type", "action", "kind"})
VERBATIM = frozenset({"text", "quote"})

TRUTHS = {"true": True, "false": False}
# What databases, data frames and spreadsheets write where they have no value.
NO_VALUE = re.compile(
    r"NULL|null|\\N|NaN|nan|None|<NA>|N/A|n/a|#N/A|"
    r"#(?:REF|VALUE|NUM|NULL|DIV/0|SPILL|CALC)!|#NAME\?|#{3,}"
)
# An accountant's minus, full-width digits, and infinity.
PERHAPS_A_NUMBER = re.compile(r"\(\d[\d.,]*\)|\d[\d.,]*-|[-\uff0d]?[\uff10-\uff19][\uff0c\uff0e\uff10-\uff19]*|-?inf")
# As a number, the version or section 1.10 would be the same value as 1.1.
PERHAPS_A_VERSION = re.compile(r"(?:0|[1-9]\d*)\.[1-9]\d*0", re.ASCII)
ROUNDED_ID = re.compile(r"\d[.,]\d+E\+\d\d")


def read(field: str, cell: str, options: LoadOptions) -> object:
    """The cell is not blank. Times and values are read apart, since they are text in other formats too."""
    if field in VERBATIM:
        return cell
    text = cell.strip()
    if field in SHARES:
        return _share(text, field)
    if field in NUMBERS:
        return _number(text, field, options.decimal)
    if field in LISTS:
        return columns.listed(text, field)
    if field in JSON:
        try:
            return json_files.parse(text)
        except InvalidInput as error:
            raise InvalidInput(str(error), field) from None
    return text.lower() if field in KEYWORDS else text


def check(field: str, cell: object, value_type: object = None) -> None:
    """Refuses what a program wrote in place of the user's own data."""
    text = str(cell).strip()
    if field not in VERBATIM and NO_VALUE.fullmatch(text):
        or_else = ", or --value-type text" if field == "value" and value_type in (None, "text") else ""
        raise InvalidInput(
            f"{text!r:.60} may stand for no value; empty the cell, or give --null {text!r}{or_else}", field
        )
    if (field.endswith("_id") or value_type == "text") and (
        ROUNDED_ID.fullmatch(text) or (isinstance(cell, float) and abs(cell) >= 10**exact.FLOAT_DIGITS)
    ):
        raise InvalidInput(f"{text!r:.60} is an id that a spreadsheet has rounded; format the column as text", field)


def value(text: str, value_type: object, decimal: numbers.DecimalMark | None, order: dates.Order | None) -> Value:
    """With no type given, what is spelt like a number or a boolean is one."""
    if value_type == "date":
        if (time := dates.read(text, "value", order)) is None:
            raise InvalidInput("it is blank", "value")
        return times.as_value(time)
    if value_type == "text":
        return text
    if value_type == "number":
        # Here zeros and a plus in front are no sign of a code.
        return _number(re.sub(r"^\+?(-?)0*(?=\d)", r"\1", text), "value", decimal)
    if value_type == "boolean":
        if (truth := (TRUTHS | {"1": True, "0": False, "yes": True, "no": False}).get(text.lower())) is None:
            raise InvalidInput(f"it must be true or false, not {text!r:.40}", "value")
        return truth
    number = numbers.read(text, "value", decimal)
    if number is not None and decimal is None and PERHAPS_A_VERSION.fullmatch(text):
        raise InvalidInput(
            f"{text!r:.60} could be {number} or text, such as a version; give --decimal point, or --value-type text",
            "value",
        )
    if number is None and PERHAPS_A_NUMBER.fullmatch(text):
        raise InvalidInput(
            f"{text!r:.60} could be a number or text; write it as in -1.5, or give --value-type text", "value"
        )
    return TRUTHS.get(text.lower(), text) if number is None else number


def _number(text: str, field: str, decimal: numbers.DecimalMark | None) -> exact.Number:
    if (number := numbers.read(text, field, decimal, may_be_text=False)) is None:
        raise InvalidInput(f"it must be a number, not {text!r:.40}", field)
    return number


def _share(text: str, field: str) -> float:
    # No share has thousands, so either mark is the decimal one.
    bare = text.removesuffix("%").rstrip()
    share = _number(bare, field, "comma" if "," in bare else "point")
    return float(share) if bare == text else float(f"{share:.15f}e-2")
