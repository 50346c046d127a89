"""The headings and tables of a text in Markdown or reST, and the context that they give each place in it.

Only the stored text is read, so it does not matter what kind of file it came from.
"""

import re
from bisect import bisect_right
from typing import NamedTuple

LINE = re.compile(r"([^\r\n]*)(?:\r\n|\r|\n|\Z)")
ATX = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
ADORNMENT = re.compile(r"""([-=~^"'`*+#:._])\1+""")
FENCE = re.compile(r"[ \t]*(?:(?:[-*+]|\d+[.)])[ \t]+)?(`{3,}(?!.*`)|~{3,}(?!.*~))")
RAW_HTML = re.compile(r" {0,3}<(!--|pre\b|script\b|style\b)", re.IGNORECASE)
NO_TITLE = re.compile(r" {4}|\t| *(?:[-*+] |[>|]|\.\. |$)")
ANCHOR = re.compile(r"\.\. _[^:]+:|\([\w.-]+\)=|<a (?:name|id)=[^<>]+>(?:</a>)?")
FRONT_MATTER_KEY = re.compile(r"[\w-]+:(?: |$)|#")
LINK = re.compile(r"\[([^\[\]]+)\]\([^()]*\)")
RELEASE = re.compile(r"\[?v?\d+\.\d+\.\d\S* \(\d{4}-\d\d-\d\d\)")
PIPE_RULE = re.compile(r"[ \t]*+\|?(?:[ \t]*+:?-++:?[ \t]*+(?:\||$))++")
GRID_RULE = re.compile(r"[ \t]*\+(?:-+\+)+")
GRID_HEADER_RULE = re.compile(r"[ \t]*\+(?:=+\+)+")
SIMPLE_RULE = re.compile(r"[ \t]*=+(?: +=+)+")
NOT_SPACE = re.compile(r"\S")

LONGEST_TITLE = 200
LONGEST_HEADER = 2000
MOST_HEADER_LINES = 5


class Heading(NamedTuple):
    start: int
    end: int  # where the next text starts
    style: str  # "atx##"; or the mark that underlines it, with "/" if that also stands above
    title: str


class TableSpan(NamedTuple):
    start: int
    end: int
    header: str


class Outline:
    def __init__(self, text: str, speaker: str | None = None) -> None:
        self._speaker = f"{speaker}:" if speaker and text.startswith(f"{speaker}: ") else ""
        scan = _Scan(text, len(self._speaker) + 1 if self._speaker else 0)
        self.headings, self._tables = scan.headings, scan.tables
        self._paths = _paths(self.headings)

    def context(self, start: int, end: int) -> str | None:
        """Who is speaking, the path of headings, and the header of a table that began earlier: a line for each."""
        lines = [self._speaker[-LONGEST_TITLE:] if start else ""]
        last = bisect_right(self.headings, start, key=lambda each: each.start) - 1
        if last >= 0:
            # A span that opens with several headings stands under the last of them.
            while last + 1 < len(self.headings) and self.headings[last].end == self.headings[last + 1].start < end:
                last += 1
            lines.append(self._paths[last])
        return "\n".join(filter(None, [*lines, self.header(start)])) or None

    def header(self, at: int) -> str | None:
        """The header of the table that this place is inside."""
        last = bisect_right(self._tables, at - 1, key=lambda each: each.start) - 1
        return self._tables[last].header if last >= 0 and at < self._tables[last].end else None


def _paths(headings: list[Heading]) -> list[str]:
    underlines = list(dict.fromkeys(each.style for each in headings if not each.style.startswith("atx")))
    # Markdown ranks its two underlines. reST has many, and ranks them in the order in which they first appear.
    ranked = ["=", "-"] if set(underlines) <= {"=", "-"} else underlines
    paths: list[str] = []
    above: list[tuple[int, str]] = []
    for each in headings:
        level = ranked.index(each.style) + 1 if each.style in ranked else each.style.count("#")
        if each.style.startswith("atx") and RELEASE.fullmatch(each.title):
            # Changelog tools give a patch a lower rank, though it is no part of the release above it.
            level = min([level, 2, *(other for other, title in above if RELEASE.fullmatch(title))])
        above = [*(other for other in above if other[0] < level), (level, each.title)]
        paths.append(" > ".join(title for _, title in above if title))
    return paths


