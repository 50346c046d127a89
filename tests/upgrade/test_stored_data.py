"""A ledger that a release made opens, whole. Its dump and what the release said about it are kept beside this file."""

import json
import lzma

import pytest

from ledger import ALL_SCOPES, Ledger, SchemaMismatch
from ledger.testing import WordEmbedder
from tests.support.common import work
from tests.support.processes import command, program, run_sql
from tests.upgrade import checks, story
from tests.upgrade.releases import FILES, HERE
from tools.revision import sources


@pytest.fixture(scope="module")
def upgraded_template(cluster, version, tmp_path_factory):
    name, dump = cluster.create("template0"), tmp_path_factory.mktemp("dump") / "ledger.dump"
    dump.write_bytes(lzma.decompress((HERE / version / "ledger.dump.xz").read_bytes()))
    admin = cluster.url(name, "postgres")
    program(cluster.server, "pg_restore", "--single-transaction", f"--dbname={admin}", dump)
    with pytest.raises(SchemaMismatch, match="Run `ledger migrate`"):
        Ledger.connect(admin, WordEmbedder())
    assert "Migrated to" in command(admin, "migrate")
    yield name
    cluster.drop(name)


@pytest.fixture
def database(cluster, upgraded_template):
    name = cluster.create(upgraded_template)
    yield name
    cluster.drop(name)


@pytest.fixture
def said(version):
    return HERE / version


def test_the_story_has_every_kind_of_record(superuser):
    [(tables,)] = superuser.execute("select ledger_data.record_tables()::text[]")
    assert len(tables) >= 19
    empty = [name for name in tables if not superuser.execute(f"select from {name}").rowcount]
    assert empty == ["ledger_data.preferences"]  # No release has had these yet.


def test_it_verifies_and_gives_the_same_facts_feed_and_proof(db, said):
    checks.assert_it_says_the_same(db, said)


def test_its_waiting_jobs_are_done_and_its_files_add_nothing(model, cluster, database, said):
    embedder = WordEmbedder()
    with Ledger.connect(cluster.url(database), embedder) as db:
        checks.assert_the_work_goes_on(db, said, model)
        assert [text for text in embedder.seen if "Bergen" in text or "buoys" in text] == []

        repos = [db.repository(tenant, ALL_SCOPES) for tenant in story.TENANTS]
        # The extractor's prompt has changed, so its new version reads the notes once more, and finds the same.
        of_notes = db.repository(story.NOTES_TENANT, ALL_SCOPES)
        before = {each.fact_id: each.score for each in of_notes.facts()}
        of_notes.ingest(FILES / "notes", root=FILES, published_at="2024-05-01", policy_scope=["default"])
        work(db)
        assert {each.fact_id: each.score for each in of_notes.facts()} == before

        sizes, calls = [each.checkpoint().size for each in repos], len(model.requests)
        folder, table, notes = story.load_files(db, FILES)
        work(db)
        assert (folder.created, folder.refused, table.refused, notes.counts["refused"]) == (0, 0, 0, 0)
        added = [item for repo, size in zip(repos, sizes, strict=True) for item in repo.feed(size)]
        # The files are in another place now, and their documents say so.
        assert {(each.kind, each.record["uri"].startswith(FILES.as_uri())) for each in added} == {
            ("document_details", True)
        }
        assert len(model.requests) == calls


@pytest.mark.long
def test_only_its_events_statements_are_embedded(model, cluster, database, superuser, said):
    def texts(query):
        return {text for (text,) in superuser.execute(query)}

    names = texts("select name from ledger_data.entity_names join ledger_data.name_vectors using (tenant_id, name_no)")
    passages = texts(
        "select text from ledger_data.passage_vectors v, ledger_data.passage_texts(v.tenant_id, array[v.chunk_no])"
    )
    embedder = WordEmbedder()
    with Ledger.connect(cluster.url(database), embedder) as db:
        checks.assert_the_work_goes_on(db, said, model)
    assert names
    assert passages
    assert (names | passages) & set(embedder.seen) == set()
    statements = texts(
        "select claim_no from ledger_data.claims c, ledger_data.event_statements(c.tenant_id, array[c.record_no])"
    )
    assert statements
    assert texts("select claim_no from ledger_data.event_vectors") == statements
    assert texts("select item_no from ledger_data.search_items where kind = 'claim'") == statements


def test_its_export_loads_to_the_same_facts(db, said):
    def values(facts):
        return [[each[name] for name in ("subject_id", "predicate", "object_id", "value", "score")] for each in facts]

    copy = db.repository("copy", ALL_SCOPES)
    assert copy.load(said / "export", as_reviewer=True).problems == []
    work(db, tenant="copy")
    earlier = json.loads((said / "answers.json").read_text())["answers"]
    for valid_at in story.WORLD_TIMES:
        # One claim was still waiting for the workers when the release exported it.
        facts = [vars(each) for each in copy.facts(valid_at=valid_at) if each.object_id != "route:skua"]
        assert values(facts) == values(earlier[f"{story.TENANT}: facts at {valid_at}"])


def test_a_new_column_in_an_old_hash_would_be_noticed(cluster, database, db, said):
    [records] = [each.read_text() for each in sources.files() if each.name == "records.sql"]
    always = records.replace("to_json(c.stance)", "coalesce(to_json(c.stance), 'null')")
    run_sql(cluster.url(database, "postgres"), always)
    assert checks.faults(db, said)[0].endswith("it was changed after it was logged")


def test_a_new_column_is_hashed_once_it_is_set(db, superuser, said):
    superuser.execute("alter table ledger_data.claims disable trigger append_only")
    superuser.execute("update ledger_data.claims set stance = 'denied' where claim_id = 'doubted'")
    [fault, _] = checks.faults(db, said)
    assert fault.startswith("claim 'doubted'")


@pytest.mark.long
def test_its_documents_move_whole(db):
    repo = db.repository(story.TENANT, ALL_SCOPES)

    def read():
        facts = repo.facts(valid_at=story.WORLD_TIMES[-1])
        claims = db.sql("select claim_id, state from ledger.claims order by 1", tenant=story.TENANT)
        return claims, [(each.fact_id, each.score, each.claim_ids) for each in facts]

    before, checkpoint = read(), repo.checkpoint()
    documents = db.sql("select document_id, policy_scope from ledger.documents", tenant=story.TENANT)
    for there_and_back in (["moved"], []):
        for each in documents:
            repo.move(document=each["document_id"], policy_scope=each["policy_scope"] + there_and_back, reason="a test")
        assert read() == before
    size = repo.checkpoint().size
    assert repo.load(FILES / "folder").problems == []
    assert (repo.checkpoint().size, repo.verify(checkpoint).ok) == (size, True)
