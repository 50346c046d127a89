"""Appends the claims that an instance is sent."""

from collections.abc import Iterable

from ledger.flows import StoredClaim
from ledger.flows.writing import WritingProcessor
from ledger.records.fields import Record
from ledger.records.inputs import Claim
from ledger.records.results import Outcome
from ledger.writing import claims
from ledger.writing.call import Numbered, WriteCall


class TriplesWrite(WritingProcessor):
    takes = Claim

    @classmethod
    def accepts(cls, kind: type[Record]) -> bool:
        """A template may wire the extractor to it. Those claims are stored already, and need nothing more."""
        return kind in (Claim, StoredClaim)

    def write(self, call: WriteCall, given: Iterable[Numbered]) -> Iterable[Outcome]:
        return claims.append(call, given)
