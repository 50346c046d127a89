"""A real primary and its streaming replica: reading there, waiting for writes, and a promotion."""

import subprocess
from contextlib import ExitStack, contextmanager, suppress
from datetime import timedelta
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit

import psycopg
import pytest

from ledger import ALL_SCOPES, InvalidInput, Ledger, NotSettled, PermissionDenied, Repository, Unavailable
from ledger.db.database import Database
from ledger.embedded import EmbeddedServer, databases
from ledger.records.caller import Caller
from ledger.schema import analysts
from ledger.settings import Settings
from tests.support.common import ACME, HQ, WordEmbedder, say, values, work, working
from tests.support.filling import fill, script_for_fill
from tests.support.processes import command, eventually, new_server, run_sql

WRITES = {
    *("add_document", "add_documents", "append", "add_entities", "record_event", "set_weight", "set_vocabulary"),
    *("load", "ingest", "accept", "reject", "merge", "unmerge", "keep_apart", "retract", "reinstate", "erase"),
    *("prefer", "unprefer", "confirm_outdated", "load_verdicts", "move"),
    *("add_messages", "set_cardinality", "reread", "decide", "decide_many", "add_file", "set_weights", "remember"),
}


class Pair(NamedTuple):
    primary: EmbeddedServer
    replica: EmbeddedServer

    def catch_up(self):
        [(written,)] = run_sql(self.primary.url(), "select pg_logical_emit_message(false, 'test', '', true)")
        eventually(lambda: run_sql(self.replica.url(), f"select pg_last_wal_replay_lsn() >= '{written}'")[0][0])

    @contextmanager
    def paused(self):
        self.catch_up()
        run_sql(self.replica.url(), "select pg_wal_replay_pause()")
        eventually(lambda: run_sql(self.replica.url(), "select pg_get_wal_replay_pause_state()") == [("paused",)])
        yield
        run_sql(self.replica.url(), "select pg_wal_replay_resume()")


def url(server, user=databases.OPERATOR):
    return server.url(user, "ledger")


def socket_of(server):
    return parse_qs(urlsplit(server.url()).query)["host"][0]


@pytest.fixture(scope="module")
def migrated_home(tmp_path_factory):
    """Its server is stopped, so that it can be copied."""
    home = tmp_path_factory.mktemp("migrated")
    with new_server(home):
        databases.connect_embedded(Settings(home=home)).close()
    return home


@pytest.fixture
def pair(migrated_home, tmp_path):
    for name in Pair._fields:
        subprocess.run(["cp", "--archive", migrated_home, tmp_path / name], check=True)
    with ExitStack() as stack:
        primary = stack.enter_context(new_server(tmp_path / "primary"))
        data = tmp_path / "replica" / "postgresql" / "data"
        (data / "standby.signal").touch()
        with (data / "postgresql.conf").open("a") as file:
            file.write(f"primary_conninfo = 'host={socket_of(primary)} user=postgres'\n")
        yield Pair(primary, stack.enter_context(new_server(tmp_path / "replica")))


def reads(folder, known_at):
    """Every method that is not a write. Each fixes what would move between two calls."""
    then = {"valid_at": "2030", "known_at": known_at}

    def written(name, write):
        write(folder / name)
        return sorted(each.name for each in folder.rglob("*"))

    return {
        "facts": lambda repo: (repo.facts(), repo.facts(ACME, **then)),
        "facts_page": lambda repo: repo.facts_page(limit=2),
        "claims_page": lambda repo: repo.claims_page(limit=2),
        "why": lambda repo: repo.why(ACME, **then),
        "history": lambda repo: repo.history(ACME),
        "neighbours": lambda repo: repo.neighbours(ACME),
        "search": lambda repo: repo.search("open mill"),
        "ask": lambda repo: (repo.ask("open mill").sentences, repo.ask("open mill", mode="global").sentences),
        "query": lambda repo: repo.query("entity_profile", {"entity_id": ACME}),
        "tools": lambda repo: repo.tools(),
        "find_entities": lambda repo: repo.find_entities("open mill"),
        "names": lambda repo: repo.names(iter([ACME])),
        "entity": lambda repo: repo.entity(ACME),
        "changes": lambda repo: repo.changes("2000", known_at),
        "feed": lambda repo: repo.feed(),
        "report": lambda repo: written("report.html", repo.report),
        "scope_sets": lambda repo: repo.scope_sets(),
        "communities": lambda repo: repo.communities(),
        "graph_statistics": lambda repo: repo.graph_statistics(),
        "summaries": lambda repo: repo.summaries(),
        "review_queue": lambda repo: repo.review_queue(),
        "review_page": lambda repo: repo.review_page().items,
        "export_review_queue": lambda repo: written("queue.csv", repo.export_review_queue),
        "merge_proposals": lambda repo: repo.merge_proposals(),
        "predicates": lambda repo: repo.predicates(),
        "documents": lambda repo: repo.documents().items,
        "document": lambda repo: repo.document(repo.documents().items[0].document_id),
        "sources": lambda repo: repo.sources().items,
        "retractions": lambda repo: repo.retractions(),
        "preview_retraction": lambda repo: repo.preview_retraction(source="registry"),
        "pending": lambda repo: repo.pending("2000"),
        "weigh": lambda repo: repo.weigh(),
        "impact": lambda repo: repo.impact(source="registry"),
        "compare_extractors": lambda repo: repo.compare_extractors("open", "open"),
        "export": lambda repo: written("export", repo.export),
        "verify": lambda repo: repo.verify(),
        "checkpoint": lambda repo: repo.checkpoint(),
        "prove": lambda repo: repo.prove("open-claim"),
        "audit_pack": lambda repo: repo.audit_pack(ACME),
        "citations": lambda repo: repo.citations(["open-claim"]),
        "explore": lambda repo: repo.explore(entity=ACME, **then),
        "review_cases": lambda repo: repo.review_cases("contests").items,
        "merge_cases": lambda repo: repo.merge_cases().items,
        "settle": lambda repo: repo.settle(),
        "wait": lambda repo: repo.wait("vectors") is None,
    }


