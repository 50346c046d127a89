"""Retraction, new revisions and erasure."""

import pytest

from ledger import ALL_SCOPES, InvalidInput, Ledger, NotFound
from tests.support import prepared
from tests.support.common import ACME, HQ, MARKER, dump, graph_contents, one_at_a_time, say, states, utc, values, work

pytestmark = pytest.mark.core

EDGES = "MATCH (:Entity)-[e]->(:Entity) RETURN e.claim_id AS claim_id, e.support AS support"


def found(repo):
    return values(repo.search("What does Acme own?").facts)


@pytest.mark.needs_age
def test_a_fact_goes_with_its_last_document(db, repo):
    say(repo, ACME, "OWNS", "mill", document="one")
    second = say(repo, ACME, "OWNS", "mill", document="two", source="news")
    work(db)
    assert repo.retract(document="one", reason="forged") == 1
    work(db)
    assert [fact.claim_ids for fact in repo.facts()] == [[second]]
    assert (db.cypher(EDGES), found(repo)) == ([{"claim_id": second, "support": 0.8}], ["mill"])
    repo.retract(document="two", reason="forged")
    work(db)
    assert (repo.facts(), graph_contents(db), found(repo)) == ([], {}, [])


TARGETS = [{"claim": "c1"}, {"document": "leak"}, {"source": "tipster"}, {"extractor": "v0"}]


@prepared.fixture
def story(db):
    repo = db.repository("default", ["default"])
    one_at_a_time(repo)
    say(repo, ACME, HQ, "oslo", valid_from="2010")
    say(
        repo,
        ACME,
        HQ,
        "bern",
        valid_from="2020",
        claim_id="c1",
        document="leak",
        source="tipster",
        extractor_version="v0",
    )
    work(db)


@pytest.mark.parametrize("target", TARGETS)
def test_withdrawn_means_gone_before_any_worker_runs(db, repo, story, target):
    before = repo.settle()
    [change] = repo.impact(**target)
    assert (change.change, change.old_object_id, change.new_object_id) == ("replaced", "bern", "oslo")
    assert values(repo.facts()) == ["bern"]

    assert repo.retract(**target, reason="made up") == 1
    assert values(repo.facts()) == values(repo.search(f"{ACME} bern").facts) == ["oslo"]
    assert ([each.entity_id for each in repo.neighbours(ACME)], repo.neighbours("bern")) == (["oslo"], [])
    for view in ("facts", "lineage"):
        assert [row["object_id"] for row in db.sql(f"select * from ledger.{view}")] == ["oslo"]

    assert values(repo.facts(known_at=before)) == ["bern"]
    assert {each.object_id: each.status for each in repo.history(ACME)} == {"oslo": "current", "bern": "retracted"}
    [rival] = repo.why(ACME)[0].rivals
    assert rival.evidence[0].decisions[-1].reason.endswith("made up")
    assert repo.retract(**target, reason="again") == 0


@pytest.mark.parametrize("target", TARGETS[1:])
def test_no_new_writes_until_it_is_reinstated(db, repo, story, target):
    def write():
        claim = {"subject_id": ACME, "predicate": "OWNS", "object_id": "mill", "extractor_version": "v0"}
        return repo.append([{**claim, "source_document_id": "leak", "source_span": {"start": 0, "end": 3}}])[0]

    repo.retract(**target, reason="made up")
    assert "until a reviewer reinstates it" in write().reason
    if "extractor" not in target:
        with pytest.raises(InvalidInput, match="until a reviewer reinstates it"):
            repo.add_document("leak", "New text.", source_id="tipster")
    assert repo.reinstate(**target, reason="true after all") == 1
    assert write().status == "created"
    work(db)
    assert values(repo.facts()) == ["bern", "mill"]
    assert [row["action"] for row in db.sql("select * from ledger.withdrawals order by known_at")] == [
        "retract",
        "reinstate",
    ]


