"""Every format reads a few rows for each claim, whatever the planner believes of the tables."""

import psycopg
import pytest
import sqlalchemy

from benchmarks import generating
from ledger import Ledger
from tests.support.common import WordEmbedder, say, work

# With fewer, the documents fit in so few pages that the planner rightly reads them all.
CLAIMS = 6000
# An index counts the entries that it gave, since some scans fetch no row.
ROWS_READ = """
    select sum(pg_stat_get_xact_tuples_returned(oid)) from pg_class where relnamespace = 'ledger_data'::regnamespace
"""
EXPORTS = [("all", None), ("facts.csv", None), ("claims.csv", "claims"), ("all.graphml", None), ("all.ttl", None)]


@pytest.mark.long
@pytest.mark.parametrize("statistics", ["fresh", "of another tenant", "as loading left them"])
def test_the_rows_read_are_in_proportion(db, repo, superuser, cluster, database, tmp_path, statistics):
    if statistics != "fresh":
        say(db.repository("other", ["default"]), "a", "LINKS", "b")
        work(db)
    if statistics == "of another tenant":
        superuser.execute("analyze")
    generating.write(tmp_path / "given", CLAIMS)
    repo.load(tmp_path / "given")
    for n in range(10):
        repo.merge(generating.entity_id(10 * n + 1), generating.entity_id(10 * n))
        repo.retract(document=f"doc-{n}", reason="wrong")
    work(db, only=["validate", "promote", "project"])
    if statistics == "fresh":
        superuser.execute("analyze")

    engine = sqlalchemy.create_engine(
        "postgresql+psycopg://", creator=lambda: psycopg.connect(cluster.url(database)), poolclass=sqlalchemy.NullPool
    )
    counts = []
    sqlalchemy.event.listen(engine, "commit", lambda each: counts.append(each.exec_driver_sql(ROWS_READ).scalar()))
    with Ledger.connect(engine, WordEmbedder()) as counted:
        for name, rows in EXPORTS:
            counted.repository(scopes=["default"]).export(tmp_path / name, rows=rows)
            print(name, counts[-1] / CLAIMS)
            assert CLAIMS < counts[-1] < 25 * CLAIMS, name
