"""Recording a program's events. The payload is stored as a document, so its claims cite characters like any other."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from ledger.db.database import Row, Transaction
from ledger.errors import InvalidInput
from ledger.records.fields import instant
from ledger.records.inputs import Claim, Event, Span
from ledger.records.results import Outcome
from ledger.writing import claims, documents, pointers
from ledger.writing.call import Numbered, WriteCall


def record(call: WriteCall, given: Iterable[Numbered]) -> Iterator[Outcome]:
    """Yields each event's outcome, followed by those of its claims, which have the same line."""
    return call.stream(Event, given, partial(_prepare, call), partial(_write, call))


def _write(call: WriteCall, transaction: Transaction, batch: Sequence[tuple[Row, list[Claim]]]) -> list[Outcome]:
    outcomes: list[Outcome] = []
    rows = {row["line"]: row for row, _ in batch}
    cited = {row["line"]: its_claims for row, its_claims in batch}

    def keep_refusals(answers: list[Outcome]) -> None:
        for answer in answers:
            if answer.status == "refused":
                del rows[answer.line]
                outcomes.append(replace(answer, field="event_id") if answer.field == "document_id" else answer)

    keep_refusals(documents.send(call, transaction, list(rows.values())))
    recorded = call.send(transaction, "add_events", [{**row, "text": None} for row in rows.values()])
    keep_refusals(recorded)
    outcomes += [answer for answer in recorded if answer.status != "refused"]

    places = [(line, index) for line in rows for index in range(len(cited[line]))]
    answers = claims.write(
        call, transaction, [claims.as_row(n, cited[line][index]) for n, (line, index) in enumerate(places)]
    )
    for answer in sorted(answers, key=lambda each: each.line):
        line, index = places[answer.line]
        outcomes.append(replace(answer, line=line, field=answer.field and f"claims.{index}.{answer.field}"))
    return outcomes


def _prepare(call: WriteCall, line: int, event: Event) -> tuple[Row, list[Claim]]:
    text, spans = pointers.canonical(event.payload, {claim.pointer for claim in event.claims})
    cited = []
    for index, claim in enumerate(event.claims):
        try:
            call.check_tenant(claim)
            claims.check_state(call, claim)
            if claim.pointer not in spans:
                raise InvalidInput(
                    f"{claim.pointer!r:.80} names nothing in the payload; write it like /a/0/b", "pointer"
                )
        except InvalidInput as error:
            raise InvalidInput(error.reason, f"claims.{index}.{error.field}") from None
        start, end = spans[claim.pointer]
        said = {name: value for name, value in claim if name != "pointer"}
        cited.append(Claim(**said, source_document_id=event.event_id, source_span=Span(start=start, end=end)))
    time = instant("time", event.time)
    row = {
        "line": line,
        "kind": "event",
        "event_id": event.event_id,
        "document_id": event.event_id,
        "source_id": event.source_id,
        "text": text,
        "time": time,
        "published_at": time,
        "type": event.type,
        "participants": sorted(set(event.participants)),
        "policy_scope": event.policy_scope or call.caller.default_scopes,
    }
    return row, cited
