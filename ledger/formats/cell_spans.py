"""Where the cells of one row stand in its text. The row has been read already, so it is well formed."""

import json
import re
from collections.abc import Iterator

from ledger.formats.json_files import STRING
from ledger.text import Offsets

KEY = re.compile(rf"\s*[{{,]\s*({STRING})\s*:\s*")
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str)


def delimited(text: str, delimiter: str) -> Iterator[Offsets]:
    """Each cell of a row of CSV, with its quotation marks."""
    cell = re.compile(rf' *+"(?:[^"]++|"")*+"|[^{re.escape(delimiter)}]*')
    start = 0
    while start <= len(text) and (found := cell.match(text, start)):
        yield found.span()
        start = found.end() + 1


def members(text: str) -> Iterator[tuple[str, Offsets]]:
    """Each key of a JSON object, and its value."""
    end = 0
    while (key := KEY.match(text, end)) is not None:
        _, end = _DECODER.raw_decode(text, key.end())
        yield json.loads(key[1]), (key.end(), end)


def content(text: str, span: Offsets) -> Offsets:
    """A cell without the spaces and quotation marks around it, unless that would leave nothing."""
    cell = text[span[0] : span[1]]
    start, end = span[1] - len(cell.lstrip()), span[0] + len(cell.rstrip())
    return (start + 1, end - 1) if end - start > 2 and text[start] == text[end - 1] == '"' else (start, end)
