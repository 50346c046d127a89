"""Keeps each audience's communities."""

import json

from ledger.communities import leiden
from ledger.communities.hierarchy import CommunityNode, Relation
from ledger.errors import NotNow
from ledger.jobs.workers import FACT_WORKERS, Job, Worker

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
            earlier = [CommunityNode.of(each) for each in stored.communities]
            nodes = leiden.divide([Relation(*each) for each in stored.relations], earlier)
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
