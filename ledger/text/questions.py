"""What the form of an English question tells about its answer."""

import re
from collections.abc import Collection
from itertools import takewhile

from ledger.text import words

ASKS_WHEN = re.compile(r"\bwhen\b|\b(?:what|which) (?:year|date|day|month)\b|\bhow long ago\b", re.IGNORECASE)
ASKS_OTHERWISE = re.compile(r"(?:who|where|why|which|what (?!is|was))\b", re.IGNORECASE)
ASKS_WHICH = re.compile(r"\b(?:what|which) ([^\W\d_]+)", re.IGNORECASE)
KINDS = {"who": "person", "whom": "person", "where": "location"}
AUXILIARIES = frozenset({"is", "are", "was", "were", "do", "does", "did", "has", "have", "had", "can", "will"})
ARTICLES = frozenset({"a", "an", "the"})
OF_ANOTHER = re.compile(r"\bthe \w+ of |\w['\u2019]s \w", re.IGNORECASE)


def asks_when(question: str) -> bool:
    """Not in "Where was Ada when she died?"."""
    found = ASKS_WHEN.search(question)
    return bool(found and not ASKS_OTHERWISE.match(question[: found.start()]))


def may_take_two_steps(question: str) -> bool:
    """As in "Where is the founder of Acme from?", whose answer is no founder."""
    return (asks_when(question) or wanted_kind(question) not in (None, "person")) and bool(OF_ANOTHER.search(question))


def wanted_kind(question: str) -> str | None:
    """What the answer is, as "city" in "Which city is Acme in?" and "person" in "Who leads it?"."""
    if (found := ASKS_WHICH.search(question)) and (word := found[1].lower()) not in AUXILIARIES | words.COMMON:
        return word
    said = words.split(question.lower())
    return next((kind for word, kind in KINDS.items() if word in said), None)


def has_as_subject(question: str, name_terms: Collection[str]) -> bool:
    """Does the name start it, or follow its auxiliary verb? So in "What is Acme in?", but not "What is in Acme?"."""
    before = takewhile(lambda word: words.stem(word) not in name_terms, words.split(question.lower()))
    return AUXILIARIES.issuperset([word for word in before if word not in ARTICLES][-1:])


def without_description(question: str) -> str:
    """What is asked of something that is described: "When was the old ferry firm sold?" gives "When was it sold"."""
    said = question.rstrip("?").split()
    articles = [place for place, word in enumerate(said) if place > 1 and word.lower() in ARTICLES]
    if not articles:
        return question
    first = articles[0]
    if said[first - 1].lower() not in AUXILIARIES:  # Who sold the old ferry firm?
        return " ".join(said[:first])
    if first == 2 and said[0].lower() in ("who", "what"):  # Who was the buyer of the old ferry firm?
        return " ".join(said[: articles[1]] if articles[1:] else said)
    return " ".join([*said[:first], "it", said[-1]])
