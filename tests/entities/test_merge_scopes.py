"""A merge shows only to those who may see its grounds, and goes when they do."""

import pytest

from ledger import ALL_SCOPES, PermissionDenied
from tests.support.common import ACME, HQ, at, graph_contents, link, one_at_a_time, say, values, work
from tests.support.mentions import WITHOUT_A_MODEL, mention

pytestmark = pytest.mark.citus

STAFF = {"version": "1", "open": True, "entity_types": {"person": {"identifiers": ["staff_no"]}}}


@pytest.fixture
def everyone(db):
    return db.repository("default", ALL_SCOPES)


def seen(db, scopes=("default",)):
    """All that tells a reader of merges."""
    repo = db.repository("default", scopes)
    return {
        "facts": [(each.subject_id, each.object_id) for each in repo.facts()],
        "paged": [(each.subject_id, each.object_id) for each in repo.facts_page().items],
        "view": db.sql("select subject_id, object_id from ledger.facts order by 1, 2", scopes=scopes),
        "entities": db.sql("select entity_id, merged_into, name from ledger.entities order by 1", scopes=scopes),
        "states": db.sql("select claim_id, state from ledger.claims order by 1", scopes=scopes),
        "merges": db.sql("select * from ledger.merges order by entity_id", scopes=scopes),
        "feed": [each.record for each in repo.feed() if each.kind in ("merge", "identity")],
        "proposals": repo.merge_proposals(),
    }


@pytest.fixture
def witness(db, repo, everyone):
    """A public text gives a witness a staff number. Returns the id, and what the public sees before any memo."""
    repo.set_vocabulary(STAFF)
    entity_id = mention(repo, "A witness", type="person", document="article", staff_no="4821")
    say(repo, entity_id, "REPORTED", "leak")
    work(db)
    return entity_id, seen(db)


def memo(db, everyone, document="memo"):
    employee = mention(everyone, "Named Employee", type="person", document=document, scopes=["hr"], staff_no="4821")
    work(db)
    return employee


def test_a_workers_merge_across_scopes_is_seen_only_with_both(db, everyone, witness, tmp_path):
    witness_id, before = witness
    graph = graph_contents(db, scopes=["default"])
    employee = memo(db, everyone)
    assert everyone.entity(employee).entity_id == witness_id
    assert db.repository("default", ["hr"]).entity(employee).entity_id == employee
    assert (seen(db), graph_contents(db, scopes=["default"])) == (before, graph)
    assert seen(db, ["hr"])["merges"] == []

    db.repository("default", ["default"]).export(tmp_path / "public")
    assert [path.name for path in (tmp_path / "public").iterdir() if employee in path.read_text()] == []
    everyone.export(tmp_path / "all")
    copy = db.repository("copy", ALL_SCOPES)
    assert copy.load(tmp_path / "all", as_reviewer=True).problems == []
    assert [(row["decided_by"], row["policy_scope"]) for row in db.sql("table ledger.merges", tenant="copy")] == [
        ("resolve", ["default", "hr"])
    ]


def test_a_hidden_identifier_does_not_join_two_public_entities(db, repo, everyone, witness):
    witness_id, _ = witness
    repo.add_entities([{"entity_id": "emp:1", "name": "Named Employee", "type": "person"}])
    work(db)
    before = seen(db)
    staffed = {"entity_id": "emp:1", "name": "Named Employee", "type": "person", "identifiers": {"staff_no": "4821"}}
    everyone.add_entities([{**staffed, "policy_scope": ["hr"]}])
    work(db)
    assert everyone.entity(witness_id).entity_id == "emp:1"
    assert seen(db) == before


def test_a_workers_merge_goes_at_once_with_its_last_grounds_and_comes_back_with_them(db, everyone, witness):
    witness_id, _ = witness
    employee = memo(db, everyone)
    memo(db, everyone, "second memo")
    say(everyone, employee, "EARNS", value=1, scopes=["hr"])
    work(db)
    everyone.retract(document="memo", reason="forged")
    assert {each.subject_id for each in everyone.facts()} == {witness_id}
    known_at = everyone.settle()
    everyone.retract(document="second memo", reason="forged")
    assert {each.subject_id for each in everyone.facts()} == {witness_id, employee}
    assert {each.subject_id for each in everyone.facts(known_at=known_at)} == {witness_id}
    work(db)
    assert {each.subject_id for each in everyone.facts()} == {witness_id, employee}

    everyone.reinstate(document="memo", reason="genuine")
    work(db)
    assert {each.subject_id for each in everyone.facts()} == {witness_id}


