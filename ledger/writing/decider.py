"""The database's functions that record a decision. `deciding` checks a caller's arguments for them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ledger.db.database import Transaction

VerdictKind = Literal["accepted", "rejected", "preferred", "outdated"]


@dataclass(frozen=True)
class Decider:
    """Records decisions in one transaction, by one actor and for one reason."""

    transaction: Transaction
    actor: str | None
    reason: str

    def give(self, verdict: VerdictKind, claim_ids: Sequence[str]) -> None:
        if verdict == "preferred":
            for claim_id in claim_ids:
                self._call("prefer", claim_id, True)
        elif verdict == "outdated":
            self._call("confirm_outdated", list(claim_ids))
        else:
            self.review(verdict, claim_ids)

    def review(self, verdict: str, claim_ids: Sequence[str], reworded_in: str | None = None) -> None:
        """`reworded_in` is the revision with the sentence that a loaded verdict is about."""
        self._call("review", list(claim_ids), verdict, last=(reworded_in,))

    def unprefer(self, claim_id: str) -> None:
        self._call("prefer", claim_id, False)

    def undo_review(self, claim_id: str) -> None:
        self._call("undo_review", claim_id)

    def merge(self, entity_id: str, into: str, policy_scope: list[str] | None = None) -> str:
        return str(self._call("merge", entity_id, into, policy_scope))

    def unmerge(self, entity_id: str) -> str:
        return str(self._call("unmerge", entity_id))

    def keep_apart(self, entity_id: str, other_id: str) -> None:
        self._call("keep_apart", entity_id, other_id)

    def undo_pair_decision(self, entity_id: str, other_id: str) -> None:
        self._call("undo_pair_decision", entity_id, other_id)

    def retract(self, kind: str, ids: Sequence[str]) -> int:
        return int(self._call("retract", kind, list(ids)))

    def reinstate(self, kind: str, ids: Sequence[str]) -> int:
        return int(self._call("reinstate", kind, list(ids)))

    def move(self, document_id: str, policy_scope: list[str] | None, source_id: str | None) -> int:
        return int(self._call("move", document_id, policy_scope, source_id))

    def erase_document(self, document_id: str) -> int:
        return int(self._call("erase_document", document_id))

    def erase_tenant(self) -> int:
        return int(self._call("erase_tenant"))

    def _call(self, function: str, *arguments: object, last: Sequence[object] = ()) -> Any:
        parameters = (*arguments, self.reason, self.actor, *last)
        marks = ", ".join(["%s"] * len(parameters))
        return self.transaction.value(f"select ledger_data.{function}({marks})", *parameters)