@pytest.mark.long
def test_every_read_gives_on_a_replica_what_it_gives_on_the_primary(model, pair, tmp_path):
    script_for_fill(model)
    model.script["answer"] = {"sentences": [{"text": "It is a mill.", "evidence": ["E1"]}]}
    with Ledger.connect(url(pair.primary), WordEmbedder()) as db:
        fill(db, "default", "default", "open")
        db.repository(scopes=ALL_SCOPES).set_weight("registry", 0.9)
        work(db)
        known_at = db.repository(scopes=ALL_SCOPES).settle()
        admin = Database(url(pair.primary, "postgres"))
        analysts.add_analyst(admin, "analyst", Caller.checked("default", ["default"]))
        admin.close()

    def everything(name, *arguments, **options):
        (folder := tmp_path / name).mkdir()
        with Ledger.connect(*arguments, WordEmbedder(), **options) as db:
            repo = db.repository(scopes=ALL_SCOPES)
            found = {name: read(repo) for name, read in reads(folder, known_at).items()}
            found["status"] = db.status().counts
            found["cypher"] = db.cypher("match (a:Entity)-[]->(b:Entity) return b.id as id order by b.id")
            return found

    expected = everything("direct", url(pair.primary))
    assert [name for name, result in expected.items() if not result] == []
    assert {name for name in vars(Repository) if not name.startswith("_")} - set(expected) == WRITES
    pair.catch_up()
    assert everything("alone", url(pair.replica)) == expected
    assert everything("named", url(pair.primary), replica=url(pair.replica)) == expected

    views = run_sql(url(pair.primary), "select viewname from pg_views where schemaname = 'ledger'")
    calls = [
        "facts_at('2030-01-01', ledger.settled_at())",
        f"why('{ACME}', valid_at => '2030-01-01')",
        f"history('{ACME}')",
        f"neighbours('{ACME}')",
        f"walk('{ACME}')",
        "changes('2000-01-01', ledger.settled_at())",
        "impact('source', 'registry')",
        "feed()",
    ]
    for name in [*(name for (name,) in views), *calls]:
        query = f"select count(t::text) from ledger.{name} t"
        assert run_sql(url(pair.replica, "analyst"), query) == run_sql(url(pair.primary, "analyst"), query) != [(0,)]
    assert "problem" not in command(url(pair.replica), "doctor")
    with Ledger.connect(url(pair.replica), WordEmbedder()) as db:
        repo = db.repository(scopes=["default"])
        with pytest.raises(PermissionDenied, match="read-only"):
            repo.add_document("new", "text", source_id="registry")
        with pytest.raises(NotSettled, match="settled_at"):
            repo.facts(known_at=run_sql(pair.primary.url(), "select now()")[0][0])


