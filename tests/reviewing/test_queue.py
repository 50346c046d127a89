"""What waits for a reviewer, and in which order."""

import pytest

from ledger import InvalidInput
from tests.support.common import ACME, HQ, one_at_a_time, say, states, values, work
from tests.support.contests import QUOTE, contest, listed, minutes, reworded

pytestmark = pytest.mark.citus


@pytest.fixture
def queue(db, repo):
    """Some rows of each kind, in the order that they should be listed."""
    predicates = {HQ: {"cardinality": "one", "aliases": ["BASED_IN"], "half_life_days": 9000}, "OWNS": {"review": True}}
    repo.set_vocabulary({"version": "1", "open": True, "predicates": predicates})
    weak = [say(repo, subject, "LIKES", "tea", confidence=0.1, source="forum") for subject in ("org:b", ACME)]
    changed = [reworded(repo, subject, f"minutes of {subject}") for subject in (ACME, "org:b")]
    clear, close = contest(repo, winner=1, rival=0.7), contest(repo, "org:b", winner=0.81)
    owned = [say(repo, ACME, "OWNS", each) for each in ("mill", "forge")]
    say(repo, "org:c", HQ, "oslo")
    say(repo, "org:c", HQ, "oslo", source="news")
    work(db)
    kinds = {"review": owned, "contest": close + clear, "wording": changed, "support": weak}
    return [(claim_id, kind) for kind, ids in kinds.items() for claim_id in ids]


def test_the_queue_has_four_parts_and_the_view_has_the_same_rows(db, repo, queue):
    assert listed(repo) == queue
    rows = db.sql("select claim_id, waits_for from ledger.review_queue")
    assert sorted((row["claim_id"], row["waits_for"]) for row in rows) == sorted(queue)
    winner, rival = repo.review_queue(subject="org:b", waits_for="contest")
    [fact] = repo.facts("org:b", HQ)
    assert (winner.status, rival.status, winner.fact_id, rival.fact_id) == ("current", "conflict", *[fact.fact_id] * 2)
    assert winner.belief == rival.belief == pytest.approx(fact.belief, abs=1e-6)


@pytest.mark.parametrize("size", [1, 3, 10])
def test_pages_give_each_row_once(repo, queue, size):
    page = repo.review_page(limit=size)
    items = list(page.items)
    while page.next:
        page = repo.review_page(limit=size, after=page.next)
        items += page.items
    assert [(each.claim_id, each.waits_for) for each in items] == queue


def test_deciding_one_page_does_not_shift_the_next(repo, queue):
    page = repo.review_page(limit=4)
    repo.accept([claim_id for claim_id, _ in queue[:2]])
    repo.prefer(queue[3][0], "saw the lease")
    assert [(each.claim_id, each.waits_for) for each in repo.review_page(after=page.next).items] == queue[4:]
    with pytest.raises(InvalidInput, match="not the `next`"):
        repo.review_page(after=repo.facts_page(limit=1).next)


def test_filters(repo, queue):
    for kind in ("review", "contest", "wording", "check", "support"):
        assert listed(repo, waits_for=kind) == [each for each in queue if each[1] == kind]
    assert listed(repo, subject="org:b") == [queue[n] for n in (2, 3, 7, 8)]
    assert listed(repo, predicate="BASED_IN") == listed(repo, source="news") == queue[2:6]
    assert listed(repo, predicate="MERGER") == listed(repo, source="board") == queue[6:8]
    assert listed(repo, subject=ACME, source="forum") == queue[9:]
    assert listed(repo, subject="nobody") == []
    with pytest.raises(InvalidInput, match="waits_for"):
        repo.review_queue(waits_for="tea")


def test_the_command_line_filters_and_pages(cli, queue):
    first = cli("review", "--waits-for", "contest", "--limit", 3, "--json")
    rest = cli("review", "--waits-for", "contest", "--after", first.stderr.split()[-1], "--json")
    assert [(row["claim_id"], row["waits_for"]) for row in first.rows + rest.rows] == queue[2:6]
    assert f"It has not {QUOTE}, so far." in cli("review", "--source", "board").stdout
    cli("review", "outdated", queue[6][0])
    assert [row["claim_id"] for row in cli("review", "--predicate", "MERGER", "--json").rows] == [queue[7][0]]


