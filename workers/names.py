"""Keeps the index of entity names, and passes on what must be resolved, embedded or described."""

import json
from collections.abc import Iterable
from typing import Any

from ledger.jobs.workers import Job, Worker
from ledger.text import name_keys


class Names(Worker):
    lane = "entities"

    def run(self, job: Job) -> None:
        if job.is_refiling:
            with job.finishing() as transaction:
                rows = transaction.run("select * from ledger_data.names_to_refile(%s::bigint[])", job.records).all()
                transaction.run("select ledger_data.refile_names(%s, %s::json)", name_keys.VERSION, _keyed(rows))
            return
        with job.session.transaction() as transaction:
            rows = transaction.run("select * from ledger_data.names_to_index(%s::bigint[])", job.records).all()
        keyed = _keyed(rows)
        with job.finishing() as transaction:
            transaction.run(
                "select ledger_data.store_names(%s, %s::bigint[], %s::integer, %s::json)",
                *(name_keys.VERSION, job.records, sum(row.mentions for row in rows), keyed),
            )


def _keyed(rows: Iterable[Any]) -> str:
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
    return json.dumps(entries)
