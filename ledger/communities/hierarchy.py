"""Dividing a graph into nested communities, and changing no more of an earlier division than its changes call for."""

import hashlib
import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

# A community of more entities than this is divided again, if it divides.
LARGEST_LEAF = 10

Members = frozenset[str]


class Relation(NamedTuple):
    fact_no: int
    subject_id: str
    object_id: str
    document_ids: list[str]


class Subgraph(NamedTuple):
    """Part of a graph, with vertices numbered from 0. `degrees` and `total_weight` are those in the whole graph."""

    edges: list[tuple[int, int]]
    weights: list[int]
    degrees: list[int]
    total_weight: int
    membership: list[int]


Solver = Callable[[Subgraph], list[int]]


@dataclass(frozen=True)
class CommunityNode:
    """A community as it is stored. One that is not stored yet has a negative number."""

    community_no: int
    parent_no: int | None
    level: int
    is_leaf: bool
    rank: int
    shape: str
    entity_ids: Members

    @classmethod
    def of(cls, decoded: dict[str, Any]) -> Self:
        return cls(**{**decoded, "entity_ids": frozenset(decoded["entity_ids"])})


@dataclass
class _Group:
    members: Members
    shape: str
    rank: int
    forerunner: CommunityNode | None
    children: list["_Group"]


class _Graph:
    def __init__(self, relations: Sequence[Relation]) -> None:
        self.relations = relations
        self.weights: dict[str, Counter[str]] = defaultdict(Counter)
        self._fact_nos: dict[str, list[int]] = defaultdict(list)
        for fact_no, subject, object_id, _ in relations:
            for near, far in ((subject, object_id), (object_id, subject)):
                self.weights[near][far] += 1
                self._fact_nos[near].append(fact_no)

    def shape(self, members: Members) -> str:
        """Changes when a member gains or loses a relation."""
        fact_nos = [sorted(self._fact_nos.get(each, ())) for each in sorted(members)]
        return hashlib.sha256(repr(fact_nos).encode()).hexdigest()[:32]


def divide(relations: Sequence[Relation], earlier: Sequence[CommunityNode], solve: Solver) -> list[CommunityNode]:
    """Every entity of a relation is in one community at level 0, and in one child of each that has children."""
    children: dict[int | None, list[CommunityNode]] = defaultdict(list)
    for node in earlier:
        children[node.parent_no].append(node)

    def groups(graph: _Graph, before: Sequence[CommunityNode], is_top: bool) -> list[_Group]:
        parts = _parts(graph, before, solve)
        if len(parts) == 1 and not is_top:
            return []
        part_of = {entity: part for part in parts for entity in part}
        inside: dict[Members, list[Relation]] = defaultdict(list)
        for relation in graph.relations:
            if part_of[relation.subject_id] is part_of[relation.object_id]:
                inside[part_of[relation.subject_id]].append(relation)
        home = {entity: node for node in before for entity in node.entity_ids}
        found = []
        for part in parts:
            forerunner = _forerunner(part, home)
            their_children = children[forerunner.community_no] if forerunner else []
            below = groups(_Graph(inside[part]), their_children, False) if len(part) > LARGEST_LEAF else []
            rank = len({document for relation in inside[part] for document in relation.document_ids})
            found.append(_Group(part, graph.shape(part), rank, forerunner, below))
        return found

    return list(_numbered(groups(_Graph(relations), children[None], True), earlier))


def _parts(graph: _Graph, before: Sequence[CommunityNode], solve: Solver) -> list[Members]:
    """Communities whose members' relations are unchanged stay. The rest is solved, starting from where it was."""
    kept = [
        node.entity_ids
        for node in before
        if node.shape == graph.shape(node.entity_ids) and node.entity_ids <= graph.weights.keys()
    ]
    labels = {entity: -number for number, members in enumerate(kept, start=1) for entity in members}
    if free := sorted(graph.weights.keys() - labels.keys()):
        labels.update(zip(free, solve(_problem(graph, free, before)), strict=True))
    # One that is left alone joins its closest neighbour, so that each level covers the graph.
    for entity in free:
        near = graph.weights[entity]
        if all(labels[other] != labels[entity] for other in near):
            labels[entity] = labels[max(sorted(near), key=near.__getitem__)]
    # A community that was started from may have lost the relations that held it together.
    return list(components(graph.weights, lambda one: (o for o in graph.weights[one] if labels[o] == labels[one])))


def _problem(graph: _Graph, free: list[str], before: Sequence[CommunityNode]) -> Subgraph:
    index = {entity: number for number, entity in enumerate(free)}
    edges = {
        (index[one], index[other]): weight
        for one in free
        for other, weight in sorted(graph.weights[one].items())
        if one < other and other in index
    }
    home = {entity: node.community_no for node in before for entity in node.entity_ids}
    starts: dict[int | str, int] = {}
    membership = [starts.setdefault(home.get(entity, entity), len(starts)) for entity in free]
    degrees = [graph.weights[entity].total() for entity in free]
    return Subgraph(list(edges), list(edges.values()), degrees, len(graph.relations), membership)


def components(entities: Iterable[str], neighbours: Callable[[str], Iterable[str]]) -> Iterator[Members]:
    seen: set[str] = set()
    for first in sorted(entities):
        if first not in seen:
            seen.add(first)
            reached = [first]
            for entity in reached:
                fresh = set(neighbours(entity)) - seen
                seen |= fresh
                reached += fresh
            yield frozenset(reached)


def _forerunner(members: Members, home: dict[str, CommunityNode]) -> CommunityNode | None:
    """The earlier community that has most of these members, if they are also most of its own."""
    for node, shared in Counter(home[each] for each in members if each in home).most_common(1):
        if 2 * shared > max(len(members), len(node.entity_ids)):
            return node
    return None


def _numbered(tops: list[_Group], earlier: Sequence[CommunityNode]) -> Iterator[CommunityNode]:
    """The same members keep their number wherever they now hang. Other groups inherit their forerunner's."""

    def walk(groups: list[_Group]) -> Iterator[_Group]:
        for group in groups:
            yield group
            yield from walk(group.children)

    by_members = {node.entity_ids: node.community_no for node in earlier}
    taken = {by_members.get(group.members) for group in walk(tops)}
    fresh = itertools.count(-1, -1)

    def nodes(groups: list[_Group], parent_no: int | None, level: int) -> Iterator[CommunityNode]:
        for group in groups:
            number = by_members.get(group.members)
            if number is None:
                heir = group.forerunner
                number = heir.community_no if heir and heir.community_no not in taken else next(fresh)
            yield CommunityNode(number, parent_no, level, not group.children, group.rank, group.shape, group.members)
            yield from nodes(group.children, number, level + 1)

    return nodes(tops, None, 0)
