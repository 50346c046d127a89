"""A text as its reader sees it: without the marks of Markdown, reST and typesetting, but with the way back."""

import html
import re
import unicodedata
from bisect import bisect_right

from ledger.text import Offsets

SUPERSCRIPTS = "\u2070\u00b9\u00b2\u00b3\u2074-\u207b"
LIGATURES = {"\u00e6": "ae", "\u00c6": "Ae", "\u0153": "oe", "\u0152": "Oe"}
# Each rule looks only at a mark's neighbours, so that a quote and the text that it was cut from come out alike.
CHANGED = re.compile(
    rf"""(?=[^\w\s]|[_\u00b2-\ufb06])(?:
    (?P<kept>(?<=\d)\*+(?=[-\u2212]?\d) | (?<=[^\W_])(?:\*|_+)(?=[^\W_]) | (?<!\S)(?:\*+|_+)(?!\S))
    | (?P<hyphen>[\u2010-\u2013\u2212] | \u00ad(?=[ \t]*[\r\n]))
    | (?P<mark>\*+ | _+ | [\u00ad\u200b\u2060\ufeff] | \\(?=[!-/:-@\[-`{{-~])
        | </?(?:a|b|code|em|i|kbd|mark|span|strong|u)(?:\ [a-z]+=[^<>]*)?>)
    | (?P<space><br\ ?/?>)
    | (?P<strike></?(?:del|s|strike)>)
    | <sup>(?P<raised>[^<>]+)</sup> | (?P<superscript>[{SUPERSCRIPTS}]+)
    | (?:\\\ )?:sup(?:erscript)?:`(?P<raised_role>[^`]+)`
    | (?:\\\ )?:sub(?:script)?:`(?P<lowered_role>[^`]+)`(?:\\\ )?
    | (?P<entity>&\#?\w+;)
    | (?P<ligature>[\u00e6\u00c6\u0152\u0153\u0132\u0133\ufb00-\ufb06])
    )""",
    re.VERBOSE,
)
STRUCK = re.compile(
    r"(?<!~)~~(?![~\s])(?:(?!~~|\n[ \t\r]*\n).)++~~|<(del|s|strike)>(?:(?!</?\1>).)*+</\1>",
    re.DOTALL,
)
LINK_TARGET = re.compile(r"\]\((?:[^()\n]|\([^()\n]*\))*+\)|\]\[[^\[\]\n]*\]")
ADDRESS = r"(?:https?:|[\w.+-]+@)[^<>\s]+"
# What a quote may leave out. If it does give a link's target or a footnote's number, that has to be right.
ASIDES = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        rf"`+|!(?=\[)|[\[\]|]|<(?={ADDRESS}>)",
        LINK_TARGET.pattern,
        r"<[^<>\s]+>(?=`)|(?<![\w:])(?::[\w-]+)+:(?=`)",  # reST's targets and roles
        r"(?<=:`)~(?:\w+\.)*",  # the part of a name that Sphinx does not show
        rf"<{ADDRESS}(?P<only>>)",
        r"\[\^[\w-]+\]|(?<=\S)\[(?:(?:note )?\d{1,3}|[a-z\u2020\u2021]|citation needed)\](?!\()",  # a footnote's mark
        r"(?:(?<=[^\W\d]{4})|(?<=[^\W\d][.,]))\^\d+",  # one that is raised, where it cannot be a power
        r"^[ \t]*+(?:(?:>|[-*+\u2022](?=[ \t])|#{1,6}(?=[ \t]))[ \t]*)+",  # what opens a quotation, item or heading
        r"^[-=~^+|: \t]{3,}\r?$",  # a rule, or an underline
    )
]
REST_FOOTNOTE = re.compile(r"\[(?:\d+|#[\w-]*)\]_")


class Plain:
    def __init__(self, stored: str) -> None:
        self._stored = stored
        parts: list[str] = []
        # Each change's span here, and its span in the stored text.
        self._changes: list[tuple[int, int, int, int]] = [(0, 0, 0, 0)]
        for match in CHANGED.finditer(stored):
            if (new := _replacement(match)) != match[0]:
                _, end, _, done = self._changes[-1]
                parts += stored[done : match.start()], new
                start = end + match.start() - done
                self._changes.append((start, start + len(new), *match.span()))
        self.text = "".join(parts) + stored[self._changes[-1][3] :]

    def stored_span(self, start: int, end: int) -> Offsets:
        return self._stored_character(start)[0], self._stored_character(end - 1)[1]

    def asides(self) -> list[Offsets]:
        found = [match.span(match.lastgroup or 0) for each in ASIDES for match in each.finditer(self.text)]
        for match in REST_FOOTNOTE.finditer(self._stored):
            _, end, _, done = self._changes[bisect_right(self._changes, match.start(), key=lambda each: each[3]) - 1]
            found.append((start := end + match.start() - done, start + len(match[0]) - 1))
        return found

    def _stored_character(self, at: int) -> Offsets:
        _, end, first, last = self._changes[bisect_right(self._changes, at, key=lambda each: each[0]) - 1]
        return (first, last) if at < end else (last + at - end, last + at - end + 1)


def struck(text: str) -> list[Offsets]:
    """The spans that are crossed out, with their marks."""
    return [match.span() for match in STRUCK.finditer(text)] if "~~" in text or "</" in text else []


def with_its_marks(text: str, start: int, end: int) -> Offsets:
    """A span, widened to hold both ends of an emphasis or link of which it holds one."""
    inside = text[start:end]
    while start and text[start - 1] in "*_`[" and text[start - 1].replace("[", "]") in inside:
        start -= 1
    while end < len(text) and text[end] in "*_`" and text[end] in inside:
        end += 1
    if text.count("[", start, end) > inside.count("]") and (target := LINK_TARGET.match(text, end)):
        end = target.end()
    return start, end


def _replacement(match: re.Match[str]) -> str:
    match match.lastgroup:
        case "kept":
            return match[0]
        case "raised" | "raised_role" | "superscript":
            return "^" + unicodedata.normalize("NFKC", match[match.lastgroup]).replace("\u2212", "-")
        case "lowered_role":
            return match["lowered_role"]
        case "entity":
            return html.unescape(match[0])
        case "ligature":
            return LIGATURES.get(match[0]) or unicodedata.normalize("NFKC", match[0])
        case other:
            return {"hyphen": "-", "space": " ", "strike": "~~"}.get(other or "", "")
