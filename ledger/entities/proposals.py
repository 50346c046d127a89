"""The proposals that a reviewer sees."""

from dataclasses import dataclass
from typing import Literal

from ledger.db.database import Row
from ledger.db.session import Session
from ledger.records import fields
from ledger.records.results import FromRow

DecidedBy = Literal["review", "judge"]
ProposalKey = tuple[bool, float, fields.Id, fields.Id]
BEFORE_ALL: ProposalKey = (True, float("inf"), "", "")


@dataclass(frozen=True)
class MergeProposal(FromRow):
    entity_id: str
    name: str
    into_id: str
    into_name: str
    type: str | None
    basis: str
    score: float
    waits_for: DecidedBy
    reason: str


def listed(session: Session, limit: int) -> list[MergeProposal]:
    with session.transaction() as transaction:
        rows = transaction.rows(
            "select * from ledger_data.proposed_pairs_after(%s, %s, %s, %s, %s)",
            *(*BEFORE_ALL, fields.checked(fields.Count, "limit", limit)),
        )
    return [MergeProposal.from_row(row, waits_for=waits_for(row)) for row in rows]


def key_of(row: Row) -> ProposalKey:
    return row["for_review"], row["score"], row["first_id"], row["second_id"]


def waits_for(row: Row) -> DecidedBy:
    return "review" if row["for_review"] else "judge"
