"""What extracting some chunks would ask of the model."""

from collections import defaultdict, deque
from dataclasses import dataclass, field
from typing import NamedTuple

from ledger.extraction import conversations, support, transcripts
from ledger.extraction.extractor import Extractor
from ledger.models.chat import estimate_tokens
from ledger.records.inputs import Document


@dataclass
class Cost:
    calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0


class Unread(NamedTuple):
    text: str
    before: str  # the turns that it is read with
    is_checked: bool


@dataclass
class Backlog:
    turns: deque[str] = field(default_factory=lambda: deque(maxlen=conversations.TURNS_BEFORE))
    waiting: list[Unread] = field(default_factory=list)


class Costs:
    def __init__(self, extractor: Extractor, gleanings: int) -> None:
        self._extractor = extractor
        self._gleanings = gleanings
        self._cost = Cost()
        self._conversations: defaultdict[object, Backlog] = defaultdict(Backlog)

    def add(self, document: Document, unread: list[str]) -> None:
        """`unread` has the texts of those of its chunks that are to be extracted."""
        metadata = document.metadata or {}
        if not {"speaker", "conversation_id", "turn_no"} <= metadata.keys():
            for text in unread:
                self._add_job([Unread(text, "", True)])
            return
        file, scopes = document.document_id.partition("#")[0], frozenset(document.policy_scope or ())
        chat = self._conversations[file, str(metadata["conversation_id"]), scopes]
        for text in unread:
            chat.waiting.append(Unread(text, "\n".join(chat.turns), not conversations.is_assistants(metadata)))
            if len(chat.waiting) == conversations.CHUNKS_OF_A_JOB:
                self._add_messages(chat)
        chat.turns.append(document.text[-conversations.CHARACTERS_OF_A_TURN :])

    def total(self) -> Cost:
        for chat in self._conversations.values():
            self._add_messages(chat)
        return self._cost

    def _add_messages(self, chat: Backlog) -> None:
        self._add_job(chat.waiting, transcripts.INSTRUCTIONS)
        chat.waiting = []

    def _add_job(self, chunks: list[Unread], instructions: str = "") -> None:
        for batch in conversations.batches(chunks, lambda chunk: len(chunk.text)):
            prompt_tokens, completion_tokens = self._extractor.estimate("\n".join(chunk.text for chunk in batch))
            around = estimate_tokens(instructions + batch[0].before) if instructions else 0
            self._cost.calls += 1 + self._gleanings
            self._cost.prompt_tokens += prompt_tokens + (1 + self._gleanings) * around
            self._cost.completion_tokens += completion_tokens
        # One more call checks the job's claims, and reads about twice its text.
        if checked := [chunk for chunk in chunks if chunk.is_checked]:
            self._cost.calls += 1
            self._cost.prompt_tokens += estimate_tokens(support.INSTRUCTIONS) + sum(
                estimate_tokens(chunk.text, chunk.before[-support.CHARACTERS_OF_TURNS :] + chunk.text)
                for chunk in checked
            )
