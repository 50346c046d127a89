"""A release's own code beside this one: its home, its running services, its names, and its ledger on Citus."""

import json

import pytest

from ledger import Ledger
from ledger.testing import WordEmbedder
from tests.support import age, citus
from tests.support.processes import command, eventually, finish, run_sql
from tests.upgrade import checks, surface
from tests.upgrade.releases import FILES

# It makes each kind of call before a migration and after it. The periodic check of the schema is put off.
SERVICE = """
import pathlib, sys, time
import psycopg, sqlalchemy
import ledger, ledger.database
from ledger.testing import WordEmbedder

ledger.database.SECONDS_BETWEEN_GUARDS = 3600
url, folder = sys.argv[1], pathlib.Path(sys.argv[2])
engine = sqlalchemy.create_engine("postgresql+psycopg://", creator=lambda: psycopg.connect(url))

def joined(db):
    with engine.begin() as connection:
        db.repository("t", ["s"], connection=connection).add_document("joined", "Text.", source_id="s")

calls = [
    lambda db: db.repository("t", ["s"]).facts(),
    lambda db: db.repository("t", ["s"]).add_document("own", "Text.", source_id="s"),
    joined,
    lambda db: db.repository("t", ["s"]).verify(),
]
ledgers = [ledger.Ledger.connect(url, WordEmbedder()) for _ in calls]
for call, db in zip(calls, ledgers):
    call(db)
(folder / "running").touch()
while not (folder / "migrated").exists():
    time.sleep(0.02)
for call, db in zip([*calls, lambda _: ledger.Ledger.connect(url)], [*ledgers, None]):
    try:
        print("It worked:", call(db))
    except ledger.SchemaMismatch as error:
        print(error)
"""
SQL_NAMES = """
    select format('%s.%s %s at %s', attrelid::regclass, attname, atttypid::regtype, attnum)
    from pg_attribute join pg_class c on c.oid = attrelid
    where relnamespace = 'ledger'::regnamespace and relkind in ('r', 'v') and attnum > 0
    union all
    select format('%s(%s %s %s)', proname, name, kind::regtype, coalesce(mode, 'i'))
    from pg_proc, unnest(proargnames, coalesce(proallargtypes, proargtypes::oid[]), proargmodes) a (name, kind, mode)
    where pronamespace = 'ledger'::regnamespace
    union all
    select format('%s().%s', proname, attname)
    from pg_proc join pg_type t on t.oid = prorettype left join pg_attribute on attrelid = typrelid
    where pronamespace = 'ledger'::regnamespace
"""


def test_every_public_name_is_still_there(released):
    with released.python("-m", "tests.upgrade.surface") as process:
        earlier = set(json.loads(finish(process)))
    assert len(earlier) > 1500
    # An argument that has become optional still takes every earlier call.
    today = {spelling for name in surface.names() for spelling in (name, name.replace(", optional)", ")"))}
    assert sorted(name for name in earlier - today if not surface.NEVER_DOCUMENTED.match(name)) == []


@pytest.mark.long
def test_a_running_service_gets_a_mismatch_at_once_and_analysts_keep_their_views(released, cluster, empty, tmp_path):
    url = cluster.url(empty, "postgres")
    released.command("migrate", LEDGER_URL=url)
    run_sql(url, "create view public.mine as select quote from ledger.lineage join ledger.facts_at() using (fact_id)")
    names = set(run_sql(url, SQL_NAMES))
    with released.python("-c", SERVICE, url, tmp_path) as service:
        eventually(lambda: (tmp_path / "running").exists() or service.poll() is not None)
        command(url, "migrate")
        (tmp_path / "migrated").touch()
        said = finish(service).splitlines()
    assert [line.endswith("this code is for 0001. Upgrade claim-ledger.") for line in said] == [True] * 5, said
    assert run_sql(url, "table public.mine") == []
    assert names - set(run_sql(url, SQL_NAMES)) == set()


def test_an_embedded_home_upgrades_itself(released, make_server, tmp_path, monkeypatch):
    make_server(tmp_path)
    monkeypatch.setenv("LEDGER_HOME", str(tmp_path))
    released.command("load", FILES / "folder")
    released.command("work", "--until-idle", "--without=embeddings")
    (tmp_path / "checkpoint.json").write_text(released.command("checkpoint"))
    facts = released.command("facts", "--valid-at=2024", "--json")
    assert "city:lisbon" in facts
    released.command("stop")

    now = command(None, "facts", "--valid-at=2024", "--json")
    for old, new in zip(facts.splitlines(), now.splitlines(), strict=True):
        assert json.loads(old).items() <= json.loads(new).items()  # Fields may be added.
    command(None, "verify", "--checkpoint", tmp_path / "checkpoint.json")
    assert "Upgrade claim-ledger" in released.command("facts", code=1)


def test_a_home_whose_server_still_runs_stops_giving_age_to_analysts(released, make_server, tmp_path, monkeypatch):
    server = make_server(tmp_path)
    monkeypatch.setenv("LEDGER_HOME", str(tmp_path))
    released.command("load", FILES / "folder")
    released.command("work", "--until-idle", "--without=embeddings")
    analyst = released.command("add-analyst", "dana", "--scope=default").splitlines()[0]
    edges = ["cypher", "MATCH (a:Entity)-[]->(b:Entity) RETURN a.id, b.id ORDER BY a.id, b.id", "--json"]
    earlier = released.command(*edges)
    indexes = "select schemaname, tablename from pg_indexes where indexdef ~ 'agtype_access_operator' order by 1, 2"
    indexed = run_sql(server.url(database="ledger"), indexes)

    assert command(None, *edges) == earlier != ""
    age.assert_browsing_is_safe(analyst)
    assert run_sql(analyst, "show statement_timeout") == [("5min",)]
    assert run_sql(analyst, indexes) == indexed
    assert {json.loads(line)["level"] for line in command(None, "doctor", "--json").splitlines()} == {"ok"}


@pytest.mark.citus
def test_a_distributed_ledger_upgrades(released, citus_cluster, model, tmp_path):
    name = citus_cluster.create_empty()
    admin, said = citus_cluster.url(name, "postgres"), tmp_path / "said"
    released.command("migrate", LEDGER_URL=admin)
    with citus.alone():
        released.command("distribute", "--shards=4", *citus_cluster.adding(2), LEDGER_URL=admin)
    released.tell_story(citus_cluster.url(name), FILES, said)

    assert "Migrated to" in command(admin, "migrate")
    with Ledger.connect(citus_cluster.url(name), WordEmbedder()) as db:
        checks.assert_it_says_the_same(db, said)
        checks.assert_the_work_goes_on(db, said, model)
    stances = (
        "select distinct result from run_command_on_placements('ledger_data.claims', 'select count(stance) from %s')"
    )
    assert run_sql(admin, stances) == [("0",)]
    assert "Upgrade claim-ledger" in released.command("facts", code=1, LEDGER_URL=admin)
    citus_cluster.drop(name)
