"""Chunks that a release cut gain their context, and are cut anew only when their file is ingested again."""

import pytest

from ledger import Ledger
from ledger.testing import WordEmbedder
from tests.support.common import work
from tests.support.processes import command, finish, run_sql
from tests.support.scripted_model import NOTHING, approve, reader
from tests.support.stored import act_as

INGEST = """
import sys
import ledger
from ledger.testing import WordEmbedder

with ledger.Ledger.connect(sys.argv[1], WordEmbedder()) as db:
    db.repository("default", ["default"]).ingest(sys.argv[2], chunk_size=100)
    db.work(until_idle=True)
"""
TEXT = "# Ports\n\n## Zanzibar\n\n" + "It is a long way. " * 6 + "Acme makes anvils.\n\n## Quito\n\nBolt makes nails.\n"
FILED = "select count(*) from ledger_data.search_items where 'zanzibar' = any(terms)"
CHUNKS = "select span_start, text, context from ledger.chunks order by 1"


@pytest.mark.long
@pytest.mark.core
def test_they_gain_their_context_without_a_model(released, cluster, empty, model, tmp_path):
    model.script.update(extract=reader, glean=NOTHING, check=approve)
    url, path = cluster.url(empty, "postgres"), tmp_path / "notes.txt"
    path.write_text(TEXT)
    released.command("migrate", LEDGER_URL=url)
    with released.python("-c", INGEST, url, path) as process:
        finish(process)
    asked = len(model.asked("extract"))
    command(url, "migrate")

    with Ledger.connect(url, WordEmbedder()) as db:
        repo, old = db.repository("default", ["default"]), db.sql(CHUNKS)
        assert (asked, "# Quito" in old[1]["text"]) == (2, True)
        assert db.sql("select context from ledger.chunks") == [{"context": None}] * 2
        work(db)
        assert db.sql(CHUNKS) == [each | {"context": "Ports > Zanzibar"} for each in old]
        assert run_sql(url, FILED) == [(2,)]
        assert len(model.asked("extract")) == asked

        repo.ingest(path, chunk_size=100)
        work(db)
        assert [each["context"] for each in db.sql(CHUNKS)] == ["Ports > Zanzibar"] * 2 + ["Ports > Quito"]


def test_a_document_that_is_moved_meanwhile_gains_its_context_too(db, repo, superuser):
    repo.add_document("notes", "# Ports\n\nAcme makes anvils.", source_id="wiki")
    work(db)
    with superuser.transaction():
        act_as(superuser, "default", ["default"])
        superuser.execute("update ledger_data.chunks set context = null; select ledger_data.refill('contexts')")
    repo.move(document="notes", source_id="handbook", reason="filed wrongly")
    work(db)
    assert [each["context"] for each in db.sql(CHUNKS)] == ["Ports"]
