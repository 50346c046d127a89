"""Tables with one row for each subject, and one column for each predicate."""

import csv
import io
import json
import random

import pytest

from ledger import InvalidInput
from ledger.formats import cell_spans
from tests.support.common import work
from tests.support.files import save_parquet, save_workbook

ROWS = [
    {"Staff": 1400, "Company": "acme", "State": 'Oslo, "old" town', "source": "registry"},
    {"Staff": None, "Company": "bolt", "State": "🔨\nBern", "source": None},
]


def facts(db, repo, **options):
    work(db, only=["validate", "promote"])
    return sorted((fact.subject_id, fact.predicate, fact.value) for fact in repo.facts(**options))


def cited(db):
    rows = db.sql("select quote, source_id from ledger.claims order by subject_id, predicate")
    return [tuple(row.values()) for row in rows]


@pytest.mark.parametrize("suffix", [".csv", ".json", ".jsonl", ".parquet", ".xlsx"])
def test_each_cell_is_a_claim_with_its_own_span(db, repo, tmp_path, suffix):
    path = tmp_path / f"entities{suffix}"
    quotes = ['Oslo, \\"old\\" town', "🔨\\nBern"]
    if suffix == ".csv":
        path.write_text(
            'Our list\n\nStaff,Company,State,source\n 1400 ,acme, "Oslo, ""old"" town",registry\n,bolt,"🔨\nBern",\n'
        )
        quotes = ['Oslo, ""old"" town', "🔨\nBern"]
    elif suffix == ".xlsx":
        save_workbook(
            path, Notes=[["About", "Us"], ["a", "b"]], Firms=[list(ROWS[0]), *(list(row.values()) for row in ROWS)]
        )
    elif suffix == ".parquet":
        save_parquet(path, ROWS)
    else:
        lines = [json.dumps(row, ensure_ascii=False) for row in ROWS]
        path.write_text("\n".join(lines) if suffix == ".jsonl" else json.dumps(ROWS, ensure_ascii=False, indent=2))
    assert repo.load(path, key="company").created == 3
    assert facts(db, repo) == [
        ("acme", "Staff", 1400),
        ("acme", "State", ROWS[0]["State"]),
        ("bolt", "State", "🔨\nBern"),
    ]
    assert cited(db) == [("1400", "registry"), (quotes[0], "registry"), (quotes[1], "files")]


@pytest.mark.citus
def test_a_reload_changes_only_the_cells_that_differ(db, repo, tmp_path):
    path = tmp_path / "firms.csv"
    path.write_text("firm,A,B\nacme,1,2\nbolt,2,1\n")
    repo.load(path, key="firm", published_at="2024-01")
    before = facts(db, repo)
    path.write_text("B;firm;A;C\n;bolt;2;7\n1;acme;1;\n")
    found = repo.load(path, key="firm", published_at="2024-02").tables["firms.csv"]
    assert (found.added, found.changed, found.dropped, found.unchanged) == (1, 1, 1, 2)
    assert facts(db, repo) == [("acme", "A", 1), ("acme", "B", 1), ("bolt", "A", 2), ("bolt", "C", 7)]
    assert facts(db, repo, valid_at="2024-01-15") == before


def test_columns_can_be_renamed_ignored_and_typed(cli, db, repo, tmp_path):
    repo.set_vocabulary({"version": "1", "open": True, "predicates": {"NUMBER": {"value_type": "text"}}})
    path = tmp_path / "firms.csv"
    path.write_text(
        "firm,Pay,Reg no,Sales,Since,Note\nacme,secret,12345678,#REF!,2020,checked\nbolt,x,01234567,5,soon,\n"
    )
    options = ["--column", "Reg no=NUMBER", "--column", "Since=valid_from", "--column", "Note=qualifiers.note"]
    errors = cli("load", path, "--key", "firm", "--ignore-column", "pay", *options, code=1).stderr.splitlines()
    assert [line.removeprefix(str(path)).split(": ")[:2] for line in errors[:2]] == [
        [":2", "Sales"],
        [":3", "valid_from"],
    ]
    assert facts(db, repo) == [("acme", "NUMBER", "12345678")]
    assert (repo.facts()[0].valid_from.year, repo.facts()[0].qualifiers) == (2020, {"note": "checked"})
    assert db.sql("select text from ledger.revisions")[0]["text"].splitlines()[1:] == ["acme,,12345678,,2020,checked"]
    assert cited(db) == [("12345678", "files")]


def test_a_refused_cell_ends_no_fact(db, repo, tmp_path):
    path = tmp_path / "firms.csv"
    for row, expected in [("1,2,", [1, 2]), ("3,2,#REF!", [3, 2]), ("4,#REF!,", [3, 2])]:
        path.write_text(f"firm,A,B,C\nacme,{row}\n")
        repo.load(path, key="firm")
        assert [value for *_, value in facts(db, repo)] == expected


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("name,A\nacme,1\n", "check --key"),
        ("firm,A,Scope\nacme,1,deals\n", "looks like policy_scope"),
        ("firm,A,policy_scope\nacme,1,\nbolt,2,default\n", "a file of its own"),
        ("firm,A,B,source\nacme,1,registry\n", "this row has 3"),
        ("firm,A,B\nacme,1,400\nbolt,2\n,3,x", "1,400 has no quotes"),
    ],
)
def test_what_is_refused(db, repo, tmp_path, text, reason):
    (tmp_path / "firms.csv").write_text(text)
    assert reason in repo.load(tmp_path / "firms.csv", key="firm").problems[0].reason
    assert db.sql("select from ledger.claims where subject_id = 'acme'") == []


