"""Erasing all of a scope or a source."""

import asyncio

import pytest

from ledger import ALL_SCOPES, AsyncLedger, InvalidInput, NotFound
from ledger.flows import File
from ledger.progress import Progress
from ledger.writing import erasing
from tests.support.common import ACME, MARKER, WordEmbedder, dump, graph_contents, say, values, work
from tests.support.filling import fill, script_for_fill
from tests.support.stored import check_views

pytestmark = pytest.mark.core


class Heard(Progress):
    def __init__(self):
        self.messages = []

    def update(self, message):
        self.messages.append(message)


def document_ids(db):
    return [row["document_id"] for row in db.sql("select document_id from ledger.documents order by 1")]


@pytest.mark.needs_age
def test_nothing_of_a_scope_is_left_but_audit_records(model, db, superuser, monkeypatch):
    script_for_fill(model)
    monkeypatch.setattr(erasing, "DOCUMENTS_AT_ONCE", 5)
    repo = db.repository("default", ALL_SCOPES)
    say(repo, ACME, "OWNS", "mill", document="open", scopes=["default"])
    fill(db, "default", "ann", "quokka")
    work(db)
    checkpoint, progress = repo.checkpoint(), Heard()

    assert repo.erase(scope="ann", progress=progress) > 0
    assert progress.messages == ["5 of 13 documents erased", "10 of 13 documents erased"]
    tables = superuser.execute("select tablename from pg_tables where schemaname = 'ledger_data'").fetchall()
    holding = "select count(*) from ledger_data.{} t where t::text ilike '%quokka%'"
    # The word was also the actor's name, which the tenant's vocabulary has.
    assert {name for (name,) in tables if superuser.execute(holding.format(name)).fetchone()[0]} <= {
        *("withdrawals", "vocabularies", "predicates")
    }
    assert (document_ids(db), values(repo.facts())) == (["open"], ["mill"])
    assert repo.verify(checkpoint).ok
    if not repo._session.database.is_distributed:  # The comparison runs only on one server.
        check_views(superuser, "default", ["ann", "default"])
    work(db)
    kept = graph_contents(db)
    db.rebuild()
    work(db)
    assert graph_contents(db) == kept


def test_a_scopes_claims_names_and_merges_go_though_they_cite_no_document_of_it(db, repo, cluster, database, tmp_path):
    say(repo, ACME, "OWNS", "mill", document="open")
    ann = db.repository("default", ["ann", "default"])
    note = {"source_document_id": "open", "quote": "mill", "extractor_version": "notes", "policy_scope": ["ann"]}
    [noted] = ann.append([{"subject_id": f"{MARKER}-id", "predicate": "LIKES", "value": MARKER, **note}])
    ann.add_entities([{"entity_id": ACME, "name": MARKER, "description": MARKER, "policy_scope": ["ann"]}])
    ann.add_entities([{"entity_id": f"{MARKER}-friend", "name": MARKER, "policy_scope": ["ann"]}])
    ann.accept(noted.id, MARKER)
    ann.merge(f"{MARKER}-id", "mill", MARKER)
    work(db)

    ann.erase(scope="ann", reason="she left")
    assert MARKER not in dump(cluster, database)
    assert values(ann.facts()) == ["mill"]
    assert db.sql("select action, kind, target from ledger.withdrawals") == [
        {"action": "erase", "kind": "scope", "target": "ann"}
    ]
    assert db.sql("select * from ledger.withdrawals", scopes=["default"]) == []
    work(db)
    db.rebuild()
    work(db)
    assert ann.verify().ok
    ann.export(tmp_path / "out")
    assert db.repository("copy", ALL_SCOPES).load(tmp_path / "out", as_reviewer=True).problems == []


@pytest.mark.parametrize("target", [{"scope": "ann"}, {"source": "diary"}])
def test_what_is_hidden_stays_and_is_not_told_of(db, target):
    everyone, ann = db.repository("default", ALL_SCOPES), db.repository("default", ["ann"])
    with pytest.raises(NotFound) as nothing:
        ann.erase(**target)
    say(everyone, "ann", "EARNS", value=5, document="pay", source="diary", scopes=["ann", "hr"])
    with pytest.raises(NotFound) as hidden:
        ann.erase(**target)
    assert str(hidden.value) == str(nothing.value)

    say(ann, "ann", "LIKES", "tea", document="own", source="diary")
    ann.record_event("login", source_id="diary", time="2024", payload="x", participants=["ann"])
    say(everyone, "bo", "LIKES", "coffee", document="other", source="news", scopes=["bo"])
    ann.erase(**target)
    assert document_ids(db) == ["other", "pay"]
    everyone.erase(**target)
    assert document_ids(db) == ["other"]


def test_what_waits_in_a_flow_goes_too(model, db, cluster, database, tmp_path):
    (tmp_path / "note.txt").write_text("text")
    for scope in ("ann", "bo"):
        db.flows.start("standard-rag", scope, scopes=[scope]).send("document-load", [File.read(tmp_path / "note.txt")])
    db.repository("default", ALL_SCOPES).erase(scope="ann")
    db.work(only=["pdf-decoder"])
    assert db.sql("select policy_scope from ledger.documents") == [{"policy_scope": ["bo"]}]


def test_from_the_command_line_and_asyncio(db, repo, cli, cluster, database):
    for name in ("ann", "bo", "cy"):
        db.repository("default", [name]).add_document(name, "Hello.", source_id=f"{name}-chat")
    assert "--scope only says" in cli("erase", "--scope", "ann", "--yes", code=2).output
    assert "Erased scope ann" in cli("erase", "--whole-scope", "ann", "--yes").output
    assert "Erased source bo-chat" in cli("erase", "--source", "bo-chat", "--yes").output
    with pytest.raises(InvalidInput, match="exactly one"):
        repo.erase(scope="cy", source="cy-chat")
    assert document_ids(db) == ["cy"]

    async def erase():
        async with await AsyncLedger.connect(cluster.url(database), WordEmbedder()) as ledger:
            await ledger.repository("default", ["cy"]).erase(scope="cy")

    asyncio.run(erase())
    assert document_ids(db) == []
