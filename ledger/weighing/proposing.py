"""From contests to a weight and a group for each source."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ledger.entities.components import components
from ledger.weighing.contests import Contest, Saying, moments
from ledger.weighing.estimating import DEFAULT_WEIGHT, Tally
from ledger.weighing.mistakes import Answers
from ledger.weighing.results import Basis, Copying, SourceGroup, SourceWeight

GROUPING_ROUNDS = 3
PLACES = 3
# The rules' support for each of some values, given the witness and the strength of each of a value's claims.
Supports = Callable[[Sequence[tuple[list[str], list[float]]]], Iterable[float]]


class KnownSource(NamedTuple):
    source_id: str
    weight: float
    group: str | None
    is_weight_by_hand: bool
    is_group_by_hand: bool
    first_no: int  # of its claims


class HeldFact(NamedTuple):
    """The best confidence of each source, for each value that is asserted at one moment, now or in the past."""

    accept_at: float
    sides: tuple[tuple[tuple[str, float], ...], ...]


def held_facts(accept_at: float, statements: Sequence[Saying]) -> Iterator[HeldFact]:
    """One fact at each of its moments, but for those at which no weight could take its value away."""
    for present in moments(statements):
        live = [each for each, _, _ in present if not each.is_denial]
        if live and not any(each.is_accepted for each in live):
            sides: dict[str, dict[str, float]] = defaultdict(dict)
            for each in live:
                sides[each.value][each.source_id] = max(each.confidence, sides[each.value].get(each.source_id, 0))
            yield HeldFact(accept_at, tuple(tuple(side.items()) for side in sides.values()))


def propose(
    known: Sequence[KnownSource],
    contests: Sequence[Contest],
    facts: Collection[HeldFact],
    texts: Sequence[Copying],
    supports: Supports,
) -> tuple[list[SourceWeight], list[SourceGroup]]:
    """No source gets a weight so low that one of `facts` would be left without a value, if `accept_at` is enough."""
    source_ids = [each.source_id for each in known]
    fixed = {each.source_id: each.weight for each in known if each.is_weight_by_hand}
    tally, answers = Tally(contests, source_ids), Answers(contests)
    # Copiers that outvote the rest seem to make no mistakes. So at first all who seldom differ count as one.
    witnesses = _witnesses(known, [*answers.alike(), *_pairs(texts)])
    for _ in range(GROUPING_ROUNDS):
        reasons = [*texts, *answers.copying(tally.estimate(witnesses, fixed).shares.tolist(), witnesses)]
        witnesses = _witnesses(known, _pairs(reasons))
    estimate = tally.estimate(witnesses, fixed)
    witnesses = _renamed(known, witnesses)

    reliabilities = {
        source_id: round(float(reliability), PLACES)
        for source_id, reliability, count in zip(source_ids, estimate.reliability, estimate.contests, strict=True)
        if count
    }
    weights = dict.fromkeys(source_ids, DEFAULT_WEIGHT) | reliabilities | fixed
    floors = _floors(facts, weights, witnesses, reliabilities.keys() - fixed.keys(), supports)

    def basis(source_id: str) -> Basis:
        if source_id in fixed:
            return "set by hand"
        return "held up" if source_id in floors else "estimated" if source_id in reliabilities else "no contests"

    sources = [
        SourceWeight(
            *(source_id, int(estimate.contests[n]), round(float(estimate.right[n]), 2), int(estimate.reviewed[n])),
            *(reliabilities.get(source_id), weight, floors.get(source_id, weights[source_id])),
            *(group, None if witnesses[source_id] == source_id else witnesses[source_id], basis(source_id)),
        )
        for n, (source_id, weight, group, *_) in enumerate(known)
    ]
    return sorted(sources, key=lambda each: (-each.contests, each.source_id)), _groups(witnesses, reasons)


def _pairs(reasons: Iterable[Copying]) -> list[tuple[str, str]]:
    return [(each.other_id, each.source_id) for each in reasons]


def _witnesses(known: Sequence[KnownSource], pairs: Sequence[tuple[str, str]]) -> dict[str, str]:
    """A group is named after a member, unless a person has put one of them in a group: the others then join that."""
    witnesses = {each.source_id: (each.is_group_by_hand and each.group) or each.source_id for each in known}
    by_hand = {each.source_id for each in known if each.is_group_by_hand}
    kept_out = {each for each in by_hand if witnesses[each] == each}
    # A source whose id names a person's group is in it too.
    by_hand |= {witnesses[each] for each in by_hand}
    for members in components(pair for pair in pairs if kept_out.isdisjoint(pair)):
        name = witnesses[min(members, key=lambda each: (each not in by_hand, each))]
        witnesses |= {each: name for each in members if each not in by_hand}
    return witnesses


def _renamed(known: Sequence[KnownSource], witnesses: Mapping[str, str]) -> dict[str, str]:
    """Whoever sees one member sees its group's name, so that must not be the id of another, who may be hidden.

    A group keeps the name that an earlier estimate gave it.
    """
    taken = {each.group for each in known if each.is_group_by_hand}
    members = defaultdict(list)
    for each in known:
        members[witnesses[each.source_id]].append(each)
    renamed = dict(witnesses)
    for witness, group in members.items():
        if len(group) > 1 and witness not in taken:
            names = [each.group for each in group if each.group] + [f"copiers-{each.first_no}" for each in group]
            name = next((each for each in names if each not in taken), f"{names[-1]}-{len(taken)}")
            taken.add(name)
            renamed |= {each.source_id: name for each in group}
    return renamed


def _groups(witnesses: Mapping[str, str], reasons: Iterable[Copying]) -> list[SourceGroup]:
    members, grounds = defaultdict(list), defaultdict(list)
    for source_id, witness in witnesses.items():
        members[witness].append(source_id)
    for each in reasons:
        if witnesses[each.source_id] == witnesses[each.other_id]:
            grounds[witnesses[each.source_id]].append(each)
    return [SourceGroup(name, sorted(members[name]), grounds[name]) for name in sorted(grounds)]


def _floors(
    facts: Iterable[HeldFact],
    weights: Mapping[str, float],
    witnesses: Mapping[str, str],
    estimated: Collection[str],
    supports: Supports,
) -> dict[str, float]:
    """For each fact whose every value would fall short, its most reliable source is held at `accept_at`."""
    in_reach = [each for each in facts if each.accept_at <= DEFAULT_WEIGHT]
    distinct = list({side for each in in_reach for side in each.sides})
    weighed = [
        ([witnesses[id] for id, _ in side], [confidence * weights[id] for id, confidence in side]) for side in distinct
    ]
    support = dict(zip(distinct, supports(weighed), strict=True))
    floors: dict[str, float] = {}
    for accept_at, sides in in_reach:
        if max(support[side] for side in sides) < accept_at:
            able = [each for side in sides for each, confidence in side if confidence == 1 and each in estimated]
            if able:
                source_id = max(able, key=lambda each: (weights[each], each))
                floors[source_id] = max(accept_at, floors.get(source_id, 0))
    return floors
