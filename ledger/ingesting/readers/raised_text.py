"""Superscripts, subscripts and footnote marks as plain text, so that 10 to the 6th does not become 106."""

import re
from collections.abc import Iterable
from itertools import groupby

RAISED, LOWERED, NOTE = "^", "_", "["
# A piece of text and its level, which has one of those signs for each step away from the line: "" is the line itself.
Run = tuple[str, str]

ORDINAL = re.compile("st|nd|rd|th|er|re|ère|ème|º|ª")
# Nothing here can be taken for a part of the word or number before it.
SELF_EVIDENT = re.compile(r"[®™℠©°*†‡§¶\u2032\u2033]+|(?:\[[^\[\]]+\][,\s]*)+")
ONE_TERM = re.compile(r"[-+\u2212\u2013]?[^\W_]+|\d*[-+\u2212]")


def spell(runs: Iterable[Run]) -> str:
    """One line, as in `10^6`, `x^(n+1)`, `x_i` and `240[3]`."""
    groups = []
    for sign, members in groupby(runs, lambda run: run[1][:1]):
        inner = [(text, level[1:]) for text, level in members]
        groups.append((sign, spell(inner) if sign else "".join(text for text, _ in inner)))
    parts: list[str] = []
    for place, (sign, text) in enumerate(groups):
        if sign and (core := text.strip()):
            before = "" if text[0].isspace() or not parts else parts[-1][-1:]
            next_sign, next_text = groups[place + 1] if place + 1 < len(groups) else ("", "")
            after = "" if text[-1].isspace() or next_sign else next_text[:2]
            text = text.replace(core, _marked(sign, core, before, after), 1)
        parts.append(text)
    return "".join(parts)


def _marked(sign: str, text: str, before: str, after: str) -> str:
    if sign == NOTE:
        return text if text.startswith("[") else f"[{text}]"
    if sign == RAISED and (SELF_EVIDENT.fullmatch(text) or (before.isdigit() and ORDINAL.fullmatch(text))):
        return text
    # People write and search for CO2 and H2O.
    if sign == LOWERED and text.isdigit() and (before.isupper() or before == ")") and not after[:1].isdigit():
        return text
    runs_on = after[:1].isalnum() or re.match(r"[.,]\d", after)
    return sign + (text if ONE_TERM.fullmatch(text) and not runs_on else f"({text})")
