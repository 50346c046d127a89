"""One document from each chat message."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ledger.errors import InvalidInput
from ledger.formats import columns
from ledger.ingesting.readers.origin import Origin
from ledger.records.inputs import Document

SPEAKER = ("name", "speaker", "author", "user")
CONTENT = ("content", "text")
TIME = ("timestamp", "time", "ts")
NOT_SPOKEN = ("system", "developer", "tool", "function")


class Conversation(NamedTuple):
    """What the object around a list of messages says about them all."""

    id: str | None = None
    place: int | str | None = None
    title: str | None = None
    source_id: str | None = None
    tenant_id: str | None = None
    published_at: str | None = None
    scopes: list[str] | None = None


def is_message(record: Mapping[str, Any]) -> bool:
    def has(*names: str) -> bool:
        return columns.find(record, *names) is not None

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
    )


def document(origin: Origin, message: Mapping[str, Any], around: Conversation) -> Document | None:
    """None for a message in which nobody says anything."""
    fields = columns.RowValues(message, origin.options.dates)
    speaker, role = fields.take(*SPEAKER), fields.take_id("role")
    if isinstance(speaker, dict):
        person = columns.RowValues({name: speaker.get(name) for name in ("name", "username", "id", "role")})
        speaker, role = person.take("name", "username", "id"), role or person.take_id("role")
    if role.lower() in NOT_SPOKEN if role else str(speaker).lower() == "system":
        return None
    if columns.find(message, *CONTENT, "tool_calls", "function_call") is None:
        raise InvalidInput("the message has no content or text")
    content = _text(fields.take(*CONTENT))
    if not content.strip():
        return None
    speaker = str(speaker).strip() if speaker is not None else role.capitalize() if role else None
    if speaker is None:
        raise InvalidInput(f"the message has no speaker; give one of role, {', '.join(SPEAKER)}")
    text = f"{speaker}: {content}"
    time = fields.take_date(*TIME, "created_at", "published_at", "date")
    chat = fields.take_id("conversation_id") or around.id
    if key := fields.take_id(origin.options.id_column or "id", "message_id"):
        # Each conversation may number its messages from 1.
        within = chat or around.place
        name = origin.id_from_key(f"{within}/{key}" if within else key, time)
    else:
        name = origin.id_from_content(text, time, chat)
    stated = {
        "source_id": fields.take_id("source_id") or around.source_id,
        "tenant_id": fields.take_id("tenant_id") or around.tenant_id,
        "policy_scope": sorted({*(around.scopes or ()), *(fields.take_scopes() or ())}) or None,
    }
    known = {"speaker": speaker, "role": role, "conversation_id": chat}
    metadata = (fields.metadata() or {}) | {field: value for field, value in known.items() if value}
    return origin.document(
        text, name, title=around.title, published_at=time or around.published_at, metadata=metadata, **stated
    )


def _text(content: object) -> str:
    if content is None or isinstance(content, str):
        return content or ""
    if not isinstance(content, list):
        raise InvalidInput("it must be text, or a list of parts", "content")
    # Images, tool calls and their results are parts too, but have no "text".
    parts = (part.get("text") if isinstance(part, dict) else part for part in content)
    return "\n".join(part for part in parts if isinstance(part, str))
