"""Merges the entities that identifiers or equal names show to be one, and proposes others that are alike."""

import json

from ledger.db.database import Transaction
from ledger.entities import candidates, clusters, rules
from ledger.entities.likeness import NEAR_MEANING
from ledger.jobs.workers import FACT_WORKERS, Job, Worker


class Resolve(Worker):
    batch_size = 256
    lane = "entities"
    waits_for = (*FACT_WORKERS, "names")

    def run(self, job: Job) -> None:
        with job.session.transaction() as transaction:
            # The fact workers need the same lock, so it is taken only if there is something to merge.
            if _plan(transaction, job):
                transaction.run("select ledger_data.lock_merges()")
                rules.record(transaction, _plan(transaction, job))

        # A name comes once when it is indexed, and once more with each model that embeds it.
        model = job.settings and job.settings["model"]
        with job.session.transaction() as transaction:
            matches = _matches(transaction, job)
            near = transaction.run(
                "select * from ledger_data.near_names(%s::bigint[], %s, %s)", job.records, model, NEAR_MEANING
            )
            found = candidates.by_name(near)
            ids = {mention.entity_id for each in found for mention in (each.first, each.second)}
            known = clusters.load(transaction, ids.union(*matches.values()))
        rows = list(candidates.proposals([*candidates.by_identifier(matches, known), *found], known))
        with job.finishing() as transaction:
            if rows:
                transaction.run("select ledger_data.store_proposals(%s::jsonb)", json.dumps(rows))


def _matches(transaction: Transaction, job: Job) -> rules.Matches:
    rows = transaction.run("select * from ledger_data.exact_matches(%s::bigint[])", job.records)
    return {row.key: row.entity_ids for row in rows}


def _plan(transaction: Transaction, job: Job) -> list[rules.PlannedMerge]:
    matches = _matches(transaction, job)
    return rules.plan(matches, clusters.load(transaction, {each for ids in matches.values() for each in ids}))
