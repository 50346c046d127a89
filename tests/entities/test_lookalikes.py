"""Loaded entities are compared by name, and only a reviewer merges them."""

import pytest

from benchmarks import lookalikes, resolution
from ledger import ALL_SCOPES, Ledger
from tests.support.common import DATA, WordEmbedder, needs_data, work
from tests.support.mentions import WITHOUT_A_MODEL, mention
from tests.support.processes import run_sql


def load(repo, *names, **fields):
    repo.add_entities({"entity_id": name, "name": name, **fields} for name in names)


def pairs(repo):
    return {frozenset((each.entity_id, each.into_id)): each.basis for each in repo.merge_proposals(10_000)}


@pytest.mark.core
def test_likely_pairs_are_proposed_with_a_reason_and_no_model_merges_them(model, db, repo):
    model.script["judge"] = {"verdict": "same"}
    alike = {
        ("Sinn Féin", "Sinn Fein"): "same name",
        ("SiemensAG", "Siemens AG"): "same name",
        ("Friedrich Buchenberg", "Fridrich Buchenberg"): "spelling",
        ("Moorfields Eye Hospital", "Moorfields Eye Hospital Trust"): "words",
        ("Acme Ltd", "ACME Limited"): "spelling",
        ("Gilbert & Sons Co.", "Gilbert and Sons Company"): "spelling",
        ("Tyco Intl", "Tyco International"): "spelling",
        ("Scholz, Olaf", "Olaf Scholz"): "words",
        ("IBM", "International Business Machines"): "initials",
    }
    unlike = ["Kings Hospital", "Queens Hospital", "Apollo 11", "Apollo 12", "Pius II", "Pius III", "Ann Lee", "Bo Lee"]
    unlike += ["Bolt Ltd", "Cog Limited"]
    load(repo, *(name for pair in alike for name in pair), *unlike)
    work(db)
    assert pairs(repo) == {frozenset(pair): basis for pair, basis in alike.items()}
    assert {each.waits_for for each in repo.merge_proposals()} == {"review"}
    assert len({each.reason for each in repo.merge_proposals()}) == 4
    assert (model.requests, db.sql("select * from ledger.merges")) == ([], [])


def test_a_common_word_is_not_enough(db, repo):
    load(repo, "Hospital", "Zanzibar", "Zanzibar Hospital", *(f"{name[:13]} Hospital" for name in resolution.names(70)))
    work(db)
    assert [pair for pair in pairs(repo) if pair & {"Hospital", "Zanzibar"}] == [{"Zanzibar", "Zanzibar Hospital"}]


def test_types_identifiers_and_refusals_keep_names_apart(db, repo):
    repo.set_vocabulary({"version": "1", "open": True, "entity_types": {"company": {"identifiers": ["lei"]}}})
    load(repo, "Jordan", type="place")
    load(repo, "JORDAN", type="person")
    load(repo, "Initech", type="company", identifiers={"lei": "1"})
    load(repo, "INITECH", type="company", identifiers={"lei": "2"})
    load(repo, "Acme", "ACME")
    work(db)
    assert list(pairs(repo)) == [{"Acme", "ACME"}]
    repo.keep_apart("Acme", "ACME")
    db.rebuild()
    work(db)
    assert pairs(repo) == {}


def test_a_name_loaded_after_an_extracted_one_meets_it(db, repo):
    extracted = mention(repo, "Acme Corp")
    work(db, only=WITHOUT_A_MODEL)
    load(repo, "Acme")
    work(db, only=WITHOUT_A_MODEL)
    assert list(pairs(repo)) == [{extracted, "Acme"}]


@pytest.mark.core
def test_a_corrected_name_takes_its_proposals_with_it(db, repo):
    load(repo, "Globex", "Initech")
    for name in ("GLOBEX", "INITECH", "GLOBEX"):
        repo.add_entities([{"entity_id": "x", "name": name}])
        work(db)
        assert list(pairs(repo)) == [{"x", name.title()}]


@pytest.mark.core
def test_hidden_names_change_nothing(db):
    """They would fill the public names' blocks, make their words common, and be better matches."""
    public = ["Zanzibar Trading", "Zanzibar Trading House", "Zanzibar Tradin"]
    seen = []
    for tenant, hidden in ("plain", []), ("crowded", [f"Zanzibar Trading{'.' * n}" for n in range(1, 80)]):
        load(db.repository(tenant, ["secret"]), *hidden)
        load(repo := db.repository(tenant, ["default"]), *public)
        work(db)
        seen.append(repo.merge_proposals())
    assert len(seen[0]) >= 2
    assert seen[0] == seen[1]
    assert {"Zanzibar Trading", "Zanzibar Trading."} in list(pairs(db.repository("crowded", ALL_SCOPES)))


@pytest.mark.long
def test_work_follows_the_number_of_names(cluster):
    def cost(size):
        name = cluster.create()
        run_sql(cluster.url(name, "postgres"), "analyze")  # The worst statistics: those of empty tables.
        with Ledger.connect(cluster.url(name), WordEmbedder()) as db:
            names = resolution.names(size)
            load(db.repository("default", ["secret"]), *names[: size // 2])
            load(repo := db.repository("default", ["default"]), *names[size // 2 :])
            work(db, only=["validate", "promote", "project", "names", "resolve"])
            assert len(pairs(repo)) >= size // 10
        rows = resolution.rows_read(cluster.url(name, "postgres"))
        cluster.drop(name)
        return rows

    assert 500 < cost(2000) < 7 * cost(500)


@needs_data
@pytest.mark.long
def test_real_names(db):
    hospitals = lookalikes.two_lists(db, DATA / "names" / "Hospital", only_paired=True)
    labelled, _ = lookalikes.labelled_pairs(db, DATA / "names" / "pairs.csv")
    for right, proposed, true in (hospitals, labelled):
        assert right / proposed > 0.78
        assert right / true > 0.58
