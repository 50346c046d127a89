"""Scoring facts against a question. The weights are the same for every corpus.

A name dominates a vector, so a fact is compared in parts: its ends with the question's words, and its predicate and the
type of its other end with what is left of the question once the name is taken out.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

from ledger.search.keywords import Lists
from ledger.search.matching import Match
from ledger.search.names import Named
from ledger.search.query import Query, terms_of
from ledger.search.ranking import VECTOR_SHARE
from ledger.search.vectors import Meanings

WORDS = 0.3  # for holding all the question's words
NAMED, WHOLE_NAME = 1.1, 1.5  # for an end that the question names, times that name's part of the question
PREDICATE, TYPE, SENTENCE, NAMELESS_SENTENCE = 1.0, 1.5, 1.1, 2.0  # each times a cosine
UNSURE_TYPE = 0.5  # Where no end is named, either may be asked for.
DATED = 0.27  # for being a date just if the question asks for one
EXACT = 2.0  # for holding all of the question's identifiers, which an embedder cannot tell from their like
IN_PERIOD = 0.3  # for an event of the period that the question names
STATED, ONLY_STATED = 0.3, 0.75  # in the best passage or event; the second is for a fact of which no end is named
PASSAGE_FOCUS = 2  # a passage passes on its share of the best score, to this power
NO_LONGER_STATED = 0.7
FAIR_MATCH = 0.3  # The best of matches that are all weaker than this is chance.
UNSEEN_RARITY = 0.4  # of a word that no passage holds
CONTENDERS, CLOSE = 12, 0.5
NAMELESS_CONTENDERS, OF_A_PREDICATE = 30, 6
SCALE = 5.0
LONGEST_TEXT = 300

ASKS_WHEN = re.compile(r"\bwhen\b|\b(?:what|which) (?:year|date|day|month)\b", re.IGNORECASE)
HAS_YEAR = re.compile(r"(?<![\d.,])[12]\d{3}(?![\d,]|\.\d)")
# The labels that most recognisers of names give.
TYPE_WORDS = {"per": "person", "org": "organization", "loc": "location", "gpe": "location", "misc": "miscellaneous"}
BETWEEN_WORDS = re.compile(r"_+|(?<=[a-z])(?=[A-Z])")


@dataclass(eq=False, slots=True)
class Candidate:
    fact_id: str
    subject_id: str
    subject_name: str
    subject_type: str | None
    predicate: str
    object_id: str | None
    object_name: str | None
    object_type: str | None
    value: Any
    unit: str | None
    aliases: list[str] | None
    description: str | None
    claim_no: int
    is_live: bool
    chunk_no: int | None
    is_of_event: bool
    similarity: float | None  # of the event's statement

    @property
    def spellings(self) -> list[str]:
        return [_words(name) for name in (self.predicate, *(self.aliases or ()))]

    @property
    def senses(self) -> list[str]:
        return [*self.spellings, self.description[:LONGEST_TEXT]] if self.description else self.spellings

    @property
    def far_name(self) -> str:
        return self.object_name or f"{self.value} {self.unit or ''}".strip()

    @property
    def far_type(self) -> str | None:
        if self.object_id:
            return self.object_type
        if isinstance(self.value, str):
            return "date" if len(self.value) < 40 and HAS_YEAR.search(self.value) else "value"
        return "value" if isinstance(self.value, bool) else "date" if HAS_YEAR.fullmatch(self.far_name) else "number"


class _Role(NamedTuple):
    """The end of a fact that the question names, its predicate, and the type of its other end."""

    named: Named | None
    predicate: str
    kind: str | None


@dataclass(eq=False, slots=True)
class Scored:
    fact: Candidate
    named: Named | None
    covered: float  # the share of the question's words that it holds
    score: float


class FactRanking:
    def __init__(
        self, query: Query, named: Sequence[Named], lists: Lists, meanings: Meanings, pool: Iterable[Match]
    ) -> None:
        self._query, self._meanings = query, meanings
        rarities = {term: lists.rarity(term) or UNSEEN_RARITY for term in query.terms}
        total = sum(rarities.values())
        self._weights = {term: rarity / total for term, rarity in rarities.items()}
        self._named: dict[str | None, Named] = {each.entity_id: each for each in named}
        self._rests: dict[Named | None, str] = {
            None: query.asked,
            **{each: query.apart_from(each.terms) for each in named},
        }
        self._asks_when = bool(ASKS_WHEN.search(query.asked))
        self._best: dict[str, Scored] = {}
        # The best passage may match poorly, and then it must not outweigh an event that matches well.
        self._best_passage = self._best_match = max(
            (_strength(each.similarity, self._covered(dict.fromkeys(each.weights, 1))) for each in pool), default=0
        )

    def __len__(self) -> int:
        return len(self._best)

    @property
    def is_answered(self) -> bool:
        """Does one fact about a named entity hold every word of the question? Then there is no further to look."""
        return any(each.named and each.covered > 0.999 for each in self._best.values())

    def add(self, candidates: Sequence[Candidate], passages: Mapping[int, float]) -> None:
        """`passages` has each chunk's share of the best passage's score."""
        asked = [(self._role(each), each) for each in candidates]
        predicates = {each.predicate: each for each in candidates}
        kinds = {role.kind for role, _ in asked}
        senses = {name: each.senses for name, each in predicates.items()}
        self._meanings.add([*chain(*senses.values()), *(_type_words(each) for each in kinds if each)], are_labels=True)
        # Many of them differ only in their other end.
        fits = {role: self._fit(role, senses[role.predicate]) for role in {role for role, _ in asked}}
        said = {name: self._held(each.spellings) for name, each in predicates.items()}
        covers = [
            self._covered(said[each.predicate], self._held_of(each.subject_name), self._held_of(each.far_name))
            for each in candidates
        ]
        events = {
            each: _strength(each.similarity, covered)
            for each, covered in zip(candidates, covers, strict=True)
            if each.is_of_event
        }
        self._best_match = max(self._best_match, *events.values(), FAIR_MATCH)
        for (role, fact), covered in zip(asked, covers, strict=True):
            score = fits[role] + WORDS * covered + EXACT * self._exactness(fact)
            if strength := events.get(fact) or self._best_passage * passages.get(fact.chunk_no or 0, 0):
                share = (strength / self._best_match) ** PASSAGE_FOCUS * (1 if fact.is_live else NO_LONGER_STATED)
                score += (STATED if role.named else ONLY_STATED) * share
            if score > 0 and (role.kind == "date") == self._asks_when:
                score += DATED
            known = self._best.get(fact.fact_id)
            if known is None or score > known.score:
                self._best[fact.fact_id] = Scored(fact, role.named, covered, max(score, 0))

    def lift_period(self, candidates: Iterable[Candidate]) -> None:
        """Takes those that were added, and that events of the question's period state."""
        for fact_id in {each.fact_id for each in candidates}:
            self._best[fact_id].score += IN_PERIOD

    def compare_closely(self) -> None:
        """Embeds the few facts that contend for first place, which tells their values' meaning too."""
        ranked = self.best(len(self))
        if ranked and ranked[0].named:
            close = [each for each in ranked[:CONTENDERS] if each.score >= ranked[0].score - CLOSE]
        else:
            # With no name to go by, the order so far says little. No one predicate may take all the places.
            seen: Counter[str] = Counter()
            turns = {}
            for each in ranked:
                turns[each] = seen[each.fact.predicate] // OF_A_PREDICATE
                seen[each.fact.predicate] += 1
            close = sorted(ranked, key=turns.__getitem__)[:NAMELESS_CONTENDERS]
        if len(close) < 2:
            return
        texts = [_sentence(each) for each in close]
        self._meanings.add(texts)
        for each, text in zip(close, texts, strict=True):
            each.score += (SENTENCE if ranked[0].named else NAMELESS_SENTENCE) * max(
                self._meanings.cosine(self._rests[each.named], text), 0
            )

    def best(self, limit: int) -> list[Scored]:
        return sorted(self._best.values(), key=lambda each: (-relevance(each), each.fact.fact_id))[:limit]

    def _role(self, fact: Candidate) -> _Role:
        subject, other = self._named.get(fact.subject_id), self._named.get(fact.object_id)
        if other and not (subject and (subject.share, len(subject.terms)) >= (other.share, len(other.terms))):
            return _Role(other, fact.predicate, fact.subject_type)
        return _Role(subject, fact.predicate, fact.far_type)

    def _fit(self, role: _Role, senses: Sequence[str]) -> float:
        named, _, kind = role
        asked = self._rests[named]
        score = PREDICATE * max(self._meanings.cosine(asked, text) for text in senses)
        if kind:
            score += (TYPE if named else UNSURE_TYPE) * self._meanings.cosine(asked, _type_words(kind))
        if named:
            score += (NAMED + WHOLE_NAME * named.share) * sum(self._weights[term] for term in named.terms)
        return score

    def _exactness(self, fact: Candidate) -> float:
        """The share of the question's identifiers that it holds."""
        if not (wanted := self._query.identifiers) or not self._query.uses("keywords"):
            return 0.0
        return len((terms_of(fact.subject_name) | terms_of(fact.far_name)).intersection(wanted)) / len(wanted)

    def _held(self, spellings: Iterable[str]) -> dict[str, float]:
        return max(map(self._held_of, spellings), key=self._covered)

    def _held_of(self, text: str) -> dict[str, float]:
        """The question's words in a name or a predicate. They count in full only if they are all of it."""
        terms = terms_of(text)
        if terms.isdisjoint(self._weights) or not self._query.uses("keywords"):
            return {}
        held = terms.intersection(self._weights)
        return dict.fromkeys(held, (len(held) / len(terms)) ** 0.5)

    def _covered(self, *parts: dict[str, float]) -> float:
        shares: dict[str, float] = {}
        for part in parts:
            for term, share in part.items():
                if share > shares.get(term, 0):
                    shares[term] = share
        return sum([self._weights[term] * share for term, share in shares.items()])


def relevance(scored: Scored) -> float:
    return round(scored.score / SCALE, 6)


def _strength(similarity: float | None, covered: float) -> float:
    return VECTOR_SHARE * max(similarity or 0, 0) + (1 - VECTOR_SHARE) * covered


def _type_words(kind: str) -> str:
    return TYPE_WORDS.get(kind.lower()) or _words(kind)


@lru_cache(maxsize=10_000)
def _words(label: str) -> str:
    return BETWEEN_WORDS.sub(" ", label).lower()


def _sentence(scored: Scored) -> str:
    """Without the name that the question has."""
    fact, named = scored.fact, scored.named and scored.named.entity_id
    parts = (
        "" if named == fact.subject_id else fact.subject_name,
        _words(fact.predicate),
        "" if named and named == fact.object_id else fact.far_name,
    )
    return " ".join(filter(None, parts))[:LONGEST_TEXT]
