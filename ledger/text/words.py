"""Turning text into the terms and names under which it is filed."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from py_rust_stemmers import SnowballStemmer

from ledger.text.scripts import UNSPACED, compile_on_use

# Raise this when any text would get other terms. The workers then file every passage and claim again.
VERSION = 2
LONGEST_WORD = 40
LONGEST_NAME = 12  # words, or characters of a script without spaces
# Other keys share an index with the terms, which never start with these.
MENTION, TITLE, SPEAKER, IDENTIFIER, FOREIGN = "@", "#", "^", "=", "~"

# `\w` leaves out combining marks, and so would cut up the words of Indic scripts.
MARKS = "".join(chr(code) for code in range(0x300, 0x2000) if unicodedata.category(chr(code)).startswith("M"))
# Korean has spaces, but joins its particles to the word before them.
BY_CHARACTER = rf"(?:{UNSPACED}|[\uac00-\ud7a3])"
IS_UNSPACED = compile_on_use(BY_CHARACTER)
# The last alternative would match ASCII too, but a character at a time.
WORD = compile_on_use(rf"(?=[\w{MARKS}])(?:{BY_CHARACTER}|(?:[0-9A-Za-z]+|(?!{BY_CHARACTER})(?:[^\W_]|[{MARKS}]))+)")
# These patterns look behind only after a first character, since a search can then skip to one.
ACCENTS = re.compile("[\u0300-\u036f](?:(?<=[A-Za-z].)[\u0300-\u036f]*|(?<=[\u0415\u0435]\u0308)|(?<=\u0301))")
# A hyphen at the end of a line or a page, which may be the word's own or only the printer's.
LINE_END_HYPHEN = re.compile(r"[-\u2010\xad](?<=[^\W\d_].)[ \t]*(?:\r?\n[ \t]*){1,2}(?=[^\W\d_])")
INVISIBLE = re.compile(r"[\xad\u2060](?!\s)")
# Normalising would make a raised digit or a fraction a part of the number or word before it.
RAISED = re.compile(r"[\xb2\xb3\xb9\xbc-\xbe\u2070\u2074-\u2079\u2150-\u215e](?:(?<=\d.)|(?<=[a-z]{3}.))")
QUALIFIER = re.compile(r"\s*\([^()]*\)\s*$")
WITHIN_NAME = re.compile(r"[ \-'\u2019]*")
COMMON_WORDS = """
    a an and are as at be been but by did do does for from had has have he her his how in into is it its of on or s
    she that the their there they this to was were what when where which who whom whose why with
    \u0432 \u0438 \u043d\u0430 \u043f\u043e \u0441 \u0447\u0442\u043e \u043a\u0442\u043e \u0433\u0434\u0435
"""
COMMON = frozenset(COMMON_WORDS.split())
ENGLISH = SnowballStemmer("english")
# The languages that their script tells. See `languages` for those in Latin letters.
BY_SCRIPT = {"CYRILLIC": "russian", "GREEK": "greek", "ARABIC": "arabic", "TAMIL": "tamil"}
STEMMERS = {script: SnowballStemmer(language) for script, language in BY_SCRIPT.items()}


def split(text: str) -> list[str]:
    """Words without their accents. In a script without spaces, each character is one."""
    return WORD.findall(plain(text))


def terms(text: str) -> list[str]:
    """Stems without the commonest words. A script without spaces gives each character and each adjacent pair.

    A word that is broken at the end of a line gives its parts, and then the whole.
    """
    text = plain(text)
    found, before = [], None
    for match in WORD.finditer(text):
        word = match[0]
        if len(word) == 1 and IS_UNSPACED.match(word):
            found.append(word)
            if before and before.end() == match.start():
                found.append(before[0] + word)
            before = match
        elif word.casefold() not in COMMON:
            found.append(stem(word))
    return found + [stem(word) for word in _rejoined(text)]


def title_name(title: str) -> str | None:
    """What a title names: "Mercury (planet)" is about Mercury."""
    stems = [stem(word) for word in split(QUALIFIER.sub("", title))]
    return " ".join(stems) if 0 < len(stems) <= LONGEST_NAME else None


def phrases(text: str, *, capitalised: bool) -> Iterator[tuple[int, int, str]]:
    """Each run of words that could be a title's name, with the places of its first word and past its last."""
    words = split(text)
    stems = [stem(word) for word in words]
    trails_off = [capitalised and word.islower() and word in COMMON for word in words]
    for start, word in enumerate(words):
        if not (capitalised and word.islower()):
            name = stems[start]
            if word.casefold() not in COMMON:
                yield start, start + 1, name
            for last in range(start + 1, min(start + LONGEST_NAME, len(words))):
                name = f"{name} {stems[last]}"
                if not trails_off[last]:
                    yield start, last + 1, name


def mentions(text: str) -> set[str]:
    """Runs of capitalised words, which stand for the entities of a text that nothing was extracted from."""
    text = LINE_END_HYPHEN.sub(lambda hyphen: "" if hyphen.string[hyphen.end()].islower() else "-", plain(text))
    runs: list[list[str]] = []
    end = None
    for match in WORD.finditer(text):
        if not match[0][0].isupper() or match[0].casefold() in COMMON:
            end = None
            continue
        if end is None or not WITHIN_NAME.fullmatch(text, end, match.start()):
            runs.append([])
        runs[-1].append(stem(match[0]))
        end = match.end()
    return {" ".join(run) for run in runs if len(run) <= LONGEST_NAME}


def _rejoined(text: str) -> Iterator[str]:
    for before, after in pairwise(LINE_END_HYPHEN.split(text)):
        yield "".join(WORD.findall(before[-LONGEST_WORD:])[-1:] + WORD.findall(after[:LONGEST_WORD])[:1])


def plain(text: str) -> str:
    if text.isascii():
        return text
    text = RAISED.sub(r" \g<0>", INVISIBLE.sub("", text))
    return unicodedata.normalize("NFC", ACCENTS.sub("", unicodedata.normalize("NFKD", text)))


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    word = word.casefold()[:LONGEST_WORD]
    script = unicodedata.name(word[0], "").partition(" ")[0] if word else ""
    return str(STEMMERS.get(script, ENGLISH).stem_word(word))
