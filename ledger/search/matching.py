"""The pool of passages that a search ranks: the best by keywords, and the nearest by vector."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ledger.db import halfvec
from ledger.db.database import Transaction, as_numbers
from ledger.search.keywords import Scores
from ledger.search.query import Query, many_rows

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


class Matcher:
    def __init__(self, query: Query, scores: Scores, model: str | None, vector: Any) -> None:
        self._query, self._scores, self._model, self._vector = query, scores, model, vector
        self._known: dict[int, Match] = {}

    def pool(self, transaction: Transaction, also: Sequence[int]) -> list[Match]:
        """With those of `also` that may be shown. A period that the query asks about has a pool of its own."""
        query = self._query
        found = self._best(transaction, query.filter, also)
        if query.period:
            found += self._best(transaction, query.filters.as_json(query.period), [])
        return list(dict.fromkeys(found))

    def shown(self, transaction: Transaction, chunk_nos: Sequence[int]) -> dict[int, Match]:
        if new := [no for no in chunk_nos if no not in self._known]:
            self._match(transaction, new, 0, None, self._query.filter)
        return {no: match for no in chunk_nos if (match := self._known.get(no)) and match.is_shown}

    def _best(self, transaction: Transaction, conditions: str | None, also: Sequence[int]) -> list[Match]:
        """The net widens until enough may be shown, so nothing else can crowd a passage out."""
        allowed = None
        if conditions:
            [row] = transaction.rows("select ledger_data.filtered_passages(%s::jsonb) as nos", conditions)
            allowed = row["nos"]
        size = max(POOL, self._query.limit)
        net = size + size // 4  # Some are of earlier revisions, and a second cast costs as much as the first.
        while True:
            by_words = self._scores.best(net, allowed)
            passing, by_vector = self._match(transaction, [*by_words, *also], net, allowed, conditions)
            lists = [
                _first_shown([passing[no] for no in each if no in passing], size) for each in (by_words, by_vector)
            ]
            if all(
                len(tried) < net or sum(match.is_shown for match in found) == size
                for tried, found in zip((by_words, by_vector), lists, strict=True)
            ):
                break
            net *= WIDENING
        best = [*lists[0], *lists[1], *(passing[no] for no in also if no in passing)]
        turns = {(each.turn.conversation, each.turn.number + step) for each in best if each.turn for step in (-1, 1)}
        best += [each for each in passing.values() if each.turn and each.turn[:2] in turns]
        if len({each for each in best if each.is_shown}) < self._query.depth:
            best += self._others(transaction, conditions, allowed)
        return best

    def _others(self, transaction: Transaction, conditions: str | None, allowed: list[int] | None) -> list[Match]:
        """They fill a list that too little matches."""
        [row] = transaction.rows(
            "select ledger_data.any_passages(%s::bigint[], %s::integer, %s::jsonb, %s, %s, %s) as nos",
            *(None if allowed is None else as_numbers(allowed), self._query.depth, conditions, *self._query.view),
        )
        passing, _ = self._match(transaction, row["nos"], 0, None, conditions)
        return [passing[no] for no in row["nos"] if no in passing]

    def _match(
        self,
        transaction: Transaction,
        nos: Sequence[int],
        nearest: int,
        allowed: list[int] | None,
        conditions: str | None,
    ) -> tuple[dict[int, Match], list[int]]:
        """The matches whose documents stand and pass the filter, and the numbers of the nearest chunks."""
        rows = many_rows(
            transaction,
            COLUMNS,
            MATCH,
            *(as_numbers(nos), nearest, None if allowed is None else as_numbers(allowed)),
            *(self._model, halfvec.one(transaction, self._vector), conditions, *self._query.view),
        )
        passing = [row for row in rows if row[PUBLISHED_AT] is not None]
        new = [row for row in passing if row[0] not in self._known]
        for (no, _, *said, turn), weights in zip(new, self._scores.weights([row[0] for row in new]), strict=True):
            self._known[no] = Match(no, *said, turn and TurnPlace(*turn), weights)  # type: ignore[call-arg]
        nearness = sorted((place, no) for no, place, *_ in rows if place)
        return {row[0]: self._known[row[0]] for row in passing}, [no for _, no in nearness]


def _first_shown(matches: list[Match], count: int) -> list[Match]:
    """That many that are shown, and at most as many of the others that come before the last of them."""
    shown = [place for place, match in enumerate(matches) if match.is_shown][:count]
    end = shown[-1] if len(shown) == count else len(matches)
    others = [place for place in range(end) if not matches[place].is_shown][:count]
    return [matches[place] for place in sorted(shown + others)]
