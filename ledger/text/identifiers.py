"""Strings that mean something only as a whole: versions, addresses, codes and the names in programs."""

import re
from collections.abc import Iterator

from ledger.text import words

LONGEST = 200
TOKEN = re.compile(r"[0-9a-z_]+(?:[-.:/@+]{1,3}[0-9a-z_]+)*")
# A number that is written with a word's ending, or is short, is a quantity or a year.
PLAIN = re.compile(r"[a-z]+(?:[-/+:]+[a-z]+)*|[a-z](?:\.[a-z])+|\d{1,4}(?:st|nd|rd|th|s)?|_+")
VERSION_MARK = re.compile(r"^v(?=\d+\.\d)")
PIECES = re.compile(r"[:/@]+")
JOINTS = re.compile(r"[-_+]|\.(?=[a-z])")
MOST_JOINTS = 6
# As frequencies in the index. For 1.9.1 they put "1.9.1" before "tool-1.9.1.zip", and that before "1.9.1-rc1".
WHOLE, PART, START = 3, 2, 1


def whole(text: str) -> list[str]:
    """Each as its key in the index."""
    return [key for token in TOKEN.findall(words.plain(text).lower()) if (key := _key(token))]


def filed(text: str) -> dict[str, int]:
    """Also those within longer ones: the version in requests-2.32.4.tar.gz, and the host in an address."""
    keys = whole(text)
    parts = sorted((exactness, part) for key in keys for exactness, each in _parts(key[1:]) if (part := _key(each)))
    return {part: exactness for exactness, part in parts} | dict.fromkeys(keys, WHOLE)


def _key(token: str) -> str | None:
    if token.isalpha() or len(token) > LONGEST or PLAIN.fullmatch(token):
        return None
    return words.IDENTIFIER + VERSION_MARK.sub("", token)


def _parts(token: str) -> Iterator[tuple[int, str]]:
    yield PART, token.partition("://")[2] or token
    for piece in PIECES.split(token):
        joints = [joint.start() for joint in JOINTS.finditer(piece)][:MOST_JOINTS]
        starts, ends = [0, *(each + 1 for each in joints)], [*joints, len(piece)]
        for end in ends:
            exactness = PART if piece[end : end + 1] in ("", ".") else START
            yield from ((exactness, piece[start:end]) for start in starts if start < end)
