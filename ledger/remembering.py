"""Storing a note together with the facts and names that it states, all or nothing."""

import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from pydantic import Field

from ledger import limits
from ledger.db.database import Row, Transaction
from ledger.db.session import Session
from ledger.errors import InvalidInput, Unavailable
from ledger.extraction.change import without_refuted_words
from ledger.facts import paging, reading
from ledger.jobs import waiting
from ledger.plans.intents import TimeParameter
from ledger.records import fields
from ledger.records.fields import Record
from ledger.records.inputs import Claim, Document, Entity, Span, Stance
from ledger.records.results import Fact, Outcome, RecordedClaim
from ledger.records.vocabulary import Cardinality
from ledger.writing import claims, definitions, documents
from ledger.writing.call import WriteCall, raise_if_refused

EXTRACTOR = "agent"
OTHER_VALUES = 5
ONE_OR_MANY = (
    "Always give it. one: a subject has one value at a time, as with an employer or a home, so a new value ends the "
    "old. many: values hold side by side. The first word on a predicate stands."
)


class NotedFact(Record):
    subject_id: fields.Id = Field(description="Such as person:ann. Use the id from find_entity if there is one.")
    predicate: fields.Id = Field(description="Such as WORKS_AT. Use the spelling that other facts have.")
    cardinality: Cardinality | None = Field(default=None, description=ONE_OR_MANY)
    object_id: fields.Id | None = Field(default=None, description="Another entity. Give this or value.")
    value: fields.Scalar | None = Field(default=None, description="Text, a number, true or false.")
    unit: fields.Id | None = None
    quote: fields.Words | None = Field(default=None, description="The exact words that say so. Default: all the text.")
    valid_from: TimeParameter = Field(default=None, description="An ISO date, only if the text gives one.")
    valid_to: TimeParameter = Field(default=None, description="An ISO date, only if the text gives one.")
    stance: Stance | None = Field(default=None, description="denied says that it is not so, or no longer.")


class NotedEntity(Record):
    entity_id: fields.Id
    name: fields.Words
    type: fields.Id | None = None


class NoteToRemember(Record):
    text: fields.Words = Field(
        description="What to remember, in whole sentences that name who and what they are about."
    )
    facts: list[NotedFact] = Field(default=[], max_length=limits.PLAN_ROWS, description="What the text states.")
    entities: list[NotedEntity] = Field(
        default=[],
        max_length=limits.PLAN_ROWS,
        description="The names of new ids. find_entity finds only those that have one.",
    )


@dataclass(frozen=True)
class Remembered:
    """`claim_ids` has one for each fact. `unnamed` has the ids in those facts that have no name.

    `is_ready` says that the workers have dealt with the note, so that it can be found. Only then does
    `also_holding` list other values that hold beside those stated, and `not_accepted` the claims that do not count,
    with their reasons. `is_extracted` says that a model will read it.
    """

    document_id: str
    claim_ids: list[str]
    unnamed: list[str]
    is_extracted: bool
    is_ready: bool
    also_holding: list[Fact] = field(default_factory=list)
    not_accepted: list[RecordedClaim] = field(default_factory=list)


def remember(
    session: Session,
    note: NoteToRemember,
    source_id: str | None,
    policy_scope: list[str] | None,
    route: str | None,
    timeout: float,
    embedding_model: str,
) -> Remembered:
    timeout = fields.checked(fields.Seconds, "timeout", timeout)
    if source_id is None and session.caller.actor is None:
        raise InvalidInput("it is required, unless the repository has an actor", "source_id")
    # Saying something again is a later word, so the same text is a new note.
    document = Document(
        document_id=f"note:{secrets.token_hex(6)}",
        text=note.text,
        source_id=session.caller.actor if source_id is None else source_id,
        policy_scope=policy_scope,
    )
    rows = without_refuted_words([_as_row(place, each, document) for place, each in enumerate(note.facts)])
    entities = [Entity(**dict(each), source_document_id=document.document_id) for each in note.entities]
    # Before the write, since on Citus a caller's transaction cannot read names once it has written.
    unnamed = _unnamed(session, note)

    def write(transaction: Transaction) -> list[str]:
        call = WriteCall(Session(session.database, session.caller, transaction.connection))
        raise_if_refused(*documents.add(call, [(0, document)], route))
        _stored_ids("entities", definitions.add_entities(call, enumerate(entities)))
        return _stored_ids("facts", claims.write(call, transaction, rows))

    stored = Remembered(document.document_id, session.write(write), unnamed, route is not None, is_ready=False)
    if session.is_joined:
        return stored
    try:
        waiting.wait(session, "search", embedding_model, timeout)
        others = _other_values(session, note.facts, stored.claim_ids)
        return replace(stored, is_ready=True, also_holding=others, not_accepted=_not_accepted(session, stored))
    except Unavailable:  # The workers are behind. The note is stored by now, so that must not look like a failure.
        return stored


def _as_row(place: int, fact: NotedFact, note: Document) -> Row:
    said = {name: value for name, value in fact if name != "cardinality"}
    span = None if fact.quote else Span(start=0, end=len(note.text))
    try:
        claim = Claim(**said, source_span=span, source_document_id=note.document_id, extractor_version=EXTRACTOR)
    except InvalidInput as error:
        raise _refusal("facts", place, error.field, error.reason) from None
    return claims.as_row(place, claim) | {"coined_cardinality": fact.cardinality}


def _stored_ids(kind: str, outcomes: Iterable[Outcome]) -> list[str]:
    in_order = sorted(outcomes, key=lambda each: each.line)
    for each in in_order:
        if each.status == "refused":
            raise _refusal(kind, each.line, each.field, each.reason)
    return [str(each.id) for each in in_order]


def _refusal(kind: str, place: int, name: str | None, reason: str | None) -> InvalidInput:
    return InvalidInput(f"{reason}. Nothing was stored.", ".".join(filter(None, [kind, str(place), name])))


def _unnamed(session: Session, note: NoteToRemember) -> list[str]:
    """A name made up from the id could replace one that is hidden from the caller, so the caller is told instead."""
    ids = {id for each in note.facts for id in (each.subject_id, each.object_id) if id}
    ids -= {each.entity_id for each in note.entities}
    names = reading.names(session, ids)
    return sorted(id for id in ids if names.get(id, id) == id)


def _other_values(session: Session, facts: Sequence[NotedFact], claim_ids: list[str]) -> list[Fact]:
    stated = dict.fromkeys((each.subject_id, each.predicate) for each in facts if each.stance != "denied")
    now, own = reading.View.checked(None, None, 0), set(claim_ids)
    pages = (paging.facts(session, *each, now, None, OTHER_VALUES + len(own)) for each in stated)
    return list(islice((fact for page in pages for fact in page.items if own.isdisjoint(fact.claim_ids)), OTHER_VALUES))


def _not_accepted(session: Session, stored: Remembered) -> list[RecordedClaim]:
    if not stored.claim_ids:
        return []
    page = paging.claims(session, None, None, None, stored.claim_ids, None, len(stored.claim_ids))
    return [each for each in page.items if each.state != "accepted"]
