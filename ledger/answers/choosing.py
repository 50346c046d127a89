"""With no model: the facts or the sentence that best answer a question, or none if nothing found is about it.

Search's scores only order its results. So each candidate is measured against the question itself, by its words, its
names and its meaning.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from statistics import median

from ledger.answers import exhibits, sentences
from ledger.answers.results import Exhibit
from ledger.answers.standing import CONTESTED, SOUND
from ledger.extraction.conversations import ASSISTANTS
from ledger.records.results import Citation, FoundFact, Passage
from ledger.search.query import LONGEST_READ, SAYING
from ledger.search.vectors import EmbedTexts, Meanings
from ledger.text import languages, relations, words
from ledger.text.periods import Period

PASSAGES_READ = 5
SENTENCES_COMPARED = 10
FACTS_COMPARED = 3
WORDS_WITHIN_A_NAME = 4  # that a question may leave out, such as middle names
# Embedders differ in how alike they find unrelated texts, so a question's cosine with these counts as zero.
UNRELATED = (
    "Stir the mixture gently, and leave it to cool.",
    "The remainder is then divided by the smaller number.",
    "Thanks, that sounds fine to me.",
    "Clause four applies only where notice was given.",
)
# With a period, these ask for whatever is from then.
OF_TELLING = SAYING.union(words.terms("I me we us you new news anything"))
ABOUT_ONESELF = re.compile(r"\b(?:did|have|had|was) I\b", re.IGNORECASE)
# An embedder that finds a question this like its own letters backwards cannot read that language.
ILLITERATE = 0.6
# They have capitals, and yet a text that lacks them may be about the same thing.
NO_NAMES = frozenset(
    words.terms(
        "I Mr Mrs Ms Dr Prof Sir Inc Ltd Co Corp January February March April May June July August September October"
        " November December Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
    )
)
# These were set on the tuning halves of `benchmarks.no_evidence`.
SHARE_OF_MEANING = 0.7
COST_OF_A_MISSING_NAME = 0.2
COST_OF_AN_UNKNOWN_NAME = 0.25
ENOUGH = 0.39
ENOUGH_WORDS = 0.33  # where there are no vectors
NEARLY_ALL_WORDS = 0.75
ENOUGH_OF_A_NAME = 0.6
COST_OF_A_PLACE = 0.03  # in search's order
COST_OF_DOUBT = 0.2
COST_OF_ONLY_NAMES = 0.08
LEAD_OF_A_FACT = 0.15


@dataclass(frozen=True)
class PossibleAnswer:
    """A fact or a sentence, with the shares of the question that it holds."""

    exhibit: Exhibit
    place: int  # of the fact or the passage, in search's order
    wording: float  # the mean of the shares of its words in this, and in the passage or quotes around this
    names: float  # the share of the name that is best matched, or 1 if the question has none
    meaning: float | None = None  # None without vectors
    fact: FoundFact | None = None
    is_amiss: bool = False  # from outside the period that is asked about, or an assistant's where the user's is wanted
    is_only_named: bool = False  # It has none of the question's words but its names, nor any of like meaning
    lacks_a_name: bool = False  # the question has a name that nothing found has

    @property
    def fit(self) -> float:
        """How well it fits the question. Under zero, it is about something else."""
        lack = COST_OF_A_MISSING_NAME * (1 - self.names) + COST_OF_AN_UNKNOWN_NAME * self.lacks_a_name
        if self.meaning is None:
            return self.wording - 2 * lack - ENOUGH_WORDS
        mixed = SHARE_OF_MEANING * self.meaning + (1 - SHARE_OF_MEANING) * self.wording
        return max(mixed - ENOUGH, self.wording - NEARLY_ALL_WORDS) - lack

    @property
    def merit(self) -> float:
        is_sound = self.exhibit.status in (*SOUND, CONTESTED) and not self.exhibit.text.endswith(
            sentences.QUESTION_MARKS
        )
        doubt = COST_OF_DOUBT * ((not is_sound) + self.is_amiss)
        doubt += COST_OF_ONLY_NAMES * (self.is_only_named and not self.fact)
        return self.fit - COST_OF_A_PLACE * self.place - doubt


class Asked:
    """A question's words, the names among them, and the period that it asks about."""

    def __init__(self, question: str, period: Period | None = None) -> None:
        self.text, self._period = question[:LONGEST_READ], period
        rest = period.taken_from(self.text) if period else self.text
        self.is_only_about_a_time = bool(period) and OF_TELLING.issuperset(words.terms(rest))
        # A date may be what a text is about, but "last week" can only be when it was written.
        self.is_relative = bool(period and period.is_relative)
        self._date = self.text[slice(*period.span)] if period and not self.is_relative else ""
        if self.is_relative and words.split(rest):
            self.text = rest
        self.terms = set(words.terms(self.text)) - (OF_TELLING if self.is_relative else set())
        self.is_about_oneself = bool(ABOUT_ONESELF.search(self.text))
        self._spellings = languages.alternatives(self.text)
        # The first word has a capital whether or not it is a name.
        first = words.terms(" ".join(words.split(self.text)[:1]))
        self.names = [set(name.split()) for name in words.mentions(self.text) if name.split() != first]
        self._relations = relations.by_term(self.text)
        # In a heading's style, or in capitals throughout, every word looks like a name.
        has_names = any(word.islower() and word not in words.COMMON for word in words.split(self.text))
        self._sure_names = [name - NO_NAMES - self._relations.keys() for name in self.names if has_names]
        self._other_terms = self.terms.difference(*self.names) | self._relations.keys()
        meant = {self._relations.get(term) for term in self.terms.difference(*self.names)}
        self.is_of_a_known_relation = bool(self.names) and len(meant) == 1 and None not in meant

    def is_about(self, moment: datetime) -> bool:
        return self._period is not None and self._period.start <= moment < self._period.end

    def date_within(self, fact: FoundFact) -> str:
        """The question's words for its date, if the fact is known to have held then."""
        if self._period and fact.valid_from and fact.valid_from < self._period.end:
            return self._date if fact.valid_to is None or fact.valid_to > self._period.start else ""
        return ""

    def share_of_words(self, text: str) -> float:
        missing = self.terms.difference(words.terms(text))
        missing -= languages.held(text, {term: self._spellings[term] for term in missing & self._spellings.keys()})
        return (len(self.terms) - len(missing)) / len(self.terms) if self.terms else 0.0

    def has_an_unknown_name(self, texts: Iterable[str]) -> bool:
        """One whose words stand together in none of the texts. But of two that are offered, one may be unknown."""
        read = [words.terms(text) for text in texts]
        unknown = sum(not any(_holds_together(terms, name) for terms in read) for name in self._sure_names if name)
        return unknown > ("or" in words.split(self.text))

    def shares_only_names(self, text: str) -> bool:
        if not self._other_terms.isdisjoint(words.terms(text)):
            return False
        return relations.spoken_of(text).isdisjoint(frozenset().union(*self._relations.values()))

    def share_of_a_name(self, text: str) -> float:
        held = set(words.terms(text))
        return max((len(name & held) / len(name) for name in self.names), default=1.0)