@pytest.mark.long
def test_a_named_replica_serves_reads_but_never_a_stale_one(pair, cluster, database, monkeypatch, caplog):
    monkeypatch.setattr("ledger.db.replicas.SECONDS_OF_REST", 0)
    monkeypatch.setattr("ledger.db.replicas.SECONDS_TO_CATCH_UP", 2)
    with ExitStack() as stack:

        def connect(**options):
            db = stack.enter_context(Ledger.connect(url(pair.primary), WordEmbedder(), **options))
            return db, db.repository(scopes=["default"])

        def read(repo, **options):
            """The values, and whether the replica gave them."""
            caplog.clear()
            with caplog.at_level("DEBUG", "ledger.db.replicas"):
                return values(repo.facts(ACME, **options)), not caplog.records

        db, other = connect()
        _, strict = connect(replica=url(pair.replica))
        _, lenient = connect(replica=url(pair.replica), replica_lag=3600)
        for town in ("bern", "oslo", "rome"):
            say(other, ACME, "OWNS", town, document=town)
        work(db)
        pair.catch_up()
        assert read(strict) == read(lenient) == (["bern", "oslo", "rome"], True)
        [(now,)] = run_sql(pair.primary.url(), "select now()")
        assert read(strict, known_at=now) == (["bern", "oslo", "rome"], False)

        # An open transaction's WAL is flushed as far as the end of a page, which no replica can replay up to.
        with psycopg.connect(pair.primary.url()) as busy:
            busy.execute("create table filler as select repeat('x', 1000) from generate_series(1, 2000)")
            eventually(lambda: busy.execute("select mod(pg_current_wal_flush_lsn() - '0/0', 8192) = 0").fetchone()[0])
            assert read(strict) == (["bern", "oslo", "rome"], True)

        with pair.paused():
            other.retract(document="bern", reason="by another process")
            assert read(strict) == (["oslo", "rome"], False)
            assert read(lenient) == (["bern", "oslo", "rome"], True)
            lenient.retract(document="oslo", reason="its own write")
            assert read(lenient) == (["rome"], False)
        eventually(lambda: read(strict) == read(lenient) == (["rome"], True))

        pair.replica.stop()
        assert read(strict) == (["rome"], False)
        with pytest.raises(InvalidInput, match="no streaming replica of this one"):
            connect(replica=cluster.url(database))[1].facts()


@pytest.mark.long
def test_services_and_workers_go_on_after_a_promotion(pair, monkeypatch):
    # The job that was in hand when the primary stopped waits out its lease.
    for module in ("runner", "workers"):
        monkeypatch.setattr(f"ledger.jobs.{module}.LEASE", timedelta(seconds=2))
    monkeypatch.setattr("ledger.jobs.runner.SECONDS_BETWEEN_RENEWALS", 0.5)
    hosts = f"{socket_of(pair.primary)},{socket_of(pair.replica)}"
    either = f"host={hosts} user={databases.OPERATOR} dbname=ledger target_session_attrs=read-write"
    with (
        Ledger.connect(either, WordEmbedder(), replica=url(pair.replica)) as service,
        Ledger.connect(either, WordEmbedder()) as workers,
        working(workers),
    ):
        repo = service.repository(scopes=["default"])
        say(repo, ACME, HQ, "bern")
        repo.wait("vectors")
        known_at, checkpoint = repo.settle(), repo.checkpoint()
        # This one is left for the new primary's workers to seal and accept.
        with psycopg.connect(url(pair.primary, "postgres")) as holder:
            holder.execute("select ledger_data.take_lock('default', 'decide')")
            say(repo, ACME, HQ, "oslo")
            pair.catch_up()
            pair.primary.stop()
            with suppress(psycopg.OperationalError):
                holder.rollback()
            holder.close()
        with pytest.raises(Unavailable):
            say(repo, ACME, HQ, "lost")
        assert run_sql(pair.replica.url(), "select pg_promote()") == [(True,)]

        say(repo, ACME, HQ, "rome")
        repo.wait("vectors", timeout=120)
        assert sorted(values(repo.search("headquartered").facts)) == ["bern", "oslo", "rome"]
        assert len(service.cypher("match (:Entity)-[]->(b:Entity) return b.id as id")) == 3
        assert values(repo.facts(ACME, known_at=known_at)) == ["bern"]
        assert repo.verify(checkpoint).ok


def test_a_replica_that_ran_ahead_on_the_old_primarys_history_is_not_read(pair, tmp_path):
    assert run_sql(pair.replica.url(), "select pg_promote()") == [(True,)]
    with Ledger.connect(url(pair.primary), WordEmbedder()) as old:
        say(old.repository(scopes=["default"]), ACME, HQ, "never-arrived")
    run_sql(pair.primary.url(), "select pg_switch_wal()")
    pair.primary.stop()
    (tmp_path / "primary" / "postgresql" / "data" / "standby.signal").touch()
    pair.primary.start()
    with Ledger.connect(url(pair.replica), WordEmbedder(), replica=url(pair.primary)) as service:
        assert service.repository(scopes=["default"]).why(ACME) == []


@pytest.mark.long_but_first
@pytest.mark.parametrize("function", ["pg_current_wal_flush_lsn", "pg_last_wal_replay_lsn"])
def test_a_server_that_hides_its_place_in_the_log_serves_all_reads_from_the_primary(pair, caplog, function):
    """As Aurora does. The primary calls the first of these functions, and the replica the second."""
    pair.catch_up()
    run_sql(
        url(pair.primary, "postgres"),
        f"alter function pg_catalog.{function} rename to hidden",
        f"""create function pg_catalog.{function}() returns pg_lsn language plpgsql as $$
        begin raise feature_not_supported using message = 'currently not supported for Aurora'; end $$""",
    )
    with pair.paused(), Ledger.connect(url(pair.primary), WordEmbedder(), replica=url(pair.replica)) as db:
        repo = db.repository("default", ["default"])
        say(repo, ACME, HQ, "oslo")
        work(db)
        assert values(repo.facts()) == values(repo.facts(ACME)) == ["oslo"]
    assert caplog.text.count("not supported for Aurora") == 1
