"""The sets of scopes that a caller's visible records have."""

from ledger.db.session import Session

IN_USE = " union ".join(
    f"select scopes from ledger_data.{table} "
    "where tenant_id = (select ledger.tenant()) and scopes <@ (select ledger.scopes())"
    for table in ("documents", "claims", "entities")
)


def sets_in_use(session: Session) -> list[list[str]]:
    with session.transaction() as transaction:
        return sorted(transaction.column(IN_USE))
