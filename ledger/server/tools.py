"""The tools that MCP offers an agent. Each calls the repository, and `briefs` shortens what comes back."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

from pydantic import Field

from ledger import limits
from ledger.errors import InvalidInput
from ledger.plans.intents import AboutEntity, TimeParameter, Walk
from ledger.plans.lookups import FewRows, FewWords, NameParameters, SearchParameters
from ledger.records import fields
from ledger.records.fields import Record
from ledger.remembering import NoteToRemember
from ledger.repository import Repository
from ledger.server import briefs
from ledger.server.briefs import Brief
from ledger.tokens import Role

SECONDS_TO_WAIT = 5
NOT_ACCEPTED = "The note is stored, but the facts in not_accepted do not count. Each says why."
HOW_TO_END = "A new value did not end those in also_holding. If one has ended, remember it with the stance denied."


class Search(SearchParameters):
    limit: FewRows = 5
    since: TimeParameter = Field(default=None, description="An ISO date: only what was published then or later.")


class About(AboutEntity):
    predicate: fields.Id | None = Field(default=None, description="Only this predicate, such as WORKS_AT.")


class Reasons(About):
    limit: FewRows = 5


class Ask(Record):
    question: FewWords
    valid_at: TimeParameter = Field(default=None, description="An ISO date: what was true then. Default: now.")


class Retract(Record):
    claim_id: fields.Id | None = Field(default=None, description="One claim. Give this or document_id.")
    document_id: fields.Id | None = Field(default=None, description="A document or a note, with all its claims.")
    reason: fields.Words


def _search(repo: Repository, asked: Search) -> Brief:
    found = repo.search(asked.query, asked.limit, valid_at=asked.valid_at, known_at=asked.known_at, since=asked.since)
    return briefs.of_search(repo, found)


def _find_entity(repo: Repository, asked: NameParameters) -> Brief:
    found = repo.find_entities(asked.name, asked.limit, asked.type)
    return {"entities": [asdict(each) for each in found]}


def _facts(repo: Repository, asked: About) -> Brief:
    page = repo.facts_page(
        asked.entity_id, asked.predicate, limit=asked.limit, valid_at=asked.valid_at, known_at=asked.known_at
    )
    if not page.items:
        return _nothing(repo, asked, "why shows what has ended, and walk with the direction in what points at it.")
    return {"facts": briefs.of_facts(repo, page.items), "cut_short": page.next is not None}


def _why(repo: Repository, asked: Reasons) -> Brief:
    explained = repo.why(asked.entity_id, asked.predicate, valid_at=asked.valid_at, known_at=asked.known_at)
    if not explained:
        return _nothing(repo, asked, "walk with the direction in shows what points at it.")
    shown = [briefs.of_explanation(repo, each) for each in explained[: asked.limit]]
    return {"facts": shown, "cut_short": len(explained) > asked.limit}


def _nothing(repo: Repository, asked: About, advice: str) -> Brief:
    """Says what to try next. The plan refuses an unknown id, and suggests others."""
    about = {"entity_id": asked.entity_id, "valid_at": asked.valid_at, "known_at": asked.known_at}
    profile = repo.query("entity_profile", about | {"limit": limits.PLAN_ROWS})
    predicates = sorted({row["predicate"] for row in profile.rows if row["predicate"]})
    return {"facts": [], "other_predicates": predicates or None, "note": f"The tool {advice}"}


def _walk(repo: Repository, asked: Walk) -> Brief:
    walked = repo.query("walk", dict(asked))
    is_dead_end = not walked.rows and asked.direction == "out"
    remark = "The direction in finds what points at it." if is_dead_end else None
    return {"hops": briefs.of_hops(repo, walked.rows), "cut_short": walked.cut_short, "note": remark}


def _ask(repo: Repository, asked: Ask) -> Brief:
    return briefs.of_answer(repo.ask(asked.question, valid_at=asked.valid_at))


def _remember(repo: Repository, asked: NoteToRemember) -> Brief:
    stored = repo.remember(asked.text, asked.facts, asked.entities, timeout=SECONDS_TO_WAIT)
    if not stored.is_ready:
        remark = "It is stored, and can be found once the workers have caught up."
    elif stored.not_accepted:
        remark = NOT_ACCEPTED
    else:
        remark = "A model will draw its facts." if stored.is_extracted else HOW_TO_END if stored.also_holding else ""
    return {
        "document_id": stored.document_id,
        "claim_ids": stored.claim_ids,
        "unnamed": stored.unnamed or None,
        "not_accepted": briefs.of_states(stored.not_accepted) or None,
        "also_holding": briefs.of_values(stored.also_holding) or None,
        "note": remark or None,
    }


def _retract(repo: Repository, asked: Retract) -> Brief:
    if (asked.claim_id is None) == (asked.document_id is None):
        raise InvalidInput("Give exactly one of claim_id and document_id.")
    return {"claims_retracted": repo.retract(claim=asked.claim_id, document=asked.document_id, reason=asked.reason)}


@dataclass(frozen=True)
class Tool:
    description: str
    parameters: type[Record]
    run: Callable[[Repository, Any], Brief]
    role: Role = "reader"
    is_long: bool = False


TOOLS = {
    "search": Tool(
        "Find facts and passages by a question or keywords, best first, with their quotes.", Search, _search
    ),
    "find_entity": Tool(
        "Find an entity's id by its name, which may be partial or misspelt. One with a low score may be another.",
        NameParameters,
        _find_entity,
    ),
    "facts": Tool("What holds about an entity, now or at a date, with a quote for each fact.", About, _facts),
    "why": Tool(
        "Why a fact of an entity is believed or not: its evidence, its rivals and their sources.", Reasons, _why
    ),
    "walk": Tool("Follow facts from an entity, hop by hop. The direction `in` finds what points at it.", Walk, _walk),
    "ask": Tool("A short answer to a question, with citations, or `No evidence.`", Ask, _ask, is_long=True),
    "remember": Tool(
        "Store a note, under your own name as its source. List the facts that it states, so that they can be read and "
        "walked, each with its cardinality. To end a value that no new one replaces, list it with the stance denied.",
        NoteToRemember,
        _remember,
        "writer",
        is_long=True,
    ),
    "retract": Tool(
        "Withdraw a claim or a document that was never right. A reviewer can reinstate it.",
        Retract,
        _retract,
        "writer",
        is_long=True,
    ),
}