class _Scan:
    """One pass over the lines. Each method takes a line's number, and gives the number after its block, or 0."""

    def __init__(self, text: str, start: int) -> None:
        self._text = text
        self._starts = [match.start() for match in LINE.finditer(text, start)] + [len(text)] * 3
        self._lines = [match[1].rstrip() for match in LINE.finditer(text, start)] + [""] * 3
        self._count = len(self._lines) - 3
        self._is_message = start > 0
        self.headings: list[Heading] = []
        self.tables: list[TableSpan] = []
        n = self._after_block = self._front_matter()
        while n < self._count:
            after = self._lines[n] and (self._heading(n) or self._code(n) or self._table(n))
            if after:
                self._after_block = after
            n = after or n + 1

    def _front_matter(self) -> int:
        if self._lines[0] != "---" or not FRONT_MATTER_KEY.match(self._lines[1]):
            return 0
        return next((n + 1 for n in range(1, self._count) if self._lines[n] in ("---", "...")), 0)

    def _heading(self, n: int) -> int:
        line, second, third = self._lines[n : n + 3]
        if match := ATX.fullmatch(line):
            bare = match[2].rstrip("#")
            return self._add_heading(n, n + 1, f"atx{match[1]}", bare if bare[-1:] in (" ", "\t") else match[2])
        if ADORNMENT.fullmatch(line):
            is_framed = third == line and len(line) >= len(second.strip()) > 0 and not ADORNMENT.fullmatch(second)
            # A short line between two fences is code.
            if is_framed and (line[0] not in "`~" or len(line) > 4):
                return self._add_heading(n, n + 3, f"{line[0]}/", second)
        elif ADORNMENT.fullmatch(second) and not NO_TITLE.match(line) and not FENCE.match(line):
            stands_apart = n == self._after_block or not self._lines[n - 1] or ANCHOR.fullmatch(self._lines[n - 1])
            if second[0] in "`~":
                is_underline = second != "```" and not third and len(second) >= min(len(line), 4)
                is_underline |= len(second) == len(line) > 3
            else:
                is_underline = len(second) >= min(len(line), 3 if second[0] in "=-" else 4)
            if is_underline and (stands_apart or len(second) == len(line)):
                return self._add_heading(n, n + 2, second[0], line)
        return 0

    def _add_heading(self, first: int, after: int, style: str, title: str) -> int:
        # The anchors just above a heading belong to it.
        for n in range(first - 1, self._after_block - 1, -1):
            if ANCHOR.fullmatch(self._lines[n]):
                first = n
            elif self._lines[n]:
                break
        start = 0 if self._is_message and not first else self._text_from(first)
        title = " ".join(LINK.sub(r"\1", title).split())[:LONGEST_TITLE]
        self.headings.append(Heading(start, self._text_from(after), style, title))
        return after

    def _code(self, n: int) -> int:
        if match := FENCE.match(self._lines[n]):
            later = ((at, self._lines[at].lstrip()) for at in range(n + 1, self._count))
            ends = (at for at, line in later if line.startswith(match[1]) and not line.strip(match[1][0]))
        elif match := RAW_HTML.match(self._lines[n]):
            closing = "-->" if match[1] == "!--" else f"</{match[1].lower()}>"
            ends = (at for at in range(n, self._count) if closing in self._lines[at].lower())
        else:
            return 0
        return next(ends, self._count - 1) + 1

    def _table(self, n: int) -> int:
        lines = self._lines
        if "|" in lines[n] and "|" in lines[n + 1] and PIPE_RULE.fullmatch(lines[n + 1]):
            header, after = [lines[n]], n + 2
            while "|" in lines[after] and not ATX.fullmatch(lines[after]):
                after += 1
        elif GRID_RULE.fullmatch(lines[n]) and (header := self._header(n, GRID_HEADER_RULE)):
            after = n + len(header) + 2
            while lines[after].lstrip().startswith(("|", "+")):
                after += 1
        elif SIMPLE_RULE.fullmatch(lines[n]) and (header := self._header(n, SIMPLE_RULE)):
            after = n + len(header) + 2
            while lines[after] and lines[after] != lines[n]:
                after += 1
            after += bool(lines[after])
        else:
            return 0
        text = "\n".join(" ".join(line.split()) for line in header)
        self.tables.append(TableSpan(self._text_from(n), self._starts[after], text[:LONGEST_HEADER]))
        return after

    def _header(self, n: int, rule: re.Pattern[str]) -> list[str]:
        """The lines between the top of a reST table and the rule under its header."""
        lines = self._lines[n + 1 : n + 2 + MOST_HEADER_LINES]
        return next((lines[:at] for at, line in enumerate(lines) if rule.fullmatch(line) and all(lines[:at])), [])

    def _text_from(self, n: int) -> int:
        match = NOT_SPACE.search(self._text, self._starts[n])
        return match.start() if match else len(self._text)
