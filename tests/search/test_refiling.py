"""Keywords and names are filed again when their version rises, with no new embedding."""

import pytest
from ledger.workers import index, remake

from ledger import Ledger
from ledger.testing import WordEmbedder
from ledger.text import name_keys, words
from tests.support.common import ACME, HQ, say, work


def fill(db):
    repo = db.repository("default", ["default"])
    say(repo, ACME, HQ, "oslo")
    repo.add_entities([{"entity_id": ACME, "name": "Acme Works", "identifiers": {"lei": "1"}}])
    work(db)
    repo.add_entities([{"entity_id": ACME, "name": "Acme Works", "identifiers": {"vat": "2"}}])
    work(db)
    return repo


def upgrade(monkeypatch):
    for part, module in (("keywords", words), ("names", name_keys)):
        monkeypatch.setattr(module, "VERSION", module.VERSION + 1)
        monkeypatch.setitem(remake.VERSIONS, part, module.VERSION)


@pytest.mark.citus
@pytest.mark.parametrize("are_keys_emptied", [False, True])
def test_what_older_code_filed_is_filed_again_and_nothing_is_embedded(
    cluster, database, superuser, monkeypatch, are_keys_emptied
):
    def keys():
        filed = "select unnest(name_key || identifier_keys || loose_keys) from ledger_data.entity_names"
        listed = "select key from ledger_data.name_keys"
        [filed, listed] = [sorted(key for (key,) in superuser.execute(each)) for each in (filed, listed)]
        assert filed == listed
        return filed

    def found(repo):
        results = repo.search("oslo", without=["vectors"])
        return [each.score > 0 for each in results.passages], [each.relevance > 0 for each in results.facts]

    embedder = WordEmbedder()
    with Ledger.connect(cluster.url(database), embedder) as db:
        with monkeypatch.context() as older:
            older.setattr(index, "_filed", lambda *_: (1, {"older": 1}))
            older.setattr(name_keys, "loose_keys", lambda _: [1])
            repo = fill(db)
        assert found(repo) != ([True], [True])
        older_keys, embedded = keys(), list(embedder.seen)
        if are_keys_emptied:  # As the migration from 0.1.0 leaves them.
            superuser.execute("truncate ledger_data.name_keys")

        upgrade(monkeypatch)
        work(db)
        assert embedder.seen == embedded
        assert found(repo) == ([True], [True])
        assert keys() == sorted({*older_keys, *name_keys.loose_keys("Acme Works")} - {1})
        assert superuser.execute("select from ledger_data.search_postings where term = 'older'").rowcount == 0
        assert not work(db).records


def test_an_older_worker_leaves_the_indexes_to_a_newer_one(db, monkeypatch):
    with monkeypatch.context() as newer:
        upgrade(newer)
        repo = fill(db)
    say(repo, ACME, "OWNS", "mill")
    repo.add_entities([{"entity_id": "mill", "name": "The Mill"}])
    assert [each.partition(" in ")[0] for each in work(db).skipped if "a newer release" in each] == ["index", "names"]