@pytest.mark.parametrize("is_retracted_first", [False, True])
def test_erasure_leaves_no_record_of_a_merge_that_rested_on_it(db, everyone, witness, is_retracted_first):
    everyone.add_entities([{"entity_id": "emp:1", "name": "Named Employee", "type": "person"}])
    everyone.add_document("memo", "The employee has the number 4821.", source_id="hr", policy_scope=["hr"])
    staffed = {"entity_id": "emp:1", "name": "Named Employee", "type": "person", "identifiers": {"staff_no": "4821"}}
    everyone.add_entities([{**staffed, "source_document_id": "memo"}])
    work(db)
    assert [each.subject_id for each in everyone.facts()] == ["emp:1"]
    if is_retracted_first:
        everyone.retract(document="memo", reason="forged")
    everyone.erase(document="memo")
    assert [each.subject_id for each in everyone.facts()] == [witness[0]]
    work(db)
    assert seen(db, ["default", "hr"])["merges"] == db.sql("table ledger_data.cluster_members") == []
    assert everyone.verify().ok


def test_a_preview_shows_the_facts_that_an_undone_merge_would_part(db, everyone, witness):
    witness_id, _ = witness
    employee = memo(db, everyone)
    say(everyone, employee, "WORKS_IN", "sales", scopes=["hr"])
    work(db)
    before = {(each.subject_id, each.predicate) for each in everyone.facts()}
    preview = {(each.change, each.subject_id, each.predicate) for each in everyone.impact(document="memo")}
    assert preview >= {("removed", witness_id, "WORKS_IN"), ("added", employee, "WORKS_IN")}

    everyone.retract(document="memo", reason="wrong")
    after = {(each.subject_id, each.predicate) for each in everyone.facts()}
    assert preview == {("removed", *each) for each in before - after} | {("added", *each) for each in after - before}


def test_the_upgrade_confines_a_workers_merge_that_the_whole_tenant_saw(db, repo, everyone, witness, superuser):
    witness_id, _ = witness
    employee = memo(db, everyone)
    say(repo, employee, "LIKES", "tea")
    superuser.execute("""
        set ledger.tenant = 'default'; set ledger.scopes = '*';
        -- As release 0.1.0 wrote it: with no scopes.
        insert into ledger_data.merges
        select tenant_id, entry_no, recorded_at, role, actor, '{}', nextval('ledger_data.numbers'), salt, action,
            entity_id, other_id, reason, decided_by
        from ledger_data.merges;
        insert into ledger_data.merge_marks
        select tenant_id, record_no, entry_no from ledger_data.merges where scopes = '{}'
    """)
    work(db)
    assert {each.subject_id for each in repo.facts()} == {witness_id}

    superuser.execute("call ledger_data.enqueue_refill('merges')")
    work(db)
    assert {each.subject_id for each in repo.facts()} == {witness_id, employee}
    assert {each.subject_id for each in everyone.facts()} == {witness_id}


def test_a_cluster_is_not_replayed_for_each_claim_of_a_reader_who_sees_part_of_it(db, repo, everyone, superuser):
    size = 60
    link(repo, [(f"e{n}", f"o{n}") for n in range(size + 1)])
    say(everyone, "hidden", "LINKS", "o0", scopes=["hr"])
    work(db, only=["validate", "promote"])
    for n in range(1, size):
        everyone.merge(f"e{n}", "e0")
    earlier = everyone.settle()
    everyone.merge("hidden", "e0")
    everyone.merge(f"e{size}", "e0")
    superuser.execute("set ledger.tenant = 'default'; set ledger.scopes = '{default}'")
    merges_read = "select idx_tup_fetch from pg_stat_xact_user_tables where relname = 'merges'"
    for known_at, count in [(None, size + 1), (earlier, size)]:
        with superuser.transaction():
            [(before,)] = superuser.execute(merges_read)
            facts = superuser.execute("select from ledger.facts_at(null, %s, of_subject => 'e0')", [known_at])
            assert facts.rowcount == count
            assert superuser.execute(merges_read).fetchone()[0] - before < 5 * size


