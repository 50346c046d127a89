"""Loads claims while workers and the server are killed, then checks that nothing was lost or doubled.

Usage: python -m tests.jobs.soak [--claims N] [--kills N] [--seed N] [--seconds N]

The seed fixes the records, and the order and targets of the kills. It cannot fix what each kill interrupts.
"""

import argparse
import io
import json
import logging
import multiprocessing
import os
import random
import signal
import tempfile
import threading
import time
from collections import Counter
from contextlib import closing, redirect_stderr, suppress
from pathlib import Path

import psycopg

from ledger import ALL_SCOPES, Ledger, Unavailable
from ledger.embedded import EmbeddedServer, databases
from ledger.settings import Settings
from tests.support.common import HQ, WordEmbedder, graph_contents, one_at_a_time, work

WRITERS, WORKERS = 4, 3
TENANTS = ("north", "south")
STORED = ("facts", "lineage", "versions", "conflicts", "entities", "documents")
SCOPE_SETS = (["default"], ["default"], ["research"], ["deals", "default"])
DOCUMENTS_IN_BATCH, CLAIMS_IN_DOCUMENT = 10, 10
BATCH = DOCUMENTS_IN_BATCH * CLAIMS_IN_DOCUMENT
TARGETS = ("worker", "server", "worker", "backend", "worker", "server")
PAUSE = 0.05


