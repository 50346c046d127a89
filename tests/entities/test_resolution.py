"""Which entities are merged: by rule, by a model and by a reviewer."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks import resolution
from ledger import ALL_SCOPES, InvalidInput, Ledger
from ledger.entities import candidates
from ledger.testing import _vector
from tests.support.common import MARKER, WordEmbedder, dump, say, values, work
from tests.support.mentions import WITHOUT_A_MODEL, mention
from tests.support.processes import run_sql
from tests.support.scripted_model import NOTHING, Raw, approve, condense, last_message, relation

TYPES = {"version": "1", "open": True, "entity_types": {"company": {"identifiers": ["lei", "ticker"]}}}


@pytest.fixture(autouse=True)
def _script(model):
    model.script.update(glean=NOTHING, check=approve, judge={"verdict": "unsure"}, describe=condense)


def names_in(prompt):
    return {each["name"] for each in json.loads(prompt).values()}


def same(*pairs):
    """A judge that finds these pairs of names the same, and all others different."""
    return lambda body: {"verdict": "same" if names_in(last_message(body)) in map(set, pairs) else "different"}


def roots(repo, *ids):
    return [repo.entity(each).entity_id for each in ids]


def proposed(repo):
    return {frozenset((each.name, each.into_name)): each.waits_for for each in repo.merge_proposals()}


def supply(repo, entity_id, name, **identifiers):
    repo.add_entities([{"entity_id": entity_id, "name": name, "type": "company", "identifiers": identifiers}])


@pytest.mark.long
def test_eight_parallel_first_mentions_make_one_entity(model, db, cluster, database, tmp_path):
    spellings = ["Humana Inc", "Humana Inc.", "HUMANA INC", "Humana, Inc.", "humana inc", "Humana-Inc", "Humána Inc"]
    spellings.append("Humana_Inc")

    def extract(body):
        sentence = last_message(body).partition("Passage:\n")[2].strip()
        name, _, product = sentence.partition(" makes ")
        return {**NOTHING, "relations": [relation(sentence, name, "MAKES", product)]}

    model.script["extract"] = extract
    barrier = threading.Barrier(8)

    def arrive(n):
        (tmp_path / f"{n}.txt").write_text(f"{spellings[n]} makes product{n}", encoding="utf-8")
        with Ledger.connect(cluster.url(database), WordEmbedder()) as own:
            barrier.wait()
            own.repository("default", ["default"]).ingest(tmp_path / f"{n}.txt")
            work(own)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(arrive, range(8)))
    repo = db.repository("default", ["default"])
    [subject] = {fact.subject_id for fact in repo.facts()}
    assert (len(repo.facts()), len(repo.entity(subject).merged_ids)) == (8, 7)
    assert (model.asked("judge"), repo.merge_proposals()) == ([], [])
    assert repo.verify().ok


def test_a_person_and_a_place_with_one_name_stay_two(model, db, repo):
    ids = [mention(repo, "Jordan", type="person"), mention(repo, "Jordan", type="place")]
    shouted = mention(repo, "JORDAN", type="place")
    work(db)
    assert (roots(repo, *ids, shouted), model.asked("judge")) == ([*ids, ids[1]], [])


def test_two_likenesses_do_not_force_a_third(model, db, repo):
    a, b, c = "Ann Lee Smith", "Ann Smith", "Ann May Smith"
    model.script["judge"] = same((a, b), (b, c))
    ids = [mention(repo, name) for name in (a, b, c)]
    work(db)
    first, second, third = roots(repo, *ids)
    assert first != third
    assert second in (first, third)
    assert list(proposed(repo).values()) == ["review"]


def test_clusters_merge_when_every_cross_pair_is_the_same(model, db, repo):
    model.script["judge"] = {"verdict": "same"}
    ids = []
    for name in ("Acme", "ACME", "Acme Corp", "Acme Corporation"):
        ids.append(mention(repo, name))
        work(db)
    assert set(roots(repo, *ids)) == {ids[0]}
    assert len(model.asked("judge")) == 3
    assert "acme" not in repr(db.sql("select * from ledger.merges")).lower()


def test_an_undone_merge_is_not_made_again(model, db, repo):
    model.script["judge"] = {"verdict": "same"}
    a, b = mention(repo, "Sinn Fein"), mention(repo, "Sinn Féin")
    work(db)
    say(repo, a, "OWNS", "mill")
    say(repo, b, "OWNS", "forge")
    work(db)
    assert values(repo.facts(a)) == ["forge", "mill"]

    repo.unmerge(b)
    mention(repo, "SINN FEIN")
    work(db)
    db.rebuild()
    work(db)
    assert (values(repo.facts(a)), values(repo.facts(b))) == (["mill"], ["forge"])
    assert repo.merge_proposals() == []


def test_identifiers_decide_first(model, db, repo):
    model.script["judge"] = {"verdict": "same"}
    repo.set_vocabulary(TYPES)
    renamed, other = mention(repo, "Facebook", lei="1"), mention(repo, "Initech", lei="2")
    twin, alias = mention(repo, "Initech", lei="3"), mention(repo, "Penetrode", lei="2")
    undeclared = [mention(repo, name, colour="red") for name in ("Globex", "Hooli")]
    work(db)
    supply(repo, "org:meta", "Meta", lei="1")
    work(db)
    assert roots(repo, renamed, other, twin, alias, *undeclared) == ["org:meta", other, twin, other, *undeclared]
    assert (model.asked("judge"), repo.merge_proposals()) == ([], [])


def test_an_identifier_counts_once_it_is_declared(db, repo):
    a, b = mention(repo, "Facebook", lei="1"), mention(repo, "Meta", lei="1")
    work(db)
    repo.set_vocabulary(TYPES)
    work(db)
    assert roots(repo, b) == [a]


def test_a_name_that_identifiers_make_ambiguous_needs_a_judge(db, repo):
    repo.set_vocabulary(TYPES)
    ids = [mention(repo, "Initech", lei="1"), mention(repo, "Initech", lei="2"), mention(repo, "Initech")]
    work(db, only=WITHOUT_A_MODEL)
    assert roots(repo, *ids) == ids
    assert {frozenset((each.entity_id, each.into_id)) for each in repo.merge_proposals()} == {
        frozenset((ids[2], each)) for each in ids[:2]
    }


def test_supplied_entities_are_left_to_a_reviewer(model, db, repo):
    model.script["judge"] = {"verdict": "same"}
    repo.set_vocabulary(TYPES)
    supply(repo, "a", "Acme")
    supply(repo, "b", "ACME", lei="1")
    work(db)
    assert proposed(repo) == {frozenset(("Acme", "ACME")): "review"}
    supply(repo, "c", "Anvils", lei="1")
    either = mention(repo, "Rockets", lei="1")
    work(db)
    assert (roots(repo, "a", "b", "c", either), model.requests) == (["a", "b", "c", either], [])
    found = sorted((each.basis, each.waits_for) for each in repo.merge_proposals())
    assert found == [("identifier", "review")] * 3 + [("same name", "review")]


def test_a_supplied_id_survives_and_takes_a_name_only_through_a_judge(model, db, repo):
    model.script["judge"] = {"verdict": "same"}
    extracted = mention(repo, "Acme", "Makes anvils.")
    supply(repo, "org:acme", "Acme")
    say(repo, "org:acme", "OWNS", "mill")
    work(db, only=WITHOUT_A_MODEL)
    assert [(each.entity_id, each.into_id) for each in repo.merge_proposals()] == [(extracted, "org:acme")]
    work(db)
    assert roots(repo, extracted) == ["org:acme"]
    [prompt] = model.asked("judge")
    assert "Makes anvils." in prompt
    assert "Acme OWNS mill" in prompt


def test_a_pair_gets_one_verdict(model, db, repo):
    model.script["judge"] = lambda body: {"verdict": "different" if "Jets" in last_message(body) else "unsure"}
    for name in (
        "New York Jets",
        "New York Mets",
        "IBM",
        "International Business Machines",
        "March 2016",
        "March 2020",
    ):
        mention(repo, name)
    work(db)
    mention(repo, "NEW YORK METS", "A team.")
    mention(repo, "IBM", "A firm.")
    db.rebuild()
    work(db)
    assert len(model.asked("judge")) == 2
    assert proposed(repo) == {frozenset(("IBM", "International Business Machines")): "review"}


@pytest.mark.citus
def test_names_that_share_no_letters_are_proposed_by_meaning_whatever_is_hidden(cluster, database):
    class Synonyms(WordEmbedder):
        def embed(self, texts):
            meanings = [text.replace("Big Blue", "Watson") for text in texts]
            return [_vector(meaning, 64) + _vector(text, 64) / 5 for meaning, text in zip(meanings, texts, strict=True)]

    with Ledger.connect(cluster.url(database), Synonyms()) as db:
        repo = db.repository("default", ["default"])
        hidden = db.repository("default", ["hr"])
        namesakes = [{"entity_id": f"h{n}", "name": name} for n, name in enumerate(["Big Blue", "Watson"] * 8)]
        hidden.add_entities(namesakes[:8])
        resolution.mention(repo, ["Big Blue", "Watson", *resolution.names(300)])
        hidden.add_entities(namesakes[8:])
        work(db, only=WITHOUT_A_MODEL)
        assert [{each.name, each.into_name} for each in repo.merge_proposals(1000) if each.basis == "meaning"] == [
            {"Big Blue", "Watson"}
        ]


@pytest.mark.parametrize("reply", [{"verdict": "yes"}, ["same"], Raw("They are the same.")])
def test_a_reply_without_a_verdict_fails_visibly(model, db, repo, reply):
    model.script["judge"] = reply
    ids = [mention(repo, "Acme"), mention(repo, "Acme Corp")]
    assert db.work().failures[0].startswith("judge")
    assert roots(repo, *ids) == ids
    model.script["judge"] = {"verdict": "same"}
    db.retry()
    work(db)
    assert roots(repo, ids[1]) == ids[:1]


def test_a_refusal_during_the_call_stands(model, db, repo):
    ids = [mention(repo, "Acme"), mention(repo, "Acme Corp")]
    model.script["judge"] = lambda body: repo.keep_apart(*ids) or {"verdict": "same"}
    work(db)
    assert (roots(repo, *ids), len(model.asked("judge"))) == (ids, 1)


def test_a_models_merge_shows_only_to_those_who_see_its_grounds(model, db, repo):
    model.script["judge"] = {"verdict": "same"}
    everyone = db.repository("default", ALL_SCOPES)
    across = [mention(repo, "Falcon"), mention(everyone, "Project Falcon", scopes=["deals"])]
    within = [mention(repo, "Acme"), mention(repo, "Acme Corp")]
    mention(everyone, "Acme", f"About to buy {MARKER}.", scopes=["deals", "default"])
    say(everyone, within[0], "BUYS", MARKER, scopes=["deals"])
    work(db)
    assert roots(everyone, *across, *within) == [across[0], across[0], within[0], within[0]]
    assert [MARKER in prompt for prompt in model.asked("judge")] == [False, False]
    assert (proposed(repo), repo.entity(across[0]).merged_ids, roots(repo, within[1])) == ({}, [], within[:1])
    assert roots(db.repository("default", ["deals"]), across[1]) == across[1:]


def test_a_reviewer_decides_on_the_command_line(cli, repo, monkeypatch):
    monkeypatch.delenv("LEDGER_MODEL_URL")
    monkeypatch.delenv("LEDGER_MODEL")
    acme, corp = mention(repo, "Acme", "Makes anvils."), mention(repo, "Acme Corp", "Sells rockets.")
    jets, mets = mention(repo, "New York Jets"), mention(repo, "New York Mets")
    mention(repo, "Globex")
    mention(repo, "Globex Inc", document="wrong")
    assert "wait" not in cli("work", "--until-idle").stderr
    assert "Globex Inc" in cli("merge").stdout
    repo.retract(document="wrong", reason="wrong")
    assert len(cli("merge", "--json").rows) == 2
    cli("merge", corp, acme)
    cli("merge", jets, mets, "--keep-apart")
    assert cli("merge", "--json").rows == []
    cli("merge", jets, code=2)
    with pytest.raises(InvalidInput, match="Unmerge"):
        repo.keep_apart(acme, corp)
    assert cli("entities", "acme corporation", "--json").rows[0]["entity_id"] == acme
    assert "Sells rockets. Makes anvils." in cli("entity", corp).stdout


@pytest.mark.citus
@pytest.mark.parametrize("whole_tenant", [False, True])
def test_erasure_leaves_nothing(model, db, repo, cluster, database, superuser, whole_tenant):
    def keys():
        return superuser.execute("select count(*) from ledger_data.name_keys").fetchone()[0]

    supply(repo, "org:acme", "Acme")
    kept = mention(repo, "Acme Corp", "Makes anvils.")
    mention(repo, "Acme Corp", "Sells rockets.")
    work(db)
    keys_before = keys()
    orphan = mention(repo, f"Acme Corp {MARKER}", document="leak")
    mention(repo, "Acme Corp", f"Owns {MARKER}.", document="leak")
    repo.add_entities([{"entity_id": kept, "name": MARKER, "source_document_id": "leak"}])
    work(db)
    assert MARKER in repo.entity(kept).description
    assert orphan in repr(repo.merge_proposals())

    if whole_tenant:
        db.erase_tenant("default")
    else:
        repo.erase(document="leak")
    text = dump(cluster, database)
    assert [each for each in (MARKER, orphan, *[kept] * whole_tenant) if each in text] == []
    work(db)
    assert keys() == (0 if whole_tenant else keys_before)
    if not whole_tenant:
        assert repo.entity(kept).description == "Makes anvils. + Sells rockets."
        assert proposed(repo) == {frozenset(("Acme", "Acme Corp")): "review"}


def test_those_merged_through_an_erased_entity_find_each_other_again(db, repo):
    mention(repo, "Acme", document="first")
    others = [mention(repo, name) for name in ("ACME", "acme")]
    work(db)
    repo.erase(document="first")
    work(db)
    assert roots(repo, *others) == others[:1] * 2


def test_work_grows_near_linearly(cluster, monkeypatch):
    compared = []
    compare = candidates.likeness
    monkeypatch.setattr(candidates, "likeness", lambda *pair: compared.append(1) or compare(*pair))

    def cost(size):
        name = cluster.create()
        compared.clear()
        run_sql(cluster.url(name, "postgres"), "analyze")  # The worst statistics: those of empty tables.
        with Ledger.connect(cluster.url(name), WordEmbedder()) as db:
            resolution.mention(db.repository("default", ["default"]), resolution.names(size))
            # As autovacuum does first. The tables now have their sizes, but no statistics of their columns.
            run_sql(cluster.url(name, "postgres"), "vacuum")
            work(db, only=WITHOUT_A_MODEL)
        rows = resolution.rows_read(cluster.url(name, "postgres"))
        cluster.drop(name)
        return rows, len(compared)

    (few_rows, _), (many_rows, comparisons) = cost(400), cost(1600)
    # All pairs would read 16 times as much, and compare each name with 800 others.
    assert 400 < many_rows < 7 * few_rows
    assert 100 < comparisons < 20 * 1600
