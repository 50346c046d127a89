"""Which of the messages that a caller gives are stored already.

Most have no id, and their text cannot stand for one, since "yes" may be said twice. So the list is laid against the
stored conversation: it may repeat its end, or tell it again from its start.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from ledger.db.database import Transaction


class GivenTurn(NamedTuple):
    document_id: str | None  # only if it has an id of its own
    revision: str
    time: datetime | None


class StoredTurn(NamedTuple):
    document_id: str
    turn_no: int | None
    has_own_id: bool
    revision: str | None
    time: datetime | None

    @property
    def is_gone(self) -> bool:
        """Erased, or moved out of the caller's scopes. Only its place is known, so any text may be its text."""
        return self.revision is None


class History:
    """Reads no more of a conversation than the given list is long, unless that list goes back further."""

    def __init__(self, transaction: Transaction, conversation_id: str, given: Sequence[GivenTurn]) -> None:
        self._transaction = transaction
        self._conversation_id = conversation_id
        self._given = given
        self._end = self._turns(len(given), from_end=True)
        self.last_turn_no = (self._end[-1].turn_no or 0) if self._end else 0

    def matches(self) -> list[StoredTurn | None]:
        """For each given message, the stored one that it is."""
        ids = [each.document_id for each in self._given if each.document_id]
        rows = self._transaction.run("select * from ledger_data.messages_by_id(%s::text[])", ids) if ids else ()
        by_id = {row.document_id: StoredTurn(*row) for row in rows}
        found = {n: by_id[each.document_id] for n, each in enumerate(self._given) if each.document_id in by_id}
        # An erased message with an id has no known place.
        placed = {n: each for n, each in enumerate(self._given) if n not in found or not found[n].is_gone}
        found = {n: each for n, each in zip(placed, self._aligned(list(placed.values())), strict=False) if each} | found
        found |= self._dated_earlier(found)
        return [found.get(n) for n in range(len(self._given))]

    def _aligned(self, given: Sequence[GivenTurn]) -> Sequence[StoredTurn | None]:
        repeated = _repeated_end(given, self._end)
        if len(repeated) < len(given) > 1 and _starts_alike(given, self._turns(len(given), from_end=False)):
            retold = _retold(given, self._turns(None, from_end=False))
            if sum(each is not None for each in retold) > len(repeated):
                return retold
        return repeated

    def _dated_earlier(self, found: dict[int, StoredTurn]) -> dict[int, StoredTurn]:
        """A message dated before the conversation's last is no new turn, if one with its text and time is there."""
        last = max((each.time for each in self._end if each.time), default=None)
        early = {n: each for n, each in enumerate(self._given) if last and each.time and each.time < last}
        early = {n: each for n, each in early.items() if n not in found and not each.document_id}
        free = defaultdict(list)
        taken = set(found.values())
        for stored in self._turns(None, from_end=False) if early else ():
            if stored not in taken:
                free[stored.revision, stored.time].append(stored)
        return {n: same.pop(0) for n, each in early.items() if (same := free[each.revision, each.time])}

    def _turns(self, count: int | None, from_end: bool) -> list[StoredTurn]:
        rows = self._transaction.run(
            "select * from ledger_data.stored_turns(%s, %s::integer, %s)", self._conversation_id, count, from_end
        )
        return [StoredTurn(*row) for row in rows]


def _is_same(given: GivenTurn, stored: StoredTurn) -> bool:
    if given.document_id and (stored.has_own_id or stored.is_gone):
        return given.document_id == stored.document_id
    return stored.is_gone or (given.revision == stored.revision and given.time in (None, stored.time))


def _repeated_end(given: Sequence[GivenTurn], end: Sequence[StoredTurn]) -> Sequence[StoredTurn]:
    """The longest end of the conversation with which the list starts."""
    for start in range(max(len(end) - len(given), 0), len(end)):
        rest = end[start:]
        # Erased messages alone would fit anything. They count only if they are the whole conversation.
        if all(map(_is_same, given, rest)) and (rest[0].turn_no == 1 or not all(each.is_gone for each in rest)):
            return rest
    return []


def _starts_alike(given: Sequence[GivenTurn], start: Sequence[StoredTurn]) -> bool:
    """One message in common is no sign, since the first may well be said again."""
    known = [_is_same(each, stored) for each, stored in zip(given, start, strict=False) if not stored.is_gone]
    return known[:2] == [True, True]


def _retold(given: Sequence[GivenTurn], stored: Sequence[StoredTurn]) -> list[StoredTurn | None]:
    """The list may leave messages out, or differ in some, as when an answer was generated again."""
    places = defaultdict(list)
    for place, each in enumerate(stored):
        places[each.revision].append(place)
    used: set[int] = set()

    def fits(n: int, place: int) -> bool:
        return n < len(given) and place < len(stored) and place not in used and _is_same(given[n], stored[place])

    found: list[StoredTurn | None] = []

    def find(n: int, last: int) -> int | None:
        follows_a_match = not found or found[-1] is not None
        if fits(n, last + 1) and (follows_a_match or not stored[last + 1].is_gone):
            return last + 1
        # Elsewhere, a message needs a neighbour to vouch for it.
        free = [place for place in places[given[n].revision] if fits(n, place)]
        with_next = (place for place in free if fits(n + 1, place + 1) and not stored[place + 1].is_gone)
        further_on = (place for place in free if follows_a_match and place > last)
        return next(with_next, next(further_on, None))

    last = -1
    for n in range(len(given)):
        match = find(n, last)
        found.append(None if match is None else stored[match])
        if match is not None:
            used.add(last := match)
    return found
