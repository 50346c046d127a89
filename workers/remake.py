"""After an upgrade, has the other workers make again what was derived in an older way."""

import json

from ledger.ingesting import cutting
from ledger.jobs.workers import Job, Worker
from ledger.text import name_keys, words

VERSIONS = {"keywords": words.VERSION, "names": name_keys.VERSION}


class Remake(Worker):
    lane = "project"  # It may replace a tenant's graphs.
    batch_size = 0
    waits_for = ()

    def schedule(self) -> None:
        with self.surroundings.database.statements() as statements:
            outdated = statements.run("select * from ledger_data.outdated_parts(%s::jsonb)", json.dumps(VERSIONS)).all()
        for part, version in VERSIONS.items():
            tenants = [each.tenant_id for each in outdated if each.part == part]
            self.surroundings.run_in_each(tenants, "select ledger_data.refile(%s, %s)", part, version)

    def run(self, job: Job) -> None:
        """A migration has emptied the tables of the job's part, or changed the rules for the job's records."""
        assert job.settings is not None
        if job.record_nos and job.settings["part"] == "contexts":
            cutting.add_contexts(job)
            return
        with job.finishing() as transaction:
            if job.record_nos:
                transaction.run("select ledger_data.rejudge(%s::bigint[])", job.records)
            else:
                transaction.run("select ledger_data.refill(%s)", job.settings["part"])
