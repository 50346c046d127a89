"""What people decide: reviews, retractions, reinstatements, erasures and moves."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Annotated, NamedTuple, Self, TypeVar

from pydantic import Field

from ledger import limits
from ledger.db.session import Session
from ledger.errors import InvalidInput, NotFound
from ledger.records import fields
from ledger.records.results import FactChange
from ledger.writing.decider import Decider, VerdictKind

T = TypeVar("T")
ClaimIds = Annotated[list[fields.Id], Field(min_length=1, max_length=limits.LIST_LENGTH)]
# The reasons of the decisions that need none.
ACCEPTED, CONFIRMED, UNDONE = "accepted by a reviewer", "confirmed by a reviewer", "undone by a reviewer"
SAME, DIFFERENT = "the same entity", "not the same entity"


class Target(NamedTuple):
    kind: str
    id: str

    @classmethod
    def one_of(cls, claim: str | None, document: str | None, source: str | None, extractor: str | None) -> Self:
        given = {"claim": claim, "document": document, "source": source, "extractor": extractor}
        named = [cls(kind, fields.checked(fields.Id, kind, id)) for kind, id in given.items() if id is not None]
        if len(named) != 1:
            raise InvalidInput("Name exactly one claim, document, source or extractor.")
        return named[0]


def _decide(session: Session, reason: str, decide: Callable[[Decider], T]) -> T:
    reason = fields.checked(fields.Words, "reason", reason)
    return session.write(lambda transaction: decide(Decider(transaction, session.caller.actor, reason)))


def review(session: Session, claim_ids: str | Iterable[str], verdict: VerdictKind, reason: str) -> None:
    ids = fields.checked(ClaimIds, "claim_ids", [claim_ids] if isinstance(claim_ids, str) else claim_ids)
    _decide(session, reason, lambda decider: decider.give(verdict, ids))


def prefer(session: Session, claim_id: str, reason: str) -> None:
    review(session, fields.checked(fields.Id, "claim_id", claim_id), "preferred", reason)


def unprefer(session: Session, claim_id: str, reason: str) -> None:
    claim_id = fields.checked(fields.Id, "claim_id", claim_id)
    _decide(session, reason, lambda decider: decider.unprefer(claim_id))


def retract(session: Session, target: Target, reason: str) -> int:
    with _naming_parts(session, target):
        return _decide(session, reason, lambda decider: decider.retract(target.kind, [target.id]))


def reinstate(session: Session, target: Target, reason: str) -> int:
    return _decide(session, reason, lambda decider: decider.reinstate(target.kind, [target.id]))


def erase_document(session: Session, document_id: str, reason: str) -> int:
    target = Target("document", fields.checked(fields.Id, "document", document_id))
    with _naming_parts(session, target):
        return _decide(session, reason, lambda decider: decider.erase_document(target.id))


@contextmanager
def _naming_parts(session: Session, target: Target) -> Iterator[None]:
    """A file of rows or messages is stored as many documents. "There is none" must not suggest that it is not held."""
    try:
        yield
    except NotFound as error:
        # On Citus, a transaction that has written can read no view.
        if target.kind != "document" or (session.is_joined and session.database.is_distributed):
            raise
        with session.transaction() as transaction:
            count, first = transaction.run(
                "select count(*), min(document_id) from ledger.documents where starts_with(document_id, %s)",
                f"{target.id}#",
            ).one()
        if not count:
            raise
        raise NotFound(
            f"{error} That file is stored as {count:,} document(s), such as {first!r}. Name each: see ledger.documents."
        ) from None


def move(session: Session, document_id: str, policy_scope: list[str] | None, source_id: str | None, reason: str) -> int:
    document_id = fields.checked(fields.Id, "document", document_id)
    policy_scope = fields.optional(fields.Scopes, "policy_scope", policy_scope)
    source_id = fields.optional(fields.Id, "source_id", source_id)
    if policy_scope is None and source_id is None:
        raise InvalidInput("Give the document's new policy_scope, its new source_id, or both.")
    return _decide(session, reason, lambda decider: decider.move(document_id, policy_scope, source_id))


def erase_tenant(session: Session, reason: str) -> int:
    return _decide(session, reason, Decider.erase_tenant)


def merge(session: Session, entity_id: str, into: str, reason: str, policy_scope: list[str] | None) -> str:
    ids = fields.checked(fields.Id, "entity_id", entity_id), fields.checked(fields.Id, "into", into)
    policy_scope = fields.optional(fields.Scopes, "policy_scope", policy_scope)
    return _decide(session, reason, lambda decider: decider.merge(*ids, policy_scope))


def unmerge(session: Session, entity_id: str, reason: str) -> str:
    entity_id = fields.checked(fields.Id, "entity_id", entity_id)
    return _decide(session, reason, lambda decider: decider.unmerge(entity_id))


def keep_apart(session: Session, entity_id: str, other_id: str, reason: str) -> None:
    ids = fields.checked(fields.Id, "entity_id", entity_id), fields.checked(fields.Id, "other_id", other_id)
    _decide(session, reason, lambda decider: decider.keep_apart(*ids))


def impact(session: Session, target: Target) -> list[FactChange]:
    with session.transaction() as transaction:
        rows = transaction.rows(
            'select * from ledger.impact(%s, %s) order by subject_id collate "C", predicate collate "C", fact_id',
            *target,
        )
    return [FactChange.from_row(row) for row in rows]
