"""Turning a claim's quote into a span."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

from ledger.db.database import Row, Transaction
from ledger.errors import InvalidInput
from ledger.records.results import Outcome
from ledger.writing.call import refused

# Each may be a whole document of the largest size.
TEXTS_AT_ONCE = 16


def locate(transaction: Transaction, batch: Sequence[Row]) -> tuple[list[Row], list[Outcome]]:
    """The claims' rows, each with a span; and a refusal for each whose quote has no one place."""
    rows: list[Row] = []
    refusals: list[Outcome] = []
    citing: defaultdict[tuple[str, str | None], list[Row]] = defaultdict(list)
    for row in batch:
        (citing[row["source_document_id"], row.get("source_revision")] if "quote" in row else rows).append(row)

    remaining = iter(citing)
    while keys := list(islice(remaining, TEXTS_AT_ONCE)):
        documents, prefixes = map(list, zip(*keys, strict=True))
        for cited in transaction.rows("select * from ledger_data.cited_texts(%s, %s::text[])", documents, prefixes):
            for row in citing[cited["document_id"], cited["prefix"]]:
                try:
                    if cited["reason"]:
                        raise InvalidInput(cited["reason"], cited["field"])
                    start, end = _find(row, cited["revision"], cited["text"])
                    rows.append(row | {"source_revision": cited["revision"], "span_start": start, "span_end": end})
                except InvalidInput as error:
                    refusals.append(refused(row["line"], row.get("claim_id"), error))
    return rows, refusals


def _find(row: Row, revision: str, text: str) -> tuple[int, int]:
    quote = row["quote"]
    if "span_end" in row:
        if (there := text[row["span_start"] : row["span_end"]]) != quote:
            raise InvalidInput(f"it differs from the text at source_span, which is {there!r:.80}", "quote")
        return row["span_start"], row["span_end"]
    start = text.find(quote)
    if start < 0 and any(unicodedata.normalize(form, quote) in text for form in ("NFC", "NFD")):
        raise InvalidInput("its accents are composed otherwise than the document's; copy it from the text", "quote")
    if start < 0:
        raise InvalidInput(f"it is not in revision {revision:.19} of the document, letter for letter", "quote")
    if (again := text.find(quote, start + 1)) >= 0:
        raise InvalidInput(f"it is ambiguous: it stands at {start} and at {again}; give a source_span", "quote")
    return start, start + len(quote)
