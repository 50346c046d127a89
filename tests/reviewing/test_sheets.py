"""The queue goes out as a spreadsheet, and comes back with verdicts."""

import csv

import pytest

from ledger import InvalidInput
from tests.support.common import ACME, HQ, one_at_a_time, say, states, values, work
from tests.support.contests import QUOTE, contest, listed, minutes, reworded

pytestmark = pytest.mark.citus


def exported(repo, path, **asked):
    repo.export_review_queue(path, **asked)
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def saved(path, rows, columns=None, delimiter=","):
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, columns or list(rows[0]), delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)
    return path


def typed(path, *lines):
    path.write_text("\n".join(["claim_id,verdict,reason", *lines]))
    return path


def problems(report):
    return [(each.line, each.field) for each in report.problems]


@pytest.mark.parametrize("by_excel", [False, True])
def test_verdicts_come_back_and_are_recorded_once(db, repo, tmp_path, by_excel):
    one_at_a_time(repo)
    (_, bern), changed = contest(repo), reworded(repo)
    good, bad, unsure = (say(repo, ACME, "OWNS", each, confidence=0.1) for each in ("mill", "forge", "farm"))
    work(db)
    rows = exported(repo, tmp_path / "queue.csv")
    assert [row["claim_id"] for row in rows] == [claim_id for claim_id, _ in listed(repo)]
    assert {(row["verdict"], row["reason"]) for row in rows} == {("", "")}
    given = {
        bern: ("prefer", "saw; the\nlease"),
        changed: ("outdated", ""),
        good: ("accept", ""),
        bad: ("reject", "no"),
    }
    for row in rows:
        row["verdict"], row["reason"] = given.get(row["claim_id"], ("", ""))
    if by_excel:
        rows = [{name.title(): cell for name, cell in row.items()} | {"Checked by": "Ann"} for row in rows]
        rows = [row | {"Verdict": f" {row['Verdict'].upper()}\u00a0"} for row in reversed(rows)] + [{}]
        path = saved(tmp_path / "done.csv", rows, sorted(rows[0]), ";")
    else:
        path = saved(tmp_path / "done.csv", rows)

    assert repo.load_verdicts(path).counts == {"done.csv": {"created": 4}}
    assert listed(repo) == [(unsure, "support")]
    assert values(repo.facts()) == ["bern", "mill"]
    assert (states(db)[bad], states(db)[changed]) == ("rejected", "outdated")
    assert db.sql("select reason from ledger.preferences") == [{"reason": "saw; the\nlease"}]
    before = repo.feed()
    assert repo.load_verdicts(path).counts == {"done.csv": {"present": 4}}
    assert repo.feed() == before


def test_no_cell_is_a_formula_and_odd_ids_come_back(db, repo, tmp_path):
    ids = ["=1+1", "007", "'quoted", "o'brien", "a;-b", "a;'b", "mar-1", "TRUE"]
    for n, claim_id in enumerate(ids):
        say(repo, ACME, "SAYS", value=f"=cmd|{n}", claim_id=claim_id, confidence=0.1)
    say(repo, "other", "SAYS", value=1, confidence=0.1)
    work(db)
    rows = exported(repo, tmp_path / "queue.csv", subject=ACME)
    assert [row["claim_id"] for row in rows] == [
        *("'=1+1", "'007", "''quoted", "o'brien", "a;'-b", "a;''b", "'mar-1", "'TRUE")
    ]
    assert rows[0]["value"] == "'=cmd|0"
    repo.load_verdicts(saved(tmp_path / "done.csv", [row | {"verdict": "accept"} for row in rows]))
    assert {claim_id for claim_id, state in states(db).items() if state == "accepted"} == set(ids)
    with pytest.raises(InvalidInput, match="exists already"):
        repo.export_review_queue(tmp_path / "done.csv")


def test_each_bad_row_is_named_and_the_good_ones_are_kept(db, repo, tmp_path):
    for name in "abcdefg":
        say(repo, ACME, "OWNS", name, claim_id=name, confidence=0.1)
    say(db.repository("default", ["secret"]), ACME, "OWNS", "h", claim_id="h", scopes=["secret"])
    repo.retract(claim="e", reason="wrong")
    work(db)
    lines = ["a,maybe,", "b,reject,", "c,prefer,why", "d,outdated,", "e,accept,", "f,accept,", "f,reject,no"]
    lines += ["h,accept,", "missing,accept,", ",accept,", "g,accept,one,two", "g,accept,", "g,Accepted,", "a,,a note"]
    report = repo.load_verdicts(typed(tmp_path / "done.csv", *lines))
    fields = ["verdict", "reason", *["verdict"] * 5, *["claim_id"] * 3, None]
    assert problems(report) == list(enumerate(fields, start=2))
    assert report.counts["done.csv"] == {"refused": 11, "created": 1, "present": 1}
    assert values(repo.facts()) == ["g"]


