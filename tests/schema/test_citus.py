"""A ledger on a real Citus cluster. `make test-citus` also runs the other core tests there."""

import psycopg
import pytest
import sqlalchemy

from ledger import ALL_SCOPES, Busy, InvalidInput, Ledger, SchemaMismatch, Unavailable
from ledger.jobs.workers import FACT_WORKERS
from ledger.records.caller import Caller
from ledger.schema import analysts, migrating
from tests.support.common import ACME, DATA, HQ, ROOT, WordEmbedder, graph_contents, needs_data, say, values, work
from tests.support.migrations import ADDITIVE, assert_it_works
from tests.support.processes import command, run_sql
from tests.support.revisions import CURRENT, NEXT

pytestmark = pytest.mark.citus

SHARD = """
    select format('ledger_data.%s_%s', '{table}', shardid), nodename, nodeport from pg_dist_shard_placement
    where shardid = get_shard_id_for_distribution_column('ledger_data.{table}', '{tenant}')
"""
FACTS = "select * from ledger.facts_at('2005-07-01') order by fact_id"


@pytest.fixture
def cluster(citus_cluster):
    return citus_cluster


@pytest.fixture
def undistributed(cluster):
    name = cluster.create_migrated()
    yield name
    cluster.drop(name)


@pytest.fixture
def database(cluster, undistributed):
    """Not a clone, whose record of its own database a new node could not follow."""
    cluster.distribute(undistributed, "--shards=4")
    return undistributed


def shard(cluster, database, table, tenant):
    """Its name, and its node."""
    [(name, *node)] = run_sql(cluster.url(database, "postgres"), SHARD.format(table=table, tenant=tenant))
    return name, tuple(node)


def tenants_apart(cluster, database):
    """One tenant of each node."""
    return list({shard(cluster, database, "claims", f"t{n}")[1]: f"t{n}" for n in range(20)}.values())


def rebalance(cluster, database):
    cluster.add_third_worker(database)
    run_sql(
        cluster.url(database, "postgres"),
        "select rebalance_table_shards('ledger_data.claims', rebalance_strategy => 'by_shard_count',"
        " shard_transfer_mode => 'block_writes')",
        "call citus_cleanup_orphaned_resources()",
    )
    assert len(tenants_apart(cluster, database)) == 3


@needs_data
def test_public_data_gives_the_same_facts_as_one_server_and_survives_a_new_node(
    cluster, undistributed, embedded_cluster
):
    def load(db, tenants):
        for tenant in tenants:
            db.repository(tenant, ["default"]).load(DATA / folders[tenant])
        work(db, only=FACT_WORKERS)

    def contents(db, tenant):
        # Claims with no date of their own were last seen when they were loaded.
        facts = [{**row, "last_seen": None, "tenant_id": None} for row in db.sql(FACTS, tenant=tenant)]
        return facts, db.cypher("MATCH (:Entity)-[e]->(:Entity) RETURN count(e) AS n", tenant=tenant)

    folders = {"t0": "redocred", "t1": "yago", "t2": "redocred", "t3": "yago"}
    with Ledger.connect(embedded_cluster.url(embedded_cluster.create()), WordEmbedder()) as db:
        load(db, ["t0", "t1"])
        expected = {folders[tenant]: contents(db, tenant) for tenant in ("t0", "t1")}
    assert [len(facts) for facts, _ in expected.values()] == [16841, 7586]

    with Ledger.connect(cluster.url(undistributed), WordEmbedder()) as db:
        load(db, ["t0", "t1"])
        checkpoints = {tenant: db.repository(tenant, ALL_SCOPES).verify().checkpoint for tenant in ("t0", "t1")}
    cluster.distribute(undistributed, "--shards=4")
    with Ledger.connect(cluster.url(undistributed), WordEmbedder()) as db:
        load(db, ["t2", "t3"])
        places = {tenant: shard(cluster, undistributed, "claims", tenant)[1] for tenant in folders}
        assert len(set(places.values())) == 2
        assert all(contents(db, tenant) == expected[folder] for tenant, folder in folders.items())

        rebalance(cluster, undistributed)
        assert any(shard(cluster, undistributed, "claims", tenant)[1] != place for tenant, place in places.items())
        for tenant, folder in folders.items():
            assert contents(db, tenant) == expected[folder]
            repo = db.repository(tenant, ALL_SCOPES)
            say(repo, "after", next(each["predicate"] for each in expected[folder][0] if each["object_id"]), "move")
            work(db, only=FACT_WORKERS)
            assert values(repo.facts("after")) == ["move"]
            assert repo.verify(checkpoints.get(tenant)).ok


