"""Writing what claims are judged and named by: sources' weights and entities."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence

from ledger.db.database import Row, Transaction
from ledger.errors import InvalidInput
from ledger.records.inputs import Entity, LoadedEntity, Source
from ledger.records.results import Outcome
from ledger.writing.call import Numbered, R, WriteCall


def set_weights(
    call: WriteCall, given: Iterable[Numbered], is_loaded: bool = True, is_estimated: bool = False
) -> Iterator[Outcome]:
    def row(source: Source) -> Row:
        return {**source.model_dump(), "is_loaded": is_loaded, "is_estimated": is_estimated}

    return _once_each(call, Source, given, "set_weights", "source_id", row, ())


def add_entities(
    call: WriteCall, given: Iterable[Numbered], kind: type[Entity] = Entity, reads_ahead: bool = False
) -> Iterator[Outcome]:
    def row(entity: Entity) -> Row:
        # With a document, the scopes that matter are the document's.
        scopes = entity.policy_scope or ([] if entity.source_document_id else call.caller.default_scopes)
        fields = {**entity.model_dump(), "name": entity.name or entity.entity_id, "policy_scope": sorted(set(scopes))}
        if isinstance(entity, LoadedEntity) and entity.extraction:
            require_reviewer(call, "extraction")
            fields |= entity.extraction.as_row()
        return fields

    key_fields = ("policy_scope", "source_document_id", "extraction")
    return _once_each(call, kind, given, "add_entities", "entity_id", row, key_fields, reads_ahead)


def require_reviewer(call: WriteCall, field: str | None = None) -> None:
    if not call.as_reviewer:
        raise InvalidInput("only a reviewer may load it; give --as-reviewer", field)


def _once_each(
    call: WriteCall,
    kind: type[R],
    given: Iterable[Numbered],
    function: str,
    id_field: str,
    to_row: Callable[[R], Row],
    other_key_fields: tuple[str, ...],
    reads_ahead: bool = False,
) -> Iterator[Outcome]:
    """Two rows of one call for the same thing must agree. Otherwise each load would flip between them."""
    # Digests, since a file may name a million entities.
    first_seen: dict[bytes, tuple[int, int]] = {}

    def prepare(line: int, record: R) -> tuple[int, Row]:
        return line, {name: value for name, value in to_row(record).items() if name != "tenant_id"}

    def write(transaction: Transaction, batch: Sequence[tuple[int, Row]]) -> list[Outcome]:
        rows, outcomes = [], []
        for line, row in batch:
            named = repr([row.get(name) for name in (id_field, *other_key_fields)])
            key = hashlib.blake2b(named.encode(), digest_size=12).digest()
            content = hash(repr(row))
            first_line, first_content = first_seen.setdefault(key, (line, content))
            if first_line == line:
                rows.append({**row, "line": line})
            elif first_content == content:
                outcomes.append(Outcome(line, row[id_field], "present"))
            else:
                reason = f"line {first_line} gives it differently; keep one of the two"
                outcomes.append(Outcome(line, row[id_field], "refused", id_field, reason))
        return outcomes + call.send(transaction, function, rows)

    return call.stream(kind, given, prepare, write, reads_ahead)
