"""Writing a file or a folder whole or not at all: a draft is written nearby, and moved into place if nothing fails."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from ledger.errors import InvalidInput


@contextmanager
def file(path: Path, prepare: Callable[[Path], None], *, replaces: bool) -> Iterator[Path]:
    """Where to write the file. `prepare` may refuse the path, or make its parents, before any work is done."""
    with _explained(path):
        prepare(path)
        target = path.resolve()
        with _drafts(target.parent) as drafts:
            draft = drafts / target.name
            yield draft
            _move(draft, target, replaces=replaces)


@contextmanager
def folder(path: Path, prepare: Callable[[Path], None], *, first: str) -> Iterator[Path]:
    """Where to write the files. They move one by one, so the one named `first` should tell if the rest followed."""
    with _explained(path):
        prepare(path)
        # A folder that is there already may be a disk of its own, or have a parent that cannot be written.
        with _drafts(path if path.exists() else path.parent) as drafts:
            yield drafts
            path.mkdir(exist_ok=True)
            for draft in sorted(drafts.iterdir(), key=lambda each: each.name != first):
                _move(draft, path / draft.name, replaces=False)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InvalidInput(f"{path} cannot be written: {error.strerror}.") from None


@contextmanager
def _drafts(parent: Path) -> Iterator[Path]:
    """On the target's own disk, so that moving copies nothing."""
    with TemporaryDirectory(prefix=".ledger-draft-", dir=parent) as name:
        yield Path(name)


def _move(draft: Path, target: Path, *, replaces: bool) -> None:
    if replaces:
        with suppress(FileNotFoundError):
            shutil.copymode(target, draft)
    else:
        target.touch(exist_ok=False)  # Something may have taken the name meanwhile.
    draft.replace(target)