@pytest.mark.parametrize("seed", range(3))
def test_spans_hold_the_cells_that_were_written(seed):
    rng = random.Random(seed)
    for _ in range(500):
        cells = ["".join(rng.choices('ab ,;|\t"\\\n{}:é🔨', k=rng.randrange(5))) for _ in range(rng.randrange(2, 6))]
        delimiter = rng.choice(",;|\t")
        csv.writer(out := io.StringIO(), delimiter=delimiter).writerow(cells)
        text = out.getvalue().removesuffix("\r\n")
        pieces = [text[start:end] for start, end in cell_spans.delimited(text, delimiter)]
        assert [each[1:-1].replace('""', '"') if each.startswith('"') else each for each in pieces] == cells
        row = {cell: rng.choice([cell, [cell], {cell: 1.5}, None]) for cell in cells}
        text = json.dumps(row, indent=rng.choice([None, 1]), ensure_ascii=rng.random() < 0.5)
        assert {name: json.loads(text[start:end]) for name, (start, end) in cell_spans.members(text)} == row


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".xlsx"])
@pytest.mark.parametrize("slip", [{"ignore_columns": ["salry"]}, {"columns": {"salry": "policy_scope"}}])
def test_an_option_for_a_missing_column_loads_nothing(db, repo, tmp_path, suffix, slip):
    path = tmp_path / f"staff{suffix}"
    if suffix == ".xlsx":
        save_workbook(path, Staff=[["name", "Salary"], ["ann", 5]])
    else:
        path.write_text("name,Salary\nann,5\n" if suffix == ".csv" else '{"name": "ann", "Salary": 5}\n')
    with pytest.raises(InvalidInput, match=r"names 'salry'.*Did you mean 'Salary'"):
        repo.load(path, key="name", **slip)
    assert db.sql("select from ledger.revisions") == []


def test_an_ignored_column_may_be_in_only_one_row_or_sheet(repo, tmp_path):
    rows = [{"name": f"n{number}", "A": 1} for number in range(30)] + [{"name": "z", "pay": 5}]
    (tmp_path / "a.json").write_text(json.dumps(rows))
    assert repo.load(tmp_path / "a.json", key="name", ignore_columns=["pay"]).created == 30
    path = save_workbook(tmp_path / "b.xlsx", One=[["name", "B"], ["a", 1]], Two=[["name", "C", "pay"], ["a", 1, 5]])
    assert repo.load(path, key="name", ignore_columns=["pay"]).created == 2


def test_columns_take_the_spelling_of_the_vocabulary(db, repo, tmp_path):
    predicates = {"REG_NO": {"value_type": "text"}, "STAFF": {"aliases": ["head count"]}, "mW": {}, "MW": {}}
    repo.set_vocabulary({"version": "1", "open": True, "predicates": predicates})
    path = tmp_path / "firms.csv"
    path.write_text("firm,Reg no,Head Count,mw,Town\nacme,123,7,1,Oslo\n")
    [problem] = repo.load(path, key="firm").problems
    assert (problem.field, "could be" in problem.reason) == ("mw", True)
    expected = [("acme", "REG_NO", "123"), ("acme", "STAFF", 7), ("acme", "Town", "Oslo")]
    assert facts(db, repo) == expected
    assert repo.load(path, key="firm", columns={"mw": "MW"}).problems == []
    assert facts(db, repo) == [("acme", "MW", 1), *expected]


def test_a_column_that_is_spelt_anew_is_pointed_out(db, repo, tmp_path):
    path = tmp_path / "firms.csv"
    path.write_text("firm,Head office\nacme,Oslo\n")
    repo.load(path, key="firm")
    path.write_text("firm,Head Office\nacme,Oslo\n")
    assert "--column 'Head Office=Head office'" in repo.load(path, key="firm").notes[0]
    repo.load(path, key="firm", columns={"Head Office": "Head office"})
    assert facts(db, repo) == [("acme", "Head office", "Oslo")]


def test_gaps_and_rounded_codes_are_refused_with_advice_that_works(cli, db, repo, tmp_path):
    predicates = {"N": {"value_type": "number"}, "CODE": {"value_type": "text"}}
    repo.set_vocabulary({"version": "1", "predicates": predicates})
    path = tmp_path / "firms.csv"
    path.write_text("firm,N,CODE\nacme,N/A,1.23E+11\nbolt,2,NULL\n")
    number, rounded, gap = (problem.reason for problem in repo.load(path, key="firm").problems)
    assert ("--value-type" in number, "rounded" in rounded, "--null 'NULL'" in gap) == (False, True, True)
    cli("load", path, "--key", "firm", "--null", "N/A", "--null", "NULL", "--value-type", "text")
    assert facts(db, repo) == [("acme", "CODE", "1.23E+11"), ("bolt", "N", 2)]


def test_a_missing_key_is_named_by_its_column(repo, tmp_path):
    (tmp_path / "firms.csv").write_text("firm,A\n,1\n")
    assert repo.load(tmp_path / "firms.csv", key="firm").problems[0].field == "firm"
