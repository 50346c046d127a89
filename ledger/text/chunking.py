"""Cutting a text into chunks: before each heading, and so that an edit leaves the other chunks as they were."""

import re
import unicodedata
from bisect import bisect_right
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, Self

from pydantic import Field, model_validator

from ledger.errors import InvalidInput
from ledger.records.fields import Record
from ledger.text import Offsets
from ledger.text.outline import Heading, Outline
from ledger.text.scripts import UNSPACED, compile_on_use
from ledger.text.words import LINE_END_HYPHEN

WORD_EDGE = compile_on_use(rf"(?<!\S)|(?!\S)|(?<={UNSPACED})|(?={UNSPACED})")
WORD_START = compile_on_use(rf"(?<!\S)\S|{UNSPACED}|(?<={UNSPACED})\S")
SENTENCE_END = re.compile(r"""[.!?]["')\u201d\u2019]?(?=\s+[^\sa-z])|[\u3002\uff01\uff1f][\u300d\u201d]?""")
LINE_END = re.compile(r"[ \t]*[\r\n]")
# One that only wraps prose: it is not beside a blank line, nor before a table's row or a list's item.
LONE_LINE_BREAK = re.compile(r"(?<![\r\n])\r?\n(?![ \t]*(?:[\r\n|]|[-*+] ))")
NOT_SPACE = re.compile(r"\S")

HEAD = 16  # characters by which a chunk is recognised after it has moved
EFFORT = 256  # characters that the search may compare in vain, for each one that it passes
LOOKAHEAD = 32  # characters past a cut that show whether a sentence ends there


class Chunking(Record):
    """The most characters that a chunk holds, and the most that it shares with the one before."""

    size: int = Field(default=1500, ge=50, le=100_000)
    overlap: int = Field(default=0, ge=0)

    @model_validator(mode="after")
    def _moves_forward(self) -> Self:
        if self.overlap * 2 >= self.size:
            raise InvalidInput(f"it must be less than half the size of {self.size:,}", "overlap")
        return self


class Section(NamedTuple):
    """Headings that follow one another, and the text up to the next. No chunk lies in two sections."""

    start: int
    body: int  # where the text under the headings starts
    end: int

    def can_hold(self, start: int, end: int) -> bool:
        """Whether such a chunk would leave the headings with some of their text."""
        return end <= self.end and (start == self.start or start > self.body) and end > self.body


def split(text: str, settings: Chunking, earlier: Sequence[str] = ()) -> list[Offsets]:
    """The start and end of each chunk, in code points. Together they cover all but white space.

    `earlier` has the previous revision's chunks, in order. Those that still stand are kept, and only the gaps are cut.
    """
    return [(start, end) for start, end, _ in with_contexts(text, settings, earlier)]


def with_contexts(
    text: str, settings: Chunking, earlier: Sequence[str] = (), speaker: str | None = None
) -> list[tuple[int, int, str | None]]:
    """The chunks of `split`, each with the speaker, headings and table header that it stands under."""
    outline = Outline(text, speaker)
    usable = [chunk for chunk in earlier if 0 < len(chunk) <= settings.size and chunk == chunk.strip()]
    standing = deque(_standing(text, usable, settings.overlap))
    chunks: list[Offsets] = []
    for section in _sections(text, outline.headings, settings.size - settings.overlap):
        inside = []
        while standing and standing[0][0] < section.end:
            inside.append(standing.popleft())
        chunks += _fill(text, section, [each for each in inside if section.can_hold(*each)], settings)
    return [(start, end, outline.context(start, end)) for start, end in chunks]


def _sections(text: str, headings: list[Heading], room: int) -> Iterator[Section]:
    def section(end: int) -> Section:
        # Headings with no text, or with no room for any, are cut as any other text is.
        return Section(start, body if body < end and body - start < room else start, end)

    start = body = _skip_space(text, 0)
    for heading in headings:
        if heading.start > body or (body > start and heading.end - start >= room):
            yield section(heading.start)
            start = heading.start
        body = heading.end
    yield section(len(text))


def _fill(text: str, section: Section, kept: list[Offsets], settings: Chunking) -> list[Offsets]:
    """A section's chunks: the kept ones, and new ones in the gaps."""
    room = settings.size - settings.overlap
    small = room // 3
    if len(kept) == 1 and kept[0][1] - kept[0][0] < small and section.end - section.start <= room:
        kept = []  # A short section of old may match just the first words of a new one.
    chunks: list[Offsets] = []

    def reach(leaving_out: int = 0) -> int:
        return chunks[-1 - leaving_out][1] if len(chunks) > leaving_out else section.start

    for (start, end), (following, _) in pairwise([*kept, *[(section.end, section.end)] * 2]):
        gap = len(text[reach() : start].strip())
        # A small gap takes in a small neighbour. Otherwise a text that grows by sentences would get a chunk for each.
        if 0 < gap < small:
            if start < end and following - start < small:
                continue
            if chunks and reach() - reach(1) < small:
                chunks.pop()
        if gap:
            for first, last in _pieces(text, reach(), start, section.body, room, small):
                if chunks and settings.overlap:
                    low = max(chunks[-1][0] + 1, section.body + 1, first - settings.overlap)
                    shared = _seams(text, low, reach() - 1)
                    first = _skip_space(text, shared[0]) if shared else first
                chunks.append((first, last))
            first, last = chunks[-1]
            if shared := _seams(text, start + 1, min(start + settings.overlap, first + settings.size, end - 1)):
                chunks[-1] = (first, _trim(text, first, shared[-1]))
        if start < end:
            chunks.append((start, end))
    return chunks


