"""Finding the fields of a row or a message by name."""

import difflib
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from ledger import limits
from ledger.errors import InvalidInput
from ledger.formats import dates, json_files
from ledger.formats.tables import key
from ledger.records.fields import Id, Scopes, checked


def find(columns: Iterable[str], *names: str) -> str | None:
    """The column that has the first of these names, however it is spelt."""
    spelt = {key(column): column for column in columns}
    return next((spelt[key(name)] for name in names if key(name) in spelt), None)


def scope_column(columns: Iterable[str]) -> str | None:
    """A column that only looks like policy_scope is refused: as metadata, it would leave restricted rows open."""
    found = None
    for column in columns:
        if key(column) == "policyscope" and found is None:
            found = column
        elif _looks_like_scope(column):
            advice = "name it policy_scope if it says who may read the row, and something unlike that if not"
            raise InvalidInput(f"it looks like policy_scope; {advice}", column[: limits.ID_LENGTH])
    return found


@lru_cache(maxsize=1024)
def _looks_like_scope(column: str) -> bool:
    name = key(column)[:100]
    return bool(
        re.fullmatch(r"\W*(access|security|read)?scopes?\W*", name)
        or "policyscope" in name
        or name == "scopepolicy"
        or difflib.SequenceMatcher(None, name, "policyscope").ratio() >= 0.85
    )


def is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def listed(value: object, name: str) -> object:
    """A list as one cell holds it."""
    if not isinstance(value, str):
        return value
    if not value.lstrip().startswith("["):
        return [item.strip() for item in re.split(r"[,;|\n]", value.strip())]
    try:
        return json_files.parse(value)
    except InvalidInput:
        raise InvalidInput('write a list as a, b or as ["a", "b"]', name) from None


def scopes(value: object) -> list[str] | None:
    return None if is_blank(value) else checked(Scopes, "policy_scope", listed(value, "policy_scope")) or None


class RowValues:
    """A row's values. Those that nobody takes are its metadata."""

    def __init__(self, row: Mapping[str, Any], date_order: dates.Order | None = None) -> None:
        self._date_order = date_order
        self._left = {name: value for name, value in row.items() if not is_blank(value)}
        self._scope_column = scope_column(row)
        nested = row.get("metadata")
        if isinstance(nested, dict) and (column := scope_column(nested)):
            raise InvalidInput("move it out of metadata, where it restricts nothing", column)

    def take(self, *names: str) -> Any:
        column = find(self._left, *names)
        return None if column is None else self._left.pop(column)

    def take_id(self, *names: str) -> str | None:
        value = self.take(*names)
        if value is None:
            return None
        if isinstance(value, float) and value.is_integer():  # Data frames write 12 as 12.0.
            value = int(value)
        return value.strip() if isinstance(value, str) else str(checked(Id, names[0], value))

    def take_date(self, *names: str) -> str | None:
        column = find(self._left, *names)
        return None if column is None else dates.read(self._left.pop(column), column, self._date_order)

    def take_scopes(self) -> list[str] | None:
        value = self._left.pop(self._scope_column, None) if self._scope_column else None
        return scopes(value)

    def metadata(self) -> dict[str, Any] | None:
        left = dict(self._left)
        if isinstance(left.get("metadata"), dict):
            left = left.pop("metadata") | left
        return left or None
