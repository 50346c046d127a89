"""The little that must be known of SQL's syntax to take our own scripts apart."""

import itertools
import re

COMMENT_OR_STRING = re.compile(r"--[^\n]*|/\*.*?\*/|\b[eE]'(?:[^'\\]|\\.|'')*'|'(?:[^']|'')*'", re.DOTALL)
SEMICOLON_OR_QUOTED = re.compile(rf'{COMMENT_OR_STRING.pattern}|"[^"]*"|(\$\w*\$).*?\1|;', re.DOTALL)


def statements(script: str) -> list[str]:
    """Each with the comments before it."""
    ends = [each.end() for each in SEMICOLON_OR_QUOTED.finditer(script) if each[0] == ";"]
    pieces = (script[start:end] for start, end in itertools.pairwise([0, *ends, len(script)]))
    return [each for each in pieces if code_of(each).strip(" \n;")]


def code_of(text: str) -> str:
    """Of the same length, with comments blanked and strings filled, so that nothing in them is taken for SQL."""
    return COMMENT_OR_STRING.sub(lambda found: (" " if found[0][0] in "-/" else "'") * len(found[0]), text)
