"""Stored rows are never wrong, whoever reads them and however far behind the workers are."""

from datetime import UTC, datetime, timedelta

import psycopg
import pytest

from ledger import ALL_SCOPES, Busy
from ledger.db.database import Database
from ledger.jobs import workers
from ledger.records.caller import Caller
from ledger.schema import analysts
from tests.support import stored
from tests.support.common import ACME, HQ, MARKER, dump, link, one_at_a_time, say, values, work

ALL_STORED = "select ledger_data.is_all_stored(now(), true) as stored"


def is_all_stored(db, scopes=ALL_SCOPES):
    return db.sql(ALL_STORED, scopes=scopes)[0]["stored"]


def names(db, scopes):
    return sorted((row["subject_name"], row["object_name"]) for row in db.sql("table ledger.facts", scopes=scopes))


@pytest.mark.core
def test_the_views_give_names_and_plain_values(db, repo):
    repo.add_entities([{"entity_id": ACME, "name": "Acme"}])
    one_at_a_time(repo)
    say(repo, ACME, HQ, "oslo")
    say(repo, ACME, HQ, "bern", source="blog", confidence=0.9)
    say(repo, ACME, "STAFF", value=1400)
    say(repo, ACME, "TICKER", value="1400")
    columns = "subject_name, object_name, value_text, value_number"
    expected = [("Acme", "oslo", None, None), ("Acme", None, "1400", 1400), ("Acme", None, "1400", None)]
    for only in (["validate", "promote"], ["project"]):
        work(db, only=only)
        current = "fact_versions where status = 'current'"
        for rows in ("facts", "lineage", current, "facts_at()", f"history('{ACME}') where status = 'current'"):
            found = db.sql(f"select {columns} from ledger.{rows} order by predicate")
            assert [tuple(row.values()) for row in found] == expected, rows
        [conflict] = db.sql("table ledger.conflicts")
        assert (conflict["object_name"], conflict["rival_object_name"]) == ("oslo", "bern")
    assert is_all_stored(db)


