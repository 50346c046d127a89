"""Adding the messages of a conversation that goes on, from memory."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Annotated

from pydantic import BaseModel, StringConstraints

from ledger.db.database import Transaction
from ledger.errors import InvalidInput
from ledger.extraction.conversations import ASSISTANTS
from ledger.ingesting import overlap
from ledger.ingesting.overlap import GivenTurn, StoredTurn
from ledger.ingesting.readers import chats
from ledger.records.fields import DocumentText, Id, Record, Scopes, Text, Time, checked, instant
from ledger.records.inputs import Document
from ledger.records.results import Outcome
from ledger.writing import documents, files
from ledger.writing.call import WriteCall, refused

# Short enough to stand whole at the start of any id.
ShortId = Annotated[Id, StringConstraints(max_length=100)]
USER = "user:"
ERASED = "the message at this place was erased or moved out of your scopes; if this is a new one, give it an id"


class ConversationOptions(Record):
    conversation_id: ShortId
    user_id: ShortId | None = None
    source_id: Id | None = None
    title: Text | None = None
    published_at: Time = None
    policy_scope: Scopes | None = None


def add(
    call: WriteCall, messages: Iterable[object], conversation: ConversationOptions, route: str | None
) -> list[Outcome]:
    if isinstance(messages, str | Mapping | BaseModel):
        raise InvalidInput("Give a list of messages, even for one.")
    said: dict[int, chats.Said] = {}
    refusals = []
    for line, record in enumerate(messages, start=1):
        try:
            if message := _read(record, conversation):
                said[line] = message
        except InvalidInput as error:
            refusals.append(refused(line, None, error))
    named = {each.speaker for each in said.values() if each.is_from_user and not each.user_id} - {"User", "Human"}
    if conversation.user_id and len(named) > 1:
        raise InvalidInput("several people speak as the user, so give each message its own", "user_id")
    outcomes = call.session.write(partial(_write, call, said, conversation, route)) if said else []
    return sorted(refusals + outcomes, key=lambda outcome: outcome.line)


def _read(record: object, conversation: ConversationOptions) -> chats.Said | None:
    # A client's reply is often appended to the list as it came.
    fields = record.model_dump(mode="json", exclude_none=True) if isinstance(record, BaseModel) else record
    if not isinstance(fields, Mapping):
        raise InvalidInput('a message is an object, such as {"role": "user", "content": "Hello"}')
    message = chats.message(fields)
    if message and message.conversation_id not in (None, conversation.conversation_id):
        raise InvalidInput(f"it is not that of the call, {conversation.conversation_id!r}", "conversation_id")
    if message:
        checked(DocumentText, "content", message.text)
    return message


def _write(
    call: WriteCall,
    said: Mapping[int, chats.Said],
    conversation: ConversationOptions,
    route: str | None,
    transaction: Transaction,
) -> list[Outcome]:
    chat, user_id = conversation.conversation_id, conversation.user_id
    transaction.run("select ledger_data.lock_conversation(%s)", chat)
    given = {
        line: GivenTurn(
            each.key and files.fitted_id(f"{chat}#id-{each.key}"),
            documents.revision_of(each.text),
            instant("timestamp", each.time),
        )
        for line, each in said.items()
    }
    history = overlap.History(transaction, chat, list(given.values()))
    if user_id is None and all(map(_is_unnamed, said.values())):
        user_id = _user_so_far(transaction, chat)
    around = chats.Conversation(
        title=conversation.title,
        published_at=str(conversation.published_at or call.recorded_at(transaction).isoformat()),
        scopes=conversation.policy_scope,
        user_id=user_id,
    )
    # An assistant's replies repeat what its user said, so they are forgotten with them.
    owner = user_id or _only_user(said.values())
    outcomes, rows, turn_no = [], [], history.last_turn_no
    for (line, each), stored in zip(given.items(), history.matches(), strict=True):
        if stored and (outcome := _known(line, each, stored)):
            outcomes.append(outcome)
            continue
        turn_no += stored is None
        whose = said[line].user_id or owner
        source_id = conversation.source_id or (f"{USER}{whose}" if whose else f"conversation:{chat}")
        fields = said[line].fields(around._replace(source_id=source_id), chat, (stored and stored.turn_no) or turn_no)
        # The id owes nothing to the text. With the scopes in it, no hidden message can have taken it.
        audience = files.digest(fields["policy_scope"] or call.caller.default_scopes)[:8]
        name = each.document_id or f"{chat}#turn-{turn_no}-{audience}"
        try:
            document = Document.of(fields | {"document_id": name, "text": said[line].text})
            call.check_tenant(document)
            rows.append(documents.as_row(call, line, document))
        except InvalidInput as error:
            outcomes.append(refused(line, None, error))
    return outcomes + documents.send(call, transaction, rows, route=route)


def _is_reply(message: chats.Said) -> bool:
    return (message.role or "").lower() in ASSISTANTS


def _is_unnamed(message: chats.Said) -> bool:
    """Whether it leaves open who the user is."""
    return not message.user_id and (_is_reply(message) or message.speaker.lower() in ("user", "human"))


def _only_user(messages: Collection[chats.Said]) -> str | None:
    users = {each.user_id for each in messages if not _is_reply(each)}
    return users.pop() if len(users) == 1 else None


def _user_so_far(transaction: Transaction, conversation_id: str) -> str | None:
    [row] = transaction.run("select ledger_data.conversation_source(%s) as source_id", conversation_id)
    source = row.source_id or ""
    return source.removeprefix(USER) if source.startswith(USER) else None


def _known(line: int, given: GivenTurn, stored: StoredTurn) -> Outcome | None:
    """None if it is a new text for a message with an id."""
    outcome = Outcome(line, stored.document_id, "present")
    if stored.is_gone:
        return replace(outcome, status="refused", reason=ERASED)
    return outcome if given.revision == stored.revision else None
