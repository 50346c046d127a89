"""Extracts, and the summaries that a model writes."""

from datetime import UTC, datetime, timedelta

import pytest

from ledger import ALL_SCOPES, Ledger
from tests.support.cliques import clique, ring_of_cliques
from tests.support.common import WordEmbedder, dump, link, say, work
from tests.support.processes import eventually
from tests.support.scripted_model import Raw, summariser

MARKER = "qqmarker"


@pytest.fixture(autouse=True)
def _model(model):
    model.script["summarise"] = summariser


def summarised(db, repo, **choice):
    db.summarise(**choice)
    work(db)
    found = repo.summaries()
    assert found
    assert not any(each.is_extract for each in found)
    return found


def test_until_summaries_are_chosen_nothing_is_sent_and_extracts_stand_in(db, repo, model):
    say(repo, "acme", "PAYS", "mill", confidence=0.7)
    claim = say(repo, "acme", "BUYS_FROM", "mill", document="deal")
    repo.add_entities([{"entity_id": "acme", "name": "Acme Ltd"}])
    work(db)
    [summary] = repo.summaries()
    assert (summary.title, summary.is_extract, summary.rank) == ("Acme Ltd, mill", True, 2)
    assert [each.text for each in summary.findings] == ["Acme Ltd buys from mill.", "Acme Ltd pays mill."]
    [citation] = summary.findings[0].citations
    assert (citation.claim_id, citation.document_id, citation.quote) == (claim, "deal", "acme BUYS_FROM mill.")
    assert model.requests == []


def test_a_query_puts_the_relevant_first(db, repo):
    for subject, object_id in [("acme", "mill"), ("acme", "yard"), ("東京都", "港区"), ("Газпром", "труба")]:
        say(repo, subject, "OWNS", object_id)
    work(db)
    for query, title in [(None, "acme"), ("who owns 東京?", "東京都"), ("газпрома", "Газпром"), ("themes", "acme")]:
        [best] = repo.summaries(query=query, limit=1)
        assert title in best.title


def test_only_citations_of_what_was_given_are_kept(db, repo, model):
    claim = say(repo, "acme", "OWNS", "mill")
    other = say(repo, "x", "STAFF", value=1)
    findings = [
        {"text": "Partly cited.", "cites": [7, 1, 1]},
        {"text": "Invented.", "cites": [0, 2, other, True]},
        {"text": "Uncited.", "cites": []},
        {"text": "A NUL \0.", "cites": [1]},
        "bare",
    ]
    model.script["summarise"] = {"title": "Acme", "text": "It owns a mill.", "findings": findings}
    [summary] = summarised(db, repo)
    assert [(each.text, [c.claim_id for c in each.citations]) for each in summary.findings] == [
        ("Partly cited.", [claim])
    ]
    position = repo.feed()[-1].position
    say(repo, "x", "STAFF", value=2)
    work(db)
    assert repo.summaries()[0].position == position < repo.feed()[-1].position


@pytest.mark.long_but_first
@pytest.mark.parametrize(
    "reply", [[], {"title": "T", "text": "t", "findings": [{"text": "f", "cites": [9]}]}, Raw('{"title": "cut')]
)
def test_an_unusable_reply_is_a_failure_that_can_be_retried(db, repo, model, reply):
    say(repo, "acme", "OWNS", "mill")
    model.script["summarise"] = reply
    db.summarise()
    assert len(db.work().failures) == len(model.requests) == 1
    assert repo.summaries()[0].is_extract
    model.script["summarise"] = summariser
    db.retry()
    work(db)
    assert not repo.summaries()[0].is_extract


def test_a_small_change_pays_for_one_summary_and_a_rebuild_for_none(db, repo, model):
    link(repo, ring_of_cliques(6))
    before = summarised(db, repo)
    link(repo, [("c3-2", "new")], document="more")
    work(db)
    assert len(model.requests) == 7
    [changed] = [each for each in repo.summaries() if each not in before]
    assert "new" in changed.text
    db.rebuild()
    work(db)
    assert [each.is_extract for each in repo.summaries()] == [False] * 6
    assert len(model.requests) == 7