CHANGES = {
    "retract": lambda repo: repo.retract(document="oslo", reason="forged"),
    "retract a source": lambda repo: repo.retract(source="registry", reason="forged"),
    "weigh": lambda repo: repo.set_weight("blog", 0.95),
    "prefer": lambda repo: repo.prefer("bern", "checked"),
    "reject": lambda repo: repo.reject("oslo", "checked"),
    "merge": lambda repo: repo.merge("bern", "oslo"),
    "rename": lambda repo: repo.add_entities([{"entity_id": ACME, "name": "Acme Group"}]),
    "describe": lambda repo: repo.add_entities([{"entity_id": ACME, "name": "Acme", "description": "A mill."}]),
    "vocabulary": lambda repo: repo.set_vocabulary({"version": "2", "predicates": {HQ: {}}}, mode="replace"),
    "append": lambda repo: say(repo, ACME, HQ, "rome"),
    "revise": lambda repo: repo.add_document("oslo", "Nothing.", source_id="registry"),
    "retitle": lambda repo: repo.add_document("oslo", f"{ACME} {HQ} oslo.", source_id="registry", title="New"),
    "predate": lambda repo: repo.add_document("oslo", f"{ACME} {HQ} oslo.", source_id="registry", published_at="2001"),
    "event": lambda repo: repo.record_event("e", source_id="ci", time="2024", payload="x", participants=["newcomer"]),
    "erase": lambda repo: repo.erase(document="oslo"),
    "move": lambda repo: repo.move(document="oslo", source_id="blog", reason="misfiled"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_shows_at_once_and_is_then_stored(db, repo, superuser, change):
    one_at_a_time(repo)
    repo.add_entities([{"entity_id": ACME, "name": "Acme"}])
    say(repo, ACME, HQ, "oslo", document="oslo", claim_id="oslo")
    say(repo, ACME, HQ, "bern", source="blog", confidence=0.9, claim_id="bern")
    work(db)
    before = (
        superuser.execute(f"set ledger.tenant = 'default'; set ledger.scopes = '*'; {stored.READ_VIEWS}")
        .set_result(-1)
        .fetchall()
    )
    CHANGES[change](repo)
    assert sorted(superuser.execute(stored.READ_VIEWS)) != sorted(before)
    for worker in ("validate", "promote", "project"):
        stored.check_views(superuser, "default", ["default"])
        work(db, only=[worker])
    work(db)
    assert is_all_stored(db)
    stored.check_views(superuser, "default", ["default"])


@pytest.mark.core
def test_each_reader_has_a_stored_view_of_their_own(db):
    repo = db.repository("default", ALL_SCOPES)
    one_at_a_time(repo)
    say(repo, ACME, HQ, "oslo", scopes=["open"], confidence=0.9)
    say(repo, ACME, HQ, "bern", scopes=["deals"], source="bank")
    repo.add_entities([{"entity_id": ACME, "name": "Project Falcon", "policy_scope": ["names"]}])
    work(db)
    for scopes, expected in (
        (["open"], (ACME, "oslo")),
        (["deals"], (ACME, "bern")),
        (["open", "names"], ("Project Falcon", "oslo")),
        (["open", "deals", "names", "unused"], ("Project Falcon", "bern")),
    ):
        assert is_all_stored(db, scopes)
        assert names(db, scopes) == [expected]
        assert values(db.repository("default", scopes).facts(ACME)) == [expected[1]]
        assert db.sql(f"select name from ledger.entities where entity_id = '{ACME}'", scopes=scopes) == [
            {"name": expected[0]}
        ]
    assert names(db, ["names"]) == []


def test_a_hidden_rival_leaves_no_trace_in_an_analysts_stored_rows(db, cluster, database):
    def visible():
        tables = [f"stored_{name}" for name in (*stored.ROWS, "entities", "documents")] + ["wider_views"]
        with psycopg.connect(cluster.url(database, f"open_{database}")) as analyst:
            return {table: sorted(map(str, analyst.execute(f"table ledger_data.{table}"))) for table in tables}

    repo = db.repository("default", ALL_SCOPES)
    one_at_a_time(repo)
    say(repo, ACME, HQ, "oslo", scopes=["open"])
    work(db)
    admin = Database(cluster.url(database, "postgres"))
    analysts.add_analyst(admin, f"open_{database}", Caller.checked("default", ["open"]))
    admin.close()
    before = visible()
    say(repo, ACME, HQ, MARKER, scopes=["deals"], source="bank")
    with psycopg.connect(cluster.url(database, f"open_{database}")) as analyst:
        for function in (
            *(f"fresh_{name}()" for name in (*stored.ROWS, "entities", "documents")),
            "stale_entity_ids()",
        ):
            assert MARKER not in str(analyst.execute(f"select * from ledger_data.{function}").fetchall())
        assert analyst.execute("select ledger_data.stale_numbers(true)::text").fetchone() == ("{}",)
    work(db)
    assert visible() == before
    assert before["stored_facts"]


@pytest.mark.citus
def test_a_fact_with_too_many_views_is_stored_for_the_widest_and_judged_for_the_rest(db):
    repo, users = db.repository("default", ALL_SCOPES), [f"user{n}" for n in range(6)]
    for user in users:
        say(repo, "berlin", "IN", "germany", scopes=[user], source=user, claim_id=user)
    say(repo, "oslo", "IN", "norway", scopes=["other"])
    work(db)
    for scopes, is_stored in ((users[:1], False), (users[2:5], False), (users, True), (["other"], True)):
        assert is_all_stored(db, scopes) == is_stored
        [fact] = db.sql("table ledger.facts", scopes=scopes)
        assert scopes == ["other"] or sorted(fact["claim_ids"]) == scopes
        assert len(db.sql("table ledger.entities", scopes=scopes)) == 2
    assert len(db.cypher("match (:Entity)-[e]->(:Entity) return e.claim_ids as ids", scopes=users[:1])[0]["ids"]) == 1


@pytest.mark.long_but_first
@pytest.mark.parametrize("sources", [1, 3, 40])
def test_decay_is_applied_at_the_read(db, repo, superuser, sources):
    one_at_a_time(repo, half_life_days=1)
    seen = datetime.now(UTC) - timedelta(days=6)
    for n in range(sources):
        say(repo, ACME, HQ, "oslo", source=f"source{n}", observed_at=seen + timedelta(minutes=n), valid_from="2020")
    say(repo, ACME, HQ, "bern", source="blog", confidence=0.7, observed_at=seen, valid_from="2020")
    work(db)
    assert is_all_stored(db)
    query = "select score, belief from ledger.lineage, pg_sleep(0.05) limit 1"
    first, second = (db.sql(query)[0] for _ in range(2))
    assert first["score"] > second["score"] > second["belief"] > 0
    assert stored.check_views(superuser, "default", ["default"])


@pytest.mark.long_but_first
@pytest.mark.parametrize("half_lives", [0, 3, 26, 28, 29.5, 30.5, 40])
def test_a_decaying_contest_is_served_from_the_store_at_any_age(db, repo, half_lives):
    """Whether it is tied, certain on both sides, or all but lost in rounding."""
    one_at_a_time(repo, half_life_days=100)
    dates = {"valid_from": "2000", "observed_at": datetime.now(UTC) - timedelta(days=100 * half_lives)}
    for subject, sizes in (("tied", (2, 2)), ("certain", (16, 15)), ("close", (2, 1))):
        for town, size in zip(("oslo", "bern"), sizes, strict=True):
            for n in range(size):
                say(repo, subject, HQ, town, source=f"{town}{n}", **dates)
    work(db, only=["validate", "promote", "project"])
    assert db.sql(ALL_STORED.replace("now()", "now() + interval '6 hours'")) == [{"stored": True}]


def test_a_fact_that_has_run_out_is_gone_before_any_worker_looks(db, repo):
    say(repo, ACME, "OWNS", "mill", valid_to="2020")
    say(repo, ACME, "OWNS", "yard", valid_from="2021")
    work(db, clock=lambda: datetime(2019, 1, 1, tzinfo=UTC))
    assert not is_all_stored(db)
    assert names(db, ALL_SCOPES) == [(ACME, "yard")]
    assert values(repo.facts(ACME, valid_at="2019-06-01")) == ["mill"]
    work(db)
    assert is_all_stored(db)
    assert values(repo.facts(ACME, valid_at="2019-06-01")) == ["mill"]


def test_an_erasure_takes_a_name_out_of_rows_that_are_behind(db, repo, cluster, database):
    say(repo, ACME, "OWNS", "mill")
    repo.add_document("leak", "Nothing.", source_id="blog")
    repo.add_entities([{"entity_id": ACME, "name": MARKER, "source_document_id": "leak"}])
    work(db)
    repo.add_entities([{"entity_id": ACME, "name": "Acme"}])
    repo.erase(document="leak")
    assert MARKER not in dump(cluster, database)
    assert names(db, ALL_SCOPES) == [("Acme", "mill")]


@pytest.mark.long_but_first
@pytest.mark.parametrize("change", ["erase", "retract", "add"])
def test_one_mention_of_a_hub_leaves_its_other_facts_alone(db, repo, change):
    link(repo, [(ACME, f"town{n}") for n in range(300)])
    say(repo, ACME, "OWNS", "mill", document="one")
    repo.add_entities([{"entity_id": ACME, "name": "Acme", "source_document_id": each} for each in ("links", "one")])
    work(db)
    if change == "add":
        repo.add_entities([{"entity_id": ACME, "name": "Acme", "description": "A mill."}])
    else:
        getattr(repo, change)(document="one", reason="forged")
    assert max(work(db).records.values(), default=0) < 20
    assert {name for name, _ in names(db, ALL_SCOPES)} == {"Acme"}


def test_a_name_is_not_lost_when_its_first_record_is_erased_before_the_workers_run(db, repo):
    say(repo, ACME, "OWNS", "mill", document="kept")
    repo.add_document("one", "Nothing.", source_id="blog")
    work(db)
    for document in ("one", "kept"):
        repo.add_entities([{"entity_id": ACME, "name": "Acme", "source_document_id": document}])
    repo.erase(document="one")
    work(db)
    assert names(db, ALL_SCOPES) == [("Acme", "mill")]


def test_a_name_that_commits_after_its_twin_was_retracted_reaches_the_facts(db, repo):
    say(repo, ACME, "OWNS", "mill", document="kept")
    repo.add_document("one", "Nothing.", source_id="blog")
    repo.add_entities([{"entity_id": ACME, "name": "Acme", "source_document_id": "one"}])
    work(db)
    with db._database._engine.begin() as connection:
        late = db.repository("default", ["default"], connection=connection)
        late.add_entities([{"entity_id": ACME, "name": "Acme", "source_document_id": "kept"}])
        repo.retract(document="one", reason="forged")
        work(db)
        assert names(db, ALL_SCOPES) == [(ACME, "mill")]
    work(db)
    assert names(db, ALL_SCOPES) == [("Acme", "mill")]


@pytest.mark.citus
def test_an_erasure_loses_no_fact_that_a_waiting_merge_had_marked(db, repo):
    say(repo, "hub", "OWNS", "yard")
    say(repo, "twin", "OWNS", "mill")
    repo.accept(say(repo, ACME, "OWNS", "twin", document="doomed"), "checked")
    work(db)
    repo.merge("twin", "hub")
    repo.erase(document="doomed")
    for _ in range(2):
        assert names(db, ALL_SCOPES) == [("hub", "mill"), ("hub", "yard")]
        work(db)


def test_an_erasure_during_an_upgrade_loses_nothing(db, repo, superuser):
    say(repo, ACME, "OWNS", "mill")
    say(repo, ACME, "OWNS", "yard", document="doomed")
    repo.add_entities([{"entity_id": "bystander"}])
    work(db)
    superuser.execute("call ledger_data.enqueue_refill('rules')")
    repo.erase(document="doomed")
    work(db)
    assert is_all_stored(db)
    assert {row["entity_id"] for row in db.sql("table ledger.entities")} == {ACME, "mill", "bystander"}
    assert names(db, ALL_SCOPES) == [(ACME, "mill")]


def test_no_graph_is_read_while_a_retraction_that_another_job_stored_is_not_in_it(db, repo, monkeypatch):
    monkeypatch.setattr(workers.Worker, "batch_size", 1)
    one_at_a_time(repo)
    say(repo, ACME, HQ, "oslo", claim_id="oslo")
    work(db)
    say(repo, ACME, HQ, "bern", source="blog", confidence=0.9)
    work(db, only=["validate", "promote"])
    repo.retract(claim="oslo", reason="forged")
    work(db, only=["validate", "promote"])
    say(repo, "other", "OWNS", "mill")
    work(db, without=["graph"])
    with pytest.raises(Busy, match="retraction"):
        db.cypher("match (n) return count(n) as n")
