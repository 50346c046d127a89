"""The causes of speed, counted instead of timed: statements for a batch, and rows that a restricted role reads."""

import math

import psycopg
import pytest
import sqlalchemy

from benchmarks.everything import fixture
from ledger import Ledger
from ledger.db.database import Database
from ledger.jobs import workers
from ledger.jobs.workers import FACT_WORKERS
from ledger.records.caller import Caller
from ledger.schema import analysts
from tests.support import stored
from tests.support.common import ACME, HQ, WordEmbedder, at, link, one_at_a_time, say, work

ROWS_READ = """
    select sum(seq_tup_read + coalesce(idx_tup_fetch, 0)) from pg_stat_xact_user_tables where schemaname = 'ledger_data'
"""
READS = [
    "select * from ledger.facts where subject_id = 'one'",
    "select * from ledger.facts_at('2020-01-01', ledger.settled_at(), of_subject => 'one')",
    "select * from ledger.lineage where subject_id = 'one'",
    "select * from ledger.fact_versions where subject_id = 'one'",
    "select * from ledger.claims where subject_id = 'one'",
    "select * from ledger.why('one')",
    "select * from ledger.history('one')",
    "select * from ledger.neighbours('two')",
    "select * from ledger_data.facts_after(null, null, 0, null, null, 'o', '', 1)",
]


def test_a_batch_takes_the_same_statements_whatever_its_size(cluster, database):
    engine = sqlalchemy.create_engine("postgresql+psycopg://", creator=lambda: psycopg.connect(cluster.url(database)))
    statements = []
    sqlalchemy.event.listen(
        engine, "before_cursor_execute", lambda _, __, statement, *___: statements.append(statement)
    )
    steps = ("cited_texts", "append_claims", "validate", "promote", "project", "write_graphs")
    with Ledger.connect(engine, WordEmbedder()) as db:
        for tenant, size in (("small", 2), ("large", 1500)):
            statements.clear()
            link(db.repository(tenant, ["default"]), [(f"from{n}", f"to{n}") for n in range(size)])
            assert len(statements) < 25
            work(db, only=FACT_WORKERS)
            counts = {step: sum(f"ledger_data.{step}(" in each for each in statements) for step in steps}
            assert counts == dict.fromkeys(steps, 1) | {"project": 2}  # for the document, and then for its claims
    engine.dispose()


def test_an_analysts_reads_of_one_entity_do_not_grow_with_the_tenant(db, repo, cluster, database):
    admin = Database(cluster.url(database, "postgres"))
    analysts.add_analyst(admin, f"costs_{database}", Caller.checked("default", ["default"]))
    admin.close()

    def rows_read(query):
        with psycopg.connect(cluster.url(database, f"costs_{database}")) as analyst:
            assert analyst.execute(query).fetchall()
            return analyst.execute(ROWS_READ).fetchone()[0]

    link(repo, [("one", "two"), ("one", "three"), *((f"from{n}", f"to{n}") for n in range(3000))])
    work(db, only=["validate", "promote"])
    functions = [query for query in READS if "(" in query]
    assert {query: count for query in functions if not 0 < (count := rows_read(query)) < 200} == {}, "With a backlog."
    work(db, only=FACT_WORKERS)
    assert {query: count for query in READS if not 0 < (count := rows_read(query)) < 200} == {}, "They read too much."
    assert rows_read("select count(*) from ledger.facts") > 3000


def cost_of_writing_graphs(superuser, label):
    """The edges with this label that the waiting jobs read, insert and delete."""
    counts = (
        "select seq_tup_read + idx_tup_fetch, n_tup_ins, n_tup_del from pg_stat_xact_user_tables where relname = %s"
    )
    with superuser.transaction():
        stored.act_as(superuser, "default", ["default"])
        superuser.execute(stored.WRITE_GRAPHS)
        [row] = superuser.execute(counts, [label])
    return row


