"""Writing what only a load folder holds: histories, verdicts, merges and retractions from another ledger."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from functools import partial
from itertools import groupby

from pydantic_core import to_json

from ledger.db.database import Row, Transaction
from ledger.errors import InvalidInput
from ledger.records import times
from ledger.records.fields import instant
from ledger.records.inputs import ExtractedEvent, LoadedClaim, LoadedDocument, Merge, Preference, Retraction
from ledger.records.results import Outcome
from ledger.writing import claims, documents
from ledger.writing.call import Numbered, R, WriteCall
from ledger.writing.decider import Decider
from ledger.writing.definitions import require_reviewer

STORED_PUBLICATIONS = "select line from ledger_data.present() r, ledger_data.stored_publications(r, %s::jsonb)"
STORED_OBSERVATIONS = "select * from ledger_data.stored_observations(%s::text[])"
OPEN_TO_REVIEW = "select * from ledger_data.open_to_review(%s::text[])"


def add_documents(call: WriteCall, given: Iterable[Numbered]) -> Iterator[Outcome]:
    """Rows with a `recorded_at` are a history, to be repeated exactly. The others are added as usual."""
    for is_history, run in groupby(given, lambda each: isinstance(each[1], dict) and bool(each[1].get("recorded_at"))):
        write = _add_history if is_history else documents.add
        yield from write(call, run)


def _add_history(call: WriteCall, given: Iterable[Numbered]) -> Iterator[Outcome]:
    # A document can show one text twice at one time, with another between.
    shown: Counter[tuple[str, str, datetime | None]] = Counter()

    def prepare(line: int, document: LoadedDocument) -> Row:
        row: Row = document.model_dump(exclude={"tenant_id"}) | {
            "line": line,
            "revision": documents.revision_of(document.text),
            "published_at": instant("published_at", document.published_at),
            "utc_offset": times.utc_offset(document.published_at),
            "recorded_at": instant("recorded_at", document.recorded_at),
            "policy_scope": document.policy_scope or call.caller.default_scopes,
        }
        if shown and next(iter(shown))[0] != document.document_id:
            shown.clear()
        key = (document.document_id, row["revision"], row["published_at"] or row["recorded_at"])
        shown[key] += 1
        return row | {"occurrence": shown[key]}

    def write(transaction: Transaction, batch: Sequence[Row]) -> list[Outcome]:
        keys = [{**row, "text": None, "metadata": None, "claim_ids": None} for row in batch]
        stored = set(transaction.column(STORED_PUBLICATIONS, to_json(keys).decode()))
        new = [row for row in batch if row["line"] not in stored]
        present = [Outcome(row["line"], row["document_id"], "present") for row in batch if row["line"] in stored]
        return present + documents.send(_Replay(call.session), transaction, new)

    return call.stream(LoadedDocument, given, prepare, write)


class _Replay(WriteCall):
    """Sends each undated publication under its first recording time.

    As a `published_at`, that would count as a date that a writer gave, and rule 2 tells the two apart.
    """

    def send(self, transaction: Transaction, function: str, rows: Sequence[Row], *more: object) -> list[Outcome]:
        by_time: defaultdict[datetime | None, list[Row]] = defaultdict(list)
        for row in rows:
            by_time[None if row["published_at"] else row["recorded_at"]].append(row)
        outcomes = []
        for time, group in by_time.items():
            self._recorded_at = time
            outcomes += super().send(transaction, function, group, *more)
        return outcomes


def append_claims(call: WriteCall, given: Iterable[Numbered], reads_ahead: bool = True) -> Iterator[Outcome]:
    def prepare(line: int, claim: LoadedClaim) -> Row:
        claims.check_state(call, claim)
        row = claims.as_row(line, claim)
        if claim.reason:
            if claim.state not in ("accepted", "rejected"):
                raise InvalidInput("it goes with the state accepted or rejected", "reason")
            row["review"] = (row.pop("state"), claim.reason, tuple(claim.approved_revisions or ()))
        elif claim.approved_revisions:
            raise InvalidInput("it goes with a reviewer's state and reason", "approved_revisions")
        if claim.extraction:
            require_reviewer(call, "extraction")
            row |= claim.extraction.model_dump(exclude_none=True)
        if claim.coined_rule:
            require_reviewer(call, "coined_rule")
            row["coined_rule"] = claim.coined_rule.model_dump()
        return row

    write, is_plain = partial(_write_claims, call), partial(claims.is_plain, call)
    return call.stream(LoadedClaim, given, prepare, write, reads_ahead, is_plain=is_plain)


def _write_claims(call: WriteCall, transaction: Transaction, batch: Sequence[Row]) -> list[Outcome]:
    outcomes = claims.write(call, transaction, batch)
    if clashes := {each.line for each in outcomes if each.field == "claim_id"}:
        again = _with_observation_respelt(transaction, [row for row in batch if row["line"] in clashes])
        answers = {each.line: each for each in claims.write(call, transaction, again)}
        outcomes = [answers.get(each.line, each) for each in outcomes]
    if call.as_reviewer:
        # In the claims' own transaction, so that no worker sees a rejected claim without its rejection.
        ids = {each.line: each.id for each in outcomes if each.status != "refused"}
        _judge(call, transaction, [row | {"claim_id": ids[row["line"]]} for row in batch if row["line"] in ids])
    return outcomes


def _with_observation_respelt(transaction: Transaction, rows: Sequence[Row]) -> list[Row]:
    """A claim is the same whether its `observed_at` was given or the default. Release 0.1.0 did not record which."""
    stored = {
        each.claim_id: each for each in transaction.run(STORED_OBSERVATIONS, [row.get("claim_id") for row in rows])
    }
    respelt = []
    for row in rows:
        if (claim := stored.get(row.get("claim_id"))) is None:
            continue
        if row.get("observed_at") == claim.observed_at:
            respelt.append(row | {"observed_at": None})
        elif "observed_at" not in row and claim.is_default:
            respelt.append(row | {"observed_at": claim.observed_at})
    return respelt


def _judge(call: WriteCall, transaction: Transaction, rows: Sequence[Row]) -> None:
    """A claim that was checked or reviewed here keeps that, so that loading again undoes nothing."""
    if checks := [row for row in rows if "checker" in row]:
        transaction.run("select ledger_data.restore_checks(%s::jsonb)", to_json(checks).decode())
    if reviews := {row["claim_id"]: row["review"] for row in rows if "review" in row}:
        alike: defaultdict[tuple[str, str, tuple[str, ...]], list[str]] = defaultdict(list)
        for claim_id in transaction.column(OPEN_TO_REVIEW, list(reviews)):
            alike[reviews[claim_id]].append(claim_id)
        for (verdict, reason, revisions), ids in alike.items():
            for revision in revisions or (None,):
                Decider(transaction, call.caller.actor, reason).review(verdict, ids, revision)


def add_extracted_events(call: WriteCall, given: Iterable[Numbered]) -> Iterator[Outcome]:
    def row(event: ExtractedEvent) -> Row:
        return event.model_dump() | event.extraction.as_row() | {"time": instant("time", event.time)}

    return _as_reviewer(call, ExtractedEvent, given, "restore_events", row)


def merge(call: WriteCall, given: Iterable[Numbered]) -> Iterator[Outcome]:
    return _as_reviewer(call, Merge, given, "restore_merges", lambda each: {**dict(each), "scopes": each.policy_scope})


def prefer(call: WriteCall, given: Iterable[Numbered]) -> Iterator[Outcome]:
    return _as_reviewer(call, Preference, given, "restore_preferences", Preference.model_dump)


def retract(call: WriteCall, given: Iterable[Numbered]) -> Iterator[Outcome]:
    def row(retraction: Retraction) -> Row:
        unstated = [] if retraction.kind in ("source", "extractor") else call.caller.default_scopes
        return retraction.model_dump() | {"policy_scope": retraction.policy_scope or unstated}

    return _as_reviewer(call, Retraction, given, "restore_retractions", row)


def _as_reviewer(
    call: WriteCall, kind: type[R], given: Iterable[Numbered], function: str, to_row: Callable[[R], Row]
) -> Iterator[Outcome]:
    def prepare(line: int, record: R) -> Row:
        require_reviewer(call)
        return to_row(record) | {"line": line}

    return call.stream(kind, given, prepare, lambda transaction, batch: call.send(transaction, function, batch))
