"""The Leiden algorithm. igraph is GPL, and only this module imports it, on first use.

Only the `communities` worker runs it in its own process. A reader starts a child.
"""

import json
import random
import subprocess
import sys
from collections.abc import Sequence

from ledger.communities import hierarchy
from ledger.communities.hierarchy import CommunityNode, Relation, Subgraph
from ledger.errors import LedgerError

SEED = 1
ITERATIONS = 4
# Dividing holds the interpreter's lock, which would slow this process's other workers and the renewal of leases.
EDGES_WORTH_A_PROCESS = 5_000


def divide(relations: Sequence[Relation], earlier: Sequence[CommunityNode]) -> list[CommunityNode]:
    if len(relations) < EDGES_WORTH_A_PROCESS:
        return hierarchy.divide(relations, earlier, solve)
    return divide_in_child(relations, earlier)


def divide_in_child(relations: Sequence[Relation], earlier: Sequence[CommunityNode]) -> list[CommunityNode]:
    # In a session of its own, since Ctrl-C lets the job in hand finish.
    done = subprocess.run(
        [sys.executable, "-P", "-m", __name__],
        input=json.dumps([relations, [vars(each) for each in earlier]], default=sorted),
        capture_output=True,
        text=True,
        start_new_session=True,
    )
    if done.returncode:
        raise LedgerError(f"Leiden stopped with code {done.returncode}. {done.stderr[-300:]}")
    return [CommunityNode.of(each) for each in json.loads(done.stdout)]


def solve(problem: Subgraph) -> list[int]:
    import igraph

    igraph.set_random_number_generator(random.Random(SEED))
    try:
        # With degrees as weights and this resolution, the Potts model is the modularity of the whole graph.
        found = igraph.Graph(len(problem.degrees), problem.edges).community_leiden(
            "CPM",
            weights=problem.weights,
            node_weights=problem.degrees,
            resolution=1 / (2 * problem.total_weight),
            initial_membership=problem.membership,
            # A fixed number of rounds: going on until nothing improves need not end where moves tie.
            n_iterations=ITERATIONS,
        )
    finally:
        igraph.set_random_number_generator(random)  # Its default, which the whole process shares.
    return list(found.membership)


def _main() -> None:
    relations, earlier = json.load(sys.stdin)
    nodes = hierarchy.divide([Relation(*each) for each in relations], list(map(CommunityNode.of, earlier)), solve)
    json.dump([vars(each) for each in nodes], sys.stdout, default=sorted)


if __name__ == "__main__":
    _main()
