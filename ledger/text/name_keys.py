"""The keys that a name is filed under, so that only names which share one are ever compared."""

import hashlib
import re
from collections.abc import Mapping
from functools import lru_cache

from ledger.text.names import abbreviated, normalise
from ledger.text.scripts import UNSPACED

# Raise this when any name would get other keys. The workers then file every name again.
VERSION = 3
MOST_WORDS = 16
STEM = 4
_UNSPACED = re.compile(UNSPACED)


def is_unspaced(text: str) -> bool:
    return _UNSPACED.search(text) is not None


def key(*parts: str) -> int:
    return int.from_bytes(hashlib.blake2b("\0".join(parts).encode(), digest_size=8).digest(), signed=True)


def words(normal: str) -> list[str]:
    """Of a normalised name. Where a script has no spaces, pairs of characters stand in."""
    if normal.isascii():
        return normal.replace("/", " ").split()
    found = []
    for word in normal.replace("/", " ").split():
        found += [word[n : n + 2] for n in range(len(word) - 1)] if len(word) > 2 and is_unspaced(word) else [word]
    return found


def initials(normal: str) -> str:
    """Short words are left out of most acronyms."""
    letters = "".join(word[0] for word in normal.split() if len(word) > 3)
    return letters if len(letters) > 1 else ""


def name_key(name: str, kind: str | None) -> int:
    return key("name", (kind or "").casefold(), normalise(name))


def identifier_keys(identifiers: Mapping[str, str], kind: str | None) -> set[int]:
    return {key("id", (kind or "").casefold(), scheme, value.strip()) for scheme, value in identifiers.items()}


def word_keys(word: str) -> list[int]:
    """One slip in a long word leaves its start or its end whole."""
    return [_stem_key(word[:STEM]), _stem_key("-" + word[-STEM:])] if len(word) > STEM else [_stem_key(word)]


@lru_cache(maxsize=50_000)
def _stem_key(stem: str) -> int:
    return key("word", stem)


def whole_key(parts: list[str]) -> int:
    """That of a name's words, in any order."""
    return key("word", "".join(sorted(parts)))


def loose_keys(name: str) -> list[int]:
    """Those of its words and its initials. The whole name serves if its words are common."""
    normal = normalise(name)
    parts = words(normal)[:MOST_WORDS]
    keys = {whole_key(words(abbreviated(normal))[:MOST_WORDS]), *(each for word in parts for each in word_keys(word))}
    if acronym := initials(normal):
        keys.add(key("word", acronym[:STEM]))
    return sorted(keys)
