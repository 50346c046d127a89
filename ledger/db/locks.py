"""A lock for work that takes several transactions."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from ledger.db.database import Database
from ledger.db.session import Session

LOCK = "select pg_advisory_xact_lock(hashtextextended(%s::text[]::text, 0))"


@contextmanager
def holding(session: Session, name: str) -> Iterator[None]:
    """Waits until nobody else in the tenant holds this name. A caller's transaction keeps it until that ends."""
    key = [session.caller.tenant, name]
    if session.is_joined:
        with session.transaction() as transaction:
            transaction.run(LOCK, key)
        yield
        return
    # An open transaction holds it, since a pooler keeps nothing else. That has a connection of its own, or holders
    # could fill the pool and leave none for their work.
    with closing(Database(session.database.url)) as beside, beside.transaction() as transaction:
        transaction.run("set local idle_in_transaction_session_timeout = 0")
        transaction.run(LOCK, key)
        yield
