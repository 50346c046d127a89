"""The proposals that a reviewer sees."""

from dataclasses import dataclass
from typing import Literal

from ledger.db.session import Session
from ledger.records import fields
from ledger.records.results import FromRow


@dataclass(frozen=True)
class MergeProposal(FromRow):
    entity_id: str
    name: str
    into_id: str
    into_name: str
    type: str | None
    basis: str
    score: float
    waits_for: Literal["review", "judge"]
    reason: str


def listed(session: Session, limit: int) -> list[MergeProposal]:
    with session.transaction() as transaction:
        rows = transaction.rows(
            "select * from ledger.merge_proposals order by waits_for desc, score desc, entity_id, into_id limit %s",
            fields.checked(fields.Count, "limit", limit),
        )
    return [MergeProposal.from_row(row) for row in rows]
