"""A publication writes records for what it changes, and not for all that it repeats."""

import pytest

from tests.support import snapshots
from tests.support.common import at, utc, values, work

pytestmark = pytest.mark.citus


def settle(db):
    work(db, only=["validate", "promote"])


def test_statements_that_are_appended_for_each_revision_take_a_few_decisions_each(db, repo):
    lines = [f"Firm {n} is listed." for n in range(5)]
    for year in range(2000, 2020):
        text = " ".join([*lines, f"This is the list of {year}."])
        cited = {"source_document_id": "list", "extractor_version": "1", "predicate": "IS", "value": "listed"}
        cited["source_revision"] = repo.add_document("list", text, source_id="s", published_at=str(year))
        repo.append({**cited, "subject_id": line[:6], "quote": line} for line in lines)
        settle(db)
    assert db.sql("select count(*) from ledger.decisions")[0]["count"] <= 2 * 100
    assert db.sql("select distinct last_seen from ledger.claims") == [{"last_seen": utc(2019, 1, 1)}]
    assert [(fact.last_seen.year, len(fact.claim_ids)) for fact in repo.facts()] == [(2019, 20)] * 5


def test_a_reload_writes_records_only_for_the_rows_that_changed(db, repo, tmp_path):
    for number, rows in enumerate(snapshots.monthly(1000)):
        size, path = repo.checkpoint().size, snapshots.save(tmp_path / "list.csv", rows, number)
        found = repo.load(path, published_at=snapshots.MONTHS[number], dates="day-first").tables["list.csv"]
        settle(db)
        # A new row takes a claim and a decision, and one that went a decision. The file takes a few more.
        assert repo.checkpoint().size - size <= 2 * found.added + 3 * found.changed + found.dropped + 4
    assert {fact.last_seen for fact in repo.facts()} == {utc(2024, 3, 1)}


def test_a_row_that_is_only_seen_again_lives_longer(db, repo, tmp_path):
    repo.set_vocabulary({"version": "1", "predicates": {"OWNS": {"ttl_days": 40}}})
    (tmp_path / "a.csv").write_text("subject,predicate,object\nacme,OWNS,bolt\n")
    repo.load(tmp_path / "a.csv", published_at="2024-01")
    work(db, clock=at(2024, 1, 15))
    january = repo.settle()
    work(db, clock=at(2024, 3, 1))
    repo.load(tmp_path / "a.csv", published_at="2024-02")
    work(db, clock=at(2024, 3, 1))
    assert [values(repo.facts(valid_at="2024-03", known_at=known)) for known in (january, None)] == [[], ["bolt"]]
    assert [item.record["status"] for item in repo.feed() if item.kind == "transition"] == ["expired", "current"]
