"""A table of facts whose rows name their own sources."""

import csv
import json

import pytest

from ledger import ALL_SCOPES, InvalidInput
from tests.support.common import DATA, HQ, MARKER, dump, needs_data, one_at_a_time, values, work

pytestmark = pytest.mark.citus

ROWS = [f"acme,{HQ},Oslo,registry", f'acme,{HQ},"Bern",blog #1', f"bolt,{HQ},Rome,", f"cog,{HQ},{MARKER},registry"]
BLOG, REGISTRY = "offices#source=blog %231", "offices#source=registry"


@pytest.fixture
def load(repo, tmp_path):
    def load(*rows, into=repo, **options):
        (tmp_path / "offices.csv").write_text("\n".join(["subject,predicate,value,Source", *rows, ""]))
        return into.load(tmp_path / "offices.csv", document_id="offices", **options)

    one_at_a_time(repo)
    repo.set_weight("registry", 0.9)
    return load


def facts(db, repo, **options):
    work(db, only=["validate", "promote"])
    return values(repo.facts(**options))


def test_each_row_is_cited_as_it_stands_and_weighed_by_its_source(db, repo, load):
    assert load(*ROWS, source_id="desk").counts["offices.csv"] == {"created": 4}
    cited = db.sql("select quote, source_id, source_document_id from ledger.claims order by subject_id, source_id desc")
    assert [tuple(row.values()) for row in cited] == [
        (ROWS[0], "registry", REGISTRY),
        (ROWS[1], "blog #1", BLOG),
        (ROWS[2], "desk", "offices"),
        (ROWS[3], "registry", REGISTRY),
    ]
    assert facts(db, repo) == ["Oslo", "Rome", MARKER]
    repo.set_weight("blog #1", 0.95)
    assert facts(db, repo) == ["Bern", "Rome", MARKER]
    before = repo.checkpoint()
    assert (load(*ROWS, source_id="desk").counts["offices.csv"], repo.checkpoint()) == ({"present": 4}, before)


def test_a_retracted_source_does_not_hold_the_others_up(db, repo, load):
    load(*ROWS)
    repo.retract(source="registry", reason="wrong")
    assert facts(db, repo) == ["Bern", "Rome"]
    edited = [*ROWS[:2], f"bolt,{HQ},Pisa,", ROWS[3]]
    assert [(each.line, each.field) for each in load(*edited).problems] == [(2, "source_id"), (5, "source_id")]
    assert facts(db, repo) == ["Bern", "Pisa"]
    before = repo.checkpoint()
    load(*edited)
    assert repo.checkpoint() == before
    repo.reinstate(source="registry", reason="right after all")
    assert facts(db, repo) == ["Oslo", "Pisa", MARKER]


def test_the_file_is_retracted_and_reinstated_whole(db, repo, load):
    load(*ROWS)
    facts(db, repo)
    assert [each.change for each in repo.impact(document="offices")] == ["removed"] * 3
    repo.retract(document=BLOG, reason="its own")
    assert repo.retract(document="offices", reason="wrong") == 3
    assert facts(db, repo) == []
    assert load(f"dot,{HQ},Riga,new").refused == 1
    repo.reinstate(document="offices", reason="right after all")
    assert facts(db, repo) == ["Oslo", "Rome", MARKER]
    assert db.sql("select document_id from ledger.documents where is_retracted") == [{"document_id": BLOG}]


def test_a_source_or_the_whole_file_can_be_erased(cluster, database, db, repo, load):
    load(*ROWS)
    work(db)
    repo.erase(document=REGISTRY)
    assert (load(*ROWS).refused, facts(db, repo)) == (2, ["Bern", "Rome"])
    assert MARKER not in dump(cluster, database)
    repo.erase(document="offices")
    assert (db.sql("select from ledger.documents"), repo.verify().ok) == ([], True)
    repo.reinstate(document="offices", reason="allowed again")
    assert load(*ROWS).counts["offices.csv"] == {"created": 4}


def test_the_file_moves_whole_and_a_source_alone(db, repo, load):
    everyone = db.repository("default", ALL_SCOPES)
    load(*ROWS, published_at="2024-01")
    with pytest.raises(InvalidInput, match="name their own sources"):
        everyone.move(document="offices", source_id="one", reason="tidy")
    assert everyone.move(document=BLOG, source_id="news", reason="renamed") == 1
    [problem] = load(*ROWS, published_at="2024-01").problems
    assert (problem.line, "stored with source 'news'" in problem.reason) == (3, True)
    assert everyone.move(document="offices", policy_scope=["deals"], reason="private") == 3
    assert facts(db, repo) == []
    deals = db.repository("default", ["deals"])
    report = load(ROWS[1].replace("blog #1", "news"), *ROWS[2:], into=deals, published_at="2024-02")
    assert (report.counts["offices.csv"], facts(db, deals)) == ({"present": 3}, ["Bern", "Rome", MARKER])
    assert (facts(db, deals, valid_at="2024-01-15"), everyone.verify().ok) == (["Oslo", "Rome", MARKER], True)


def test_a_document_that_is_only_named_like_a_part_is_left_alone(db, repo, load):
    repo.add_document("offices#source=mail", "A letter.", source_id="mail")
    load(*ROWS)
    repo.erase(document="offices")
    assert db.sql("select document_id, text from ledger.revisions") == [
        {"document_id": "offices#source=mail", "text": "A letter."}
    ]


def test_the_parts_of_json_are_json(db, repo, tmp_path):
    rows = [{"subject": "a", "predicate": "P", "value": n, "source": f"s{n % 2}"} for n in range(4)]
    (tmp_path / "a.json").write_text(json.dumps(rows, indent=1))
    (tmp_path / "b.jsonl").write_text("\n".join(map(json.dumps, rows)))
    for name in ("a.json", "b.jsonl"):
        assert repo.load(tmp_path / name, document_id=name).created == 4
    texts = {row["document_id"]: row["text"] for row in db.sql("select * from ledger.revisions")}
    assert json.loads(texts["a.json#source=s1"]) == list(map(json.loads, texts["b.jsonl#source=s1"].split("\n")))
    assert json.loads(texts["a.json#source=s1"]) == rows[1::2]
    work(db)
    repo.export(tmp_path / "folder")
    assert db.repository("copy", ["default"]).load(tmp_path / "folder").problems == []


@needs_data
@pytest.mark.long
@pytest.mark.parametrize("name", ["books", "heritages"])
def test_the_contested_sets_load_from_their_tables(cli, db, name):
    folder = DATA / "contested" / name
    cli("load", folder / "vocabulary.json")
    cli("load", folder / "table.csv", "--value-type", "text")
    with (folder / "table.csv").open(newline="", encoding="utf-8") as file:
        rows = {(row["subject"].strip(), row["value"].strip(), row["source"].strip()) for row in csv.DictReader(file)}
    stored = db.sql("select subject_id, value, source_id from ledger.claims")
    assert sorted(tuple(row.values()) for row in stored) == sorted(rows)
