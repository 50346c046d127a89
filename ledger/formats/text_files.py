"""Opening files as text. A byte-order mark names the encoding, and else it is the one given, or UTF-8."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, TextIO

import webencodings
from pydantic import AfterValidator

from ledger.errors import InvalidInput
from ledger.records.fields import Id

ADVICE = "save the file as UTF-8, or give `load` or `ingest` its --encoding"
HOLDS_NUL = f"it holds a NUL character; remove it, or {ADVICE}, such as utf-16-le"


def _known(encoding: str) -> str:
    try:
        "a".encode(encoding)
    except (LookupError, UnicodeError):
        raise ValueError(f"{encoding!r:.60} is not known; give a name such as cp1252, latin-1 or shift_jis") from None
    return encoding


Encoding = Annotated[Id, AfterValidator(_known)]


def undecodable(encoding: str | None) -> str:
    return f"it is not {encoding}; check --encoding" if encoding else f"it is not UTF-8; {ADVICE}, such as cp1252"


@contextmanager
def opened(
    path: Path, encoding: str | None = None, *, keeps_bad_bytes: bool = False, keeps_line_ends: bool = True
) -> Iterator[TextIO]:
    """Bad bytes are kept as surrogates. Line ends are kept so that offsets match the file, or else become \\n."""
    errors = "surrogateescape" if keeps_bad_bytes else "strict"
    given = codecs.lookup(encoding or "utf-8")
    try:
        with path.open("rb") as stream:
            _, found = webencodings.decode(stream.peek(4)[:4], webencodings.Encoding(given.name, given), "ignore")
            with io.TextIOWrapper(stream, found.codec_info.name, errors, "" if keeps_line_ends else None) as file:
                if stream.peek(3).startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                    file.read(1)
                yield file
    except UnicodeError:
        raise InvalidInput(undecodable(encoding)) from None
    except OSError as error:
        raise InvalidInput(f"it cannot be read: {error.strerror}") from None


def read(path: Path, limit: int, encoding: str | None = None) -> str:
    with opened(path, encoding) as file:
        text = file.read(limit + 1)
    if len(text) > limit:
        raise InvalidInput(f"the file is longer than the limit of {limit:,} characters; split it")
    if "\0" in text:
        raise InvalidInput(HOLDS_NUL)
    return text


def check(path: Path, encoding: str | None = None) -> None:
    """Refuses a file of rows before any is read, so that a wrong encoding is one error and not half a load."""
    with opened(path, encoding) as file:
        while block := file.read(1 << 20):
            if "\0" in block:
                raise InvalidInput(HOLDS_NUL)
