"""One search, from the caller's words to the results. No transaction is open while the embedder is called."""

from collections import Counter
from functools import partial

from ledger.db.session import Session
from ledger.facts.reading import View
from ledger.records import fields
from ledger.records.fields import Limit
from ledger.records.results import SearchResults
from ledger.search import facts, keywords, links, names, passages
from ledger.search.fact_ranking import FactRanking
from ledger.search.keywords import Lists, Scores
from ledger.search.matching import Matcher
from ledger.search.query import LONGEST_READ, NO_FILTERS, Filters, Query, Signal
from ledger.search.ranking import Ranking
from ledger.search.vectors import EmbedQuery as EmbedQuery
from ledger.search.vectors import Meanings
from ledger.text import identifiers, languages, periods, words

NAMED_ENTITIES = 4
MOST_HOLDERS = 200
ROLES = frozenset(words.terms("user assistant"))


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
    period = periods.find(text[:LONGEST_READ], lambda: view.valid_at or session.rows("select now()")[0]["now"])
    query = Query(text, limit, view, fields.optional(fields.Id, "predicate", predicate), left_out, filters, period)

    # What the indexes hold of its words.
    spellings = _spellings(query)
    phrases = list(words.phrases(query.start, capitalised=False)) if query.uses("mentions") else []
    with session.statements() as transaction:
        named = names.find(transaction, query) if query.uses("mentions") else []
        lists, event_lists = keywords.read(
            transaction,
            [*spellings, *(each for others in spellings.values() for each in others)],
            [*{words.TITLE + name for *_, name in phrases}, *(words.SPEAKER + term for term in query.terms)],
        )
    speakers = {term for term in query.terms if words.SPEAKER + term in lists} - ROLES
    subjects = named[:NAMED_ENTITIES]

    asked = query.apart_from(speakers) if speakers else query.asked
    questions = [asked, query.start, *(query.apart_from(each.terms) for each in subjects)]
    meanings = Meanings(partial(embed, session) if query.uses("vectors") else None, questions)

    # The passages that match, and the facts that they and the names lead to.
    matcher = Matcher(query, Scores(lists, spellings), meanings.model, meanings[asked])
    titles = {title: lists.filed_under(title) for title in links.longest_titles(phrases, lists)}
    titles = {title: filed for title, filed in titles.items() if filed[1] <= links.MOST_SHARING}
    exactness = _exactness(query, lists)
    with session.statements() as transaction:
        also = [*(no for chunk_nos, _ in titles.values() for no in chunk_nos), *exactness]
        pool = {match.chunk_no: match for match in matcher.pool(transaction, also)}
        found = facts.candidates(
            transaction,
            query,
            named=subjects,
            event_claim_nos=Scores(event_lists, spellings).best(2 * query.depth),
            model=meanings.model,
            vector=meanings[query.start],
        )
    ranking = Ranking(pool.values(), query.terms)
    for title, (chunk_nos, documents) in titles.items():
        for no in pool.keys() & chunk_nos:
            ranking.lift_named(pool[no], documents, _rarity(title, lists, query))
    ranking.read_in_context(speakers)
    if query.period:
        ranking.lift_period(query.period)

    fact_ranking = FactRanking(query, subjects, lists, meanings, pool.values())
    fact_ranking.add(found, {})
    is_answered = fact_ranking.is_answered
    if not is_answered or len(fact_ranking) < query.depth:
        shares = ranking.shares()
        with session.statements() as transaction:
            found = facts.candidates(transaction, query, chunk_nos=list(shares))
        fact_ranking.add(found, shares if query.uses("facts") else {})
    if len(fact_ranking) < query.depth and not query.filter:
        with session.statements() as transaction:
            found = facts.candidates(transaction, query, pads=True)
        fact_ranking.add(found, {})
    if not is_answered:
        fact_ranking.compare_closely()
    best = fact_ranking.best(limit)

    with session.statements() as transaction:
        if not is_answered and (seeds := ranking.seeds()):
            ranking.follow(seeds, links.find(transaction, query, matcher, seeds))
        ranking.put_exact_first(exactness)
        asked_no = best[0].fact.claim_no if best else None
        found_passages = passages.results(transaction, query, matcher, ranking.best(query.depth), asked_no)
        found_facts = facts.results(transaction, query, best)
    entities = facts.entities(query, named, best, found_facts)
    return SearchResults(found_passages, found_facts, entities, meanings.model, meanings.note)


def _spellings(query: Query) -> dict[str, frozenset[str]]:
    """Each term, with the others under which its word may be filed."""
    if not query.uses("keywords"):
        return {}
    foreign = languages.alternatives(query.start)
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
