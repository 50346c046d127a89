"""A later migration, and a check that a migrated ledger works."""

from ledger import Ledger
from tests.support.common import ACME, HQ, WordEmbedder, say, values, work
from tests.support.processes import command

ADDITIVE = """
    alter table ledger_data.jobs add column note text;
    create index claims_by_confidence on ledger_data.claims (tenant_id, confidence);
    create table ledger_data.notes (tenant_id text primary key, note text default '100% :of it');
"""


def assert_it_works(url):
    with Ledger.connect(url, WordEmbedder()) as db:
        repo = db.repository("default", ["default"])
        say(repo, ACME, HQ, "oslo")
        work(db)
        assert values(repo.facts()) == values(repo.search("headquartered").facts) == ["oslo"]
        assert repo.verify().ok
    assert "are as the migrations left them" in command(url, "doctor")
