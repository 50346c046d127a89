"""Weighing the signals into one score for each fact. The weights are the same for every corpus.

A fact is scored as one about an entity that the question names, and as one that a matching passage or event states,
which is all there is to go by if the question only describes its subject. The better score counts.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from ledger.search.candidates import LONGEST_TEXT, Candidate, as_words
from ledger.search.coverage import Coverage
from ledger.search.fitting import FactShape, Fitting
from ledger.search.keywords import Lists
from ledger.search.matching import Match
from ledger.search.names import Named
from ledger.search.query import Query, terms_of
from ledger.search.ranking import VECTOR_SHARE
from ledger.search.vectors import Meanings
from ledger.text import questions

WORDS = 1.0  # for holding all the question's words
SENTENCE = 1.8  # times the cosine of the whole fact
EXACT = 3.0  # for holding all of the question's identifiers, which an embedder cannot tell from their like
IN_PERIOD = 0.5  # for an event of the period that the question names
STATED, ONLY_STATED = 0.25, 1.7  # in the best passage or event; the second is for a fact of which no end is named
TOPIC = 0.7  # for being about what that passage is about
PASSAGE_FOCUS = 2  # a passage passes on its share of the best score, to this power
NO_LONGER_STATED = 0.7
FAIR_MATCH = 0.3  # The best of matches that are all weaker than this is chance.
SHAPES_COMPARED = 8
CONTENDERS, CLOSE = 12, 0.6
NAMELESS_CONTENDERS, OF_A_PREDICATE = 20, 6
SCALE = 8.0


@dataclass(eq=False, slots=True)
class Scored:
    fact: Candidate
    shape: FactShape
    is_answer: bool  # It is about a named entity, and leaves none of the question's words unexplained.
    score: float

    @property
    def named(self) -> Named | None:
        return self.shape.named


class FactRanking:
    def __init__(
        self, query: Query, named: Sequence[Named], lists: Lists, meanings: Meanings, pool: Iterable[Match]
    ) -> None:
        self._query, self._meanings = query, meanings
        self._coverage = coverage = Coverage(query, lists)
        self._fitting = Fitting(query, named, coverage, meanings)
        self._named: dict[str | None, Named] = {each.entity_id: each for each in named}
        self._best: dict[str, Scored] = {}
        # The best passage may match poorly, and then it must not outweigh an event that matches well.
        self._best_passage = self._best_match = max(
            [_strength(each.similarity, coverage.of_terms(each.weights)) for each in pool], default=0
        )

    def __len__(self) -> int:
        return len(self._best)

    @property
    def is_answered(self) -> bool:
        """Is there no further to look?"""
        best = min(self._best.values(), key=_order, default=None)
        return bool(best and best.is_answer) and not questions.may_take_two_steps(self._query.asked)

    def add(
        self, candidates: Sequence[Candidate], passages: Mapping[int, float], topics: Mapping[int, frozenset[str]]
    ) -> None:
        """By chunk, `passages` has its share of the best passage's score, and `topics` the terms of its subject."""
        asked = [(fact, shape) for fact in candidates for shape in self._shapes(fact)]
        senses = {name: each.senses for name, each in {each.predicate: each for each in candidates}.items()}
        fits = self._fitting.of({shape for _, shape in asked}, senses)
        covers = {each: self._coverage.of_fact(each) for each in candidates}
        events = {each: _strength(each.similarity, covers[each]) for each in candidates if each.is_of_event}
        self._best_match = max(self._best_match, *events.values(), FAIR_MATCH)
        for fact, shape in asked:
            named, fit = shape.named, fits[shape]
            score = fit.score + WORDS * covers[fact]
            if self._query.identifiers:
                score += EXACT * self._coverage.of_identifiers(fact)
            if strength := events.get(fact) or self._best_passage * passages.get(fact.chunk_no or 0, 0):
                share = (strength / self._best_match) ** PASSAGE_FOCUS * (1 if fact.is_live else NO_LONGER_STATED)
                score += share * (STATED if named else ONLY_STATED + TOPIC * _share_of_topic(fact, topics))
            if score > 0:
                score += self._fitting.of_date(shape)
            known = self._best.get(fact.fact_id)
            if known is None or score > known.score:
                is_answer = bool(named and (covers[fact] > 0.999 or (fit.is_all_asked and not named.is_uncapitalised)))
                self._best[fact.fact_id] = Scored(fact, shape, is_answer, max(score, 0))

    def lift_period(self, candidates: Iterable[Candidate]) -> None:
        """Takes those that were added, and that events of the question's period state."""
        for fact_id in {each.fact_id for each in candidates}:
            self._best[fact_id].score += IN_PERIOD

    def compare_with_examples(self, *, only_answers: bool) -> None:
        """For the best few kinds of fact. An embedder matches a question to others better than to a predicate."""
        rivals = [each for each in self._best.values() if (each.is_answer if only_answers else each.score > 0)]
        shapes = list(dict.fromkeys(each.shape for each in sorted(rivals, key=_order)))[:SHAPES_COMPARED]
        if len(shapes) < 2:
            return
        gains = self._fitting.by_examples(shapes)
        for each in rivals:
            each.score += max(gains.get(each.shape, 0), 0)

    def compare_closely(self) -> None:
        """Embeds the few facts that contend for first place, which tells their values' meaning too."""
        close = _contenders(self.best(len(self)))
        if len(close) < 2:
            return
        texts = [_sentence(each) for each in close]
        self._meanings.add(texts)
        for each, text in zip(close, texts, strict=True):
            each.score += SENTENCE * max(self._meanings.cosine(self._fitting.rest(each.named), text), 0)

    def best(self, limit: int) -> list[Scored]:
        return sorted(self._best.values(), key=_order)[:limit]

    def _shapes(self, fact: Candidate) -> Iterator[FactShape]:
        subject, other = self._named.get(fact.subject_id), self._named.get(fact.object_id)
        if subject:
            yield FactShape(subject, True, fact.predicate, fact.far_type)
        if other:
            yield FactShape(other, False, fact.predicate, fact.subject_type)
        # What looks like a name may be a part of a description.
        if fact.chunk_no or fact.is_of_event or not (subject or other):
            yield FactShape(None, True, fact.predicate, fact.far_type)


