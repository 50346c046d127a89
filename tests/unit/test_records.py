"""Records that a caller makes."""

import pytest

from ledger import Claim, InvalidInput


def test_making_a_bad_claim_raises_our_error():
    cited = {"source_document_id": "doc", "quote": "Acme makes anvils.", "extractor_version": "v1"}
    with pytest.raises(InvalidInput, match=r"^confidence: it must be less than or equal to 1, not 2$"):
        Claim(subject_id="org:acme", predicate="MAKES", value="anvils", confidence=2, **cited)
