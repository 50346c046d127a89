"""Which relation an English question or a predicate speaks of, and at which of its ends a name stands.

An embedder hardly tells "Who owns Acme?" from "What does Acme own?", and finds "boss" no nearer to "led by" than to
"staff". Word order tells the first, and the thesaurus in relations.txt the second.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from ledger.text import questions, words

LONGEST_CUE = 4  # words
PREPOSITIONS = frozenset({"of", "in", "at", "to", "from", "for", "on", "with", "into"})
BEING = frozenset({"is", "are", "was", "were", "been"})
ASKING = frozenset(
    {"who", "whom", "whose", "what", "which", "where", "when", "how", "do", "does", "did", "has", *BEING}
)
NOUN_ENDINGS = ("ers", "ors", "ees", "ries", "ties", "ions", "ents", "ages", "ss", "us")
IRREGULAR_PARTICIPLES = frozenset({"made", "built", "written", "led", "run", "sung", "bought", "won"})
GIVEN_END = re.compile(r" X(?:'s)?")
SENTENCE = re.compile(r"\w[^?.]*[?.]")


class Sense(NamedTuple):
    strength: float  # up to 1
    end: int  # at which the name or the subject stands: 1, -1, or 0 if that cannot be told
    is_all: bool = False  # But for the name and the kind of answer, the question only has a phrase for this.


class Agreement(NamedTuple):
    strength: float
    way: int  # 1 if the name should be the fact's subject, and -1 if its object
    is_all: bool


NO_AGREEMENT = Agreement(0.0, 0, False)
# A relation is known by its line in the thesaurus. A word that is in none is a relation of its own.
Senses = dict[int | str, Sense]


class _Cue(NamedTuple):
    start: int
    stop: int
    ends: dict[int | str, int]  # by relation


def of_question(question: str, name_terms: Collection[str]) -> Senses:
    said = [word.casefold() for word in words.split(question)]
    places = [place for place, word in enumerate(said) if words.stem(word) in name_terms and word not in words.COMMON]
    cues = list(_cues(["" if place in places else word for place, word in enumerate(said)]))
    kind = [questions.wanted_kind(question)]
    telling = [cue for cue in cues if said[cue.start : cue.stop] != kind] or cues
    senses: Senses = {}
    for cue in cues:
        strength = len(cue.ends) ** -0.25  # A word with many meanings says less of each.
        for relation, end in cue.ends.items():
            if relation not in senses or strength > senses[relation].strength:
                side = _side_of_name(said, places[0], places[-1] + 1, cue, end) if places else 0
                senses[relation] = Sense(strength, side * end, len(telling) == 1 and relation in telling[0].ends)
    return senses


@lru_cache(maxsize=10_000)
def of_predicate(label: str) -> Senses:
    """Takes its words, as in "led by"."""
    said = [word.casefold() for word in words.split(label)]
    telling = [word not in words.COMMON for word in said]
    cues = list(_cues(said))
    # In "located on terrain feature", the first phrase is said of the subject, and the second of the object.
    opening = next((cue for cue in cues[:1] if _describes_subject(said, cue)), None)
    senses: Senses = {}
    for cue in sorted(cues, key=lambda cue: (cue is not opening, cue.start - cue.stop)):
        share = sum(telling[cue.start : cue.stop]) / sum(telling)
        for relation, end in cue.ends.items():
            held = senses.get(relation, Sense(0, end if cue is opening else -end))
            senses[relation] = Sense(held.strength + share, held.end)
    return senses


@lru_cache(maxsize=10_000)
def examples(label: str, is_subject: bool) -> tuple[str, ...]:
    """Questions about the subject of a fact with this predicate, or else about its object, with the name left out."""
    known = {relation: sense for relation, sense in of_predicate(label).items() if isinstance(relation, int)}
    sureness = {line: (_lines()[line].startswith(f"{label},"), sense.strength) for line, sense in known.items()}
    found = []
    for line, sense in known.items():
        if sureness[line] == max(sureness.values()):
            by_end = _lines()[line + 1].split("/")
            found += SENTENCE.findall(GIVEN_END.sub("", by_end[-1 if (sense.end == 1) == is_subject else 0]))
    return tuple(found)


def without_slip(word: str) -> str | None:
    """The thesaurus's word, if this is one but for two letters swapped, or one doubled or not."""
    from rapidfuzz import process  # Most commands would load it for nothing.
    from rapidfuzz.distance import OSA

    near = process.extract(word, _words(), scorer=OSA.distance, score_cutoff=1)
    return next((known for known, *_ in near if set(known) == set(word)), None)


