"""Finding passages: those that match a query, and those one hop from the best of them."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from ledger.db.database import TEXTS, Row, Transaction, as_texts
from ledger.records.results import Passage
from ledger.search.query import Query
from ledger.search.ranking import POOL, Link, Match, Ranking
from ledger.text import words
from ledger.text.words import MENTION, TITLE

LONGEST_SEED = 4_000  # characters in which names are looked for


def find(transaction: Transaction, query: Query) -> dict[int, Passage]:
    """By the numbers of their chunks, best first."""
    phrases = list(words.phrases(query.start, capitalised=False)) if query.uses("mentions") else []
    rows = _matches(
        transaction,
        "title, documents, rarity",
        "ledger_data.search_passages(%s::text[], %s::text[], %s, %s, %s::integer, %s, %s, %s)",
        query.terms if query.uses("keywords") else [],
        sorted({TITLE + name for *_, name in phrases}),
        *(query.model, query.vector, max(POOL, query.limit), *query.view),
    )
    ranking = Ranking((match for match, *_ in rows), by_keywords=query.uses("keywords"))
    named = _longest_titles(phrases, {title for _, title, *_ in rows})
    ranking.lift_named(
        (match, documents, _rarity(title, rarity, query)) for match, title, documents, rarity in rows if title in named
    )
    if seeds := ranking.seeds():
        ranking.follow(seeds, _links(transaction, query, seeds))
    best = ranking.best(query.depth)
    read = _read(transaction, query, [match for match, _ in best])
    return {
        match.chunk_no: Passage.from_row(read[match.chunk_no], score=score)
        for match, score in best
        if match.chunk_no in read
    }


def _rarity(title: str, rarity: float | None, query: Query) -> float:
    """Without keyword statistics, each word of a title counts as a middling one."""
    return (rarity or 0) if query.uses("keywords") else 0.5 * len(title.split())


def _links(transaction: Transaction, query: Query, seeds: Sequence[Match]) -> Iterator[Link]:
    read = _read(transaction, query, seeds) if query.uses("mentions") else {}
    phrases = {no: list(words.phrases(row["text"][:LONGEST_SEED], capitalised=True)) for no, row in read.items()}
    mentions = {
        no: {MENTION + name for name in words.mentions(f"{row['title'] or ''}\n{row['text']}"[:LONGEST_SEED])}
        for no, row in read.items()
    }
    titles = {TITLE + name for each in phrases.values() for *_, name in each}
    rows = _matches(
        transaction,
        "links",
        f"ledger_data.linked_passages({TEXTS}, %s::bigint[], %s::text[], %s, %s, %s, %s, %s)",
        as_texts(list(titles.union(*mentions.values()))),
        [seed.chunk_no for seed in seeds if query.uses("facts")],
        *(query.terms if query.uses("keywords") else [], query.model, query.vector, *query.view),
    )
    filed = {name for _, links in rows for seed_no, name, _ in links if seed_no is None}
    keys = {no: mentions[no] | _longest_titles(phrases[no], filed) for no in read}
    known = set(query.terms) | words.COMMON
    for target, links in rows:
        for seed_no, name, documents in links:
            for seed in seeds:
                if seed_no == seed.chunk_no:
                    yield Link(seed, target, "fact", documents, query.share_of(name) == 1)
                elif seed_no is None and name in keys.get(seed.chunk_no, ()):
                    is_in_query = known.issuperset(name[1:].split())
                    yield Link(seed, target, "title" if name[0] == TITLE else "mention", documents, is_in_query)


def _longest_titles(phrases: Iterable[tuple[int, int, str]], filed: Collection[str]) -> set[str]:
    """A title counts unless it lies inside another, as "New York" does in "New York Times"."""
    found = [(start, end, TITLE + name) for start, end, name in phrases if TITLE + name in filed]
    titles, reach = set(), 0
    for _, end, key in sorted(found, key=lambda each: (each[0], -each[1])):
        if end > reach:
            titles.add(key)
            reach = end
    return titles


def _matches(transaction: Transaction, columns: str, call: str, *parameters: object) -> list[tuple[Any, ...]]:
    """Each row's Match, and then its other columns. They come as one text, since a row's JSON is slow to load."""
    passage = ", ".join(f"(passage).{name}" for name in Match.__match_args__)
    text = transaction.value(f"select json_agg(json_build_array({passage}, {columns}))::text from {call}", *parameters)
    size = len(Match.__match_args__)
    return [(Match(*row[:size]), *row[size:]) for row in json.loads(text or "[]")]


def _read(transaction: Transaction, query: Query, matches: Sequence[Match]) -> dict[int, Row]:
    rows = transaction.rows(
        "select * from ledger_data.read_passages(%s::bigint[], %s, %s, %s)",
        [match.chunk_no for match in matches],
        *query.view,
    )
    return {row["chunk_no"]: row for row in rows}
