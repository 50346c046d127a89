"""Where a report may go: over nothing but an earlier report."""

from contextlib import AbstractContextManager
from pathlib import Path

from ledger.errors import InvalidInput
from ledger.formats import atomic
from ledger.report.page import GENERATOR

HEAD_BYTES = 200


def replacing(path: Path) -> AbstractContextManager[Path]:
    """Where to write."""
    return atomic.file(path, _check, replaces=True)


def _check(path: Path) -> None:
    if path.exists() and not _is_replaceable(path):
        raise InvalidInput(f"{path} exists and is not a report. Name another file, or remove it.")


def _is_replaceable(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    return not head or GENERATOR.encode() in head
