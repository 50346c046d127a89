"""Every join that the manual recommends, on real data, as an analyst. Rows read stand in for time."""

import re

import psycopg

from benchmarks.joins import QUERIES
from ledger.db.database import Database
from ledger.records.caller import Caller
from ledger.schema import analysts
from tests.support.common import DATA, ROOT, link, needs_data, work

CLAIMS = 17_247
JOINS = re.findall(r"^\| `((?:left )?join .*?)` \|", (ROOT / "docs" / "sql.md").read_text(), re.MULTILINE)
ALL_JOINS = """
    select count(*) from lineage l join facts f using (fact_id) join fact_versions v using (version_id)
    join claims c using (claim_id) join revisions r on r.episode_id = l.episode_id
    join documents d on d.document_id = l.source_document_id join entities e on e.entity_id = l.subject_id
"""
SAMPLE = {"subject_id": "loc:oslo", "object_id": "loc:oslo", "predicate": "SPOUSE", "subject_name": "Oslo"}
SAMPLE |= {"fact_id": "none", "source_document_id": "none"}


def rows_handled(analyst, query):
    """By the busiest step of its plan, so a table that is read again for each row of another shows."""

    def count(step):
        removed = sum(value for name, value in step.items() if name.startswith("Rows Removed"))
        rows = step["Actual Rows"] + removed
        is_one_page = step["Node Type"] == "Seq Scan" and rows < 100  # That is as quick to read as an index.
        return max([(1 if is_one_page else rows) * step["Actual Loops"], *map(count, step.get("Plans", []))])

    [[[explained]]] = analyst.execute(f"explain (analyze, timing off, format json) {query}")
    return count(explained["Plan"])


@needs_data
def test_the_manuals_joins_read_each_row_a_few_times(db, repo, cluster, database, superuser):
    def too_costly(times):
        whole = {join: rows_handled(analyst, f"select * from ledger.lineage l {join}") for join in JOINS}
        whole["all of them"] = rows_handled(analyst, ALL_JOINS)
        whole |= {name: rows_handled(analyst, text.format(**literals)) for name, text in QUERIES.items()}
        return {name: count for name, count in whole.items() if count > times * CLAIMS}

    for n in range(8):  # They must not make the planner take this tenant for a small one.
        link(db.repository(f"small{n}", ["default"]), [(f"from{m}", f"to{m}") for m in range(40)])
    repo.load(DATA / "redocred")
    work(db, only=["validate", "promote", "project"], without=["graph"])
    superuser.execute("analyze")
    admin = Database(cluster.url(database, "postgres"))
    analysts.add_analyst(admin, f"joins_{database}", Caller.checked("default", ["default"]))
    admin.close()
    literals = {name: f"'{value}'" for name, value in SAMPLE.items()}
    assert len(JOINS) == 10
    with psycopg.connect(cluster.url(database, f"joins_{database}"), options="-c search_path=ledger") as analyst:
        for join in JOINS:
            assert analyst.execute(f"select count(*) from ledger.lineage l {join}").fetchone() == (CLAIMS,), join
        assert too_costly(3) == {}
        for name in ("Facts by subject", "Facts by object", "One subject through five views"):
            assert 0 < rows_handled(analyst, QUERIES[name].format(**literals)) < 1000, name

        [[document]] = analyst.execute("select min(document_id) from ledger.documents")
        repo.retract(document=document, reason="It waits for the workers.")
        assert analyst.execute("select count(*) from ledger.lineage").fetchone()[0] < CLAIMS
        assert too_costly(60) == {}  # A backlog of 53 claims may be read for each row.

        repo.set_weight("wikipedia", 0.7)  # Now every claim waits.
        assert rows_handled(analyst, ALL_JOINS) < 3 * CLAIMS
