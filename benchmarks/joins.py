"""An analyst's queries on the six stored views, beside the same queries on plain indexed copies of them.

Usage: python -m benchmarks.joins (FOLDER | CLAIMS) [--backlog N]...
"""

import statistics
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import click
import psycopg
from psycopg import sql

from benchmarks import generating
from benchmarks.harness import seconds
from benchmarks.scratch import scratch_server
from ledger import Ledger
from ledger.db.database import Database
from ledger.embedded import EmbeddedServer
from ledger.records.caller import Caller
from ledger.schema import analysts
from ledger.testing import WordEmbedder

SECONDS_FOR_A_QUERY = 1.0
OF_FACTS = ("fact_id", "subject_id", "object_id", "predicate")
INDEXES = {
    "facts": OF_FACTS,
    "lineage": (*OF_FACTS, "version_id", "claim_id", "source_id", "source_document_id"),
    "fact_versions": (*OF_FACTS, "version_id"),
    "conflicts": OF_FACTS,
    "entities": ("entity_id", "name"),
    "documents": ("document_id", "source_id"),
}
# Each names its views with no schema. A name in braces is that column of one row of lineage.
QUERIES = {
    "The first ten facts": "select * from facts limit 10",
    "Facts by subject": "select * from facts where subject_id = {subject_id}",
    "Facts by object": "select * from facts where object_id = {object_id}",
    "Facts by predicate": "select count(*), avg(support) from facts where predicate = {predicate}",
    "Facts by name": "select * from facts where subject_name = {subject_name}",
    "Facts by score": "select count(*) from facts where score > 0.5",
    "Facts by value": "select count(*) from facts where value_number > 1900",
    "Facts for each predicate": "select predicate, count(*), avg(score) from facts group by 1",
    "The ten strongest facts": "select * from facts order by score desc, fact_id limit 10",
    "Lineage by document": "select * from lineage where source_document_id = {source_document_id}",
    "Lineage by quote": "select count(*) from lineage where quote like '%' || {subject_name} || '%'",
    "Lineage for each source": "select source_id, count(*), avg(strength) from lineage group by 1",
    "Versions by fact": "select * from fact_versions where fact_id = {fact_id}",
    "Versions for each status": "select status, count(*) from fact_versions group by 1",
    "Conflicts for each predicate": "select predicate, count(*), min(belief) from conflicts group by 1",
    "An entity by name": "select * from entities where name = {subject_name}",
    "Entities for each type": "select type, count(*) from entities group by 1",
    "A document by id": "select * from documents where document_id = {source_document_id}",
    "Documents by date": "select count(*) from documents where published_at > '2010-01-01' and not is_retracted",
    "Facts with both entities": """
        select count(s.type), count(o.name) from facts f join entities s on s.entity_id = f.subject_id
        left join entities o on o.entity_id = f.object_id""",
    "Lineage with facts": "select max(f.support), max(l.strength) from lineage l join facts f using (fact_id)",
    "Lineage with versions and documents": """
        select v.status, count(d.title) from lineage l join fact_versions v using (version_id)
        join documents d on d.document_id = l.source_document_id group by 1""",
    "Conflicts with lineage": "select count(l.quote) from conflicts join lineage l using (fact_id)",
    "One subject through five views": """
        select * from lineage l join facts using (fact_id) join fact_versions using (version_id)
        join entities e on e.entity_id = l.subject_id join documents d on d.document_id = l.source_document_id
        where l.subject_id = {subject_id}""",
    "Two hops from one subject": """
        select count(b.object_name) from facts a join facts b on b.subject_id = a.object_id
        where a.subject_id = {subject_id}""",
}
# Of average size: the middle one of the entities' facts, were each subject to have just one.
SAMPLE = """
    select * from (select distinct on (subject_id) * from plain.lineage where object_id is not null) one_each
    order by fact_id limit 1
"""


def copy_views(server: EmbeddedServer) -> None:
    admin = Database(server.url(database="ledger"))
    analysts.add_analyst(admin, "analyst", Caller.checked("default", ["default"]))
    admin.close()
    with psycopg.connect(server.url(database="ledger"), autocommit=True) as connection:
        connection.execute(
            "set ledger.tenant = 'default'; set ledger.scopes = '*';"
            " drop schema if exists plain cascade; create schema plain"
        )
        for view, columns in INDEXES.items():
            connection.execute(f"create table plain.{view} as select * from ledger.{view}")
            for column in columns:
                connection.execute(f"create index on plain.{view} ({column})")
        connection.execute(
            "grant usage on schema plain to analyst; grant select on all tables in schema plain to analyst"
        )
        connection.execute("vacuum analyze")


def compare(server: EmbeddedServer) -> Iterator[tuple[str, float, float]]:
    """Each query's median time on the copies and on the views, in ms. The two take turns."""
    connect = partial(psycopg.connect, server.url("analyst", "ledger"), autocommit=True, prepare_threshold=None)
    with connect(options="-c search_path=plain") as plain, connect(options="-c search_path=ledger") as views:
        sample = psycopg.Cursor(plain, row_factory=psycopg.rows.dict_row).execute(SAMPLE).fetchall()[0]
        literals = {name: sql.Literal(str(value)) for name, value in sample.items()}
        for name, text in QUERIES.items():
            query = sql.SQL(text).format(**literals)
            times: list[list[float]] = []
            while len(times) < 3 or (len(times) < 50 and sum(map(sum, times)) < SECONDS_FOR_A_QUERY):
                times.append([seconds(partial(_fetch, each, query)) for each in (plain, views)])
            on_copy, on_view = (1000 * statistics.median(each) for each in zip(*times, strict=True))
            yield name, on_copy, on_view


def _fetch(connection: psycopg.Connection, query: sql.Composed) -> None:
    connection.execute(query).fetchall()


def show(server: EmbeddedServer, heading: str) -> None:
    print(f"{heading:40}{'copy, ms':>12}{'view, ms':>12}{'ratio':>8}")
    for name, on_copy, on_view in compare(server):
        print(f"{name:40}{on_copy:12.2f}{on_view:12.2f}{on_view / on_copy:8.1f}", flush=True)


@click.command()
@click.argument("data")
@click.option(
    "--backlog", type=int, multiple=True, help="Time them again with this many claims retracted, and no worker."
)
def main(data: str, backlog: tuple[int, ...]) -> None:
    """DATA is a load folder, or a number of claims to generate."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        scratch_server() as server,
        Ledger.connect(embedder=WordEmbedder()) as db,
    ):
        folder = Path(scratch, "folder") if data.isdigit() else Path(data)
        if data.isdigit():
            generating.write(folder, int(data))
        repo = db.repository(scopes=["default"])
        repo.load(folder)
        db.work(only=["validate", "promote", "project"], without=["graph"])
        copy_views(server)
        show(server, "With no backlog")
        documents = iter(db.sql("select document_id from ledger.documents order by md5(document_id)"))
        waiting = 0
        for count in sorted(backlog):
            while waiting < count:
                waiting += repo.retract(document=next(documents)["document_id"], reason="benchmark")
            show(server, f"With {waiting:,} claims waiting")


if __name__ == "__main__":
    main()
