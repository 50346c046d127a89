"""Load folders, good and bad."""

import json
import shutil
import signal

import pytest

from ledger import ALL_SCOPES, InvalidInput, limits
from tests.support.common import ACME, ROOT, states, values, work, write_folder
from tests.support.processes import PATIENCE, eventually, ledger_process

EXAMPLE = ROOT / "examples" / "tidewater"
DOCUMENT = {"document_id": "doc", "source_id": "registry", "text": "Acme makes anvils."}
CLAIM = {
    "subject_id": ACME,
    "predicate": "MAKES",
    "value": "anvils",
    "source_document_id": "doc",
    "quote": "makes anvils",
    "extractor_version": "1",
}


def test_loading_again_adds_nothing(db):
    repo = db.repository("default", ALL_SCOPES)
    first = repo.load(EXAMPLE)
    work(db)
    checkpoint = repo.checkpoint()
    second = repo.load(EXAMPLE)
    assert (first.created, first.refused, second.created, second.refused) == (30, 0, 0, 0)
    assert (work(db).records, repo.checkpoint()) == ({}, checkpoint)


@pytest.mark.parametrize("batch_rows", [1, 100])
@pytest.mark.parametrize("texts", ["AB", "ABA", "ABCB"])
def test_undated_revisions_of_one_document_load_again_as_nothing(db, repo, tmp_path, monkeypatch, texts, batch_rows):
    monkeypatch.setattr(limits, "BATCH_ROWS", batch_rows)
    folder = write_folder(tmp_path, documents=[{**DOCUMENT, "text": text} for text in texts])
    assert repo.load(folder).counts["documents.jsonl"] == {"created": len(texts)}
    checkpoint = repo.checkpoint()
    assert repo.load(folder).counts["documents.jsonl"] == {"present": len(texts)}
    assert repo.checkpoint() == checkpoint
    current = "select text from ledger.documents d join ledger.revisions r on r.revision = d.current_revision"
    assert db.sql(current) == [{"text": texts[-1]}]


def test_each_bad_row_is_reported_and_the_good_ones_kept(cli, db, tmp_path):
    folder = write_folder(
        tmp_path,
        sources=[{"source_id": "registry", "weight": 0.9}, {"source_id": "registry", "weight": 0.1}],
        documents=[DOCUMENT, {**DOCUMENT, "document_id": "nul", "text": "a\0"}, {"document_id": "bare"}],
        claims=[
            "{not json",
            "",
            {**CLAIM, "value": "\ud83d"},
            "[1, 2]",
            json.dumps(CLAIM)[:-1] + ', "value": "rockets"}',
            json.dumps({**CLAIM, "confidence": float("nan")}),
            CLAIM,
            {**CLAIM, "source_document_id": "nul"},
        ],
    )
    with (folder / "claims.jsonl").open("ab") as file:
        file.write(json.dumps({**CLAIM, "value": "café"}, ensure_ascii=False).encode("cp1252"))
    for created in (1, 0):
        result = cli("load", folder, "--json", code=1)
        problems = [line.removeprefix(f"{folder}/") for line in result.stderr.splitlines()[:-1]]
        expected = [
            "sources.jsonl:2: source_id: line 1 gives it differently",
            "documents.jsonl:2: text: it holds a NUL",
            "documents.jsonl:3: source_id: it is required",
            "claims.jsonl:1: it is not JSON",
            "claims.jsonl:3: value: it holds half of a surrogate pair",
            "claims.jsonl:4: expected an object",
            "claims.jsonl:5: value: it is given twice",
            "claims.jsonl:6: confidence: it must be a finite number",
            "claims.jsonl:8: source_document_id: there is no document 'nul'",
            "claims.jsonl:9: it is not UTF-8",
        ]
        assert [line[: len(start)] for line, start in zip(problems, expected, strict=True)] == expected
        assert result.rows[-1] == {"file": "claims.jsonl", "created": created, "present": 1 - created, "refused": 7}
    work(db)
    assert db.sql("select value, score from ledger.facts") == [{"value": "anvils", "score": 0.9}]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\n \n" + text.replace("\n", "  \n\n"),
        str.rstrip,
    ],
)
def test_files_as_people_save_them_load_the_same(db, tmp_path, save):
    for file in EXAMPLE.iterdir():
        (tmp_path / file.name.capitalize()).write_bytes(save(file.read_text()).encode())
    repo = db.repository("default", ALL_SCOPES)
    assert repo.load(tmp_path).problems == []
    assert repo.load(EXAMPLE).created == 0


