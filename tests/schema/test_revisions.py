"""`make revision`, and migrations that do not hold writers up. Each test changes a copy of sql/."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psycopg
import pytest
import sqlalchemy

from ledger import ALL_SCOPES, Ledger
from ledger.schema import backlog, migrating, scripts
from ledger.testing import WordEmbedder
from tests.support.common import ACME, HQ, ROOT, graph_contents, say, values, work
from tests.support.processes import command, eventually, program, run_sql
from tests.support.revisions import CURRENT, NEXT
from tools.revision import released, sources, writing
from tools.revision.drafting import CannotDraft

INDEX = "create index if not exists claims_by_confidence on ledger_data.claims (tenant_id, confidence);\n"
IS_VALID = "select indisvalid from pg_index where indexrelid = to_regclass('ledger_data.claims_by_confidence')"


@pytest.fixture
def admin(cluster, database):
    return cluster.url(database, "postgres")


@pytest.fixture
def revise(cluster, empty, tmp_path, monkeypatch):
    """Edits the first file of each name in sql/, and writes the revision NEXT. Returns its SQL."""
    monkeypatch.setattr(scripts, "FOLDER", str(shutil.copytree(scripts.FOLDER, tmp_path / "migrations")))
    folder = shutil.copytree(sources.FOLDER, tmp_path / "sql")

    def run(*edits):
        for name, old, new in edits:
            file = min(folder.rglob(name))
            assert old in file.read_text()
            file.write_text(file.read_text().replace(old, new, 1))
        module = writing.write_revision(cluster.url(empty, "postgres"), CURRENT, folder)
        monkeypatch.setattr(migrating, "REVISION", NEXT)
        return module.with_suffix(".sql").read_text()

    return run


@pytest.fixture
def index_on_a_large_table(revise, monkeypatch):
    revise(("claims.sql", "call ledger_data.guard_records", INDEX + "call ledger_data.guard_records"))
    monkeypatch.setattr(backlog, "SMALL_TABLE_BYTES", 0)


def test_no_released_revision_has_changed():
    versions = ROOT / "migrations" / "versions"
    assert {each: released.digest(versions, each) for each in released.DIGESTS} == released.DIGESTS


def test_every_file_is_whole_and_can_be_run_again(superuser):
    objects = "select * from ledger_data.schema_objects() order by 1, 2"
    before = superuser.execute(objects).fetchall()
    for file in reversed(sources.files()):
        with superuser.transaction():
            superuser.execute(f"set local role ledger_owner; {scripts.SEARCH_PATH}")
            superuser.execute(file.read_text())
    assert superuser.execute(objects).fetchall() == before


def test_every_function_with_the_owners_rights_fixes_its_search_path_and_is_not_public(superuser):
    definers = superuser.execute("""
        select proname, 'search_path=pg_catalog, pg_temp' = any(proconfig)
            and not has_function_privilege('public', oid, 'execute')
        from pg_proc where pronamespace in ('ledger'::regnamespace, 'ledger_data'::regnamespace) and prosecdef
    """).fetchall()
    assert len(definers) > 100
    assert [name for name, is_safe in definers if not is_safe] == []


@pytest.mark.long
def test_types_functions_and_tables_change_under_a_users_view(revise, db, repo, admin):
    say(repo, ACME, HQ, "oslo")
    work(db)
    checkpoint = repo.checkpoint()
    run_sql(admin, "create view public.mine as select object_id, score from ledger.facts")
    text = revise(
        ("source_weight.sql", "0.8", "0.6"),
        # The views rest on functions of this type, so all of those are dropped and made again.
        ("weighed_claim.sql", "status text", "status varchar"),
        ("weights.sql", "-- true if `weigh` set it, and else null", "\n    , note text check (note <> '')"),
        ("retry_jobs.sql", "{ledger_worker}", "{ledger_service, ledger_worker}"),
        ("feed.sql", "The records after", "All records after"),
    )
    assert "drop type" in text
    assert "cascade;" not in text
    assert "function ledger_data.seal(" not in text
    assert migrating.migrate(admin)
    run_sql(admin, "call ledger_data.enqueue_refill('rules')")  # as any revision of the rules does

    assert run_sql(admin, "set ledger.tenant = 'default'; set ledger.scopes = '*'", "table mine") == [("oslo", 0.6)]
    with Ledger.connect(db.url, WordEmbedder()) as upgraded:
        assert upgraded.repository("default", ALL_SCOPES).verify(checkpoint).ok
    assert "are as the migrations left them" in command(admin, "doctor")


@pytest.mark.long
@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (("claims.sql", "    offered_quote text,", "    offered_quote varchar,"), "cannot be remade"),
        (
            ("weights.sql", "-- true if `weigh` set it, and else null", "\n    , note text default ''"),
            "must be null in old rows",
        ),
        (("locks.sql", "name text not null,", "name text not null, at float8 default random(),"), "would rewrite"),
        (("weights.sql", "create index", "create unique index"), "writers would wait"),
        (("weights.sql", "(tenant_id, source_id,", "(tenant_id, weight,"), "a new name"),
        (("5_views/weights.sql", "select ", "select 1 as first, "), "only gain columns"),
    ],
)
def test_a_change_that_would_lose_data_or_stall_writers_is_refused(revise, edit, words):
    with pytest.raises(CannotDraft, match=words):
        revise(edit)


@pytest.mark.long
def test_derived_tables_are_made_anew_and_refilled_by_the_workers(revise, db, repo, admin):
    def contents(db):
        repo = db.repository("default", ["default"])
        return repo.search("headquartered oslo", valid_at="2100"), repo.find_entities("Acme Ltd"), graph_contents(db)

    say(repo, ACME, HQ, "oslo")
    repo.add_entities([{"entity_id": ACME, "name": "Acme"}])
    work(db)
    before = contents(db)
    tables = ("search_totals", "undescribed", "vertices", "event_vectors")
    revise(*((f"{name}.sql", "tenant_id text not null", "tenant_id text not null default ''") for name in tables))
    migrating.migrate(admin)
    assert run_sql(admin, "select queue, count(*) from ledger_data.jobs group by 1") == [("remake", 4)]
    assert run_sql(admin, "table ledger_data.search_postings") == []

    with Ledger.connect(db.url, WordEmbedder()) as upgraded:
        assert values(upgraded.repository("default", ["default"]).facts()) == ["oslo"]
        work(upgraded)
        assert contents(upgraded) == before


def test_a_migration_says_what_it_is_finishing(admin, caplog):
    run_sql(
        admin,
        "insert into ledger.schema_backlog (kind, name, statements) values ('indexes', 'of the graphs', '{select 1}')",
    )
    with caplog.at_level("INFO"):
        migrating.migrate(admin)
    assert "Finishing the indexes of the graphs." in caplog.text


@pytest.mark.long
def test_an_index_is_built_while_others_write(index_on_a_large_table, cluster, database, admin):
    building = "select 1 from pg_stat_progress_create_index where datname = current_database() and phase ~ 'waiting'"
    with ThreadPoolExecutor() as threads, psycopg.connect(admin) as report:
        # The build waits for this snapshot, as it would be busy for minutes on a large table.
        report.execute("set transaction isolation level repeatable read; select 1")
        migration = threads.submit(migrating.migrate, admin)
        eventually(lambda: run_sql(admin, building))
        with Ledger.connect(cluster.url(database), WordEmbedder()) as upgraded:
            say(upgraded.repository("default", ["default"]), ACME, "OWNS", "mill")
        assert not migrating.migrate(admin)
        assert not migration.done()
        report.commit()
        assert migration.result()
    assert run_sql(admin, IS_VALID) == [(True,)]
    assert "still to finish" not in command(admin, "doctor")


@pytest.mark.long
@pytest.mark.parametrize("by_script", [False, True])
def test_a_build_that_was_left_or_interrupted_is_finished_later(
    index_on_a_large_table, cluster, admin, tmp_path, by_script
):
    engine = sqlalchemy.create_engine("postgresql+psycopg://", creator=lambda: psycopg.connect(admin))
    with engine.begin() as connection:
        migrating.migrate(connection)
    engine.dispose()
    run_sql(admin, INDEX, "update pg_index set indisvalid = false where indexrelid::regclass::text ~ 'by_confidence'")
    assert "still to finish the index ledger_data.claims_by_confidence" in command(admin, "doctor")

    if by_script:
        Path(tmp_path, "script.sql").write_text(command(admin, "migrate", "--sql"))
        program(cluster.server, "psql", "-X", "--set=ON_ERROR_STOP=1", f"--file={tmp_path / 'script.sql'}", admin)
    else:
        command(admin, "migrate")
    assert run_sql(admin, IS_VALID) == [(True,)]
    assert "still to finish" not in command(admin, "doctor")