def test_reinstating_lifts_only_its_own_retraction(db, repo, story):
    repo.retract(claim="c1", reason="misread")
    repo.retract(source="tipster", reason="unreliable")
    with pytest.raises(InvalidInput, match="not itself retracted"):
        repo.reinstate(document="leak", reason="?")
    assert repo.reinstate(source="tipster", reason="cleared") == 0
    work(db)
    assert states(db)["c1"] == "retracted"


def test_what_is_left_must_still_have_enough_support(db, repo):
    for source in ("a", "b"):
        repo.set_weight(source, 0.4)
        say(repo, ACME, "OWNS", "mill", source=source)
    work(db)
    assert [each.change for each in repo.impact(source="a")] == ["removed"]
    repo.retract(source="a", reason="paid")
    assert repo.facts() == []
    work(db)
    assert sorted(states(db).values()) == ["candidate", "retracted"]


def test_a_dry_run_foresees_what_comes_back_once_the_workers_have_run(db, repo):
    one_at_a_time(repo)
    say(repo, ACME, HQ, "oslo", valid_from="2010")
    for source in ("a", "b"):
        repo.set_weight(source, 0.4)
        say(repo, ACME, HQ, "bern", valid_from="2020", source=source)
    work(db)
    assert [(each.old_object_id, each.new_object_id) for each in repo.impact(source="a")] == [("bern", "oslo")]


def test_what_an_outdated_claim_ended_does_not_come_back(db, repo):
    one_at_a_time(repo)
    say(repo, ACME, HQ, "oslo", valid_from="2010")
    say(repo, ACME, HQ, "bern", valid_from="2020", document="page")
    say(repo, ACME, HQ, "rome", valid_from="2900", document="plan")
    work(db)
    repo.add_document("plan", "Called off.", source_id="registry")
    assert values(repo.facts(valid_at="2901")) == ["bern"]
    repo.add_document("page", "Redesigned.", source_id="registry")
    assert repo.facts() == []


@pytest.mark.needs_age
def test_a_name_goes_with_the_document_that_gave_it(db, repo, story):
    repo.add_entities([{"entity_id": "oslo", "name": "Tiger City", "source_document_id": "leak"}])
    work(db)
    repo.retract(document="leak", reason="made up")
    assert [each.name for each in repo.neighbours(ACME)] == ["oslo"]
    work(db)
    assert "Tiger" not in repr(graph_contents(db))


def test_a_misspelt_target_is_an_error(repo, story):
    for kind in ("claim", "document", "source", "extractor"):
        with pytest.raises(NotFound, match=f"no {kind} 'typo'"):
            repo.retract(**{kind: "typo"}, reason="why not")
    with pytest.raises(InvalidInput, match="exactly one"):
        repo.retract(claim="c1", document="leak", reason="both")


A = "Acme owns the mill. Acme owns the forge."
B = "An update. Acme owns the mill. The forge was sold."


def cite(repo, revision):
    base = {"subject_id": ACME, "predicate": "OWNS", "source_document_id": "doc", "extractor_version": "1"}
    repo.append(
        {**base, "claim_id": name, "object_id": name, "quote": f"Acme owns the {name}.", "source_revision": revision}
        for name in ("mill", "forge")
    )


@pytest.mark.parametrize("claims_come_late", [False, True])
def test_a_new_revision_outdates_some_claims_and_renews_the_rest(db, repo, claims_come_late):
    first = repo.add_document("doc", A, source_id="registry", published_at="2020")
    if not claims_come_late:
        cite(repo, first)
        work(db)
    repo.add_document("doc", B, source_id="registry", published_at="2022")
    if claims_come_late:
        cite(repo, first)
        work(db)
    assert states(db) == {"mill": "accepted", "forge": "outdated"}
    assert [(fact.object_id, fact.last_seen) for fact in repo.facts()] == [("mill", utc(2022, 1, 1))]
    assert values(repo.facts(valid_at="2021-12-31")) == ["forge", "mill"]
    assert repo.why(ACME)[0].evidence[0].quote == "Acme owns the forge."

    assert repo.add_document("doc", A, source_id="registry", published_at="2023") == first
    assert [(fact.object_id, fact.last_seen.year) for fact in repo.facts()] == [("forge", 2023), ("mill", 2023)]
    assert (len(db.sql("select * from ledger.revisions")), len(db.sql("select * from ledger.publications"))) == (2, 3)


