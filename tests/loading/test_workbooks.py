"""Workbooks, by sheet and with their own types."""

import json
from datetime import date, datetime, timedelta

import pytest

from ledger import InvalidInput
from tests.support.common import work
from tests.support.files import save_workbook

HEADER = ["Subject", "Predicate", "Value", "Valid from"]


def said(db):
    return {row["predicate"]: row["value"] for row in db.sql("select predicate, value from ledger.claims")}


def test_cells_keep_their_types_and_rows_are_cited(db, repo, tmp_path):
    cells = {"CODE": "007", "TEXT": "1,400", "WHOLE": 1400, "PART": 1.234, "FLAG": True, "DAY": date(2024, 2, 1)}
    cells |= {"TIME": datetime(2024, 2, 1, 9, 30), "LENGTH": timedelta(hours=30)}  # noqa: DTZ001
    rows = [[None, 12, name, cell, date(2020, 3, 4)] for name, cell in cells.items()]
    path = save_workbook(tmp_path / "a.xlsx", Firms=[[], [None, "Our firms"], [], [None, *HEADER], *rows])
    assert [repo.load(path).counts for _ in range(2)] == [
        {"a.xlsx#Firms": {each: 8}} for each in ("created", "present")
    ]
    meant = cells | {"DAY": "2024-02-01", "TIME": "2024-02-01T09:30:00", "LENGTH": "30:00:00"}
    assert json.dumps(said(db), sort_keys=True) == json.dumps(meant, sort_keys=True)
    assert db.sql("select subject_id, source_document_id, quote from ledger.claims where predicate = 'CODE'") == [
        {
            "subject_id": "12",
            "source_document_id": f"{path}#Firms",
            "quote": '{"Subject": 12, "Predicate": "CODE", "Value": "007", "Valid from": "2020-03-04"}',
        }
    ]


def test_each_sheet_that_shows_is_loaded_unless_one_is_chosen(db, repo, cli, tmp_path):
    path = save_workbook(
        tmp_path / "a.xlsx",
        lambda book: setattr(book["Old"], "sheet_state", "hidden"),
        North=[HEADER, ["a", "N", 1]],
        South=[HEADER, ["a", "S", 2]],
        Old=[HEADER, ["a", "O", 3]],
        Notes=[["Kept by the finance team"]],
        Empty=[],
        Names=[["entity_id", "name"], ["a", "Acme"]],
    )
    report = repo.load(path)
    assert list(report.counts) == ["a.xlsx#Names", "a.xlsx#North", "a.xlsx#South"]
    assert report.notes[0].startswith("a.xlsx#Notes was not read")
    assert said(db) == {"N": 1, "S": 2}
    cli("load", str(path), "--sheet", "old")
    assert said(db) == {"N": 1, "S": 2, "O": 3}
    with pytest.raises(InvalidInput, match="no sheet 'West'; choose with --sheet from: North, South"):
        repo.load(path, sheet="West")
    with pytest.raises(InvalidInput, match="holds several"):
        repo.load(path, document_id="one")


def test_a_bad_row_is_named_by_its_sheet_and_number(db, repo, tmp_path):
    rows = [["a", "P", "#DIV/0!"], [], ["a", "Q", 1, None, "stray"], [1.23456789012345e17, "R", 1], ["a", "S", 1]]
    path = save_workbook(tmp_path / "a.xlsx", One=[[], HEADER, *rows])
    problems = repo.load(path).problems
    assert [(each.file, each.field, each.reason[-7:]) for each in problems] == [
        (f"{path}#One", "value", "(row 3)"),
        (f"{path}#One", "column 5", "(row 5)"),
        (f"{path}#One", "subject_id", "(row 6)"),
    ]
    assert said(db) == {"S": 1}
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(InvalidInput, match="it is damaged"):
        repo.load(path)


def test_a_cell_that_is_merged_downwards_counts_in_each_row(db, repo, tmp_path):
    def merge(book):
        book["One"].merge_cells("B3:B4")
        book["One"].merge_cells("E3:E4")

    rows = [HEADER, ["a", "P", 1, 2020], [None, "Q", 2], ["b", "R", 3]]
    repo.load(save_workbook(tmp_path / "a.xlsx", merge, One=[[], *([None, *row] for row in rows)]))
    work(db, only=["validate", "promote"])
    found = {(each.subject_id, each.value, each.valid_from and each.valid_from.year) for each in repo.facts()}
    assert found == {("a", 1, 2020), ("a", 2, 2020), ("b", 3, None)}


def test_rows_of_text_are_ingested(db, repo, tmp_path):
    rows = [["id", "text", "date"], [7, "Acme makes anvils.", date(2024, 2, 1)]]
    path = save_workbook(tmp_path / "a.xlsx", News=rows, Totals=[["year", "sum"], [2024, 1]])
    report = repo.ingest(path, extract=False)
    assert (report.counts["created"], report.counts["refused"]) == (1, 0)
    assert db.sql("select document_id, text from ledger.revisions") == [
        {"document_id": f"{path}#News#7", "text": "Acme makes anvils."}
    ]
    assert repo.ingest(path, extract=False, sheet="Totals").counts["refused"] == 1


def test_a_table_is_known_in_another_format_or_sheet(repo, tmp_path):
    rows = [HEADER, ["a", "P", 2]]
    path = save_workbook(tmp_path / "staff.xlsx", Jan=[HEADER, ["a", "P", 1]])
    repo.load(path)
    (tmp_path / "staff.csv").write_text("subject,predicate,value\na,P,2\n")
    for other in (tmp_path / "staff.csv", save_workbook(path, Feb=rows)):
        [problem] = repo.load(other).problems
        assert f"--document-id '{path}#Jan'" in problem.reason
    # Side by side, they are two tables.
    assert repo.load(save_workbook(path, Jan=[HEADER, ["a", "P", 1]], Feb=rows)).created == 1
    [problem] = repo.load(save_workbook(tmp_path / "staff (1).xlsx", Jan=rows)).problems
    assert f"--document-id '{path}#Jan'" in problem.reason


@pytest.mark.citus
def test_a_sheet_that_is_gone_is_pointed_out_until_it_is_ended(db, repo, tmp_path):
    north = [HEADER, ["a", "N", 1]]
    path = save_workbook(tmp_path / "a.xlsx", North=north, South=[[*HEADER, "source"], ["a", "S", 2, None, "x"]])
    repo.load(path)
    [note] = repo.load(save_workbook(path, North=north)).notes
    assert f"'{path}#South', so its facts stand" in note
    repo.load(save_workbook(tmp_path / "b.xlsx", South=[HEADER]), document_id=f"{path}#South", allow_empty=True)
    assert repo.load(path).notes == []
    work(db, only=["validate", "promote"])
    assert [fact.predicate for fact in repo.facts()] == ["N"]
