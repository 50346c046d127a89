"""How each kind of result is laid out for people."""

from collections.abc import Iterable, Iterator

from ledger.cli.output import as_json, show, show_score, show_value
from ledger.records.results import ComparedStatement, Evidence, Explanation, Fact, FactChange, FactVersion, JudgedValue

Cells = dict[str, object]


def fact(row: Fact) -> Cells:
    return {
        "subject": row.subject_id,
        "predicate": row.predicate,
        "value": show_value(row.object_id, row.value, row.unit),
        "from": row.valid_from,
        "until": row.valid_to,
        **standing(row),
    }


def standing(row: Fact) -> Cells:
    return {
        "score": show_score(row.score),
        "belief": show_score(row.belief),
        "contested": "yes" if row.is_contested else "no",
    }


def history(rows: Iterable[FactVersion]) -> Iterator[Cells]:
    """A row with no valid_from is open to the past, unless it follows a term of its fact that has ended."""
    ended: set[str] = set()
    for row in rows:
        yield {
            "predicate": row.predicate,
            "value": show_value(row.object_id, row.value, row.unit, row.is_denial),
            "from": row.start_at if row.fact_id in ended else row.valid_from,
            "until": row.ended_at,
            "status": row.status,
            "confidence": show_score(row.confidence),
            "scopes": row.policy_scope,
        }
        if row.ended_at:
            ended.add(row.fact_id)


def compared(row: ComparedStatement) -> Cells:
    return {
        "found by": row.found_by,
        "document": row.source_document_id,
        "subject": row.subject_id,
        "predicate": row.predicate,
        "value": show_value(row.object_id, row.value, row.unit, row.stance == "denied"),
        "stance": row.stance,
        "from": row.valid_from,
        "until": row.valid_to,
    }


def change(row: FactChange) -> Cells:
    return {
        "change": row.change,
        "subject": row.subject_id,
        "predicate": row.predicate,
        "before": show_value(row.old_object_id, row.old_value, row.old_unit),
        "score": show_score(row.old_score),
        "after": show_value(row.new_object_id, row.new_value, row.new_unit),
        "new score": show_score(row.new_score),
    }


def explanation(row: Explanation) -> Iterator[str]:
    """One line for each value, and then each value's claims."""
    belief = "" if row.belief is None else f", belief {show_score(row.belief)}"
    contested = ", contested" if row.is_contested else ""
    yield f"{row.subject_id} {row.predicate} {_judged(row)}{belief}{contested}; {row.reason}"
    for other in row.rivals:
        yield f"  {'denial' if other.is_denial else 'rival'} {_judged(other)}; {other.reason}"
    for each in (row, *row.rivals):
        yield f"  claims that it is {_value(each)}:"
        for evidence in each.evidence:
            yield from (f"    {line}" for line in _evidence(evidence))


def _value(row: JudgedValue) -> str:
    return show_value(row.object_id, row.value, row.unit, row.is_denial)


def _judged(row: JudgedValue) -> str:
    score = "" if row.score is None else f", score {show_score(row.score)} (support {show_score(row.support)})"
    return f"{_value(row)}: {row.status}{score}"


def _evidence(row: Evidence) -> Iterator[str]:
    yield f"claim {row.claim_id}: {row.status}" + (f"; {row.reason}" if row.reason else "")
    if row.stance != "holds":
        yield f"  stance    {row.stance}"
    yield f"  quote     {as_json(row.quote)}"
    page = f", page {row.page}" if row.page else ""
    yield f"  document  {row.source_document_id} [{row.span_start}:{row.span_end}] at {row.source_revision:.19}{page}"
    group = "" if row.witness == row.source_id else f" (group {row.witness})"
    yield f"  source    {row.source_id}{group}, extracted by {row.extractor_version}"
    expiry = f", TTL until {show(row.expires_at)}" if row.expires_at else ""
    yield f"  window    from {show(row.valid_from)} until {show(row.valid_to)}, last seen {show(row.last_seen)}{expiry}"
    decay = f" x decay {row.decay:.3g} ({row.age_days:,.0f} days)" if row.status == "live" and row.decay < 1 else ""
    yield f"  strength  confidence {row.confidence:g} x weight {row.weight:g}{decay}"
    for decision in row.decisions:
        who = decision.decided_by + (
            f" ({decision.actor})" if decision.actor not in (None, decision.decided_by) else ""
        )
        yield f"  decision  {decision.state} by {who} at {show(decision.known_at)}: {decision.reason}"
