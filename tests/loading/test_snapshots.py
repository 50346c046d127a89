"""A table of facts that is loaded again each month."""

import json
import random
from itertools import permutations

import pytest

from ledger import InvalidInput
from ledger.loading.fact_tables import parts, publishing
from ledger.progress import Progress
from tests.support import snapshots
from tests.support.common import values, work
from tests.support.snapshots import MONTHS

HEADER = "subject,predicate,value"


def settle(db):
    work(db, only=["validate", "promote"])


def told(db, month, tenant="default"):
    rows = db.sql(f"select subject_id, value from ledger.facts_at('{month[:8]}15')", tenant=tenant)
    return sorted((row["subject_id"], row["value"]) for row in rows)


def load_month(repo, tmp_path, months, number):
    path = snapshots.save(tmp_path / f"list-{number}.csv", months[number], number)
    report = repo.load(path, document_id="list", published_at=MONTHS[number], dates="day-first")
    assert report.problems == []
    return report.tables[path.name]


def check_months(db, months, tenant="default"):
    for month, rows in zip(MONTHS, months, strict=True):
        assert told(db, month, tenant) == sorted((subject, value) for subject, (value, _) in rows.items()), month


@pytest.fixture
def load(repo, tmp_path):
    def load(*rows, header=HEADER, name="staff.csv", **options):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("\n".join([header, *rows, ""]))
        return repo.load(tmp_path / name, **options)

    return load


@pytest.mark.citus
@pytest.mark.parametrize("size", [300, pytest.param(30_000, marks=pytest.mark.long)])
def test_three_shuffled_files_give_each_months_facts(db, repo, tmp_path, size):
    months = snapshots.monthly(size)
    for number, rows in enumerate(months):
        before = months[number - 1] if number else {}
        found = load_month(repo, tmp_path, months, number)
        changed = sum(before[subject] != rows[subject] for subject in before.keys() & rows.keys())
        assert (found.added, found.changed, found.dropped) == (
            len(rows.keys() - before.keys()),
            changed,
            len(before.keys() - rows.keys()),
        )
        settle(db)
    check_months(db, months)
    statements = {row for rows in months for row in rows.items()}
    assert db.sql("select count(*) from ledger.claims") == [{"count": len(statements)}]
    assert repo.verify().ok


@pytest.mark.long_but_first
@pytest.mark.citus
@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_in_parts_and_in_any_order_and_through_an_export(db, repo, tmp_path, monkeypatch, order):
    for module in (parts, publishing):
        monkeypatch.setattr(module, "CLAIMS_IN_A_PART", 25)
    months = snapshots.monthly(120, sources=("", "a", "b"))
    for number, rows in enumerate(months):
        rows[f"only:{number}"] = ("tier 1", f"source of month {number}")
    for number in order:
        load_month(repo, tmp_path, months, number)
        if number != 1:
            settle(db)
    settle(db)
    check_months(db, months)
    assert {"list#part=2", "list#source=a&part=2"} < {row["document_id"] for row in db.sql("table ledger.documents")}
    before = repo.checkpoint()
    for number in order:
        load_month(repo, tmp_path, months, number)
    assert repo.checkpoint() == before

    repo.export(tmp_path / "folder")
    copy = db.repository("copy", ["default"])
    assert (copy.load(tmp_path / "folder").problems, copy.load(tmp_path / "folder").created) == ([], 0)
    settle(db)
    check_months(db, months, "copy")
    assert load_month(copy, tmp_path, months, 2).unchanged == len(months[2])


def test_an_undated_load_sees_every_part_again_if_any_changed(db, repo, load, tmp_path):
    load("a,P,Ann,x", "b,P,Bo,y", header=f"{HEADER},source")
    settle(db)
    load("a,P,Ann,x", "b,P,Bob,y", header=f"{HEADER},source")
    settle(db)
    ann, bob = repo.facts()
    assert (ann.last_seen, bob.value) == (bob.last_seen, "Bob")
    repo.export(tmp_path / "folder")
    copy = db.repository("copy", ["default"])
    copy.load(tmp_path / "folder")
    settle(db)
    assert [(each.value, each.last_seen) for each in copy.facts()] == [("Ann", bob.last_seen), ("Bob", bob.last_seen)]


