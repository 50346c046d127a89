"""Putting a vocabulary in force: in place of the present one, or added to it."""

from typing import Any, Literal

from ledger.db.database import Transaction
from ledger.db.session import Session
from ledger.errors import InvalidInput
from ledger.records.results import Outcome
from ledger.records.vocabulary import EntityType, Predicate, ValueType, Vocabulary
from ledger.writing import files
from ledger.writing.call import WriteCall, refused

Mode = Literal["add", "replace"]

# What a tenant has until it is given a vocabulary.
ANYTHING = Vocabulary(version="open", open=True)


def set_vocabulary(call: WriteCall, given: Vocabulary, mode: Mode | None, comes_with_records: bool = False) -> Outcome:
    """Given alone, a vocabulary is meant for the stored claims, and may restate their rules. One that comes with
    records was written for those.
    """
    allowed = ["rejects", "drops", "restates"] if mode == "replace" else [] if comes_with_records else ["restates"]

    def write(transaction: Transaction) -> Outcome:
        vocabulary = given
        if mode == "add":
            present = Vocabulary.of(transaction.value("select ledger_data.vocabulary_to_change()") or ANYTHING)
            try:
                vocabulary = _joined(present, given)
            except InvalidInput as error:
                return refused(0, given.version, error)
            if vocabulary == present and present is not ANYTHING:
                return Outcome(0, present.version, "present")
            version = files.fitted_id(f"{present.version}+{given.version}")
            vocabulary = vocabulary.model_copy(update={"version": version})
        answer = transaction.run(
            "select * from ledger_data.set_vocabulary(%s::jsonb, %s, %s, %s::text[], %s::jsonb)",
            vocabulary.model_dump_json(),
            call.caller.actor,
            call.recorded_at(transaction),
            allowed,
            given.model_dump_json() if mode == "add" else None,
        )
        return Outcome(*answer.one())

    return call.session.write(write)


def value_types(session: Session) -> dict[str, ValueType]:
    """Of the predicates and aliases that have one, in the vocabulary in force."""
    return {spelling: each.value_type for spelling, _, each in _spellings(session) if each.value_type}


def predicate_names(session: Session) -> dict[str, str]:
    """The predicate that each name and alias stands for, in the vocabulary in force."""
    return {spelling: name for spelling, name, _ in _spellings(session)}


def _spellings(session: Session) -> list[tuple[str, str, Predicate]]:
    rows = session.rows("select definition from ledger.vocabularies where is_in_force")
    predicates = Vocabulary.of(rows[0]["definition"]).predicates if rows else {}
    return [(spelling, name, each) for name, each in predicates.items() for spelling in (name, *each.aliases)]


def _joined(present: Vocabulary, given: Vocabulary) -> Vocabulary:
    """It admits every claim that either of them admits."""
    predicates = present.predicates | {
        name: _joined_predicate(present.predicates[name], each) if name in present.predicates else each
        for name, each in given.predicates.items()
    }
    types = dict(present.entity_types)
    for name, kind in given.entity_types.items():
        old = types.get(name, kind)
        identifiers = _both(old.identifiers, kind.identifiers)
        types[name] = EntityType(identifiers=identifiers, description=kind.description or old.description)
    if types:
        # One of the two may name types without declaring any.
        for predicate in predicates.values():
            for name in predicate.subject_types + predicate.object_types:
                types.setdefault(name, EntityType())
    return Vocabulary(
        version=present.version, open=present.open or given.open, predicates=predicates, entity_types=types
    )


def _joined_predicate(present: Predicate, given: Predicate) -> Predicate:
    """A rule that is not given keeps its value."""
    rules: dict[str, Any] = present.model_dump() | given.model_dump(exclude_unset=True)
    rules["aliases"] = _both(present.aliases, given.aliases)
    for end in ("subject_types", "object_types"):
        old, new = getattr(present, end), getattr(given, end)
        rules[end] = _both(old, new) if old and new else []  # An empty list admits any type.
    return Predicate.of(rules)


def _both(first: list[str], second: list[str]) -> list[str]:
    return first + [each for each in second if each not in first]
