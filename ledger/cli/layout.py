"""How each kind of result is laid out for people."""

from collections.abc import Iterator

from ledger.cli.output import as_json, show, show_score, show_value
from ledger.records.results import Evidence, Explanation, Fact, FactChange, FactVersion, JudgedValue

Cells = dict[str, object]


def fact(row: Fact) -> Cells:
    return {
        "subject": row.subject_id,
        "predicate": row.predicate,
        "value": show_value(row.object_id, row.value),
        "from": row.valid_from,
        "until": row.valid_to,
        "score": show_score(row.score),
    }


def version(row: FactVersion) -> Cells:
    return {
        "predicate": row.predicate,
        "value": show_value(row.object_id, row.value),
        "from": row.valid_from,
        "until": row.ended_at,
        "status": row.status,
        "confidence": show_score(row.confidence),
        "scopes": row.policy_scope,
    }


def change(row: FactChange) -> Cells:
    return {
        "change": row.change,
        "subject": row.subject_id,
        "predicate": row.predicate,
        "before": show_value(row.old_object_id, row.old_value),
        "score": show_score(row.old_score),
        "after": show_value(row.new_object_id, row.new_value),
        "new score": show_score(row.new_score),
    }


def explanation(row: Explanation) -> Iterator[str]:
    yield from _value(f"{row.subject_id} {row.predicate}", row, "")
    for rival in row.rivals:
        yield from _value("rival", rival, "  ")


def _value(heading: str, row: JudgedValue, indent: str) -> Iterator[str]:
    score = "" if row.score is None else f", score {show_score(row.score)} (support {show_score(row.support)})"
    yield f"{indent}{heading} {show_value(row.object_id, row.value)}: {row.status}{score}"
    for evidence in row.evidence:
        yield from (f"{indent}  {line}" for line in _evidence(evidence))


def _evidence(row: Evidence) -> Iterator[str]:
    yield f"claim {row.claim_id}: {row.status}" + (f" (by {row.ended_by})" if row.status == "overtaken" else "")
    yield f"  quote     {as_json(row.quote)}"
    page = f", page {row.page}" if row.page else ""
    yield f"  document  {row.source_document_id} [{row.span_start}:{row.span_end}] at {row.source_revision:.19}{page}"
    yield f"  source    {row.source_id}, extracted by {row.extractor_version}"
    expiry = f", TTL until {show(row.expires_at)}" if row.expires_at else ""
    yield f"  window    from {show(row.valid_from)} until {show(row.valid_to)}, last seen {show(row.last_seen)}{expiry}"
    decay = f" x decay {row.decay:.3g} ({row.age_days:,.0f} days)" if row.status == "live" and row.decay < 1 else ""
    yield f"  strength  confidence {row.confidence:g} x weight {row.weight:g}{decay}"
    for decision in row.decisions:
        who = decision.decided_by + (
            f" ({decision.actor})" if decision.actor not in (None, decision.decided_by) else ""
        )
        yield f"  decision  {decision.state} by {who} at {show(decision.known_at)}: {decision.reason}"
