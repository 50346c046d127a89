"""Finding entities by their names."""

import pytest

from ledger import ALL_SCOPES, InvalidInput, Ledger
from tests.support.common import ACME, HQ, WordEmbedder, say, work
from tests.support.mentions import mention, mention_all


def found(repo, name, **options):
    return [each.entity_id for each in repo.find_entities(name, **options)]


def supply(repo, **names):
    repo.add_entities({"entity_id": id, "name": name, "type": "company"} for id, name in names.items())


def test_misspelt_and_reordered_names_are_found(db, repo):
    supply(repo, a="Tidewater Shipping", b="Harbour Gazette", c="Tidal Power", d="東京電力ホールディングス")
    repo.add_entities([{"entity_id": "e", "name": "Tidewater", "type": "place"}])
    work(db, only=["names"])
    for _ in ("by spelling alone", "with vectors"):
        queries = ["Tidewatre Shiping", "gazette, harbour", "東京電力"]
        assert [found(repo, query)[0] for query in queries] == ["a", "b", "d"]
        assert found(repo, "Tidewater Shipping", type="place") == ["e"]
        assert found(repo, "tidewater", limit=2) == ["e", "a"]
        work(db)
    with pytest.raises(InvalidInput, match="name"):
        repo.find_entities(" ")


def test_an_id_or_an_exact_name_needs_no_worker_and_nothing_is_written(db, repo, superuser):
    supply(repo, a="Tidewater Shipping")
    say(repo, ACME, HQ, "oslo", document="doc")
    [(last,)] = superuser.execute("select last_value from ledger_data.numbers")
    assert [found(repo, each) for each in ("Tidewater Shipping", "a", "oslo", "nobody")] == [["a"], ["a"], ["oslo"], []]
    assert superuser.execute("select last_value from ledger_data.numbers").fetchone() == (last,)
    repo.retract(document="doc", reason="wrong")
    assert found(repo, "oslo") == []


def test_old_ids_and_merged_names_lead_to_the_survivor(db, repo):
    supply(repo, old="Facebook", new="Meta")
    work(db)
    repo.merge("old", "new")
    for query in ("old", "Facebook", "facebok"):
        assert [(each.entity_id, each.name) for each in repo.find_entities(query)] == [("new", "Meta")]


def test_hidden_and_withdrawn_names_neither_show_nor_crowd_out_others(db, repo):
    everyone = db.repository("default", ALL_SCOPES)
    mention_all(everyone, [(f"Acme {n}", None) for n in range(70)], document="secret", scopes=["deals"])
    gone = mention_all(repo, [(f"Acme {n}", None) for n in range(70, 140)], document="wrong")
    supply(repo, kept="Acme Anvil and Rocket Works")
    work(db)
    assert set(found(repo, "Acme 1")) <= set(gone)
    repo.retract(document="wrong", reason="wrong")
    assert [found(repo, query) for query in ("Acme 1", "Acme 70")] == [["kept"], ["kept"]]
    assert gone[0] not in found(repo, gone[0])


def test_the_index_has_one_entry_a_name_and_a_rebuild_makes_the_same(cluster, database, superuser):
    def contents():
        query = (
            "select entity_id, key from ledger_data.name_keys join ledger_data.entity_names using (tenant_id, name_no)"
        )
        return sorted(superuser.execute(query))

    embedder = WordEmbedder()
    with Ledger.connect(cluster.url(database), embedder) as db:
        repo = db.repository("default", ["default"])
        for n in range(4):
            mention(repo, "Acme", document=f"doc-{n}")
            if n % 2:
                work(db)
        assert embedder.seen.count("Acme") == 1
        before = contents()
        db.rebuild()
        assert contents() == []
        work(db)
        assert contents() == before


def test_another_embedder_gets_vectors_of_its_own(db, repo, cluster, database, superuser):
    supply(repo, a="Tidewater Shipping")
    work(db)
    with Ledger.connect(cluster.url(database), WordEmbedder(dimensions=3072)) as wide:
        other = wide.repository("default", ["default"])
        assert (found(other, "tidewater"), found(other, "unrelated")) == (["a"], [])
        work(wide)
        assert (found(other, "unrelated"), found(repo, "tidewater")) == (["a"], ["a"])
