"""A predicate's value_type: how cells are read, and what is rejected."""

import json
from datetime import date
from decimal import Decimal

import pytest

from ledger import InvalidInput
from ledger.extraction import replies
from ledger.extraction.findings import Chunk, Findings
from ledger.records.vocabulary import Vocabulary
from tests.support.common import say, work
from tests.support.files import save_parquet, save_workbook

WORKERS = ["validate", "promote"]
TYPES = {"REG": "text", "STAFF": "number", "LISTED": "boolean", "FOUNDED": "date"}
PREDICATES = {name: {"value_type": kind, "aliases": [name.lower()]} for name, kind in TYPES.items()}
VOCABULARY = {"version": "typed", "open": True, "predicates": PREDICATES}


@pytest.fixture
def typed(repo):
    repo.set_vocabulary(VOCABULARY)
    return repo


def table(path, *rows, delimiter=","):
    path.write_text("\n".join(["subject,predicate,value".replace(",", delimiter), *rows]))
    return path


def facts(db, repo):
    work(db, only=WORKERS)
    return json.dumps(sorted((each.predicate, each.subject_id, each.value) for each in repo.facts()))


def test_cells_are_read_by_their_predicates_type(db, typed, tmp_path):
    rows = ["a,REG,01234567", "b,reg,12345678", 'a,STAFF,"1,400"', "a,staff,1400", "b,STAFF,12.50", "a,LISTED,Yes"]
    rows += ["a,FOUNDED,1 March 1999", "a,FOUNDED,1999-03-01 00:00:00", "b,FOUNDED,1987", "a,OTHER,12"]
    report = typed.load(table(tmp_path / "a.csv", *rows))
    assert not report.problems
    assert "such as 1,400 was taken to separate thousands" in report.notes[-1]
    assert facts(db, typed) == json.dumps(
        [
            *[("FOUNDED", "a", "1999-03-01"), ("FOUNDED", "b", "1987"), ("LISTED", "a", True), ("OTHER", "a", 12)],
            *[("REG", "a", "01234567"), ("REG", "b", "12345678"), ("STAFF", "a", 1400), ("STAFF", "b", 12.5)],
        ]
    )


@pytest.mark.parametrize(("delimiter", "rows"), [(";", ["a;STAFF;1,400"]), ("\t", ["a\tSTAFF\t1,400", "b\tN\t2,5"])])
def test_a_file_that_shows_decimal_commas_is_not_guessed_at(db, typed, tmp_path, delimiter, rows):
    path = table(tmp_path / "a.csv", *rows, delimiter=delimiter)
    [problem] = typed.load(path).problems
    assert "could be 1.4 or 1400; give --decimal" in problem.reason
    typed.load(path, decimal="comma")
    assert '["STAFF", "a", 1.4]' in facts(db, typed)


def test_a_cell_that_does_not_fit_is_refused_with_its_line(typed, tmp_path):
    rows = ["a,STAFF,many", "a,LISTED,2", "a,FOUNDED,01/02/2024", "a,FOUNDED,soon", "a,REG,N/A", "a,REG,1"]
    problems = typed.load(table(tmp_path / "a.csv", *rows)).problems
    assert [each.line for each in problems] == [2, 3, 4, 5, 6]
    assert problems[0].reason == "it must be a number, not 'many' (the value_type of STAFF is number)"


@pytest.mark.long_but_first
@pytest.mark.parametrize("suffix", [".jsonl", ".parquet", ".xlsx"])
@pytest.mark.parametrize(
    ("predicate", "cell", "meant"),
    [("REG", 12345678, "12345678"), ("FOUNDED", 1987.0, "1987"), ("STAFF", "1,400", 1400)],
)
def test_typed_formats_follow_the_predicate_too(db, typed, tmp_path, suffix, predicate, cell, meant):
    row, path = {"subject_id": "a", "predicate": predicate, "value": cell}, tmp_path / f"a{suffix}"
    if suffix == ".jsonl":
        path.write_text(json.dumps(row))
    elif suffix == ".parquet":
        save_parquet(path, [row])
    else:
        save_workbook(path, One=[list(row), list(row.values())])
    typed.load(path)
    assert facts(db, typed) == json.dumps([(predicate, "a", meant)])


