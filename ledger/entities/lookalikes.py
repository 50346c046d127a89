"""Which of the user's own entities look like one. Every such pair costs a reviewer's time, so the bar is high."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import chain, pairwise
from math import log
from operator import itemgetter
from typing import NamedTuple

from rapidfuzz.distance import OSA

from ledger.db.database import Transaction, as_numbers
from ledger.entities.likeness import LONGEST_COMPARED, Likeness
from ledger.text import name_keys
from ledger.text.names import SHORTER, abbreviated, normalise

# Counting the names that have a word stops here.
COMMON = 64
LEAST_SCORE = 0.58
# What counts against a pair. A word that one name adds is mostly a qualifier, but one replaced means another thing.
ADDED, REPLACED = 0.15, 2
# So does any difference at all, by as much as a fairly common word, so that common words alone are not enough.
DOUBT, DOUBT_OF_ORDER = 1.5, 0.2
NEAR_SPELLING = 0.75
ABBREVIATED = 0.7
SAME_BUT_FOR_FORM = 0.95
FORMS = frozenset(SHORTER.values())
CONTRACTION = re.compile("[a-z][b-df-hj-np-tv-xz]+")
NUMBER = re.compile(r"-?\d+(?:\S\d+)*|\b(?:i{2,3}|iv|vi{1,3}|ix|xi{1,3})\b")
RAREST, COMMONEST = log(COMMON), log(2)

WordRun = tuple[str, ...]


class _Name(NamedTuple):
    words: WordRun
    as_written: str  # its words run together
    as_abbreviated: str
    numbers: frozenset[str]
    acronyms: frozenset[str]
    joins: WordRun  # each word run together with the next


class Alignment(NamedTuple):
    """Which words of two names stand for each other. What that is worth depends on how rare they are."""

    matches: list[tuple[float, WordRun, WordRun]]  # each with its closeness
    left: WordRun
    right: WordRun

    @property
    def words(self) -> Iterator[str]:
        return chain(self.left, self.right, *(ours + theirs for _, ours, theirs in self.matches))

    def likeness(self, of_matched: Callable[[str], float], of_others: Callable[[str], float]) -> Likeness | None:
        """The rarer a word, the more it says for a pair if both have it, and against it if not."""
        shared = matched = 0.0
        is_respelt = False
        for closeness, ours, theirs in self.matches:
            weight = min(sum(map(of_matched, ours)), sum(map(of_matched, theirs)))
            shared, matched = shared + closeness * weight, matched + weight
            is_respelt |= closeness < 1
        fewer, more = sorted((sum(map(of_others, self.left)), sum(map(of_others, self.right))))
        doubt = DOUBT if more or is_respelt else DOUBT_OF_ORDER
        score = shared / (matched + ADDED * more + REPLACED * fewer + doubt)
        return Likeness(score, "spelling" if is_respelt and not more else "words") if score >= LEAST_SCORE else None


def lookalikes(
    pairs: Iterable[tuple[str, str]], count: Callable[[set[str]], Sequence[Mapping[str, int]]]
) -> list[Likeness | None]:
    """For each pair of names. `count` says, for each set of scopes, how many names have each of some words.

    Most pairs could not pass however rare their words are, so only the words of the rest are counted.
    """
    compared = [_compare(_read(name), _read(other)) for name, other in pairs]
    words = {word for each in compared if isinstance(each, Alignment) for word in each.words}
    counts = count(words) if words else []
    rarity = {word: _rarity(sum(each[word] for each in counts)) for word in words}.__getitem__
    return [each.likeness(rarity, rarity) if isinstance(each, Alignment) else each for each in compared]


def word_counts(transaction: Transaction, scope_sets: Iterable[Iterable[str]], words: set[str]) -> list[dict[str, int]]:
    """For each set, about how many names with exactly its scopes have each word. The index knows only words' ends."""
    keys = {word: name_keys.word_keys(word) for word in words - FORMS}
    wanted = as_numbers({key for each in keys.values() for key in each})
    query = "select * from ledger_data.count_names(%s::bigint[], %s::text[], %s::integer)"
    found = []
    for scopes in scope_sets:
        counts = {row[0]: row[1] for row in transaction.run(query, wanted, list(scopes), COMMON).all()}
        found.append(dict.fromkeys(FORMS, COMMON) | {word: min(map(counts.__getitem__, keys[word])) for word in keys})
    return found


