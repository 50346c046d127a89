"""Merges the entities that identifiers or equal names show to be one, and proposes others that are alike."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from ledger.db.database import Transaction
from ledger.entities import candidates, clusters, rules
from ledger.entities.candidates import AlikePair
from ledger.entities.clusters import EntityCluster
from ledger.entities.likeness import NEAR_MEANING
from ledger.jobs.workers import FACT_WORKERS, Job, Worker


class Resolve(Worker):
    batch_size = 256
    lane = "entities"
    waits_for = (*FACT_WORKERS, "names")

    def run(self, job: Job) -> None:
        """What shows within a set of scopes is worked out from what that set may see, and from nothing else."""
        with job.session.transaction() as transaction:
            views = transaction.run("select * from ledger_data.resolution_scopes(%s::bigint[])", job.records).all()
            for scopes, name_nos in views:
                # The fact workers need the same lock, so it is taken only if there is something to merge.
                if _plan(transaction, name_nos, scopes):
                    transaction.run("select ledger_data.lock_merges()")
                    rules.record(transaction, _plan(transaction, name_nos, scopes), scopes)
        # A name comes once when it is indexed, and once more with each model that embeds it.
        model = job.settings and job.settings["model"]
        with job.session.transaction() as transaction:
            pairs = [each for view in views for each in _sharing_an_identifier(transaction, view.name_nos, view.scopes)]
            near = transaction.run(
                "select * from ledger_data.near_names(%s::bigint[], %s, %s)", job.records, model, NEAR_MEANING
            ).all()
            rows = list(_proposals(transaction, [*pairs, *candidates.by_name(transaction, near)]))
        with job.finishing() as transaction:
            if rows:
                transaction.run("select ledger_data.store_proposals(%s::jsonb)", json.dumps(rows))


def _matches(
    transaction: Transaction, name_nos: list[int], scopes: list[str]
) -> tuple[rules.Matches, dict[str, EntityCluster]]:
    rows = transaction.run("select * from ledger_data.exact_matches(%s::bigint[], %s::text[])", name_nos, scopes)
    matches = {row.key: row.entity_ids for row in rows}
    return matches, clusters.load(transaction, {each for ids in matches.values() for each in ids}, scopes)


def _plan(transaction: Transaction, name_nos: list[int], scopes: list[str]) -> list[rules.PlannedMerge]:
    return rules.plan(*_matches(transaction, name_nos, scopes))


def _sharing_an_identifier(transaction: Transaction, name_nos: list[int], scopes: list[str]) -> Iterator[AlikePair]:
    return candidates.by_identifier(*_matches(transaction, name_nos, scopes))


def _proposals(transaction: Transaction, pairs: list[AlikePair]) -> Iterator[dict[str, Any]]:
    by_scopes = defaultdict(list)
    for pair in pairs:
        by_scopes[pair.scopes].append(pair)
    for scopes in sorted(by_scopes, key=len):
        ids = {name.entity_id for pair in by_scopes[scopes] for name in (pair.first, pair.second)}
        yield from candidates.proposals(by_scopes[scopes], clusters.load(transaction, ids, scopes))
