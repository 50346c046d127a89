"""Showing a model some messages at once, and giving each item of its reply back to the message that says it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ledger.extraction import prompt
from ledger.extraction.conversations import MessageInContext, Utterance
from ledger.extraction.findings import Chunk
from ledger.extraction.replies import EntityItem, EventItem, Items, RelationItem
from ledger.models.chat import object_schema
from ledger.text.haystack import Haystack

INSTRUCTIONS = """\
The passage is part of a conversation. Each message starts with its number, its date if that is known, and its speaker.
- Give each relation and event the number of the one message that states it, and copy its quote from that message.
- "I", "me" and "we" are that message's speaker. Write the speaker's name as it stands there, even if it is only \
"User". Write what is theirs and has no name in this way: "User's sister".
- A short reply such as "Yes" or "Lisbon" states what it answers. Its quote is the reply, and not the question.
- Work out "today" and "last month" from that message's own date.
- Messages marked [context] are there only to be understood. Extract nothing from them.
"""
FIRST_PERSON = ("i", "me", "myself", "we", "us", "speaker", "the speaker")
SECOND_PERSON = ("you", "yourself")
THE_USER = ("user", "the user")
OWNED = re.compile(r"(my|our|your|(?:the )?user['\u2019]s) (.+)", re.IGNORECASE)
NOT_KEPT = "(not kept, since it may be from another message)"


class MessagePart(NamedTuple):
    """A chunk of a message. Most messages have one."""

    chunk: Chunk
    message: MessageInContext


def schema(of_passages: dict[str, Any]) -> dict[str, Any]:
    """With no descriptions: one could draw on any message in view, and would outlive that message's erasure."""
    lists = {}
    for name, each in of_passages["properties"].items():
        fields = {field: form for field, form in each["items"]["properties"].items() if field != "description"}
        number = {} if name == "entities" else {"message": {"type": "integer"}}
        lists[name] = {**each, "items": object_schema(**number, **fields)}
    return object_schema(**lists)


