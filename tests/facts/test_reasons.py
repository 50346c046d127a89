"""`why` says in words what the rules decided."""

import pytest

from tests.support.common import ACME, HQ, one_at_a_time, say, utc, work

pytestmark = pytest.mark.core


def reasons(repo, at="2026"):
    [fact] = repo.why(ACME, valid_at=at)
    return [(each.value or each.object_id, each.status, each.reason) for each in (fact, *fact.rivals)]


def claim_reasons(repo, at="2026"):
    [fact] = repo.why(ACME, valid_at=at)
    return {claim.claim_id: claim.reason for each in (fact, *fact.rivals) for claim in each.evidence}


def test_each_ground_on_which_a_value_wins(db, repo):
    one_at_a_time(repo)

    def add(value, source, observed_at, **fields):
        claim_id = say(repo, ACME, HQ, value, source=source, observed_at=observed_at, **fields)
        work(db)
        return claim_id

    oslo = add("oslo", "a", "2024", valid_from="2010")
    assert reasons(repo) == [("oslo", "current", "nothing that counts is against it")]
    add("bern", "b", "2024", valid_from="2010")
    assert reasons(repo) == [
        ("bern", "current", "it beats oslo because it sorts first as text, in a tie"),
        ("oslo", "conflict", "it loses to bern, which sorts first as text, in a tie"),
    ]
    add("rome", "c", "2025", valid_from="2010")
    assert reasons(repo)[0][2] == "it beats bern because it has as much evidence, and was seen later"
    add("wien", "d", "2024", valid_from="2012")
    assert reasons(repo)[0] == ("wien", "current", "it beats rome because it has as much evidence, and is newer")
    add("bern", "e", "2024", valid_from="2010")
    assert reasons(repo)[0][2] == "it beats wien because it has more evidence (3.22 against 1.61)"
    repo.prefer(oslo, "I rang them")
    assert reasons(repo)[0] == ("oslo", "current", "it beats bern because it was preferred by a reviewer")
    assert claim_reasons(repo)[oslo] == "a reviewer preferred it: I rang them"


def test_news_ends_a_beginning_that_was_reported_after_it(db, repo):
    one_at_a_time(repo)
    say(repo, ACME, HQ, "oslo", source="a", observed_at="2024", valid_from="2010", stance="began", claim_id="old")
    say(repo, ACME, HQ, "bern", source="b", observed_at="2015", valid_from="2015", claim_id="move")
    work(db)
    assert claim_reasons(repo)["old"] == (
        "news in move ended it on 2015-01-01, and its source says only that it began, not that it still held"
    )


def test_what_stopped_each_claim(db, repo):
    one_at_a_time(repo)
    for claim_id, value, source, observed_at, fields in [
        ("old", "oslo", "a", "2011", {"valid_from": "2010"}),
        ("move", "bern", "b", "2015", {"valid_from": "2015"}),
        ("fix", "bonn", "b", "2016", {"valid_from": "2015"}),
        ("lease", "rome", "c", "2001", {"valid_from": "2000", "valid_to": "2009"}),
        ("shorter", "rome", "c", "2002", {"valid_from": "2000", "valid_to": "2004"}),
        ("plan", "wien", "d", "2024", {"valid_from": "2025"}),
        ("off", "wien", "d", "2024-06", {"stance": "denied"}),
        ("next", "riga", "e", "2025", {"valid_from": "2030"}),
        ("brief", "kiel", "f", "2020", {"ttl_days": 10}),
    ]:
        say(repo, ACME, HQ, value, source=source, observed_at=observed_at, claim_id=claim_id, **fields)
    work(db)
    assert claim_reasons(repo) == {
        "old": "news in fix ended it on 2015-01-01, and its source has not seen it since",
        "move": "its own source said otherwise in fix, from 2015-01-01",
        "fix": None,
        "lease": "its source gave another end in shorter",
        "shorter": "it ended on 2005-01-01",
        "plan": "its source called it off in off",
        "off": None,
        "next": "it starts on 2030-01-01",
        "brief": "it expired on 2020-01-11, 10 days after it was last seen",
    }


