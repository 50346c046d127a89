"""Weighing the signals into one score for each passage. The weights are the same for every corpus."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Way = Literal["title", "mention", "fact"]

POOL = 50
VECTOR_SHARE = 0.55
NAMED = 0.7  # for a document whose title the query holds
TELLING_RARITY = 1.0  # a title whose words are together this rare is no chance match
SEEDS = 3
SEED_FOCUS = 3  # a seed passes on its share of the best score, to this power
WAYS: dict[Way, float] = {"title": 1.2, "mention": 0.7, "fact": 0.7}
FURTHER_WAYS = 0.5
KNOWN_NAME = 0.2  # a name that the query holds has counted already
LINKED, ANSWERS_THE_REST, IS_NEAR = 0.7, 1.0, 0.4
BEST_SEED = 1.0  # keeps the best match among the passages that it lifts
FURTHER_PASSAGES = 0.7  # of one document


@dataclass(frozen=True)
class Match:
    """Told apart by chunk alone, since the scores of one chunk may move between a search's statements."""

    chunk_no: int
    document_id: str = field(compare=False)
    span_start: int = field(compare=False)
    weights: Mapping[str, float] = field(compare=False)
    similarity: float | None = field(compare=False)


class Link(NamedTuple):
    seed: Match
    target: Match
    way: Way
    documents: int  # that share the name
    is_in_query: bool

    @property
    def strength(self) -> float:
        # A seed is among those that mention a name, but not among those that have it as their title.
        rivals = self.documents if self.way == "title" else max(self.documents - 1, 1)
        return float(WAYS[self.way] * (KNOWN_NAME if self.is_in_query else 1) / rivals**0.5)


class Ranking:
    def __init__(self, matches: Iterable[Match], *, by_keywords: bool) -> None:
        pool = set(matches)
        near = sorted((each.similarity for each in pool if each.similarity is not None), reverse=True)[:POOL]
        # Models differ in how alike they find unrelated texts, so nearness is measured from the pool's own floor.
        self._floor = max(near[-1], 0) / 2 if near else 0.0
        self._nearest = near[0] if near else 0.0
        self._by_keywords = by_keywords
        self._best_keywords = max((sum(each.weights.values()) for each in pool), default=0) or 1
        self._scores = {each: self._direct(each) for each in pool}

    def lift_named(self, named: Iterable[tuple[Match, int, float]]) -> None:
        """Takes each passage under a title in the query, how many documents have that title, and its rarity."""
        for match, documents, rarity in named:
            self._scores[match] += NAMED * min(rarity / TELLING_RARITY, 1) / documents**0.5

    def seeds(self) -> list[Match]:
        return [match for match, score in self.best(SEEDS) if score > 0]

    def follow(self, seeds: Sequence[Match], links: Iterable[Link]) -> None:
        """Lifts what the seeds lead to, most of all if it holds the query's terms that its seed lacks."""
        strengths: dict[tuple[Match, Match], dict[Way, float]] = defaultdict(dict)
        for link in links:
            if link.target not in self._scores:
                self._scores[link.target] = self._direct(link.target)
            if link.target.document_id != link.seed.document_id:
                ways = strengths[link.seed, link.target]
                ways[link.way] = max(ways.get(link.way, 0), link.strength)
        best_rest = {seed: max(self._rest(each, seed) for each in self._scores) or 1 for seed in seeds}
        lifts: dict[Match, float] = {}
        for (seed, target), ways in strengths.items():
            strongest = max(ways.values())
            strength = strongest + FURTHER_WAYS * (sum(ways.values()) - strongest)
            fit = LINKED + ANSWERS_THE_REST * self._rest(target, seed) / best_rest[seed] + IS_NEAR * self._near(target)
            share = (self._scores[seed] / self._scores[seeds[0]]) ** SEED_FOCUS
            lifts[target] = max(lifts.get(target, 0), share * strength * fit)
        for target, lift in lifts.items():
            self._scores[target] += lift
        if lifts:
            self._scores[seeds[0]] += BEST_SEED

    def best(self, limit: int) -> list[tuple[Match, float]]:
        seen: Counter[str] = Counter()
        ranked = []
        for match, score in sorted(self._scores.items(), key=_order):
            ranked.append((match, round(score * (FURTHER_PASSAGES if seen[match.document_id] else 1), 6)))
            seen[match.document_id] += 1
        return sorted(ranked, key=_order)[:limit]

    def _direct(self, match: Match) -> float:
        keywords = sum(match.weights.values()) / self._best_keywords if self._by_keywords else 0.0
        if match.similarity is None:
            return keywords
        return (1 - VECTOR_SHARE) * keywords + VECTOR_SHARE * self._near(match)

    def _near(self, match: Match) -> float:
        if match.similarity is None or self._nearest <= self._floor:
            return 0.0
        return max(match.similarity - self._floor, 0) / (self._nearest - self._floor)

    def _rest(self, match: Match, seed: Match) -> float:
        if not self._by_keywords or match.weights.keys() <= seed.weights.keys():
            return 0.0
        return sum(weight for term, weight in match.weights.items() if term not in seed.weights)


def _order(scored: tuple[Match, float]) -> tuple[float, str, int]:
    match, score = scored
    return -round(score, 6), match.document_id, match.span_start