def test_another_spelling_or_format_changes_nothing(db, repo, load, tmp_path):
    header = f"{HEADER},valid_from,confidence,observed_at"
    load("a,P,1400,2020-02-03,0.9,2021-01-01", "b,P,true,2020,,", header=header, document_id="t")
    rows = [
        {"subject": "b", "predicate": "P", "value": True, "valid_from": 2020, "stance": "holds", "confidence": 1},
        {"subject": "a", "predicate": "P", "value": 1400.0, "valid_from": "2020-02-03T00:00:00Z", "confidence": 0.9}
        | {"observed_at": "2021-01-01T01:00:00+01:00"},
    ]
    (tmp_path / "t.json").write_text(json.dumps(rows))
    assert repo.load(tmp_path / "t.json", document_id="t").counts["t.json"] == {"present": 2}
    found = load("a,P,1400,2020-02-03,0.8,2021-01-01", "b,P,1,2020,,", header=header, document_id="t").tables
    assert found["staff.csv"].changed == 2


@pytest.mark.parametrize("month", ["2024-02", None])
def test_a_row_with_its_own_id_and_extractor_is_matched_too(db, repo, load, month):
    header = f"{HEADER},claim_id,extractor_version"
    load("a,P,Ann,c1,mine", "b,P,Bo,c2,mine", "c,P,Cy,c3,mine", header=header, published_at="2024-01")
    settle(db)
    rows = ["c;P;Cy;c3;mine", "d;P;Di;c4;mine", "a;P;Ann;c1;mine"]
    assert load(*rows, header=header.replace(",", ";"), published_at=month).created == 1
    settle(db)
    assert (values(repo.facts()), values(repo.facts(valid_at="2024-01-15"))) == (
        ["Ann", "Cy", "Di"],
        ["Ann", "Bo", "Cy"],
    )
    assert db.sql("select from ledger.review_queue") == []
    assert load("a,P,Ann,c1,mine", header=header, document_id="other").problems[0].field == "claim_id"


def test_a_retracted_row_stays_so_in_a_copy(db, repo, load, tmp_path):
    load("a,P,Ann", "b,P,Bo", document_id="staff")
    settle(db)
    repo.retract(claim=repo.facts("a")[0].claim_ids[0], reason="false")
    repo.export(tmp_path / "folder")
    copy = db.repository("copy", ["default"])
    copy.load(tmp_path / "folder", as_reviewer=True)
    (tmp_path / "staff.csv").write_text("subject;predicate;value\nb;P;Bo\na;P;Ann\n")
    copy.load(tmp_path / "staff.csv", document_id="staff")
    settle(db)
    assert values(copy.facts()) == ["Bo"]


def test_a_dry_run_shows_the_changes_and_writes_nothing(cli, db, repo, load, tmp_path):
    load("a,P,Ann", "b,P,Bo", "c,P,Cy")
    before = repo.checkpoint()
    (tmp_path / "staff.csv").write_text(f"{HEADER}\nd,P,Di\nb,P,Bob\na,P,Ann\n")
    shown = cli("load", tmp_path / "staff.csv", "--dry-run")
    assert shown.stdout.splitlines() == [
        "staff.csv: 2 to create, 1 already present, 0 refused",
        "staff.csv: 1 added, 1 changed, 1 dropped, 1 unchanged",
        "  added   d P: Di (files)",
        "  changed b P: Bo -> Bob (files)",
        "  dropped c P: Cy (files)",
    ]
    (tmp_path / "sources.csv").write_text("source_id,weight\nfiles,0.1\n")
    assert "tables of facts alone" in cli("load", tmp_path / "sources.csv", "--dry-run", code=1).stderr
    assert repo.checkpoint() == before
    [row] = cli("load", tmp_path / "staff.csv", "--json").rows
    assert [row[name] for name in ("created", "added", "changed", "dropped", "unchanged")] == [2, 1, 1, 1, 1]


@pytest.mark.citus
@pytest.mark.parametrize("name", ["staff (1).csv", "Staff - Copy.csv", "staff_2024-03.csv", "march/staff.csv"])
def test_a_file_under_a_new_name_is_not_taken_for_a_new_table(db, repo, load, tmp_path, name):
    load("a,P,Ann", "b,P,Bo", source_id="hr")
    [problem] = load("a,P,Anna", "b,P,Bo", name=name).problems
    assert f"--document-id '{tmp_path / 'staff.csv'}'" in problem.reason
    load("a,P,Anna", "b,P,Bo", name=name, source_id="hr", document_id=str(tmp_path / "staff.csv"))
    settle(db)
    assert values(repo.facts()) == ["Anna", "Bo"]


def test_other_tables_load_beside_it(load):
    load("a,P,Ann", "b,P,Bo")
    assert len(load("x,P,Xi", name="staff (2).csv").notes) == 1
    assert len(load("a,P,Anna", name="staff (3).csv", source_id="survey").notes) == 1
    report = load("a,P,Anna", name="people.csv")
    assert (report.created, "its values stay current too" in report.notes[0]) == (1, True)


