"""Reading JSON and JSON Lines files."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from typing import Any, TextIO

from ledger import limits
from ledger.errors import InvalidInput

# A string, closed or not, or what comes before a value. It never backtracks.
TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[,\[{]')


class InvalidJson(InvalidInput):
    def __init__(self, reason: str, line: int = 1) -> None:
        super().__init__(reason)
        self.line = line


def read_lines(path: Path, max_length: int) -> Iterator[tuple[int, object]]:
    """Each line that is not blank, with its number: its JSON value, or the InvalidInput that says why it has none."""
    with _open(path) as file:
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
                    yield number, parse(line, "; each line must be one whole object")
                except InvalidInput as error:
                    yield number, error


def read_whole(path: Path) -> object:
    with _open(path) as file:
        text = file.read(limits.LINE_LENGTH + 1)
    if len(text) > limits.LINE_LENGTH:
        raise InvalidJson(f"the file is longer than the limit of {limits.LINE_LENGTH:,} characters")
    return parse(text, "")


def _open(path: Path) -> TextIO:
    try:
        # Bytes that are not UTF-8 are kept as surrogates, so that they spoil only their own line.
        return path.open(encoding="utf-8-sig", errors="surrogateescape")
    except OSError as error:
        raise InvalidInput(f"{path} cannot be read: {error.strerror}.") from None


def parse(text: str, advice: str) -> object:
    # Parsed, small values take some 25 times the room of their text. Only strings may make a line this long.
    if len(text) > limits.LINE_LENGTH and any(islice(TOKEN.finditer(text), limits.JSON_LENGTH, None)):
        raise InvalidJson(f"it holds more values than fit in the limit of {limits.JSON_LENGTH:,} characters of JSON")
    try:
        text.encode()
        return _DECODER.decode(text)
    except UnicodeEncodeError as error:
        raise InvalidJson("it is not UTF-8; save the file as UTF-8", text.count("\n", 0, error.start) + 1) from None
    except json.JSONDecodeError as error:
        if text[error.pos : error.pos + 1] == "\0":
            raise InvalidJson("it holds a NUL character; remove it, or save the file as UTF-8", error.lineno) from None
        raise InvalidJson(f"it is not JSON ({error.msg}: column {error.colno}){advice}", error.lineno) from None
    except RecursionError:
        raise InvalidJson(f"it is nested deeper than the limit of {limits.NESTING} levels") from None
    except InvalidInput:
        raise
    except ValueError:
        raise InvalidJson("it holds a number with too many digits") from None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result = dict(pairs)
    if len(result) < len(pairs):
        [(name, _)] = Counter(name for name, _ in pairs).most_common(1)
        raise InvalidInput("it is given twice; keep one", name[: limits.ID_LENGTH])
    return result


_DECODER = json.JSONDecoder(object_pairs_hook=_object)
