"""Where an export may go: never over anything."""

from contextlib import AbstractContextManager
from pathlib import Path

from ledger.errors import InvalidInput
from ledger.formats import atomic
from ledger.records.manifest import MANIFEST


def staged(path: Path, is_folder: bool) -> AbstractContextManager[Path]:
    """Where to write."""
    if is_folder:
        # The manifest goes first, so that a load notices if the rest did not follow.
        return atomic.folder(path, _prepare_folder, first=MANIFEST)
    return atomic.file(path, _prepare_new, replaces=False)


def _prepare_folder(path: Path) -> None:
    if not path.is_dir() or any(path.iterdir()):
        _prepare_new(path)


def _prepare_new(path: Path) -> None:
    if path.exists() or path.is_symlink():
        raise InvalidInput(f"{path} exists already, and an export overwrites nothing. Give a new path.")
    path.parent.mkdir(parents=True, exist_ok=True)
