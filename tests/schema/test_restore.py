"""Case 22: backups with pg_dump and pg_restore. And databases that get AGE late, or never."""

import json
from contextlib import closing

import psycopg
import pytest

from ledger import ALL_SCOPES, Ledger, SchemaMismatch
from ledger.db.database import Database
from ledger.records.caller import Caller
from ledger.schema import analysts
from tests.support.common import ACME, HQ, WordEmbedder, graph_contents, one_at_a_time, say, values, work
from tests.support.processes import command, new_server, program, run_sql

TENANTS = ("default", "other")
MARKER = "zebracorn"
# Leaves out AGE and the graphs, so that it can be restored on a server that lacks AGE.
SCHEMAS = ["--schema=ledger", "--schema=ledger_data"]
PORTABLE = [*SCHEMAS, "--extension=vector"]


@pytest.fixture(autouse=True)
def _cheap_embedder(monkeypatch):
    monkeypatch.setattr("ledger.models.embedding.from_settings", lambda settings: WordEmbedder())


def write_history(db, tenant):
    """Returns a ledger time after each step, and a checkpoint from before the erasure."""
    repo, moments = db.repository(tenant, ALL_SCOPES), []
    one_at_a_time(repo, half_life_days=730)
    for step in (
        lambda: say(repo, ACME, HQ, "place:london", valid_from="2010", observed_at="2020-01-01", confidence=0.9 + 1e-9),
        lambda: say(repo, ACME, HQ, "place:東京", valid_from="2024", source="news"),
        lambda: say(repo, ACME, "BUYS", "org:borealis", scopes=["deals"], qualifiers={"price": 1.5, "note": "a\r\n\\"}),
        lambda: say(repo, ACME, "MOTTO", value=MARKER, document="secret"),
        lambda: repo.record_event("e1", source_id="ci", time="2024-05-01", payload={"ok": True}, participants=[ACME]),
        lambda: repo.set_weight("news", 0.7),
        lambda: say(repo, ACME, "SELLS", value="soup", document="menu"),
        lambda: repo.add_document("menu", "Sold out.", source_id="registry"),
        lambda: repo.retract(claim=say(repo, ACME, "OWNS", "org:gone"), reason="wrong"),
    ):
        step()
        work(db)
        moments.append(repo.settle())
    checkpoint = repo.checkpoint()
    repo.erase(document="secret")
    work(db)
    return [*moments, repo.settle()], checkpoint


def reads(db, tenant, moments):
    found = [db.repository(tenant, ALL_SCOPES).feed()]
    for scopes in (["default"], ["default", "deals"]):
        repo = db.repository(tenant, scopes)
        found.append(values(repo.facts()))
        found.append([(each.fact_id, each.relevance) for each in repo.search("headquartered").facts])
        for known_at in moments:
            found.append(repo.why(ACME, valid_at="2025-01-01", known_at=known_at))
            found += [repo.facts(valid_at=valid_at, known_at=known_at) for valid_at in ("2015", "2025")]
    return found


def graphs(db, tenant):
    return [graph_contents(db, tenant, each.scopes) for each in db.status(tenant).audiences]


class Original:
    """A ledger with a history, what it answered, and its dumps."""

    def __init__(self, cluster, name, folder):
        self.folder, self.moments = folder, {}
        url, admin = cluster.url(name), cluster.url(name, "postgres")
        with Ledger.connect(url, WordEmbedder()) as db:
            for tenant in TENANTS:
                self.moments[tenant], early = write_history(db, tenant)
                (folder / f"{tenant}-early.json").write_text(early.model_dump_json())
            self.reads = {tenant: reads(db, tenant, self.moments[tenant]) for tenant in TENANTS}
            self.graphs = {tenant: graphs(db, tenant) for tenant in TENANTS}
        for tenant in TENANTS:
            (folder / f"{tenant}-late.json").write_text(command(url, "checkpoint", "--tenant", tenant))
        with closing(Database(admin)) as database:
            analysts.add_analyst(database, "restored_analyst", Caller("other", ("default",)))
        cluster.run("create role restore_backups login in role ledger_owner")
        dump = [cluster.server, "pg_dump", "--format=custom"]
        program(*dump, f"--file={folder / 'whole'}", admin)
        program(*dump, f"--file={folder / 'portable'}", *PORTABLE, cluster.url(name, "restore_backups"))
        program(*dump, f"--file={folder / 'schemas'}", *SCHEMAS, cluster.url(name, "restore_backups"))

    def assert_ledger_is_in(self, db):
        for tenant in TENANTS:
            assert reads(db, tenant, self.moments[tenant]) == self.reads[tenant]
        for checkpoint in self.folder.glob("*.json"):
            assert "match the checkpoint" in command(db.url, "verify", "--checkpoint", checkpoint)

    def assert_graphs_are_in(self, db):
        assert "Healthy." in command(db.url, "status")
        assert "are as the migrations left them" in command(db.url, "doctor")
        for tenant in TENANTS:
            assert graphs(db, tenant) == self.graphs[tenant]
            assert db.cypher("match (:Entity)-[:RELATED]->(b:Entity) return b.id as id", tenant=tenant) == [
                {"id": "org:borealis"}
            ]


