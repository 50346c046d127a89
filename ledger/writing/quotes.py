"""Turning a claim's quote into a span."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice

from ledger.db.database import Row, Transaction
from ledger.errors import InvalidInput
from ledger.records.results import Outcome
from ledger.text import Offsets, markup
from ledger.text.haystack import Haystack
from ledger.writing.call import refused

# Each may be a whole document of the largest size.
TEXTS_AT_ONCE = 16
# A quote may leave off a word's ending, but no part of a number, and no negation.
IN_NUMBER = rf"(?<=\d)(?=[.,]?\d|\^[-\d]|<sup>[-\d]|[{markup.SUPERSCRIPTS}])|(?<=\d[.,^])(?=\d)"
CUT_START = re.compile(
    rf"{IN_NUMBER}|(?<=(?<![\w).])[-\u2212.])(?=[$\u00a3\u20ac]?\d)|(?<=[A-Za-z])(?=[a-z])|(?<=\b[Nn]on-)"
)
CUT_END = re.compile(rf"{IN_NUMBER}|(?<=[a-z])(?=n?['\u2019]t\b|not\b)")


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
            document = _Document(cited["revision"], cited["text"])
            for row in citing[cited["document_id"], cited["prefix"]]:
                try:
                    if cited["reason"]:
                        raise InvalidInput(cited["reason"], cited["field"])
                    start, end = document.find(row)
                    rows.append(row | {"source_revision": cited["revision"], "span_start": start, "span_end": end})
                except InvalidInput as error:
                    refusals.append(refused(row["line"], row.get("claim_id"), error))
    return rows, refusals


class _Document:
    def __init__(self, revision: str, text: str) -> None:
        self._revision = revision
        self._text = text

    def find(self, row: Row) -> Offsets:
        quote = row["quote"]
        if "span_end" in row:
            there = self._text[row["span_start"] : row["span_end"]]
            if there != quote and not Haystack(there).is_only(quote):
                raise InvalidInput(f"it differs from the text at source_span, which is {there!r:.80}", "quote")
            return row["span_start"], row["span_end"]
        places = list(islice(self._verbatim(quote), 2)) or list(islice(self._haystack.places(quote), 2))
        if len(places) > 1:
            reason = f"it is ambiguous: it stands at {places[0][0]} and at {places[1][0]}; give a source_span"
        elif places:
            return places[0]
        elif (at := self._text.find(quote)) >= 0:
            reason = f"at {at} it is struck out, or part of a longer word or number; quote more, or give a source_span"
        else:
            reason = f"it is not in revision {self._revision:.19} of the document, word for word"
        raise InvalidInput(reason, "quote")

    def _verbatim(self, quote: str) -> Iterator[Offsets]:
        """Where it stands letter for letter, and means the same as it does alone."""
        text, start = self._text, -1
        while (start := text.find(quote, start + 1)) >= 0:
            end = start + len(quote)
            last = bisect_left(self._struck, (start,)) - 1
            is_struck = last >= 0 and start < self._struck[last][1]
            if not (is_struck or CUT_START.match(text, start) or CUT_END.match(text, end)):
                yield start, end

    @cached_property
    def _struck(self) -> list[Offsets]:
        return markup.struck(self._text)

    @cached_property
    def _haystack(self) -> Haystack:
        return Haystack(self._text)
