"""Communities for scopes that have no audience, divided at the read as the worker would divide them afresh."""

import json
from collections import defaultdict
from functools import lru_cache
from typing import Any

from ledger.communities import leiden
from ledger.communities.hierarchy import CommunityNode, Relation
from ledger.communities.results import Community
from ledger.db.session import Session

GRAPHS_REMEMBERED = 8


def communities(session: Session) -> list[Community]:
    return [community for community, _ in _divided(session)]


def summaries(session: Session, level: int) -> list[dict[str, Any]]:
    """Rows like those of `live_summaries`, where a branch that ends sooner gives its leaf."""
    levels, members = {}, defaultdict(list)
    for each, is_leaf in _divided(session):
        if each.level == level or (is_leaf and each.level < level):
            levels[each.community_id] = each.level
            for entity_id in each.entity_ids:
                members[entity_id].append(each.community_id)
    rows = session.rows(
        "select * from ledger_data.extracts_of(%s::bigint[], %s::jsonb)", list(levels), json.dumps(members)
    )
    return [{**row, "level": levels[row["community_id"]]} for row in rows]


def _divided(session: Session) -> list[tuple[Community, bool]]:
    """Each community, and whether it is a leaf."""
    rows = session.rows("select * from ledger_data.live_relations()")
    ids = sorted({row[end] for row in rows for end in ("subject_id", "object_id")})
    # Numbers that sort as the ids do give the same division, and what is remembered then holds nobody's text.
    labels = {entity_id: f"{number:09}" for number, entity_id in enumerate(ids)}
    nodes = _nodes(tuple(sorted((labels[row["subject_id"]], labels[row["object_id"]]) for row in rows)))
    homes, documents = defaultdict(set), defaultdict(set)
    for node in nodes:
        for label in node.entity_ids:
            homes[label].add(node.community_no)
    for row in rows:
        for number in homes[labels[row["subject_id"]]] & homes[labels[row["object_id"]]]:
            documents[number].update(row["document_ids"])
    return [
        (
            Community(
                community_id=-node.community_no,
                level=node.level,
                parent_id=node.parent_no and -node.parent_no,
                size=len(node.entity_ids),
                rank=len(documents[node.community_no]),
                entity_ids=sorted(ids[int(label)] for label in node.entity_ids),
            ),
            node.is_leaf,
        )
        for node in nodes
    ]


@lru_cache(GRAPHS_REMEMBERED)
def _nodes(edges: tuple[tuple[str, str], ...]) -> list[CommunityNode]:
    relations = [Relation(number, *ends, []) for number, ends in enumerate(edges)]
    return leiden.divide_in_child(relations, []) if edges else []
