"""Listing sources and retractions, and the preview of one."""

import pytest

from ledger import ALL_SCOPES, InvalidInput, NotFound
from tests.support.common import HQ, link, one_at_a_time, say, work
from tests.support.narrow import rows_read

pytestmark = pytest.mark.citus


def cite(repo, source, document, *values):
    repo.add_document(document, " ".join(values), source_id=source)
    said = {"predicate": "IN", "source_document_id": document, "extractor_version": "1"}
    return [each.id for each in repo.append({**said, "subject_id": f"of {v}", "value": v, "quote": v} for v in values)]


def counts(repo, **asked):
    return {each.source_id: (each.documents, each.claims) for each in repo.sources(**asked).items}


def test_sources_are_paged_and_counted_within_the_scopes(db, repo, cli):
    secret, operator = db.repository("default", ["secret"]), db.repository("default", ALL_SCOPES)
    cite(repo, "Atlas", "a1", "Oslo", "Bergen")
    cite(repo, "Atlas", "a2", "Tartu")
    cite(repo, "gazette", "g1", "Ghent")
    cite(secret, "gazette", "g2", "Hull", "York")
    cite(secret, "informer", "i1", "Leeds")
    cite(db.repository("other", ["default"]), "foreign", "f1", "Bodø")
    operator.set_weight("unused", 0.3)
    repo.set_weight("Atlas", 0.9, group="maps")

    assert counts(repo) == {"Atlas": (2, 3), "gazette": (1, 1)}
    assert counts(operator) == {"Atlas": (2, 3), "gazette": (2, 3), "informer": (1, 1), "unused": (0, 0)}
    assert counts(repo, count_to=2) == {"Atlas": (2, 2), "gazette": (1, 1)}
    assert (list(counts(repo, containing="TLA")), list(counts(repo, source="gazette"))) == (["Atlas"], ["gazette"])
    assert counts(repo, source="informer") == counts(repo, source="Atl") == {}
    first = repo.sources(limit=1)
    assert [(each.weight, each.group) for each in first.items] == [(0.9, "maps")]
    assert (list(counts(repo, after=first.next)), repo.sources(after=first.next, limit=1).next) == (["gazette"], None)

    secret.retract(source="gazette", reason="hidden")
    operator.retract(source="informer", reason="hidden")
    for scopes in (["default"], ["secret"], ALL_SCOPES):
        reader = db.repository("default", scopes)
        in_view = db.sql("select source_id, is_retracted from ledger.sources", tenant="default", scopes=scopes)
        listed = {each.source_id: each.is_retracted for each in reader.sources().items}
        assert listed == {row["source_id"]: row["is_retracted"] for row in in_view}
    assert repo.retractions("source").items == []
    assert [each.target for each in secret.retractions("source").items] == ["gazette", "informer"]
    assert cli("sources", "--count-to", 2, "--limit", 1).stdout.splitlines()[1].split()[:4] == [
        "Atlas",
        "0.9",
        "maps",
        "2+",
    ]
    assert cli("retractions", "source", "--json").rows[0]["reason"] == "hidden"


def test_a_preview_is_the_impact_in_brief_and_knows_what_is_retracted(db, repo):
    [claim, *_] = cite(repo, "atlas", "a1", "Oslo", "Bergen", "Tartu")
    cite(repo, "gazette", "g1", "Oslo")
    repo.add_entities([{"entity_id": "of Bergen", "name": "Port"}])
    work(db)

    preview = repo.preview_retraction(document="a1", limit=1)
    assert preview.counts == {"removed": 2, "evidence": 1}
    assert preview.changes == repo.impact(document="a1")[:2]
    assert (preview.names["of Bergen"], preview.standing, preview.claim) == ("Port", None, None)
    assert repo.preview_retraction(claim=claim).claim.quote == "Oslo"
    with pytest.raises(NotFound):
        db.repository("default", ["other"]).preview_retraction(document="a1")

    for document in ("a1", "g1"):
        repo.retract(document=document, reason="forged")
    assert repo.preview_retraction(document="a1").standing.reason == "forged"
    assert repo.retractions(after=repo.retractions(limit=1).next).items[0].target == "g1"
    assert db.repository("default", ["other"]).retractions().items == []
    repo.reinstate(document="a1", reason="genuine")
    assert repo.preview_retraction(document="a1").standing is None
    assert [each.target for each in repo.retractions().items] == ["g1"]


def test_a_bounded_preview_judges_whole_facts_and_says_how_much_it_left(db, repo, superuser):
    one_at_a_time(repo)
    say(repo, "first", HQ, "oslo", document="list-1", observed_at="2020")
    link(repo, [(town, "oslo") for town in ("crowded", "last")], HQ, document="list-2")
    link(repo, [(f"org:{n}", "mill") for n in range(300)], document="list-3")
    say(repo, "first", HQ, "bern", source="news", confidence=0.7, observed_at="2020")
    for town in ("bern", "rome", "riga"):
        say(repo, "crowded", HQ, town, source="news", confidence=0.7, observed_at="2020")
    work(db, only=["validate", "promote"])

    def bounded(judge_to, **target):
        return repo.preview_retraction(**target or {"source": "registry"}, judge_to=judge_to)

    part, impact = bounded(3), repo.impact(source="registry")
    assert (part.claims, part.claims_judged, part.is_whole) == (303, 2, False)
    assert part.counts == {"removed": 1, "replaced": 1}
    assert sorted(each.subject_id for each in part.changes) == ["first", "last"]
    assert all(each in impact for each in part.changes)
    assert bounded(307) == repo.preview_retraction(source="registry")
    assert (bounded(307).is_whole, bounded(306).is_whole, bounded(1, document="list-1").is_whole) == (
        True,
        False,
        True,
    )
    say(db.repository("default", ["secret"]), "first", HQ, "lima", source="spy", document="secret")
    assert bounded(3) == part
    with pytest.raises(InvalidInput, match="judge_to"):
        bounded(0)
    query = "select from ledger_data.retraction_changes('source', 'registry', null, %s)"
    if not superuser.execute("select ledger_data.is_distributed()").fetchone()[0]:
        assert rows_read(superuser, query, 3) < rows_read(superuser, query, None) / 4


def test_a_page_of_documents_passes_over_those_that_are_withdrawn_or_hidden(db, repo):
    names = [f"d{n:02}" for n in range(30)]
    repo.add_documents({"document_id": n, "text": "x", "source_id": "gone" if n < "d27" else "kept"} for n in names)
    db.repository("default", ["secret"]).add_document("d27a", "x", source_id="kept")
    repo.retract(source="gone", reason="forged")
    first = repo.documents(limit=2)
    assert [each.document_id for each in first.items + repo.documents(after=first.next).items] == names[27:]
    assert [each.document_id for each in repo.documents(source="kept").items] == names[27:]
    assert repo.documents(source="gone", limit=1).items == []
