"""Stored messages with the turns before them, and asking a model about several at once."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any, TypeVar

from ledger.db.database import Transaction
from ledger.errors import UnusableReply
from ledger.records import times
from ledger.writing import files

T = TypeVar("T")

TURNS_BEFORE = 4
CHARACTERS_OF_A_TURN = 600  # from its end, where a question mostly stands
CHUNKS_OF_A_JOB = 12  # as in ledger_data.enqueue_reading
CHARACTERS_OF_A_BATCH = 2400
ASSISTANTS = ("assistant", "model", "ai", "bot")
NO_NAME = re.compile(
    r"user|human|me|you|customer|client|caller|patient|guest|visitor|anonymous|unknown|agent|interviewer|interviewee"
    r"|assistant|model|ai|bot|(speaker|user|participant)?[ _-]?(\d{1,2}|[a-z])",
    re.IGNORECASE,
)


def is_assistants(metadata: Mapping[str, Any]) -> bool:
    return str(metadata.get("role") or metadata.get("speaker")).lower() in ASSISTANTS


@dataclass(frozen=True)
class Utterance:
    document_id: str
    metadata: Mapping[str, Any]
    text: str = ""
    published_at: datetime | None = None

    @property
    def number(self) -> int:
        return int(self.metadata["turn_no"])

    @property
    def speaker(self) -> str:
        return " ".join(str(self.metadata["speaker"]).split())

    @property
    def is_nameless(self) -> bool:
        return bool(NO_NAME.fullmatch(self.speaker)) or self.speaker.lower() == str(self.metadata.get("role")).lower()

    @property
    def role(self) -> str:
        return str(self.metadata.get("role") or self.speaker).lower()


@dataclass(frozen=True)
class MessageInContext(Utterance):
    conversation: str = ""
    shared_time: datetime | None = None  # its time, if the turn before has the same one
    earlier: Sequence[Utterance] = ()
    nameless_ids: Mapping[str, str] = field(default_factory=dict)  # by speaker

    @property
    def observed_at(self) -> datetime | None:
        """Of messages with one time, or with none, the later is its speaker's later word. None leaves it its time."""
        return self.shared_time and self.shared_time + timedelta(microseconds=min(abs(self.number), 999_999))

    def with_turns(self, count: int) -> "MessageInContext":
        return replace(self, earlier=self.earlier[-count:] if count else ())

    def entity_id(self, turn: Utterance) -> str | None:
        """That of a turn's speaker, or None if they are known by their name, as anyone in a document is."""
        if user_id := turn.metadata.get("user_id"):
            return files.fitted_id(f"user:{user_id}")
        return self.nameless_ids.get(turn.speaker)

    def usual_id(self, speaker: str) -> str:
        start, _, conversation_id = self.conversation.partition("#")
        whole = conversation_id if conversation_id.partition("#")[0] == start else self.conversation
        return files.fitted_id(f"{whole}#{speaker.lower()}")


def messages_among(transaction: Transaction, document_ids: Iterable[str]) -> dict[str, MessageInContext]:
    rows = transaction.rows(
        "select * from ledger_data.messages_in_context(%s::text[], %s, %s)",
        *(sorted(set(document_ids)), TURNS_BEFORE, CHARACTERS_OF_A_TURN),
    )
    return {
        row["document_id"]: MessageInContext(**{**row, "earlier": [_turn(each) for each in row["earlier"]]})
        for row in rows
    }


def with_speakers(transaction: Transaction, messages: Mapping[str, MessageInContext]) -> dict[str, MessageInContext]:
    """For messages of one conversation, with the same scopes."""
    if not messages:
        return {}
    first = next(iter(messages.values()))
    nameless = {turn.speaker for each in messages.values() for turn in (*each.earlier, each) if turn.is_nameless}
    query = "select ledger_data.nameless_speaker(%s, %s, %s)"
    ids = {
        name: transaction.value(query, first.document_id, name, first.usual_id(name)) for name in {*nameless, "User"}
    }
    return {id: replace(each, nameless_ids=ids) for id, each in messages.items()}


def _turn(row: Mapping[str, Any]) -> Utterance:
    text = f"{row['metadata'].get('speaker')}: ...{row['text']}" if row["is_cut"] else row["text"]
    time = row["published_at"] and datetime.fromisoformat(row["published_at"])
    return Utterance(row["document_id"], {"speaker": ""} | row["metadata"], text, times.local(time, row["utc_offset"]))


def batches(items: Iterable[T], length: Callable[[T], int]) -> Iterator[list[T]]:
    """Of a size to which a reply can be whole."""
    batch: list[T] = []
    for item in items:
        if batch and sum(map(length, batch)) + length(item) > CHARACTERS_OF_A_BATCH:
            yield batch
            batch = []
        batch.append(item)
    if batch:
        yield batch


def piecemeal(
    items: Sequence[T], ask: Callable[[Sequence[T], int], None], turns_before: Callable[[T], int]
) -> list[tuple[T, UnusableReply]]:
    """Calls `ask(items, turns of context)`, and on ever smaller parts while that fails. Returns those that fail alone.

    The fault may lie in an earlier turn, so one that is alone is also tried with fewer of those.
    """
    most = max(map(turns_before, items))
    counts = [most] if len(items) > 1 else sorted({most, min(most, 1), 0}, reverse=True)
    for count in counts:
        try:
            ask(items, count)
            return []
        except UnusableReply as error:
            if len(items) == 1 and count == 0:
                return [(items[0], error)]
    half = len(items) // 2
    return piecemeal(items[:half], ask, turns_before) + piecemeal(items[half:], ask, turns_before)
