"""In a wide table any name is a predicate, so a slip in one would load without a word. These look for such slips."""

import difflib
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator

from ledger.errors import InvalidInput
from ledger.formats.tables import key
from ledger.loading.kinds import TABLE_ROWS
from ledger.loading.options import LoadOptions
from ledger.loading.record_files import RecordFile
from ledger.text.names import as_shown


def check_options(files: Iterable[RecordFile], options: LoadOptions) -> None:
    """The column that was meant would be published, though it was to be left out or to give the rows their scopes."""
    missing = {key(name): ("--column", name) for name in options.columns}
    missing |= {key(name): ("--ignore-column", name) for name in options.ignore_columns}
    found: dict[str, str] = {}
    for file in files:
        try:
            for name in file.all_columns(TABLE_ROWS):
                found[key(name)] = name
                missing.pop(key(name), None)
                if not missing:
                    return
        except (InvalidInput, OSError):
            continue  # Reading its rows will say why.
    if found:
        spelt, (option, name) = next(iter(missing.items()))
        near = difflib.get_close_matches(spelt, found, n=1)
        advice = f"Did you mean {found[near[0]]!r:.80}?" if near else f"It has: {', '.join(found.values()):.300}."
        raise InvalidInput(f"{option} names {name!r}, but the table has no such column. Nothing was loaded. {advice}")


class Spellings:
    """The vocabulary's names. Spelt otherwise, a column would escape its predicate's type and rules."""

    def __init__(self, predicates: dict[str, str]) -> None:
        """`predicates` gives the predicate for each name and alias."""
        self._predicates = predicates
        self._by_key: defaultdict[str, list[str]] = defaultdict(list)
        for name in predicates:
            self._by_key[key(name)].append(name)

    def predicate(self, column: str) -> str:
        if column in self._predicates:
            return column
        if not (names := self._by_key.get(key(column))):
            return as_shown(column)
        if len({self._predicates[name] for name in names}) > 1:
            raise InvalidInput(f"it could be {' or '.join(names)}; choose with --column NAME=PREDICATE", "predicate")
        return names[0]


def respelt(scratch: sqlite3.Connection) -> Iterator[tuple[str, str]]:
    """Each predicate that the table has lost, with a new one that differs only in its case or spacing."""
    before = {name for (name,) in scratch.execute("select distinct predicate from stored where is_held")}
    now = {name for (name,) in scratch.execute("select distinct predicate from cells")}
    new = {key(name): name for name in now - before}
    return ((name, new[key(name)]) for name in sorted(before - now) if key(name) in new)
