"""Dividing a graph into levels of communities."""

import itertools
import random

from ledger.communities import hierarchy, leiden
from ledger.communities.hierarchy import Relation
from tests.support.cliques import ring_of_cliques


def test_any_sequence_of_changes_leaves_a_sound_hierarchy():
    chance, relations, nodes, numbers = random.Random(5), [], [], itertools.count(1)
    for _ in range(40):
        relations = [each for each in relations if chance.random() > 0.1]
        relations += [Relation(next(numbers), *map(str, chance.sample(range(200), 2)), []) for _ in range(40)]
        found = hierarchy.divide(relations, nodes, leiden.solve)
        stored = {None: None} | {n.community_no: next(numbers) if n.community_no < 0 else n.community_no for n in found}
        assert len(stored) == len(found) + 1
        nodes = [
            hierarchy.CommunityNode(
                **{**vars(n), "community_no": stored[n.community_no], "parent_no": stored[n.parent_no]}
            )
            for n in found
        ]
        wholes = {None: {id for each in relations for id in each[1:3]}}
        wholes |= {node.community_no: node.entity_ids for node in nodes if not node.is_leaf}
        for number, whole in wholes.items():
            assert sorted(id for node in nodes if node.parent_no == number for id in node.entity_ids) == sorted(whole)
        assert min(len(node.entity_ids) for node in nodes) > 1
        assert set(hierarchy.divide(relations, nodes, leiden.solve)) == set(nodes)


def test_a_large_graph_is_solved_in_another_process_with_the_same_result(monkeypatch):
    relations = [Relation(n, *pair, []) for n, pair in enumerate(ring_of_cliques(8))]
    here = hierarchy.divide(relations, [], leiden.solve)
    monkeypatch.setattr(leiden, "EDGES_WORTH_A_PROCESS", 1)
    monkeypatch.setattr(leiden, "solve", None)
    assert leiden.divide(relations, []) == here