def test_a_document_about_a_hub_does_not_read_the_hubs_other_mentions(db, repo, superuser):
    link(repo, [(f"from{n}", f"to{n}") for n in range(1500)])
    work(db, only=FACT_WORKERS)
    # The planner now believes that an entity has one mention, and a document thousands.
    superuser.execute("analyze")
    repo.add_documents({"document_id": f"doc{n}", "text": "Acme", "source_id": "news"} for n in range(300))
    claim = {"subject_id": ACME, "predicate": "LINKS", "quote": "Acme", "extractor_version": "1"}
    repo.append(claim | {"object_id": f"to{n}", "source_document_id": f"doc{n}"} for n in range(300))
    work(db, only=FACT_WORKERS)
    link(repo, [(ACME, "oslo")], document="last")
    work(db, only=["validate", "promote", "project"], without=["graph"])

    read, written, _ = cost_of_writing_graphs(superuser, "MENTIONS")
    assert written == 2
    assert read < 20


def test_a_retraction_at_a_hub_does_not_read_the_hubs_other_edges(db, repo, superuser):
    link(repo, [(f"from{n}", f"to{n}") for n in range(1500)])
    work(db, only=FACT_WORKERS)
    # The planner now believes that an entity has one edge.
    superuser.execute("analyze")
    link(repo, [(f"from{n}", ACME) for n in range(300)], document="many")
    link(repo, [("oslo", ACME)], document="last")
    work(db, only=FACT_WORKERS)
    repo.retract(document="last", reason="wrong")
    work(db, only=["validate", "promote", "project"], without=["graph"])

    read, _, deleted = cost_of_writing_graphs(superuser, "RELATED")
    assert deleted == 1
    assert read < 20


def test_a_page_of_one_subject_reads_only_that_page(db, repo, superuser):
    link(repo, [(ACME, f"town{n}") for n in range(2000)])
    work(db, only=["validate", "promote", "project"], without=["graph"])
    superuser.execute("analyze; set ledger.tenant = 'default'; set ledger.scopes = '*'; set role ledger_operator")
    for subject in (ACME, None):
        with superuser.transaction():
            [[before]] = superuser.execute(ROWS_READ)
            page = "select * from ledger_data.facts_after(null, null, 0, %s, null, %s, 'fact_8', 10)"
            assert superuser.execute(page, [subject, ACME]).rowcount == 10
            assert superuser.execute(ROWS_READ).fetchone()[0] - before < 50


def test_a_read_takes_one_round_trip_and_an_append_two(db, repo, monkeypatch):
    claim = {"subject_id": ACME, "predicate": "P", "value": 1, "source_document_id": "doc", "extractor_version": "1"}
    say(repo, ACME, HQ, "oslo", document="doc")
    work(db)
    monkeypatch.setattr("ledger.db.engines.SECONDS_BETWEEN_PINGS", math.inf)
    monkeypatch.setattr(db._database, "_guard_at", math.inf)
    alone = []

    execute = psycopg.Cursor.execute

    def note(cursor, *arguments, **options):
        alone.append(cursor.connection.autocommit)
        return execute(cursor, *arguments, **options)

    monkeypatch.setattr(psycopg.Cursor, "execute", note)
    assert repo.facts(ACME)
    assert repo.neighbours(ACME)
    assert repo.append([{**claim, "source_span": {"start": 0, "end": 4}}])[0].status == "created"
    assert alone == [True] * 4


def test_a_hub_and_a_long_history_cost_only_those_who_touch_them(db, repo, superuser):
    one_at_a_time(repo)
    link(repo, [(ACME, f"town{n}") for n in range(2000)], HQ)
    link(repo, [(ACME, "leaf")], document="leaf")
    work(db, only=["validate", "promote"])
    superuser.execute("analyze; set ledger.tenant = 'default'; set ledger.scopes = '*'; set role ledger_operator")
    [[town]] = superuser.execute("select array[record_no] from ledger_data.claims where object_id = 'town7'")
    for query in (
        "select * from ledger.neighbours('leaf')",
        f"select ledger_data.promote(array{town})",
        f"select count(*) from ledger_data.statements_to_embed('any', array{town})",
    ):
        with superuser.transaction(force_rollback=True):
            [[before]] = superuser.execute(ROWS_READ)
            assert superuser.execute(query).fetchall()
            assert 0 < superuser.execute(ROWS_READ).fetchone()[0] - before < 200, query