class Batch:
    """What one writer sends in one go, and the state in which each claim must end."""

    def __init__(self, number, options):
        self.number = number
        self._random = random.Random(f"{options.seed} {number}")
        # Few enough that many one-valued facts get rival values, from several writers.
        self._subjects = max(options.claims // 20, 1)
        self.tenant = self._random.choice(TENANTS)
        self.documents, self.claims, self.states = [], [], []
        for index in range(DOCUMENTS_IN_BATCH):
            self._add_document(f"doc-{number}-{index}")
        self.writers = {number % WRITERS}
        self.revision = self.retracted_document = self.retracted_claim = None
        match number % 5:
            case 0 | 1:
                self.writers.add((number + 1) % WRITERS)
            case 2:
                first = self.documents[0]
                self.revision = {**first, "text": first["text"].split("\n", 1)[1], "published_at": "2025-06-01"}
                self.states[0] = "outdated"
            case 3:
                self.retracted_document = self.documents[0]["document_id"]
                self.states[:CLAIMS_IN_DOCUMENT] = ["retracted"] * CLAIMS_IN_DOCUMENT
            case 4:
                self.retracted_claim = self.claims[0]["claim_id"]
                self.states[0] = "retracted"

    def _add_document(self, name):
        pick, lines = self._random, []
        for index in range(CLAIMS_IN_DOCUMENT):
            claim, state = {"subject_id": f"org:{pick.randrange(self._subjects)}"}, "accepted"
            if index < 3:
                year = str(pick.randrange(2015, 2022))
                claim |= {"predicate": HQ, "object_id": f"place:{pick.randrange(30)}", "valid_from": year}
            elif index < 9:
                claim |= {"predicate": "SUPPLIES", "object_id": f"org:{pick.randrange(self._subjects)}"}
            else:
                claim |= {"predicate": "RUMOUR", "value": name, "confidence": 0.2}
                state = "candidate"
            lines.append(f"({index}) " + " ".join(map(str, claim.values())) + ".")
            if index % 2 == 0:
                claim["claim_id"] = f"{name}-{index}"
            self.claims.append({**claim, "source_document_id": name, "quote": lines[-1], "extractor_version": "soak"})
            self.states.append(state)
        self.documents.append(
            {
                "document_id": name,
                "source_id": f"source-{pick.randrange(8)}",
                "text": "\n".join(lines),
                "published_at": "2025-01-01",
                "policy_scope": pick.choice(SCOPE_SETS),
            }
        )


def connect(url):
    return persist(Ledger.connect, url, WordEmbedder(dimensions=8))


def persist(call, *arguments, **named):
    """What a client does about an outage. The supervisor's deadline bounds it."""
    while True:
        try:
            return call(*arguments, **named)
        except Unavailable:
            time.sleep(PAUSE)


def writer(url, folder, options, me):
    db = connect(url)
    with (folder / f"writer-{me}").open("a", buffering=1) as acknowledgements:
        for number in range(options.claims // BATCH):
            batch = Batch(number, options)
            if me not in batch.writers:
                continue
            repo = db.repository(batch.tenant, ALL_SCOPES)
            # The second writer of a batch sends it backwards, which invites a deadlock.
            step = 1 if me == number % WRITERS else -1
            outcomes = persist(repo.add_documents, batch.documents[::step])
            answers = persist(repo.append, batch.claims[::step])[::step]
            if batch.revision:
                outcomes += persist(repo.add_documents, [batch.revision])
            if batch.retracted_document or batch.retracted_claim:
                persist(repo.retract, document=batch.retracted_document, claim=batch.retracted_claim, reason="soak")
            refused = [each for each in outcomes + answers if each.status == "refused"]
            assert not refused, refused[0]
            for answer, state in zip(answers, batch.states, strict=True):
                print(batch.tenant, answer.id, answer.status, state, file=acknowledgements)


def worker(url):
    stop = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    connect(url).work(until_idle=False, stop=stop)


def feed_reader(url, folder):
    db = connect(url)
    positions = dict.fromkeys(TENANTS, 0)
    with (folder / "feed").open("w") as seen:
        while True:
            is_last_round = (folder / "feed-may-end").exists()
            before = dict(positions)
            for tenant in TENANTS:
                for item in persist(db.repository(tenant, ALL_SCOPES).feed, positions[tenant]):
                    claim_id = item.record["claim_id"] if item.kind == "claim" else None
                    print(json.dumps([tenant, item.position, item.known_at.timestamp(), claim_id]), file=seen)
                    positions[tenant] = item.position
            if positions == before:
                if is_last_round:
                    return
                time.sleep(PAUSE)


class Soak:
    def __init__(self, folder, options):
        self.folder = folder
        self.options = options
        self.settings = Settings(home=folder / "home", url=None)
        self.server = EmbeddedServer(self.settings)
        self.url = self.server.url(databases.OPERATOR, databases.DATABASE)
        self.random = random.Random(options.seed)
        self.children = []
        self.kills = Counter()
        self.began = time.monotonic()

    def run(self):
        try:
            databases.connect_embedded(self.settings).close()
            with connect(self.url) as db:
                for tenant in TENANTS:
                    one_at_a_time(db.repository(tenant, ALL_SCOPES))
            self.load_under_fire()
            with connect(self.url) as db:
                self.check_claims(db)
                self.check_log(db)
                self.check_views(db)
            self.say("passed")
        finally:
            for child in self.children:
                child.kill()
                child.join()
            self.server.stop()

    def load_under_fire(self):
        options = self.options
        reader = self.start(feed_reader, self.folder)
        self.workers = [self.start(worker) for _ in range(WORKERS)]
        writers = [self.start(writer, self.folder, options, number) for number in range(WRITERS)]
        sent = sum(len(Batch(number, options).writers) for number in range(options.claims // BATCH)) * BATCH

        # Kills follow progress and not the clock, so that they meet work on a machine of any speed.
        late_kills = options.kills // 3
        for share in self.shares(options.kills - late_kills):
            self.wait(lambda share=share: len(self.acknowledgements()) >= share * sent)
            self.kill()
        self.wait(lambda: not any(each.is_alive() for each in writers))
        backlog = self.backlog()
        self.say(f"writers done after {self.kills.total()} kills; {backlog:,} records wait for the workers")
        for share in self.shares(late_kills):
            self.wait(lambda share=share: self.backlog() <= (1 - share) * backlog)
            self.kill()
        self.wait(lambda: self.backlog() == 0)

        for each in self.workers:
            each.terminate()
        self.wait(lambda: not any(each.is_alive() for each in self.workers))
        # A worker may have left its last decisions for the next round to seal.
        with connect(self.url) as db:
            work(db)
        (self.folder / "feed-may-end").touch()
        self.wait(lambda: not reader.is_alive())
        kinds = ", ".join(f"{kind} {count}" for kind, count in sorted(self.kills.items()))
        self.say(f"workers idle after {self.kills.total()} kills ({kinds})")

    def shares(self, count):
        return [0.9 * (index + self.random.random()) / count for index in range(count)]

    def kill(self):
        if self.kills.total() % len(TARGETS) == 0:
            self.targets = self.random.sample(TARGETS, len(TARGETS))
        target, choice = self.targets.pop(), self.random.randrange(WORKERS)
        time.sleep(self.random.uniform(0, 0.1))
        if target == "worker":
            victim = self.workers[choice]
            victim.kill()
            victim.join()
            self.children.remove(victim)
            self.workers[choice] = self.start(worker)
        elif target == "server":
            os.kill(self.server.pid, signal.SIGKILL)
            self.wait(lambda: self.server.pid is None)
        else:
            # PostgreSQL answers the death of any backend by ending all the others and recovering.
            with closing(self.superuser()) as victim, closing(self.superuser()) as witness:
                os.kill(victim.info.backend_pid, signal.SIGKILL)
                with suppress(psycopg.OperationalError):
                    witness.execute("select pg_sleep(600)")
        with redirect_stderr(io.StringIO()):  # It reports each second of recovery.
            self.server.start()
        self.kills[target] += 1
        # Cutting the leases short saves waiting for them, and also takes jobs from workers that still live.
        self.query(
            "update ledger_data.jobs set run_after = least(run_after, now() + interval '2 seconds') where job_no in"
            " (select job_no from ledger_data.jobs where leased_at is not null for update skip locked) returning 1"
        )

    def backlog(self):
        [(records, failed, error)] = self.query(
            "select coalesce(sum(greatest(records, 1)), 0)::bigint, sum(failed_jobs), max(last_error)"
            " from ledger_data.queues()"
        )
        assert not failed, f"a job ran out of attempts: {error}"
        return records

    def check_claims(self, db):
        expected, created = {}, Counter()
        for tenant, claim_id, status, state in map(str.split, self.acknowledgements()):
            expected[tenant, claim_id] = state
            created[tenant, claim_id] += status == "created"
        assert len(expected) == self.options.claims, f"{len(expected):,} distinct claims were acknowledged"
        assert max(created.values()) == 1, "two writers were both told that they had created one claim"
        stored = [
            ((tenant, row["claim_id"]), row["state"])
            for tenant in TENANTS
            for row in db.sql("select claim_id, state from ledger.claims", tenant=tenant)
        ]
        require_same("claims and their states", Counter(expected.items()), Counter(stored))
        states = ", ".join(f"{count:,} {state}" for state, count in Counter(expected.values()).most_common())
        self.say(
            f"{len(stored):,} claims are there once each, from {len(self.acknowledgements()):,} acknowledgements:"
            f" {states}"
        )

    def check_log(self, db):
        log = self.query(
            "select l.tenant_id, l.position, l.known_at, c.claim_id from ledger_data.log l"
            " left join ledger_data.claims c using (tenant_id, record_no) order by 1, 2"
        )
        assert sum(row[3] is not None for row in log) == self.options.claims, "a claim is not in the log exactly once"
        for tenant in TENANTS:
            positions = [row[1] for row in log if row[0] == tenant]
            assert positions == list(range(1, len(positions) + 1)), f"the log of {tenant} has a gap"
            verification = db.repository(tenant, ALL_SCOPES).verify()
            assert verification.ok, verification.fault
        seen = Counter(tuple(json.loads(line)) for line in (self.folder / "feed").read_text().splitlines())
        require_same("the feed", Counter((*row[:2], row[2].timestamp(), row[3]) for row in log), seen)
        self.say(f"{len(log):,} log positions are gapless and verify, and the feed reader saw each once")

    def check_views(self, db):
        conflicts = sum(len(db.sql("select 1 from ledger.conflicts", tenant=tenant)) for tenant in TENANTS)
        assert conflicts, "the load made no conflicts"
        kept_up = self.views(db)
        for tenant in TENANTS:
            db.rebuild(tenant)
        work(db)
        rebuilt = self.views(db)
        assert kept_up.keys() == rebuilt.keys()
        for name, contents in rebuilt.items():
            assert contents, f"{name} is empty"
            require_same(name, contents, kept_up[name])
        vectors = rebuilt.pop("vectors").total()
        stored = sum(rebuilt.pop(f"stored {name}").total() for name in STORED)
        self.say(
            f"{len(rebuilt)} graphs ({sum(each.total() for each in rebuilt.values()):,} vertices and edges,"
            f" {conflicts:,} conflicts), {stored:,} stored rows and {vectors:,} vectors equal a rebuild"
        )

    def views(self, db):
        views = {"vectors": Counter(self.query("select v::text from ledger_data.passage_vectors v"))}
        for name in STORED:
            views[f"stored {name}"] = Counter(self.query(f"select md5(t::text) from ledger_data.stored_{name} t"))
        for row in db.sql("select * from ledger_data.audience_graphs()"):
            tenant, scopes = row["tenant_id"], row["scopes"]
            views[f"the graph of {tenant} for {scopes}"] = graph_contents(db, tenant, scopes)
        return views

    def start(self, role, *arguments):
        # Forked, so that a killed worker is back at once. The supervisor holds no connection meanwhile.
        child = multiprocessing.get_context("fork").Process(
            target=role, name=role.__name__, args=(self.url, *arguments)
        )
        child.start()
        self.children.append(child)
        return child

    def wait(self, is_done):
        while True:
            done = is_done()
            for child in self.children:
                assert not child.exitcode, f"a {child.name} ended with {child.exitcode}"
            if done:
                return
            time.sleep(PAUSE * 2)

    def acknowledgements(self):
        return [line for path in self.folder.glob("writer-*") for line in path.read_text().splitlines()]

    def superuser(self):
        return psycopg.connect(self.server.url(database=databases.DATABASE), autocommit=True)

    def query(self, statement):
        with self.superuser() as connection:
            return connection.execute(statement).fetchall()

    def say(self, message):
        print(f"{time.monotonic() - self.began:5.0f} s  {message}", flush=True)


def require_same(name, expected, found):
    missing, extra = list(expected - found), list(found - expected)
    assert found == expected, f"{name}: {len(missing)} missing, {missing[:3]}; {len(extra)} extra, {extra[:3]}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--claims", type=int, default=100_000, help=f"a multiple of {BATCH}")
    parser.add_argument("--kills", type=int, default=36)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--seconds", type=int, default=1800, help="fail if the run takes longer")
    options = parser.parse_args()
    if options.claims <= 0 or options.claims % BATCH:
        parser.error(f"--claims must be a positive multiple of {BATCH}")

    def give_up(number, _):
        raise SystemExit(f"Not done after {options.seconds} s." if number == signal.SIGALRM else "Stopped.")

    signal.signal(signal.SIGALRM, give_up)
    signal.signal(signal.SIGTERM, give_up)
    signal.alarm(options.seconds)
    # Each outage would be reported by every process.
    logging.getLogger("ledger").setLevel(logging.ERROR)
    print(f"{options.claims:,} claims, {WRITERS} writers, {WORKERS} workers, seed {options.seed}", flush=True)
    with tempfile.TemporaryDirectory(prefix="ledger-soak-") as folder:
        Soak(Path(folder), options).run()


if __name__ == "__main__":
    main()
