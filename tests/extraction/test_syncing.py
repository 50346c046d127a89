"""Ingesting a folder again, after its files were edited, renamed, deleted and restored."""

import json
import shutil

import pytest

from ledger import ALL_SCOPES
from ledger.writing.documents import revision_of
from tests.support.common import MARKER, dump, utc, values, work
from tests.support.files import save_workbook
from tests.support.narrow import rows_read
from tests.support.scripted_model import NOTHING, approve, reader
from tests.support.stored import check_views

WORKERS = ["chunker", "kg-extract-relationships", "check", "validate", "promote", "project", "index"]


@pytest.fixture(autouse=True)
def _script(model):
    model.script.update(extract=reader, glean=NOTHING, check=approve)


@pytest.fixture
def docs(tmp_path):
    (tmp_path / "docs").mkdir()
    return tmp_path / "docs"


@pytest.fixture
def sync(db, repo, docs):
    """Writes and deletes files, ingests the folder, and runs the workers. Returns the counts."""

    def run(files=(), **options):
        write(docs, files)
        run.report = repo.ingest(docs, **{"root": docs, **options})
        work(db, only=WORKERS)
        return dict(run.report.counts)

    return run


def write(folder, files):
    for name, text in dict(files).items():
        (folder / name).parent.mkdir(exist_ok=True, parents=True)
        (folder / name).unlink() if text is None else (folder / name).write_text(text)


def live(db, **options):
    """The texts that are current."""
    query = """
        select text from ledger.documents d join ledger.revisions v using (document_id)
        where v.revision = d.current_revision and not is_deleted order by 1
    """
    return [row["text"] for row in db.sql(query, **options)]


def made(repo, **clocks):
    return sorted(values(repo.facts(**clocks)))


def found(repo, query, **clocks):
    return [each.document_id for each in repo.search(query, **clocks).passages if query in each.text]


def cited(db):
    query = "select * from ledger.claims where claim_id in (select unnest(claim_ids) from ledger.facts)"
    return sorted(row["source_document_id"] for row in db.sql(query))


def log(*messages):
    return "".join(json.dumps({"speaker": "Ann", "text": text, "time": time}) + "\n" for text, time in messages)


@pytest.mark.core
def test_a_folder_goes_through_edit_rename_delete_and_restore(db, repo, model, sync, docs, superuser, tmp_path):
    first = "Acme makes anvils. It is an old firm.\n\nBolt makes nuts. It is a new firm."
    assert sync({"a.md": first, "b.md": "Cog makes gears."}, chunk_size=50) == {"created": 2}
    sync({"a.md": first.replace("nuts", "screws")}, chunk_size=50)
    assert made(repo) == ["anvils", "gears", "screws"]
    calls, before, checkpoint = len(model.requests), repo.settle(), repo.checkpoint()

    write(docs, {"a.md": None, "sub/c.md": first.replace("nuts", "screws"), "b.md": None})
    estimate = repo.ingest(docs, root=docs, prune=True, dry_run=True, chunk_size=50)
    assert (estimate.counts, estimate.calls, repo.settle()) == ({"renamed": 1, "deleted": 1}, 0, before)
    assert sync(prune=True, chunk_size=50) == {"renamed": 1, "deleted": 1}
    assert (made(repo), cited(db)) == (["anvils", "screws"], ["sub/c.md"] * 2)
    assert (found(repo, "anvils"), found(repo, "gears")) == (["sub/c.md"], [])
    assert made(repo, valid_at=before) == made(repo, known_at=before) == ["anvils", "gears", "screws"]
    assert found(repo, "gears", valid_at=before) == ["b.md"]
    assert (db.sql("select * from ledger.withdrawals"), repo.review_queue()) == ([], [])
    assert sync(prune=True, chunk_size=50) == {"present": 1}
    if not repo._session.database.is_distributed:  # The comparison runs only on one server.
        check_views(superuser, "default", ["default"])
    repo.report(tmp_path / "deleted.html", document="b.md", whole_texts=True)
    repo.report(tmp_path / "all.html")
    repo.export(tmp_path / "out.ttl")

    repo.export(tmp_path / "out")
    copy = db.repository("copy", ALL_SCOPES)
    assert copy.load(tmp_path / "out", as_reviewer=True).problems == []
    work(db, only=WORKERS)
    assert (made(copy), made(copy, valid_at=before)) == (made(repo), made(repo, valid_at=before))
    assert live(db, tenant="copy") == live(db)

    gap = repo.settle()
    assert sync({"b.md": "Cog makes gears."}, prune=True, chunk_size=50) == {"created": 1, "present": 1}
    assert (made(repo), made(repo, valid_at=gap)) == (["anvils", "gears", "screws"], ["anvils", "screws"])
    assert found(repo, "gears") == ["b.md"]
    assert len(model.requests) == calls
    assert repo.verify(checkpoint).ok


