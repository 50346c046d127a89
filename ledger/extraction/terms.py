"""The predicates and types already in use, which a model is shown so that it does not coin others for the same thing.

They are no part of an extractor's version: they change with every document.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from ledger.db.database import Row
from ledger.db.session import Session
from ledger.extraction.prompt import LITERAL_TYPES
from ledger.records.vocabulary import Vocabulary

PREDICATES = "Predicates already in use. Where one fits, use it, in the same direction:"
TYPES = "Entity types already in use, to be used where they fit:"


@dataclass(frozen=True)
class TermsInUse:
    predicates: Sequence[str] = ()
    text: str = ""  # to stand before the passage
    document_ids: Sequence[str] = ()  # where they were read, so that an erasure takes the request's digest too


def in_use(session: Session | None, chunk_no: int | None, vocabulary: Vocabulary) -> TermsInUse:
    """Only what the vocabulary leaves to the model."""
    if session is None or chunk_no is None or not vocabulary.open:
        return TermsInUse()
    with session.transaction() as transaction:
        rows = transaction.rows("select * from ledger_data.terms_in_use(%s::bigint)", chunk_no)
    if not rows:
        return TermsInUse()
    lines = [PREDICATES, *map(_describe, rows)]
    types = {row[end] for row in rows for end in ("subject_type", "object_type")} - {None, *LITERAL_TYPES}
    if types and not vocabulary.entity_types:
        lines.append(f"{TYPES} {', '.join(sorted(types))}")
    return TermsInUse(
        [row["predicate"] for row in rows],
        "".join(" ".join(line.split()) + "\n" for line in lines),
        sorted({each for row in rows for each in row["document_ids"]}),
    )


def _describe(row: Row) -> str:
    ends = f"from {row['subject_type'] or 'anything'} to {row['object_type'] or 'anything'}"
    return f"- {row['predicate']} ({ends}{', one value at a time' if row['is_single'] else ''})"
