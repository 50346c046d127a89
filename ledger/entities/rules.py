"""The merges that need no judge: by a declared identifier, and then by equal names."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ledger.db.database import Transaction
from ledger.entities.clusters import EntityCluster, are_barred, verdicts_between
from ledger.entities.components import components

# The entities that share each key.
Matches = Mapping[int, Sequence[str]]


class PlannedMerge(NamedTuple):
    """It names the two ids whose names are its grounds, so that it can be undone with either."""

    entity_id: str
    into_id: str
    basis: str


def plan(matches: Matches, clusters: dict[str, EntityCluster]) -> list[PlannedMerge]:
    """In the order to record them. `clusters` is left as it will be then."""
    merges: list[PlannedMerge] = []
    groups = [sharing_identifier(key, ids, clusters) for key, ids in matches.items()]
    # Where identifiers lead to two of the user's entities, they cannot say which one is meant.
    contested = {
        each.root for part in components(groups) if sum(each.is_supplied for each in part) > 1 for each in part
    }
    for key, ids in matches.items():
        group = sharing_identifier(key, ids, clusters)
        group = [each for each in group if not (each.is_supplied and each.root in contested)]
        for other in group[1:]:
            if not are_barred(group[0], other):
                merges.append(join(group[0], other, key, "identifier", clusters))

    for key, ids in matches.items():
        group = [each for each in _distinct(ids, clusters) if any(name.name_key == key for name in each.names)]
        if are_barred(*group):
            continue
        extracted = [each for each in group if not each.is_supplied]
        for other in extracted[1:]:
            first = extracted[0]
            # If each has a name that the other lacks, nobody has said that those two are the same.
            is_covered = other.normals <= first.normals or first.normals <= other.normals
            if is_covered and set(verdicts_between(first, other).values()) <= {"same"}:
                merges.append(join(first, other, key, "same name", clusters))
    return merges


def sharing_identifier(
    key: int, entity_ids: Iterable[str], clusters: Mapping[str, EntityCluster]
) -> list[EntityCluster]:
    return [each for each in _distinct(entity_ids, clusters) if any(key in name.identifier_keys for name in each.names)]


def join(
    survivor: EntityCluster, other: EntityCluster, key: int, basis: str, clusters: dict[str, EntityCluster]
) -> PlannedMerge:
    entity_id, into_id = (
        each.named_id(lambda name: key in {name.name_key, *name.identifier_keys}) for each in (other, survivor)
    )
    survivor.absorb(other)
    clusters.update(dict.fromkeys(other.members, survivor))
    return PlannedMerge(entity_id, into_id, basis)


def record(transaction: Transaction, merges: Sequence[PlannedMerge], scopes: Sequence[str]) -> None:
    transaction.run(
        "select ledger_data.store_merges(%s::jsonb, %s::text[])",
        json.dumps([each._asdict() for each in merges]),
        scopes,
    )


def _distinct(entity_ids: Iterable[str], clusters: Mapping[str, EntityCluster]) -> list[EntityCluster]:
    return sorted({clusters[each] for each in entity_ids if each in clusters}, key=lambda each: each.rank)
