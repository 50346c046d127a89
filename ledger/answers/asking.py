"""Local and global answers."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from functools import partial
from itertools import chain, zip_longest
from typing import Literal, Self

from pydantic import model_validator

from ledger.answers import choosing, exhibits, relevance, wording
from ledger.answers.choosing import Asked
from ledger.answers.results import Answer, Exhibit, Sentence
from ledger.answers.standing import CONTESTED, SOUND, Standing
from ledger.answers.wording import Speaker
from ledger.communities import reading as community_reading
from ledger.db import allowances
from ledger.db.session import Session
from ledger.errors import InvalidInput
from ledger.facts.reading import View
from ledger.models.chat import Chat
from ledger.records.fields import Count, Limit, Share, Time, Words
from ledger.records.results import FoundFact, Passage
from ledger.search import hybrid, vectors
from ledger.search.query import LONGEST_READ, Filters, period_in
from ledger.text import periods
from ledger.text.periods import Period

# With the instructions and the reply, this fits a context of 8,192 tokens.
EVIDENCE_TOKENS = 6000
EXHIBITS_AT_ONCE = 200
OF_THE_PAST = re.compile(r"\b(?:before|previous(?:ly)?|former(?:ly)?|used to|predecessor)\b", re.IGNORECASE)
EARLIER_VALUES = 3


class Question(Filters):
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
        if self.mode == "global" and (any(self.view) or self.as_json()):
            raise InvalidInput(
                "Summaries are of the present and of all sources. Ask locally for other times, weights or filters."
            )
        return self


def answer(session: Session, chat: Chat, embed: hybrid.EmbedQuery, asked: Question) -> Answer:
    if asked.mode == "global":
        return _overall(session, chat.counting(), asked)
    found = hybrid.search(session, embed, asked.question, asked.limit, asked.view, filters=asked)
    text = found.corrected or asked.question
    period = period_in(session, text, asked.view) or periods.year_in(text[:LONGEST_READ])
    earlier = list(_earlier_values(session, embed, asked, found.facts[0], period)) if found.facts else []
    matches = hybrid.taking_turns(replace(found, facts=[*earlier, *found.facts][: asked.limit]))
    evidence = [exhibits.of_passage(each) if isinstance(each, Passage) else exhibits.of_fact(each) for each in matches]
    if chat.model is not None or not evidence:
        return worded(session, chat.counting(), asked, evidence, "local")
    question = Asked(OF_THE_PAST.sub("", text) if earlier else text, period)
    embed_texts = partial(embed, vectors.stored_models(session)) if found.model else None
    candidates = choosing.candidates(question, matches, embed_texts)
    if embed_texts:
        candidates = relevance.to_the_point(question, candidates, found.facts, embed_texts)
    standing = Standing(session, [*evidence, *(each.exhibit for each in candidates)], asked.view)
    chosen = choosing.best([replace(each, exhibit=standing.marked(each.exhibit)) for each in candidates])
    return _concluded(standing, list(map(_quoted, chosen)), standing.with_opponents(evidence))


def worded(session: Session, chat: Chat, asked: Question, evidence: list[Exhibit], step: str) -> Answer:
    """The model's answer from as much of the evidence as fits in one request."""
    if not evidence:
        return Answer.of([], [])
    evidence = next(_batches(evidence))
    standing = Standing(session, evidence, asked.view)
    evidence = next(_batches(standing.with_opponents(evidence)))
    speaker = _speaker(session, chat, asked)
    return _concluded(standing, speaker.answer(asked.question, evidence, step), evidence, dict(chat.usage))


def _earlier_values(
    session: Session, embed: hybrid.EmbedQuery, asked: Question, best: FoundFact, period: Period | None
) -> Iterator[FoundFact]:
    """The best fact's value at the end of a period before it began, or its last few if the question says "before"."""

    def just_before(moment: datetime) -> FoundFact | None:
        view = asked.view._replace(valid_at=moment - timedelta.resolution)
        then = hybrid.search(session, embed, asked.question, asked.limit, view, best.predicate, filters=asked).facts
        return next((each for each in then if each.fact_id == best.fact_id), None)

    if period:
        if best.valid_from and best.valid_from >= period.end and (then := just_before(period.end)):
            yield then
    elif OF_THE_PAST.search(asked.question[:LONGEST_READ]):
        later = best
        for _ in range(EARLIER_VALUES):
            then = just_before(later.valid_from or later.last_seen)
            if then is None or (then.object_id, then.value) == (later.object_id, later.value):
                return
            yield (later := then)


