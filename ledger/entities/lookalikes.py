"""Which of the user's own entities look like one. Every such pair costs a reviewer's time, so the bar is high."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from math import log

from rapidfuzz.distance import OSA

from ledger.db.database import Transaction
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


@lru_cache(maxsize=20_000)
def _normal(name: str) -> str:
    return normalise(name[:LONGEST_COMPARED])


@lru_cache(maxsize=20_000)
def words_of(name: str) -> tuple[str, ...]:
    return tuple(name_keys.words(abbreviated(_normal(name)))[: name_keys.MOST_WORDS])


def word_counts(transaction: Transaction, names: Iterable[str], scopes: Iterable[str]) -> dict[str, int]:
    """About how many names with exactly these scopes have each word of `names`. The index knows only words' ends."""
    keys = {word: name_keys.word_keys(word) for word in {word for name in names for word in words_of(name)}}
    rows = transaction.run(
        "select * from ledger_data.count_names(%s::bigint[], %s::text[], %s::integer)",
        *(list({key for each in keys.values() for key in each}), list(scopes), COMMON),
    )
    counts = {row[0]: row[1] for row in rows}
    return {word: COMMON if word in FORMS else min(counts[key] for key in each) for word, each in keys.items()}


def lookalike(name: str, other: str, counts: Sequence[Mapping[str, int]]) -> Likeness | None:
    """The rarer a word by the sum of `counts`, the more it says for a pair if both have it, and against it if not."""
    a, b = words_of(name), words_of(other)
    if "".join(name_keys.words(_normal(name))) == "".join(name_keys.words(_normal(other))):
        return Likeness(1, "same name")
    if "".join(a) == "".join(b):
        return Likeness(SAME_BUT_FOR_FORM, "spelling")
    ours, theirs = (set(NUMBER.findall(" ".join(each))) for each in (a, b))
    if ours - theirs and theirs - ours:
        return None
    if any(_is_acronym(x, y) for x, y in ((a, other), (b, name))):
        return Likeness(LEAST_SCORE, "initials")

    def rarity(word: str) -> float:
        return log(2 * COMMON / min(max(sum(each[word] for each in counts), 2), COMMON))

    left, right = dict(enumerate(a)), dict(enumerate(b))
    shared = matched = 0.0
    is_respelt = False
    for closeness, places, other_places in sorted(_matches(a, b), key=lambda each: -each[0]):
        if all(n in left for n in places) and all(n in right for n in other_places):
            words = [left.pop(n) for n in places], [right.pop(n) for n in other_places]
            weight = min(sum(map(rarity, each)) for each in words)
            shared, matched = shared + closeness * weight, matched + weight
            is_respelt |= closeness < 1
    if not shared:
        return None
    fewer, more = sorted(sum(map(rarity, each.values())) for each in (left, right))
    doubt = DOUBT if more or is_respelt else DOUBT_OF_ORDER
    score = shared / (matched + ADDED * more + REPLACED * fewer + doubt)
    return Likeness(score, "spelling" if is_respelt and not more else "words") if score >= LEAST_SCORE else None


def _is_acronym(words: Sequence[str], name: str) -> bool:
    """The C of BBC is for Corporation, but IBM has none."""
    forms = (_normal(name), abbreviated(_normal(name)))
    return len(words) == 1 and len(words[0]) > 2 and any(words[0] == name_keys.initials(each) for each in forms)


def _matches(a: Sequence[str], b: Sequence[str]) -> Iterator[tuple[float, range, range]]:
    """How close a word of one is to a word of the other, or to two that were run together."""
    for i, x in enumerate(a):
        for j, y in enumerate(b):
            if closeness := _closeness(x, y):
                yield closeness, range(i, i + 1), range(j, j + 1)
            if x != y and x == "".join(b[j : j + 2]):
                yield 1, range(i, i + 1), range(j, j + 2)
            if x != y and y == "".join(a[i : i + 2]):
                yield 1, range(i, i + 2), range(j, j + 1)


def _closeness(word: str, other: str) -> float:
    if word == other:
        return 1
    if spelling := OSA.normalized_similarity(word, other, score_cutoff=NEAR_SPELLING):
        return spelling
    short, long = sorted((word, other), key=len)
    return ABBREVIATED if long.startswith(short) or _is_contraction(short, long) else 0


def _is_contraction(short: str, long: str) -> bool:
    """As Intl is of International, and St of Saint."""
    if not CONTRACTION.fullmatch(short) or (short[0], short[-1]) != (long[0], long[-1]):
        return False
    letters = iter(long)
    return all(letter in letters for letter in short)