def candidates(asked: Asked, found: Sequence[FoundFact | Passage], embed: EmbedTexts | None) -> list[PossibleAnswer]:
    """The first facts, each passage's likeliest sentence, and the next likeliest."""
    facts = [each for each in found if isinstance(each, FoundFact)]
    passages = [each for each in found if isinstance(each, Passage)]
    if asked.is_only_about_a_time:
        passages.sort(key=lambda each: not asked.is_about(each.published_at))
    by_passage = [
        sorted(_sentences(asked, each, place), key=lambda each: -each.wording)
        for place, each in enumerate(passages[:PASSAGES_READ])
    ]
    others = sorted((each for listed in by_passage for each in listed[1:]), key=lambda each: -each.merit)
    listed = [_of_fact(asked, each, place) for place, each in enumerate(facts[:FACTS_COMPARED])]
    listed += [*(each[0] for each in by_passage if each), *others][:SENTENCES_COMPARED]
    if asked.has_an_unknown_name(map(_whole, found)):
        listed = [replace(each, lacks_a_name=True) for each in listed]
    meanings = _meanings(embed, asked.text, [each.exhibit.text for each in listed]) if embed and listed else None
    if meanings is None:
        return listed
    return [replace(each, meaning=meaning) for each, meaning in zip(listed, meanings, strict=True)]