def _overall(session: Session, chat: Chat, asked: Question) -> Answer:
    """Map: each batch of findings gives points. Reduce: the points give the answer, and pass on their citations."""
    findings = [
        Exhibit("finding", f"{summary.title}: {finding.text}", finding.citations)
        for summary in community_reading.summaries(session, asked.level, asked.question, None)
        for finding in summary.findings
    ]
    if chat.model is None or not findings:
        chosen = choosing.best_findings(Asked(asked.question), findings, asked.limit)
        standing = Standing(session, chosen, asked.view)
        return _concluded(standing, [_quoted(each) for each in chosen], standing.with_opponents(chosen))

    standing, speaker = Standing(session, findings, asked.view), _speaker(session, chat, asked)
    evidence = standing.with_opponents(findings)
    batches = list(_batches(evidence))
    with allowances.threads(chat.concurrency) as pool:
        mapped = list(pool.map(lambda n: speaker.answer(asked.question, batches[n], f"map {n}"), range(len(batches))))
    sentences = mapped[0]
    if len(mapped) > 1:
        # Each batch's first point comes before any batch's second, in case they do not all fit.
        ranked = chain.from_iterable(
            zip_longest(*([each for each in points if each.is_supported] for points in mapped))
        )
        points = standing.with_opponents(Exhibit("finding", each.text, each.citations) for each in ranked if each)
        sentences = speaker.answer(asked.question, next(_batches(points)), "reduce") if points else []
    return _concluded(standing, sentences, evidence, dict(chat.usage))


def today(session: Session) -> date:
    [row] = session.rows("select (statement_timestamp() at time zone 'UTC')::date as day")
    day: date = row["day"]
    return day


def _speaker(session: Session, chat: Chat, asked: Question) -> Speaker:
    slot = repr((session.caller.tenant, session.caller.scopes, asked, chat.model))
    # Never the caller's own transaction: the cache must not hold a lock until they commit.
    own = Session(session.database.primary, session.caller)
    with own.transaction() as transaction:
        may_cache = transaction.value(
            "select (pg_has_role('ledger_service', 'usage') or pg_has_role('ledger_worker', 'usage'))"
            " and not current_setting('transaction_read_only')::boolean"
        )
    day = asked.view.valid_at.date() if asked.view.valid_at else today(own)
    return Speaker(chat, own if may_cache else None, hashlib.sha256(slot.encode()).hexdigest(), day)


def _concluded(
    standing: Standing, sentences: list[Sentence], evidence: list[Exhibit], usage: dict[str, int] | None = None
) -> Answer:
    sentences, is_contested = standing.with_both_sides(sentences)
    return replace(Answer.of(sentences, evidence, usage), is_contested=is_contested)


def _quoted(exhibit: Exhibit) -> Sentence:
    """A passage's words need their date, and a warning if they do not hold. A fact's text has both already."""
    marks = []
    if exhibit.kind == "passage":
        marks = [str(exhibit.said_on)] if exhibit.said_on else []
        if exhibit.status == CONTESTED:
            marks.append(CONTESTED)
        elif exhibit.status and exhibit.status not in SOUND:
            marks.append(f"{exhibit.status}; from {exhibit.source_id}, weight {exhibit.weight:.2g}")
    return Sentence(f"{exhibit.text} ({'; '.join(marks)})" if marks else exhibit.text, exhibit.citations, True)


def _batches(evidence: Sequence[Exhibit]) -> Iterator[list[Exhibit]]:
    batch: list[Exhibit] = []
    tokens = 0
    for each in evidence:
        size = wording.size(each)
        if batch and (tokens + size > EVIDENCE_TOKENS or len(batch) == EXHIBITS_AT_ONCE):
            yield batch
            batch, tokens = [], 0
        batch.append(each)
        tokens += size
    yield batch
