"""Converted files, from `ingest` to a search by keyword."""

from tests.support.common import work
from tests.support.documents import docx, drawn_pdf


def test_words_are_found_in_each_format(db, repo, tmp_path):
    (tmp_path / "a.pdf").write_bytes(drawn_pdf("(Nordic makes tur-) Tj T* (bines.) Tj"))
    (tmp_path / "b.docx").write_bytes(docx("<w:p><w:r><w:t>Acme leases vans.</w:t></w:r></w:p>"))
    (tmp_path / "c.rst").write_text("Ferries\n=======\n\n.. note:: They sail :term:`daily`.\n")
    (tmp_path / "d.html").write_text("<p>It employs 75<sup><a href='#n'>2</a></sup> people.")
    repo.ingest(tmp_path, root=tmp_path, extract=False)
    work(db)
    holders = {"turbine": ["a.pdf"], "van": ["b.docx"], "daily": ["c.rst"], "75": ["d.html"], "752": []}
    for query, names in holders.items():
        passages = repo.search(query, without=["vectors", "mentions"]).passages
        assert [each.document_id for each in passages if each.score] == names
