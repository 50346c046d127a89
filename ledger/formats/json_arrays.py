"""The items of a JSON array, one at a time, so that the file need not fit in memory."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from ledger.errors import InvalidInput
from ledger.formats import json_files, utf8
from ledger.text import Offsets

STRING = r'"(?:[^"\\]++|\\.)*+"'
GAP = re.compile(r"[\s,]*+")
UP_TO_A_BRACKET = re.compile(rf'(?:[^"\[\]{{}}]++|{STRING})*+', re.DOTALL)
SCALAR = re.compile(rf'(?:[^"\[\]{{}},]++|{STRING})*+', re.DOTALL)
BLOCK = 1 << 18
NOT_READ = "The rest of the file was not read"


def read(path: Path, max_length: int) -> Iterator[tuple[int, object, Offsets]]:
    """Each item's first line, its value or the InvalidInput that says why it has none, and its characters.

    Objects that follow one another with no array around them are items too.
    """
    utf8.check(path)
    with utf8.opened(path) as file:
        window = _Window(file)
        is_in_array = False
        while first := window.skip_gap():
            if first == ("]" if is_in_array else "["):
                is_in_array = not is_in_array
                window.take(1)
                continue
            line, start = window.line, window.position
            try:
                text = window.take(window.measure_item(max_length))
            except InvalidInput as error:
                yield line, error, (start, sys.maxsize)
                return
            try:
                yield line, json_files.parse(text, ""), (start, window.position)
            except json_files.InvalidJson as error:
                yield line + error.line - 1, error, (start, window.position)
            except InvalidInput as error:
                yield line, error, (start, window.position)
        if is_in_array:
            yield window.line, InvalidInput("the array is not closed; the file may be cut short"), (0, 0)


class _Window:
    """What has been read of a file and not yet taken."""

    def __init__(self, file: TextIO) -> None:
        self._file = file
        self._text = ""
        self._at = 0
        self.position = 0
        self.line = 1

    def take(self, length: int) -> str:
        taken = self._text[self._at : self._at + length]
        self._at += length
        self.position += length
        self.line += taken.count("\n")
        return taken

    def skip_gap(self) -> str:
        """Returns the next character, or "" at the end."""
        while True:
            self.take(_end(GAP, self._text, self._at) - self._at)
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def measure_item(self, max_length: int) -> int:
        while (length := self._item_length()) is None and len(self._text) - self._at <= max_length:
            if not self._read_more():
                raise InvalidInput(f"it is not JSON: a bracket or a quotation mark is not closed. {NOT_READ}")
        if length is None or length > max_length:
            raise InvalidInput(f"the item is longer than the limit of {max_length:,} characters. {NOT_READ}")
        return length

    def _item_length(self) -> int | None:
        text, at, depth = self._text, self._at, 0
        if text[at] not in "[{":
            end = max(_end(SCALAR, text, at), at + (text[at] != '"'))
            return end - at if text[end : end + 1] not in ("", '"') else None
        while text[at : at + 1] not in ("", '"'):
            depth += 1 if text[at] in "[{" else -1
            if depth == 0:
                return at + 1 - self._at
            at = _end(UP_TO_A_BRACKET, text, at + 1)
        return None

    def _read_more(self) -> bool:
        # Growing by half keeps the rereading of a long item linear.
        more = self._file.read(max(BLOCK, (len(self._text) - self._at) // 2))
        self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)


def _end(pattern: re.Pattern[str], text: str, at: int) -> int:
    match = pattern.match(text, at)
    return match.end() if match else at