def test_a_filled_ledger_is_distributed_whole_and_leaves_no_copy(cluster, undistributed, monkeypatch):
    monkeypatch.setattr("ledger.db.database.SECONDS_BETWEEN_GUARDS", 3600)
    admin, url = cluster.url(undistributed, "postgres"), cluster.url(undistributed)
    with Ledger.connect(url, WordEmbedder()) as db:
        repo = db.repository("default", ["default"])
        say(repo, ACME, HQ, "oslo")
        work(db)
        before = repo.why(ACME, valid_at="2100"), repo.verify().checkpoint, graph_contents(db)

        run_sql(admin, "analyze ledger_data.claims")
        assert "in 3 shard(s) each, on 2 node(s)" in cluster.distribute(undistributed, "--shards=3")
        # A process that was left running gets one error, and no wrong answer.
        with pytest.raises(Busy, match="just been distributed"):
            repo.facts()
        assert (repo.why(ACME, valid_at="2100"), repo.verify().checkpoint, graph_contents(db)) == before
    sizes = "select sum(pg_relation_size(logicalrelid)) from pg_dist_partition where partmethod = 'h'"
    assert run_sql(admin, sizes) == [(0,)]
    assert (
        run_sql(admin, "select attname from pg_stats where schemaname = 'ledger_data' and tablename = 'claims'") == []
    )
    with pytest.raises(InvalidInput, match="on Citus"):
        Ledger.connect(url, WordEmbedder(), replica=url)

    assert "Already distributed" in cluster.distribute(undistributed)
    assert "already have 3" in command(admin, "distribute", "--shards=4", code=1)
    assert "Only a superuser" in command(url, "distribute", code=1)
    assert "are as the migrations left them" in command(url, "doctor")


def test_one_tenants_reads_and_writes_touch_one_node(cluster, database, db, tmp_path):
    mine, theirs = tenants_apart(cluster, database)
    repo = db.repository(mine, ["default"])
    say(repo, ACME, HQ, "oslo")
    work(db)
    run_sql(
        cluster.url(None, "postgres", shard(cluster, database, "claims", theirs)[1]),
        f"alter database {database} allow_connections false",
        f"select pg_terminate_backend(pid, 5000) from pg_stat_activity where datname = '{database}'",
    )
    with pytest.raises(Unavailable):
        db.repository(theirs, ["default"]).facts()

    repo.set_weight("registry", 0.9)
    repo.add_entities([{"entity_id": ACME, "name": "Acme"}])
    repo.record_event("deploy", source_id="ci", time="2024", payload="done", participants=[ACME])
    say(repo, "acme-ltd", "SELLS", value="tea", document="menu")
    repo.merge("acme-ltd", ACME)
    repo.erase(document="menu")
    claim = say(repo, ACME, "OWNS", "mill")
    repo.accept(claim, "checked")
    assert values(repo.facts(ACME)) == ["oslo", "mill"]
    assert [len(repo.why(ACME)), len(repo.neighbours(ACME)), len(repo.search("oslo").facts)] == [2, 2, 2]
    views = db.sql("select viewname from pg_views where schemaname = 'ledger'")
    counts = {name: db.sql(f"table ledger.{name}", tenant=mine) for (name,) in map(dict.values, views)}
    assert len(counts["lineage"]) == 2
    repo.export(tmp_path / "out")
    repo.retract(claim=claim, reason="wrong")
    assert repo.verify().ok
    assert "oslo" in command(db.url, "facts", "--tenant", mine)


def test_guards_and_policies_hold_on_the_shards_of_every_node(cluster, database, db):
    rebalance(cluster, database)
    command(cluster.url(database, "postgres"), "add-analyst", f"ana_{database}", "--tenant=t0", "--scope=public")
    tenants = {"t0", *tenants_apart(cluster, database)}
    for tenant in tenants:
        repo = db.repository(tenant, ALL_SCOPES)
        say(repo, ACME, HQ, "oslo", scopes=["public"], valid_from="2020")
        say(repo, ACME, HQ, "bern", scopes=["secret"])
    work(db)

    by_hand = "set citus.enable_manual_changes_to_shards = on; set session_replication_role = replica"
    for tenant in tenants:
        assert db.repository(tenant, ALL_SCOPES).verify().ok
        name, node = shard(cluster, database, "claims", tenant)
        for statement in ("update {} set predicate = 'x'", "delete from {}", "truncate {} cascade"):
            with pytest.raises(psycopg.errors.InsufficientPrivilege, match="append-only"):
                run_sql(cluster.url(database, "postgres", node), by_hand, statement.format(name))
        seen = run_sql(
            cluster.url(database, f"ana_{database}", node),
            f"set ledger.tenant = '{tenant}'; set ledger.scopes = '*'",
            f"select tenant_id, object_id from {name}",
        )
        holds_theirs = name == shard(cluster, database, "claims", "t0")[0]
        assert seen == ([("t0", "oslo")] if holds_theirs else [])

    # Citus gives each node's copy of the sequence a range of its own, far above these.
    assert run_sql(cluster.url(database, "postgres"), "select max(record_no) < 1e6 from ledger_data.log") == [(True,)]
    rights = "select * from ledger_data.schema_objects() where kind = 'grant' and name ~ '[(]' order by 1, 2"
    for node in cluster.workers[:3]:
        assert run_sql(cluster.url(database, "postgres", node), rights) == run_sql(cluster.url(database), rights)
        with pytest.raises(psycopg.errors.InsufficientPrivilege, match="through the coordinator"):
            run_sql(
                analysts.address(cluster.url(database, node=node), Caller.checked("t0", ALL_SCOPES)),
                "select ledger_data.append_claims('[]', null, null)",
            )
        settings = "select current_setting('timezone'), current_setting('enable_seqscan')"
        assert run_sql(cluster.url(database, "ledger_owner", node), settings) == [("UTC", "off")]


