"""Turning a model's items into the records that are stored."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

from ledger import limits
from ledger.db.database import Row
from ledger.extraction import change, dates, grounding, prompt
from ledger.extraction.replies import EntityItem, EventItem, Items, RelationItem, refusal
from ledger.records import exact, times
from ledger.records.fields import instant
from ledger.records.inputs import Claim, Span
from ledger.records.results import Value
from ledger.records.vocabulary import Vocabulary
from ledger.text.haystack import Haystack
from ledger.writing.claims import as_row

UNKNOWN_TYPE = "thing"
SALTED = "ent_"
# An identifier that ties a name such as "User" or "User's sister" to one speaker. Such names are never compared.
OF_SPEAKER = "of_speaker"
# A comma must part thousands: "1,5" could be a decimal, and stays text.
NUMBER = re.compile(r"-?(?:[1-9]\d{0,2}(?:,\d{3})+|0|[1-9]\d{0,99})(\.\d{1,100})?", re.ASCII)
TRUTHS = {"true": True, "yes": True, "false": False, "no": False}
# What models write where they should write null.
NO_UNIT = ("", "null", "none", "n/a")


@dataclass(frozen=True)
class Chunk:
    document_id: str
    title: str | None
    published_at: datetime | None  # only if a writer stated it
    span_start: int
    text: str
    id_salt: str = ""
    context: str | None = None  # its speaker, headings and table header
    chunk_no: int | None = None  # if it is stored
    # For a message: the entity ids of speakers who are not known by their name, and a time that orders it among others.
    speakers: Mapping[str, str] = field(default_factory=dict)
    observed_at: datetime | None = None


def _key(name: str) -> str:
    return re.sub(r"\W+", "_", name).strip("_").upper()


def _tidy(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.split()))


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:20]


class Findings:
    """All that one extractor version found in one chunk."""

    def __init__(
        self,
        chunk: Chunk,
        vocabulary: Vocabulary,
        version: str,
        items: Items,
        earlier_ids: Mapping[str, str] | None = None,
        in_use: Sequence[str] = (),
    ) -> None:
        self._earlier_ids = earlier_ids or {}
        self._chunk = chunk
        self._vocabulary = vocabulary
        self._version = version
        self._haystack = Haystack(chunk.text)
        self._items = items
        self._whole = (chunk.span_start, chunk.span_start + len(chunk.text))
        self._types = {_key(name): name for name in prompt.entity_types(vocabulary)}
        self._predicates = {_key(name): name for name in in_use} | {
            _key(spelling): name for name, each in vocabulary.predicates.items() for spelling in (*each.aliases, name)
        }
        self._relations = items.relations
        self._mentions: dict[str, dict[str, EntityItem]] = {}
        self.entities: dict[str, Row] = {}
        self.events: dict[str, Row] = {}
        self.claims: list[Row] = []
        self.refusals = list(items.refusals)

        for mention in items.entities:
            self._mentions.setdefault(_tidy(mention.name), {}).setdefault(self._type(mention.type), mention)
        for mention in items.entities:
            self._entity(mention.name, mention.type)
        told: list[EventItem | RelationItem] = [*items.events, *items.relations]
        for item in told:
            try:
                if isinstance(item, EventItem):
                    self._add_event(item)
                else:
                    self._add_claim(item)
            except (ValueError, OverflowError) as error:
                self.refusals.append(refusal(item, str(error)))

    def as_json(self) -> str:
        # A name that is neither in the text nor part of anything grounded was invented.
        needed = {id for each in self.events.values() for id in each["participants"]}
        needed |= {
            row.get(end) for row in self.claims if row["grounding"] == "found" for end in ("subject_id", "object_id")
        }
        kept = [row for id, row in self.entities.items() if id in needed or self._haystack.find(row["name"])]
        found = {
            "entities": [{**row, "line": n} for n, row in enumerate(kept)],
            "events": list(self.events.values()),
            "claims": change.without_refuted_words(self.claims),
            "refusals": self.refusals,
        }
        return exact.dumps(found, default=datetime.isoformat)

    def _locate(self, item: EventItem | RelationItem) -> tuple[int, int] | None:
        span = grounding.locate(self._haystack, item, self._items)
        return span and (self._chunk.span_start + span[0], self._chunk.span_start + span[1])

    def _type(self, given: str) -> str:
        return self._types.get(_key(given)) or _key(given).lower()[: limits.ID_LENGTH] or UNKNOWN_TYPE

    def _entity(self, given_name: str, given_type: str) -> str:
        name, kind = _tidy(given_name)[: limits.ID_LENGTH], self._type(given_type)
        listed = self._mentions.get(name, {})
        if kind not in listed and len(listed) == 1 and (kind == UNKNOWN_TYPE or kind in prompt.LITERAL_TYPES):
            [kind] = listed
        mention = listed.get(kind)
        declared = self._vocabulary.entity_types.get(kind)
        identifiers = {
            each.key: _tidy(each.value)
            for each in (mention.identifiers if mention else [])
            if declared and each.key in declared.identifiers and self._owner(each.value, kind) == name
        }
        if speaker_id := self._chunk.speakers.get(name) or self._chunk.speakers.get(name.partition("'s ")[0]):
            identifiers[OF_SPEAKER] = speaker_id
        # Opaque, since a merge shows the surviving id to readers who may not see the name that it came from.
        entity_id = SALTED + _digest(self._chunk.id_salt, kind, name, identifiers)
        entity_id = self._chunk.speakers.get(name) or self._earlier_ids.get(entity_id, entity_id)
        self.entities[entity_id] = {
            "entity_id": entity_id,
            "name": name,
            "type": kind,
            "description": (mention and mention.description.strip()) or None,
            "identifiers": identifiers or None,
            "span_start": self._whole[0],
            "span_end": self._whole[1],
        }
        return entity_id

    def _type_in_relations(self, name: str) -> str:
        """A participant has no type of its own. One that is not among the entities is still the relations' namesake."""
        ends = [(each.subject, each.subject_type) for each in self._relations]
        ends += [(str(each.object), each.object_type) for each in self._relations if self._literal(each) is None]
        kinds = {self._type(kind) for other, kind in ends if _tidy(other) == _tidy(name)}
        return kinds.pop() if len(kinds) == 1 and _tidy(name) not in self._mentions else ""

    def _owner(self, identifier: str, kind: str) -> str | None:
        """The name of this type that the text puts last before an identifier or, with none there, first after it.

        An identifier merges entities with no judge, so the model's word alone must not say whose it is.
        """
        if (span := self._haystack.find(identifier)) is None:
            return None
        before, after = _tidy(self._chunk.text[: span[0]]), _tidy(self._chunk.text[span[1] :])
        names = [name for name, kinds in self._mentions.items() if kind in kinds]
        earlier = [(before.rfind(name) + len(name), len(name), name) for name in names if name in before]
        later = [(-after.find(name), len(name), name) for name in names if name in after]
        return max(earlier or later)[2] if earlier or later else None

    def _add_event(self, event: EventItem) -> None:
        span = self._locate(event)
        if span is None:
            raise ValueError("the event's quote is not in the chunk")
        time, description = None, event.description.strip()
        try:
            time = dates.resolve(event.time, self._chunk.published_at, event.quote)
        except ValueError:
            description = f"{description} (time: {dates.as_written(event.time or '', event.quote)})".strip()
        kind = _key(event.type).lower()[: limits.ID_LENGTH] or None
        participants = sorted({self._entity(name, self._type_in_relations(name)) for name in event.participants})
        quote = self._chunk.text[span[0] - self._whole[0] : span[1] - self._whole[0]]
        event_id = "evt_" + _digest(self._chunk.document_id, self._version, quote, kind, time, participants)
        self.events[event_id] = {
            "event_id": event_id,
            "type": kind,
            "time": instant("time", time),
            "participants": participants,
            "description": description or None,
            "span_start": span[0],
            "span_end": span[1],
        }

    def _add_claim(self, relation: RelationItem) -> None:
        span = self._locate(relation)
        start, end = span or self._whole
        window = change.window(relation, self._chunk.published_at)
        predicate = self._predicates.get(_key(relation.predicate), _key(relation.predicate))
        rules = self._vocabulary.predicates.get(predicate)
        value_type = rules and rules.value_type
        value = self._typed(relation.object, value_type, relation.quote) if value_type else self._literal(relation)
        unit = _tidy(relation.unit or "")
        has_unit = unit.lower() not in NO_UNIT
        if has_unit and value is None:
            self.refusals.append(refusal(relation, "unit: it was left out, since the object is an entity"))
        claim = Claim(
            subject_id=self._entity(relation.subject, relation.subject_type),
            predicate=predicate,
            object_id=self._entity(str(relation.object), relation.object_type) if value is None else None,
            value=value,
            unit=unit if has_unit and value is not None else None,
            # A beginning with no date says only that it was so.
            stance="holds" if relation.stance == "began" and window.valid_from is None else relation.stance,
            valid_from=window.valid_from,
            valid_to=window.valid_to,
            qualifiers=window.qualifiers or None,
            confidence=relation.confidence,
            observed_at=self._chunk.observed_at,
            description=relation.description.strip(),
            source_document_id=self._chunk.document_id,
            source_span=Span(start=start, end=end),
            extractor_version=self._version,
        )
        row = as_row(len(self.claims), claim)
        if relation.cardinality and not rules:
            row["coined_cardinality"] = relation.cardinality
        if span is None:
            row |= {"grounding": "not found", "offered_quote": relation.quote}
        else:
            # A claim belongs to the event that is told in the same words.
            told = (id for id, each in self.events.items() if each["span_start"] < end and start < each["span_end"])
            row |= {"grounding": "found", "event_id": next(told, None)}
        self.claims.append(row)

    def _literal(self, relation: RelationItem) -> Value | None:
        """The object as a value, or None if it is an entity."""
        if not isinstance(relation.object, str):
            return relation.object
        text, kind = _tidy(relation.object), self._type(relation.object_type)
        if kind in self._types.values() or text in self._mentions:
            return None
        if kind in prompt.LITERAL_TYPES:
            return self._typed(text, kind)
        return text if kind in ("date", "string", UNKNOWN_TYPE) else None

    def _typed(self, given: Value, value_type: str, quote: str = "") -> Value:
        """What cannot be read as that type stays text, for the vocabulary to reject if it asks for the type."""
        if value_type == "number" and not isinstance(given, str):
            return given
        text = _tidy(given if isinstance(given, str) else exact.dumps(given))
        if value_type == "number" and (number := NUMBER.fullmatch(text)):
            return (exact.fraction if number[1] else int)(text.replace(",", ""))
        if value_type == "date":
            with suppress(ValueError):
                return times.as_value(dates.resolve(text, self._chunk.published_at, quote))
            return dates.as_written(text, quote)
        return TRUTHS.get(text.lower(), text) if value_type == "boolean" else text
