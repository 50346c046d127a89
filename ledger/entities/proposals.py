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
PAGE = 500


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
    limit = fields.checked(fields.Count, "limit", limit)
    # After merges, one pair may be proposed under several ids, and so be on several pages.
    found: dict[frozenset[str], MergeProposal] = {}
    key = BEFORE_ALL
    with session.snapshot() as transaction:
        while wanted := min(limit - len(found), PAGE):
            rows = transaction.rows("select * from ledger_data.proposed_pairs_after(%s, %s, %s, %s, %s)", *key, wanted)
            for row in rows:
                proposal = MergeProposal.from_row(row, waits_for=waits_for(row))
                found.setdefault(frozenset((proposal.entity_id, proposal.into_id)), proposal)
            if len(rows) < wanted:
                break
            key = key_of(rows[-1])
    return list(found.values())


def key_of(row: Row) -> ProposalKey:
    return row["for_review"], row["score"], row["first_id"], row["second_id"]


def waits_for(row: Row) -> DecidedBy:
    return "review" if row["for_review"] else "judge"
