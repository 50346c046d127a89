"""How well a kind of fact fits a question. The weights are the same for every corpus.

A name dominates a vector, so it is taken out. The rest of the question is compared with a fact's predicate, and with
the type of its other end.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from ledger.search.candidates import as_words
from ledger.search.coverage import Coverage
from ledger.search.names import Named
from ledger.search.query import Query
from ledger.search.vectors import Meanings
from ledger.text import questions, relations

PREDICATE, TYPE, WANTED_TYPE = 0.4, 2.0, 0.6  # each times a cosine
EXAMPLES, OPPOSITE_EXAMPLES = 3.0, -1.1  # likewise
RELATION, DIRECTION = 0.75, 0.4  # by the thesaurus and the order of the words
SUBJECT = 0.2  # for a name that is the subject of both the question and the fact
DATED, DATE_WANTED = 0.2, 1.0  # for being a date just if the question asks for one, and besides if it does
NAMED = 1.5  # for an end that the question names
NAME, WHOLE_NAME = 0.6, 1.4  # times that name's part of the question
SPELT_OUT, INSIDE_ANOTHER, UNCAPITALISED = 0.6, -1.0, -0.8  # see `Named`
SAME_RELATION = 0.75

# The labels that most recognisers of names give.
TYPE_WORDS = {"per": "person", "org": "organization", "loc": "location", "gpe": "location", "misc": "title"}


class FactShape(NamedTuple):
    """The end of a fact that the question names, if any, its predicate, and the type of the end that is asked for."""

    named: Named | None
    is_subject: bool
    predicate: str
    kind: str | None


class Fit(NamedTuple):
    score: float
    is_all_asked: bool  # Beside the name, the question only has words for this relation.


def rests(query: Query, named: Sequence[Named]) -> dict[Named | None, str]:
    """What is asked of each named entity, and of one that is only described."""
    return {None: questions.without_description(query.asked), **{each: query.apart_from(each.terms) for each in named}}


class Fitting:
    def __init__(self, query: Query, named: Sequence[Named], coverage: Coverage, meanings: Meanings) -> None:
        self._query, self._meanings = query, meanings
        self._rests = rests(query, named)
        self._wanted = questions.wanted_kind(query.asked)
        self._asks_when = questions.asks_when(query.asked)
        self._names = {each: _of_name(each, coverage) for each in named}
        self._senses: dict[Named | None, relations.Senses] = {}
        self._labels: dict[str, Sequence[str]] = {}
        self._fits: dict[FactShape, Fit] = {}

    def rest(self, named: Named | None) -> str:
        """What a whole fact is compared with."""
        return self._rests[named] if named else self._query.asked

    def of(self, shapes: set[FactShape], senses: Mapping[str, Sequence[str]]) -> dict[FactShape, Fit]:
        """`senses` has each predicate's spellings and description."""
        self._labels |= senses
        shapes = shapes.difference(self._fits)
        kinds = {self._wanted, *(shape.kind and _type_words(shape.kind) for shape in shapes)}
        self._meanings.add([*chain(*senses.values()), *filter(None, kinds)], are_labels=True)
        self._fits |= {shape: self._fit(shape, senses[shape.predicate]) for shape in shapes}
        return self._fits

    def by_examples(self, shapes: Iterable[FactShape]) -> dict[FactShape, float]:
        """How much more the question is like those that a shape answers than those about its other end."""
        ends = {
            each: [_examples(self._labels[each.predicate], way) for way in (each.is_subject, not each.is_subject)]
            for each in shapes
        }
        self._meanings.add([text for both in ends.values() for texts in both for text in texts], are_labels=True)
        likeness = self._meanings.cosine_with_mean
        subjects = {each for each in self._names if questions.has_as_subject(self._query.asked, each.terms)}
        return {
            each: EXAMPLES * likeness(self._rests[each.named], own)
            + OPPOSITE_EXAMPLES * likeness(self._rests[each.named], opposite)
            + SUBJECT * (each.is_subject and each.named in subjects)
            for each, (own, opposite) in ends.items()
        }

    def of_date(self, shape: FactShape) -> float:
        return DATED + DATE_WANTED * self._asks_when if (shape.kind == "date") == self._asks_when else 0.0

    def _fit(self, shape: FactShape, senses: Sequence[str]) -> Fit:
        named, cosine = shape.named, self._meanings.cosine
        asked = self._rests[named]
        score = PREDICATE * max([cosine(asked, text) for text in senses])
        if shape.kind:
            kind = _type_words(shape.kind)
            score += TYPE * cosine(asked, kind) + (WANTED_TYPE * cosine(self._wanted, kind) if self._wanted else 0)
        said = self._said(named)
        shared = max([relations.agreement(said, relations.of_predicate(text)) for text in senses])
        way = shared.way if shape.is_subject else -shared.way
        score += shared.strength * (RELATION + DIRECTION * way) + (self._names[named] if named else 0)
        return Fit(score, shared.strength >= SAME_RELATION and shared.is_all and way >= 0)

    def _said(self, named: Named | None) -> relations.Senses:
        if named not in self._senses:
            text, terms = (self._query.asked, named.terms) if named else (self._rests[None], frozenset())
            self._senses[named] = relations.of_question(text, terms) if self._query.uses("keywords") else {}
        return self._senses[named]


def _examples(senses: Sequence[str], is_subject: bool) -> list[str]:
    """A predicate that the thesaurus does not know has only its own words."""
    return [*senses, *(each for text in senses for each in relations.examples(text, is_subject))]


def _of_name(named: Named, coverage: Coverage) -> float:
    return (
        NAMED
        + (NAME + WHOLE_NAME * named.share) * coverage.of_terms(named.terms)
        + SPELT_OUT * named.is_spelt_out
        + INSIDE_ANOTHER * named.is_inside_another
        + UNCAPITALISED * named.is_uncapitalised
    )


def _type_words(kind: str) -> str:
    return TYPE_WORDS.get(kind.lower()) or as_words(kind)
