"""Weights and winners, each worked out from the other in turn."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ledger.weighing.contests import Contest

DEFAULT_WEIGHT = 0.8
# Each source starts as if it had been in this many contests, and had fared as the default weight says.
PRIOR_CONTESTS = 2
HIGHEST = 0.99
ROUNDS = 10
GREATEST_STRENGTH = 0.999999

Floats = NDArray[np.float64]


class Reliabilities(NamedTuple):
    """By source, in the order given. `shares` is by vote, in the contests' order: how likely it is to be right."""

    contests: Floats
    right: Floats
    reviewed: Floats
    reliability: Floats
    shares: Floats


class Tally:
    """The votes of all contests, as arrays. An option is one value in one contest."""

    def __init__(self, contests: Sequence[Contest], source_ids: Sequence[str]) -> None:
        self._source_ids = source_ids
        numbers = {source_id: n for n, source_id in enumerate(source_ids)}
        options: list[tuple[int, bool]] = []
        votes: list[tuple[int, int, bool, float, bool, bool]] = []
        for contest_no, contest in enumerate(contests):
            named = dict.fromkeys([*(each.value for each in contest.votes), *sorted(contest.possible, key=str)])
            places = {value: len(options) + n for n, value in enumerate(named)}
            options += [(contest_no, value in contest.possible) for value in named]
            votes += [
                (numbers[source_id], places[value], is_denial, certainty, is_scored, contest.is_reviewed)
                for source_id, value, is_denial, certainty, is_scored in contest.votes
            ]
        by_option = np.array(options, dtype=[("contest", np.int64), ("is_possible", bool)])
        self._contest, self._is_possible = by_option["contest"], by_option["is_possible"]
        self._contest_count = len(contests)
        self._votes = np.array(
            votes,
            dtype=[
                *(("source", np.int64), ("option", np.int64), ("is_denial", bool), ("certainty", np.float64)),
                *(("is_scored", bool), ("is_reviewed", bool)),
            ],
        )

    def estimate(self, witnesses: Mapping[str, str], fixed: Mapping[str, float]) -> Reliabilities:
        """The sources in `fixed` vote with those weights throughout."""
        votes = self._votes
        witness = np.unique([witnesses[each] for each in self._source_ids], return_inverse=True)[1][votes["source"]]
        # The votes of one witness for one side count once, as in the fact rules.
        sides = 2 * votes["option"] + votes["is_denial"]
        _, first, voice = np.unique(sides * len(witnesses) + witness, return_index=True, return_inverse=True)
        contest = self._contest[votes["option"]]
        met = np.unique(contest * len(witnesses) + witness) // max(len(witnesses), 1)
        is_scored = votes["is_scored"] & (votes["is_reviewed"] | (np.bincount(met)[contest] > 1))
        is_known = is_scored & votes["is_reviewed"]
        given = np.array([fixed.get(each, np.nan) for each in self._source_ids])

        weights = np.full(len(given), DEFAULT_WEIGHT)
        # The known answers go first, so that they can turn round a majority that would otherwise confirm itself.
        for counted in (is_known, *[is_scored] * ROUNDS):
            strengths = np.where(np.isnan(given), weights, given)[votes["source"]] * votes["certainty"]
            shares = self._shares(strengths, first, voice)
            contests = self._by_source(counted)
            # A claim that its writer doubted, or that has decayed, says less about its source.
            certainty = counted * votes["certainty"]
            right = contests * self._by_source(certainty * shares) / np.maximum(self._by_source(certainty), 1e-300)
            weights = np.minimum((right + PRIOR_CONTESTS * DEFAULT_WEIGHT) / (contests + PRIOR_CONTESTS), HIGHEST)
        return Reliabilities(contests, right, self._by_source(is_known), weights, shares)

    def _shares(self, strengths: Floats, first: NDArray[np.intp], voice: NDArray[np.intp]) -> Floats:
        """Each contest has one point, which goes to its options in proportion to e^evidence."""
        option, is_denial = self._votes["option"], self._votes["is_denial"]
        best = np.zeros(len(first))
        np.maximum.at(best, voice, np.minimum(strengths, GREATEST_STRENGTH))
        signed = np.log1p(-best) * np.where(is_denial[first], 1, -1)
        evidence = np.where(self._is_possible, np.bincount(option[first], signed, len(self._contest)), -np.inf)
        most = np.full(self._contest_count, -np.inf)
        np.maximum.at(most, self._contest, evidence)
        mass = np.exp(evidence - most[self._contest])
        share: Floats = (mass / np.bincount(self._contest, mass)[self._contest])[option]
        return np.where(is_denial, 1 - share, share)

    def _by_source(self, amounts: NDArray[np.generic]) -> Floats:
        return np.bincount(self._votes["source"], amounts.astype(float), len(self._source_ids)).astype(float)