def test_a_backlog_stores_a_fact_with_a_long_history_twice_at_most(db, repo, superuser, monkeypatch):
    monkeypatch.setattr(workers.Worker, "batch_size", 1)
    one_at_a_time(repo)
    for year in range(2000, 2010):
        say(repo, ACME, HQ, f"town{year}", valid_from=str(year))
    work(db, only=["validate"])
    # Each town comes to be accepted by a job of its own.
    work(db, only=["promote"])
    superuser.execute("""
        create table stored (at timestamptz);
        create function note() returns trigger language plpgsql security definer
            as 'begin insert into public.stored values (now()); return null; end';
        create trigger note after insert on ledger_data.stored_facts for each row execute function note();
    """)
    assert work(db, only=["project"]).records["project"] >= 10
    assert 1 <= superuser.execute("select count(*) from stored").fetchone()[0] <= 2
    assert db.cypher("match (:Entity)-[]->(b:Entity) return b.id as id") == [{"id": "town2009"}]


def test_rivals_that_decay_in_step_are_left_alone(db, repo):
    one_at_a_time(repo, half_life_days=365)
    repo.set_weight("news", 0.7)
    for town, source in (("bern", "registry"), ("oslo", "gazette"), ("rome", "news")):
        say(repo, ACME, HQ, town, source=source, valid_from="2020", observed_at="2020")
    work(db, clock=at(2021, 1, 1))
    assert work(db, clock=at(2031, 1, 1)).records == {}


@pytest.mark.long
def test_why_does_not_read_the_ledger_time_of_every_write(db, superuser, tmp_path):
    fixture.build(db, tmp_path, 10_000)
    superuser.execute("set ledger.tenant = 'default'; set ledger.scopes = '*'; set role ledger_operator")
    with superuser.transaction():
        assert superuser.execute("select * from ledger.why('probe')").fetchall()
        [[read]] = superuser.execute("select pg_stat_get_xact_tuples_returned('ledger_data.seals_pkey'::regclass)")
    assert 0 < read < 30


def test_a_chain_of_merges_costs_in_proportion_to_its_length(db, repo):
    length = 60
    link(repo, [(f"link{n}", f"own{n}") for n in range(length + 1)])
    work(db)
    before = repo.checkpoint().size
    for n in range(length):
        repo.merge(f"link{n}", f"link{n + 1}")
    assert max(work(db).records.values()) < 3 * length
    assert repo.checkpoint().size - before == length
    assert {fact.subject_id for fact in repo.facts()} == {f"link{length}"}


def test_statements_appended_again_for_each_revision_are_sought_once_in_each(db, superuser):
    def sentences_cut(tenant, revisions):
        repo = db.repository(tenant, ["default"])
        lines = [f"Firm {n} owns a mill." for n in range(3)]
        for year in range(2000, 2000 + revisions):
            kept = lines[year == 2003 :]
            repo.add_document("list", "\n".join([f"Of {year}.", *kept]), source_id="news", published_at=str(year))
            said = {"predicate": "OWNS", "value": "mill", "source_document_id": "list", "extractor_version": "1"}
            repo.append({**said, "subject_id": line[:6], "quote": line} for line in kept)
        with superuser.transaction():
            superuser.execute(f"set local ledger.tenant = {tenant}; set local ledger.scopes = '*'")
            superuser.execute("set local track_functions = pl")
            superuser.execute(
                "select ledger_data.promote(array_agg(record_no)) from ledger_data.claims where tenant_id = %s",
                [tenant],
            )
            [[calls]] = superuser.execute(
                "select pg_stat_get_xact_function_calls('ledger_data.sentence_around'::regproc)"
            )
        interrupted = "select count(*) from ledger_data.decisions where tenant_id = %s and jsonb_array_length(runs) = 2"
        assert superuser.execute(interrupted, [tenant]).fetchone() == (3,)
        superuser.execute("select pg_stat_force_next_flush()")
        return calls

    assert sentences_cut("long", 40) < 6 * sentences_cut("short", 8)
