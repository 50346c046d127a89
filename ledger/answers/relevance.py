"""With no model: leaving out what is about the right entity, but tells of another relation than the one asked for."""

from collections.abc import Sequence

from ledger.answers.choosing import Asked, PossibleAnswer, overlap
from ledger.records.results import FoundFact
from ledger.search.candidates import as_words
from ledger.search.query import LONGEST_READ, terms_of
from ledger.search.vectors import EmbedTexts, Meanings
from ledger.text import relations

LIKE_ITS_EXAMPLES = 0.55  # a cosine
BEYOND_THE_NAME = 0.04  # by which a sentence's cosine with the question exceeds that with its names alone


def to_the_point(
    asked: Asked, listed: list[PossibleAnswer], facts: Sequence[FoundFact], embed: EmbedTexts
) -> list[PossibleAnswer]:
    """All, unless the question is as plain as "Who founded Acme?", and each fact that fits is of something else."""
    fitting = [each for each in listed if each.fact and each.fit >= 0]
    if not (asked.is_of_a_known_relation and fitting and all(each.is_only_named for each in fitting)):
        return listed
    named = set().union(*asked.names)
    said = asked.text.split()
    names = [word for word in said if terms_of(word) & named]
    name, rest = " ".join(names).rstrip("?"), " ".join(word for word in said if word not in names)
    meanings = Meanings(embed, [asked.text, name, rest])
    if meanings.model is None or any(_may_answer(each.fact.predicate, rest, meanings) for each in fitting if each.fact):
        return listed

    def says_more(sentence: PossibleAnswer) -> bool:
        if any(overlap(sentence.exhibit.citations[0], cited) for fact in facts for cited in fact.evidence):
            return False
        meanings.add([text := sentence.exhibit.text[:LONGEST_READ]])
        return meanings.cosine(asked.text, text) - meanings.cosine(name, text) >= BEYOND_THE_NAME

    return [each for each in listed if not each.fact and each.fit >= 0 and (not each.is_only_named or says_more(each))]


def _may_answer(predicate: str, asked: str, meanings: Meanings) -> bool:
    """One that the thesaurus does not know may mean anything."""
    ends = [examples for way in (True, False) if (examples := relations.examples(as_words(predicate), way))]
    meanings.add([text for examples in ends for text in examples], are_labels=True)
    return not ends or any(meanings.cosine_with_mean(asked, examples) >= LIKE_ITS_EXAMPLES for examples in ends)
