"""Databases on a Citus cluster that someone else runs. LEDGER_TEST_CITUS_URL names its coordinator and a superuser."""

import itertools
import os
import secrets
from contextlib import closing, contextmanager

import psycopg
from psycopg.conninfo import make_conninfo

from ledger.db.database import Database
from ledger.embedded import databases
from ledger.schema import migrating, prerequisites
from ledger.schema.citus import logins
from tests.support.processes import command, run_sql

URL = os.environ.get("LEDGER_TEST_CITUS_URL")
SHARDS = 4
NODES = "select nodename, nodeport from pg_dist_node where noderole = 'primary' order by groupid"


class Cluster:
    """Like `testing.Cluster`. Each database is on the coordinator and two workers, and a third is left to be added."""

    def __init__(self, server):
        """`server` only lends its programs."""
        self.server = server
        self.coordinator, *self.workers = run_sql(URL, NODES)
        self._prefix = f"test_{secrets.token_hex(4)}"
        self._numbers = itertools.count()
        self._names = set()
        self._clones = set()  # of the distributed ledger
        with alone():
            self.run(prerequisites.ROLES, databases.OPERATOR_ROLE)
        self._template = self.create_migrated()
        self.distribute(self._template, f"--shards={SHARDS}")

    def run(self, *statements):
        run_sql(URL, *statements)

    def create(self, template=None):
        """A clone of the distributed ledger, or of another template."""
        name = f"{self._prefix}_{next(self._numbers)}"
        self._names.add(name)
        source = template or self._template
        for node in (self.coordinator, *self.workers[:2]):
            # Citus keeps a connection to each database, and a template must have none.
            run_sql(
                self.url(None, "postgres", node),
                f"select pg_terminate_backend(pid) from pg_stat_activity where datname = '{source}'",
                f"create database {name} template {source} strategy file_copy",
                f"grant create on database {name} to ledger_owner",
            )
        if not template or template in self._clones:
            self._clones.add(name)
            with self._transaction(name) as transaction:
                logins.admit_owner(transaction)
        return name

    def create_empty(self):
        name = self.create("template0")
        url = self.url(name, "postgres")
        run_sql(url, prerequisites.AGE, "create extension citus")
        run_sql(url, "select citus_set_coordinator_host('{}', {})".format(*self.coordinator))
        for node in self.workers[:2]:
            run_sql(self.url(name, "postgres", node), "create extension citus")
        return name

    def create_migrated(self):
        """A ledger that is not distributed yet."""
        name = self.create_empty()
        migrating.migrate(self.url(name, "postgres"))
        return name

    def adding(self, workers):
        return [part for node in self.workers[:workers] for part in ("--add-node", *node)]

    def distribute(self, name, *options, workers=2):
        with alone():
            return command(self.url(name, "postgres"), "distribute", *self.adding(workers), *options)

    def add_third_worker(self, name):
        run_sql(self.url(None, "postgres", self.workers[2]), f"create database {name} template template0")
        run_sql(self.url(name, "postgres", self.workers[2]), "create extension citus")
        assert "on 3 node(s)" in self.distribute(name, workers=3)

    def drop(self, name):
        self._names.discard(name)
        for node in (self.coordinator, *self.workers):
            run_sql(self.url(None, "postgres", node), f"drop database if exists {name} with (force)")

    def close(self):
        for name in list(self._names):
            self.drop(name)

    def url(self, name, user=databases.OPERATOR, node=None):
        """`postgres` stands for the superuser of the address."""
        place = {"host": node[0], "port": node[1]} if node else {}
        return make_conninfo(URL, dbname=name, user=None if user == "postgres" else user, **place)

    @contextmanager
    def _transaction(self, name):
        with alone(), closing(Database(self.url(name, "postgres"))) as database, database.transaction() as transaction:
            yield transaction


@contextmanager
def alone():
    """Roles belong to a whole server, so parallel test processes take turns to change them."""
    with psycopg.connect(URL, autocommit=True) as connection:
        connection.execute("select pg_advisory_lock(1)")
        yield