def _pieces(text: str, start: int, stop: int, body: int, room: int, small: int) -> Iterator[Offsets]:
    """None of them ends before `body`."""
    stop = _trim(text, start, stop)
    while (start := _skip_space(text, start)) < stop:
        rest = max(start, body)
        end = other = stop if stop - start <= room else _cut(text, rest, start + room - rest)
        # A stub, such as a first line or a last sentence, is avoided unless that takes a worse cut.
        if 0 < stop - end < small:
            if (left := stop - small - rest) > 0:
                other = _cut(text, rest, left)
        elif end < stop and end - start < small:
            rest = _skip_space(text, end)
            if (left := min(start + room, stop - small) - rest) > 0:
                other = _cut(text, rest, left)
        if other != end and other - start >= small and _quality(text, other) >= _quality(text, end):
            end = other
        yield start, end
        start = end


def _cut(text: str, start: int, room: int) -> int:
    """The best end for a chunk that starts here."""
    from semantic_text_splitter import TextSplitter

    # The splitter takes quadratic time on text without sentences, so it sees one chunk's worth at a time.
    window = text[start : start + room + LOOKAHEAD]
    if SENTENCE_END.search(window, room // 2, room):
        # It prefers any line break to a sentence's end, which is wrong for wrapped prose.
        window = LONE_LINE_BREAK.sub(lambda match: " " * len(match[0]), window)
    offset, chunk = TextSplitter(room).chunk_indices(window)[0]
    end = start + offset + len(chunk)
    # It also cuts at a hyphen or a decimal point, where the chunk could not be kept later.
    return _trim(text, start, next((at for at in range(end, start, -1) if _between_words(text, at)), end))


def _quality(text: str, end: int) -> int:
    if _is_in_broken_word(text, end):
        return 0
    if LINE_END.match(text, end) or any(
        (match := SENTENCE_END.match(text, at)) and match.end() == end for at in (end - 1, end - 2)
    ):
        return 2
    return int(_between_words(text, end))


def _seams(text: str, low: int, high: int) -> list[int]:
    """Where an overlap may begin or end, from `low` to `high`: between sentences, or failing that, words."""
    if low > high:
        return []
    ends = (match.end() for match in SENTENCE_END.finditer(text, max(low - 2, 0), high + LOOKAHEAD))
    edges = (match.start() for match in WORD_START.finditer(text, low, high + 1))
    sentences = [at for at in ends if low <= at <= high and _between_words(text, at)]
    return sentences or [at for at in edges if _between_words(text, at)]


def _standing(text: str, earlier: list[str], overlap: int) -> list[Offsets]:
    """Where earlier chunks stand now. The unchanged ending is fixed first, so that repeated text cannot drift."""
    ending: list[Offsets] = []
    after, limit = len(text), len(text)
    for chunk in reversed(earlier):
        start = text.rfind(chunk, max(_trim(text, 0, after) - len(chunk), 0), limit)
        if not 0 <= start < after or not _is_whole(text, start, chunk):
            break
        ending.append((start, start + len(chunk)))
        after, limit = start, start + min(overlap, len(chunk) - 1)
    return [*_search(text, earlier, overlap, after, limit), *reversed(ending)]


def _search(text: str, earlier: list[str], overlap: int, before: int, limit: int) -> Iterator[Offsets]:
    """Earlier chunks that start ahead of `before` and end by `limit`, in one pass over the text."""
    if not earlier:
        return
    ordered = sorted(set(earlier))
    heads = {chunk[:HEAD] for chunk in ordered}
    longest = max(map(len, ordered))
    numbers = {chunk: number for number, chunk in enumerate(earlier)}
    low = covered = expected = wasted = 0

    def fits(start: int, chunk: str) -> bool:
        return 0 <= start < before and covered < start + len(chunk) <= limit and _is_whole(text, start, chunk)

    while True:
        chunk = earlier[expected % len(earlier)]
        start = text.find(chunk, low, _skip_space(text, covered) + len(chunk))
        if not fits(start, chunk):
            for word in WORD_START.finditer(text, low, before):
                start = word.start()
                if text[start : start + HEAD] in heads and wasted <= EFFORT * (start + longest):
                    chunk = ordered[bisect_right(ordered, text[start : start + longest]) - 1]
                    if text.startswith(chunk, start) and fits(start, chunk):
                        break
                    wasted += longest
            else:
                return
            expected = numbers[chunk]
        covered = start + len(chunk)
        yield start, covered
        low, expected = max(start + 1, covered - overlap), expected + 1


def _is_whole(text: str, start: int, chunk: str) -> bool:
    return _between_words(text, start) and _between_words(text, start + len(chunk))


def _between_words(text: str, at: int) -> bool:
    if not WORD_EDGE.match(text, at) or _is_in_broken_word(text, at):
        return False
    return at in (0, len(text)) or text[at - 1].isspace() or not unicodedata.category(text[at]).startswith("M")


def _is_in_broken_word(text: str, at: int) -> bool:
    """Search finds such a word only if one chunk has both its parts."""
    hyphens = LINE_END_HYPHEN.finditer(text, max(at - LOOKAHEAD, 0), at + LOOKAHEAD)
    return any(each.start() < at <= each.end() for each in hyphens)


def _skip_space(text: str, at: int) -> int:
    match = NOT_SPACE.search(text, at)
    return match.start() if match else len(text)


def _trim(text: str, start: int, end: int) -> int:
    while end > start and text[end - 1].isspace():
        end -= 1
    return end
