"""Keeps the index of entity names, and passes on what must be resolved, embedded or described."""

import json

from ledger.jobs.workers import Job, Worker
from ledger.text import name_keys


class Names(Worker):
    lane = "entities"

    def run(self, job: Job) -> None:
        with job.session.transaction() as transaction:
            rows = transaction.run("select * from ledger_data.names_to_index(%s::bigint[])", job.records).all()
        entries = [
            {
                "record_no": row.record_no,
                "is_extracted": row.is_extracted,
                "name_key": name_keys.name_key(row.name, row.type),
                # Declared or not, since a later vocabulary may declare them.
                "identifier_keys": list(
                    {key for each in row.identifiers for key in name_keys.identifier_keys(each, row.type)}
                ),
                "loose_keys": name_keys.loose_keys(row.name),
            }
            for row in rows
        ]
        with job.finishing() as transaction:
            transaction.run(
                "select ledger_data.store_names(%s::bigint[], %s::integer, %s::json)",
                *(job.records, sum(row.mentions for row in rows), json.dumps(entries)),
            )
