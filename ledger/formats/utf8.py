"""Opening files as UTF-8, the one encoding that is read."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from ledger.errors import InvalidInput

NOT_UTF8 = "it is not UTF-8; save the file as UTF-8"
HOLDS_NUL = "it holds a NUL character; remove it, or save the file as UTF-8"


@contextmanager
def opened(path: Path, *, keeps_bad_bytes: bool = False, keeps_line_ends: bool = True) -> Iterator[TextIO]:
    """Bad bytes are kept as surrogates. Line ends are kept so that offsets match the file, or else become \\n."""
    errors = "surrogateescape" if keeps_bad_bytes else "strict"
    try:
        with path.open(encoding="utf-8-sig", errors=errors, newline="" if keeps_line_ends else None) as file:
            yield file
    except UnicodeDecodeError:
        raise InvalidInput(NOT_UTF8) from None
    except OSError as error:
        raise InvalidInput(f"it cannot be read: {error.strerror}") from None


def read(path: Path, limit: int) -> str:
    with opened(path) as file:
        text = file.read(limit + 1)
    if len(text) > limit:
        raise InvalidInput(f"the file is longer than the limit of {limit:,} characters; split it")
    if "\0" in text:
        raise InvalidInput(HOLDS_NUL)
    return text


def check(path: Path) -> None:
    """Refuses a file of rows before any is read, so that a wrong encoding is one error and not half a load."""
    with opened(path) as file:
        while block := file.read(1 << 20):
            if "\0" in block:
                raise InvalidInput(HOLDS_NUL)
