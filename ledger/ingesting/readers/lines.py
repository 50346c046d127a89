"""Laying converted text out in lines. Markdown's signs mark its structure, and the words are never escaped."""

import re
from itertools import groupby

from ledger.ingesting.readers import raised_text

SPACE = re.compile(r"[ \t\r\n\f]+")
# Ordinary text that Markdown would take for a heading or the start of code.
LOOKS_MARKED = re.compile(r"#{1,6}(?:\s|$)|```|~~~|=+$|-+$")
LINE, PARAGRAPH = 1, 2


class Lines:
    def __init__(self, *, is_cell: bool = False) -> None:
        """A table's cell is kept on one line, with no marks of structure."""
        self.is_cell = is_cell
        self.marker = ""  # what the next line starts with, such as a heading's signs or an item's number
        self._parts: list[str] = []
        self._runs: list[tuple[str, str, bool]] = []
        self._breaks = 0
        self._is_block_break = False

    @property
    def is_within_word(self) -> bool:
        return bool(self._runs) and not self._runs[-1][0][-1].isspace()

    @property
    def is_within_number(self) -> bool:
        return bool(self._runs) and self._runs[-1][0][-1].isdigit()

    def write(self, text: str, level: str = "", is_struck: bool = False) -> None:
        text = SPACE.sub(" ", text.replace("\xad", ""))
        if text := text if self.is_within_word else text.lstrip(" "):
            self._runs.append((text, level, is_struck))

    def write_block(self, text: str, breaks: int = PARAGRAPH) -> None:
        """Text that is laid out already."""
        self.end_block(breaks)
        if text:
            self._add(text)
            self.end_block(breaks)

    def end_line(self) -> None:
        self._flush()
        self._breaks = min(self._breaks + 1, PARAGRAPH)

    def end_block(self, breaks: int) -> None:
        self._flush()
        self._breaks, self._is_block_break = max(self._breaks, breaks), True

    def text(self) -> str:
        self._flush()
        return "".join(self._parts)

    def _spelt(self) -> str:
        pieces = []
        for is_struck, runs in groupby(self._runs, lambda run: run[2]):
            text = raised_text.spell(run[:2] for run in runs)
            core = text.strip()
            pieces.append(text.replace(core, f"~~{core}~~", 1) if is_struck and core else text)
        return "".join(pieces)

    def _flush(self) -> None:
        if not self._runs:
            return
        line, self._runs = self._spelt().strip(), []
        if line:
            guard = "\xa0" if not self.is_cell and LOOKS_MARKED.match(line) else ""
            self._add(self.marker + guard + line)
            self.marker = ""

    def _add(self, text: str) -> None:
        if self._parts and not self.is_cell:
            self._parts.append("\n" * self._breaks)
        elif self._parts:
            last = self._parts[-1][-1]
            stand_apart = self._is_block_break or (last.isdigit() and text[0].isdigit())
            self._parts.append("; " if stand_apart and last not in ".,;:!?" else " ")
        self._parts.append(text)
        self._breaks, self._is_block_break = 0, False


class Verbatim(Lines):
    """Keeps white space as it is."""

    def write(self, text: str, level: str = "", is_struck: bool = False) -> None:
        if text:
            self._runs.append((text, level, is_struck))

    def end_line(self) -> None:
        self.write("\n")

    def end_block(self, breaks: int) -> None:
        if self._runs and not self._runs[-1][0].endswith("\n"):
            self.end_line()

    def write_block(self, text: str, breaks: int = PARAGRAPH) -> None:
        self.end_block(breaks)
        self.write(text)
        self.end_block(breaks)

    def text(self) -> str:
        return self._spelt()
