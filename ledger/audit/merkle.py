"""The Merkle tree of RFC 9162, with checkpoints and inclusion proofs. Nothing here needs a database."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from typing import Annotated, Any

from pydantic import Field

from ledger.records import exact
from ledger.records.fields import Record, Tenant

Hash = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def leaf_hash(leaf: bytes) -> bytes:
    return sha256(b"\0" + leaf).digest()


def node_hash(left: bytes, right: bytes) -> bytes:
    return sha256(b"\1" + left + right).digest()


class Tree:
    """Takes leaves in order, and keeps only the roots of its full subtrees: one for each 1 in its size in binary."""

    def __init__(self) -> None:
        self.size = 0
        self._peaks: list[bytes] = []

    def add(self, leaf: bytes) -> None:
        node = leaf_hash(leaf)
        size = self.size
        while size & 1:
            node = node_hash(self._peaks.pop(), node)
            size >>= 1
        self._peaks.append(node)
        self.size += 1

    def root(self) -> bytes:
        if not self._peaks:
            return sha256().digest()
        root = self._peaks[-1]
        for peak in reversed(self._peaks[:-1]):
            root = node_hash(peak, root)
        return root


def inclusion_path(leaves: Iterable[bytes], index: int) -> list[bytes]:
    """The roots of the subtrees beside the way from one leaf to the root, lowest first, in one pass."""
    # The highest bit in which two indexes differ is the level at which their ways meet.
    siblings: dict[int, Tree] = {}
    for other, leaf in enumerate(leaves):
        if other != index:
            level = (other ^ index).bit_length()
            if level not in siblings:
                siblings[level] = Tree()
            siblings[level].add(leaf)
    return [siblings[level].root() for level in sorted(siblings)]


def root_from_path(leaf: bytes, index: int, size: int, path: list[bytes]) -> bytes | None:
    """The root that a path leads to, or None if no leaf of a tree of this size has a path of this length."""
    if not 0 <= index < size:
        return None
    # At each level a node has a sibling on its left, or one on its right unless the tree ends before it.
    sides = [bool(index >> level & 1) for level in range(size.bit_length()) if ((index >> level) ^ 1) << level < size]
    if len(sides) != len(path):
        return None
    node = leaf_hash(leaf)
    for is_left, sibling in zip(sides, path, strict=True):
        node = node_hash(sibling, node) if is_left else node_hash(node, sibling)
    return node


class Checkpoint(Record):
    """The root of a tenant's first `size` records. Keep it where the database's administrators cannot change it."""

    tenant_id: Tenant
    size: int = Field(ge=0, lt=2**63)
    root: Hash


class Proof(Record):
    """Shows that a claim, exactly as in `record`, stands at `position` of the log that `checkpoint` sums up."""

    checkpoint: Checkpoint
    position: int = Field(ge=1, lt=2**63)
    known_at: datetime
    record: str
    path: list[Hash] = Field(max_length=64)

    @property
    def claim(self) -> dict[str, Any]:
        claim: dict[str, Any] = exact.loads(self.record)
        return claim

    def holds(self, checkpoint: Checkpoint) -> bool:
        """Pass a checkpoint that you trust: a proof's own shows only that it agrees with itself."""
        known_at = self.known_at if self.known_at.tzinfo else self.known_at.replace(tzinfo=UTC)
        microseconds = (known_at - EPOCH) // timedelta(microseconds=1)
        leaf = microseconds.to_bytes(8, "big", signed=True) + sha256(self.record.encode(errors="replace")).digest()
        root = root_from_path(leaf, self.position - 1, checkpoint.size, [bytes.fromhex(each) for each in self.path])
        return checkpoint == self.checkpoint and root == bytes.fromhex(checkpoint.root)
