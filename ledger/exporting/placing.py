"""Putting an export in its place, whole or not at all, and never over anything."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkdtemp

from ledger.errors import InvalidInput
from ledger.records.manifest import MANIFEST


@contextmanager
def staged(path: Path, is_folder: bool) -> Iterator[Path]:
    """Where to write. It is beside `path`, or in it, so that moving from there copies nothing."""
    try:
        is_there = path.exists() or path.is_symlink()
        if is_there and not (is_folder and path.is_dir() and not any(path.iterdir())):
            raise InvalidInput(f"{path} exists already, and an export overwrites nothing. Give a new path.")
        path.parent.mkdir(parents=True, exist_ok=True)
        stage = Path(mkdtemp(prefix=".ledger-export-", dir=path if is_there else path.parent))
        try:
            yield stage if is_folder else stage / path.name
            if is_folder:
                path.mkdir(exist_ok=True)
            # The manifest goes first, so that a load notices if the rest did not follow.
            for file in sorted(stage.iterdir(), key=lambda each: each.name != MANIFEST):
                target = path / file.name if is_folder else path
                target.touch(exist_ok=False)  # Something may have taken the name meanwhile.
                file.replace(target)
        finally:
            shutil.rmtree(stage)
    except OSError as error:
        raise InvalidInput(f"{path} cannot be written: {error.strerror}.") from None