@pytest.mark.core
def test_an_appended_claim_that_does_not_fit_is_rejected(db, typed):
    good = [("REG", "1"), ("STAFF", Decimal("1.5")), ("LISTED", False), ("FOUNDED", date(2024, 2, 29))]
    good += [("FOUNDED", "2024-02"), ("FOUNDED", "2024-02-01T09:30:00Z")]
    bad = [("reg", 1), ("STAFF", "1,400"), ("LISTED", 0), ("FOUNDED", 2024), ("FOUNDED", "2023-02-29")]
    for predicate, value in good:
        say(typed, "good", predicate, value=value)
    for predicate, value in [*bad, ("FOUNDED", "today")]:
        say(typed, "bad", predicate, value=value)
    say(typed, "bad", "STAFF", "org:b")
    work(db, only=WORKERS)
    claims = db.sql("select subject_id, state, reason from ledger.claims")
    assert {(each["subject_id"], each["state"]) for each in claims} == {("good", "accepted"), ("bad", "rejected")}
    assert {each["reason"] for each in claims} > {
        "STAFF takes a number, not text",
        "STAFF takes a number, not an entity",
    }
    assert {each.record.get("value_type") for each in typed.feed() if each.kind == "predicate"} == set(TYPES.values())


@pytest.mark.core
def test_a_type_that_would_reject_stored_claims_must_be_meant(repo):
    say(repo, "a", "REG", value=12345678)
    say(repo, "b", "REG", value="01234567")
    for mode in (None, "add"):
        with pytest.raises(InvalidInput, match=r"reject 1 stored claim\(s\) \(REG\)"):
            repo.set_vocabulary(VOCABULARY, mode=mode)


@pytest.mark.core
def test_a_later_type_rejects_stored_claims_and_dropping_it_frees_them(db, repo, tmp_path):
    repo.set_vocabulary({"version": "1", "predicates": {"REG": {}}})
    path = table(tmp_path / "a.csv", "a,REG,12345678")
    repo.load(path)
    say(repo, "b", "REG", value=7)
    assert facts(db, repo) == json.dumps([("REG", "a", 12345678), ("REG", "b", 7)])
    repo.set_vocabulary({"version": "2", "predicates": {"REG": {"value_type": "text"}}}, mode="replace")
    assert facts(db, repo) == "[]"
    repo.load(path)
    assert facts(db, repo) == json.dumps([("REG", "a", "12345678")])
    repo.set_vocabulary({"version": "3", "predicates": {"REG": {}}})
    assert facts(db, repo) == json.dumps([("REG", "a", "12345678"), ("REG", "b", 7)])


def test_an_export_keeps_values_that_do_not_fit(db, typed, tmp_path):
    say(typed, "a", "STAFF", value="1,400")
    work(db, only=WORKERS)
    typed.export(tmp_path / "out")
    assert not db.repository(tenant="other", scopes=["default"]).load(tmp_path / "out").problems
    work(db, only=WORKERS)
    assert db.sql("select value, state from ledger.claims", tenant="other") == [{"value": "1,400", "state": "rejected"}]


def test_a_vocabulary_without_types_is_stored_as_it_always_was():
    assert "value_type" not in Vocabulary.of({"version": "1", "predicates": {"P": {}}}).model_dump_json()
    with pytest.raises(InvalidInput, match=r"predicates\.P\.value_type: give either"):
        Vocabulary.of({"version": "1", "predicates": {"P": {"value_type": "text", "object_types": ["org"]}}})


def test_the_extractor_reads_an_object_by_its_predicates_type():
    objects = [("REG", "12345678"), ("STAFF", "1,400"), ("LISTED", "yes"), ("FOUNDED", "March 1999"), ("STAFF", "few")]
    relations = [{"subject": "A", "predicate": name, "object": text, "object_type": "org"} for name, text in objects]
    items = replies.parse({"relations": relations})
    found = Findings(Chunk("d", None, None, 0, "A text."), Vocabulary.of(VOCABULARY), "1", items)
    assert [each["value"] for each in found.claims] == ["12345678", 1400, True, "1999-03", "few"]
