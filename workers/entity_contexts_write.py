"""Stores the names, types and descriptions of entities that an instance is sent."""

from collections.abc import Iterable

from ledger.flows.writing import WritingProcessor
from ledger.records.inputs import Entity
from ledger.records.results import Outcome
from ledger.writing import definitions
from ledger.writing.call import Numbered, WriteCall


class EntityContextsWrite(WritingProcessor):
    takes = Entity

    def write(self, call: WriteCall, given: Iterable[Numbered]) -> Iterable[Outcome]:
        # Two messages may describe one entity differently, and then the later stands. One call would refuse it.
        run: dict[str, Numbered] = {}
        for line, body in given:
            entity_id = Entity.of(body).entity_id
            if entity_id in run:
                yield from definitions.add_entities(call, run.values())
                run = {}
            run[entity_id] = (line, body)
        yield from definitions.add_entities(call, run.values())
