"""One search, from the caller's words to the results. No transaction is open while the embedder is called."""

from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import chain, zip_longest
from typing import NamedTuple

from ledger.db.database import Row
from ledger.db.session import Session
from ledger.facts.reading import View
from ledger.records import fields
from ledger.records.fields import Limit
from ledger.records.results import FoundFact, Passage, SearchResults
from ledger.search import calls, candidates, fitting, keywords, links, names, reading, slips, vectors
from ledger.search.candidates import Candidate
from ledger.search.fact_ranking import FactRanking
from ledger.search.keywords import Lists, Scores
from ledger.search.matching import Match, Matcher
from ledger.search.names import Named
from ledger.search.query import NO_FILTERS, Filters, Query, Signal, period_in, terms_of
from ledger.search.ranking import Ranking
from ledger.search.vectors import EmbedQuery as EmbedQuery
from ledger.search.vectors import Meanings
from ledger.text import identifiers, languages, words

NAMED_ENTITIES = 4
SPARE_PASSAGES = 3
OPENING = 6  # words
MOST_HOLDERS = 200
ROLES = frozenset(words.terms("user assistant"))


class _Indexed(NamedTuple):
    """What the indexes hold of a query's words."""

    named: list[Named]
    lists: Lists  # of passages
    passages: Scores
    withdrawn: Scores
    events: Scores
    speakers: set[str]  # its terms that name one
    titles: dict[str, tuple[list[int], int]]  # the chunks under each, and the number of their documents
    exactness: dict[int, float]
    models: vectors.Models
    known: set[str]  # its terms that a passage, an event or a name holds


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
    if (mended := slips.mended(session, query, indexed.known)) != text:
        query = replace(query, text=mended, period=period_in(session, mended, view))
        indexed = _look_up(session, query)
    subjects = indexed.named[:NAMED_ENTITIES]
    apart_from_speakers = query.apart_from(indexed.speakers) if indexed.speakers else query.asked
    questions = [apart_from_speakers, query.asked, *fitting.rests(query, subjects).values()]
    meanings = Meanings(partial(embed, indexed.models) if query.uses("vectors") else None, questions)

    matcher = Matcher(query, indexed.passages, indexed.withdrawn, meanings.model, meanings[apart_from_speakers])
    foremost = names.foremost(subjects)
    pool, direct = _cast(session, query, indexed, matcher, foremost, meanings)
    ranking = _ranked(query, indexed, pool)
    shares = ranking.shares(indexed.exactness)
    fact_ranking = FactRanking(query, subjects, indexed.lists, meanings, pool)
    fact_ranking.add(direct, shares if query.uses("facts") else {}, {})
    is_answered = fact_ranking.is_answered

    read: dict[int, Row] = {}
    if not is_answered or len(fact_ranking) < query.depth:
        seeds = [] if is_answered else ranking.seeds()
        lesser = [each for each in subjects if each not in foremost]
        with session.statements() as transaction:
            wanted = candidates.call(transaction, query, named=lesser, chunk_nos=list(shares))
            stated, along_facts = calls.as_lists(transaction, wanted, links.call(query, seeds))
            if seeds:
                read = reading.passages(transaction, query, [seed.chunk_no for seed in seeds])
                ranking.follow(seeds, links.find(transaction, query, matcher, seeds, read, along_facts))
        topics = {no: _topic(row) for no, row in read.items()}
        fact_ranking.add(candidates.of_rows(stated), shares if query.uses("facts") else {}, topics)
    _add_others(session, query, indexed, fact_ranking, meanings)
    fact_ranking.compare_with_examples(only_answers=is_answered)
    if not is_answered:
        fact_ranking.compare_closely()
    ranking.put_exact_first(indexed.exactness)

    best = fact_ranking.best(limit)
    with session.statements() as transaction:
        passages, facts = reading.results(transaction, query, matcher, ranking.best(query.depth), best, read)
    entities = reading.entities(query, indexed.named, best, facts)
    return SearchResults(passages, facts, entities, meanings.model, meanings.note, mended if mended != text else None)


def taking_turns(found: SearchResults) -> list[FoundFact | Passage]:
    """A fact, a passage, and so on, each kind in its own order. What scores nothing is left out."""
    turns = zip_longest(
        (each for each in found.facts if each.relevance > 0), (each for each in found.passages if each.score > 0)
    )
    return [each for turn in turns for each in turn if each]


def _look_up(session: Session, query: Query) -> _Indexed:
    spellings = _spellings(query)
    phrases = list(words.phrases(query.asked, capitalised=False)) if query.uses("mentions") else []
    postings = keywords.call(
        [*spellings, *(each for others in spellings.values() for each in others)],
        [*{words.TITLE + name for *_, name in phrases}, *(words.SPEAKER + term for term in query.terms)],
    )
    by_name = [names.call(query)] if query.uses("mentions") else []
    with session.statements() as transaction:
        filed, models, *named = calls.as_rows(transaction, postings, vectors.MODELS, *by_name)
    lists, withdrawn, event_lists = keywords.of_rows(filed, query.view)
    titles = {title: lists.filed_under(title) for title in links.longest_titles(phrases, lists)}
    found = names.of_rows(query, chain(*named))
    return _Indexed(
        named=found,
        lists=lists,
        passages=Scores(lists, spellings),
        withdrawn=Scores(withdrawn, spellings),
        events=Scores(event_lists, spellings),
        speakers={term for term in query.terms if words.SPEAKER + term in lists} - ROLES,
        titles={title: filed for title, filed in titles.items() if filed[1] <= links.MOST_SHARING},
        exactness=_exactness(query, withdrawn) | _exactness(query, lists),
        models=vectors.models_of_rows(models),
        known={term for term in query.terms if term in lists or term in withdrawn or term in event_lists}.union(
            *(each.terms for each in found)
        ),
    )


def _cast(
    session: Session, query: Query, indexed: _Indexed, matcher: Matcher, subjects: list[Named], meanings: Meanings
) -> tuple[list[Match], list[Candidate]]:
    """The passages that match, and the facts of the named entities and of the events that match."""
    titled = [no for chunk_nos, _ in indexed.titles.values() for no in chunk_nos]
    with session.statements() as transaction:
        wanted = candidates.call(
            transaction,
            query,
            named=subjects,
            spare_chunk_nos=indexed.passages.best(SPARE_PASSAGES) if subjects else (),
            event_claim_nos=candidates.first_events(query, indexed.events),
            meanings=meanings,
        )
        pool, rows = matcher.pool(transaction, [*titled, *indexed.exactness], wanted)
        found = candidates.of_rows(rows)
        return pool, found + candidates.of_further_events(transaction, query, indexed.events, meanings, found)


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


def _topic(passage: Row) -> frozenset[str]:
    """A text names its subject in its title, or else at its start."""
    return terms_of(passage["title"] or " ".join(passage["text"].split(maxsplit=OPENING)[:OPENING]))


def _add_others(session: Session, query: Query, indexed: _Indexed, ranking: FactRanking, meanings: Meanings) -> None:
    """Adds any facts if too few match, and those of the period that the query names."""
    if len(ranking) < query.depth:
        with session.statements() as transaction:
            wanted = candidates.call(transaction, query, meanings=meanings if query.filter else None, pads=True)
            others = candidates.fetch(transaction, wanted)
        ranking.add(others, {}, {})
    if query.period:
        with session.statements() as transaction:
            timely = candidates.of_period(transaction, query, indexed.events, meanings)
        ranking.add(timely, {}, {})
        ranking.lift_period(timely)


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
