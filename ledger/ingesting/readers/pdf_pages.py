"""The text of a PDF's page, from its letters and their places."""

import ctypes
import math
import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from pypdfium2 import PdfPage, raw

from ledger import limits
from ledger.errors import InvalidInput
from ledger.ingesting.readers import raised_text
from ledger.ingesting.readers.raised_text import LOWERED, RAISED, Run

# Fonts with broken character maps yield these, and some cannot be stored.
ARTEFACTS = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
LIGATURE = re.compile("[\ufb00-\ufb06]")
RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")  # but not digits
# TeX's fonts may have no character map. Within a word, these codes are their ligatures.
TEX_LIGATURE = re.compile(r"(?<=[A-Za-z][a-z])[\x0b-\x0f\x1b-\x1f]|[\x0b-\x0f\x1b-\x1f](?=[a-z]{2})")
TEX_LIGATURES = dict(zip("\x0b\x0c\r\x0e\x0f\x1b\x1c\x1d\x1e\x1f", ("ff", "fi", "fl", "ffi", "ffl") * 2, strict=True))
# As shares of the size of the line's type: a superscript is between these in size, and at least this far up or down.
SMALLEST, SMALLER, RISE, DROP = 0.45, 0.9, 0.2, 0.08
HIGHEST, LOWEST = 0.8, 0.55  # any further is another line
NEXT_LINE = 0.9  # letters this far above one another are surely on two lines
WIDEST_DIGIT = 0.65
WIDEST_STEP = 1.3  # from the start of a letter to that of the next
LONGEST_MARK = 3
LONGEST_SCRIPT = 24  # letters; a longer run is text in another column


class Letter(NamedTuple):
    """`x` and `y` are where it starts on the baseline. Spaces, line ends and fields' values have no size."""

    text: str
    x: float = 0
    y: float = 0
    size: float = 0
    direction: tuple[float, float] = (1, 0)

    def offset_from(self, other: "Letter") -> tuple[float, float]:
        """How far along and above the other's line it is, in that one's size."""
        (cos, sin), x, y = other.direction, self.x - other.x, self.y - other.y
        return (x * cos + y * sin) / other.size, (y * cos - x * sin) / other.size


def letters(page: PdfPage) -> list[Letter]:
    found = []
    x, y, matrix = ctypes.c_double(), ctypes.c_double(), raw.FS_MATRIX()
    text_page = page.get_textpage()
    handle, count = text_page.raw, text_page.count_chars()
    if count > limits.DOCUMENT_LENGTH:
        raise InvalidInput(f"its text is longer than the limit of {limits.DOCUMENT_LENGTH:,} characters")
    for place in range(count):
        code = raw.FPDFText_GetUnicode(handle, place)
        if code in (0x0A, 0x20):
            found.append(Letter(chr(code)))
        elif code <= 0x10FFFF and not (code == 0x0D and raw.FPDFText_IsGenerated(handle, place)):
            raw.FPDFText_GetCharOrigin(handle, place, x, y)
            raw.FPDFText_GetMatrix(handle, place, matrix)
            size = abs(raw.FPDFText_GetFontSize(handle, place)) * math.hypot(matrix.c, matrix.d)
            scale = math.hypot(matrix.a, matrix.b) or 1
            # PDFium gives a hyphen at the end of a line this code, and leaves the line end out.
            is_break = code == 0x02 and raw.FPDFText_IsHyphen(handle, place)
            found.append(
                Letter("-" if is_break else chr(code), x.value, y.value, size, (matrix.a / scale, matrix.b / scale))
            )
            if is_break:
                found.append(Letter("\n"))
    return _in_reading_order(list(_with_true_line_ends(found)))


