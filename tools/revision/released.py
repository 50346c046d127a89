"""The revisions that people may hold data in. They never change."""

import hashlib
from pathlib import Path

# To release the open revision, add it here with the digest that `make revision` prints.
DIGESTS = {"0001": "e9dc9e45dfcd7004dfc9abdf71ecd48ed98f74738406004a5a7085b7b60fc1ae"}
LATEST = max(DIGESTS)


def digest(versions: Path, revision: str) -> str:
    """Of all the revision's files."""
    files = sorted(versions.glob(f"{revision}_*"))
    return hashlib.sha256("".join(each.name + each.read_text(encoding="utf-8") for each in files).encode()).hexdigest()
