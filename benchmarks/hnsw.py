"""Builds a ledger's HNSW indexes at one go, which is several times quicker than the worker's filling of them."""

import click
import psycopg
from psycopg import sql

from ledger import Ledger

INDEXES = """
    select indexname, indexdef from pg_indexes where schemaname = 'ledger_data' and indexdef like '%USING hnsw%'
"""


def build(db: Ledger, superuser_url: str) -> None:
    with psycopg.connect(superuser_url, autocommit=True) as superuser:
        indexes = superuser.execute(INDEXES).fetchall()
        for name, _ in indexes:
            superuser.execute(sql.SQL("drop index {}").format(sql.Identifier("ledger_data", name)))
        if failures := db.work(only=["index_vectors"]).failures:
            raise click.ClickException(failures[0])
        superuser.execute("set maintenance_work_mem = '1GB'")
        for _, definition in indexes:
            superuser.execute(definition)
        superuser.execute("vacuum analyze")
