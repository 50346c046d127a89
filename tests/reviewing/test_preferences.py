"""A reviewer picks the winner of a contest."""

import json

import pytest

from ledger import ALL_SCOPES, InvalidInput, NotFound
from tests.support.common import ACME, HQ, MARKER, dump, graph_contents, one_at_a_time, say, values, work
from tests.support.contests import contest

pytestmark = pytest.mark.citus


@pytest.fixture
def claims(db, repo):
    one_at_a_time(repo)
    ids = contest(repo)
    work(db)
    return ids


def in_force(db, **options):
    rows = db.sql("select * from ledger.preferences order by preference_no", **options)
    return [(row["claim_id"], row["is_preferred"], row["is_in_force"]) for row in rows]


def test_a_preference_is_dated_and_reversible(db, claims):
    repo, (_, bern) = db.repository("default", ["default"], actor="ann"), claims
    before = repo.settle()
    repo.prefer(bern, "saw the lease")
    during = repo.settle()
    [row] = db.sql("select * from ledger.preferences")
    assert (row["actor"], row["reason"], row["is_in_force"]) == ("ann", "saw the lease", True)
    assert before < row["known_at"] <= during
    assert values(repo.facts()) == ["bern"]

    repo.unprefer(bern)
    assert [values(repo.facts(known_at=time)) for time in (before, during, None)] == [["oslo"], ["bern"], ["oslo"]]
    assert in_force(db) == [(bern, True, False), (bern, False, False)]
    told = [each.record for each in repo.feed() if each.kind == "preference"]
    assert [(each["claim_id"], each["is_preferred"]) for each in told] == [(bern, True), (bern, False)]
    with pytest.raises(InvalidInput, match="nothing to undo"):
        repo.unprefer(bern)


def test_the_latest_preference_wins_until_it_is_undone(db, repo, claims):
    oslo, bern = claims
    repo.prefer(bern, "first")
    repo.prefer(oslo, "second")
    assert (values(repo.facts()), in_force(db)) == (["oslo"], [(bern, True, False), (oslo, True, True)])
    repo.unprefer(oslo)
    assert (values(repo.facts()), in_force(db)[0]) == (["bern"], (bern, True, True))


def test_later_news_ends_a_preference(db, repo, claims):
    repo.prefer(claims[1], "saw the lease")
    say(repo, ACME, HQ, "rome", source="gazette", valid_from="2023")
    work(db)
    assert (values(repo.facts()), values(repo.facts(valid_at="2022"))) == (["rome"], ["bern"])
    assert in_force(db) == [(claims[1], True, False)]


@pytest.mark.needs_age
def test_the_graph_follows_a_preference(db, repo, claims):
    before = graph_contents(db)
    repo.prefer(claims[1], "saw the lease")
    work(db)
    followed = graph_contents(db)
    db.rebuild()
    work(db)
    assert before != followed == graph_contents(db)


def test_only_an_accepted_claim_can_be_preferred(db, repo):
    weak = say(repo, ACME, HQ, "rome", confidence=0.1)
    work(db)
    with pytest.raises(InvalidInput, match="its state is candidate"):
        repo.prefer(weak, "a hunch")


def test_a_preference_is_hidden_with_its_claim(db, repo, claims):
    insider = db.repository("default", ["default", "secret"])
    rome = say(insider, ACME, HQ, "rome", source="memo", scopes=["secret"], observed_at="2020")
    work(db)
    before = repo.facts(), repo.review_queue()
    insider.prefer(rome, "saw the lease")
    assert (values(insider.facts()), insider.review_queue()) == (["rome"], [])
    assert (repo.facts(), repo.review_queue()) == before
    assert in_force(db, scopes=["default"]) == []
    assert "preference" not in {each.kind for each in repo.feed()}
    with pytest.raises(NotFound):
        repo.unprefer(rome)


def test_erasing_the_document_destroys_the_preference(cluster, database, db, repo, claims):
    repo.prefer(say_accepted(db, repo), MARKER)
    assert values(repo.facts()) == ["rome"]
    repo.erase(document="lease")
    assert (in_force(db), values(repo.facts())) == ([], ["oslo"])
    assert MARKER not in dump(cluster, database)
    assert db.repository(scopes=ALL_SCOPES).verify().ok


def test_an_export_carries_preferences_in_their_order(db, repo, claims, tmp_path):
    oslo, bern = claims
    rome = say_accepted(db, repo)
    for claim_id in (bern, oslo, bern, rome):
        repo.prefer(claim_id, f"for {claim_id}")
    repo.unprefer(rome)
    repo.export(tmp_path / "all")
    copy = db.repository("copy", ["default"])
    with pytest.raises(InvalidInput, match=r"preferences.*--as-reviewer"):
        copy.load(tmp_path / "all")
    assert copy.load(tmp_path / "all", as_reviewer=True).problems == []
    work(db)
    assert values(copy.facts()) == ["bern"]
    assert in_force(db, tenant="copy") == [(oslo, True, False), (bern, True, True)]

    copy.unprefer(bern)
    assert copy.load(tmp_path / "all", as_reviewer=True).created == 0
    assert values(copy.facts()) == ["oslo"]

    repo.export(tmp_path / "all.jsonld")
    nodes = json.loads((tmp_path / "all.jsonld").read_text())["@graph"]
    verdicts = [each for node in nodes for each in node.get("ledger:verdict", [])]
    assert verdicts == ["preferred"] * 4 + ["no longer preferred"]


def test_prefer_on_the_command_line(cli, repo, claims):
    bern = claims[1]
    assert "--reason" in cli("review", "prefer", bern, code=2).stderr
    cli("review", "prefer", *claims, "--reason", "both", code=2)
    assert "--undo does not go with accept" in cli("review", "accept", bern, "--undo", code=2).stderr
    assert cli("review", "prefer", bern, "--reason", "saw the lease").stdout == f"{bern}: preferred\n"
    assert values(repo.facts()) == ["bern"]
    cli("review", "prefer", bern, "--undo")
    assert values(repo.facts()) == ["oslo"]


def say_accepted(db, repo):
    rome = say(repo, ACME, HQ, "rome", source="landlord", document="lease", confidence=0.7, observed_at="2020")
    work(db)
    return rome
