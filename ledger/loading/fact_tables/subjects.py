"""A table's ids are often names, which another table spells otherwise. As entities, they are compared by name."""

import re
from collections.abc import Iterable

from ledger.writing import definitions
from ledger.writing.call import Numbered, WriteCall, raise_if_refused

# Such as org:acme, emp_7 or 01234567. Codes that look alike are no likelier to be one thing.
CODE = re.compile(r"\S*[\d:/_@]\S*|[\W\d]+|.")


def record(call: WriteCall, claims: Iterable[Numbered]) -> None:
    """Each cites its claim's part, and so goes when that does. It hides no name or type: see ledger_data.is_bare."""
    named = {
        (claim["source_document_id"], entity_id): None
        for _, claim in claims
        if isinstance(claim, dict)
        for entity_id in (claim["subject_id"], claim.get("object_id"))
        if isinstance(entity_id, str) and not CODE.fullmatch(entity_id)
    }
    entities = ({"entity_id": entity_id, "source_document_id": part} for part, entity_id in named)
    for outcome in definitions.add_entities(call, enumerate(entities, start=1)):
        raise_if_refused(outcome)
