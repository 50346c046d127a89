"""What the indexes file, for each version of them. Stored terms and keys are found only by the code that made them."""

import hashlib

import pytest

from ledger.text import identifiers, languages, name_keys, words

SAMPLES = [
    "The Ferries' head-office moved to São Paulo, in v1.2.3 (CVE-2024-47081).",
    "Acme Holdings, Inc.",
    "J. R. Müller & Söhne GmbH",
    "Президент Российской Федерации",
    "𠮷野家 東京電力ホールディングス 서울특별시에서 กรุงเทพมหานคร",
    "भारतीय रिज़र्व बैंक القاهرة ＡＢＣ ﬁnance",
]
PRINTED = " Nordic Tur-\nbines has 75² in\xadlets."
FILINGS = {
    words: lambda text: (
        words.terms(text + PRINTED),
        sorted(words.mentions(text)),
        words.title_name(text),
        identifiers.filed(text),
        languages.terms(text),
    ),
    name_keys: lambda text: (
        name_keys.name_key(text, "company"),
        sorted(name_keys.loose_keys(text + " and Company")),
        sorted(name_keys.identifier_keys({"lei": text}, "company")),
    ),
}
DIGESTS = {(words, 2): "c6ba22496d96b5d7", (name_keys, 3): "9beb7cda6a9a6bb7"}


@pytest.mark.parametrize("module", FILINGS, ids=lambda module: module.__name__)
def test_a_change_in_what_is_filed_comes_with_a_new_version(module):
    digest = hashlib.sha256(repr(list(map(FILINGS[module], SAMPLES))).encode()).hexdigest()[:16]
    assert digest == DIGESTS.get((module, module.VERSION)), "Raise the module's VERSION, and add its digest here."
