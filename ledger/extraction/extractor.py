"""One version of the extractor: a model, a prompt and settings."""

import hashlib
import json
from collections.abc import Sequence
from functools import partial
from typing import Any

from pydantic import Field

from ledger.db.database import Transaction
from ledger.db.session import Session
from ledger.errors import UnusableReply
from ledger.extraction import prompt, replies, terms, transcripts
from ledger.extraction.findings import SALTED, Chunk, Findings
from ledger.extraction.transcripts import Transcript
from ledger.models.chat import Chat, ChatMessage, Request, estimate_tokens
from ledger.records.fields import Record
from ledger.records.vocabulary import Vocabulary
from ledger.text.chunking import Chunking

MAX_TOKENS = 4096
# Raise this when the same reply would come to other records.
READER_VERSION = 3
OPEN = Vocabulary(version="none", open=True)


class Ingestion(Record):
    """How documents are cut and read. For `ingest`, it travels with their jobs."""

    chunking: Chunking = Field(default_factory=Chunking)
    extract: bool = True
    gleanings: int = Field(default=1, ge=0, le=5)
    reread: bool = False  # even what was read under another vocabulary


def vocabulary_in_force(transaction: Transaction) -> Vocabulary:
    definition = transaction.value("select definition from ledger.vocabularies where is_in_force")
    return Vocabulary.of(definition) if definition else OPEN


def version_ending(vocabulary: Vocabulary) -> str:
    """What a vocabulary adds to a version. Versions that differ only in this do not read each other's chunks again."""
    asked = [prompt.instructions(vocabulary), prompt.schema(vocabulary)]
    return "" if asked == [prompt.instructions(OPEN), prompt.schema(OPEN)] else "+" + _digest(asked)[:8]


class Extractor:
    def __init__(self, chat: Chat, vocabulary: Vocabulary, settings: Ingestion) -> None:
        self._chat = chat
        self._vocabulary = vocabulary
        self._gleanings = settings.gleanings
        self._instructions = prompt.instructions(vocabulary)
        self._schema = prompt.schema(vocabulary)
        self.definition: dict[str, Any] = {
            "model": chat.model,
            **({"endpoint": chat.endpoint} if chat.endpoint else {}),
            "options": chat.options,
            "instructions": self._instructions,
            "gleaning": prompt.GLEANING,
            "conversation": transcripts.INSTRUCTIONS,
            "schema": self._schema,
            "gleanings": settings.gleanings,
            "chunking": settings.chunking.model_dump(),
            "reader": READER_VERSION,
        }
        digest = _digest(self.definition | {"instructions": prompt.instructions(OPEN), "schema": prompt.schema(OPEN)})
        self.version = f"{(chat.model or '')[:200]}@{digest[:12]}{version_ending(vocabulary)}"

    def extract(self, session: Session | None, chunk: Chunk) -> tuple[Findings, UnusableReply | None]:
        """What was found, and the error of a gleaning round that failed. The rounds before it are still good."""
        in_use = terms.in_use(session, chunk.chunk_no, self._vocabulary)
        passage = in_use.text + prompt.passage(chunk.text, chunk.title, chunk.published_at, chunk.context)
        schema = prompt.bounded(self._schema, chunk.text)
        items, failure = self._ask(session, passage, schema, [chunk.document_id, *in_use.document_ids])
        return self._findings(session, chunk, items, in_use.predicates), failure

    def extract_messages(self, session: Session, transcript: Transcript) -> tuple[list[Findings], UnusableReply | None]:
        """The same for each part of a transcript, in one call a round."""
        chunks = [part.chunk for part in transcript.parts]
        in_use = terms.in_use(session, chunks[0].chunk_no, self._vocabulary)
        schema = prompt.bounded(transcripts.schema(self._schema), "\n".join(chunk.text for chunk in chunks))
        seen = [*transcript.document_ids, *in_use.document_ids]
        items, failure = self._ask(session, in_use.text + transcript.passage, schema, seen)
        shares = transcript.share_out(items)
        return [self._findings(session, chunk, share, in_use.predicates) for chunk, share in shares], failure

    def _ask(
        self, session: Session | None, passage: str, schema: dict[str, Any], seen: Sequence[str]
    ) -> tuple[replies.Items, UnusableReply | None]:
        messages: list[ChatMessage] = [
            {"role": "system", "content": self._instructions},
            {"role": "user", "content": passage},
        ]
        items, failure = replies.Items(), None
        for round in range(1 + self._gleanings):
            purpose = "glean" if round else "extract"
            request = Request(purpose, list(messages), schema, MAX_TOKENS, list(dict.fromkeys(seen)))
            try:
                more = self._chat.ask(session, request, partial(replies.parse, is_gleaning=round > 0))
            except UnusableReply as error:
                if not round:
                    raise
                failure = error
                break
            if not _add_new(items, more) and round:
                break
            messages += [
                {"role": "assistant", "content": more.as_reply()},
                {"role": "user", "content": prompt.GLEANING},
            ]
        return items, failure

    def _findings(self, session: Session | None, chunk: Chunk, items: replies.Items, in_use: Sequence[str]) -> Findings:
        findings = Findings(chunk, self._vocabulary, self.version, items, in_use=in_use)
        if session and (earlier_ids := _earlier_ids(session, findings)):
            findings = Findings(chunk, self._vocabulary, self.version, items, earlier_ids, in_use)
        return findings

    def estimate(self, text: str) -> tuple[int, int]:
        """Prompt and completion tokens of all rounds, taking a first reply as twice the chunk, and a later as half."""
        size = estimate_tokens(text)
        first = estimate_tokens(self._instructions, json.dumps(self._schema)) + size
        return first + self._gleanings * (first + 2 * size), 2 * size + self._gleanings * size // 2


def _digest(definition: object) -> str:
    return hashlib.sha256(json.dumps(definition, sort_keys=True).encode()).hexdigest()


def _earlier_ids(session: Session, findings: Findings) -> dict[str, str]:
    """An erasure replaces the salt of new ids. A name that is still stored keeps the id that it has."""
    mentions = json.dumps([row for id, row in findings.entities.items() if id.startswith(SALTED)])
    if mentions == "[]":
        return {}
    with session.transaction() as transaction:
        return dict(transaction.value("select ledger_data.extracted_ids(%s::jsonb)", mentions))


def _add_new(items: replies.Items, more: replies.Items) -> bool:
    """Models repeat themselves when asked for more. Returns whether anything was new."""

    def said(relation: replies.RelationItem) -> object:
        words = (relation.quote, relation.subject, relation.predicate, str(relation.object))
        details = (relation.valid_from, relation.valid_to, relation.unit or None, relation.stance == "denied")
        return (*(each.casefold().strip(" .") for each in words), *details, relation.message)

    before = len(items.entities) + len(items.relations) + len(items.events)
    items.entities = list({(each.name, each.type): each for each in more.entities + items.entities}.values())
    items.relations = list({said(each): each for each in more.relations + items.relations}.values())
    items.events = list({(each.quote, each.type, each.message): each for each in more.events + items.events}.values())
    items.refusals += [each for each in more.refusals if each not in items.refusals]
    return len(items.entities) + len(items.relations) + len(items.events) > before
