"""Opening files as UTF-8, the one encoding that is read."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from ledger.errors import InvalidInput

HOLDS_NUL = "it holds a NUL character; remove it, or save the file as UTF-8"


@contextmanager
def opened(path: Path) -> Iterator[TextIO]:
    try:
        # Line ends are kept, so that offsets match the file.
        with path.open(encoding="utf-8-sig", newline="") as file:
            yield file
    except UnicodeDecodeError:
        raise InvalidInput("it is not UTF-8; save the file as UTF-8") from None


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