@pytest.fixture(scope="module")
def original(cluster, tmp_path_factory):
    name = cluster.create()
    made = Original(cluster, name, tmp_path_factory.mktemp("backups"))
    cluster.drop(name)
    return made


@pytest.fixture(scope="module")
def new_cluster(tmp_path_factory):
    with new_server(tmp_path_factory.mktemp("restored")) as server:
        roles = command(None, "roles")
        run_sql(server.url(), roles, "create role app login in role ledger_reviewer, ledger_worker")
        yield server


@pytest.fixture
def empty(new_cluster):
    """The superuser's address of an empty database in the new cluster."""
    run_sql(new_cluster.url(), "create database restored")
    yield new_cluster.url(database="restored")
    run_sql(new_cluster.url(), "drop database restored with (force)")


def restore(server, url, dump):
    program(server, "pg_restore", "--single-transaction", f"--dbname={url}", dump)


@pytest.mark.long_but_first
@pytest.mark.parametrize(
    ("dump", "repair"),
    [("whole", "work --until-idle"), ("whole", "rebuild --all-tenants"), ("portable", "work --until-idle")],
)
def test_a_restored_ledger_verifies_and_one_command_repairs_its_graphs(original, new_cluster, empty, dump, repair):
    restore(new_cluster, empty, original.folder / dump)
    assert "Already at" in command(empty, "migrate")

    with Ledger.connect(new_cluster.url("app", "restored")) as db:
        original.assert_ledger_is_in(db)
        status = command(db.url, "status", code=1)
        assert all(f"A graph of tenant {tenant} is broken" in status for tenant in TENANTS)
        assert "of tenant other: broken" in command(db.url, "doctor", code=1)
        with pytest.raises(SchemaMismatch, match="broken"):
            db.cypher("match (n) return n")

        command(db.url, *repair.split())

        original.assert_graphs_are_in(db)
        original.assert_ledger_is_in(db)
        repo = db.repository("default", ["default"])
        say(repo, ACME, HQ, "place:oslo", valid_from="2026")
        work(db)
        assert values(repo.facts(ACME, HQ)) == ["place:oslo"]
        assert repo.verify().ok


def test_a_restore_keeps_the_guards_and_the_analysts_bindings(original, new_cluster, empty):
    restore(new_cluster, empty, original.folder / "whole")
    run_sql(empty, "create role restored_analyst login in role ledger_analyst")

    with pytest.raises(psycopg.Error, match=r"(?i)append-only"):
        run_sql(empty, "update ledger_data.claims set confidence = 0")
    with psycopg.connect(new_cluster.url("restored_analyst", "restored"), autocommit=True) as analyst:
        seen = analyst.execute("select distinct tenant_id, scopes from ledger_data.claims").fetchall()
        assert seen == [("other", ["default"])]
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            analyst.execute("select ledger_data.queues()")


def test_a_dump_holds_no_erased_text(original, new_cluster):
    text = program(new_cluster, "pg_restore", "--file=-", original.folder / "whole")
    for word, is_there in (("borealis", True), (MARKER, False)):
        assert (word in text, word.encode().hex() in text) == (is_there, is_there)


@pytest.mark.long
def test_work_before_migrate_says_what_to_do(original, new_cluster, empty):
    """A dump does not hold the right to create schemas, which `ledger migrate` grants."""
    restore(new_cluster, empty, original.folder / "whole")
    with Ledger.connect(new_cluster.url("app", "restored")) as db:
        assert "may not make graphs" in command(db.url, "doctor", code=1)
        failures = db.work().failures
        assert len(failures) == len(TENANTS)
        assert all("ledger migrate" in each for each in failures)
        command(empty, "migrate")
        db.retry()
        work(db)
        original.assert_graphs_are_in(db)


