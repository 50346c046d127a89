"""The pairs that are alike enough to be proposed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from functools import partial
from itertools import combinations
from typing import Any, NamedTuple

from ledger.db.database import Transaction
from ledger.entities import rules
from ledger.entities.clusters import EntityCluster, are_kept_apart, are_refuted, identifiers_conflict, need_reviewer
from ledger.entities.components import components
from ledger.entities.likeness import Likeness, likeness
from ledger.entities.lookalikes import lookalikes, word_counts
from ledger.text.names import normalise

MOST_FOR_A_NAME = 5
LARGEST_COMPONENT = 8
# A model calls one thing a company here and an organisation there. But it does not call a person a place.
UNDER_TWO_TYPES = Likeness(0.9, "other type")
PLACES = {"place", "location", "country", "state", "region", "city", "town", "village", "river"}


class ScopedName(NamedTuple):
    entity_id: str
    name: str
    scopes: frozenset[str]


class AlikePair(NamedTuple):
    likeness: Likeness
    first: ScopedName
    second: ScopedName

    @property
    def scopes(self) -> frozenset[str]:
        return self.first.scopes | self.second.scopes


def by_name(transaction: Transaction, near_names: Iterable[Any]) -> Iterator[AlikePair]:
    """What is found for two sets of scopes owes nothing to the names of a third."""
    by_scopes = defaultdict(list)
    for row in near_names:
        if not row.types_differ:
            by_scopes[tuple(row.scopes), tuple(row.other_scopes)].append(row)
        elif normalise(row.name) == normalise(row.other_name):
            yield from _best([(row, UNDER_TWO_TYPES)])
    by_sets: defaultdict[frozenset[frozenset[str]], list[Any]] = defaultdict(list)
    for both, rows in by_scopes.items():
        by_sets[frozenset(map(frozenset, both))] += rows
    for sets, rows in by_sets.items():
        supplied = [row for row in rows if row.are_supplied]
        alike = lookalikes(((row.name, row.other_name) for row in supplied), partial(word_counts, transaction, sets))
        yield from _best(zip(supplied, alike, strict=True))
        if len(supplied) == len(rows):
            continue
        links = _best((row, likeness(row.name, row.other_name, row.similarity)) for row in rows if not row.are_supplied)
        yield from links
        extracted = {ScopedName(row.entity_id, row.name, frozenset(row.scopes)) for row in rows if row.is_extracted}
        yield from _within_components(links, extracted)


def _best(compared: Iterable[tuple[Any, Likeness | None]]) -> list[AlikePair]:
    """Each name's best few neighbours."""
    found: dict[ScopedName, list[AlikePair]] = defaultdict(list)
    for row, alike in compared:
        if alike:
            own = ScopedName(row.entity_id, row.name, frozenset(row.scopes))
            other = ScopedName(row.other_id, row.other_name, frozenset(row.other_scopes))
            found[own].append(AlikePair(alike, own, other))
    return [each for rivals in found.values() for each in sorted(rivals, key=_order)[:MOST_FOR_A_NAME]]


def _within_components(links: Sequence[AlikePair], extracted: Set[ScopedName]) -> Iterator[AlikePair]:
    """The extracted names' likenesses to the others in the small components that the links make."""
    for part in components([(each.first, each.second) for each in links]):
        for a, b in combinations(part, 2) if len(part) <= LARGEST_COMPONENT else ():
            # Two names of one set may have been linked through a name of another, which their readers cannot see.
            is_seen = all(each.scopes <= a.scopes | b.scopes for each in part)
            if is_seen and not extracted.isdisjoint((a, b)) and (alike := likeness(a.name, b.name, None)):
                yield AlikePair(alike, a, b)


def by_identifier(matches: rules.Matches, clusters: Mapping[str, EntityCluster]) -> Iterator[AlikePair]:
    """Those that share one, and that the rules left apart."""
    for key, ids in matches.items():
        mentions = [
            next(
                ScopedName(name.entity_id, name.text, name.scopes) for name in each.names if key in name.identifier_keys
            )
            for each in rules.sharing_identifier(key, ids, clusters)
        ]
        for place, later in enumerate(mentions):
            for earlier in mentions[: min(place, MOST_FOR_A_NAME)]:
                yield AlikePair(Likeness(1, "identifier"), earlier, later)


def proposals(candidates: Iterable[AlikePair], clusters: Mapping[str, EntityCluster]) -> Iterator[dict[str, Any]]:
    """Rows for `store_proposals`."""
    seen = set()
    for (score, basis), *mentions in sorted(candidates, key=_order):
        a, b = (_cluster_of(each, clusters) for each in mentions)
        if a is None or b is None or a is b:
            continue
        pair = dict(zip(("entity_id", "other_id"), sorted((a.root, b.root)), strict=True))
        scopes = sorted(mentions[0].scopes | mentions[1].scopes)
        if (identity := (*pair.values(), *scopes)) in seen:
            continue
        seen.add(identity)
        may_be_one = not _are_person_and_place(a, b) if basis == UNDER_TWO_TYPES.basis else _may_share_type(a, b)
        if identifiers_conflict(a, b) or not may_be_one or (basis != "identifier" and are_refuted(a, b)):
            yield {**pair, "scopes": scopes}
        # Reads hide a pair that is kept apart. Its proposal stays stored, so that an undo shows it again at once.
        elif not are_kept_apart(a, b):
            # If identifiers could not settle it, names cannot.
            state = "review" if basis == "identifier" or need_reviewer(a, b) else "new"
            yield {**pair, "scopes": scopes, "basis": basis, "score": min(score, 1), "state": state}


def _order(candidate: AlikePair) -> tuple[float, int, str, str]:
    (score, _), a, b = candidate
    return -score, len(candidate.scopes), a.entity_id, b.entity_id


def _cluster_of(mention: ScopedName, clusters: Mapping[str, EntityCluster]) -> EntityCluster | None:
    """None if that name is withdrawn."""
    cluster = clusters.get(mention.entity_id)
    names = cluster.names if cluster else []
    return cluster if any((each.entity_id, each.text, each.scopes) == mention for each in names) else None


def _may_share_type(a: EntityCluster, b: EntityCluster) -> bool:
    ours, theirs = _types(a), _types(b)
    return not ours or not theirs or bool(ours & theirs)


def _are_person_and_place(a: EntityCluster, b: EntityCluster) -> bool:
    return any("person" in _types(one) and _types(other) <= PLACES for one, other in ((a, b), (b, a)))


def _types(cluster: EntityCluster) -> set[str]:
    return {name.type.casefold() for name in cluster.names if name.type}