def test_a_faded_fact_says_when_and_under_what(db, repo):
    one_at_a_time(repo, half_life_days=10, min_score=0.2)
    say(repo, ACME, HQ, "oslo", observed_at="2020-01-01")
    work(db)
    assert reasons(repo) == [("oslo", "faded", "its score fell under the minimum of 0.2 on 2020-01-21")]
    assert reasons(repo, "2019") == [("oslo", "faded", "its score is under the minimum of 0.2")]


def test_a_denied_value_is_a_conflict_with_no_winner(db, repo):
    rumour = say(repo, ACME, "BUYS", "beta", source="blog", observed_at="2024-05", confidence=0.7)
    denial = say(repo, ACME, "BUYS", "beta", source="acme", observed_at="2024-01", stance="denied")
    work(db)
    assert repo.facts() == []
    assert reasons(repo) == [
        ("beta", "denied", "it loses to its denial, which has more evidence (1.61 against 0.82)"),
        ("beta", "upheld", "no assertion of this value outranks the denial"),
    ]
    [row] = db.sql("select * from ledger.conflicts")
    assert (row["object_id"], row["rival_object_id"], row["rival_status"]) == (None, "beta", "denied")
    assert (row["rival_claim_ids"], row["denial_claim_ids"]) == ([rumour], [denial])


def test_a_unit_is_part_of_the_value(db, repo):
    one_at_a_time(repo)
    for source, unit in [("a", "USD"), ("b", "USD"), ("c", "JPY")]:
        say(repo, ACME, HQ, value=5_000_000, unit=unit, source=source, observed_at="2024")
    work(db)
    assert [(fact.unit, fact.is_contested, len(fact.claim_ids)) for fact in repo.facts()] == [("USD", True, 2)]
    assert reasons(repo)[1][2] == "it loses to 5000000 USD, which has more evidence (3.22 against 1.61)"


def test_a_qualifier_on_which_sources_differ_is_left_out(db, repo):
    say(repo, ACME, "OWNS", "beta", source="a", observed_at="2023", qualifiers={"share": 10, "class": "B"})
    say(repo, ACME, "OWNS", "beta", source="a", observed_at="2024", qualifiers={"share": 40, "class": "A"})
    work(db)
    assert [(f.qualifiers, f.is_contested) for f in repo.facts()] == [({"share": 40, "class": "A"}, False)]
    say(repo, ACME, "OWNS", "beta", source="b", observed_at="2024", qualifiers={"share": 60, "via": "gamma"})
    work(db)
    assert [(f.qualifiers, f.is_contested) for f in repo.facts()] == [({"class": "A", "via": "gamma"}, True)]
    assert reasons(repo) == [("beta", "current", "its claims agree on the value, but differ on a qualifier")]


def test_history_has_a_row_for_each_term(db, repo):
    one_at_a_time(repo)
    first, second, third = (
        say(repo, ACME, HQ, value, observed_at=year) for value, year in [("a", "2010"), ("b", "2015"), ("a", "2020")]
    )
    work(db)

    def terms(at):
        return [(v.object_id, v.status, v.start_at, v.ended_at, v.claim_ids) for v in repo.history(ACME, valid_at=at)]

    assert terms("2026") == [
        ("a", "overtaken", utc(2010, 1, 1), utc(2015, 1, 1), [first]),
        ("b", "overtaken", utc(2015, 1, 1), utc(2020, 1, 1), [second]),
        ("a", "current", utc(2020, 1, 1), None, [third]),
    ]
    assert [status for _, status, *_ in terms("2012")] == ["current", "future", "future"]
    assert [status for _, status, *_ in terms("2017")] == ["overtaken", "current", "future"]
    assert len(db.sql("select * from ledger.fact_versions")) == 2
