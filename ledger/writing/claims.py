"""Appending claims."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from ledger.db.database import Row, Transaction
from ledger.errors import InvalidInput
from ledger.records import times
from ledger.records.inputs import Assertion, Claim
from ledger.records.results import Outcome
from ledger.writing import quotes
from ledger.writing.call import Numbered, WriteCall
from ledger.writing.decider import Decider

LOADED_REASON = "loaded in this state"


def append(call: WriteCall, given: Iterable[Numbered], reads_ahead: bool = False) -> Iterator[Outcome]:
    def prepare(line: int, claim: Claim) -> Row:
        check_state(call, claim)
        return as_row(line, claim)

    return call.stream(Claim, given, prepare, partial(write, call), reads_ahead, is_plain=partial(is_plain, call))


def is_plain(call: WriteCall, batch: Sequence[Row]) -> bool:
    """Of two claims that are given one id, the first must win. A reviewer's states take further statements."""
    return not (call.as_reviewer or any("claim_id" in row for row in batch))


def write(call: WriteCall, transaction: Transaction, batch: Sequence[Row]) -> list[Outcome]:
    rows, outcomes = quotes.locate(transaction, batch)
    outcomes += call.send(transaction, "append_claims", rows)
    if call.as_reviewer:
        _apply_states(call, transaction, {row["line"]: row.get("state", "candidate") for row in rows}, outcomes)
    return outcomes


def check_state(call: WriteCall, claim: Assertion) -> None:
    if claim.state != "candidate" and not call.as_reviewer:
        raise InvalidInput(f"only a reviewer may load a claim as {claim.state}; leave it out, or load as one", "state")


def as_row(line: int, claim: Claim) -> Row:
    span = claim.source_span
    row: Row = {
        "line": line,
        "claim_id": claim.claim_id,
        "policy_scope": claim.policy_scope,
        "subject_id": claim.subject_id,
        "predicate": claim.predicate,
        "object_id": claim.object_id,
        "value": claim.value,
        "source_document_id": claim.source_document_id,
        "source_revision": claim.source_revision,
        "span_start": span and span.start,
        "span_end": span and span.end,
        "quote": claim.quote,
        "state": None if claim.state == "candidate" else claim.state,
        "extractor_version": claim.extractor_version,
        "confidence": claim.confidence,
        "ttl_days": claim.ttl_days,
        "description": claim.description or None,
        "qualifiers": claim.qualifiers or None,
        "stance": claim.stance,
        "unit": claim.unit,
    }
    if claim.valid_from is not None:
        row["valid_from"], row["valid_from_precision"] = times.parse(str(claim.valid_from))
    if claim.valid_to is not None:
        end = times.parse(str(claim.valid_to))
        row["valid_to"], row["valid_to_precision"] = end.as_end(), end.precision
    if claim.observed_at is not None:
        row["observed_at"] = times.parse(str(claim.observed_at)).start
    return {name: value for name, value in row.items() if value is not None}


def _apply_states(call: WriteCall, transaction: Transaction, states: dict[int, str], outcomes: list[Outcome]) -> None:
    """Only to new claims, so that loading again does not undo a later review."""

    def created_as(*wanted: str) -> list[str]:
        return [str(each.id) for each in outcomes if each.status == "created" and states[each.line] in wanted]

    decider = Decider(transaction, call.caller.actor, LOADED_REASON)
    # Whether an accepted claim is outdated follows from its document's publications.
    if ids := created_as("accepted", "outdated"):
        decider.give("accepted", ids)
    if ids := created_as("rejected"):
        decider.give("rejected", ids)
    if ids := created_as("retracted"):
        decider.retract("claim", ids)
