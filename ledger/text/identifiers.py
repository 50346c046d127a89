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
# As a frequency in the index, so that "1.9.1" comes before "1.9.1-rc1".
WHOLE, PART = 2, 1


def whole(text: str) -> list[str]:
    """Each as its key in the index."""
    return [key for token in TOKEN.findall(words.plain(text).lower()) if (key := _key(token))]


def filed(text: str) -> dict[str, int]:
    """Also those within longer ones: the version in requests-2.32.4.tar.gz, and the host in an address."""
    keys = whole(text)
    return {part: PART for key in keys for each in _parts(key[1:]) if (part := _key(each))} | dict.fromkeys(keys, WHOLE)


def _key(token: str) -> str | None:
    if token.isalpha() or len(token) > LONGEST or PLAIN.fullmatch(token):
        return None
    return words.IDENTIFIER + VERSION_MARK.sub("", token)


def _parts(token: str) -> Iterator[str]:
    yield token.partition("://")[2] or token
    for piece in PIECES.split(token):
        joints = [joint.start() for joint in JOINTS.finditer(piece)][:MOST_JOINTS]
        starts, ends = [0, *(each + 1 for each in joints)], [*joints, len(piece)]
        yield from (piece[start:end] for start in starts for end in ends if start < end)
