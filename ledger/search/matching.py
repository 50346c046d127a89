"""The pool of passages that a search ranks: the best by keywords, and the nearest by vector."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ledger.db import halfvec
from ledger.db.database import Transaction, as_numbers
from ledger.search import calls
from ledger.search.calls import Call
from ledger.search.keywords import Scores
from ledger.search.query import Query

POOL = 20
WIDENING = 8
COLUMNS = "chunk_no, nearness_place, document_id, span_start, similarity, is_shown, published_at, message"
PUBLISHED_AT = COLUMNS.split(", ").index("published_at")
MATCH = "ledger_data.match_passages(%s::bigint[], %s::integer, %s::bigint[], %s, %s, %s::jsonb, %s, %s, %s)"


class TurnPlace(NamedTuple):
    conversation: str
    number: int
    speaker: str


@dataclass(eq=False, slots=True)
class Match:
    chunk_no: int
    document_id: str
    span_start: int
    similarity: float | None
    is_shown: bool  # One of another revision, or from after `valid_at`, only leads to facts.
    published_at: float
    turn: TurnPlace | None
    weights: dict[str, float]  # what each of the query's words adds to its keyword score


class _Catch(NamedTuple):
    best: list[Match]
    passing: dict[int, Match]
    is_enough: bool  # A wider net would add none to the best.


class Matcher:
    def __init__(self, query: Query, scores: Scores, withdrawn: Scores, model: str | None, vector: Any) -> None:
        self._query, self._model, self._vector = query, model, vector
        self._scores, self._withdrawn = scores, withdrawn
        self._size = max(POOL, query.limit)
        self._known: dict[int, Match] = {}

    def pool(self, transaction: Transaction, also: Sequence[int], beside: Call) -> tuple[list[Match], list[list[Any]]]:
        """With those of `also` that may be shown. A period that the query asks about has a pool of its own.

        `beside` goes in the first statement, and its rows are returned too.
        """
        query = self._query
        found, [rows] = self._best(transaction, query.filter, also, beside)
        if query.period:
            found += self._best(transaction, query.filters.as_json(query.period), [])[0]
        return list(dict.fromkeys(found)), rows

    def shown(self, transaction: Transaction, chunk_nos: Sequence[int]) -> dict[int, Match]:
        if new := [no for no in chunk_nos if no not in self._known]:
            self._match(transaction, new, self._query.filter)
        return {no: match for no in chunk_nos if (match := self._known.get(no)) and match.is_shown}

    def _best(
        self, transaction: Transaction, conditions: str | None, also: Sequence[int], *beside: Call
    ) -> tuple[list[Match], list[list[list[Any]]]]:
        """The best by words and by vector, those of `also`, the turns beside them all, and the rows of `beside`."""
        allowed = self._filtered(transaction, conditions) if conditions else None
        also = [*also, *self._withdrawn.best(self._size, allowed)]  # They may be reinstated, and not yet filed again.
        net = (
            self._size + self._size // 4
        )  # Some are of earlier revisions, and a second cast costs as much as the first.
        catch, others = self._cast(transaction, net, allowed, conditions, also, *beside)
        unshown: list[Match] = []
        if not catch.is_enough and allowed is None and (allowed := self._showable(transaction)) is not None:
            unshown = [match for match in catch.best if not match.is_shown]
            catch, _ = self._cast(transaction, net, allowed, conditions, also)
        while not catch.is_enough:  # So nothing else can crowd a passage out.
            net *= WIDENING
            catch, _ = self._cast(transaction, net, allowed, conditions, also)
        best = [*catch.best, *unshown, *(catch.passing[no] for no in also if no in catch.passing)]
        best += _turns_beside(best, catch.passing.values())
        if len({each for each in best if each.is_shown}) < self._query.depth:
            best += self._others(transaction, conditions, allowed)
        return best, others

    def _cast(
        self,
        transaction: Transaction,
        net: int,
        allowed: list[int] | None,
        conditions: str | None,
        also: Sequence[int],
        *beside: Call,
    ) -> tuple[_Catch, list[list[list[Any]]]]:
        """Tries the `net` best by words, and as many by vector."""
        by_words = self._scores.best(net, allowed)
        call = self._call(transaction, [*by_words, *also], net, allowed, conditions)
        rows, *others = calls.as_lists(transaction, call, *beside)
        passing = self._passing(rows)
        by_vector = [no for _, no in sorted((place, no) for no, place, *_ in rows if place)]
        best, is_enough = [], True
        for tried in (by_words, by_vector):
            found = _first_shown([passing[no] for no in tried if no in passing], self._size)
            is_enough &= len(tried) < net or sum(match.is_shown for match in found) == self._size
            best += found
        return _Catch(best, passing, is_enough), others

    def _filtered(self, transaction: Transaction, conditions: str) -> list[int] | None:
        [row] = transaction.rows("select ledger_data.filtered_passages(%s::jsonb) as nos", conditions)
        nos: list[int] | None = row["nos"]
        return nos

    def _showable(self, transaction: Transaction) -> list[int] | None:
        """If little can be shown, listing it is quicker than a net that would take in the whole corpus."""
        [row] = transaction.rows("select ledger_data.showable_passages(%s, %s, %s) as nos", *self._query.view)
        nos: list[int] | None = row["nos"]
        return nos

    def _others(self, transaction: Transaction, conditions: str | None, allowed: list[int] | None) -> list[Match]:
        """They fill a list that too little matches."""
        if allowed is None:
            allowed = self._showable(transaction)
        [row] = transaction.rows(
            "select ledger_data.any_passages(%s::bigint[], %s::integer, %s::jsonb, %s, %s, %s) as nos",
            *(None if allowed is None else as_numbers(allowed), self._query.depth, conditions, *self._query.view),
        )
        passing = self._match(transaction, row["nos"], conditions)
        return [passing[no] for no in row["nos"] if no in passing]

    def _match(self, transaction: Transaction, nos: Sequence[int], conditions: str | None) -> dict[int, Match]:
        return self._passing(*calls.as_lists(transaction, self._call(transaction, nos, 0, None, conditions)))

    def _call(
        self,
        transaction: Transaction,
        nos: Sequence[int],
        nearest: int,
        allowed: list[int] | None,
        conditions: str | None,
    ) -> Call:
        parameters = (
            *(as_numbers(nos), nearest, None if allowed is None else as_numbers(allowed)),
            *(self._model, halfvec.one(transaction, self._vector), conditions, *self._query.view),
        )
        return Call(MATCH, parameters, COLUMNS)

    def _passing(self, rows: list[list[Any]]) -> dict[int, Match]:
        """The matches whose documents stand and pass the filter."""
        passing = [row for row in rows if row[PUBLISHED_AT] is not None]
        new = [row for row in passing if row[0] not in self._known]
        nos = [row[0] for row in new]
        weights = zip(self._scores.weights(nos), self._withdrawn.weights(nos), strict=True)
        for (no, _, *said, turn), (own, withdrawn) in zip(new, weights, strict=True):
            self._known[no] = Match(no, *said, turn and TurnPlace(*turn), own or withdrawn)  # type: ignore[call-arg]
        return {row[0]: self._known[row[0]] for row in passing}


def _turns_beside(matches: list[Match], among: Iterable[Match]) -> list[Match]:
    turns = {(each.turn.conversation, each.turn.number + step) for each in matches if each.turn for step in (-1, 1)}
    return [each for each in among if each.turn and each.turn[:2] in turns]


def _first_shown(matches: list[Match], most: int) -> list[Match]:
    """That many that are shown, and at most as many of the others that come before the last of them."""
    shown = [place for place, match in enumerate(matches) if match.is_shown][:most]
    end = shown[-1] if len(shown) == most else len(matches)
    others = [place for place in range(end) if not matches[place].is_shown][:most]
    return [matches[place] for place in sorted(shown + others)]
