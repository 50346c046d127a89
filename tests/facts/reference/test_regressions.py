"""Plain cases of the disagreements that comparing with the model has shown."""

import pytest

from tests.facts.reference.twin import entity_edges
from tests.support.common import ACME, HQ, at, graph_contents, one_at_a_time, say, states, work

pytestmark = pytest.mark.citus


@pytest.mark.parametrize("action", ["retract", "reject"])
def test_deciding_on_one_claim_leaves_the_others_to_the_workers(db, action):
    """Otherwise `impact` is wrong, and a visible claim's decisions name whoever dealt with a hidden one."""
    public = db.repository("default", ["default"])
    insider = db.repository("default", ["default", "deals"], actor="deal team")
    visible = say(public, ACME, HQ, "london")
    hidden = say(insider, ACME, HQ, "london", scopes=["deals"])
    work(db)
    insider.set_vocabulary({"version": "1", "open": False}, mode="replace")

    if action == "retract":
        insider.retract(claim=hidden, reason="wrong")
    else:
        insider.reject(hidden, "wrong")
    assert states(db)[visible] == "accepted"

    work(db)
    [explanation] = public.why(ACME)
    [evidence] = explanation.evidence
    assert evidence.state == "rejected"
    assert {decision.decided_by for decision in evidence.decisions} == {"promote", "validate"}


def test_a_later_review_reaches_the_claims_that_took_the_first_at_once(db, repo):
    first = say(repo, ACME, HQ, "london", document="filing")
    repo.reject(first, "wrong")
    again = say(repo, ACME, HQ, "london", document="filing", extractor_version="newer")
    work(db)
    assert states(db)[again] == "rejected"

    repo.accept(first)
    assert states(db)[again] == "accepted"


@pytest.mark.parametrize(
    ("half_life_days", "bern", "zug"),
    [
        pytest.param(3650, [{"valid_from": "2020", "observed_at": "2022"}], [{"valid_to": "2030"}], id="one decays"),
        pytest.param(
            None, [{"observed_at": "2020-06"}], [{"observed_at": "2020"}, {"observed_at": "2024"}], id="one draws near"
        ),
    ],
)
def test_the_graph_follows_a_tie_that_time_alone_turns(db, repo, half_life_days, bern, zug):
    one_at_a_time(repo, half_life_days=half_life_days)
    for city, claims in (("bern", bern), ("zug", zug)):
        for dates in claims:
            say(repo, ACME, HQ, city, source=city, **{"observed_at": "2020", **dates})

    for year, winner in ((2021, "bern"), (2023, "zug")):
        work(db, clock=at(year, 1, 1))
        assert [fact.object_id for fact in repo.facts(valid_at=year)] == [winner]
        assert [end for _, _, end, _, _ in entity_edges(graph_contents(db))] == [winner]


def test_impact_pools_support_as_the_workers_will(db):
    """A merge that is hidden from a claim's readers does not keep it accepted."""
    repo = db.repository("default", ["default", "deals"])
    firm = say(repo, ACME, HQ, "london", scopes=["default"])
    say(repo, ACME, HQ, "london", source="blog", scopes=["default"], confidence=0.4)
    other = say(repo, "org:acme-ltd", HQ, "london", source="news", scopes=["default"])
    repo.merge("org:acme-ltd", ACME, policy_scope=["default", "deals"])
    work(db)

    [change] = repo.impact(claim=firm)
    repo.retract(claim=firm, reason="wrong")
    work(db)
    assert [change.new_claim_ids] == [fact.claim_ids for fact in repo.facts()] == [[other]]
