"""A new vocabulary does nothing to stored claims that its writer did not ask for."""

import pytest

from ledger import ALL_SCOPES, InvalidInput
from tests.support.common import ACME, HQ, say, values, work, write_folder

pytestmark = pytest.mark.citus


def facts(db, repo):
    work(db, only=["validate", "promote"])
    return sorted(values(repo.facts()))


def folder(path, predicates, said, version="1"):
    cited = {"subject_id": ACME, "source_document_id": path.name, "extractor_version": "1"}
    return write_folder(
        path,
        vocabulary={"version": version, "predicates": predicates},
        documents=[{"document_id": path.name, "source_id": "registry", "text": " ".join(said)}],
        claims=[cited | {"predicate": predicate, "value": word, "quote": word} for word, predicate in said.items()],
    )


@pytest.mark.parametrize("version", ["1", "2"])
def test_a_second_folder_is_refused_until_it_is_added(cli, db, repo, tmp_path, version):
    first = folder(tmp_path / "first", {"MAKES": {}}, {"anvils": "MAKES", "rope": "MAKES"})
    second = folder(tmp_path / "second", {"OWNS": {}}, {"mill": "OWNS", "junk": "OTHER"}, version)
    cli("load", first)
    before = repo.checkpoint()

    refusal = cli("load", second, code=1).stderr
    assert "--vocabulary add" in refusal
    if version == "2":
        assert "reject 2 stored claim(s) (MAKES)" in refusal
        assert "--vocabulary replace" in refusal
    assert repo.checkpoint() == before

    cli("load", second, "--vocabulary", "add")
    assert facts(db, repo) == ["anvils", "mill", "rope"]
    again = [repo.load(first), repo.load(second), repo.load(second, vocabulary="add")]
    assert [(each.created, each.refused) for each in again] == [(0, 0)] * 3
    assert repo.verify().ok


def test_it_can_be_replaced_on_purpose_and_added_back(db, repo, tmp_path):
    first = folder(tmp_path / "first", {"MAKES": {}}, {"anvils": "MAKES"})
    repo.load(first)
    report = repo.load(folder(tmp_path / "second", {"OWNS": {}}, {"mill": "OWNS"}, "2"), vocabulary="replace")
    assert "reject 1 stored claim(s)" in report.notes[0]
    assert facts(db, repo) == ["mill"]
    repo.load(first, vocabulary="add")
    assert facts(db, repo) == ["anvils", "mill"]


@pytest.mark.parametrize("is_validated", [False, True])
@pytest.mark.parametrize(
    ("old", "new", "effect"),
    [
        (None, {}, "reject 1"),
        ({"open": True}, {"predicates": {"OWNS": {}}}, "reject 1"),
        ({"predicates": {HQ: {}}}, {"predicates": {HQ: {"subject_types": ["person"]}}}, "reject 1"),
        ({"predicates": {"SEAT": {"aliases": [HQ]}}}, {"predicates": {"SEAT": {}}}, "reject 1"),
        ({"predicates": {"SEAT": {"aliases": [HQ]}}}, {"open": True}, "drop the rules of 1 .*: aliases"),
        ({"predicates": {HQ: {"cardinality": "one"}}}, {"open": True}, "drop the rules of 1 .*: cardinality"),
    ],
)
def test_each_way_to_lose_claims_is_refused(db, repo, old, new, effect, is_validated):
    if old:
        repo.set_vocabulary({"version": "1", **old})
    repo.add_entities([{"entity_id": ACME, "type": "company"}])
    say(repo, ACME, HQ, "oslo")
    if is_validated:
        facts(db, repo)
    with pytest.raises(InvalidInput, match=f"it would {effect}"):
        repo.set_vocabulary({"version": "2", **new})
    assert facts(db, repo) == ["oslo"]


def test_claims_that_have_nothing_to_lose_are_no_obstacle(db, repo):
    repo.set_vocabulary({"version": "1", "predicates": {HQ: {}}})
    say(repo, ACME, "UNLISTED", "x")
    repo.retract(claim=say(repo, ACME, HQ, "rome"), reason="wrong")
    repo.reject(say(repo, ACME, HQ, "bern"), "wrong")
    repo.accept(say(repo, ACME, HQ, "oslo"))
    repo.set_vocabulary({"version": "2"})
    assert facts(db, repo) == ["oslo"]


@pytest.mark.parametrize(
    "rule",
    [
        {"cardinality": "one"},
        {"ttl_days": 1},
        {"half_life_days": 1},
        {"min_score": 1},
        {"accept_at": 1},
        {"review": True},
    ],
)
def test_a_folder_does_not_change_the_rules_of_earlier_claims(db, repo, tmp_path, rule):
    repo.load(folder(tmp_path / "first", {"MAKES": {}}, {"anvils": "MAKES", "rope": "MAKES"}))
    second = folder(tmp_path / "second", {"MAKES": rule}, {"nails": "MAKES"}, "2")
    change = f"change the rules of 2 stored claim(s) (MAKES: {next(iter(rule))})"
    for mode in (None, "add"):
        assert change in repo.load(second, vocabulary=mode).problems[0].reason
    assert facts(db, repo) == ["anvils", "rope"]
    assert change in repo.load(second / "vocabulary.json").notes[0]


def test_adding_keeps_what_either_admits(db, repo):
    present = {HQ: {"cardinality": "one", "aliases": ["SEAT"], "subject_types": ["company"], "object_types": ["city"]}}
    repo.set_vocabulary({"version": "a", "predicates": present})
    given = {HQ: {"aliases": ["BASE"], "subject_types": ["club"]}}
    repo.set_vocabulary({"version": "b", "predicates": given, "entity_types": {"club": {}}}, mode="add")
    [row] = db.sql("select version, definition from ledger.vocabularies where is_in_force")
    joined = row["definition"]["predicates"][HQ]
    assert (row["version"], joined["cardinality"], joined["aliases"]) == ("a+b", "one", ["SEAT", "BASE"])
    assert (joined["subject_types"], joined["object_types"]) == (["company", "club"], [])
    with pytest.raises(InvalidInput, match="'SEAT' already means"):
        repo.set_vocabulary({"version": "c", "predicates": {"SEAT": {}}}, mode="add")
    with pytest.raises(InvalidInput, match="mode"):
        repo.set_vocabulary({"version": "c"}, mode="merge")


def test_hidden_claims_are_neither_harmed_nor_counted(db):
    public, everyone = db.repository("default", ["default"]), db.repository("default", ALL_SCOPES)
    say(public, ACME, HQ, "oslo")
    say(everyone, ACME, HQ, "vault", scopes=["hr"])
    say(everyone, ACME, "PAYS", "ann", scopes=["hr"])
    with pytest.raises(InvalidInput, match=rf"it would reject 1 stored claim\(s\) \({HQ}\)\. Add"):
        public.set_vocabulary({"version": "1"})
    for mode, rules in (("replace", {}), (None, {"open": True, "predicates": {"PAYS": {"review": True}}})):
        with pytest.raises(InvalidInput, match=r"^it would affect claims outside your scopes\D*$"):
            public.set_vocabulary({"version": "1", **rules}, mode=mode)
    public.set_vocabulary({"version": "1", "predicates": {"OWNS": {}}}, mode="add")
    assert facts(db, everyone) == ["ann", "oslo", "vault"]
    everyone.set_vocabulary({"version": "2"}, mode="replace")
    assert facts(db, everyone) == []
