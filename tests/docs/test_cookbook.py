"""The cookbook shows what psql prints for an analyst, on any day. Joins through lineage add no rows."""

import os
import re
import subprocess

import psycopg
import pytest

from ledger.jobs.workers import FACT_WORKERS
from tests.support.common import ACME, HQ, ROOT, one_at_a_time, say, utc, work
from tests.support.saltmarsh import COOKBOOK, saltmarsh

RECIPES = re.findall(r"^### (.*?)\n.*?```sql\n(.*?)```\n\n```text\n(.*?)\n```", COOKBOOK, re.DOTALL | re.MULTILINE)


@pytest.fixture(params=["today", "2025-01-01", "2090-01-01"])
def analyst(request, cluster):
    """The analyst's address, in a database whose rules take another day for the present."""
    name, url = saltmarsh(cluster)
    with psycopg.connect(cluster.url(name, "postgres"), autocommit=True) as superuser:
        [(real,)] = superuser.execute("select pg_get_functiondef('ledger_data.reading_for'::regproc)")
        assert real.count("statement_timestamp()") == 1
        if request.param != "today":
            superuser.execute(real.replace("statement_timestamp()", f"timestamptz '{request.param}'"))
        yield url
        superuser.execute(real)


def psql(cluster, url, query):
    command = [cluster.server.program("psql"), "--no-psqlrc", url, "--command", query]
    result = subprocess.run(command, env={**os.environ, "PGTZ": "UTC", "LC_ALL": "C"}, capture_output=True, text=True)
    assert result.stderr == ""
    return "\n".join(line.rstrip() for line in result.stdout.rstrip().split("\n"))


def test_no_query_goes_unchecked():
    assert len(RECIPES) == COOKBOOK.count("```sql") == COOKBOOK.count("\n### ") >= 15


def test_each_query_prints_what_the_cookbook_shows(cluster, analyst):
    who = "select current_user, current_setting('is_superuser'), ledger.scopes()"
    assert re.search(r"dana +\| off +\| \{default\}", psql(cluster, analyst, who))
    assert {title: psql(cluster, analyst, query) for title, query, _ in RECIPES} == {
        title: output for title, _, output in RECIPES
    }


def test_the_documented_joins_keep_one_row_for_each_live_claim(db, repo):
    """The data has every cause of repeats: one text in two documents, A-B-A, reweighing, renaming and a merge."""
    one_at_a_time(repo)
    text = "Acme is in Oslo."
    claim = {"predicate": HQ, "object_id": "oslo", "quote": text, "extractor_version": "test"}
    for document, subject in (("first", ACME), ("copy", "org:acme-ltd")):
        for year, body in enumerate([text, f"{text} Still.", text], start=2020):
            repo.add_document(document, body, source_id="registry", published_at=year, title=str(year))
        repo.append([{**claim, "subject_id": subject, "source_document_id": document, "valid_from": "2019"}])
    repo.append([{**claim, "subject_id": ACME, "source_document_id": "first"}])
    reported = [{"subject_id": ACME, "predicate": "STAFF", "value": 7, "pointer": "/staff"}]
    repo.record_event("count", source_id="hr", time="2024", payload={"staff": 7}, claims=reported)
    for weight in (0.6, 0.9):
        repo.set_weight("registry", weight)
        repo.add_entities([{"entity_id": each, "name": f"{each} {weight}"} for each in (ACME, "oslo")])
    repo.merge("org:acme-ltd", ACME)
    work(db, only=FACT_WORKERS)

    counts = "select count(*) as claims, count(*) filter (where l.is_foremost) as facts from ledger.lineage l "
    section = (ROOT / "docs" / "sql.md").read_text().partition("## Joins")[2].partition("\n## ")[0]
    joins = re.findall(r"^\| `((?:left )?join .*?)` \|", section, re.MULTILINE)
    assert len(joins) >= 9
    for join in ["", *joins]:
        assert db.sql(counts + join) == [{"claims": 4, "facts": 2}], join
    assert db.sql(counts + "join ledger.revisions r on r.revision = l.source_revision")[0]["claims"] == 7
    foremost = db.sql("select claim_id, published_at from ledger.lineage where is_foremost order by predicate")
    assert [row["claim_id"] for row in foremost] == [fact.claim_ids[0] for fact in repo.facts()]
    assert [row["published_at"] for row in foremost] == [utc(2020, 1, 1), utc(2024, 1, 1)]


def test_a_conflict_names_each_live_source_once(db, repo):
    one_at_a_time(repo)
    for document, source in enumerate(["registry", "registry", "news"]):
        say(repo, ACME, HQ, "oslo", source=source, document=f"doc-{document}", valid_from="2020")
    say(repo, ACME, HQ, "oslo", source="lapsed", valid_from="2020", observed_at="2020", ttl_days=1)
    say(repo, ACME, HQ, "bern", source="blog", valid_from="2020")
    work(db, only=FACT_WORKERS)
    assert db.sql("select source_ids, rival_source_ids from ledger.conflicts") == [
        {"source_ids": ["news", "registry"], "rival_source_ids": ["blog"]}
    ]
