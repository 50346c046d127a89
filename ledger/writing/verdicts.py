"""Recording many verdicts, each for one claim. Giving the same ones again records nothing."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Literal, NamedTuple

from ledger.db.database import Row, Transaction
from ledger.db.session import Session
from ledger.errors import InvalidInput
from ledger.records.results import Outcome
from ledger.writing.call import refused
from ledger.writing.decider import Decider, VerdictKind

UNDER_REVIEW = "select * from ledger_data.claims_under_review(%s::text[])"
# Each batch holds the lock that the workers need in order to decide anything.
BATCH = 500


class Verdict(NamedTuple):
    """`sentence` is the changed sentence that the reviewer saw, or None if their file has no such column."""

    line: int
    claim_id: str
    kind: VerdictKind
    reason: str
    sentence: str | None


def record(session: Session, verdicts: Sequence[Verdict]) -> list[Outcome]:
    outcomes = {each.line: each for each in _ambiguous(session, verdicts)}
    once: dict[str, Verdict] = {}
    for each in verdicts:
        if each.line not in outcomes:
            once.setdefault(each.claim_id, each)
    # Preferences go last, since a review may change which claims can be preferred.
    for are_preferences in (False, True):
        for batch in _batches([each for each in once.values() if (each.kind == "preferred") == are_preferences]):
            outcomes |= {each.line: each for each in session.write(partial(_write, session.caller.actor, batch))}
    for each in verdicts:
        if each.line not in outcomes:
            first = outcomes[once[each.claim_id].line]
            status: Literal["refused", "present"] = "refused" if first.status == "refused" else "present"
            outcomes[each.line] = Outcome(each.line, each.claim_id, status, first.field, first.reason)
    return list(outcomes.values())


def _batches(verdicts: Sequence[Verdict]) -> Iterator[Sequence[Verdict]]:
    return (verdicts[start : start + BATCH] for start in range(0, len(verdicts), BATCH))


def _claims(transaction: Transaction, batch: Sequence[Verdict]) -> dict[str, Row]:
    return {row["claim_id"]: row for row in transaction.rows(UNDER_REVIEW, [each.claim_id for each in batch])}


def _ambiguous(session: Session, verdicts: Sequence[Verdict]) -> Iterator[Outcome]:
    """The order of a sheet's rows means nothing, so it cannot say which of two verdicts is the later."""
    by_claim: defaultdict[str, list[Verdict]] = defaultdict(list)
    by_fact: defaultdict[str, list[Verdict]] = defaultdict(list)
    for each in verdicts:
        by_claim[each.claim_id].append(each)
    for batch in _batches([each for each in verdicts if each.kind == "preferred"]):
        with session.transaction() as transaction:
            claims = _claims(transaction, batch)
        for each in batch:
            if each.claim_id in claims:
                by_fact[claims[each.claim_id]["fact"]].append(each)
    for groups, what in ((by_claim, "give this claim different verdicts"), (by_fact, "prefer claims of one fact")):
        for group in groups.values():
            if len({(each.claim_id, each.kind) for each in group}) > 1:
                lines = ", ".join(str(each.line) for each in group[:10])
                error = InvalidInput(f"it is ambiguous, since lines {lines} {what}; keep one", "verdict")
                yield from (refused(each.line, each.claim_id, error) for each in group)


def _write(actor: str | None, batch: Sequence[Verdict], transaction: Transaction) -> list[Outcome]:
    claims = _claims(transaction, batch)
    outcomes = []
    alike: defaultdict[tuple[VerdictKind, str], list[str]] = defaultdict(list)
    for each in batch:
        try:
            is_new = _is_new(each, claims.get(each.claim_id))
        except InvalidInput as error:
            outcomes.append(refused(each.line, each.claim_id, error))
            continue
        outcomes.append(Outcome(each.line, each.claim_id, "created" if is_new else "present"))
        if is_new:
            alike[each.kind, each.reason].append(each.claim_id)
    for (kind, reason), ids in alike.items():
        Decider(transaction, actor, reason).give(kind, ids)
    return outcomes


def _is_new(verdict: Verdict, claim: Row | None) -> bool:
    """Raises where the database would refuse it, so that one row cannot undo its batch."""
    if claim is None:
        raise InvalidInput(f"there is no claim {verdict.claim_id!r} within your scopes", "claim_id")
    is_on_wording = verdict.kind in ("accepted", "outdated") and claim["new_sentence"] is not None
    has_seen = is_on_wording and _bare(verdict.sentence or "") == _bare(claim["new_sentence"])
    earlier = claim["preferences" if verdict.kind == "preferred" else "reviews"]
    said = [verdict.kind, verdict.reason]
    # The same verdict on another sentence is a new one.
    if said in earlier and not (has_seen and claim["waits_for_wording"]):
        if said == earlier[-1] or (has_seen and verdict.kind == "outdated"):
            return False
        raise InvalidInput(
            "it was recorded before, and changed since; to record it again, give a new reason", "verdict"
        )
    if claim["state"] == "retracted":
        raise InvalidInput("the claim is retracted; reinstate it first", "verdict")
    if not claim["is_quoted"]:
        raise InvalidInput("the claim's quote is not in its document, so it cannot be reviewed", "verdict")
    if verdict.kind == "preferred" and claim["state"] not in ("accepted", "outdated"):
        raise InvalidInput(f"only an accepted claim can be preferred, and its state is {claim['state']}", "verdict")
    if verdict.kind == "outdated" and not is_on_wording:
        raise InvalidInput("outdated is only for a claim whose sentence has changed", "verdict")
    if is_on_wording and verdict.sentence is not None and not has_seen:
        raise InvalidInput("the document now has another sentence; export the queue again", "new_sentence")
    return True


def _bare(sentence: str) -> str:
    """Without what the guard against formulas adds, and what a spreadsheet may trim."""
    return re.sub(r"['\s]", "", sentence)
