"""A statement that runs alone, with no transaction or ping around it, behaves as one inside."""

from datetime import UTC

import pytest

from ledger import Ledger
from tests.support.common import ACME, HQ, WordEmbedder, say, values, work


def test_a_connection_that_the_server_closed_is_replaced_unnoticed(db, repo, superuser):
    say(repo, ACME, HQ, "oslo")
    work(db)
    ended = superuser.execute(
        "select pg_terminate_backend(pid, 5000) from pg_stat_activity"
        " where datname = current_database() and usename = 'ledger_operator'"
    )
    assert {each for (each,) in ended} == {True}
    assert values(repo.facts(ACME)) == ["oslo"]


@pytest.mark.parametrize("setting", ["timezone = 'Pacific/Kiritimati'", "default_transaction_isolation = serializable"])
def test_a_databases_own_defaults_change_nothing(cluster, database, superuser, setting):
    superuser.execute(f"alter database {database} set {setting}")
    with Ledger.connect(cluster.url(database), WordEmbedder()) as db:
        repo = db.repository(scopes=["default"])
        say(repo, ACME, HQ, "oslo", valid_to="9999-12-31T23:00:00Z")
        work(db)
        [[now]] = superuser.execute("select clock_timestamp()")
        [fact] = repo.facts(ACME, known_at=now)
    assert (fact.valid_to.hour, fact.valid_to.utcoffset()) == (23, UTC.utcoffset(None))