@cache
def _rarity(count: int) -> float:
    return log(2 * COMMON / min(max(count, 2), COMMON))


@lru_cache(maxsize=50_000)
def _read(name: str) -> _Name:
    normal = normalise(name[:LONGEST_COMPARED])
    short = abbreviated(normal)
    words = tuple(name_keys.words(short)[: name_keys.MOST_WORDS])
    return _Name(
        words,
        "".join(name_keys.words(normal)),
        "".join(words),
        frozenset(NUMBER.findall(" ".join(words))),
        # The C of BBC is for Corporation, but IBM has none.
        frozenset(each for each in map(name_keys.initials, {normal, short}) if len(each) > 2),
        tuple(map("".join, pairwise(words))),
    )


def _compare(a: _Name, b: _Name) -> Likeness | Alignment | None:
    """An alignment, if it depends on how rare the words are."""
    if a.as_written == b.as_written:
        return Likeness(1, "same name")
    if a.as_abbreviated == b.as_abbreviated:
        return Likeness(SAME_BUT_FOR_FORM, "spelling")
    if not (a.numbers <= b.numbers or b.numbers <= a.numbers):
        return None
    if (len(a.words) == 1 and a.words[0] in b.acronyms) or (len(b.words) == 1 and b.words[0] in a.acronyms):
        return Likeness(LEAST_SCORE, "initials")
    if not (found := _matches(a, b)):
        return None
    left, right = dict(enumerate(a.words)), dict(enumerate(b.words))
    matches = []
    for closeness, places, other_places in sorted(found, key=itemgetter(0), reverse=True):
        if left.keys() >= {*places} and right.keys() >= {*other_places}:
            matches.append((closeness, tuple(map(left.pop, places)), tuple(map(right.pop, other_places))))
    alignment = Alignment(matches, tuple(left.values()), tuple(right.values()))
    # At best, the words that match are as rare as can be, and the others as common. No match is less close
    # than LEAST_SCORE, so more weight on one never takes a pair below that.
    return alignment if alignment.likeness(lambda _: RAREST, lambda _: COMMONEST) else None


def _matches(a: _Name, b: _Name) -> list[tuple[float, tuple[int, ...], tuple[int, ...]]]:
    """How close a word of one is to a word of the other, or to two that were run together."""
    found: list[tuple[float, tuple[int, ...], tuple[int, ...]]] = []
    for i, x in enumerate(a.words):
        for j, y in enumerate(b.words):
            if spelling := OSA.normalized_similarity(x, y, score_cutoff=NEAR_SPELLING):
                found.append((spelling, (i,), (j,)))
            if x[0] != y[0] or x == y:
                continue
            if not spelling and _is_abbreviation(x, y):
                found.append((ABBREVIATED, (i,), (j,)))
            if (x,) == b.joins[j : j + 1]:
                found.append((1, (i,), (j, j + 1)))
            if (y,) == a.joins[i : i + 1]:
                found.append((1, (i, i + 1), (j,)))
    return found


def _is_abbreviation(word: str, other: str) -> bool:
    short, long = (word, other) if len(word) <= len(other) else (other, word)
    return long.startswith(short) or (short[-1] == long[-1] and _is_contraction(short, long))


def _is_contraction(short: str, long: str) -> bool:
    """As Intl is of International, and St of Saint. They start and end alike."""
    if not CONTRACTION.fullmatch(short):
        return False
    letters = iter(long)
    return all(letter in letters for letter in short)
