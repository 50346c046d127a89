"""Sources and extractor versions are shared by a tenant's scopes, and a caller withdraws only its own part."""

import json

import pytest

from ledger import ALL_SCOPES, InvalidInput, Ledger, NotFound
from ledger.db.database import Database
from ledger.records.caller import Caller
from ledger.schema import analysts
from tests.support.common import ACME, WordEmbedder, say, states, values, work, write_folder
from tests.support.mentions import mention
from tests.support.scripted_model import NOTHING, approve, reader

pytestmark = pytest.mark.citus

each_target = pytest.mark.parametrize("target", [{"source": "registry"}, {"extractor": "test"}], ids=str)


@pytest.fixture
def holder(db):
    """Writes a fact for each of two scopes, from one source and one extractor version."""

    def holder(*scopes, tenant="default"):
        return db.repository(tenant, scopes or ALL_SCOPES)

    for scope in ("hr", "sales"):
        say(holder(scope), ACME, "OWNS", f"{scope}-mill", document=scope, claim_id=scope)
    work(db)
    return holder


def takes_writes(repo, *scopes):
    """Whether a new document of the source, and then a claim by the extractor version, can be written."""
    document = {"document_id": f"new-{scopes}", "source_id": "registry", "text": "New.", "policy_scope": scopes}
    claim = {"subject_id": "x", "predicate": "P", "value": 1, "quote": "New.", "extractor_version": "test"}
    [outcome] = repo.add_documents([document])
    if outcome.status != "refused":
        [outcome] = repo.append([{**claim, "source_document_id": outcome.id}])
    assert outcome.status != "refused" or "until a reviewer reinstates it" in outcome.reason
    return outcome.status != "refused"


@each_target
def test_one_scope_withdraws_only_its_own(db, holder, target):
    hr, sales = holder("hr"), holder("sales")
    mention(hr, "Ada Ltd")
    kept = mention(sales, "Bo Ltd")
    work(db)
    feed = sales.feed()

    assert [each.old_object_id for each in hr.impact(**target)] == ["hr-mill"]
    assert hr.retract(**target, reason="forged") == 1
    for _ in ("before the workers run", "and after"):
        assert (values(hr.facts()), values(sales.facts()), values(holder().facts())) == ([], *[["sales-mill"]] * 2)
        assert [each.entity_id for each in holder().find_entities("Ltd")] == [kept]
        assert [each.document_id for each in sales.search("mill").passages][:1] == ["sales"]
        assert (sales.feed(), db.sql("select * from ledger.withdrawals", scopes=["sales"])) == (feed, [])
        work(db)
    assert (takes_writes(hr, "hr"), takes_writes(sales, "sales"), takes_writes(holder(), "new")) == (False, True, True)


@each_target
def test_all_scopes_withdraw_the_whole_tenant_and_the_preview_counts_it(holder, target):
    assert sorted(each.old_object_id for each in holder().impact(**target)) == ["hr-mill", "sales-mill"]
    assert holder().retract(**target, reason="forged") == 2
    assert holder().facts() == []
    assert not takes_writes(holder("new"), "new")


@each_target
@pytest.mark.parametrize("retracted_with", [(), ("hr", "sales")], ids=str)
def test_one_scope_reinstates_only_its_own(db, holder, target, retracted_with, tmp_path):
    holder(*retracted_with).retract(**target, reason="forged")
    assert holder("hr").reinstate(**target, reason="ours are sound") == 1
    work(db)
    holder().export(tmp_path / "export")
    assert holder(tenant="copy").load(tmp_path / "export", as_reviewer=True).problems == []
    work(db)
    for tenant in ("default", "copy"):
        everyone = holder(tenant=tenant)
        assert values(everyone.facts()) == ["hr-mill"]
        assert (takes_writes(everyone, "hr"), takes_writes(everyone, "sales")) == (True, False)
    assert holder().reinstate(**target, reason="all are sound") == 1
    assert takes_writes(holder(), "hr", "sales")


@each_target
def test_what_another_scope_retracted_cannot_be_reinstated(db, holder, target):
    holder("hr").retract(**target, reason="forged")
    with pytest.raises(InvalidInput, match="not itself retracted"):
        holder("sales").reinstate(**target, reason="why not")
    with pytest.raises(NotFound):
        holder("other").reinstate(**target, reason="why not")
    assert states(db) == {"hr": "retracted", "sales": "accepted"}


