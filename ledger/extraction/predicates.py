"""The predicates in use and their cardinality, and reading again when the vocabulary has changed."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from ledger.db.database import Transaction
from ledger.db.session import Session
from ledger.errors import InvalidInput, NotFound
from ledger.extraction.extractor import version_ending, vocabulary_in_force
from ledger.records.caller import DEFAULT
from ledger.records.results import FromRow, Outcome
from ledger.records.vocabulary import Cardinality, Predicate, Vocabulary
from ledger.writing import files, vocabularies
from ledger.writing.call import WriteCall


@dataclass(frozen=True)
class PredicateInUse(FromRow):
    predicate: str
    cardinality: Cardinality
    set_by: Literal["vocabulary", "extractor", "default"]
    coined_cardinality: Cardinality | None
    coined_by: str | None
    known_at: datetime | None
    claims: int


def listed(session: Session) -> list[PredicateInUse]:
    rows = session.rows('select * from ledger.predicates order by predicate collate "C", known_at')
    return [PredicateInUse.from_row(row) for row in rows]


def set_cardinality(session: Session, predicate: str, cardinality: Cardinality, publish: bool) -> Outcome:
    """Adds the rule to the vocabulary, and leaves the predicate's other rules as they are."""
    with session.transaction() as transaction:
        declared = vocabulary_in_force(transaction).predicates.get(predicate)
        if declared is None:
            _require_publishable(transaction, predicate, publish)
    rules = (declared or Predicate()).model_copy(update={"cardinality": cardinality})
    given = Vocabulary(version=files.fitted_id(f"{predicate}={cardinality}"), predicates={predicate: rules})
    return vocabularies.set_vocabulary(WriteCall(session), given, "add")


def reread(session: Session, document_ids: Sequence[str] | None, dry_run: bool) -> int:
    def queue(transaction: Transaction) -> int:
        ending = version_ending(vocabulary_in_force(transaction))
        return int(transaction.value("select ledger_data.reread(%s, %s::text[], %s)", ending, document_ids, dry_run))

    return session.write(queue)


def _require_publishable(transaction: Transaction, predicate: str, publish: bool) -> None:
    """A vocabulary has no scopes, and a name that a model coined may tell what a restricted document is about."""
    is_common = transaction.value(
        "select bool_or(policy_scope = array[%s]) from ledger.claims where predicate = %s", DEFAULT, predicate
    )
    if is_common is None:
        raise NotFound(f"No claim within your scopes has the predicate {predicate!r}. See `ledger predicates`.")
    if not (is_common or publish):
        raise InvalidInput(
            f"{predicate} is used only outside the scope {DEFAULT}. This would put its name in the vocabulary, which "
            "the whole tenant and its models can read. To do so, add --publish (in Python, publish=True)."
        )
