"""Walking folders."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

# Word and Excel keep a hidden "~$" file beside each one that is open.
HIDDEN = (".", "~$")


def walk(paths: Sequence[Path]) -> Iterator[tuple[Path, OSError | None]]:
    """Each file once, however many links lead to it, and each given folder that is empty."""
    seen: set[str] = set()
    for given in paths:
        pending = [given]
        while pending:
            path = pending.pop()
            if (real := os.path.realpath(path)) in seen:
                continue
            seen.add(real)
            try:
                path.stat()
                if path.is_dir():
                    inside = [each for each in path.iterdir() if not each.name.startswith(HIDDEN)]
                    pending += sorted(inside, reverse=True)
                    if inside or path is not given:
                        continue
            except OSError as error:
                yield path, error
            else:
                yield path, None