def test_without_prune_the_missing_files_are_named(db, sync, docs, cli):
    sync({"a.md": "One.", "b.md": "Two.", "c.md": "Three."})
    assert sync({"a.md": None, "b.md": " \n"}) == {"present": 1, "deleted": 1, "missing": 1}
    assert (sync.report.missing, live(db)) == ([str(docs / "a.md")], ["One.", "Three."])
    command = ("ingest", docs, "--root", docs, "--no-extract", "--no-wait")
    assert f"{docs / 'a.md'}: it is gone" in cli(*command).stderr
    assert "would be: 1 deleted" in cli(*command, "--prune", "--dry-run").output
    assert "1 already present, 0 refused, 1 deleted" in cli(*command, "--prune").output
    (docs / "c.md").write_text("")
    cli("ingest", docs / "c.md", "--root", docs, "--no-wait")
    assert live(db) == []


@pytest.mark.core
def test_a_rename_keeps_dates_and_verdicts(db, repo, sync, model):
    repo.set_vocabulary({"version": "1", "open": True, "predicates": {"OWNS": {"cardinality": "one"}}})
    old = "Acme owns mill. Acme makes anvils. Acme makes bells."
    sync({"old.md": old})
    sync({"new.md": "Acme owns farm."})
    ids = {each.value: each.claim_id for each in repo.claims_page().items}
    acme = repo.facts()[0].subject_id
    repo.add_entities([{"entity_id": acme, "name": "Acme Ltd"}])
    repo.reject(ids["anvils"], "wrong")
    repo.retract(claim=ids["bells"], reason="wrong")
    calls = len(model.requests)
    assert sync({"old.md": None, "archive.md": old}) == {"renamed": 1, "present": 1, "missing": 1}
    sync(prune=True)
    assert (made(repo), len(model.requests)) == (["farm"], calls)
    assert repo.names([acme]) == {acme: "Acme Ltd"}


def test_a_new_file_under_the_old_name_stays_out_of_the_renamed_ones_history(db, repo, sync, monkeypatch):
    monkeypatch.setattr("ledger.limits.BATCH_ROWS", 1)
    monkeypatch.setattr("ledger.ingesting.syncing.DOCUMENTS_AT_ONCE", 1)
    sync({"a.md": "Acme makes anvils."})
    assert sync({"a.md": "Bolt makes nuts.", "b.md": "Acme makes anvils."}) == {"created": 1, "renamed": 1}
    assert (made(repo), cited(db)) == (["anvils", "nuts"], ["a.md", "b.md"])
    assert db.sql("select text from ledger.revisions where document_id = 'b.md'") == [{"text": "Acme makes anvils."}]
    assert sync({"copy.md": "Bolt makes nuts."}) == {"created": 1, "present": 2}


@pytest.mark.core
@pytest.mark.parametrize("prune", [True, False])
def test_withdrawing_a_renamed_file_takes_its_old_names_along(db, repo, sync, cluster, database, prune):
    text = f"Acme makes {MARKER}."
    sync({"a.md": text})
    then = repo.settle()
    sync({"a.md": None, "b.md": text}, prune=prune)
    sync({"b.md": None, "c.md": text}, prune=prune)
    repo.retract(document="c.md", reason="forged")
    assert made(repo, valid_at=then) == []
    repo.reinstate(document="c.md", reason="genuine")
    assert db.sql("select document_id from ledger.documents where is_retracted") == []
    repo.erase(document="c.md")
    assert MARKER not in dump(cluster, database)


def test_an_old_name_is_moved_along_unless_another_file_has_taken_it(db, sync):
    sync({"a.md": "One.", "b.md": "Two."}, extract=False)
    sync({"a.md": None, "new-a.md": "One.", "b.md": "Three.", "new-b.md": "Two."}, extract=False)
    for name in ("new-a.md", "new-b.md"):
        db.repository("default", ALL_SCOPES).move(document=name, policy_scope=["board"], reason="secret")
    assert live(db, scopes=["default"]) == ["Three."]


@pytest.mark.long_but_first
@pytest.mark.parametrize(
    ("head", "rows"),
    [
        ("text", ["{}", "{}"]),
        ("id,date,text", ["1,2024-01-01,{}", "2,2024-01-02,{}"]),
        ("document_id,uri,date,text", ["one,urn:1,2024-01-01,{}", "two,urn:2,2999-01-01,{}"]),
    ],
)
def test_a_files_rows_replace_its_earlier_ones(db, repo, sync, head, rows):
    def table(*texts):
        return {"t.csv": "\n".join([head, *(row.format(text) for row, text in zip(rows, texts, strict=False))])}

    sync(table("Acme makes anvils.", "Bolt makes nuts."))
    sync(table("Acme makes bells."))
    assert (live(db), found(repo, "anvils") + found(repo, "nuts")) == (["Acme makes bells."], [])
    assert made(repo, valid_at="3000") == ["bells"]
    assert sync(table("Acme makes bells.", "Bolt makes nuts.")) == {"present": 1, "created": 1}
    assert made(repo, valid_at="3000") == ["bells", "nuts"]
    sync(table("Acme makes bells.", "Bolt makes screws."))
    assert live(db) == ["Acme makes bells.", "Bolt makes screws."]
    assert sync() == {"present": 2}
    assert sync(table()) == {"deleted": 2}


