"""When two spellings are one name. Equal names merge unjudged, so a doubtful difference is kept."""

import re
import unicodedata

# As plain digits, these would turn 10² into 102.
RAISED_OR_SPLIT = ("<super>", "<sub>", "<fraction>")
# Hook, horn and dot below, or two marks on a letter: Vietnamese, where marks tell names apart.
TELLING_MARKS = re.compile("[\u0309\u031b\u0323]|[\u0300-\u036f]{2}")
LATIN_ACCENTS = re.compile("(?<=[a-z])[\u0300-\u036f]+")
PLAIN = str.maketrans(
    dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2015\u2212", "-")
    | dict.fromkeys("\u2018\u2019\u02bc`", "'")
    | dict.fromkeys("\u201c\u201d\u201e\u00ab\u00bb", '"')
    | dict.fromkeys("\u00ad\u200b\u200e\u200f\ufeff\u2122\u00ae\u00a9", "")
)
INITIALS = re.compile(r"(?<![\w.])(?:[^\W\d_]\.)+[^\W\d_](?![^\W_])")
APOSTROPHE = re.compile(r"(?<=[^\W\d_])'(?=[^\W\d_])")
PUNCTUATION = re.compile(r"""[-_.,:;"()\[\]]+""")


def normalise(name: str) -> str:
    """Without case, Latin accents, and punctuation that only separates words."""
    text = name.translate(PLAIN)
    if not text.isascii():
        text = "".join(map(_plain_form, text)).translate(PLAIN)
    text = unicodedata.normalize("NFD", text.casefold())
    if not TELLING_MARKS.search(text):
        text = LATIN_ACCENTS.sub("", text)
    text = APOSTROPHE.sub("", unicodedata.normalize("NFC", text).strip())
    text = INITIALS.sub(lambda match: match[0].replace(".", ""), text)
    return " ".join(PUNCTUATION.sub(_separator, text).split()) or name.strip()


def _plain_form(character: str) -> str:
    if unicodedata.decomposition(character).startswith(RAISED_OR_SPLIT):
        return character
    return unicodedata.normalize("NFKC", character)


def _separator(match: re.Match[str]) -> str:
    marks = match[0]
    before, after = match.string[: match.start()][-1:], match.string[match.end() :][:1]
    if before.isdigit() and after.isdigit():  # 1.5, 1-5
        return marks
    starts_word = len(marks) > 1 or not before.strip()
    if sign := starts_word and after.isalnum() and re.search(r"-?\.$|-$" if after.isdigit() else r"(?<!\.)\.$", marks):
        return " " + sign[0]  # -5, .5, .NET
    if marks.startswith("-") and (before.isalnum() and (len(marks) > 1 or not after.strip()) and marks[:2] != "--"):
        return "- "  # the grade A-
    return " "
