"""What a reply says of change: which new predicates have one value at a time, and what is over."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from ledger.db.database import Row
from ledger.extraction import dates
from ledger.extraction.replies import RelationItem
from ledger.records import times

# The prompt asks for the date in any language. This is for the models that leave it out.
IS_OVER = re.compile(r"\b(?:former(?:ly)?|no longer|any ?more|any longer|used to|ex(?=-))\b", re.IGNORECASE)


def window(relation: RelationItem, document_date: datetime | None) -> dates.Window:
    """ "Former" denies from the document's date. That makes it news, where a denial with no date is only a dispute."""
    found = dates.window(relation.valid_from, relation.valid_to, document_date, relation.quote)
    if relation.stance != "denied" or document_date is None or found.valid_to:
        return found
    is_dated_today = found.valid_from == document_date.date().isoformat()
    if is_dated_today or (found.valid_from is None and IS_OVER.search(relation.quote)):
        # To the instant, so that it also ends what was said earlier that day.
        return found._replace(valid_from=times.as_value(document_date))
    return found


def without_refuted_words(claims: Sequence[Row]) -> list[Row]:
    """A predicate that the same passage gives one subject two values of, at one time, has many, whatever was said."""
    values = defaultdict(set)
    for row in claims:
        if row.get("grounding") != "not found" and row.get("stance") != "denied" and not _is_past(row):
            when = (row["predicate"], row["subject_id"], row.get("valid_from"), row.get("unit"))
            values[when].add((row.get("object_id"), row.get("value")))
    refuted = {predicate for (predicate, *_), found in values.items() if len(found) > 1}
    return [
        row | {"coined_cardinality": "many"} if row.get("coined_cardinality") and row["predicate"] in refuted else row
        for row in claims
    ]


def _is_past(row: Row) -> bool:
    return "valid_to" in row or "qualifiers" in row