def test_public_grounds_merge_for_the_public_though_hidden_ones_came_first(db, repo, everyone):
    first, second = mention(repo, "Acme Works"), mention(repo, "ACME WORKS")
    hidden = "project:falcon"
    say(everyone, hidden, "OWNS", "mill", scopes=["deals"])
    everyone.merge(first, hidden)
    everyone.merge(second, hidden)
    work(db, only=WITHOUT_A_MODEL)
    assert (repo.entity(second).entity_id, everyone.entity(second).entity_id) == (first, hidden)
    assert everyone.unmerge(first) == hidden
    assert everyone.entity(first).entity_id != hidden


def test_a_reviewers_merge_is_for_those_who_see_both_ids(db, repo, everyone):
    one_at_a_time(repo)
    say(repo, ACME, HQ, "oslo", source="blog", confidence=0.5)
    say(repo, "acme-as", HQ, "oslo", source="forum", confidence=0.5)
    say(repo, ACME, "OWNS", "mill")
    for name in ("falcon", "osprey", "kite"):
        say(everyone, name, "OWNS", "yard", scopes=["deals"])
    work(db, clock=at(2030, 1, 1))
    before = seen(db), graph_contents(db, scopes=["default"])

    # Pooled through the hidden id, the two weak claims would be enough.
    everyone.merge(ACME, "falcon", "the code name")
    everyone.merge("acme-as", "falcon", "the code name")
    everyone.merge("osprey", "falcon", "another code name")
    everyone.keep_apart("kite", "falcon", "another deal")
    work(db, clock=at(2030, 1, 1))
    assert (seen(db), graph_contents(db, scopes=["default"])) == before
    assert [row["entity_id"] for row in seen(db, ["deals"])["merges"]] == ["kite", "osprey"]
    assert {each.subject_id for each in everyone.facts()} == {"falcon", "kite"}

    everyone.merge("acme-as", ACME)
    work(db)
    assert values(repo.facts(ACME)) == ["oslo", "mill"]


def test_accepting_a_hidden_proposal_publishes_nothing(db, repo, everyone):
    repo.set_vocabulary(STAFF)
    people = [{"entity_id": name, "name": name, "type": "person"} for name in ("witness", "employee")]
    repo.add_entities(people)
    work(db)
    before = seen(db)
    everyone.add_entities([{**each, "identifiers": {"staff_no": "4821"}, "policy_scope": ["hr"]} for each in people])
    work(db)
    [proposal] = everyone.merge_proposals()
    everyone.merge(proposal.entity_id, proposal.into_id)
    assert len(everyone.entity("witness").merged_ids) == 1
    assert seen(db) == before


def test_a_merge_is_published_only_after_the_reviewer_is_told(cli, db, repo, everyone):
    say(repo, ACME, "OWNS", "mill")
    say(everyone, "falcon", "OWNS", "yard", scopes=["deals"])
    work(db)
    with pytest.raises(PermissionDenied, match="scopes that you hold"):
        db.repository("default", ["default", "deals"]).merge(ACME, "falcon", policy_scope=["press"])
    publishing = ["merge", ACME, "falcon", "--publish-to", "default"]
    assert f"All who hold default will see {ACME} and falcon" in cli(*publishing, input="n\n", code=1).output
    assert [each.subject_id for each in repo.facts()] == [ACME]
    cli(*publishing, input="y\n")
    assert [each.subject_id for each in repo.facts()] == ["falcon"]


def test_erasing_an_email_spares_what_was_supplied_and_decided_apart_from_it(db, repo):
    repo.add_entities(
        [{"entity_id": each, "name": "A Customer"} for each in ("customer:1", "crm:1", "shop:1", "till:1")]
    )
    say(repo, "customer:1", "COMPLAINED_OF", "zyxwvut", document="email")
    repo.merge("crm:1", "customer:1")
    repo.merge("shop:1", "zyxwvut")
    repo.merge("zyxwvut", "till:1")
    work(db)
    repo.erase(document="email")
    work(db)
    customer, shop = repo.entity("crm:1"), repo.entity("shop:1")
    assert (customer.entity_id, customer.name, shop.entity_id) == ("customer:1", "A Customer", "till:1")
    assert "zyxwvut" not in repr([seen(db), db.sql("table ledger_data.cluster_members")])
    assert repo.verify().ok