def test_two_preferences_for_one_fact_are_ambiguous(db, repo, tmp_path):
    one_at_a_time(repo)
    ids = [*contest(repo), contest(repo, "org:b")[1]]
    work(db)
    report = repo.load_verdicts(typed(tmp_path / "done.csv", *(f"{each},prefer,why" for each in ids)))
    assert problems(report) == [(2, "verdict"), (3, "verdict")]
    assert "ambiguous, since lines 2, 3" in report.problems[0].reason
    assert db.sql("select claim_id from ledger.preferences") == [{"claim_id": ids[2]}]


def test_an_old_sheet_undoes_no_later_decision(db, repo, tmp_path):
    one_at_a_time(repo)
    bern, mill = contest(repo)[1], say(repo, ACME, "OWNS", "mill", confidence=0.1)
    work(db)
    path = typed(tmp_path / "done.csv", f"{bern},prefer,why", f"{mill},accept,")
    repo.load_verdicts(path)
    repo.unprefer(bern)
    repo.reject(mill, "sold")
    assert problems(repo.load_verdicts(path)) == [(2, "verdict"), (3, "verdict")]
    assert values(repo.facts(ACME, HQ)) == values(repo.facts()) == ["oslo"]
    assert repo.load_verdicts(typed(path, f"{bern},prefer,after all")).created == 1


def test_a_sheet_approves_only_the_sentence_that_it_shows(db, repo, tmp_path):
    def accepted(name):
        return saved(tmp_path / name, [row | {"verdict": "accept"} for row in exported(repo, tmp_path / name)])

    claim = reworded(repo)
    work(db)
    stale = accepted("stale.csv")
    minutes(repo, f"It has now {QUOTE}.", "2023")
    work(db)
    assert problems(repo.load_verdicts(stale)) == [(2, "new_sentence")]
    fresh = accepted("fresh.csv")
    assert (repo.load_verdicts(fresh).created, listed(repo)) == (1, [])

    minutes(repo, f"It has at last {QUOTE}.", "2024")
    work(db)
    assert (repo.load_verdicts(fresh).created, listed(repo)) == (0, [(claim, "wording")])
    assert (repo.load_verdicts(accepted("latest.csv")).created, listed(repo)) == (1, [])


def test_sheets_on_the_command_line(cli, db, repo, tmp_path):
    mill = say(repo, ACME, "OWNS", "mill", confidence=0.1)
    say(repo, ACME, "LIKES", "tea", confidence=0.1)
    work(db)
    path = tmp_path / "queue.csv"
    assert cli("review", "export", path, "--predicate", "OWNS", "--json").rows == [{"path": str(path), "rows": 1}]
    assert "No row of queue.csv has a verdict" in cli("review", "load", path).stderr
    result = cli("review", "load", typed(path, f"{mill},accept,", "other,maybe,"), code=1)
    assert result.stdout == "queue.csv: 1 recorded, 0 already present, 1 refused\n"
    assert f"{path}:3: verdict: it must be one of accept" in result.stderr
    path.write_text("name,age\nAnn,3\n")
    assert "needs the columns claim_id and verdict" in cli("review", "load", path, code=1).stderr
    assert "cannot be read" in cli("review", "load", tmp_path / "missing.csv", code=1).stderr


def test_a_sheet_mixes_sets_of_scopes_only_when_asked(cli, db, tmp_path):
    for scope in ("public", "secret"):
        say(db.repository("default", [scope]), ACME, "OWNS", scope, scopes=[scope])
    assert "several sets of scopes" in cli("review", "export", tmp_path / "a.csv", code=2).stderr
    assert cli("review", "export", tmp_path / "a.csv", "--scope", "public", "--json").rows[0]["rows"] == 1
    assert cli("review", "export", tmp_path / "b.csv", "--all-scopes", "--json").rows[0]["rows"] == 2
