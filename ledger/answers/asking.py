"""Local and global answers."""

import hashlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, zip_longest
from typing import Literal, Self

from pydantic import model_validator

from ledger.answers.results import Answer, Exhibit, Sentence
from ledger.answers.wording import Speaker
from ledger.communities import reading as community_reading
from ledger.communities.results import Summary
from ledger.db.session import Session
from ledger.errors import InvalidInput
from ledger.facts.reading import View
from ledger.models.chat import Chat, estimate_tokens
from ledger.records.fields import Count, Limit, Record, Share, Time, Words
from ledger.records.results import Citation, FoundFact, Passage, SearchResults
from ledger.search import hybrid

# With the instructions and the reply, this fits a context of 8,192 tokens.
EVIDENCE_TOKENS = 6000
EXHIBITS_AT_ONCE = 200
CITATIONS_OF_A_FACT = 3


class Question(Record):
    question: Words
    limit: Limit = 10
    mode: Literal["local", "global"] = "local"
    level: Count = 0
    valid_at: Time = None
    known_at: Time = None
    min_weight: Share = 0

    @property
    def view(self) -> View:
        return View.checked(self.valid_at, self.known_at, self.min_weight)

    @model_validator(mode="after")
    def _can_be_answered(self) -> Self:
        if self.mode == "global" and any(self.view):
            raise InvalidInput(
                "Summaries are of the present and of all sources. Ask locally for other times or weights."
            )
        return self


def answer(session: Session, chat: Chat, embed: hybrid.EmbedQuery, asked: Question) -> Answer:
    if asked.mode == "local":
        found = hybrid.search(session, embed, asked.question, asked.limit, asked.view)
        return _local(session, chat, asked.question, found, (asked.view, asked.limit))
    summaries = community_reading.summaries(session, asked.level, asked.question, None)
    return _overall(session, chat, asked.question, summaries, asked.limit, asked.level)


def _local(session: Session, chat: Chat, question: str, found: SearchResults, asked_with: object) -> Answer:
    """Facts and passages take turns, each in its own order, for as long as there is room."""
    # Search fills its lists with what matches nothing, and that is no evidence.
    facts = (_of_fact(each) for each in found.facts if each.relevance > 0)
    turns = zip_longest(facts, (_of_passage(each) for each in found.passages if each.score > 0))
    evidence = [each for each in chain.from_iterable(turns) if each]
    return worded(session, chat.counting(), question, evidence, asked_with)


def worded(session: Session, chat: Chat, question: str, evidence: list[Exhibit], asked_with: object) -> Answer:
    """The answer from as much of the evidence as fits in one request."""
    speaker = _speaker(session, chat, question, asked_with)
    if speaker is None or not evidence:
        return _unworded(evidence)
    evidence = next(_batches(evidence))
    return Answer.of(speaker.answer(question, evidence, "local"), evidence, dict(speaker.chat.usage))


def _overall(
    session: Session, chat: Chat, question: str, summaries: Sequence[Summary], limit: int, asked_with: object
) -> Answer:
    """Map: each batch of findings gives points. Reduce: the points give the answer, and pass on their citations."""
    evidence = [
        Exhibit("finding", f"{summary.title}: {finding.text}", finding.citations)
        for summary in summaries
        for finding in summary.findings
    ]
    speaker = _speaker(session, chat.counting(), question, asked_with)
    if speaker is None or not evidence:
        return _unworded(evidence[:limit])

    batches = list(_batches(evidence))
    with ThreadPoolExecutor(chat.concurrency) as pool:
        mapped = list(pool.map(lambda n: speaker.answer(question, batches[n], f"map {n}"), range(len(batches))))
    sentences = mapped[0]
    if len(mapped) > 1:
        # Each batch's first point comes before any batch's second, in case they do not all fit.
        ranked = chain.from_iterable(
            zip_longest(*([each for each in points if each.is_supported] for points in mapped))
        )
        points = [Exhibit("finding", each.text, each.citations) for each in ranked if each]
        sentences = speaker.answer(question, next(_batches(points)), "reduce") if points else []
    return Answer.of(sentences, evidence, dict(speaker.chat.usage))


def _speaker(session: Session, chat: Chat, question: str, asked_with: object) -> Speaker | None:
    if chat.model is None:
        return None
    slot = repr((session.caller.tenant, session.caller.scopes, question, asked_with, chat.model))
    # Never the caller's own transaction: the cache must not hold a lock until they commit.
    own = Session(session.database.primary, session.caller)
    with own.transaction() as transaction:
        may_cache = transaction.value(
            "select (pg_has_role('ledger_service', 'usage') or pg_has_role('ledger_worker', 'usage'))"
            " and not current_setting('transaction_read_only')::boolean"
        )
    return Speaker(chat, own if may_cache else None, hashlib.sha256(slot.encode()).hexdigest())


def _unworded(evidence: list[Exhibit]) -> Answer:
    return Answer.of([Sentence(each.text, each.citations, bool(each.citations)) for each in evidence], evidence)


def _batches(evidence: Sequence[Exhibit]) -> Iterator[list[Exhibit]]:
    batch: list[Exhibit] = []
    tokens = 0
    for each in evidence:
        size = estimate_tokens(each.text)
        if batch and (tokens + size > EVIDENCE_TOKENS or len(batch) == EXHIBITS_AT_ONCE):
            yield batch
            batch, tokens = [], 0
        batch.append(each)
        tokens += size
    yield batch


def _of_fact(fact: FoundFact) -> Exhibit:
    # No score: it decays by the second, and would keep the answer from being cached.
    window = "".join(
        f" {word} {time.date().isoformat()}"
        for word, time in (("from", fact.valid_from), ("until", fact.valid_to))
        if time
    )
    value = fact.object_name if fact.value is None else fact.value
    unit = f" {fact.unit}" if fact.unit else ""
    doubt = " (contested)" if fact.is_contested else ""
    text = f"{fact.subject_name} {fact.predicate.lower().replace('_', ' ')} {value}{unit}{window}{doubt}."
    return Exhibit("fact", text, fact.evidence[:CITATIONS_OF_A_FACT])


def _of_passage(passage: Passage) -> Exhibit:
    span = (passage.span_start, passage.span_end, passage.page)
    citation = Citation(None, passage.document_id, passage.revision, *span, passage.text)
    text = f"{passage.context}\n{passage.text}" if passage.context else passage.text
    return Exhibit("passage", f"{passage.title}: {text}" if passage.title else text, [citation])
