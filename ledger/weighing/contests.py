"""From what the sources said about each fact to the moments at which they can be compared."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from math import ceil
from typing import NamedTuple

# The last moment before now. Terms are in seconds since now, and leave out their ends.
PRESENT = -1e-7
# Over a long history, moments are skipped until a term is in no more than this many, on average.
MOMENTS_FOR_A_TERM = 16


class Saying(NamedTuple):
    source_id: str
    value: str
    is_denial: bool
    confidence: float
    decay: float
    is_accepted: bool  # by a reviewer
    preference: str | None  # a number that is greater for a later one
    revision_no: int | None  # if it is from prose
    terms: Sequence[Sequence[float]]


class Vote(NamedTuple):
    source_id: str
    value: str
    is_denial: bool
    certainty: float
    is_scored: bool  # A term votes in every contest that it spans, but is scored in one.


class Contest(NamedTuple):
    """`possible` has the values that may be true once reviewers have spoken. None in it stands for any other."""

    votes: list[Vote]
    possible: frozenset[str | None]
    is_reviewed: bool


def rejection(source_id: str) -> Contest:
    return Contest([Vote(source_id, "", False, 1, True)], frozenset([None]), True)


def contests(statements: Sequence[Saying], is_single: bool) -> Iterator[Contest]:
    """Those of one fact."""
    for present in moments(statements):
        votes = _votes(present)
        denied = {each.value for each in votes if each.is_denial}
        asserted = {each.value for each in votes if not each.is_denial}
        values: set[str | None] = {*asserted, *denied, *([None] if denied else [])}
        possible = _after_review([each for each, _, _ in present], values)
        # Where a fact may have many values, two sources that name the same one ran no risk of being contradicted.
        can_differ = bool(asserted) and (is_single or bool(denied))
        if possible or (can_differ and len({each.source_id for each in votes}) > 1):
            yield Contest(votes, frozenset(possible or values), bool(possible))


def moments(statements: Sequence[Saying]) -> Iterator[list[tuple[Saying, float, bool]]]:
    """Who spoke at each moment, how surely, and whether it is the moment by which they are scored.

    A term that still runs is scored now, and one that has ended at its middle. At its edges, a source that is a few
    days quicker or slower with the news than the others would seem to be wrong.
    """
    terms = [
        (each, start, end, PRESENT if end >= 0 else (start + end) / 2)
        for each in statements
        for start, end in each.terms
    ]
    times = sorted({own for *_, own in terms})
    spanned = sum(bisect_left(times, end) - bisect_left(times, start) for _, start, end, _ in terms)
    if spanned > MOMENTS_FOR_A_TERM * len(terms):
        times = times[:: -ceil(spanned / (MOMENTS_FOR_A_TERM * len(terms)))][::-1]
    present = defaultdict(list)
    for each, start, end, own in terms:
        for moment in times[bisect_left(times, start) : bisect_left(times, end)]:
            present[moment].append((each, each.confidence * (each.decay if moment == PRESENT else 1), moment == own))
    yield from present.values()


def _votes(present: Sequence[tuple[Saying, float, bool]]) -> list[Vote]:
    """A source that repeats itself has one vote."""
    scored = {(each.source_id, each.value, each.is_denial) for each, _, is_scored in present if is_scored}
    certainties: dict[tuple[str, str, bool], float] = {}
    for each, certainty, _ in present:
        said = each.source_id, each.value, each.is_denial
        certainties[said] = max(certainty, certainties.get(said, 0))
    return [Vote(*said, certainty, said in scored) for said, certainty in certainties.items() if certainty > 0]


def _after_review(statements: Sequence[Saying], values: set[str | None]) -> set[str | None]:
    """Empty if no reviewer has spoken. The latest preference comes before any acceptance."""
    preferred = [each for each in statements if each.preference]
    right = (
        [max(preferred, key=lambda each: Decimal(each.preference or 0))]
        if preferred
        else [each for each in statements if each.is_accepted]
    )
    if not right:
        return set()
    return values & {each.value for each in right if not each.is_denial} or values - {each.value for each in right}