def best(listed: Sequence[PossibleAnswer]) -> list[Exhibit]:
    """The first fact that fits, with its other values, and the best sentence unless it adds nothing."""
    fitting = [each for each in listed if each.fit >= 0]
    sentence = max((each for each in fitting if not each.fact), key=lambda each: each.merit, default=None)
    first = next((each for each in fitting if each.fact), None)
    if first is None:
        return [sentence.exhibit] if sentence else []
    facts = [
        each.exhibit for each in listed if _topic(each) == _topic(first) and (each.fit >= 0 or _is_one(each, first))
    ]
    if sentence is None or any(overlap(each, sentence.exhibit.citations[0]) for f in facts for each in f.citations):
        return facts
    if first.exhibit.status == sentence.exhibit.status == CONTESTED:
        return facts  # The other sides are added in words that say who is on which.
    lead = sentence.merit - first.merit
    if lead > LEAD_OF_A_FACT:
        return [sentence.exhibit, *facts]
    return [*facts, sentence.exhibit] if lead > -LEAD_OF_A_FACT and not sentence.is_only_named else facts


def best_findings(asked: Asked, findings: Sequence[Exhibit], most: int) -> list[Exhibit]:
    """A question about the whole need share no word with it. One that names something must find that name."""
    named = [each for each in findings if asked.share_of_a_name(each.text) >= ENOUGH_OF_A_NAME]
    return sorted(named, key=lambda each: -asked.share_of_words(each.text))[:most]


def _whole(found: FoundFact | Passage) -> str:
    if isinstance(found, Passage):
        return exhibits.of_passage(found).text
    return " ".join([exhibits.of_fact(found).text, *(each.quote[:LONGEST_READ] for each in found.evidence)])


def _holds_together(terms: list[str], name: set[str]) -> bool:
    reach = len(name) + WORDS_WITHIN_A_NAME
    return any(name.issubset(terms[place : place + reach]) for place, term in enumerate(terms) if term in name)


def _topic(candidate: PossibleAnswer) -> tuple[str, str] | None:
    return (candidate.fact.subject_id, candidate.fact.predicate) if candidate.fact else None


def _is_one(one: PossibleAnswer, other: PossibleAnswer) -> bool:
    """One fact, at two times."""
    return bool(one.fact and other.fact and one.fact.fact_id == other.fact.fact_id)


def overlap(one: Citation, other: Citation) -> bool:
    return one.document_id == other.document_id and (one.quote in other.quote or other.quote in one.quote)


def _of_fact(asked: Asked, fact: FoundFact, place: int) -> PossibleAnswer:
    exhibit = exhibits.of_fact(fact)
    said = f"{exhibit.text} {asked.date_within(fact)}"
    around = " ".join([said, *(each.quote[:LONGEST_READ] for each in exhibit.citations)])
    wording = (asked.share_of_words(said) + asked.share_of_words(around)) / 2
    names, is_only_named = asked.share_of_a_name(around), asked.shares_only_names(exhibit.text)
    return PossibleAnswer(exhibit, place, wording, names, fact=fact, is_only_named=is_only_named)


def _sentences(asked: Asked, passage: Passage, place: int) -> Iterator[PossibleAnswer]:
    whole = exhibits.of_passage(passage).text
    around, names = asked.share_of_words(whole), asked.share_of_a_name(whole)
    is_timely = asked.is_about(passage.published_at)
    is_mistimed = asked.is_relative and not is_timely
    is_of_another = asked.is_about_oneself and str((passage.metadata or {}).get("role")).lower() in ASSISTANTS
    for start, end, lead in sentences.pieces(passage.text):
        exhibit = exhibits.of_passage(passage, start, end, lead)
        if asked.is_only_about_a_time and is_timely:
            yield PossibleAnswer(exhibit, place, wording=1, names=1, is_amiss=is_of_another)
        elif not (asked.is_only_about_a_time and is_mistimed):
            wording = (asked.share_of_words(exhibit.text) + around) / 2
            is_only_named = asked.shares_only_names(f"{lead or ''} {passage.text[start:end]}")
            yield PossibleAnswer(
                exhibit, place, wording, names, is_amiss=is_mistimed or is_of_another, is_only_named=is_only_named
            )


def _meanings(embed: EmbedTexts, question: str, texts: Sequence[str]) -> list[float] | None:
    """Each text's likeness to the question, where 0 is unrelated. None if the embedder cannot tell."""
    compared = [question[::-1], *(each[:LONGEST_READ] for each in texts)]
    vectors = Meanings(embed, [question, *UNRELATED])
    vectors.add(compared)
    if vectors[compared[0]] is None:
        return None
    zero = median(vectors.cosine(question, each) for each in UNRELATED)
    backwards, *meanings = [(vectors.cosine(question, each) - zero) / max(1 - zero, 1e-6) for each in compared]
    return meanings if backwards < ILLITERATE else None
