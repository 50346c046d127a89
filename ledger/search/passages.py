"""Reading the passages that a search has chosen."""

from collections.abc import Sequence

from ledger.db.database import Row, Transaction, as_numbers
from ledger.records.results import Passage
from ledger.search.matching import Match, Matcher
from ledger.search.query import Query

STEP = 1e-6


def read(transaction: Transaction, query: Query, chunk_nos: Sequence[int]) -> dict[int, Row]:
    rows = transaction.rows(
        "select * from ledger_data.read_passages(%s::bigint[], %s, %s, %s)", as_numbers(chunk_nos), *query.view
    )
    return {row["chunk_no"]: row for row in rows}


def results(
    transaction: Transaction, query: Query, matcher: Matcher, best: Sequence[tuple[Match, float]], asked_no: int | None
) -> list[Passage]:
    """A passage whose word has given way yields to the one that won. `asked_no` is a claim of the best fact."""
    scores = {match.chunk_no: score for match, score in best}
    lost = transaction.rows(
        "select * from ledger_data.successors(%s::bigint[], %s::bigint, %s, %s, %s)",
        *(as_numbers(scores), asked_no, *query.view),
    )
    successors = {row["chunk_no"]: row["successor_no"] for row in lost if row["successor_no"]}
    shown = matcher.shown(transaction, list(successors.values()))
    for no, score in list(scores.items()):
        if (successor := successors.get(no)) in shown and successor != no and score > 0:
            scores[successor] = max(scores.get(successor, 0), round(score + STEP, 6))
    chosen = sorted(scores, key=lambda no: -scores[no])[: query.limit]
    rows = read(transaction, query, chosen)
    replaced = {row["chunk_no"] for row in lost if row["is_replaced"]}
    return [Passage.from_row(rows[no], score=scores[no], is_overtaken=no in replaced) for no in chosen if no in rows]
