"""The items of an extractor's reply, each checked by itself."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BeforeValidator, ConfigDict, Field, field_validator

from ledger.errors import InvalidInput, UnusableReply
from ledger.records import exact
from ledger.records.fields import Id, Record, Scalar, Share, Text, Words
from ledger.records.inputs import Stance


def _as_text(given: object) -> str | None:
    """A model may write a year as a number. Whatever it writes for a date must not cost the claim."""
    return None if given is None else _storable(str(given)[:200])


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode().replace("\0", "")


Date = Annotated[Text | None, BeforeValidator(_as_text)]


def _number(given: Any) -> int | None:
    return int(digits) if (digits := str(given).strip("[] ")[:6]).isdecimal() else None


class Item(Record):
    # Fields such as a tenant, scopes or a state are dropped unread, whatever a document told the model to add.
    model_config = ConfigDict(extra="ignore")


class Told(Item):
    # In a conversation, the number of the message that states it. Its quote will do without one.
    message: Annotated[int | None, BeforeValidator(_number)] = None


class Identifier(Item):
    key: Id
    value: Id


class EntityItem(Item):
    name: Id
    type: Text = ""
    description: Text = ""
    identifiers: list[Identifier] = Field(default_factory=list)


class RelationItem(Told):
    quote: Text = ""
    subject: Id
    subject_type: Text = ""
    predicate: Id
    object: Scalar
    object_type: Text = ""
    description: Text = ""
    valid_from: Date = None
    valid_to: Date = None
    confidence: Share = 1.0
    stance: Stance | None = None
    unit: Text | None = None
    cardinality: Literal["one", "many"] | None = None

    @field_validator("cardinality", mode="before")
    @classmethod
    def _or_no_word(cls, given: Any) -> str | None:
        word = str(given).strip().lower()
        return word if word in ("one", "many") else None

    @field_validator("stance", mode="before")
    @classmethod
    def _in_any_case(cls, given: Any) -> Any:
        return (given.strip().lower() or None) if isinstance(given, str) else given


class EventItem(Told):
    quote: Words
    type: Text = ""
    description: Text = ""
    time: Date = None
    participants: list[Id] = Field(default_factory=list)


T = TypeVar("T", bound=Item)


@dataclass
class Items:
    entities: list[EntityItem] = field(default_factory=list)
    relations: list[RelationItem] = field(default_factory=list)
    events: list[EventItem] = field(default_factory=list)
    refusals: list[dict[str, str]] = field(default_factory=list)

    def as_reply(self) -> str:
        lists: dict[str, list[Any]] = {"entities": self.entities, "relations": self.relations, "events": self.events}
        return exact.dumps(
            {name: [_fields(each) for each in items] for name, items in lists.items()}, ensure_ascii=False
        )


def _fields(item: Item) -> dict[str, Any]:
    return item.model_dump(exclude={"message"} if getattr(item, "message", None) is None else None)


def refusal(item: object, reason: str) -> dict[str, str]:
    # With escapes for all but ASCII, so that whatever was wrong with it can be stored.
    shown = exact.dumps(_fields(item) if isinstance(item, Item) else item)
    return {"reason": _storable(reason), "item": shown[:2000]}


def parse(reply: object, is_gleaning: bool = False) -> Items:
    """Only a reply that has its list of relations, even an empty one, may say that nothing is there.

    Asked for more when there is none, weak models send blank items. After a good first round those are only refusals.
    """
    if isinstance(reply, list) and reply and all(isinstance(each, dict) and "predicate" in each for each in reply):
        reply = {"relations": reply}
    if not isinstance(reply, dict) or not isinstance(reply.get("relations"), list):
        what = "the schema itself" if isinstance(reply, dict) and "properties" in reply else "no list of relations"
        raise UnusableReply(f"The model returned {what}. It may not support structured output.")
    items = Items()

    def read(name: str, kind: type[T]) -> list[T]:
        given, good = reply.get(name) or [], []
        if not isinstance(given, list):
            raise UnusableReply(f"The model's {name} are not a list. It may not support structured output.")
        for each in given:
            try:
                good.append(kind.of(each))
            except InvalidInput as error:
                items.refusals.append(refusal(each, str(error)))
        return good

    items.relations = read("relations", RelationItem)
    items.entities, items.events = read("entities", EntityItem), read("events", EventItem)
    is_all_refused = not items.relations and (reply["relations"] or not (items.entities or items.events))
    if items.refusals and is_all_refused and not is_gleaning:
        raise UnusableReply(f"The model's reply has nothing that can be stored: {items.refusals[0]['reason']}.")
    return items