def relevance(scored: Scored) -> float:
    return round(scored.score / SCALE, 6)


def _order(scored: Scored) -> tuple[float, str]:
    return -relevance(scored), scored.fact.fact_id


def _strength(similarity: float | None, covered: float) -> float:
    return VECTOR_SHARE * max(similarity or 0, 0) + (1 - VECTOR_SHARE) * covered


def _share_of_topic(fact: Candidate, topics: Mapping[int, frozenset[str]]) -> float:
    if not (topic := topics.get(fact.chunk_no or 0)) or not (name := terms_of(fact.subject_name)):
        return 0.0
    return len(name & topic) / len(name)


def _contenders(ranked: list[Scored]) -> list[Scored]:
    if ranked and ranked[0].named:
        return [each for each in ranked[:CONTENDERS] if each.score >= ranked[0].score - CLOSE]
    # With no name to go by, the order so far says less. No one predicate may take all the places.
    seen: Counter[str] = Counter()
    turns = {}
    for each in ranked:
        turns[each] = seen[each.fact.predicate] // OF_A_PREDICATE
        seen[each.fact.predicate] += 1
    return sorted(ranked, key=turns.__getitem__)[:NAMELESS_CONTENDERS]


def _sentence(scored: Scored) -> str:
    """Without the name that the question has."""
    fact, named = scored.fact, scored.named and scored.named.entity_id
    parts = (
        "" if named == fact.subject_id else fact.subject_name,
        as_words(fact.predicate),
        "" if named and named == fact.object_id else fact.far_name,
    )
    return " ".join(filter(None, parts))[:LONGEST_TEXT]
