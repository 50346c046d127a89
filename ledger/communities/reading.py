"""Reading the communities, statistics and summaries of the caller's scopes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from ledger.communities import hierarchy, relevance, unstored
from ledger.communities.results import Community, GraphStatistics, Summary, SummaryFinding
from ledger.db.database import Row
from ledger.db.session import Session
from ledger.errors import NotFound
from ledger.facts import citations
from ledger.records import fields


def communities(session: Session, level: int | None) -> list[Community]:
    level = fields.optional(fields.Count, "level", level)
    try:
        with session.transaction() as transaction:
            found = [
                Community.from_row(row) for row in transaction.rows("select * from ledger_data.live_communities()")
            ]
    except NotFound:  # These scopes have no audience.
        found = unstored.communities(session)
    wanted = [each for each in found if level in (None, each.level)]
    return sorted(wanted, key=lambda each: (each.level, -each.rank, -each.size, each.entity_ids[0]))


def statistics(session: Session) -> GraphStatistics:
    sizes = defaultdict(list)
    for community in communities(session, None):
        sizes[community.level].append(community.size)
    with session.transaction() as transaction:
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
        community_sizes={level: _histogram(each) for level, each in sizes.items()},
    )


def summaries(session: Session, level: int, query: str | None, limit: int | None) -> list[Summary]:
    level = fields.checked(fields.Count, "level", level)
    query = fields.optional(fields.Words, "query", query)
    limit = fields.optional(fields.Count, "limit", limit)
    rows: Sequence[Row]
    try:
        with session.transaction() as transaction:
            rows = transaction.rows("select * from ledger_data.live_summaries(%s::integer)", level)
    except NotFound:  # These scopes have no audience.
        rows = unstored.summaries(session, level)
    # Not by id, which depends on whether they have one.
    rows = sorted(rows, key=lambda row: (-row["rank"], row["title"], row["findings"][0]["claim_ids"]))
    with session.transaction() as transaction:
        if query:
            texts = [
                " ".join(
                    [row["title"], "" if row["is_extract"] else row["text"], *(f["text"] for f in row["findings"])]
                )
                for row in rows
            ]
            scored = zip(relevance.scores(query, texts), rows, strict=True)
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
