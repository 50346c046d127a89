"""Cutting a passage into the pieces that could each be an answer."""

import re
from collections.abc import Iterator
from itertools import pairwise

from ledger.text import words
from ledger.text.chunking import SENTENCE_END

LONGEST = 400
PIECE = re.compile(rf"\S(?:.{{0,{LONGEST - 2}}}\S)?(?!\S)|\S{{1,{LONGEST}}}", re.DOTALL)
# A paragraph's end, or a line's where it is no mere wrapping of prose: before an item, a heading or a row of cells.
BREAK = re.compile(
    r"\n\s*\n|\n(?=\s*(?:[-*+|#>\"{]|\d+[.)]\s|[^\s:]+(?: [^\s:]+){0,3}:\s))|(?:^|(?<=\n))#[^\n]*"
    r"|\n(?=(?:[^\n,;\t]*[,;\t](?!\s|\d{3}[, ])){2})"
)
INITIAL = re.compile(r"(?<!\w)(?:[^\W\d_]|Mr|Mrs|Ms|Dr|St|Prof|No|Jr|Sr|Inc|Ltd|Co)\.\Z")
TABLE_RULE = re.compile(r"\s*\n\|?[ :]*---")
HEADING = re.compile(r"#+ ")
QUESTION_MARKS = ("?", "\uff1f")


def pieces(text: str) -> Iterator[tuple[int, int, str | None]]:
    """The span of each, with the heading, table header or question before it, which are no answers themselves."""
    spans = list(_spans(text))
    header = lead = None
    for start, end in spans:
        piece = text[start:end]
        if not piece.startswith("|"):
            header = None
        if end == spans[-1][1]:
            yield start, end, header or lead
        elif TABLE_RULE.match(text, end) and piece.startswith("|"):
            header = piece
        elif HEADING.match(piece) or piece.endswith(QUESTION_MARKS):
            lead = HEADING.sub("", piece, count=1)
        else:
            yield start, end, header or lead
            lead = None


def _spans(text: str) -> Iterator[tuple[int, int]]:
    """Its sentences and rows, with a long one in pieces."""
    ends = [each.end() for each in SENTENCE_END.finditer(text)]
    cuts = {0, len(text), *(each.end() for each in BREAK.finditer(text))}
    cuts.update(end for end in ends if not INITIAL.search(text, max(end - 6, 0), end) and not _is_in_row(text, end))
    for start, end in pairwise(sorted(cuts)):
        yield from (each.span() for each in PIECE.finditer(text, start, end) if words.split(each[0]))


def _is_in_row(text: str, place: int) -> bool:
    return text.startswith("|", text.rfind("\n", 0, place) + 1)
