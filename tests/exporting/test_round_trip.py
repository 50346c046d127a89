"""A ledger that is loaded from an export goes on as the first would."""

import json

import pytest

from tests.support.common import work
from tests.support.scripted_model import NOTHING, approve
from tests.support.talk import listener, user

pytestmark = pytest.mark.core

STORED = {
    "publications": "document_id, published_at, is_stated, utc_offset",
    "documents": "document_id, source_id, scopes, renamed_from",
    "revisions": "document_id, revision",
    "document_details": "document_id, revision, title, uri, metadata, read_from",
    "claims": "claim_id, valid_from, valid_to, observed_at, qualifiers, coined_cardinality, coined_by",
}
# Details that were corrected are not exported.
TABLES = {
    "document_details": "(select distinct on (tenant_id, document_id, revision) * from ledger_data.document_details"
    " order by tenant_id, document_id, revision, record_no desc)"
}


def test_offsets_files_coined_rules_and_deletions_are_kept(model, db, repo, superuser, tmp_path):
    model.script.update(extract=listener, glean=NOTHING, check=approve)
    (folder := tmp_path / "chats").mkdir()
    messages = [
        user("I live in Berlin.", timestamp="2024-03-31T23:30:00-07:00"),
        user("I moved to Lisbon today.", timestamp="2024-05-01T00:30:00+05:45"),
        user("I work at Acme.", timestamp="2024-05-02T09:00:00Z"),
    ]
    for name, held in (("a.json", messages), ("b.json", messages[:2])):
        (folder / "a.json").unlink(missing_ok=True)
        (folder / name).write_text(json.dumps(held))
        repo.ingest(folder, prune=True)
        work(db)
    repo.export(tmp_path / "out")
    copy = db.repository("copy", ["default"])
    for _ in range(2):
        assert not copy.load(tmp_path / "out", as_reviewer=True).problems
    work(db)

    def rows(table, tenant):
        query = f"select ({STORED[table]})::text from {TABLES.get(table, f'ledger_data.{table}')} t"
        query += " where tenant_id = %s order by 1"
        return superuser.execute(query, [tenant]).fetchall()

    assert any("20700" in row for (row,) in rows("publications", "copy"))
    for table in STORED:
        assert rows(table, "copy") == rows(table, "default"), table
    assert [fact.value for fact in copy.facts()] == ["Lisbon"]
    assert copy.ingest(folder, prune=True).counts == {"present": 2}
