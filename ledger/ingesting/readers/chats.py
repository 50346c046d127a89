"""One document from each chat message."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from ledger.errors import InvalidInput
from ledger.formats import columns, dates
from ledger.ingesting.readers import slack
from ledger.ingesting.readers.origin import Origin
from ledger.records.inputs import Document
from ledger.writing import files

SPEAKER = ("name", "speaker", "author", "user")
CONTENT = ("content", "text", "parts")
TIME = ("timestamp", "time", "ts")
NOT_SPOKEN = ("system", "developer", "tool", "function")
# LangChain gives a message's role as its `type`.
ROLE_TYPES = ("human", "ai", *NOT_SPOKEN)
# The `type` of an item that an API lists among the messages, though nobody says it.
NOT_MESSAGES = ("reasoning", "_call", "_call_output")


class Conversation(NamedTuple):
    """What the object around a list of messages says about them all."""

    id: str | None = None
    place: int | str | None = None
    title: str | None = None
    source_id: str | None = None
    tenant_id: str | None = None
    published_at: str | None = None
    scopes: list[str] | None = None
    user_id: str | None = None


@dataclass(frozen=True)
class Said:
    speaker: str
    role: str | None
    content: str
    time: str | None
    key: str | None  # its own id
    conversation_id: str | None
    user_id: str | None
    source_id: str | None
    tenant_id: str | None
    scopes: list[str] | None
    rest: dict[str, Any]

    @property
    def text(self) -> str:
        return f"{self.speaker}: {self.content}"

    @property
    def is_from_user(self) -> bool:
        return (self.role or self.speaker).lower() in ("user", "human")

    def fields(self, around: Conversation, conversation_id: str, turn_no: int) -> dict[str, Any]:
        """Those of its document, but for the id and the text. A null stands for the default."""
        known = {
            "speaker": self.speaker,
            "role": self.role,
            "conversation_id": conversation_id,
            "turn_no": turn_no,
            "user_id": self.user_id or (around.user_id if self.is_from_user else None),
        }
        return {
            "title": around.title,
            "published_at": self.time or around.published_at,
            "source_id": self.source_id or around.source_id,
            "tenant_id": self.tenant_id or around.tenant_id,
            "policy_scope": sorted({*(around.scopes or ()), *(self.scopes or ())}) or None,
            "metadata": self.rest | {field: value for field, value in known.items() if value},
        }


def is_message(record: Mapping[str, Any]) -> bool:
    def has(*names: str) -> bool:
        return columns.find(record, *names) is not None

    if slack.is_message(record):
        return True
    # An article has an author and a text too.
    if has("document_id", "title") or not has(*CONTENT):
        return False
    return has("role", "speaker") or (has(*SPEAKER) and has(*TIME))


def conversation(origin: Origin, record: Mapping[str, Any], place: int | str) -> Conversation:
    fields = columns.RowValues(record, origin.options.dates)
    return Conversation(
        fields.take_id("conversation_id", "id"),
        place,
        fields.take("title"),
        fields.take_id("source_id"),
        fields.take_id("tenant_id"),
        fields.take_date(*TIME, "published_at", "date"),
        fields.take_scopes(),
        fields.take_id("user_id"),
    )


def message(record: Mapping[str, Any], order: dates.Order | None = None, id_name: str = "id") -> Said | None:
    """None if nobody says anything in it."""
    fields = columns.RowValues(record, order)
    speaker, role = fields.take(*SPEAKER), fields.take_id("role")
    if not role and record.get("type") in ROLE_TYPES:
        role = fields.take_id("type")
    if speaker is None and not role:
        speaker = fields.take("from", "sender")
    if isinstance(speaker, dict):
        person = columns.RowValues({name: speaker.get(name) for name in ("name", "username", "id", "role")})
        speaker, role = person.take("name", "username", "id"), role or person.take_id("role")
    if role.lower() in NOT_SPOKEN if role else str(speaker).lower() == "system":
        return None
    if not role and str(record.get("type")).endswith(NOT_MESSAGES) and columns.find(record, "text") is None:
        return None
    if columns.find(record, *CONTENT, "tool_calls", "function_call", "refusal") is None:
        raise InvalidInput("the message has no content or text")
    content = _text(fields.take(*CONTENT))
    if not content.strip():
        return None
    speaker = str(speaker).strip() if speaker is not None else role.capitalize() if role else None
    if speaker is None:
        raise InvalidInput(f"the message has no speaker; give one of role, {', '.join(SPEAKER)}")
    return Said(
        speaker,
        role,
        content,
        time=fields.take_date(*TIME, "created_at", "published_at", "date"),
        key=fields.take_id(id_name, "message_id"),
        conversation_id=fields.take_id("conversation_id"),
        user_id=fields.take_id("user_id"),
        source_id=fields.take_id("source_id"),
        tenant_id=fields.take_id("tenant_id"),
        scopes=fields.take_scopes(),
        rest=fields.metadata() or {},
    )


class ChatFile:
    """Numbers the messages of each conversation in a file."""

    def __init__(self, origin: Origin) -> None:
        self._origin = origin
        self._file_id = origin.document("The file as a whole.").document_id
        self._turns: Counter[str] = Counter()
        self._workspace = slack.Workspace(origin.path)

    def document(self, record: Mapping[str, Any], around: Conversation) -> Document | None:
        """None for a message in which nobody says anything."""
        options, is_slack = self._origin.options, slack.is_message(record)
        plain = self._workspace.plain(record) if is_slack else record
        said = plain is not None and message(plain, options.dates, options.id_column or "id")
        if not said:
            return None
        chat = said.conversation_id or around.id
        if said.key:
            # Each conversation may number its messages from 1.
            within = chat or around.place
            name = self._origin.id_from_key(f"{within}/{said.key}" if within else said.key, said.time)
        else:
            # A member of a workspace may be renamed, and it is still the same message.
            name = self._origin.id_from_content(slack.raw_text(record) if is_slack else said.text, said.time, chat)
        part = (is_slack and slack.thread(record)) or around.place
        chat = chat or files.fitted_id(f"{self._file_id}#{part}" if part else self._file_id)
        self._turns[chat] += 1
        return self._origin.document(said.text, name, **said.fields(around, chat, self._turns[chat]))


def _text(content: object) -> str:
    if content is None or isinstance(content, str):
        return content or ""
    if not isinstance(content, list):
        raise InvalidInput("it must be text, or a list of parts", "content")
    # Images, tool calls and their results are parts too, but have no "text". A model's thoughts may have.
    spoken = (part for part in content if not (isinstance(part, dict) and part.get("thought")))
    parts = (part.get("text") if isinstance(part, dict) else part for part in spoken)
    return "\n".join(part for part in parts if isinstance(part, str))
