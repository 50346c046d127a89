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
# What a copy from a web page leaves in a cell. Joiners stay, since some scripts spell with them.
UNSEEN = str.maketrans("", "", "\u00ad\u200b\u200e\u200f\u2060\ufeff")
# The forms of company, by their usual abbreviations, as `normalise` leaves them.
LEGAL_FORMS = {
    "public limited company": "plc",
    "limited liability company": "llc",
    "limited liability partnership": "llp",
    "limited partnership": "lp",
    "open joint stock company": "ojsc",
    "public joint stock company": "pjsc",
    "joint stock company": "jsc",
    "limited": "ltd",
    "incorporated": "inc",
    "corporation": "corp",
    "company": "co",
    "proprietary": "pty",
    "private": "pvt",
    "aktiengesellschaft": "ag",
    "gesellschaft mit beschrankter haftung": "gmbh",
    "aktiebolag": "ab",
    "besloten vennootschap": "bv",
    "naamloze vennootschap": "nv",
    "societe anonyme": "sa",
    "sociedad anonima": "sa",
    "societa per azioni": "spa",
    "limitada": "ltda",
}
SHORTER = LEGAL_FORMS | {"and": "&"}
LONG_FORM = re.compile(rf"(?<!\S)(?:{'|'.join(SHORTER)})(?!\S)")


def abbreviated(normal: str) -> str:
    """A normalised name with Limited as Ltd, and so on. That is grounds to propose a merge, and not to make one."""
    return LONG_FORM.sub(lambda match: SHORTER[match[0]], normal)


def as_shown(name: str) -> str:
    """Without the differences that nobody can see: in spaces, in unseen marks, and in how accents are encoded."""
    return " ".join(unicodedata.normalize("NFC", name.translate(UNSEEN)).split())


def normalise(name: str) -> str:
    """Without case, Latin accents, and punctuation that only separates words."""
    if name.isascii() and name.replace(" ", "").isalnum():  # as most are
        return " ".join(name.lower().split())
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