def test_an_analyst_with_fewer_scopes_sees_the_effect(db, holder, cluster, database):
    holder("hr").record_event("hired", source_id="registry", time="2024", payload={})
    mention(holder("hr"), "Ada Ltd")
    admin = Database(cluster.url(database, "postgres"))
    analysts.add_analyst(admin, f"ana_{database}", Caller.checked("default", ["hr"]))
    admin.close()
    holder("hr", "sales", "unused").retract(source="registry", reason="forged")

    with Ledger.connect(cluster.url(database, f"ana_{database}"), WordEmbedder()) as analyst:
        for view in ("documents", "events", "sources"):
            assert analyst.sql(f"select distinct is_retracted from ledger.{view}") == [{"is_retracted": True}]
        assert analyst.sql("select * from ledger.facts") == []
        assert analyst.sql("select * from ledger.entities where name = 'Ada Ltd'") == []
        assert analyst.sql("select policy_scope from ledger.withdrawals") == [{"policy_scope": ["hr"]}]
    assert len(db.sql("select * from ledger.withdrawals")) == 3
    assert not takes_writes(holder("unused"), "unused")


def test_a_source_is_retracted_for_whoever_sees_nothing_else_of_it(db, holder):
    holder("hr").retract(source="registry", reason="forged")
    query = "select is_retracted from ledger.sources"
    seen = [db.sql(query, scopes=scopes)[0]["is_retracted"] for scopes in (["hr"], ["sales"], ["hr", "sales"])]
    assert seen == [True, False, False]


@pytest.mark.parametrize(
    ("target", "state"),
    [({"document": "hr"}, "retracted"), ({"source": "registry"}, "retracted"), ({"extractor": "test"}, "accepted")],
)
def test_a_hidden_claim_falls_only_with_the_document_that_it_rests_on(db, holder, target, state):
    say(holder(), ACME, "OWNS", "hr-mill", document="hr", scopes=["hr"], claim_id="hidden", policy_scope=["board"])
    work(db)
    assert holder("hr").retract(**target, reason="forged") == 1
    work(db)
    assert states(db) == {"hr": "retracted", "hidden": state, "sales": "accepted"}


def test_other_scopes_are_still_extracted(model, db, holder, tmp_path):
    model.script.update(extract=reader, glean=NOTHING, check=approve)

    def ingest(scope, thing):
        (tmp_path / f"{thing}.txt").write_text(f"Acme makes {thing}.")
        holder(scope).ingest(tmp_path / f"{thing}.txt")

    ingest("hr", "anvils")
    work(db)
    [version] = [row["extractor_version"] for row in db.sql("select * from ledger.extractors")]
    ingest("sales", "bolts")
    holder("hr").retract(source="files", reason="forged")
    holder("hr").retract(extractor=version, reason="careless")
    work(db)
    assert values(holder().facts(predicate="MAKES")) == ["bolts"]


@pytest.mark.parametrize(
    ("loader", "stated", "left"),
    [(["hr"], None, ["sales-mill"]), ([], ["hr"], ["sales-mill"]), ([], None, [])],
)
def test_a_loaded_retraction_keeps_to_its_scopes(holder, tmp_path, loader, stated, left):
    row = {"kind": "source", "target": "registry", "reason": "forged", "policy_scope": stated}
    folder = write_folder(tmp_path / "folder", retractions=[row])
    for _ in range(2):
        assert holder(*loader).load(folder, as_reviewer=True).problems == []
    assert values(holder().facts()) == left
    holder().export(tmp_path / "export")
    exported = json.loads((tmp_path / "export" / "retractions.jsonl").read_text())
    assert exported.get("policy_scope") == (["hr"] if left else None)


def test_one_scope_cannot_weigh_down_a_source_that_others_use(db, holder):
    hr = holder("hr")
    with pytest.raises(InvalidInput, match="also has documents outside your scopes"):
        hr.set_weight("registry", 0)
    work(db)
    assert values(holder("sales").facts()) == ["sales-mill"]

    hr.set_weight("registry", 0.8)
    say(hr, ACME, "OWNS", "forge", source="payroll")
    hr.set_weight("payroll", 0)
    holder("hr", "sales").set_weight("registry", 0)
    work(db)
    assert holder().facts() == []
