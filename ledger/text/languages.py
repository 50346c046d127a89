"""Stems for the languages, other than English, that are written in Latin letters.

A passage is long enough to show its language, and is filed under that language's stems as well as the English ones. So
a wrong guess loses nothing. A query is too short, and tries the stems of them all.
"""

import re
import unicodedata
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any

from py_rust_stemmers import SnowballStemmer

from ledger.text import words

LANGUAGES = {
    "da": "danish", "de": "german", "es": "spanish", "fi": "finnish", "fr": "french", "hu": "hungarian",
    "it": "italian", "nl": "dutch", "no": "norwegian", "pt": "portuguese", "ro": "romanian", "sv": "swedish",
    "tr": "turkish",
}  # fmt: skip
STEMMERS = {code: SnowballStemmer(name) for code, name in LANGUAGES.items()}
LATIN_WORD = re.compile(r"[a-z\xdf-\xf6\xf8-\u024f]{2,}")
# Words that only English has. Most English text has enough of them to be spared the guess.
ENGLISH = frozenset(["the", "and", "that", "with", "you", "this", "from", "by", "it", "are", "what", "which", "they"])
LEAST_ENGLISH = 0.04
LONGEST_SAMPLE = 500


def terms(text: str) -> list[str]:
    """Those to file beside the English ones."""
    found = _words(text)
    if not found or sum(word in ENGLISH for word in found) >= LEAST_ENGLISH * len(found):
        return []
    language, _ = _identifier().classify(" ".join(found)[:LONGEST_SAMPLE])
    return [] if language == "en" else [_term(word, language) for word in found]


def alternatives(query: str) -> dict[str, frozenset[str]]:
    """For each English term of a query, the others under which its word may be filed."""
    return dict(_alternatives(word) for word in _words(query) if word not in words.COMMON)


def held(text: str, spellings: Mapping[str, frozenset[str]]) -> set[str]:
    """Those of a query's terms that a text holds by the stems of its own language."""
    # The guesser takes half a second to load, so it is asked only if some language's stems would match.
    possible = frozenset().union(*alternatives(text).values()) if spellings else frozenset()
    if all(possible.isdisjoint(each) for each in spellings.values()):
        return set()
    own = set(terms(text))
    return {term for term, each in spellings.items() if not own.isdisjoint(each)}


def _words(text: str) -> list[str]:
    return LATIN_WORD.findall(unicodedata.normalize("NFC", text).lower())


@lru_cache(maxsize=10_000)
def _alternatives(word: str) -> tuple[str, frozenset[str]]:
    return words.stem(words.plain(word)), frozenset(_term(word, language) for language in LANGUAGES)


@lru_cache(maxsize=50_000)
def _term(word: str, language: str) -> str:
    return words.FOREIGN + words.plain(STEMMERS[language].stem_word(word[: words.LONGEST_WORD])).casefold()


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE)
    identifier.set_languages(["en", *LANGUAGES])
    return identifier