@pytest.mark.long_but_first
@pytest.mark.parametrize("how", ["name retracted", "retracted", "outdated", "expired"])
def test_a_summary_goes_with_any_of_its_inputs_and_is_made_again(db, repo, how):
    link(repo, clique("a"))
    work(db)
    ends = datetime.now(UTC) + timedelta(seconds=4)
    if how == "name retracted":
        repo.add_document("secret", MARKER, source_id="registry")
        repo.add_entities([{"entity_id": "a3", "name": MARKER, "source_document_id": "secret"}])
    else:
        expiry = {"observed_at": ends - timedelta(days=1), "ttl_days": 1} if how == "expired" else {}
        say(repo, "a0", "CODE", value=MARKER, document="secret", **expiry)
    [summary] = summarised(db, repo)
    assert MARKER in summary.text
    assert "secret" not in repr(summary.findings)
    if how == "outdated":
        repo.add_document("secret", "Nothing.", source_id="registry")
        work(db, only=["validate"])
    elif how == "expired":
        eventually(lambda: datetime.now(UTC) > ends)
    else:
        repo.retract(document="secret", reason="wrong")
    for is_extract in (True, False):
        assert [each.is_extract for each in repo.summaries()] == [is_extract]
        assert MARKER not in repr([repo.summaries(), db.sql("select * from ledger.summaries")])
        work(db)


@pytest.mark.parametrize("what", ["claim", "name", "tenant", "during the call"])
def test_erasure_leaves_nothing(db, repo, model, cluster, database, what):
    link(repo, clique("a"))
    if what == "name":
        repo.add_document("secret", MARKER, source_id="registry")
        repo.add_entities([{"entity_id": "a3", "name": MARKER, "source_document_id": "secret"}])
    else:
        link(repo, [(each, MARKER) for each in ("a0", "a1", "a2")], document="secret")
    if what == "during the call":

        def erase_first(body):
            model.script["summarise"] = summariser
            repo.erase(document="secret")
            return summariser(body)

        model.script["summarise"] = erase_first
    summarised(db, repo)
    assert MARKER in model.asked("summarise")[0]
    if what == "tenant":
        db.erase_tenant("default")
    elif what != "during the call":
        repo.erase(document="secret")
    assert MARKER not in dump(cluster, database)
    work(db)
    assert [each.is_extract for each in repo.summaries()] == ([] if what == "tenant" else [False])


def test_no_summary_names_what_its_audience_may_not_see(db, repo):
    everyone = db.repository("default", ALL_SCOPES)
    link(repo, [("a", "x"), ("y", "c")])
    say(everyone, "a", "LINKS", MARKER, scopes=["deals"])
    say(everyone, MARKER, "LINKS", "c", scopes=["deals"])
    everyone.add_entities([{"entity_id": "x", "name": MARKER, "policy_scope": ["deals"]}])
    assert MARKER in repr(summarised(db, everyone))
    assert [each.is_extract for each in repo.summaries()] == [True, True]
    assert MARKER not in repr([repo.summaries(), summarised(db, repo, scopes=["default"]), repo.communities()])


def test_a_community_too_big_for_the_context_is_built_from_its_children(cluster, database, model, monkeypatch):
    monkeypatch.setenv("LEDGER_SUMMARY_CONTEXT", "300")
    with Ledger.connect(cluster.url(database), WordEmbedder()) as db:
        repo = db.repository("default", ["default"])
        # The weight of the rest of the graph makes one community of the two cliques.
        link(repo, [*clique("a", 6), *clique("b", 6), ("a0", "b0"), ("a1", "b1"), ("a2", "b2")])
        link(repo, clique("z", 24), document="rest")
        say(repo, "b5", "CODE", value=MARKER, document="secret")
        work(db)
        estimate = db.summarise(dry_run=True)
        assert (estimate.communities, estimate.calls, model.requests) == (2, 4, [])
        [parent] = [each for each in summarised(db, repo) if "Found: a" in each.text]
        assert len(model.requests) == 4
        assert {each.citations[0].quote[1] for each in parent.findings} == {"a", "b"}
        assert db.summarise(levels=[0, 1], dry_run=True).calls == 0
        # Only a child read this claim.
        assert MARKER not in parent.text
        repo.retract(document="secret", reason="wrong")
        assert [each.community_id for each in repo.summaries() if each.is_extract] == [parent.community_id]


def test_the_command_estimates_keeps_to_a_budget_and_drops_the_choice(db, repo, model, cli):
    link(repo, clique("a") + clique("b"))
    work(db)
    assert cli("summarise", "--dry-run", "--json").rows[0]["calls"] == 2
    work(db)
    assert "budget" in cli("summarise", "--budget", 10).stderr
    assert model.requests == []
    cli("summarise", "--drop")
    work(db)
    assert (model.requests, db.queues()) == ([], [])
    cli("summarise", "--level", 1)
    assert [row["is_extract"] for row in cli("summaries", "--json").rows] == [False, False]
