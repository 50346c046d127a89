"""Finding a model's quote in its chunk.

Only white space, quote marks and Unicode composition may differ. Texts are compared as whole words and numbers, so
"5 million" is not found in "15 million", nor "can" in "can't".
"""

import re
import unicodedata

from ledger.text.scripts import UNSPACED, compile_on_use

QUOTE_MARKS = "\"'`\u00ab\u00bb\u2018\u2019\u201a\u201b\u201c\u201d\u201e\u201f\u2039\u203a\u300c\u300d\u300e\u300f"
AS_ONE_MARK = str.maketrans(dict.fromkeys(QUOTE_MARKS, '"'))
# Combining marks, and the blocks of the Indic scripts, whose vowel signs \w leaves out.
MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0970-\u0dff"
LETTER = rf"(?:(?!{UNSPACED})[\w{MARKS}])"
TOKEN = compile_on_use(
    rf"""
    (?:(?<![\w)])[-\u2212])?(?:(?<![\w.])\.)?\d+(?:[.,:/]\d+)*{LETTER}*  # a number, with its sign and its parts
    | {LETTER}+(?:['\u2019]t\b)?                                        # a word, with its n't
    | [{QUOTE_MARKS}]+
    | \S[\u3099\u309a]?
    """,
    re.VERBOSE,
)
SEPARATOR = "\0"


class Haystack:
    def __init__(self, text: str) -> None:
        self._tokens = list(TOKEN.finditer(text))
        self._joined = _join([token[0] for token in self._tokens])

    def find(self, quote: str) -> tuple[int, int] | None:
        """The span of the first place where the quote stands."""
        # Models often put quote marks of their own around it.
        for candidate in (quote, quote.strip().strip(QUOTE_MARKS)):
            words = TOKEN.findall(candidate)
            if any(character.isalnum() for character in candidate) and (at := self._joined.find(_join(words))) >= 0:
                first = self._joined.count(SEPARATOR, 0, at)
                return self._tokens[first].start(), self._tokens[first + len(words) - 1].end()
        return None


def _join(words: list[str]) -> str:
    plain = (re.sub('"+', '"', unicodedata.normalize("NFC", word).translate(AS_ONE_MARK)) for word in words)
    return SEPARATOR + "".join(word.replace(SEPARATOR, "\ufffd") + SEPARATOR for word in plain)
