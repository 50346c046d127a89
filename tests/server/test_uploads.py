"""Files that are sent by name, and the workers' progress with them."""

import json
import tempfile
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import openpyxl
import pytest

from ledger import InvalidInput, Ledger, limits, loading
from ledger.ingesting import storing
from ledger.server import uploads
from tests.support.common import WordEmbedder, work
from tests.support.processes import eventually
from tests.support.settings import named_model

TABLE = "company,Head office,Staff\nTidewater,Bergen,1400\nSaltmarsh,Ghent,85\n"


def add(repo, name, text, **options):
    return repo.add_file(BytesIO(text.encode() if isinstance(text, str) else text), name, **options)


def workbook(**sheets):
    book, content = openpyxl.Workbook(), BytesIO()
    book.remove(book.active)
    for name, text in sheets.items():
        sheet = book.create_sheet(name)
        for line in text.splitlines():
            sheet.append(line.split(","))
    book.save(content)
    return content.getvalue()


def test_a_file_sent_again_is_the_same_file_and_no_path_is_kept(db, repo, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    wide = {"key": "company"}
    files = {
        "notes.md": ("# Move\n\nSaltmarsh moved.", "# Move\n\nSaltmarsh stayed.", {}, "text"),
        "mail.csv": ("subject,body\nHi,First\nHo,Second\n", "subject,body\nHi,First\n", {}, "text"),
        "chat.jsonl": ('{"role": "user", "content": "A"}\n', '{"role": "user", "content": "B"}\n', {}, "text"),
        "firms.csv": (TABLE, TABLE.replace("85", "90"), wide, "records"),
        "long.csv": ("subject,predicate,value\nA,IS,x\n", "subject,predicate,value\nA,IS,y\n", {}, "records"),
        "book.xlsx": (workbook(One="company,Age\nA,1"), workbook(One="company,Age\nA,2"), wide, "records"),
    }
    told = []
    for name, (first, edited, options, holds) in files.items():
        told += [added := add(repo, name, first, **options), again := add(repo, name, first, replace=False, **options)]
        assert (added.holds, added.problems) == (holds, []), name
        assert again.counts == {"present": added.counts["created"]}, name
        assert added.document_ids[0].startswith(f"uploads/files/{name}")
        before = len(repo.feed())
        with pytest.raises(InvalidInput, match="is stored already") as refusal:
            add(repo, name, edited, replace=False, **options)
        assert (refusal.value.field, len(repo.feed())) == ("replace", before)
        told.append(add(repo, name, edited, **options))
    work(db)
    assert repo.document("uploads/files/notes.md").text.endswith("stayed.")
    texts = {each.text for each in repo.documents(text=True).items}
    assert ("First" in texts, "Second" in texts) == (True, False)
    assert [each.value for each in repo.facts("Saltmarsh", "Staff")] == [90]
    assert [each.value for each in repo.facts("A")] in (["y", "2"], ["2", "y"])

    # A browser numbers a second download, and its old values must not stay beside the new.
    told.append(numbered := add(repo, "firms (1).csv", TABLE, **wide))
    assert "--document-id 'uploads/files/firms.csv'" in numbered.problems[0].reason
    assert add(repo, "notes.md", "Another's notes.", source_id="a/b", replace=False).document_ids == [
        "uploads/a%2Fb/notes.md"
    ]
    for name, text, reason in [
        ("bad.pdf", "no", "PDF"),
        ("bad.xlsx", "no", "workbook"),
        ("old.csv", "subject,predicate,value\nLiège,IS,x\n".encode("cp1252"), "--encoding"),
        ("empty.csv", "", "no text"),
    ]:
        told.append(bad := add(repo, name, text, source_id="given"))
        assert (bad.problems[0].file, reason in bad.problems[0].reason) == (name, True), bad
    with pytest.raises(InvalidInput, match=r"The columns of odd\.csv do not say"):
        add(repo, "odd.csv", "a,b\n1,2\n")
    assert add(repo, "gaps.xlsx", workbook(Empty="", Facts="subject,predicate,value\nB,IS,x")).holds == "records"
    assert {each.uri for each in repo.documents().items} == {None}
    assert "scratch" not in repr([told, repo.feed()])
    assert list(scratch.iterdir()) == []


@pytest.mark.citus
@pytest.mark.parametrize(("name", "step"), [("a.txt", (storing, "ingest")), ("a.csv", (loading, "load"))])
def test_of_two_files_sent_at_once_under_one_name_the_second_is_refused(repo, superuser, monkeypatch, name, step):
    write, rivals = getattr(*step), []
    waiting = "select count(*) from pg_stat_activity where datname = current_database() and wait_event = 'advisory'"

    def send(value):
        return add(repo, name, f"subject,predicate,value\nA,IS,{value}\n", replace=False)

    def after_a_rival(*arguments):
        """The first has been checked. The second now gets as far as it can."""
        monkeypatch.setattr(*step, write)
        rivals.append(threads.submit(send, "second"))
        eventually(lambda: rivals[0].done() or superuser.execute(waiting).fetchone()[0])
        assert add(repo, "other.txt", "It need not wait.").counts == {"created": 1}
        return write(*arguments)

    monkeypatch.setattr(*step, after_a_rival)
    with ThreadPoolExecutor(1) as threads:
        [stored] = send("first").document_ids
    with pytest.raises(InvalidInput, match="is stored already"):
        rivals[0].result()
    assert "first" in repo.document(stored).text


def test_the_route_takes_only_a_name_and_a_bounded_body(served, repo, monkeypatch):
    writer = served.client("writer", scopes=["default", "deals"])

    def send(name, content="Text.", client=writer, headers=None, **options):
        return client.post("/v1/add_file", params={"name": name, **options}, content=content, headers=headers)

    assert send("a.txt", client=served.client("reader")).status_code == 403
    for name in ("../a.txt", "/a.txt", "a\\b.txt", "..", "a\0.txt", "", "é" * 200 + ".txt", "a.exe"):
        assert send(name).status_code == 400, name
    assert send("a.txt", root="/").json()["field"] == "root"
    assert send("a.txt", key="company").json()["field"] == "key"
    for name, content, options in [("a.txt", "Text.", {}), ("a.csv", TABLE, {"key": "company"})]:
        assert "created" not in send(name, content, policy_scope="secret", **options).json().get("counts", {})
    assert repo.documents().items == []

    rows = "text,date\nGood.,2024-01-02\nBad.,01/02/2024\n"
    monkeypatch.setattr(uploads, "SECONDS_BETWEEN_LINES", 0.001)
    lines = send("rows.csv", rows, headers={"Accept": uploads.LINES}, policy_scope="default").text.splitlines()
    first, *_, added = map(json.loads, lines)
    assert (list(first), added["counts"]) == (["progress"], {"created": 1, "refused": 1})
    assert [(each["file"], each["line"]) for each in added["problems"]] == [("rows.csv", 3)]
    # Unless it is told otherwise, a file is for those who hold all its writer's scopes.
    assert send("deal.txt").json()["counts"] == {"created": 1}
    assert [each.text for each in repo.documents(text=True).items] == ["Good."]

    monkeypatch.setattr(limits, "REQUEST_BYTES", 10)
    assert send("long.txt", iter([b"12345678"] * 2)).status_code == 413


@pytest.mark.citus
def test_progress_counts_only_what_the_caller_may_see(db, repo):
    since = add(repo, "a.txt", "Saltmarsh moved.", extract=True).began_at
    add(repo, "firms.csv", TABLE, key="company")
    alone = repo.pending(since)
    assert (alone.to_cut, alone.to_index, alone.has_model) == (2, 0, False)
    assert alone.to_judge >= 4
    for other in (db.repository("default", ["secret"]), db.repository("other", ["default"])):
        # Nor does a file that one may not see stand in the way of one's own.
        assert add(other, "a.txt", "Hidden.", replace=False).counts == {"created": 1}
        assert add(other, "firms.csv", TABLE, key="company", replace=False).counts == {"created": 4}
    assert repo.pending(since) == alone

    work(db, only=["chunker"])
    assert (repo.pending(since).to_cut, repo.pending(since).to_index) == (0, 2)
    work(db)
    left = repo.pending(since)
    assert (left.to_index, left.to_embed, left.to_judge, left.failed, left.to_extract) == (0, 0, 0, 0, 1)
    assert repo.search("moved").passages[0].text == "Saltmarsh moved."


def test_text_waits_for_a_model_only_if_one_is_set(db, repo):
    def left(repo):
        repo.add_file(BytesIO(b"Acme makes anvils."), "note.txt")
        work(db, only=["chunker"])
        return repo.pending("2000").to_extract

    assert left(repo) == 0
    with named_model(), Ledger.connect(db.url, WordEmbedder()) as with_model:
        assert left(with_model.repository(scopes=["default"])) == 1
