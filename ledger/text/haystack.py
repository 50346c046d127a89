"""Finding a quote in a text.

White space, quote marks, Unicode composition, ligatures, line-end hyphens and markup may differ. Texts are compared
as whole words and numbers, so "5 million" is not found in "15 million", nor "10" in "10^6", nor "can" in "can't".
"""

import re
import unicodedata
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from sys import intern

from ledger.text import Offsets, markup
from ledger.text.scripts import UNSPACED, compile_on_use

QUOTE_MARKS = "\"'`\u00ab\u00bb\u2018\u2019\u201a\u201b\u201c\u201d\u201e\u201f\u2039\u203a\u300c\u300d\u300e\u300f"
# Combining marks, and the blocks of the Indic scripts, whose vowel signs \w leaves out.
MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0970-\u0dff"
LETTER = rf"(?:(?!{UNSPACED})[\w{MARKS}])"
POWER = r"(?:\^(?:[-+]?[0-9a-zA-Z]+(?:\.\d+)?|\([^()\s]+\)|\{[^{}\s]+\}))"
TOKEN = compile_on_use(
    rf"""
    (?:(?<![\w)])-[$\u00a3\u00a5\u20ac]?)?(?:(?<![\w.])\.)?\d+(?:(?:[.,:/]|[eE][-+])\d+)*{LETTER}*{POWER}?  # a number
    | [a-zA-Z]{{1,3}}{POWER}        # a unit, with its power
    | {LETTER}+(?:['\u2019]t\b)?    # a word, with its n't
    | [{QUOTE_MARKS}]+
    | \S[\u3099\u309a]?
    """,
    re.VERBOSE,
)
LINE_END_HYPHEN = re.compile(r"(?<=[^\W\d])-[ \t]*[\r\n\f]\s*(?=[^\W\d])")
CODE_WITH_ENDING = re.compile(r"(?<=\w)`+(?=[a-z])")
NEGATING_PREFIX = re.compile(r"\b(?:[Nn]on|[Uu]n)-(?=\w)")
CODE_MARK, STRUCK = "`", "~~"


class Haystack:
    def __init__(self, text: str) -> None:
        self.text = text
        self._plain = plain = markup.Plain(text)
        self._keys, self._starts, self._ends = _tokens(plain.text)
        # The rest is by the number of a token: where one may go on from it, and whether a quote may begin there.
        self._skips: defaultdict[int, list[int]] = defaultdict(list)
        for start, end in plain.asides():
            first, after = bisect_left(self._starts, start), bisect_left(self._starts, end)
            if first < after and self._ends[after - 1] <= end:
                self._skips[first].append(after)
        self._joined: dict[int, str] = {}
        self._no_start = {bisect_left(self._starts, match.end()) for match in NEGATING_PREFIX.finditer(plain.text)}
        self._no_end: set[int] = set()
        for match in LINE_END_HYPHEN.finditer(plain.text):
            hyphen = bisect_left(self._starts, match.start())
            self._joined[hyphen - 1] = self._keys[hyphen - 1] + self._keys[hyphen + 1].removeprefix(STRUCK)
            # "Berlin-Brandenburg" is two words wherever the line ends.
            if not (plain.text[match.start() - 1].islower() and plain.text[match.end()].isupper()):
                self._no_start |= {hyphen, hyphen + 1}
                self._no_end |= {hyphen, hyphen + 1}
        for match in CODE_WITH_ENDING.finditer(plain.text):
            mark = bisect_left(self._starts, match.start())
            self._joined[mark - 1] = self._keys[mark - 1] + self._keys[mark + 1]
        self._numbers: defaultdict[str, array[int]] = defaultdict(lambda: array("i"))
        for numbered in (enumerate(self._keys), self._joined.items()):
            for number, key in numbered:
                self._numbers['"' if key == CODE_MARK else key].append(number)

    def find(self, quote: str) -> Offsets | None:
        """The span of the first place where the quote stands."""
        return next(self.places(quote), None)

    def is_only(self, quote: str) -> bool:
        """Whether the text says this and nothing more."""
        span = self.find(quote)
        return span is not None and not any(map(str.isalnum, self.text[: span[0]] + self.text[span[1] :]))

    def places(self, quote: str) -> Iterator[Offsets]:
        """The span of each place where the quote stands, in order."""
        # Models often put quote marks of their own around it.
        for candidate in dict.fromkeys((quote.strip(), quote.strip().strip(QUOTE_MARKS))):
            wanted = [key for key in _tokens(markup.Plain(candidate).text)[0] if key != CODE_MARK]
            if not any(character.isalnum() for key in wanted for character in key):
                continue
            found = False
            for first in sorted(self._numbers.get(wanted[0], ())):
                if first not in self._no_start and (after := self._follow(first, wanted)):
                    found = True
                    yield self._span(first, after, candidate)
            if found:
                return

    def _follow(self, first: int, wanted: list[str]) -> int | None:
        """The number of the token after the quote, if that can start at this one."""
        keys = self._keys
        # A quote that gives a table's pipes must give them all, or a value could slip into an empty cell.
        kept = "|" if "|" in wanted else None
        reached = {first}
        for count, key in enumerate(wanted):
            waiting = list(reached) if count else []
            while waiting:
                at = waiting.pop()
                for after in self._skips.get(at, ()):
                    if after not in reached and not (keys[at] == kept and after == at + 1):
                        reached.add(after)
                        waiting.append(after)
            joined = {at + 3 for at in reached if self._joined.get(at) == key}
            same = (key, CODE_MARK) if key == '"' else (key,)
            if not (reached := joined | {at + 1 for at in reached if at < len(keys) and keys[at] in same}):
                return None
        return min(reached - self._no_end, default=None)

    def _span(self, first: int, after: int, quote: str) -> Offsets:
        start, end = self._plain.stored_span(self._starts[first], self._ends[after - 1])
        if (at := self.text.find(quote, max(end - len(quote), 0), start + len(quote))) >= 0 and at <= start:
            return at, at + len(quote)
        return markup.with_its_marks(self.text, start, end)


def _tokens(plain: str) -> tuple[list[str], "array[int]", "array[int]"]:
    """What each token is compared by, its start and its end. One that is struck out equals no plain one."""
    keys, starts, ends = [], array("i"), array("i")
    for match in TOKEN.finditer(plain):
        keys.append(intern(_key(match[0])))
        starts.append(match.start())
        ends.append(match.end())
    for start, end in markup.struck(plain):
        for number in range(bisect_left(starts, start), bisect_left(starts, end)):
            keys[number] = STRUCK + keys[number]
    return keys, starts, ends


def _key(token: str) -> str:
    if token[0] in QUOTE_MARKS:
        return '"' if token.strip(CODE_MARK) else CODE_MARK
    return token if token.isascii() else unicodedata.normalize("NFC", token).replace("\u2019", "'")