def test_rows_of_a_restored_export_are_replaced_too(db, repo, sync, docs, tmp_path):
    sync({"t.csv": "document_id,uri,text\none,urn:1,One.\ntwo,urn:2,Two."}, extract=False)
    repo.export(tmp_path / "out")
    copy = db.repository("copy", ["default"])
    copy.load(tmp_path / "out")
    write(docs, {"t.csv": "document_id,uri,text\none,urn:1,One."})
    copy.ingest(docs, extract=False)
    assert live(db, tenant="copy") == ["One."]


def test_dated_snapshots_date_the_deletion_and_an_older_one_deletes_nothing(db, repo, sync):
    both = {"t.csv": "text\nAcme makes anvils.\nBolt makes nuts."}
    sync(both, published_at="2022-01-01")
    sync({"t.csv": "text\nAcme makes anvils."}, published_at="2023-01-01")
    assert (made(repo, valid_at=utc(2022, 6, 1)), made(repo, valid_at=utc(2023, 6, 1))) == (
        ["anvils", "nuts"],
        ["anvils"],
    )
    sync({"t.csv": "text\nBolt makes nuts."}, published_at="2021-01-01")
    assert made(repo) == ["anvils"]


def test_a_file_that_is_read_in_part_loses_nothing(db, sync, docs):
    sync({"t.jsonl": '{"text": "One."}\n{"text": "Two."}\n', "a.md": "Three.", "sub/b.md": "Four."}, extract=False)
    (docs / "a.md").write_bytes(b"\xff\x00")
    shutil.rmtree(docs / "sub")
    (docs / "sub").symlink_to(docs / "sub")
    counts = sync({"t.jsonl": '{"text": "One."}\n{"text": "Tw'}, prune=True, extract=False)
    assert (counts, live(db)) == ({"present": 1, "refused": 3}, ["Four.", "One.", "Three.", "Two."])


def test_only_the_sheets_that_were_read_or_are_gone_lose_rows(db, sync, docs):
    def hide(book):
        book["B"].sheet_state = "hidden"

    sheets = {name: [["text"], [f"{name}1"], [f"{name}2"]] for name in "ABC"}
    save_workbook(docs / "w.xlsx", **sheets)
    sync(extract=False)
    save_workbook(docs / "w.xlsx", hide, A=sheets["A"][:2], B=sheets["B"])
    sync(extract=False, sheet="A")
    assert live(db) == ["A1", "B1", "B2", "C1", "C2"]
    sync(extract=False)
    assert live(db) == ["A1", "B1", "B2"]


@pytest.mark.parametrize("times", [["2024-01-01", "2024-01-02", "2024-01-03"], [None] * 3])
def test_a_log_is_edited_appended_to_and_rotated(db, sync, times):
    one, two, three = zip(["One.", "Two.", "Three."], times, strict=True)
    sync({"chat.jsonl": log(one, ("Tow.", times[1]))}, extract=False)
    assert sync({"chat.jsonl": log(one, two)}, extract=False) == {"present": 1, "created": 1, "deleted": 1}
    assert sync({"chat.jsonl": "", "chat.jsonl.1": log(one, two)}, extract=False) == {"missing": 2}
    assert sync({"chat.jsonl": log(three), "chat.jsonl.1": None}, extract=False) == {"created": 1, "missing": 2}
    assert sync(extract=False) == {"present": 1, "missing": 2}
    assert sync({"chat.1.jsonl": log(one, two)}, extract=False) == {"present": 1, "renamed": 2}
    assert live(db) == ["Ann: One.", "Ann: Three.", "Ann: Two."]
    assert sync({"chat.1.jsonl": log(one)}, extract=False) == {"present": 2, "deleted": 1}


def test_the_same_words_in_another_chat_are_no_rename(sync):
    sync({"ann.jsonl": log(("Tea?", None), ("Yes.", None))}, extract=False)
    counts = sync({"ann.jsonl": None, "bo.jsonl": log(("Beer?", None), ("Yes.", None))}, extract=False, prune=True)
    assert counts == {"created": 2, "deleted": 2}


