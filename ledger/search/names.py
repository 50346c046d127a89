"""The entities that a query names."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from ledger.db.database import TEXTS, Row, as_numbers, as_texts
from ledger.search.calls import Call
from ledger.search.query import Query, terms_of
from ledger.text import name_keys, words
from ledger.text.names import abbreviated, normalise

ENOUGH_OF_A_NAME = 0.5
LONGEST_NAME = 8  # words
NOT_OF_A_NAME = re.compile(r"[?!]|['\u2019]s\b")
ID_WORD = re.compile(r"[^\W_]+")


@dataclass(frozen=True, eq=False)
class Named:
    entity_id: str
    name: str
    type: str | None
    terms: frozenset[str]  # those of the query that name it
    share: float  # of its name
    is_spelt_out: bool  # The query has the name word for word.
    is_inside_another: bool  # The query holds a longer name whole, of which these terms are a part.
    is_uncapitalised: bool  # The name has capitals and so has the query, but not on these words.


def call(query: Query, misspelt: Iterable[str] = ()) -> Call:
    """The name index finds the candidates."""
    keys = {key for word in misspelt for key in name_keys.word_keys(word.lower())}
    for text in {query.asked.replace("?", " "), NOT_OF_A_NAME.sub("", query.asked)}:
        normal = normalise(text)
        keys |= {name_keys.whole_key(run) for run in _runs(name_keys.words(abbreviated(normal)))}
        keys |= {name_keys.word_keys(part)[0] for part in name_keys.words(normal) if part not in words.COMMON}
    phrases = {" ".join(run) for run in _runs(ID_WORD.findall(query.asked.lower()))}
    return Call(
        f"ledger_data.search_names(%s::bigint[], {TEXTS}, %s::integer, %s, %s, %s)",
        (as_numbers(keys), as_texts(list(phrases)), query.depth, *query.view),
        "entity_id, name, type, matched",
    )


def of_rows(query: Query, rows: Iterable[Row]) -> list[Named]:
    """Best first. Each scores by how much of its name the query holds."""
    mentions = [set(name.split()) for name in words.mentions(query.asked)]
    held = []
    for row in rows:
        terms, share = terms_of(row["matched"]).intersection(query.terms), query.share_of(row["matched"])
        if share >= ENOUGH_OF_A_NAME or (terms and _is_short_for(row["matched"], terms, query, mentions)):
            held.append((row, terms, share))
    said = words.split(query.asked)
    spelt = _spelt(said)
    capitalised = {words.stem(word) for word in said if not word.islower()}
    found = [
        Named(
            *(row["entity_id"], row["name"], row["type"], terms, share),
            is_spelt_out=share == 1 and _spelt(words.split(row["matched"])) in spelt,
            is_inside_another=any(terms < longer and whole == 1 for _, longer, whole in held),
            is_uncapitalised=not (query.asked.islower() or row["matched"].islower() or terms & capitalised),
        )
        for row, terms, share in held
    ]
    best: dict[str, Named] = {}
    # Among names that the query holds whole, the longest says most.
    for each in sorted(found, key=lambda each: (-each.share, -len(each.terms), not each.is_spelt_out, each.entity_id)):
        best.setdefault(each.entity_id, each)
    return list(best.values())


def foremost(named: list[Named]) -> list[Named]:
    """Without those whose words in the query are better explained by a name that it holds whole."""
    whole = [each.terms for each in named if each.share == 1]
    return [each for each in named if not each.is_inside_another and (each.share == 1 or each.terms not in whole)]


def _is_short_for(name: str, terms: frozenset[str], query: Query, mentions: list[set[str]]) -> bool:
    """As "Bach" is. Capitals show that the words are all of a name. Without them, only a name's last word will do."""
    return terms.issuperset(words.terms(name)[-1:]) if query.asked.islower() else terms in mentions


def _spelt(said: list[str]) -> str:
    return f" {' '.join(said).casefold()} "


def _runs(parts: list[str]) -> list[list[str]]:
    return [
        parts[start:end]
        for start in range(len(parts))
        for end in range(start + 1, min(start + LONGEST_NAME, len(parts)) + 1)
        if not words.COMMON.issuperset(parts[start:end])
    ]