class Transcript:
    """The parts are of one conversation, have the same scopes, and are in order."""

    def __init__(self, parts: Sequence[MessagePart]) -> None:
        self.parts = parts
        own = {part.message.document_id for part in parts}
        earlier = {turn.document_id: turn for part in parts for turn in part.message.earlier}
        self._context = sorted((turn for id, turn in earlier.items() if id not in own), key=lambda turn: turn.number)
        self._turns: list[Utterance] = [*self._context, *(part.message for part in parts)]
        self._haystacks = [Haystack(part.chunk.text) for part in parts]
        self.document_ids = list(dict.fromkeys(turn.document_id for turn in self._turns))

    @property
    def passage(self) -> str:
        first = self.parts[0]
        lines = [(turn.number, _line("context", turn, turn.text)) for turn in self._context]
        for number, (chunk, message) in enumerate(self.parts, start=1):
            text = f"{chunk.context or message.speaker + ':'} ...{chunk.text}" if chunk.span_start else chunk.text
            lines.append((message.number, _line(str(number), replace(message, published_at=chunk.published_at), text)))
        lines.sort(key=lambda line: line[0])
        before = "".join(f"{line}\n" for place, line in lines if place < first.message.number)
        rest = "\n".join(line for place, line in lines if place >= first.message.number)
        return f"{INSTRUCTIONS}\n{before}{prompt.passage(rest, first.chunk.title, first.chunk.published_at)}"

    def share_out(self, items: Items) -> list[tuple[Chunk, Items]]:
        """For each part, its chunk and its items. None keeps words that may be another message's."""
        shares = [Items() for _ in self.parts]
        is_alone = len(self.document_ids) == 1
        for each in items.refusals:
            shares[0].refusals.append(each if is_alone else _refusal(each["reason"].partition(":")[0] + ": unreadable"))
        told: list[RelationItem | EventItem] = [*items.relations, *items.events]
        for item in told:
            place, is_found = self._place(item)
            if place is None:
                shares[0].refusals.append(_refusal("its quote is in none of the messages that were to be read"))
                continue
            kept = {"description": ""} | ({} if is_found or is_alone else {"quote": NOT_KEPT})
            try:
                if isinstance(item, RelationItem):
                    shares[place].relations.append(self._relation(item.model_copy(update=kept), self.parts[place]))
                elif is_found:
                    names = [self._name(name, self.parts[place].message) for name in item.participants]
                    shares[place].events.append(item.model_copy(update=kept | {"participants": names}))
                else:
                    raise ValueError("the event's quote is not in the message")
            except ValueError as error:
                shares[place].refusals.append(_refusal(str(error)))
        for share in shares:
            share.entities = self._entities(items.entities, share)
        return [(self._chunk(part), share) for part, share in zip(self.parts, shares, strict=True)]

    def _place(self, item: RelationItem | EventItem) -> tuple[int | None, bool]:
        """Which part an item belongs to, and whether its quote is there. The quote outweighs the model's number."""
        places = [place for place, haystack in enumerate(self._haystacks) if haystack.find(item.quote)]
        named = 0 if len(self.parts) == 1 else (item.message or 0) - 1
        if places:
            subject = item.subject if isinstance(item, RelationItem) else None
            return min(places, key=lambda place: (place != named, self.parts[place].message.speaker != subject)), True
        is_from_context = any(Haystack(turn.text).find(item.quote) for turn in self._context)
        return (named if 0 <= named < len(self.parts) and not is_from_context else None), False

    def _relation(self, item: RelationItem, part: MessagePart) -> RelationItem:
        names = {"subject": self._name(item.subject, part.message)}
        if isinstance(item.object, str) and item.object_type.lower() not in prompt.LITERAL_TYPES:
            names["object"] = self._name(item.object, part.message)
        if names["subject"] in self._speakers and not item.subject_type:
            names["subject_type"] = "person"
        return item.model_copy(update=names)

    def _name(self, given: str, message: MessageInContext) -> str:
        """A model often leaves a pronoun, which as a name would make one person of all who use it."""
        name = " ".join(given.split())
        if owned := OWNED.fullmatch(name):
            owner = {"my": "I", "our": "I", "your": "you"}.get(owned[1].lower(), owned[1][:-2])
            return f"{self._name(owner, message)}'s {owned[2]}"
        if name in self._speakers or name == "US":
            return name
        if name.lower() in FIRST_PERSON:
            return message.speaker
        if name.lower() in SECOND_PERSON:
            if len(others := self._speakers - {message.speaker}) != 1:
                raise ValueError('it cannot be told who "you" is')
            return others.pop()
        if name.lower() in THE_USER:
            users = {turn.speaker for turn in self._turns if turn.role in ("user", "human")}
            return message.speaker if message.speaker in users else users.pop() if len(users) == 1 else "User"
        return next((speaker for speaker in self._speakers if speaker.lower() == name.lower()), name)

    @property
    def _speakers(self) -> set[str]:
        return {turn.speaker for turn in self._turns}

    def _entities(self, listed: Sequence[EntityItem], share: Items) -> list[EntityItem]:
        """A speaker's name is in each of their messages, so it counts only where something is said of them."""
        used = {name for each in share.relations for name in (each.subject, each.object)}
        used |= {name for each in share.events for name in each.participants}
        idle = {name.lower() for name in self._speakers - used} | {*FIRST_PERSON, *SECOND_PERSON, "the user"} - {"us"}
        kept = (
            each for each in listed if each.name in used or not (each.name.lower() in idle or OWNED.match(each.name))
        )
        return [each.model_copy(update={"description": ""}) for each in kept]

    def _chunk(self, part: MessagePart) -> Chunk:
        message = part.message
        ids = {turn.speaker: message.entity_id(turn) for turn in (*self._turns, message)}
        speakers = dict(message.nameless_ids) | {name: id for name, id in ids.items() if id}
        return replace(part.chunk, speakers=speakers, observed_at=message.observed_at)


def _line(label: str, turn: Utterance, text: str) -> str:
    return f"[{label}] {f'({turn.published_at.date()}) ' if turn.published_at else ''}{text}"


def _refusal(reason: str) -> dict[str, str]:
    return {"reason": reason, "item": NOT_KEPT}