@pytest.mark.parametrize("is_stored_earlier", [False, True])
@pytest.mark.parametrize("kind", ["messages", "files"])
def test_seeking_an_old_name_does_not_read_every_copy_of_the_text(repo, docs, superuser, kind, is_stored_earlier):
    began = repo.settle()
    said = [("Yes.", f"2024-01-01T{n // 60:02}:{n % 60:02}") for n in range(300)]
    write(docs, {"chat.jsonl": log(*said)} if kind == "messages" else {f"{n}.txt": "Ann: Yes." for n in range(300)})
    assert repo.ingest(docs, extract=False).counts == {"created": 300}
    new = {"document_id": "new", "revision": revision_of("Ann: Yes."), "part": "#7" if kind == "messages" else ""}
    rows = json.dumps([new | {"source_id": "other", "policy_scope": ["default"]}])
    query = "select count(*) from ledger_data.twins_of(%s::jsonb, %s)"
    assert rows_read(superuser, query, rows, repo.settle() if is_stored_earlier else began) < 200


def test_files_and_rows_are_followed_under_names_with_a_hash_sign(sync):
    rows = "id,text\na#1,Acme makes anvils.\n"
    sync({"C#/notes.md": "Bolt makes nuts.", "C#/rows.csv": rows}, extract=False)
    moved = {"C#/notes.md": None, "C#/rows.csv": None, "notes.md": "Bolt makes nuts.", "F#.csv": rows}
    assert sync(moved, extract=False, prune=True) == {"renamed": 2}


def test_prune_touches_nothing_from_elsewhere_or_hidden(db, repo, sync, docs, tmp_path):
    for other in (tmp_path / "docs2", tmp_path / "unmounted"):
        write(other, {"index.md": "Index.", f"{other.name}.md": other.name})
        repo.ingest(other, root=other, extract=False)
    shutil.rmtree(tmp_path / "unmounted")
    write(docs, {"secret.md": "Secret."})
    db.repository("default", ["hr"]).ingest(docs, root=docs, extract=False)
    repo.add_document("summary", "By hand.", source_id="files", uri=(docs / "gone.md").as_uri())
    write(docs, {"secret.md": None, ".draft.md": "Draft."})
    repo.ingest(docs / ".draft.md", root=docs, extract=False)
    assert sync({"index.md": "Index.", "new.md": "Secret."}, prune=True, extract=False) == {"present": 1, "created": 1}
    assert live(db) == sorted(["By hand.", "Draft.", "Index.", "Secret.", "Secret.", "docs2", "unmounted"])


def test_an_empty_or_absent_folder_prunes_nothing(db, sync, docs):
    sync({"a.md": "One."}, extract=False)
    assert sync({"a.md": None}, prune=True) == {"refused": 1, "missing": 1}
    assert "as if it were not mounted" in sync.report.problems[0].reason
    docs.rmdir()
    assert (sync(prune=True), live(db)) == ({"refused": 1}, ["One."])
    docs.mkdir()
    assert sync({".keep": ""}, prune=True) == {"deleted": 1}


def test_a_moved_root_is_the_same_folder(db, repo, sync, docs, tmp_path):
    sync({"a.md": "One.", "b.md": "Two.", "c.md": "Three."}, extract=False)
    moved = docs.rename(tmp_path / "moved")
    (moved / "c.md").unlink()
    assert repo.ingest(moved, root=moved, extract=False).missing == [str(moved / "c.md")]
    repo.ingest(moved, root=moved, extract=False, prune=True)
    assert live(db) == ["One.", "Two."]


def test_what_has_only_a_uri_as_release_0_1_0_stored_it_is_pruned(db, repo, sync, docs):
    for id, name in [("a.md", "a.md"), ("t.csv#1", "t.csv")]:
        repo.add_document(id, id, source_id="files", uri=(docs / name).as_uri())
    assert sync({"t.csv": "id,text\n2,Two."}, prune=True, extract=False) == {"created": 1, "deleted": 2}


def test_what_was_retracted_takes_no_new_name_and_holds_up_no_other_row(db, repo, sync):
    sync({"a.md": "Forged.", "t.csv": "id,text\n1,Wrong.\n2,Two."}, extract=False)
    for id in ("a.md", "t.csv#1"):
        repo.retract(document=id, reason="untrue")
    counts = sync({"a.md": None, "b.md": "Forged.", "t.csv": "id,text\n1,Wrong."}, prune=True, extract=False)
    assert counts == {"refused": 2, "deleted": 1}
    assert "the retracted document 'a.md'" in sync.report.problems[0].reason
    assert db.sql("select document_id from ledger.documents where not (is_retracted or is_deleted)") == []


def test_a_row_stays_if_its_edit_is_refused(db, sync):
    sync({"t.csv": "text,policy_scope\nOne.,"}, extract=False)
    assert sync({"t.csv": "text,policy_scope\nEdited.,unheld"}, extract=False) == {"refused": 1}
    assert live(db) == ["One."]
