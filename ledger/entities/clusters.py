"""Ids that are one entity already, and what stands in the way of joining two such clusters."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from ledger.db.database import Transaction
from ledger.text import name_keys
from ledger.text.names import normalise

# More cross pairs than this are left to a reviewer.
MOST_PAIRS_JUDGED = 25


@dataclass(frozen=True)
class Name:
    entity_id: str
    text: str
    type: str | None
    scopes: frozenset[str]
    identifiers: dict[str, str]

    @cached_property
    def normal(self) -> str:
        return normalise(self.text)

    @cached_property
    def name_key(self) -> int:
        return name_keys.name_key(self.text, self.type)

    @cached_property
    def identifier_keys(self) -> set[int]:
        return name_keys.identifier_keys(self.identifiers, self.type)


@dataclass(eq=False)
class EntityCluster:
    root: str
    members: set[str]
    is_supplied: bool
    first_no: int
    names: list[Name]
    apart: set[str]
    verdicts: dict[tuple[str, str], str]  # by a member's id and another's

    @classmethod
    def from_row(cls, row: Any) -> Self:
        names = [
            Name(each["entity_id"], each["name"], each["type"], frozenset(each["scopes"]), each["identifiers"] or {})
            for each in row.names
        ]
        verdicts = {(mine, theirs): verdict for mine, theirs, verdict in row.verdicts}
        return cls(row.root, set(row.members), row.is_supplied, row.first_no, names, set(row.apart), verdicts)

    def absorb(self, other: "EntityCluster") -> None:
        self.members |= other.members
        self.is_supplied |= other.is_supplied
        self.names += other.names
        self.apart |= other.apart
        self.verdicts |= other.verdicts

    @property
    def normals(self) -> set[str]:
        return {name.normal for name in self.names}

    @property
    def identifiers(self) -> dict[str, set[str]]:
        found = defaultdict(set)
        for name in self.names:
            for scheme, value in name.identifiers.items():
                found[scheme].add(value.strip())
        return found

    def named_id(self, fits: Callable[[Name], bool] = bool) -> str:
        """An id that has a name which fits: its root's, if that has one."""
        return min((name.entity_id for name in self.names if fits(name)), key=lambda each: each != self.root)

    @property
    def rank(self) -> tuple[bool, int, int]:
        """The lowest survives a merge: the user's id, or else the most widely visible, and then the oldest."""
        return not self.is_supplied, min(len(name.scopes) for name in self.names), self.first_no


def load(transaction: Transaction, entity_ids: Iterable[str], scopes: Iterable[str]) -> dict[str, EntityCluster]:
    """As a holder of these scopes sees them, by the id of each member. Those that are withdrawn are left out."""
    rows = transaction.run("select * from ledger_data.clusters(%s::text[], %s::text[])", list(entity_ids), list(scopes))
    return {member: each for each in map(EntityCluster.from_row, rows) if each.names for member in each.members}


def are_barred(*clusters: EntityCluster) -> bool:
    """Whether any two of them were kept apart, or their declared identifiers conflict."""
    return are_kept_apart(*clusters) or identifiers_conflict(*clusters)


def are_kept_apart(*clusters: EntityCluster) -> bool:
    owners = {member: each for each in clusters for member in each.members}
    return any(owners.get(other, each) is not each for each in clusters for other in each.apart)


def identifiers_conflict(*clusters: EntityCluster) -> bool:
    shared: dict[str, set[str]] = {}
    for each in clusters:
        for scheme, values in each.identifiers.items():
            shared[scheme] = shared.get(scheme, values) & values
    return not all(shared.values())


def verdicts_between(a: EntityCluster, b: EntityCluster) -> dict[tuple[str, str], str]:
    """By pairs of normalised names, so that a new spelling of a judged name costs no call. Doubt prevails."""
    found: dict[tuple[str, str], str] = {}
    for (mine, theirs), verdict in a.verdicts.items():
        if theirs in b.members:
            for pair in [(x, y) for x in _normals_of(a, mine) for y in _normals_of(b, theirs)]:
                found[pair] = verdict if found.get(pair, verdict) == verdict else "unsure"
    return found


def are_refuted(a: EntityCluster, b: EntityCluster) -> bool:
    """Whether the model has told them apart, and said nothing to the contrary."""
    return set(verdicts_between(a, b).values()) == {"different"}


def need_reviewer(a: EntityCluster, b: EntityCluster) -> bool:
    return (a.is_supplied and b.is_supplied) or len(a.normals) * len(b.normals) > MOST_PAIRS_JUDGED


def _normals_of(cluster: EntityCluster, entity_id: str) -> Iterator[str]:
    return (name.normal for name in cluster.names if name.entity_id == entity_id)
