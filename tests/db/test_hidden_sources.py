"""A source's id can itself be a secret."""

import psycopg
import pytest

from ledger import ALL_SCOPES
from ledger.db.database import Database
from ledger.records.caller import Caller
from ledger.schema import analysts
from tests.support.common import ACME, HQ, say

pytestmark = pytest.mark.citus

QUERIES = (
    "select source_id from ledger.sources",
    "select source_id from ledger.weights",
    "select target from ledger.withdrawals",
    "select record ->> 'source_id' from ledger.feed() where kind = 'weight'",
    "select record ->> 'target' from ledger.feed() where kind = 'withdrawal'",
)


def test_a_source_with_only_hidden_documents_is_not_named(cluster, database, db):
    everything = db.repository("default", ALL_SCOPES)
    for source, scope in (("registry", "default"), ("registry", "hr"), ("informant", "hr")):
        say(everything, ACME, HQ, "oslo", source=source, scopes=[scope])
    for source in ("registry", "informant"):
        everything.set_weight(source, 0.9)
        everything.retract(source=source, reason="wrong")
    for query in QUERIES:
        for scopes, named in ((["default"], {"registry"}), (["hr"], {"registry", "informant"})) * 4:
            assert {each for row in db.sql(query, scopes=scopes) for each in row.values()} == named, query

    admin = Database(cluster.url(database, "postgres"))
    analysts.add_analyst(admin, f"ana_{database}", Caller.checked("default", ["default"]))
    admin.close()
    with psycopg.connect(cluster.url(database, f"ana_{database}"), autocommit=True) as analyst:
        analyst.execute("set ledger.scopes = '*'")
        assert [analyst.execute(query).fetchall() for query in QUERIES] == [[("registry",)]] * len(QUERIES)


def test_a_weight_that_comes_before_its_documents_is_in_the_feed_and_shows_to_operators(db, repo):
    repo.set_weight("registry", 0.9)
    assert [item.kind for item in repo.feed()] == ["weight"]
    assert [len(db.sql(QUERIES[0], scopes=scopes)) for scopes in (ALL_SCOPES, ["default"]) * 6] == [1, 0] * 6