def test_a_line_separator_inside_text_does_not_split_a_line(db, repo, tmp_path):
    text = "one\u2028two\x85three"
    write_folder(tmp_path, documents=[json.dumps({**DOCUMENT, "text": text}, ensure_ascii=False)])
    repo.load(tmp_path / "documents.jsonl")
    assert db.sql("select text from ledger.revisions") == [{"text": text}]


def test_with_a_bad_vocabulary_no_claim_is_judged(cli, db, tmp_path):
    folder = shutil.copytree(EXAMPLE, tmp_path / "folder")
    (folder / "vocabulary.json").write_text('{\n  "version": "1",\n  "predicates": {,}\n}')
    assert "vocabulary.json:3: it is not JSON" in cli("load", folder, code=1).stderr
    assert states(db) == {}


def test_a_file_that_is_not_read_is_named(db, repo, tmp_path):
    with pytest.raises(InvalidInput, match="nothing to load"):
        repo.load(tmp_path)
    with pytest.raises(InvalidInput, match="No such file"):
        repo.load(tmp_path / "missing")
    report = repo.load(write_folder(tmp_path, documents=[DOCUMENT], claim=[CLAIM]))
    assert report.notes[0].startswith("claim.jsonl was not read")


def test_the_command_lines_scope_goes_to_documents_that_name_none(cli, db, tmp_path):
    cli("load", write_folder(tmp_path, documents=[DOCUMENT], claims=[CLAIM]), "--tenant", "t", "--scope", "legal")
    work(db)
    assert [values(db.repository("t", [scope]).facts()) for scope in ("legal", "default")] == [["anvils"], []]


def test_loading_again_undoes_no_weight_and_no_retraction(db, repo, tmp_path):
    sources = [{"source_id": "registry", "weight": 0.9}]
    folder = write_folder(tmp_path, sources=sources, documents=[DOCUMENT], claims=[CLAIM])
    repo.load(folder)
    repo.set_weight("registry", 0.6)
    [claim_id] = states(db)
    repo.retract(claim=claim_id, reason="false")
    report = repo.load(write_folder(folder, documents=[{**DOCUMENT, "text": "Today Acme makes anvils."}]))
    assert (report.created, report.refused) == (1, 0)
    assert report.notes == ["sources.jsonl: registry keeps the weight 0.6, which was set later"]
    assert states(db) == {claim_id: "retracted"}
    repo.load(write_folder(folder, sources=[{"source_id": "registry", "weight": 0.7}]))
    assert db.sql("select weight from ledger.sources") == [{"weight": 0.7}]


def test_an_indented_array_gets_one_message(repo, tmp_path):
    (tmp_path / "claims.jsonl").write_text(json.dumps([CLAIM, CLAIM], indent=2))
    [problem] = repo.load(tmp_path).problems
    assert "indented JSON, not JSON Lines" in problem.reason


def test_of_two_claims_with_one_id_the_first_wins_across_batches(repo, tmp_path, monkeypatch):
    monkeypatch.setattr("ledger.limits.BATCH_ROWS", 150)
    repo.add_document("doc", "text", source_id="registry")
    base = {"subject_id": "a", "predicate": "P", "source_document_id": "doc", "quote": "text", "extractor_version": "1"}
    # The second batch is far shorter, and would overtake the first.
    claims = [*({**base, "value": n} for n in range(149)), *({**base, "claim_id": "one", "value": n} for n in "ab")]
    report = repo.load(write_folder(tmp_path / "folder", claims=claims))
    assert [(each.line, each.field) for each in report.problems] == [(151, "claim_id")]


def test_ctrl_c_stops_a_load_that_waits_for_a_lock(db, repo, superuser, tmp_path):
    repo.add_document("doc", "text", source_id="registry")
    base = {"subject_id": "a", "predicate": "P", "source_document_id": "doc", "quote": "text", "extractor_version": "1"}
    folder = write_folder(tmp_path / "folder", claims=[{**base, "value": n} for n in range(2000)])
    with superuser.transaction(), ledger_process(db.url, "load", folder) as process:
        superuser.execute("select from ledger_data.revisions for update")
        eventually(lambda: superuser.execute("select count(*) = 2 from pg_locks where not granted").fetchone()[0])
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) != 0
    assert repo.claims_page().items == []
