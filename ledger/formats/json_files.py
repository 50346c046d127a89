"""Reading JSON: a text, a whole file, JSON Lines, and arrays that need not fit in memory.

As with every format, an error says what is wrong and leaves it to the caller to name the file.
"""

import json
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import count, islice
from pathlib import Path
from typing import Any, TextIO, TypeVar

from ledger import limits
from ledger.errors import InvalidInput
from ledger.formats import text_files
from ledger.records import exact
from ledger.text import Offsets

T = TypeVar("T")

STRING = r'"(?:[^"\\]++|\\.)*+"'
# A string, closed or not, or what comes before a value. It never backtracks.
TOKEN = re.compile(rf"{STRING}?|[,\[{{]")
GAP = re.compile(r"[\s,]*+")
UP_TO_A_BRACKET = re.compile(rf'(?:[^"\[\]{{}}]++|{STRING})*+', re.DOTALL)
SCALAR = re.compile(rf'(?:[^"\[\]{{}},]++|{STRING})*+', re.DOTALL)
BLOCK = 1 << 18
NOT_READ = "The rest of the file was not read"


class InvalidJson(InvalidInput):
    """`line` counts from the start of the text that was parsed."""

    def __init__(self, reason: str, line: int = 1) -> None:
        super().__init__(reason)
        self.line = line


def parse(text: str, advice: str = "", encoding: str | None = None) -> object:
    # Parsed, small values take some 25 times the room of their text. Only strings may make a line this long.
    if len(text) > limits.LINE_LENGTH and any(islice(TOKEN.finditer(text), limits.JSON_LENGTH, None)):
        raise InvalidJson(f"it holds more values than fit in the limit of {limits.JSON_LENGTH:,} characters of JSON")
    try:
        text.encode()
        return _DECODER.decode(text)
    except UnicodeEncodeError as error:
        raise InvalidJson(text_files.undecodable(encoding), text.count("\n", 0, error.start) + 1) from None
    except json.JSONDecodeError as error:
        if text[error.pos : error.pos + 1] == "\0":
            raise InvalidJson(text_files.HOLDS_NUL, error.lineno) from None
        raise InvalidJson(f"it is not JSON ({error.msg}: column {error.colno}){advice}", error.lineno) from None
    except RecursionError:
        raise InvalidJson(f"it is nested deeper than the limit of {limits.NESTING} levels") from None
    except InvalidInput:
        raise
    except ValueError:
        raise InvalidJson("it holds a number with too many digits") from None


def read_whole(path: Path, encoding: str | None = None) -> object:
    with _opened_by_line(path, encoding) as file:
        text = file.read(limits.LINE_LENGTH + 1)
    if len(text) > limits.LINE_LENGTH:
        raise InvalidJson(f"the file is longer than the limit of {limits.LINE_LENGTH:,} characters")
    return parse(text, encoding=encoding)


def read_lines(path: Path, max_length: int, encoding: str | None = None) -> Iterator[tuple[int, object]]:
    """Each line that is not blank, with its number: its JSON value, or the InvalidInput that says why it has none."""
    with _opened_by_line(path, encoding) as file:
        for number in count(1):
            if not (line := file.readline(max_length + 1)):
                return
            # One name for both, so that the first is freed: a line can take hundreds of megabytes.
            line = line.removesuffix("\n")
            if len(line) > max_length:
                while (rest := file.readline(1 << 20)) and not rest.endswith("\n"):
                    pass
                yield number, InvalidInput(f"the line is longer than the limit of {max_length:,} characters")
            elif number == 1 and line.strip() in ("[", "{", "[{"):
                yield (
                    number,
                    InvalidInput("the file is indented JSON, not JSON Lines; write one whole object on each line"),
                )
                return
            elif line and not line.isspace():
                try:
                    yield number, parse(line, "; each line must be one whole object", encoding)
                except InvalidInput as error:
                    yield number, error


def read_records(path: Path, make: Callable[[object], T], max_length: int) -> Iterator[T]:
    """What `make` makes of each line. For files in which one bad line stops all, so errors name the file and line."""
    with naming(path):
        for line, item in read_lines(path, max_length):
            try:
                if isinstance(item, InvalidInput):
                    raise item
                yield make(item)
            except InvalidInput as error:
                raise InvalidJson(str(error), line) from None


def read_array(path: Path, max_length: int, encoding: str | None = None) -> Iterator[tuple[int, object, Offsets]]:
    """Each item's first line, its value or the InvalidInput that says why it has none, and its characters.

    Objects that follow one another with no array around them are items too.
    """
    text_files.check(path, encoding)
    with text_files.opened(path, encoding) as file:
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
                yield line, parse(text), (start, window.position)
            except InvalidJson as error:
                yield line + error.line - 1, error, (start, window.position)
            except InvalidInput as error:
                yield line, error, (start, window.position)
        if is_in_array:
            yield window.line, InvalidInput("the array is not closed; the file may be cut short"), (0, 0)


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Puts the file, and the line if it is known, before an error."""
    try:
        yield
    except InvalidJson as error:
        raise InvalidInput(f"{path}:{error.line}: {error}") from None
    except InvalidInput as error:
        raise InvalidInput(f"{path}: {error}") from None


def _opened_by_line(path: Path, encoding: str | None) -> AbstractContextManager[TextIO]:
    """Bytes that cannot be decoded are left for `parse` to find, so that they spoil only their own line."""
    return text_files.opened(path, encoding, keeps_bad_bytes=True, keeps_line_ends=False)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result = dict(pairs)
    if len(result) < len(pairs):
        [(name, _)] = Counter(name for name, _ in pairs).most_common(1)
        raise InvalidInput("it is given twice; keep one", name[: limits.ID_LENGTH])
    return result


_DECODER = json.JSONDecoder(object_pairs_hook=_object, parse_float=exact.fraction)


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