def _with_true_line_ends(page: list[Letter]) -> Iterator[Letter]:
    """On a sparse page, PDFium may run a table's rows together, or give each cell a line. The baselines settle it."""
    last, gap = None, ""
    for letter in page:
        if letter.text in " \n":
            gap += letter.text
            continue
        if last and last.size and letter.size and last.direction == letter.direction:
            along, above = letter.offset_from(last._replace(size=max(last.size, letter.size)))
            if "\n" not in gap and abs(above) >= NEXT_LINE and (gap or along < -1):
                gap = "\n"
            elif "\n" in gap and abs(above) < DROP and along > 0:
                gap = " "
        yield from map(Letter, gap)
        yield letter
        last, gap = letter, ""
    yield from map(Letter, gap)


def _in_reading_order(page: list[Letter]) -> list[Letter]:
    """PDFium spells some Arabic and Hebrew words from left to right, as they were drawn."""
    ordered: list[Letter] = []
    for is_leftward, letters in groupby(page, lambda letter: bool(letter.size and RIGHT_TO_LEFT.match(letter.text))):
        word = list(letters)
        if is_leftward and word[-1].offset_from(word[0])[0] > 0:
            # The letters of a ligature share one place, and are in order already.
            glyphs = [list(same) for _, same in groupby(word, lambda letter: (letter.x, letter.y))]
            word = [letter for glyph in reversed(glyphs) for letter in glyph]
        ordered += word
    return ordered


def text(page: list[Letter]) -> str:
    spelt = raised_text.spell(_runs(page))
    # Characters beyond 16 bits come as two halves.
    spelt = spelt.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "ignore")
    spelt = TEX_LIGATURE.sub(lambda match: TEX_LIGATURES[match[0]], spelt)
    spelt = LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), ARTEFACTS.sub("", spelt))
    return "\n".join(line.rstrip() for line in spelt.split("\n")).strip()


def _runs(page: list[Letter]) -> Iterator[Run]:
    place, base = 0, None
    while place < len(page):
        if base and (script := _script(page, place, base)):
            yield from script.runs
            place, base = script.end, None
        elif not base and (mark := _leading_mark(page, place)):
            yield mark, RAISED
            place += len(mark)
        else:
            letter = page[place]
            yield letter.text, ""
            place, base = place + 1, letter if letter.size else None


def _leading_mark(page: list[Letter], start: int) -> str:
    """A few raised letters at the start of a word, such as the number in front of a footnote."""
    first = page[start]
    for place in range(start + 1, min(start + LONGEST_MARK + 1, len(page))):
        letter = page[place]
        if not (first.size and letter.size):
            break
        if first.size <= SMALLER * letter.size:
            along, above = first.offset_from(letter)
            is_raised = -LONGEST_MARK < along < 0 and RISE <= above < HIGHEST
            return "".join(each.text for each in page[start:place]) if is_raised else ""
    return ""


class _Script(NamedTuple):
    runs: list[Run]
    end: int


def _script(page: list[Letter], start: int, base: Letter) -> _Script | None:
    """The small letters that stand above or below the line just after `base`, if there are any."""
    runs: list[Run] = []
    end, reach, gap = start, 0.0, ""
    for place in range(start, min(start + LONGEST_SCRIPT, len(page))):
        letter = page[place]
        if not letter.size:
            if not letter.text.isspace():
                break
            gap += letter.text
            continue
        if letter.size > SMALLER * base.size and not runs:
            return None
        along, above = letter.offset_from(base)
        is_near = 0 < along < reach + WIDEST_STEP
        level = RAISED if RISE <= above < HIGHEST else LOWERED if -LOWEST < above <= -DROP else ""
        if not (level and is_near and SMALLEST * base.size <= letter.size <= SMALLER * base.size):
            # PDFium takes the step back to the baseline for a new line.
            if runs and "\n" in gap and abs(above) < DROP and along > 0:
                last = page[end - 1]
                touches = last.text.isdigit() and letter.offset_from(last)[0] < WIDEST_DIGIT
                return _Script([*runs, (" " * (" " in gap or (letter.text.isalnum() and not touches)), "")], place)
            break
        runs.append((" " * (" " in gap) + letter.text, level))
        end, reach, gap = place + 1, along, ""
    else:
        if start + LONGEST_SCRIPT <= len(page):
            return None
    return _Script(runs, end) if runs else None
