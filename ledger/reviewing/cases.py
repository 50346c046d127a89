"""The review queue with all that a person needs in order to decide: one case for each contest, claim or pair."""

from dataclasses import dataclass, replace
from datetime import datetime
from itertools import groupby
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter

from ledger import limits
from ledger.db.database import Row
from ledger.db.session import Session
from ledger.entities import proposals
from ledger.errors import InvalidInput
from ledger.facts import paging, review_queue
from ledger.facts.paging import Page
from ledger.facts.review_queue import Filter
from ledger.records import fields
from ledger.records.results import FromRow, Value, WaitsFor
from ledger.report import excerpts

CaseKind = Literal["contests", "candidates"]
CasePageSize = Annotated[int, Field(ge=1, le=limits.CASES_ON_A_PAGE)]
QUOTES = 5  # of a side, or of an entity
MARGIN = 300  # how far from a quote its sentence may start or end
MOST_CLAIMS = 1000  # A page ends with the case that brings its facts to this many.
PAIR_KEY: TypeAdapter[proposals.ProposalKey] = TypeAdapter(proposals.ProposalKey)


@dataclass(frozen=True)
class QuotedClaim(FromRow):
    """`before` and `after` are the rest of the quote's sentence. The stance `implied` is an end's denial."""

    claim_id: str
    before: str
    quote: str
    after: str
    document_id: str
    revision: str
    span_start: int
    span_end: int
    title: str | None
    source_id: str
    weight: float
    confidence: float
    stance: str
    valid_from: datetime | None
    from_precision: str | None
    valid_to: datetime | None
    to_precision: str | None
    observed_at: datetime
    observed_is_stated: bool
    qualifiers: dict[str, Any] | None


@dataclass(frozen=True)
class CaseSide(FromRow):
    """A value, or its denial. `claim_ids` are all its live claims, and `quotes` the foremost."""

    object_id: str | None
    object_name: str | None
    value: Value | None
    unit: str | None
    is_denial: bool
    status: str
    evidence: float | None
    belief: float | None
    reason: str | None
    claim_ids: list[str]
    quotes: list[QuotedClaim]


@dataclass(frozen=True)
class Case(FromRow):
    """`sides` are those that count now, the leader first. Unless it is a contest, `claimed` is the claim that waits."""

    waits_for: WaitsFor
    fact_id: str
    subject_id: str
    subject_name: str
    predicate: str
    sides: list[CaseSide]
    claimed: CaseSide | None
    new_sentence: str | None
    seen: str


@dataclass(frozen=True)
class EntityMention(FromRow):
    subject_name: str
    predicate: str
    is_denial: bool
    object_text: str
    quote: QuotedClaim


@dataclass(frozen=True)
class ShownEntity(FromRow):
    entity_id: str
    name: str
    type: str | None
    description: str | None
    identifiers: dict[str, Any]
    document_id: str | None
    other_names: list[str]
    mentions: list[EntityMention]


@dataclass(frozen=True)
class MergeCase:
    """A proposal to merge `entity` into `into`."""

    entity: ShownEntity
    into: ShownEntity
    score: float
    reason: str
    waits_for: proposals.DecidedBy
    seen: str


def page(session: Session, kind: CaseKind, asked: Filter, after: str | None, limit: int) -> Page[Case]:
    is_contests = fields.checked(CaseKind, "kind", kind) == "contests"
    limit = fields.checked(CasePageSize, "limit", limit)
    if asked.waits_for is not None and (asked.waits_for == "contest") != is_contests:
        raise InvalidInput(f"no {kind} wait for {asked.waits_for}", "waits_for")
    waits_for = review_queue.WHOLE_CONTEST if is_contests else asked.waits_for or review_queue.NO_CONTEST
    key = review_queue.key_in(after)
    # One snapshot, or a case's `seen` could cover a decision that has taken it off the queue.
    with session.snapshot() as transaction:
        rows = review_queue.rows_in(transaction, asked._replace(waits_for=waits_for), limit + 1, key)
        if not rows:
            return Page([], None)
        sides = transaction.rows(
            "select * from ledger_data.case_sides(%s, %s::text[], %s, %s, %s)",
            *(rows[0]["judged_at"], [row["claim_id"] for row in rows[:limit]], QUOTES, MARGIN, MOST_CLAIMS),
        )
    by_claim = {claim_id: list(of_claim) for claim_id, of_claim in groupby(sides, lambda row: row["claim_id"])}
    reached = max((n for n, row in enumerate(rows, start=1) if row["claim_id"] in by_claim), default=limit)
    found = paging.page_of(rows, reached, review_queue.key_of)
    return Page(
        [_case(row, by_claim[row["claim_id"]]) for row in found.items if row["claim_id"] in by_claim], found.next
    )


def _case(row: Row, rows: list[Row]) -> Case:
    sides = [CaseSide.from_row(each, quotes=[_quoted(claim) for claim in each["quotes"]]) for each in rows]
    claimed = None
    if row["waits_for"] != "contest":
        claimed = next(
            replace(
                side,
                status="outdated" if row["waits_for"] == "wording" else "candidate",
                evidence=None,
                belief=None,
                reason=row["reason"],
                claim_ids=[row["claim_id"]],
                quotes=[_quoted(each["own"])],
            )
            for side, each in zip(sides, rows, strict=True)
            if each["own"]
        )
    counting = [each for each in sides if each.evidence is not None]
    return Case.from_row(
        rows[0], waits_for=row["waits_for"], sides=counting, claimed=claimed, new_sentence=row["new_sentence"]
    )


def _quoted(claim: Row) -> QuotedClaim:
    start, end = claim["span_start"], claim["shown_end"]
    [(first, text)] = excerpts.around(
        [(start, end)], [(max(start - MARGIN, 0), claim["text"])], claim["length"], MARGIN
    )
    times = {
        name: claim[name] and datetime.fromisoformat(claim[name]) for name in ("valid_from", "valid_to", "observed_at")
    }
    return QuotedClaim.from_row(
        claim,
        before=text[: start - first],
        quote=text[start - first : end - first],
        after=text[end - first :].rstrip() if end == claim["span_end"] else "…",
        weight=float(claim["weight"]),
        confidence=float(claim["confidence"]),
        **times,
    )


def merges(session: Session, after: str | None, limit: int) -> Page[MergeCase]:
    limit = fields.checked(CasePageSize, "limit", limit)
    key = proposals.BEFORE_ALL if after is None else paging.decoded(after, PAIR_KEY.validate_python)
    with session.snapshot() as transaction:
        rows = transaction.rows(
            "select * from ledger_data.merge_cases_after(%s, %s, %s, %s, %s, %s, %s)", *key, limit + 1, QUOTES, MARGIN
        )
    found = paging.page_of(rows, limit, proposals.key_of)
    return Page([_merge_case(row) for row in found.items], found.next)


def _merge_case(row: Row) -> MergeCase:
    entity, into = (
        ShownEntity.from_row(
            each, mentions=[EntityMention.from_row(one, quote=_quoted(one["quote"])) for one in each["mentions"]]
        )
        for each in (row["entity"], row["into_entity"])
    )
    return MergeCase(entity, into, row["score"], row["reason"], proposals.waits_for(row), row["seen"])
