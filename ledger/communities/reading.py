"""Reading the communities, statistics and summaries of the caller's audience."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from ledger.communities import hierarchy, relevance
from ledger.communities.results import Community, GraphStatistics, Summary, SummaryFinding
from ledger.db.session import Session
from ledger.facts import citations
from ledger.records import fields


def communities(session: Session, level: int | None) -> list[Community]:
    level = fields.optional(fields.Count, "level", level)
    with session.transaction() as transaction:
        rows = transaction.rows(
            "select * from ledger_data.live_communities() where level = coalesce(%s, level)"
            " order by level, rank desc, size desc, community_id",
            level,
        )
    return [Community.from_row(row) for row in rows]


def statistics(session: Session) -> GraphStatistics:
    with session.transaction() as transaction:
        sizes = transaction.run("select level, array_agg(size) from ledger.communities group by 1 order by 1").all()
        edges = transaction.run("select subject_id, object_id from ledger.facts_at() where object_id is not null").all()
    near: dict[str, list[str]] = defaultdict(list)
    for subject, object_id in edges:
        near[subject].append(object_id)
        near[object_id].append(subject)
    return GraphStatistics(
        entities=len(near),
        relations=len(edges),
        components=_histogram(map(len, hierarchy.components(near, near.__getitem__))),
        degrees=_histogram(map(len, near.values())),
        community_sizes={level: _histogram(each) for level, each in sizes},
    )


def summaries(session: Session, level: int, query: str | None, limit: int | None) -> list[Summary]:
    level = fields.checked(fields.Count, "level", level)
    query = fields.optional(fields.Words, "query", query)
    limit = fields.optional(fields.Count, "limit", limit)
    with session.transaction() as transaction:
        rows = transaction.rows(
            "select * from ledger_data.live_summaries(%s::integer) order by rank desc, community_id", level
        )
        if query:
            texts = [
                " ".join(
                    [row["title"], "" if row["is_extract"] else row["text"], *(f["text"] for f in row["findings"])]
                )
                for row in rows
            ]
            scored = zip(relevance.scores(transaction, query, texts), rows, strict=True)
            rows = [row for _, row in sorted(scored, key=lambda pair: -pair[0])]
        rows = rows[:limit]
        claim_ids = {claim for row in rows for finding in row["findings"] for claim in finding["claim_ids"]}
        cited = citations.of_claims(transaction, claim_ids)
    return [
        Summary.from_row(
            row,
            findings=[
                SummaryFinding(each["text"], [cited[id] for id in each["claim_ids"]]) for each in row["findings"]
            ],
        )
        for row in rows
        # An erasure may have committed between the two queries.
        if all(id in cited for each in row["findings"] for id in each["claim_ids"])
    ]


def _histogram(numbers: Iterable[int]) -> dict[int, int]:
    return dict(sorted(Counter(numbers).items()))
