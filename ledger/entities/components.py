"""Connected components."""

from collections.abc import Hashable, Iterable, Sequence
from typing import TypeVar

T = TypeVar("T", bound=Hashable)


def components(groups: Iterable[Sequence[T]]) -> list[list[T]]:
    """Joins the groups that share an item. The order follows that of the input."""
    parents: dict[T, T] = {}

    def root(item: T) -> T:
        while (parent := parents.setdefault(item, item)) != item:
            parents[item] = item = parents[parent]
        return item

    for group in groups:
        for item in group:
            parents[root(item)] = root(group[0])
    found: dict[T, list[T]] = {}
    for item in parents:
        found.setdefault(root(item), []).append(item)
    return list(found.values())
