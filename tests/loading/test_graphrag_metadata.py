"""What GraphRAG keeps of the row that a document came from."""

import json

import pytest

from ledger import limits
from tests.support.files import save_parquet

TEXT = "Ann met Bo."
ROW = {"text": TEXT, "author": "Cy", "post": {"body": TEXT, "year": 2020}}


def load(repo, folder, **columns):
    save_parquet(folder / "documents.parquet", [{"id": "d", "text": TEXT, **columns}])
    save_parquet(folder / "text_units.parquet", [{"id": "u", "text": TEXT, "document_id": "d"}])
    report = repo.load(folder)
    assert report.refused == 0
    return report


@pytest.mark.parametrize(
    ("columns", "kept"),
    [
        ({"raw_data": ROW}, {"author": "Cy", "post": {"year": 2020}}),
        ({"raw_data": json.dumps(ROW)}, {"author": "Cy", "post": {"year": 2020}}),
        ({"metadata": {"author": "Cy"}}, {"author": "Cy"}),
        ({"raw_data": None}, None),
    ],
)
def test_the_row_becomes_metadata_without_a_second_copy_of_the_text(db, repo, tmp_path, columns, kept):
    load(repo, tmp_path, **columns)
    assert db.sql("select metadata from ledger.documents") == [{"metadata": kept}]


def test_a_row_that_is_too_large_does_not_lose_its_document(repo, tmp_path):
    report = load(repo, tmp_path, raw_data={"html": "x" * limits.JSON_LENGTH})
    assert any("without their metadata, since it is longer" in note for note in report.notes)
