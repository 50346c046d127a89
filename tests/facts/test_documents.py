"""Getting and listing documents."""

import pytest

from ledger import ALL_SCOPES, InvalidInput, NotFound
from ledger.facts import documents
from tests.support.common import utc, work


def pages(repo, **asked):
    page = repo.documents(**asked)
    yield page.items
    while page.next:
        page = repo.documents(after=page.next, **asked)
        yield page.items


def ids(repo, **asked):
    return [[each.document_id for each in items] for items in pages(repo, **asked)]


@pytest.mark.core
def test_a_document_comes_back_as_it_was_written(cli, db, repo):
    details = {"source_id": "wiki", "title": "Hours", "uri": "urn:hours", "metadata": {"floor": 2}}
    first = repo.add_document("hours", "Six.\r\n\U0001f4da", published_at="2020", **details)
    second = repo.add_document("hours", "Seven.", published_at="2021", **details)
    for _ in ("before the workers", "after"):
        found = repo.document("hours")
        assert vars(found).items() >= {**details, "text": "Seven.", "revision": second}.items()
        assert (found.published_at, found.policy_scope) == (utc(2021, 1, 1), ["default"])
        work(db)
    older = repo.document("hours", revision=first)
    assert (older.text, older.published_at) == ("Six.\r\n\U0001f4da", utc(2020, 1, 1))
    assert repo.document("hours", text=False).text is None
    with pytest.raises(NotFound, match="no revision"):
        repo.document("hours", revision="sha256:0")
    assert cli("document", "hours", "--revision", first, "--json").rows[0]["text"] == older.text
    assert "title: Hours\n" in cli("document", "hours").stdout
    assert "Seven." in cli("documents", "--text").stdout
    assert "Seven." not in cli("documents").stdout


@pytest.mark.core
def test_pages_hold_each_document_once_and_end_early_when_texts_are_long(cli, db, repo, monkeypatch):
    for name in "dbe":
        repo.add_document(name, name * 10, source_id="wiki")
    work(db)
    for name in "ac":
        repo.add_document(name, name * 30, source_id="mail")
    assert ids(repo, limit=2) == [["a", "b"], ["c", "d"], ["e"]]
    assert ids(repo, source="mail", limit=2) == [["a", "c"]]
    assert {each.text for each in repo.documents().items} == {None}
    monkeypatch.setattr(documents, "CHARACTERS_OF_A_PAGE", 25)
    texts = [[each.text for each in items] for items in pages(repo, text=True)]
    assert texts == [["a" * 30], ["b" * 10], ["c" * 30], ["d" * 10, "e" * 10]]
    assert f"--after {repo.documents(limit=2).next}" in cli("documents", "--limit", 2).stderr
    for bad in ({"after": "?"}, {"limit": 0}, {"text": "maybe"}):
        with pytest.raises(InvalidInput):
            repo.documents(**bad)


def test_what_is_hidden_or_withdrawn_is_not_there(db, repo):
    for name in ("kept", "retracted", "erased"):
        repo.add_document(name, "Words.", source_id="wiki")
    db.repository("default", ALL_SCOPES).add_document("hidden", "Words.", source_id="wiki", policy_scope=["deals"])
    db.repository("other", ["default"]).add_document("foreign", "Words.", source_id="wiki")
    work(db)
    repo.retract(document="retracted", reason="wrong")
    repo.erase(document="erased")
    assert ids(repo, text=True) == [["kept"]]
    for name in ("erased", "hidden", "foreign", "unknown"):
        with pytest.raises(NotFound, match=f"has no document {name} that you may see"):
            repo.document(name)
    with pytest.raises(NotFound, match="is retracted"):
        repo.document("retracted")


def test_a_deleted_file_is_not_listed_and_its_old_text_can_still_be_cited(repo, tmp_path):
    for name in ("kept", "gone"):
        (tmp_path / f"{name}.txt").write_text(f"This one is {name}.")
    repo.ingest(tmp_path, extract=False)
    gone, kept = repo.documents().items
    (tmp_path / "gone.txt").unlink()
    repo.ingest(tmp_path, extract=False, prune=True)
    assert ids(repo) == [[kept.document_id]]
    assert (repo.document(gone.document_id).is_deleted, repo.document(gone.document_id).text) == (True, "")
    assert repo.document(gone.document_id, revision=gone.revision).text == "This one is gone."
