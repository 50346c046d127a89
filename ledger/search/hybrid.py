"""One search, from the caller's words to the results. No transaction is open while the embedder is called."""

from collections import Counter
from functools import partial
from itertools import zip_longest
from typing import NamedTuple

from ledger.db.session import Session
from ledger.facts.reading import View
from ledger.records import fields
from ledger.records.fields import Limit
from ledger.records.results import FoundFact, Passage, SearchResults
from ledger.search import facts, keywords, links, names, passages
from ledger.search.fact_ranking import FactRanking
from ledger.search.keywords import Lists, Scores
from ledger.search.matching import Match, Matcher
from ledger.search.names import Named
from ledger.search.query import NO_FILTERS, Filters, Query, Signal, period_in
from ledger.search.ranking import Ranking
from ledger.search.vectors import EmbedQuery as EmbedQuery
from ledger.search.vectors import Meanings
from ledger.text import identifiers, languages, words

NAMED_ENTITIES = 4
MOST_HOLDERS = 200
ROLES = frozenset(words.terms("user assistant"))


class _Indexed(NamedTuple):
    """What the indexes hold of a query's words."""

    named: list[Named]
    lists: Lists  # of passages
    passages: Scores
    events: Scores
    speakers: set[str]  # its terms that name one
    titles: dict[str, tuple[list[int], int]]  # the chunks under each, and the number of their documents
    exactness: dict[int, float]


def search(
    session: Session,
    embed: EmbedQuery,
    text: str,
    limit: int,
    view: View,
    predicate: str | None = None,
    left_out: frozenset[Signal] = frozenset(),
    filters: Filters = NO_FILTERS,
) -> SearchResults:
    limit, text = fields.checked(Limit, "limit", limit), fields.checked(fields.Words, "query", text)
    predicate = fields.optional(fields.Id, "predicate", predicate)
    query = Query(text, limit, view, predicate, left_out, filters, period_in(session, text, view))
    indexed = _look_up(session, query)
    subjects = indexed.named[:NAMED_ENTITIES]
    apart_from_speakers = query.apart_from(indexed.speakers) if indexed.speakers else query.asked
    questions = [apart_from_speakers, query.asked, *(query.apart_from(each.terms) for each in subjects)]
    meanings = Meanings(partial(embed, session) if query.uses("vectors") else None, questions)

    matcher = Matcher(query, indexed.passages, meanings.model, meanings[apart_from_speakers])
    with session.statements() as transaction:
        titled = [no for chunk_nos, _ in indexed.titles.values() for no in chunk_nos]
        pool = matcher.pool(transaction, [*titled, *indexed.exactness])
        direct = facts.direct(transaction, query, subjects, indexed.events, meanings)
    ranking = _ranked(query, indexed, pool)

    fact_ranking = FactRanking(query, subjects, indexed.lists, meanings, pool)
    fact_ranking.add(direct, {})
    is_answered = fact_ranking.is_answered
    if not is_answered or len(fact_ranking) < query.depth:
        _add_stated(session, query, fact_ranking, ranking.shares(indexed.exactness), meanings)
    if query.period:
        with session.statements() as transaction:
            timely = facts.of_period(transaction, query, indexed.events, meanings)
        fact_ranking.add(timely, {})
        fact_ranking.lift_period(timely)
    if not is_answered:
        fact_ranking.compare_closely()
    best = fact_ranking.best(limit)

    with session.statements() as transaction:
        if not is_answered and (seeds := ranking.seeds()):
            ranking.follow(seeds, links.find(transaction, query, matcher, seeds))
        ranking.put_exact_first(indexed.exactness)
        asked_no = best[0].fact.claim_no if best else None
        found_passages = passages.results(transaction, query, matcher, ranking.best(query.depth), asked_no)
        found_facts = facts.results(transaction, query, best)
    entities = facts.entities(query, indexed.named, best, found_facts)
    return SearchResults(found_passages, found_facts, entities, meanings.model, meanings.note)


def taking_turns(found: SearchResults) -> list[FoundFact | Passage]:
    """A fact, a passage, and so on, each kind in its own order. What scores nothing is left out."""
    turns = zip_longest(
        (each for each in found.facts if each.relevance > 0), (each for each in found.passages if each.score > 0)
    )
    return [each for turn in turns for each in turn if each]


def _look_up(session: Session, query: Query) -> _Indexed:
    spellings = _spellings(query)
    phrases = list(words.phrases(query.asked, capitalised=False)) if query.uses("mentions") else []
    with session.statements() as transaction:
        named = names.find(transaction, query) if query.uses("mentions") else []
        lists, event_lists = keywords.read(
            transaction,
            [*spellings, *(each for others in spellings.values() for each in others)],
            [*{words.TITLE + name for *_, name in phrases}, *(words.SPEAKER + term for term in query.terms)],
        )
    titles = {title: lists.filed_under(title) for title in links.longest_titles(phrases, lists)}
    return _Indexed(
        named=named,
        lists=lists,
        passages=Scores(lists, spellings),
        events=Scores(event_lists, spellings),
        speakers={term for term in query.terms if words.SPEAKER + term in lists} - ROLES,
        titles={title: filed for title, filed in titles.items() if filed[1] <= links.MOST_SHARING},
        exactness=_exactness(query, lists),
    )


def _ranked(query: Query, indexed: _Indexed, pool: list[Match]) -> Ranking:
    """Before any link is followed."""
    ranking = Ranking(pool, query.terms)
    by_number = {match.chunk_no: match for match in pool}
    for title, (chunk_nos, documents) in indexed.titles.items():
        for no in by_number.keys() & chunk_nos:
            ranking.lift_named(by_number[no], documents, _rarity(title, indexed.lists, query))
    ranking.read_in_context(indexed.speakers)
    if query.period:
        ranking.lift_period(query.period)
    return ranking


def _add_stated(
    session: Session, query: Query, fact_ranking: FactRanking, shares: dict[int, float], meanings: Meanings
) -> None:
    """Adds the facts that the pool's passages state, and any others if those are too few."""
    with session.statements() as transaction:
        stated = facts.candidates(transaction, query, chunk_nos=list(shares))
    fact_ranking.add(stated, shares if query.uses("facts") else {})
    if len(fact_ranking) < query.depth:
        with session.statements() as transaction:
            others = facts.candidates(transaction, query, meanings=meanings if query.filter else None, pads=True)
        fact_ranking.add(others, {})


def _spellings(query: Query) -> dict[str, frozenset[str]]:
    """Each term, with the others under which its word may be filed."""
    if not query.uses("keywords"):
        return {}
    foreign = languages.alternatives(query.asked)
    return {term: foreign.get(term, frozenset()) for term in query.terms}


def _exactness(query: Query, lists: Lists) -> dict[int, float]:
    """For the chunks that hold most of the query's identifiers, the share of them that each holds."""
    held: Counter[int] = Counter()
    for key in query.identifiers:
        if (entries := lists.entries(key)) is not None:
            held.update(dict(zip(entries["item"].tolist(), entries["frequency"].tolist(), strict=True)))
    best = sorted(held, key=lambda no: (-held[no], -no))[:MOST_HOLDERS]
    return {no: held[no] / identifiers.WHOLE / len(query.identifiers) for no in best}


def _rarity(title: str, lists: Lists, query: Query) -> float:
    """Without keyword statistics, each word of a title counts as a middling one."""
    return sum(lists.rarity(term) if query.uses("keywords") else 0.5 for term in title[1:].split())
