"""Results cut down for an agent's context. Each keeps the ids that the next call needs, and its citations."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, time
from typing import Any

from ledger.answers.results import Answer
from ledger.records import times
from ledger.records.results import (
    Citation,
    Evidence,
    Explanation,
    Fact,
    JudgedValue,
    Passage,
    RecordedClaim,
    SearchResults,
)
from ledger.repository import Repository

Brief = dict[str, Any]
LONGEST_TEXT, LONGEST_PASSAGE = 300, 1_200
QUOTES, RIVALS = 2, 4  # of one value; of one fact
CLAIMS_FOR_DATES = 20


def tidied(value: Any, name: str = "") -> Any:
    """Without the fields that say nothing, and with long text cut. An id is never cut."""
    if isinstance(value, dict):
        said = {key: each for key, each in value.items() if each is not None and (each is not False or key == "value")}
        return {key: tidied(each, key) for key, each in said.items()}
    if isinstance(value, list):
        return [tidied(each, name) for each in value]
    if isinstance(value, datetime):
        return value.date() if value.time() == time() else value.replace(microsecond=0)
    if isinstance(value, float) and name != "value":
        return round(value, 2)
    longest = LONGEST_PASSAGE if name == "text" else LONGEST_TEXT
    is_long = isinstance(value, str) and len(value) > longest and name != "answer"
    return f"{value[:longest]}…" if is_long else value


def of_search(repo: Repository, found: SearchResults) -> Brief:
    facts = [
        _fact(repo, each, {each.subject_id: each.subject_name, each.object_id: each.object_name}, each.evidence)
        for each in found.facts
        if each.relevance > 0
    ]
    return {"facts": facts, "passages": [_passage(each) for each in found.passages if each.score > 0]}


def of_facts(repo: Repository, facts: Sequence[Fact]) -> list[Brief]:
    names = repo.names({id for each in facts for id in (each.subject_id, each.object_id) if id})
    cited = _citations(repo, (each.claim_ids for each in facts))
    return [_fact(repo, fact, names, quotes) for fact, quotes in zip(facts, cited, strict=True)]


def of_values(facts: Sequence[Fact]) -> list[Brief]:
    """As `remember` takes them."""
    kept = ("subject_id", "predicate", "object_id", "value", "unit")
    return [{name: getattr(each, name) for name in kept} for each in facts]


def of_states(claims: Sequence[RecordedClaim]) -> list[Brief]:
    kept = ("claim_id", "subject_id", "predicate", "state", "reason")
    return [{name: getattr(each, name) for name in kept} for each in claims]


def of_hops(repo: Repository, rows: Sequence[Mapping[str, Any]]) -> list[Brief]:
    cited = _citations(repo, (row["claim_ids"] for row in rows))
    kept = ("depth", "entity_id", "name", "subject_id", "predicate", "object_id", "is_contested")
    return [
        {name: row[name] for name in kept} | {"cited": list(map(_cited, quotes))}
        for row, quotes in zip(rows, cited, strict=True)
    ]


def of_explanation(repo: Repository, fact: Explanation) -> Brief:
    return {
        "subject_id": fact.subject_id,
        "predicate": fact.predicate,
        **_side(repo, fact),
        "belief": fact.belief,
        "is_contested": fact.is_contested,
        "rivals": [_side(repo, each) for each in fact.rivals[:RIVALS]] or None,
        "more_rivals": len(fact.rivals[RIVALS:]) or None,
    }


def of_answer(answer: Answer) -> Brief:
    citations = [{"number": number, **_cited(each)} for number, each in enumerate(answer.citations, start=1)]
    return {"answer": answer.text, "is_contested": answer.is_contested, "citations": citations}


def _citations(repo: Repository, claim_ids: Iterable[Sequence[str]]) -> list[list[Citation]]:
    wanted = [ids[:QUOTES] for ids in claim_ids]
    found = {each.claim_id: each for each in repo.citations([id for ids in wanted for id in ids])}
    return [[found[id] for id in ids if id in found] for ids in wanted]


def _fact(repo: Repository, fact: Fact, names: Mapping[Any, str | None], quotes: Sequence[Citation]) -> Brief:
    def name_of(id: str | None) -> str | None:
        return name if (name := names.get(id)) != id else None

    return {
        "subject_id": fact.subject_id,
        "subject": name_of(fact.subject_id),
        "predicate": fact.predicate,
        "object_id": fact.object_id,
        "object": name_of(fact.object_id),
        **{name: getattr(fact, name) for name in ("value", "unit", "belief", "is_contested")},
        **_window(repo, fact, fact.claim_ids),
        "cited": list(map(_cited, quotes[:QUOTES])),
    }


def _cited(citation: Citation) -> Brief:
    return {"claim_id": citation.claim_id, "document_id": citation.document_id, "quote": citation.quote}


def _passage(passage: Passage) -> Brief:
    kept = ("document_id", "title", "page", "context", "text", "published_at", "source_id", "weight", "is_overtaken")
    return {name: getattr(passage, name) for name in kept}


def _side(repo: Repository, side: JudgedValue) -> Brief:
    kept = ("object_id", "value", "unit", "is_denial", "status", "reason")
    return {name: getattr(side, name) for name in kept} | {
        "cited": [_evidence(repo, each) for each in side.evidence[:QUOTES]],
        "more_claims": len(side.evidence[QUOTES:]) or None,
    }


def _evidence(repo: Repository, claim: Evidence) -> Brief:
    kept = ("quote", "source_id", "weight", "status", "last_seen")
    return {
        "claim_id": claim.claim_id,
        "document_id": claim.source_document_id,
        **{name: getattr(claim, name) for name in kept},
        **_window(repo, claim, [claim.claim_id]),
    }


def _window(repo: Repository, dated: Fact | Evidence, claim_ids: Sequence[str]) -> Brief:
    """A date that a claim gave as a bare year or month stays one, or an agent would quote a day that nobody stated."""
    instants = {"valid_from": dated.valid_from, "valid_to": dated.valid_to}
    claims = repo.claims_page(claim_ids=claim_ids[:CLAIMS_FOR_DATES]).items if any(instants.values()) else []
    return instants | {
        name: stated
        for claim in claims
        for name, instant in instants.items()
        if instant and getattr(claim, name) == instant
        if (stated := times.bare(instant, getattr(claim, f"{name}_precision"), name == "valid_to"))
    }
