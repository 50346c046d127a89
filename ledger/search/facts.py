"""Finding facts, and the entities that a query names or those facts are about."""

from collections.abc import Sequence
from dataclasses import replace

from ledger.db import halfvec
from ledger.db.database import TEXTS, Transaction, as_numbers, as_texts
from ledger.facts import citations
from ledger.records.results import FoundFact, RelevantEntity
from ledger.search.fact_ranking import Candidate, Scored, relevance
from ledger.search.keywords import Scores
from ledger.search.matching import WIDENING
from ledger.search.names import Named
from ledger.search.query import Query, many_rows
from ledger.search.vectors import Meanings
from ledger.text.periods import Period

NAME_SHARE = 0.5  # of an entity's score; the rest is the relevance of its best fact
MOST_EVENTS = 1_000  # The net is not widened once it holds this many.
SEARCH = (
    f"ledger_data.search_facts({TEXTS}, %s::bigint[], %s::bigint[], %s, %s, %s, %s, %s::integer, %s::jsonb, %s, %s, %s)"
)


def direct(
    transaction: Transaction, query: Query, named: Sequence[Named], events: Scores, meanings: Meanings
) -> list[Candidate]:
    """Those of the named entities and of the matching events. The net widens past events that give no fact."""
    net = 2 * query.depth
    while True:
        claim_nos = events.best(net)
        found = candidates(transaction, query, named=named, event_claim_nos=claim_nos, meanings=meanings)
        tried = set(claim_nos)
        standing = {each.fact_id for each in found if each.claim_no in tried}
        if len(claim_nos) < net or len(standing) >= query.depth or net >= MOST_EVENTS:
            return found
        net *= WIDENING


def of_period(transaction: Transaction, query: Query, events: Scores, meanings: Meanings) -> list[Candidate]:
    """Those that events of the query's period state."""
    claim_nos = events.best(2 * query.depth)
    found = candidates(transaction, query, event_claim_nos=claim_nos, meanings=meanings, pads=True, within=query.period)
    return [each for each in found if each.is_of_event]


def candidates(
    transaction: Transaction,
    query: Query,
    *,
    named: Sequence[Named] = (),
    chunk_nos: Sequence[int] = (),
    event_claim_nos: Sequence[int] = (),
    meanings: Meanings | None = None,
    pads: bool = False,
    within: Period | None = None,
) -> list[Candidate]:
    model, vector = (meanings.model, meanings[query.asked]) if meanings else (None, None)
    conditions = query.filters.as_json(within) if within else query.filter
    rows = many_rows(
        transaction,
        ", ".join(Candidate.__match_args__),
        SEARCH,
        *(as_texts([each.entity_id for each in named]), as_numbers(chunk_nos), as_numbers(event_claim_nos)),
        *(model, halfvec.one(transaction, vector), pads, query.predicate, query.depth, conditions, *query.view),
    )
    return [Candidate(*row) for row in rows]


def results(transaction: Transaction, query: Query, best: Sequence[Scored]) -> list[FoundFact]:
    if not best:
        return []
    claim_nos = as_numbers(each.fact.claim_no for each in best)
    read = transaction.rows("select * from ledger_data.read_facts(%s::bigint[], %s, %s, %s)", claim_nos, *query.view)
    rows = {row["fact_id"]: row for row in read}
    cited = citations.of_claims(transaction, [claim_id for row in read for claim_id in row["claim_ids"]])
    return [
        FoundFact.from_row(
            row, relevance=relevance(each), evidence=[cited[claim] for claim in row["claim_ids"] if claim in cited]
        )
        for each in best
        if (row := rows.get(each.fact.fact_id))
    ]


def entities(
    query: Query, named: Sequence[Named], best: Sequence[Scored], facts: Sequence[FoundFact]
) -> list[RelevantEntity]:
    types = {each.fact.subject_id: each.fact.subject_type for each in best}
    types |= {each.fact.object_id: each.fact.object_type for each in best if each.fact.object_id}
    found = {
        each.entity_id: RelevantEntity(each.entity_id, each.name, each.type, round(NAME_SHARE * each.share**2, 6), [])
        for each in named
    }
    for fact in facts:
        for entity_id, name in ((fact.subject_id, fact.subject_name), (fact.object_id, fact.object_name)):
            if entity_id and name:
                entity = found.get(entity_id) or RelevantEntity(entity_id, name, types.get(entity_id), 0, [])
                if not entity.evidence:
                    entity = replace(entity, score=round(entity.score + (1 - NAME_SHARE) * fact.relevance, 6))
                entity.evidence.extend(
                    each for each in fact.evidence if fact.subject_id != fact.object_id or each not in entity.evidence
                )
                found[entity_id] = entity
    # An id that was never given a name stands only on its facts, which may have been withdrawn.
    standing = [each for each in found.values() if each.evidence or each.name != each.entity_id]
    return sorted(standing, key=lambda each: (-each.score, each.entity_id))[: query.limit]