def test_plain_sql_follows_its_settings_even_in_a_prepared_statement(cluster, database, db):
    tenants = tenants_apart(cluster, database)
    for tenant in tenants:
        say(db.repository(tenant, ["default"]), ACME, HQ, f"in-{tenant}")
    work(db)
    with psycopg.connect(analysts.address(db.url, Caller.checked(tenants[0], ["default"])), autocommit=True) as session:
        for tenant in tenants * 4:
            for query in ("select object_id from ledger.facts", "select object_id from ledger.facts_at()"):
                assert session.execute(query, prepare=True).fetchall() == [(f"in-{tenant}",)]
            session.execute(f"set ledger.tenant = '{tenants[tenant == tenants[0]]}'")


def test_a_login_that_is_older_than_the_cluster_reaches_the_nodes(cluster, undistributed):
    login = f"old_{undistributed}"
    local = "set citus.enable_ddl_propagation = off"
    run_sql(
        cluster.url(undistributed, "postgres"),
        local,
        f"create role {login} login in role ledger_service, ledger_worker",
    )
    cluster.distribute(undistributed, "--shards=4")
    assert_it_works(cluster.url(undistributed, login))


def test_a_later_migration_reaches_the_nodes(cluster, database, db, repo, release, monkeypatch):
    admin = cluster.url(database, "postgres")
    changed = ("4_functions/rules/source_weight.sql", "4_functions/rules/current_facts.sql", "5_views/sources.sql")
    replacing = "".join((ROOT / "sql" / name).read_text() for name in changed)
    release(ADDITIVE + replacing.replace("0.8", "0.6"), oldest_code=CURRENT)
    with monkeypatch.context() as patch:
        patch.setattr(migrating, "REVISION", NEXT)
        assert "cannot be migrated by script" in command(admin, "migrate", "--sql", code=1)
        command(admin, "migrate")

    assert_it_works(db.url)
    assert [fact.score for fact in repo.facts()] == [row["score"] for row in db.sql("table ledger.facts")] == [0.6]
    assert shard(cluster, database, "notes", "default")[1] == shard(cluster, database, "claims", "default")[1]


def test_a_transaction_that_has_written_reads_through_functions_and_not_views(db):
    engine = sqlalchemy.create_engine("postgresql+psycopg://", creator=lambda: psycopg.connect(db.url))
    with engine.connect() as connection:
        joined = db.repository("default", ["default"], connection=connection)
        claim = say(joined, ACME, HQ, "oslo")
        with pytest.raises(InvalidInput, match="Commit first"):
            joined.claims_page()
        assert [each.evidence[0].claim_id for each in joined.why(ACME)] == [claim]
        assert (joined.search("oslo").facts, joined.names([ACME])) == ([], {})
        connection.commit()
        # Each role has its own connection to the node, and the second opens after the first one's savepoint.
        assert len(joined.why(ACME)) == 1
        assert [each.claim_id for each in joined.claims_page().items] == [claim]
        connection.commit()
        assert len(joined.claims_page().items) == 1
        say(joined, ACME, HQ, "bern")
    engine.dispose()


def test_a_node_that_would_hash_differently_seals_nothing_until_it_is_mended(cluster, database):
    run_sql(
        cluster.url(database, "postgres"), f"alter role ledger_owner in database {database} set extra_float_digits = 0"
    )
    with Ledger.connect(cluster.url(database), WordEmbedder()) as db, pytest.raises(SchemaMismatch, match="distribute"):
        say(db.repository("default", ["default"]), ACME, HQ, "oslo")
    cluster.distribute(database)
    assert_it_works(cluster.url(database))


def test_dates_in_a_query_on_a_view_are_in_the_sessions_time_zone(db, repo):
    say(repo, ACME, HQ, "oslo", valid_from="2023-06-01")
    work(db)
    url = analysts.address(db.url, Caller.checked("default", ["default"]))
    for zone, day in (("America/New_York", "2023-05-31"), ("Asia/Dubai", "2023-06-01")):
        for rows in (
            "ledger.facts",
            "ledger.facts_at()",
            "ledger.facts_at() join ledger.entities on entity_id = object_id",
        ):
            assert run_sql(url, f"set timezone = '{zone}'", f"select valid_from::date::text from {rows}") == [(day,)]


def test_a_cluster_that_is_not_ready_is_told_what_it_lacks(cluster, undistributed):
    admin = cluster.url(undistributed, "postgres")
    assert "needs a database of this name" in command(admin, "distribute", "--add-node", *cluster.workers[2], code=1)
    cluster.distribute(undistributed, "--shards=1")
    for name in ("migrate", "facts"):
        assert "worker node" in command(cluster.url(undistributed, "postgres", cluster.workers[0]), name, code=1)
