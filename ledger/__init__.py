"""claim-ledger: a provenance store on PostgreSQL."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ledger.asynchronous import AsyncLedger, AsyncRepository
    from ledger.audit.merkle import Checkpoint, Proof
    from ledger.client import Ledger
    from ledger.errors import (
        Busy,
        EmbeddedServerError,
        InvalidInput,
        LedgerError,
        NotFound,
        NotNow,
        NotSettled,
        OutOfCredit,
        PermissionDenied,
        Postponed,
        RateLimited,
        Refused,
        SchemaMismatch,
        TimedOut,
        Unavailable,
        UnusableReply,
    )
    from ledger.facts.paging import Page
    from ledger.records.caller import ALL_SCOPES
    from ledger.records.inputs import Claim, Document, Entity, Event, EventClaim, Span
    from ledger.records.results import Fact, Outcome
    from ledger.records.vocabulary import Predicate, Vocabulary
    from ledger.repository import Repository

__all__ = [
    "ALL_SCOPES",
    "AsyncLedger",
    "AsyncRepository",
    "Busy",
    "Checkpoint",
    "Claim",
    "Document",
    "EmbeddedServerError",
    "Entity",
    "Event",
    "EventClaim",
    "Fact",
    "InvalidInput",
    "Ledger",
    "LedgerError",
    "NotFound",
    "NotNow",
    "NotSettled",
    "OutOfCredit",
    "Outcome",
    "Page",
    "PermissionDenied",
    "Postponed",
    "Predicate",
    "Proof",
    "RateLimited",
    "Refused",
    "Repository",
    "SchemaMismatch",
    "Span",
    "TimedOut",
    "Unavailable",
    "UnusableReply",
    "Vocabulary",
]

# Lightest first. A name is imported on first use, since SQLAlchemy, psycopg and pydantic take half a second together.
_MODULES = (
    *("errors", "records.results", "records.caller", "records.inputs", "records.vocabulary"),
    *("audit.merkle", "facts.paging", "client", "asynchronous"),
)

if not TYPE_CHECKING:

    def __getattr__(name):
        for module in _MODULES if name in __all__ else ():
            if name in (found := vars(import_module(f"ledger.{module}"))):
                return found[name]
        raise AttributeError(f"module 'ledger' has no attribute {name!r}")

    def __dir__():
        return sorted({*globals(), *__all__})