def test_a_contest_has_one_row_for_each_side_until_it_is_decided(db, repo):
    one_at_a_time(repo)
    oslo, bern = contest(repo)
    say(repo, ACME, HQ, "oslo", source="blog", observed_at="2019")
    work(db)
    assert listed(repo) == [(oslo, "contest"), (bern, "contest")]
    repo.prefer(bern, "saw the lease")
    assert listed(repo) == []
    repo.unprefer(bern)
    assert len(listed(repo)) == 2
    repo.reject(bern, "a typo")
    assert listed(repo) == []


@pytest.mark.long_but_first
@pytest.mark.parametrize(("doubt", "statuses"), [(0.7, ["current", "overruled"]), (1, ["upheld", "denied"])])
@pytest.mark.parametrize("chosen", [0, 1])
def test_a_value_and_its_denial_are_a_contest(db, repo, doubt, statuses, chosen):
    said = {"value": 5, "unit": "EUR", "observed_at": "2020"}
    say(repo, ACME, "FINED", confidence=0.9, **said)
    say(repo, ACME, "FINED", confidence=doubt, source="court", stance="denied", **said)
    say(repo, ACME, "FINED", source="court", stance="denied", **said | {"value": 6})
    work(db)
    rows = repo.review_queue()
    assert [each.status for each in rows] == statuses
    assert {(each.stance, each.value, each.unit) for each in rows} == {("holds", 5, "EUR"), ("denied", 5, "EUR")}
    assert 0.4 < rows[0].belief < 0.7
    repo.prefer(rows[chosen].claim_id, "saw the ruling")
    assert (listed(repo), values(repo.facts())) == ([], [5] if rows[chosen].stance == "holds" else [])


def test_claims_that_differ_on_a_qualifier_are_a_contest(db, repo):
    for source, share in (("registry", 40), ("news", 60)):
        say(repo, ACME, "OWNS", "mill", source=source, qualifiers={"share": share}, observed_at="2020")
    work(db)
    assert [each.reason for each in repo.review_queue()] == ["its claims differ on a qualifier"]


def test_a_merge_can_make_a_contest(db, repo):
    one_at_a_time(repo)
    ids = [
        say(repo, "a", HQ, "oslo", observed_at="2020"),
        say(repo, "b", HQ, "bern", source="news", observed_at="2020"),
    ]
    work(db)
    assert listed(repo) == []
    repo.merge("a", "b")
    for subject in (None, "a", "b"):
        assert sorted(listed(repo, subject=subject)) == sorted((each, "contest") for each in ids)


def test_confirming_that_a_claim_is_outdated_keeps_its_past(db, repo):
    claim = reworded(repo)
    work(db)
    [row] = repo.review_queue()
    assert (row.waits_for, row.quote, row.new_sentence) == ("wording", QUOTE, f"It has not {QUOTE}, so far.")
    repo.confirm_outdated(claim)
    repo.set_vocabulary({"version": "2", "open": True, "predicates": {"MERGER": {"accept_at": 0.6}}})
    work(db)
    assert (listed(repo), states(db)) == ([], {claim: "outdated"})
    assert (values(repo.facts(valid_at="2021")), repo.facts()) == (["approved"], [])

    minutes(repo, f"It has not {QUOTE}, so far. It may yet.", "2023")
    work(db)
    assert listed(repo) == []
    minutes(repo, f"It has now {QUOTE}.", "2024")
    work(db)
    assert [each.new_sentence for each in repo.review_queue()] == [f"It has now {QUOTE}."]
    repo.accept(claim)
    assert (listed(repo), values(repo.facts())) == ([], ["approved"])
    with pytest.raises(InvalidInput, match="nothing to confirm"):
        repo.confirm_outdated(claim)


def test_a_claim_that_says_a_value_has_ended_is_a_side(db, repo):
    still = say(repo, ACME, "OWNS", "mill", valid_from="2010", observed_at="2024")
    ended = say(repo, ACME, "OWNS", "mill", source="news", valid_from="2010", valid_to="2020", observed_at="2024")
    work(db)
    reasons = {each.claim_id: each.reason for each in repo.review_queue(waits_for="contest")}
    assert (reasons.keys(), reasons[ended]) == ({still, ended}, "it says that the value has ended")
