"""Erasing all of a source or a scope."""

from typing import Any, Literal

from ledger.db.session import Session
from ledger.errors import NotFound
from ledger.progress import Progress
from ledger.records import fields

# Each batch holds up the tenant's workers and reviewers until it commits.
DOCUMENTS_AT_ONCE = 500


def erase_all(
    session: Session, kind: Literal["source", "scope"], target: str, reason: str, progress: Progress | None
) -> int:
    """A batch at a time, so one that is stopped is finished by calling it again."""
    target = fields.checked(fields.Id, kind, target)
    audit = (fields.checked(fields.Words, "reason", reason), session.caller.actor)

    def erase(call: str, *arguments: object) -> Any:
        return session.write(lambda transaction: transaction.value(f"select ledger_data.{call}", *arguments, *audit))

    with session.transaction() as transaction:
        ids = transaction.value("select ledger_data.documents_to_erase(%s, %s)", kind, target)
    count = 0
    # The last batch is left to the closing call, which also takes what has been written meanwhile.
    for end in range(DOCUMENTS_AT_ONCE, len(ids), DOCUMENTS_AT_ONCE):
        count += erase("erase_documents(%s::text[], %s, %s)", ids[end - DOCUMENTS_AT_ONCE : end]) or 0
        if progress:
            progress.update(f"{end:,} of {len(ids):,} documents erased")
    rest = erase("erase_all(%s, %s, %s, %s)", kind, target)
    if rest is None and not ids:
        raise NotFound(f"There is no {kind} {target!r} in tenant {session.caller.tenant} within your scopes.")
    return count + int(rest or 0)
