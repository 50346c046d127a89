"""Sources that make the same rare mistakes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import log

from ledger.weighing.contests import Contest
from ledger.weighing.results import Copying

# Among the sources that gave one value, each is paired with this many, and then keeps as many partners in all.
NEIGHBOURS = 6
FEWEST_SHARED = 5
# Two sources that are seldom wrong are not worth losing a witness over.
LEAST_SHARE_OF_CONTESTS = 0.05
# How much of its source a copier is taken to repeat.
COPIED = 0.8
# How many times better than chance copying must explain a pair, for each source that could have been its partner.
ODDS = 100
MISTAKE = 1 / 3
ALIKE = 0.8

Side = tuple[str, bool]


class Answers:
    """What each source said in each contest, and the few pairs of sources that are worth comparing."""

    def __init__(self, contests: Sequence[Contest]) -> None:
        self._contests = contests
        self._said: dict[str, dict[int, Side]] = defaultdict(dict)
        for n, contest in enumerate(contests):
            # A long term is in many contests, and must not make one mistake look like many.
            for vote in contest.votes:
                if vote.is_scored:
                    self._said[vote.source_id].setdefault(n, (vote.value, vote.is_denial))
        self._pairs = self._often_together()

    def alike(self) -> Iterator[tuple[str, str]]:
        """Pairs that seldom differ, whether because one copies or because both are right."""
        for a, b in self._pairs:
            agreed = [ours == theirs for _, ours, theirs in self._both(a, b)]
            if len(agreed) >= 2 * FEWEST_SHARED and sum(agreed) >= ALIKE * len(agreed):
                yield a, b

    def copying(self, shares: Iterable[float], witnesses: Mapping[str, str]) -> Iterator[Copying]:
        """`shares` is that of `Reliabilities`."""
        wrong = self._mistakes(iter(shares), witnesses)
        for a, b in self._pairs:
            both = list(self._both(a, b))
            made = sum((ours in wrong[n]) + (theirs in wrong[n]) for n, ours, theirs in both)
            shared = [wrong[n][ours] for n, ours, theirs in both if ours == theirs and ours in wrong[n]]
            differing = sum(ours != theirs for _, ours, theirs in both)
            if len(shared) < max(FEWEST_SHARED, differing, LEAST_SHARE_OF_CONTESTS * len(both)):
                continue
            error_rate = (made + 1) / (2 * len(both) + 2)
            unshared = made - 2 * len(shared)
            evidence = unshared / 2 * log(1 - COPIED) + sum(
                log(COPIED / max(error_rate * among_mistakes, among_all) + 1 - COPIED)
                for among_mistakes, among_all in shared
            )
            if evidence >= log(ODDS * len(self._said)):
                yield Copying(b, a, "mistakes", len(shared), len(shared) + unshared)

    def _mistakes(self, shares: Iterator[float], witnesses: Mapping[str, str]) -> list[dict[Side, tuple[float, float]]]:
        """Each contest's wrong sides, with how usual each is: among the wrong, and among all witnesses but a pair."""
        found = []
        for contest in self._contests:
            wrong: dict[Side, set[str]] = defaultdict(set)
            for vote in contest.votes:
                if next(shares) < MISTAKE:
                    wrong[vote.value, vote.is_denial].add(witnesses[vote.source_id])
            others = {side: max(len(givers) - 2, 0) for side, givers in wrong.items()}
            all_wrong = sum(map(len, wrong.values()))
            everyone = len({witnesses[vote.source_id] for vote in contest.votes})
            found.append(
                {
                    side: ((count + 1) / (all_wrong - len(wrong[side]) + count + 1), count / max(everyone - 2, 1))
                    for side, count in others.items()
                }
            )
        return found

    def _both(self, a: str, b: str) -> Iterator[tuple[int, Side, Side]]:
        """`b` has said no more than `a`, so the work for each source follows its own claims."""
        ours = self._said[a]
        return ((n, ours[n], theirs) for n, theirs in self._said[b].items() if n in ours)

    def _often_together(self) -> list[tuple[str, str]]:
        """Each source with the larger ones beside which it most often stands in a small camp."""
        camps: dict[tuple[int, Side], list[str]] = defaultdict(list)
        for source_id in sorted(self._said, key=lambda each: (-len(self._said[each]), each)):
            for n, side in self._said[source_id].items():
                camps[n, side].append(source_id)
        sides = Counter(n for n, _ in camps)
        together: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        for (n, _), camp in camps.items():
            for place, source_id in enumerate(camp if sides[n] > 1 else ()):
                for other in camp[max(place - NEIGHBOURS, 0) : place]:
                    together[source_id][other] += 1 / len(camp)
        return [
            (other, source_id)
            for source_id, counts in sorted(together.items())
            for other in sorted(counts, key=lambda each: (-round(counts[each], 9), each))[:NEIGHBOURS]
        ]
