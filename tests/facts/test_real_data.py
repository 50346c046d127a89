"""Public data sets, against the figures that their converters published."""

import json

import pytest

from ledger.jobs.workers import FACT_WORKERS
from tests.support.common import DATA, needs_data, work

pytestmark = needs_data


def lines(path):
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


@pytest.mark.long
@pytest.mark.parametrize("is_embedded", [False, pytest.param(True, marks=pytest.mark.long)])
def test_redocred(cli, db, is_embedded):
    cli("load", DATA / "redocred")
    cli("work", "--until-idle", *([] if is_embedded else [f"--only={name}" for name in FACT_WORKERS]))
    assert db.sql("select state, count(*) from ledger.claims group by 1") == [{"state": "accepted", "count": 17247}]
    assert db.sql("select count(*) as facts, count(object_id) as edges from ledger.facts") == [
        {"facts": 16841, "edges": 15800}
    ]
    assert db.sql("select count(*) from ledger.lineage") == [{"count": 17247}]
    # One of the 500 documents has no claims, and so no episode in the graph.
    for pattern, count in [
        ("(n:Fact)", 16841),
        ("(:Entity)-[n]->(:Entity)", 15800),
        ("(n:Entity)", 5100),
        ("(n:Episode)", 499),
    ]:
        assert cli("cypher", f"MATCH {pattern} RETURN count(n) AS n", "--json").rows == [{"n": count}]

    texts = {each["document_id"]: each["text"] for each in lines(DATA / "redocred" / "documents.jsonl")}
    rows = db.sql("select source_document_id, span_start, span_end, quote from ledger.claims")
    assert all(quote == texts[id][start:end] for id, start, end, quote in map(dict.values, rows))

    if is_embedded:
        _, best, _ = cli("search", "Which university did Ross Alger attend?", "--limit", 1, "--json").rows
        assert (best["predicate"], "alger" in best["subject_id"]) == ("EDUCATED_AT", True)
    cli("verify")
    cli("status")


@pytest.mark.long
def test_yago(db, repo):
    report = repo.load(DATA / "yago")
    assert report.counts["claims.jsonl"] == {"created": 20439, "refused": 70}
    assert all("ends before it starts" in problem.reason for problem in report.problems)
    work(db, only=["validate", "promote"])
    assert [len(repo.facts(valid_at=f"{year}-07-01")) for year in (1900, 1975, 2005)] == [721, 3786, 7586]
