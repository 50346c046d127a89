"""The text that a browser would show, with Markdown's headings, lists and tables."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from turbohtml import Document, Element, Node, Text

from ledger import limits
from ledger.errors import InvalidInput
from ledger.ingesting.readers import html_tree, numerals
from ledger.ingesting.readers.grids import Cell, Grid
from ledger.ingesting.readers.html_tree import HEADINGS, LINES, LISTS, PARAGRAPHS, VERBATIM, elements
from ledger.ingesting.readers.lines import LINE, PARAGRAPH, Lines, Verbatim
from ledger.ingesting.readers.raised_text import LOWERED, NOTE, RAISED

DEEPEST_INDENT = 8
DEEPEST_LEVEL = 8  # of superscripts
SHORT_CELL = 200  # characters
WIDEST_SPAN, TALLEST_SPAN = 1_000, 65_534  # as in the HTML standard
NOTE_MARK = re.compile(r"\[[^\[\]]{1,30}\]|\(?(?:\d{1,4}|[a-z]|[ivx]{1,5}|[*†‡§]{1,3})\)?")
NOTE_LINK = re.compile("noteref|footnote-?ref|fnref", re.IGNORECASE)
# What links to a heading's own address, or back from a footnote, show.
ANCHOR_SIGN = re.compile("[¶#↑↩🔗\ue000-\uf8ff][\ufe0e\ufe0f]?")
BLOCK_DISPLAYS = ("block", "flex", "grid", "list-item", "table", "table-row", "table-cell")
NUMBER_FORMATS = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
ENCLOSED = {"q": ("“", "”"), "rt": ("(", ")"), "msqrt": ("√(", ")"), "button": (" ", " ")}
CODE_OR_MAIN_HEADING = re.compile(r"^(`{3,})\n(?s:.*?)\n\1$|^# (.+)", re.MULTILINE)
STRUCTURE = "table, h1, h2, h3, h4, h5, h6"


@dataclass(frozen=True)
class Pen:
    """Where text goes, and what the elements around it make of it."""

    lines: Lines
    level: str = ""
    is_struck: bool = False
    in_heading: bool = False
    indent: int = 0

    def write(self, text: str) -> None:
        self.lines.write(text, self.level, self.is_struck)

    def stepped(self, sign: str) -> "Pen":
        return self if NOTE in self.level else replace(self, level=self.level[: DEEPEST_LEVEL - 1] + sign)


# An element is written by a generator, which yields each child at the moment when that is to be written.
Steps = Iterator[tuple[Node, Pen]]


def text_of(page: Document) -> str:
    lines, writer = Lines(), _Writer(page)
    # A stack, since pages nest deeper than Python recurses.
    stack: list[Steps] = [_children(page, Pen(lines))]
    while stack:
        node, pen = next(stack[-1], (None, None))
        if pen is None:
            stack.pop()
        elif isinstance(node, Text):
            pen.write(node.data)
        elif isinstance(node, Element) and not writer.styles.hides(node):
            stack.append(writer.element(node, pen))
    return lines.text()


def main_heading(text: str) -> str | None:
    """The first heading of the top level, in what `text_of` gave."""
    found = (match[2] for match in CODE_OR_MAIN_HEADING.finditer(text))
    return next(filter(None, found), None)


def _children(parent: Iterable[Node], pen: Pen) -> Steps:
    return ((child, pen) for child in parent)


class _Writer:
    def __init__(self, page: Document) -> None:
        self.styles = html_tree.PageStyles(page)
        self._room = limits.DOCUMENT_LENGTH
        self._ways: dict[str, Callable[[Element, Pen], Steps]] = {
            **dict.fromkeys(HEADINGS, _heading),
            **dict.fromkeys(LISTS, self._list),
            **dict.fromkeys(VERBATIM, self._verbatim),
            **dict.fromkeys(("br", "img", "input", "select"), _single),
            **dict.fromkeys(ENCLOSED, _enclosed),
            **dict.fromkeys(("msup", "msub", "msubsup", "munder", "mover", "munderover", "mfrac", "mroot"), _formula),
            "a": _link,
            "table": self._table,
        }

    def element(self, element: Element, pen: Pen) -> Steps:
        tag, style = element.tag, self.styles.of(element)
        breaks = PARAGRAPH if tag in PARAGRAPHS else LINE if tag in LINES or tag == "li" else 0
        if display := style.get("display"):
            breaks = 0 if display == "inline" else breaks or LINE * (display in BLOCK_DISPLAYS)
        if html_tree.is_struck(style):
            pen = replace(pen, is_struck=True)
        # Icons and boxes are aligned with the same property, which only raises inline text.
        if (level := html_tree.level_of(style)) and not breaks and tag not in ("img", "input", "table"):
            pen = pen.stepped(LOWERED if level == "sub" else NOTE if _is_note_mark(element) else RAISED)
        if breaks:
            pen.lines.end_block(breaks)
        yield from self._ways.get(tag, _children)(element, pen)
        if breaks:
            pen.lines.end_block(breaks)

    def _shown(self, parent: Element, *tags: str) -> list[Element]:
        return [child for child in elements(parent) if child.tag in tags and not self.styles.hides(child)]

    def _list(self, element: Element, pen: Pen) -> Steps:
        lines, items = pen.lines, set(self._shown(element, "li"))
        step = 1 if element.attr("reversed") is None else -1
        number = _integer(element, "start", 1 if step == 1 else len(items))
        style = self.styles.of(element)
        is_bare = "none" in (style.get("list-style"), style.get("list-style-type"))
        inside = replace(pen, indent=min(pen.indent + 1, DEEPEST_INDENT))
        lines.end_block(LINE if pen.indent else PARAGRAPH)
        for child in element:
            if isinstance(child, Element) and child in items:
                lines.end_block(LINE)
                number = _integer(child, "value", number)
                marker = "" if is_bare or (lines.is_cell and element.tag != "ol") else "- "
                if marker and element.tag == "ol":
                    marker = numerals.spell(number, NUMBER_FORMATS.get(element.attr("type") or "")) + ". "
                lines.marker = marker if lines.is_cell else "  " * pen.indent + marker
                number += step
                yield child, inside
                lines.end_block(LINE)
                lines.marker = ""
            else:
                yield child, inside
        lines.end_block(LINE if pen.indent else PARAGRAPH)

    def _verbatim(self, element: Element, pen: Pen) -> Steps:
        if pen.lines.is_cell or isinstance(pen.lines, Verbatim):
            pen.lines.end_block(LINE)
            yield from _children(element, pen)
            pen.lines.end_block(LINE)
            return
        code = Verbatim()
        yield from _children(element, replace(pen, lines=code))
        if text := code.text().rstrip().lstrip("\n"):
            # Fenced, so that a comment in the code is not taken for a heading.
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", text))])
            pen.lines.write_block(f"{fence}\n{text}\n{fence}")

    def _table(self, table: Element, pen: Pen) -> Steps:
        lines = pen.lines
        groups = [group for tag in ("thead", "tbody", "tfoot") for group in self._shown(table, tag)]
        rows = [
            (group, row, self._shown(row, "td", "th"), len(siblings) - number)
            for group in groups
            for siblings in [self._shown(group, "tr")]
            for number, row in enumerate(siblings)
        ]
        lines.end_block(PARAGRAPH)
        yield from _children(self._shown(table, "caption"), pen)
        is_data = _holds_data(table, [cells for _, _, cells, _ in rows if cells])
        read: list[list[Cell]] = []
        for group, row, cells, rows_left in rows:
            if not is_data and not (len(cells) > 1 and all(map(_is_short, cells))):
                yield row, pen
                continue
            is_struck = pen.is_struck or html_tree.is_struck(self.styles.of(row))
            found = []
            for cell in cells:
                content = Lines(is_cell=True)
                yield cell, Pen(content, is_struck=is_struck)
                is_header = cell.tag == "th" or group.tag == "thead"
                columns = min(max(_integer(cell, "colspan", 1), 1), WIDEST_SPAN)
                height = min(max(_integer(cell, "rowspan", 1) or rows_left, 1), rows_left, TALLEST_SPAN)
                found.append(Cell(content.text(), is_header, columns, height))
            if is_data:
                read.append(found)
            else:
                lines.write_block((" " if lines.is_cell else "\t").join(cell.text for cell in found).strip(), LINE)
        grid = Grid(read, self._spend)
        for title in grid.titles:
            lines.write(title)
            lines.end_block(LINE)
        lines.write_block(grid.sentence(self._spend) if lines.is_cell else grid.markdown())

    def _spend(self, characters: int) -> None:
        self._room -= characters
        if self._room < 0:
            raise InvalidInput(
                f"with their merged cells filled in, its tables pass the limit of {limits.DOCUMENT_LENGTH:,} characters"
            )


def _holds_data(table: Element, rows: list[list[Element]]) -> bool:
    """Whether its rows and columns mean something, or only arrange the page."""
    if table.attr("role") in ("presentation", "none") or len(rows) < 2 or max(map(len, rows)) < 2:
        return False
    widest = next(row for row in rows if len(row) > 1)
    if all(cell.tag == "th" for cell in widest) or all(map(_is_short, widest)):
        return True
    return not any(cell.select_one(STRUCTURE) for row in rows for cell in row)


def _is_short(cell: Element) -> bool:
    if cell.select_one("table, pre, ul, ol") or len(text := cell.text.strip()) > 10 * SHORT_CELL:
        return False
    heading = cell.select_one(STRUCTURE)
    return len(" ".join(text.split())) <= SHORT_CELL and not (heading and heading.text.strip() != text)


def _heading(element: Element, pen: Pen) -> Steps:
    lines = pen.lines
    lines.end_block(PARAGRAPH)
    if not lines.is_cell:
        lines.marker = "#" * int(element.tag[1]) + " " + lines.marker.lstrip(" -")
    yield from _children(element, replace(pen, in_heading=True))
    lines.end_block(PARAGRAPH)
    if not lines.is_cell:
        lines.marker = ""


def _link(element: Element, pen: Pen) -> Steps:
    if "#" in (element.attr("href") or ""):
        text = element.text.strip()
        if ANCHOR_SIGN.fullmatch(text):
            return
        is_named = NOTE_LINK.search(f"{element.attr('class')} {element.attr('role')} {element.attr('epub:type')}")
        # A style sheet that is not at hand raises it, or it would read as a part of the word before.
        is_attached = text.isdigit() and pen.lines.is_within_word and not pen.level
        if NOTE_MARK.fullmatch(text) and (is_named or is_attached or element.select_one("sup")):
            pen = pen.stepped(NOTE)
    yield from _children(element, pen)


def _is_note_mark(raised: Element) -> bool:
    link = raised.select_one("a[href*='#']")
    return bool(link and NOTE_MARK.fullmatch(link.text.strip()))


def _single(element: Element, pen: Pen) -> Steps:
    """An element that shows something other than its children."""
    kind = (element.attr("type") or "text").lower()
    if element.tag == "br":
        if pen.in_heading:
            pen.write(" ")
        else:
            pen.lines.end_line()
    elif element.tag == "img":
        pen.write(f" {alt} " if (alt := element.attr("alt")) else " " * pen.lines.is_within_number)
    elif element.tag == "select":
        options = element.select("option")
        chosen = [option for option in options if option.attr("selected") is not None] or options[:1]
        pen.write(f" {', '.join(option.text.strip() for option in chosen)} ")
    elif kind in ("checkbox", "radio"):
        pen.write(" [ ] " if element.attr("checked") is None else " [x] ")
    elif kind not in ("hidden", "password"):
        pen.write(f" {element.attr('value') or ''} ")
    yield from ()


def _enclosed(element: Element, pen: Pen) -> Steps:
    opening, closing = ENCLOSED[element.tag]
    pen.write(opening)
    yield from _children(element, pen)
    pen.write(closing)


def _formula(element: Element, pen: Pen) -> Steps:
    """The MathML elements whose children would otherwise run together."""
    parts = elements(element)
    if element.tag in ("mfrac", "mroot"):
        between = "/" if element.tag == "mfrac" else "^(1/"
        for number, part in enumerate(parts):
            is_bare = part.tag in ("mi", "mn")
            pen.write((between if number else " " * pen.lines.is_within_number) + ("" if is_bare else "("))
            yield part, pen
            pen.write("" if is_bare else ")")
        pen.write(")" if element.tag == "mroot" else "")
        return
    signs = [RAISED] if element.tag in ("msup", "mover") else [LOWERED, RAISED]
    for number, part in enumerate(parts):
        yield part, pen.stepped(signs[min(number, len(signs)) - 1]) if number else pen


def _integer(element: Element, name: str, default: int) -> int:
    digits = re.match(r"\s*([-+]?[0-9]{1,9})", element.attr(name) or "")
    return int(digits[1]) if digits else default
