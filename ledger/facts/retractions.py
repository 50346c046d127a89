"""The retractions in force, and what another would do."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from ledger.db.session import Session
from ledger.facts import paging, reading
from ledger.facts.paging import Page, PageSize
from ledger.records import fields
from ledger.records.results import FactChange, FromRow, RecordedClaim

TargetKind = Literal["claim", "document", "source", "extractor"]
ClaimCount = Annotated[int, Field(ge=1, le=10_000)]
STANDING = "select * from ledger_data.retractions_after(%s, %s, %s, %s)"
# First the row that says how much was judged, and then the changes that a reader would notice most.
CHANGES = """
    select *, count(*) over (partition by change) as total from (
        select *, row_number() over (
            partition by change order by subject_id collate "C", predicate collate "C", fact_id
        ) as place
        from (
            select claims, claims_judged, is_whole, (changed).* from ledger_data.retraction_changes(%s, %s, null, %s)
        ) changes
    ) numbered
"""
FIRST_CHANGES = f"""
    select * from ({CHANGES}) counted where place <= %s
    order by array_position('{{removed,replaced,added,evidence}}', change) nulls first, place
"""


@dataclass(frozen=True)
class RecordedRetraction(FromRow):
    kind: TargetKind
    target: str
    reason: str
    actor: str | None
    recorded_at: datetime


@dataclass(frozen=True)
class RetractionPreview:
    """`counts` has how many facts would change in each way, and `changes` the first of each, with their `names`.

    The target has so many `claims`. Unless it `is_whole`, only the facts of `claims_judged` of them were worked out, so
    each count is a lower bound.

    `standing` is the target's own retraction, if one is in force. `claim` is the target, if that is a claim.
    """

    counts: dict[str, int]
    changes: list[FactChange]
    names: dict[str, str]
    standing: RecordedRetraction | None
    claim: RecordedClaim | None
    claims: int
    claims_judged: int
    is_whole: bool


def listed(session: Session, kind: TargetKind, after: str | None, limit: int) -> Page[RecordedRetraction]:
    kind, limit = fields.checked(TargetKind, "kind", kind), fields.checked(PageSize, "limit", limit)
    rows = session.rows(STANDING, kind, None, *paging.key_after(after, 1), limit + 1)
    return paging.page_of([RecordedRetraction.from_row(row) for row in rows], limit, lambda each: (each.target,))


def preview(session: Session, kind: str, target: str, limit: int, judge_to: int | None) -> RetractionPreview:
    limit = fields.checked(PageSize, "limit", limit)
    judge_to = fields.optional(ClaimCount, "judge_to", judge_to)
    with session.snapshot() as transaction:
        extent, *rows = transaction.rows(FIRST_CHANGES, kind, target, judge_to, limit)
        standing = [RecordedRetraction.from_row(row) for row in transaction.rows(STANDING, kind, target, "", 1)]
        own = transaction.rows("select * from ledger.claims where claim_id = %s", target) if kind == "claim" else []
    changes, claims = [FactChange.from_row(row) for row in rows], [RecordedClaim.from_row(row) for row in own]
    ids = {id for each in changes for id in (each.subject_id, each.old_object_id, each.new_object_id) if id}
    ids |= {id for each in claims for id in (each.subject_id, each.object_id) if id}
    counts = {row["change"]: row["total"] for row in rows}
    names = reading.names(session, sorted(ids))
    judged = extent["claims"], extent["claims_judged"], extent["is_whole"]
    return RetractionPreview(counts, changes, names, next(iter(standing), None), next(iter(claims), None), *judged)