SECRET = f"Acme secretly owns {MARKER} Ltd."


class Leaky:
    """An embedder whose errors quote its input."""

    name, dimensions = "leaky", 2

    def embed(self, texts):
        raise ValueError(f"cannot embed {texts}")


@pytest.fixture
def secrets(db, repo, cluster, database):
    """Puts the marker wherever a document's words can go. Returns what must not outlive it."""
    one_at_a_time(repo)
    say(repo, ACME, HQ, "oslo", valid_from="2010", document="public")
    revision = repo.add_document("leak", SECRET, source_id="registry", title=MARKER, uri=MARKER, metadata={MARKER: 1})
    repo.add_entities(
        [
            {"entity_id": f"org:{MARKER}", "name": MARKER, "source_document_id": "leak"},
            {"entity_id": ACME, "name": "Acme"},
            {"entity_id": "oslo", "name": f"{MARKER} town", "description": SECRET, "source_document_id": "leak"},
        ]
    )
    base = {"subject_id": ACME, "source_document_id": "leak", "quote": SECRET, "extractor_version": "1"}
    outcomes = repo.append(
        [
            {**base, "predicate": HQ, "object_id": f"org:{MARKER}", "valid_from": "2020", "description": MARKER},
            {**base, "predicate": HQ, "object_id": "oslo", "valid_from": "2010", "qualifiers": {"note": MARKER}},
            {**base, "predicate": f"{MARKER}_OF", "value": MARKER, "valid_to": "2001"},
            {**base, "predicate": "SAYS", "value": SECRET},
            {**base, "predicate": "SAYS", "value": f"{MARKER}?"},
        ]
    )
    work(db)
    repo.reject(outcomes[3].id, f"about {MARKER}")
    repo.retract(claim=outcomes[4].id, reason=f"about {MARKER}")
    later = repo.add_document("leak", SECRET + " More.", source_id="registry")
    with Ledger.connect(cluster.url(database), Leaky()) as other:
        assert any(MARKER in each for each in other.work().failures)
    work(db)
    digests = [revision[7:], later[7:]]
    derived = [each.id for each in outcomes] + [v.version_id for v in repo.history(ACME, HQ) if MARKER in repr(v)]
    return [MARKER, MARKER.encode().hex(), *digests, *derived]


@pytest.mark.needs_age
def test_after_erasure_a_dump_holds_no_trace(db, repo, cluster, database, secrets):
    before = dump(cluster, database)
    assert [each for each in secrets if each not in before] == []
    checkpoint, then = repo.checkpoint(), repo.settle()

    repo.erase(document="leak", reason="court order")
    after = dump(cluster, database)
    assert [each for each in secrets if each in after] == []
    assert repo.verify(checkpoint).ok
    assert values(repo.facts()) == values(repo.facts(known_at=then)) == ["oslo"]
    assert db.sql("select action, kind, target, reason from ledger.withdrawals") == [
        {"action": "erase", "kind": "document", "target": "leak", "reason": "court order"}
    ]
    assert db.sql("select name from ledger.entities order by 1") == [{"name": "Acme"}, {"name": "oslo"}]

    work(db)
    assert values(repo.search("Acme oslo").facts) == ["oslo"]
    kept = graph_contents(db)
    db.rebuild()
    work(db)
    assert graph_contents(db) == kept


@pytest.mark.needs_age
def test_an_erased_id_takes_no_writes_until_it_is_reinstated(db, repo):
    repo.record_event("pay-1", source_id="bank", time="2024", payload={"to": MARKER}, participants=[MARKER])
    work(db)
    repo.erase(document="pay-1")
    assert (db.sql("select * from ledger.events"), graph_contents(db)) == ([], {})
    with pytest.raises(InvalidInput, match="is erased"):
        repo.add_document("pay-1", "Again.", source_id="bank")
    repo.reinstate(document="pay-1", reason="may be stored now")
    repo.add_document("pay-1", "Again.", source_id="other")
    assert repo.verify().ok