def by_term(question: str) -> dict[str, frozenset[int | str]]:
    """The question's terms that the thesaurus knows, each with the relations that it may speak of."""
    said = [word.casefold() for word in words.split(question)]
    return {
        term: frozenset(cue.ends)
        for cue in _cues(said)
        for term in words.terms(" ".join(said[cue.start : cue.stop]))
        if term not in cue.ends
    }


def spoken_of(text: str) -> set[int | str]:
    return {relation for cue in _cues([word.casefold() for word in words.split(text)]) for relation in cue.ends}


def agreement(question: Senses, predicate: Senses) -> Agreement:
    """On the relation that both most surely speak of."""
    best = NO_AGREEMENT
    for relation in question.keys() & predicate.keys():
        asked, stated = question[relation], predicate[relation]
        best = max(best, Agreement(asked.strength * stated.strength**0.5, asked.end * stated.end, asked.is_all))
    return best


def _side_of_name(said: Sequence[str], start: int, stop: int, cue: _Cue, end: int) -> int:
    """1 if the name is or does what the cue says, and -1 if the other end does."""
    if said[stop : stop + 1] == ["s"]:  # Ada's boss
        return -1
    is_passive = "by" in said[cue.stop : cue.stop + 1]
    if cue.start < start:
        if said[max(cue.start - 1, 0)] == "whose":  # Whose boss is Ada?
            return 1
        return 1 if is_passive else -1  # the firms led by Ada; Who leads Acme?
    if ASKING.isdisjoint(said):  # Acme boss
        return 0
    is_done_to = end == 1 and _is_participle(said[cue.start]) and not BEING.isdisjoint(said[: cue.start])
    if is_passive or is_done_to:  # How is Acme led?
        return -1
    return 1


def _describes_subject(said: Sequence[str], first: _Cue) -> bool:
    """Is the predicate's first phrase said of its subject? So in "owns" and "owner of", but not in "owner"."""
    word = said[first.start]
    if said[-1] == "by" or (said[0] == "has" and not _is_participle(word)):
        return False
    is_verb = _is_participle(word) or (word.endswith("s") and not word.endswith(NOUN_ENDINGS))
    return is_verb or not PREPOSITIONS.isdisjoint((said[-1], said[first.stop - 1]))


def _is_participle(word: str) -> bool:
    return word.endswith("ed") or word in IRREGULAR_PARTICIPLES


def _cues(said: Sequence[str]) -> Iterator[_Cue]:
    """The longest phrases of the thesaurus, and the words that are in none."""
    stems, phrases = tuple(map(words.stem, said)), _thesaurus()
    start = 0
    while start < len(stems):
        stops = range(min(start + LONGEST_CUE, len(stems)), start, -1)
        if stop := next((stop for stop in stops if stems[start:stop] in phrases), None):
            # "Residence" and "reside" have one stem, and stand at opposite ends.
            yield _Cue(start, stop, phrases[stems[start:stop]] | phrases.get(" ".join(said[start:stop]), {}))
        elif said[start] and said[start] not in words.COMMON:
            yield _Cue(start, start + 1, {stems[start]: 1})
        start = stop or start + 1


@cache
def _thesaurus() -> dict[str | tuple[str, ...], dict[int | str, int]]:
    """Each phrase's ends, by its spelling and by its stems."""
    phrases: dict[str | tuple[str, ...], dict[int | str, int]] = defaultdict(dict)
    for number, line in enumerate(_lines()):
        if not line.startswith(("#", " ")):
            for listed, end in zip(line.split("/"), (1, -1) if "/" in line else (0,), strict=True):
                for phrase in filter(None, map(str.strip, listed.split(","))):
                    phrases[phrase][number] = phrases[tuple(map(words.stem, phrase.split()))][number] = end
    return dict(phrases)


@cache
def _words() -> list[str]:
    return sorted(set(words.split(" ".join(_lines()).lower())))


@cache
def _lines() -> list[str]:
    return files(__package__).joinpath("relations.txt").read_text("utf-8").splitlines()
