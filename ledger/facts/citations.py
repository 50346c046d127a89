"""From claims to the characters that they cite."""

from collections.abc import Iterable

from ledger.db.database import Transaction
from ledger.records.results import Citation


def of_claims(transaction: Transaction, claim_ids: Iterable[str]) -> dict[str, Citation]:
    """By claim id. A claim that the caller may not see is left out."""
    rows = transaction.rows("select * from ledger_data.citations(%s::text[])", sorted(set(claim_ids)))
    return {row["claim_id"]: Citation.from_row(row) for row in rows}
