"""The kinds of record that a load takes."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from ledger import limits
from ledger.records import inputs
from ledger.records.fields import Record
from ledger.records.results import Outcome
from ledger.writing import definitions, events, restoring
from ledger.writing.call import Numbered, WriteCall


class Kind(NamedTuple):
    """A file with any name is of the first kind for which it has all the `marks` as columns."""

    name: str
    record: type[Record]
    write: Callable[[WriteCall, Iterable[Numbered]], Iterator[Outcome]]
    marks: tuple[str, ...]
    line_length: int = limits.LINE_LENGTH


CLAIMS = Kind("claims", inputs.LoadedClaim, restoring.append_claims, ("predicate",))
TABLE_ROWS = CLAIMS._replace(record=inputs.SourcedClaim)
DOCUMENTS = Kind(
    "documents",
    inputs.LoadedDocument,
    restoring.add_documents,
    ("document_id", "text"),
    limits.DOCUMENT_LINE_LENGTH,
)
# In the order of loading: each may cite those before it.
KINDS = (
    Kind("retractions", inputs.Retraction, restoring.retract, ("kind", "target")),
    Kind("sources", inputs.Source, definitions.set_weights, ("source_id", "weight")),
    # Only an export of release 0.1.0 has these two, so they are known by their files' names alone.
    DOCUMENTS._replace(name="first_documents", marks=()),
    CLAIMS._replace(name="first_claims", marks=()),
    DOCUMENTS,
    Kind("events", inputs.Event, events.record, ("event_id", "payload")),
    Kind(
        "entities",
        inputs.LoadedEntity,
        partial(definitions.add_entities, kind=inputs.LoadedEntity, reads_ahead=True),
        ("entity_id",),
    ),
    Kind("extracted_events", inputs.ExtractedEvent, restoring.add_extracted_events, ("event_id", "extraction")),
    CLAIMS,
    Kind("merges", inputs.Merge, restoring.merge, ("entity_id", "other_id")),
    # Its columns are those of a claim too, so it is known by its file's name alone.
    Kind("preferences", inputs.Preference, restoring.prefer, ()),
)
