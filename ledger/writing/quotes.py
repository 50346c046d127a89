"""Turning a claim's quote into a span."""

import unicodedata
from collections import defaultdict
from itertools import islice
from typing import NamedTuple

from ledger.database import Transaction
from ledger.errors import InvalidInput
from ledger.records import Claim
from ledger.writing.call import Batch

# Each may be a whole document of the largest size.
TEXTS_AT_ONCE = 16


class Place(NamedTuple):
    revision: str | None
    start: int
    end: int


def locate(transaction: Transaction, batch: Batch[Claim]) -> dict[int, Place | InvalidInput]:
    """For each line, where its quote is, or why it has no one place."""
    citing: defaultdict[tuple[str, str | None], list[tuple[int, Claim]]] = defaultdict(list)
    for line, claim in batch:
        citing[claim.source_document_id, claim.source_revision].append((line, claim))

    places: dict[int, Place | InvalidInput] = {}
    remaining = iter(citing)
    while keys := list(islice(remaining, TEXTS_AT_ONCE)):
        documents, prefixes = map(list, zip(*keys, strict=True))
        for cited in transaction.rows("select * from ledger_data.cited_texts(%s, %s::text[])", documents, prefixes):
            for line, claim in citing[cited["document_id"], cited["prefix"]]:
                if cited["reason"]:
                    places[line] = InvalidInput(cited["reason"], cited["field"])
                else:
                    places[line] = _find(claim, cited["revision"], cited["text"])
    return places


def _find(claim: Claim, revision: str, text: str) -> Place | InvalidInput:
    quote, span = claim.quote, claim.source_span
    assert quote is not None
    if span is not None:
        if (there := text[span.start : span.end]) != quote:
            return InvalidInput(f"it differs from the text at source_span, which is {there!r:.80}", "quote")
        return Place(revision, span.start, span.end)
    start = text.find(quote)
    if start < 0 and any(unicodedata.normalize(form, quote) in text for form in ("NFC", "NFD")):
        return InvalidInput("its accents are composed otherwise than the document's; copy it from the text", "quote")
    if start < 0:
        return InvalidInput(f"it is not in revision {revision:.19} of the document, letter for letter", "quote")
    if (again := text.find(quote, start + 1)) >= 0:
        return InvalidInput(f"it is ambiguous: it stands at {start} and at {again}; give a source_span", "quote")
    return Place(revision, start, start + len(quote))