@pytest.mark.needs_age
def test_erasing_a_tenant_leaves_an_audit_record_and_the_others(db, repo, cluster, database, secrets):
    other = db.repository("other", [f"{MARKER[:3]}"])
    say(other, ACME, HQ, "bern")
    say(db.repository("default", ALL_SCOPES), ACME, "OWNS", "mill", scopes=[MARKER], document="gone")
    db.repository("default", ALL_SCOPES).erase(document="gone")
    db.declare_audience("default", [MARKER, "default", "third"])
    work(db)
    checkpoint = repo.checkpoint()

    db.erase_tenant("default", reason="contract ended")
    after = dump(cluster, database)
    assert [each for each in [*secrets, "oslo"] if each in after] == []
    assert repo.verify(checkpoint).ok
    assert db.sql("select kind, reason from ledger.withdrawals") == [{"kind": "tenant", "reason": "contract ended"}]
    assert values(other.facts()) == ["bern"]
    say(repo, ACME, HQ, "rome")
    work(db)
    assert len(db.cypher(EDGES)) == 1


def test_erase_asks_first(cli, db, story):
    assert "Erase document leak" in cli("erase", "--document", "leak", input="n\n", code=1).stderr
    cli("erase", "--document", "leak", code=1)
    cli("erase", "--whole-tenant", "--yes", code=2)
    assert "c1" in states(db)
    cli("erase", "--document", "leak", input="y\n")
    assert "c1" not in states(db)
    cli("erase", "--whole-tenant", "--tenant", "default", "--yes")
    assert states(db) == {}


def test_a_dry_run_changes_nothing(cli, repo, story):
    before = repo.checkpoint()
    [row] = cli("retract", "--source", "tipster", "--dry-run", "--json").rows
    assert (row["old_object_id"], row["new_object_id"]) == ("bern", "oslo")
    assert repo.checkpoint() == before
    cli("retract", "--source", "tipster", code=2)
    assert cli("retract", "--source", "tipster", "--reason", "made up", "--json").rows == [{"retracted": 1}]
    assert cli("reinstate", "--source", "tipster", "--reason", "true", "--json").rows == [{"reinstated": 1}]


def test_erasure_leaves_what_other_scopes_wrote_of_an_entity(db, repo):
    say(repo, "p:1", "OWNS", "mill", document="leak")
    db.repository("default", ["hr"]).add_entities([{"entity_id": "p:1", "name": "Ada"}])
    repo.erase(document="leak")
    assert db.sql("select name from ledger.entities") == [{"name": "Ada"}]


def test_a_tables_quote_inside_a_longer_word_or_number_is_not_held(db, repo):
    cases = [
        ("Fleet: 14", "Fleet: 14", "Fleet: 140", "outdated"),
        ("Fleet: 14.", "Fleet: 14", "Fleet: 14.5", "outdated"),
        ("Ada is able to sign", "able to sign", "Ada is unable to sign", "outdated"),
        ("Fleet: 14", "Fleet: 14", "Fleet: 140 once. Fleet: 14, now.", "accepted"),
        ("Fleet: 14", "Fleet: 14", "Fleet: 14. More.", "accepted"),
        ("The mills stand", "mill", "Now the mills stand", "accepted"),
        ("东京是首都", "是首都", "据说东京是首都了", "accepted"),
        ("x " * 30_000 + "Fleet: 14", "Fleet: 14", "Fleet: 14 " + "y " * 30_000, "accepted"),
    ]
    base = {"subject_id": ACME, "predicate": "P", "extractor_version": "table"}
    repo.add_documents({"document_id": n, "source_id": "s", "text": case[0]} for n, case in enumerate(cases))
    repo.append(
        {**base, "claim_id": n, "value": n, "source_document_id": n, "quote": c[1]} for n, c in enumerate(cases)
    )
    work(db, only=["validate", "promote"])
    repo.add_documents({"document_id": n, "source_id": "s", "text": case[2]} for n, case in enumerate(cases))
    assert states(db) == {str(n): case[3] for n, case in enumerate(cases)}