@pytest.mark.long
def test_graphs_are_repaired_when_stale_oids_come_up_again(original, new_cluster, empty):
    """AGE's restored catalogue holds the old cluster's oids, which the new cluster may be about to give out."""
    restore(new_cluster, empty, original.folder / "whole")
    command(empty, "migrate")
    with psycopg.connect(empty, autocommit=True) as admin:
        [(last_oid,)] = admin.execute("select lo_create(0)::bigint")
        admin.execute("set session_replication_role = replica")
        for step, (old,) in enumerate(admin.execute("select graphid from ag_catalog.ag_graph order by name desc"), 1):
            admin.execute("update ag_catalog.ag_graph set graphid = %s where graphid = %s", [last_oid + step, old])
            admin.execute("update ag_catalog.ag_label set graph = %s where graph = %s", [last_oid + step, old])
    with Ledger.connect(new_cluster.url("app", "restored")) as db:
        work(db)
        original.assert_graphs_are_in(db)


@pytest.mark.long
def test_a_portable_dump_works_without_age(original, new_cluster, empty):
    restore(new_cluster, empty, original.folder / "portable")
    with Ledger.connect(new_cluster.url("app", "restored")) as db:
        command(db.url, "rebuild", "--all-tenants")
        original.assert_ledger_is_in(db)
        assert "Graph for default: no AGE" in command(db.url, "status")


@pytest.mark.long
def test_an_owner_who_is_no_superuser_restores_into_a_newer_server_and_back(original, managed, tmp_path):
    run_sql(managed.url(database="app"), command(None, "roles", "--owner", "app"))
    url = managed.url("app", "app")
    program(managed, "pg_restore", "--single-transaction", f"--dbname={url}", original.folder / "schemas")
    command(url, "migrate")
    with Ledger.connect(url) as db:
        original.assert_ledger_is_in(db)
    assert "are as the migrations left them" in command(url, "doctor")

    # As the manual moves a home from one build to the other.
    program(managed, "pg_dump", "--format=custom", f"--file={tmp_path / 'dump'}", managed.url(database="app"))
    with new_server(tmp_path / "home", embedded="debian") as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("LEDGER_HOME", str(tmp_path / "home"))
        admin = command(None, "url", "--admin").strip()
        assert command(None, "programs").strip() == str(server.program("pg_restore").parent)
        restore(managed, admin, tmp_path / "dump")
        command(None, "migrate")
        with Ledger.connect() as db:
            work(db)
            original.assert_ledger_is_in(db)
            original.assert_graphs_are_in(db)


@pytest.mark.long
def test_without_age_all_but_cypher_works_and_the_graph_comes_with_age(new_cluster, empty):
    # As on a managed service: the administrator is no superuser, and pgvector is there but AGE is not.
    run_sql(
        empty,
        "create extension vector",
        "create role administrator login in role ledger_owner",
        "alter database restored owner to administrator",
    )
    command(new_cluster.url("administrator", "restored"), "migrate")

    with Ledger.connect(new_cluster.url("app", "restored")) as db:
        assert db.sql("select from pg_extension where extname = 'age'") == []
        moments, checkpoint = write_history(db, "default")
        repo = db.repository("default", ALL_SCOPES)
        command(db.url, "rebuild")
        assert values(repo.facts()) == ["org:borealis", "place:東京"]
        assert values(repo.search("buys", 1).facts) == ["org:borealis"]
        assert [each.entity_id for each in repo.neighbours("org:borealis")] == [ACME]
        assert repo.verify(checkpoint).ok
        status = json.loads(command(db.url, "status", "--json"))
        assert {each["graph_state"] for each in status["audiences"]} == {"no AGE"}
        with pytest.raises(SchemaMismatch, match="Cypher needs Apache AGE"):
            db.cypher("match (n) return n")
        before = reads(db, "default", moments)

        command(empty, "migrate")
        command(db.url, "work", "--until-idle")

        assert db.cypher(f"match (:Entity)-[:{HQ}]->(b) return b.id as id") == [{"id": "place:東京"}]
        assert reads(db, "default", moments) == before
        late = graphs(db, "default")
        command(db.url, "rebuild")
        assert graphs(db, "default") == late
