"""Keeps each audience's communities. igraph and leidenalg are GPL, and only this module imports them, on first use."""

import json
import subprocess
import sys

from ledger.communities import hierarchy
from ledger.communities.hierarchy import CommunityNode, Relation, Subgraph
from ledger.errors import LedgerError, NotNow
from ledger.jobs.workers import FACT_WORKERS, Job, Worker

SEED = 1
ITERATIONS = 4
# leidenalg holds the interpreter's lock, which would stop this process's other workers and the renewal of leases.
EDGES_WORTH_A_PROCESS = 5_000
COMMUNITIES_WORTH_NEW_STATISTICS = 50


class Communities(Worker):
    batch_size = 1
    lane = "communities"
    # What makes a load searchable comes first. Vectors may take too long to wait for.
    waits_for = (*FACT_WORKERS, "chunker", "index", "names")

    def schedule(self) -> None:
        with self.surroundings.database.transaction() as transaction:
            transaction.run("select ledger_data.schedule_communities(%s)", self.surroundings.tenant)

    def run(self, job: Job) -> None:
        with job.session.transaction() as transaction:
            stored = transaction.run("select * from ledger_data.stored_communities(%s)", job.audience_no).first()
        if stored:
            earlier = [
                CommunityNode(**{**each, "entity_ids": frozenset(each["entity_ids"])}) for each in stored.communities
            ]
            nodes = hierarchy.divide([Relation(*each) for each in stored.relations], earlier, solve)
            _store(job, stored.generation, earlier, nodes)
        # Apart from the storing, so that the fact workers' lock is not held while summaries are looked over.
        with job.finishing() as transaction:
            if stored:
                transaction.run(
                    "select ledger_data.finish_communities(%s, %s, %s)",
                    *(job.audience_no, stored.change_no, self.surroundings.now()),
                )


def _store(job: Job, generation: int, earlier: list[CommunityNode], nodes: list[CommunityNode]) -> None:
    known = set(earlier)
    changed = [vars(node) for node in nodes if node not in known]
    gone = {node.community_no for node in earlier} - {node.community_no for node in nodes}
    if not (changed or gone):
        return
    with job.session.transaction() as transaction:
        if not transaction.value(
            "select ledger_data.store_communities(%s, %s, %s::jsonb, %s::bigint[])",
            *(job.audience_no, generation, json.dumps(changed, default=sorted), sorted(gone)),
        ):
            raise NotNow("An erasure or a rebuild came in between.")
    if len(changed) >= COMMUNITIES_WORTH_NEW_STATISTICS:
        with job.session.transaction() as transaction:
            transaction.run("select ledger_data.refresh_statistics(ledger.tenant())")


def solve(problem: Subgraph) -> list[int]:
    if len(problem.edges) < EDGES_WORTH_A_PROCESS:
        return leiden(problem)
    # In a session of its own, since Ctrl-C lets the job in hand finish.
    done = subprocess.run(
        [sys.executable, "-P", "-m", __name__],
        input=json.dumps(problem),
        capture_output=True,
        text=True,
        start_new_session=True,
    )
    if done.returncode:
        raise LedgerError(f"Leiden stopped with code {done.returncode}. {done.stderr[-300:]}")
    return list(json.loads(done.stdout))


def leiden(problem: Subgraph) -> list[int]:
    import igraph
    import leidenalg

    # With degrees as sizes and this resolution, the Potts model is the modularity of the whole graph.
    partition = leidenalg.CPMVertexPartition(
        igraph.Graph(len(problem.degrees), problem.edges),
        initial_membership=problem.membership,
        weights=problem.weights,
        node_sizes=problem.degrees,
        resolution_parameter=1 / (2 * problem.total_weight),
    )
    optimiser = leidenalg.Optimiser()
    optimiser.set_rng_seed(SEED)
    # A fixed number of rounds: going on until nothing improves need not end where moves tie.
    optimiser.optimise_partition(partition, n_iterations=ITERATIONS)
    return list(partition.membership)


if __name__ == "__main__":
    json.dump(leiden(Subgraph(*json.load(sys.stdin))), sys.stdout)