def test_a_load_that_was_stopped_is_finished_by_the_next(db, repo, load, monkeypatch):
    for module in (parts, publishing):
        monkeypatch.setattr(module, "CLAIMS_IN_A_PART", 400)

    class Stopping(Progress):
        def update(self, message):
            if "500 claims written" in message:
                raise KeyboardInterrupt

    rows = [f"s{n},P,v{n}" for n in range(1000)]
    with pytest.raises(KeyboardInterrupt):
        load(*rows, progress=Stopping())
    random.Random(1).shuffle(rows)
    assert 0 < load(*rows).created < 1000
    settle(db)
    assert db.sql("select state, count(*) from ledger.claims group by 1") == [{"state": "accepted", "count": 1000}]


def test_rows_that_outgrow_their_part_move_to_another(db, repo, load, monkeypatch):
    monkeypatch.setattr("ledger.limits.DOCUMENT_LENGTH", 200)
    load(*(f"s{n},P,v" for n in range(9)))
    assert load(*(f"s{n},P,{' ' * 30}v" for n in range(9))).problems == []
    settle(db)
    assert len(repo.facts()) == 9
    assert max(len(row["text"]) for row in db.sql("select text from ledger.revisions")) <= 200


def test_reading_a_new_months_file_otherwise_leaves_the_earlier_months_alone(db, load):
    for month in MONTHS:
        load("a,NO,12345678", published_at=month, **({"value_type": "text"} if month == MONTHS[-1] else {}))
        work(db, only=["validate", "promote"])
    assert [told(db, month) for month in MONTHS] == [[("a", 12345678)], [("a", 12345678)], [("a", "12345678")]]


def test_reading_the_latest_file_again_otherwise_changes_only_its_own_month(db, load):
    for month, rows in zip(MONTHS, (["a,NO,1"], ["a,NO,1", "b,NO,2"], ["a,NO,1"]), strict=True):
        load(*rows, published_at=month)
    load("a,NO,1", published_at=MONTHS[-1], value_type="text")
    work(db, only=["validate", "promote"])
    assert [told(db, month) for month in MONTHS] == [[("a", 1)], [("a", 1), ("b", 2)], [("a", "1")]]


def test_a_wide_tables_rows_are_not_taken_for_headers_or_split_numbers(load):
    rows = [f"person{n},{20 + n},{160 + n}" for n in range(30)]
    assert load(*rows, "cy,29,", header="name,age,height", key="name").problems == []
    rows = ["ann,clerk,bob,ops", "bob,manager,cy,team"]
    assert load(*rows, header="name,role,manager,team", name="roles.csv", key="name").created == 6


def test_a_list_may_be_empty_for_a_month(db, load):
    header = f"{HEADER},source"
    for month in (MONTHS[0], MONTHS[2]):
        load("a,P,Ann,", "b,P,Bo,hr", header=header, published_at=month)
    assert "--allow-empty" in load(header=header, published_at=MONTHS[1]).notes[0]
    # A file whose rows are all refused is not an empty one.
    assert load("x,P,#REF!,", header=header, published_at=MONTHS[1], allow_empty=True).tables == {}
    assert load(header=header, published_at=MONTHS[1], allow_empty=True).tables["staff.csv"].dropped == 2
    settle(db)
    assert [len(told(db, month)) for month in MONTHS[:3]] == [2, 0, 2]


def test_a_file_that_is_not_the_latest_says_so(load):
    load("a,P,Ann", published_at="2024-03-01")
    assert "counts only until 2024-03-01," in load("a,P,Anna", published_at="2024-02-01").notes[0]
    assert load("a,P,Anne", published_at="2024-04-01").notes == []


def test_a_vocabulary_under_another_name_is_recognised(repo, tmp_path):
    (tmp_path / "rules.json").write_text('{"version": "1", "predicates": {}}')
    with pytest.raises(InvalidInput, match=r"name it vocabulary\.json"):
        repo.load(tmp_path / "rules.json")


def test_an_empty_file_keeps_the_scopes_of_its_table(db, tmp_path):
    repo, path = db.repository("default", ["default", "hr"]), tmp_path / "staff.csv"
    for rows in ("a,P,Ann,hr\n", ""):
        path.write_text(f"{HEADER},policy_scope\n{rows}")
        report = repo.load(path, allow_empty=True)
    assert (report.problems, report.tables["staff.csv"].dropped) == ([], 1)
    assert db.sql("select policy_scope from ledger.documents") == [{"policy_scope": ["hr"]}]
