"""Tables of facts that a release loaded, when this code loads their next files."""

import pytest

from ledger import Ledger
from ledger.testing import WordEmbedder
from tests.support.common import values, work
from tests.support.processes import command, finish
from tests.support.snapshots import decisions, rows_read_by_publishing

LOAD = """
import pathlib, sys
import ledger
from ledger.testing import WordEmbedder

path = pathlib.Path(sys.argv[2]) / "staff.csv"
with ledger.Ledger.connect(sys.argv[1], WordEmbedder()) as db:
    repo = db.repository("default", ["default"])
    for month, text in [
        ("2024-01", "subject,predicate,value,valid_to\\na,P,Ann Lee,\\nb,P,Bo,2999-02-03\\nc,P,Cy,\\ne,P,Ed,\\n"),
        ("2024-02", "subject,predicate,value,valid_to\\na,P,Ann Lee,\\nb,P,Bo,3 Feb 2999\\ne,P,Ed,\\n"),
    ]:
        path.write_text(text)
        assert repo.load(path, document_id="staff", published_at=month).problems == []
        db.work(only=["validate", "promote"])
    repo.retract(claim=repo.facts("e")[0].claim_ids[0], reason="false")
"""


def test_its_rows_are_matched_and_keep_their_past(released, cluster, empty, tmp_path):
    url, path = cluster.url(empty, "postgres"), tmp_path / "staff.csv"
    released.command("migrate", LEDGER_URL=url)
    with released.python("-c", LOAD, url, tmp_path) as process:
        finish(process)
    command(url, "migrate")
    with Ledger.connect(url, WordEmbedder()) as db:
        repo, copy = (db.repository(tenant, ["default"]) for tenant in ("default", "copy"))
        work(db)
        repo.export(tmp_path / "folder")
        assert copy.load(tmp_path / "folder", as_reviewer=True).problems == []
        february = path.read_text()
        for each in (repo, copy):
            path.write_text(february)
            each.load(path, document_id="staff", published_at="2024-02")
            work(db)
            assert values(each.facts()) == ["Ann Lee", "Bo"]
        path.write_text("subject;predicate;value;valid_to\ne;P;Ed;\nc;P;Cy;\nb;P;Bo;2999-02-03\na;P;Ann;\n")
        report = repo.load(path, document_id="staff", published_at="2024-03")
        found = report.tables["staff.csv"]
        assert (report.created, found.added, found.changed, found.dropped) == (1, 1, 1, 0)
        work(db)
        assert [values(repo.facts(valid_at=f"2024-0{month}-15")) for month in "123"] == [
            ["Ann Lee", "Bo", "Cy"],
            ["Ann Lee", "Bo"],
            ["Ann", "Bo", "Cy"],
        ]
        assert repo.verify().ok


LOAD_FILES = """
import pathlib, sys
import ledger
from ledger.testing import WordEmbedder

with ledger.Ledger.connect(sys.argv[1], WordEmbedder()) as db:
    for path in map(pathlib.Path, sys.argv[2:]):
        db.repository("default", ["default"]).load(path, document_id="staff", published_at=path.stem)
        db.work(only=["validate", "promote"])
"""


@pytest.mark.long
def test_its_first_reload_costs_what_a_later_one_does(released, cluster, empty, tmp_path, monkeypatch):
    def saved(month):
        rows = [f"s{n},P,{month if n < 2 else 'same'}" for n in range(300)]
        (path := tmp_path / f"{month}.csv").write_text("\n".join(["subject,predicate,value", *rows, ""]))
        return path

    url = cluster.url(empty, "postgres")
    released.command("migrate", LEDGER_URL=url)
    with released.python("-c", LOAD_FILES, url, saved("2024-02")) as process:
        finish(process)
    command(url, "migrate")
    read = rows_read_by_publishing(monkeypatch)
    with Ledger.connect(url, WordEmbedder()) as db:
        repo = db.repository("default", ["default"])
        for month in ("2024-03", "2024-04", "2024-01"):
            work(db)
            before = decisions(repo)
            repo.load(saved(month), document_id="staff", published_at=month)
            assert decisions(repo) - before == 2
        assert max(read) < 1.2 * read[1]
        work(db)
        for month in ("2024-01", "2024-02", "2024-03", "2024-04"):
            assert values(repo.facts("s0", valid_at=f"{month}-15")) == [month]
