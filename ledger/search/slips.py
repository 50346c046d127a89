"""Mending slips of the keyboard in a query. A word that any passage or event holds is taken as it stands."""

import re
from collections.abc import Collection, Iterable

from ledger.db.session import Session
from ledger.search import calls, names
from ledger.search.query import Query, terms_of
from ledger.text import relations, words

LONG_WORD = re.compile(r"\b[^\W\d_]{5,}\b")  # A shorter one is a letter away from too many others.


def mended(session: Session, query: Query, known: Collection[str]) -> str:
    """The query's text, with the word of a name or of the thesaurus that each unknown word is one slip from."""
    if query.identifiers or not (query.uses("keywords") and query.uses("mentions")):
        return query.text
    unknown = [
        word
        for word in LONG_WORD.findall(words.plain(query.asked))
        if (term := words.stem(word)) in query.terms and term not in known and not relations.by_term(word)
    ]
    meant = {word: near for word in unknown if word.islower() and (near := relations.without_slip(word))}
    if maybe_names := [word for word in unknown if query.asked.islower() or not word.islower()]:
        with session.statements() as transaction:
            [rows] = calls.as_rows(transaction, names.call(query, maybe_names))
        found = [row["matched"] for row in rows]
        meant = {word: near for word in maybe_names if (near := _of_a_name(word, found, query))} | meant
    return LONG_WORD.sub(lambda match: meant.get(words.plain(match[0]), match[0]), query.text) if meant else query.text


def _of_a_name(word: str, found: Iterable[str], query: Query) -> str | None:
    """From the name of which the query would then hold most, if that is at least half of it."""
    from rapidfuzz.distance import OSA  # Most commands would load it for nothing.

    near = [
        (len(held), len(held) / len(terms), part.lower() if word.islower() else part)
        for name in found
        for part in words.split(name)
        if OSA.distance(word.lower(), part.lower()) <= 1
        and (terms := terms_of(name))
        and len(held := terms & {*query.terms, words.stem(part)}) >= len(terms) * names.ENOUGH_OF_A_NAME
        and (len(held) > 1 or not _may_be_another_name(word.lower(), part.lower()))
    ]
    return max(near)[-1] if near else None


def _may_be_another_name(word: str, near: str) -> bool:
    """Names often differ by a changed letter or a last one, as Iceland and Ireland do, or Daniela and Daniel."""
    shorter, longer = sorted((word, near), key=len)
    return sorted(word) != sorted(near) if len(word) == len(near) else longer.startswith(shorter)
