"""Finding facts, and the entities that a query names or those facts are about."""

import json
from collections.abc import Mapping
from dataclasses import replace

from ledger.db.database import Transaction
from ledger.facts import citations
from ledger.records.results import FoundFact, Passage, RelevantEntity
from ledger.search.query import Query
from ledger.text import name_keys

NAMES = 20
ENOUGH_OF_A_NAME = 0.5
SEED_ENTITIES = SEED_PASSAGES = 5
NAME_SHARE = 0.5  # of an entity's score; the rest is the relevance of its best fact


def find(
    transaction: Transaction, query: Query, passages: Mapping[int, Passage]
) -> tuple[list[FoundFact], list[RelevantEntity]]:
    named = _named(transaction, query) if query.uses("mentions") else []
    seeds = [(no, each.score) for no, each in passages.items() if each.score > 0 and query.uses("facts")]
    rows = transaction.rows(
        "select (fact).*, relevance, subject_name, subject_type, object_name, object_type from"
        " ledger_data.search_facts(%s::text[], %s, %s, %s::jsonb, %s::jsonb, %s, %s::integer, %s, %s, %s)",
        *(query.terms if query.uses("keywords") else [], query.model, query.vector),
        json.dumps({each.entity_id: each.score for each in named[:SEED_ENTITIES]}),
        json.dumps({no: score / seeds[0][1] for no, score in seeds[:SEED_PASSAGES]}),
        *(query.predicate, query.depth, *query.view),
    )[: query.limit]
    cited = citations.of_claims(transaction, [claim_id for row in rows for claim_id in row["claim_ids"]])
    facts = [
        FoundFact.from_row(row, evidence=[cited[each] for each in row["claim_ids"] if each in cited]) for row in rows
    ]

    entities = {each.entity_id: replace(each, score=NAME_SHARE * each.score) for each in named}
    for row, fact in zip(rows, facts, strict=True):
        for end in ("subject", "object"):
            if (entity_id := row[f"{end}_id"]) is not None:
                entity = entities.get(entity_id) or RelevantEntity(
                    entity_id, row[f"{end}_name"], row[f"{end}_type"], 0, []
                )
                entities[entity_id] = replace(
                    entity,
                    score=round(entity.score + (0 if entity.evidence else (1 - NAME_SHARE) * fact.relevance), 6),
                    evidence=list(dict.fromkeys(entity.evidence + fact.evidence)),
                )
    return facts, sorted(entities.values(), key=_order)[: query.limit]


def _named(transaction: Transaction, query: Query) -> list[RelevantEntity]:
    """The name index finds the candidates. Each scores by how much of its name the query holds."""
    parts = query.start.replace("?", " ").split()
    wanted = {key for start in range(len(parts)) for size in (1, 2, 3) for key in _keys(parts[start : start + size])}
    rows = transaction.rows(
        "select * from ledger_data.search_names(%s::bigint[], %s::integer, %s, %s, %s)",
        *(sorted(wanted), max(NAMES, query.limit), *query.view),
    )
    best: dict[str, RelevantEntity] = {}
    for row in sorted(rows, key=lambda row: -query.share_of(row["matched"])):
        if (share := query.share_of(row["matched"])) >= ENOUGH_OF_A_NAME:
            best.setdefault(row["entity_id"], RelevantEntity.from_row(row, score=round(share**2, 6), evidence=[]))
    # Among names that the query holds whole, the longest says most.
    return sorted(best.values(), key=lambda each: (-each.score, -len(each.name), each.entity_id))


def _keys(parts: list[str]) -> list[int]:
    """A name is keyed by its first words only, and text without spaces can hold more than that."""
    text = " ".join(parts)
    if not name_keys.is_unspaced(text):
        return name_keys.loose_keys(text)
    step = name_keys.MOST_WORDS
    return [key for start in range(0, len(text), step) for key in name_keys.loose_keys(text[start : start + step + 1])]


def _order(entity: RelevantEntity) -> tuple[float, str]:
    return -entity.score, entity.entity_id
