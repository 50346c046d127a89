"""Giving a document other scopes or another source."""

import asyncio

import pytest

from ledger import ALL_SCOPES, AsyncLedger, InvalidInput, NotFound, PermissionDenied
from tests.support.common import (
    ACME,
    HQ,
    WordEmbedder,
    graph_contents,
    one_at_a_time,
    say,
    states,
    values,
    work,
    write_folder,
)
from tests.support.mentions import mention
from tests.support.scripted_model import NOTHING, approve, condense, reader, summariser

pytestmark = pytest.mark.citus

SECRET = "zyxwvut"
TEXT = f"Acme owns {SECRET}. Acme left for {SECRET}ville. Acme sold {SECRET}."


@pytest.fixture
def mover(db):
    return db.repository("default", ALL_SCOPES, actor="ada")


@pytest.fixture
def hr(db):
    return db.repository("default", ["hr"])


def to_hr(mover, document="memo"):
    return mover.move(document=document, policy_scope=["hr"], reason=f"it names {SECRET}")


def write_memo(repo):
    """Returns the outcomes of all that it wrote, the claims first."""
    document = {"document_id": "memo", "source_id": "registry", "text": TEXT, "title": SECRET, "published_at": "2021"}
    outcomes = repo.add_documents([document])
    outcomes += repo.add_entities(
        [{"entity_id": ACME, "name": f"{SECRET} Corp", "description": TEXT, "source_document_id": "memo"}]
    )
    base = {"subject_id": ACME, "source_document_id": "memo", "quote": TEXT, "extractor_version": "1"}
    claims = [
        {"predicate": "OWNS", "object_id": SECRET, "confidence": 0.91, "qualifiers": {"share": 0.1}},
        {"predicate": HQ, "object_id": f"{SECRET}ville", "valid_from": "2020", "observed_at": "2021"},
        {"predicate": "SOLD", "value": SECRET},
        {"predicate": "LOST", "value": SECRET, "claim_id": f"{SECRET}-4"},
        {"predicate": "MAY_BUY", "value": SECRET, "confidence": 0.1},
    ]
    return repo.append({**base, **claim} for claim in claims) + outcomes


@pytest.fixture
def memo(model, db, repo):
    """The ids of its claims: two accepted by the workers, one rejected, one retracted, one accepted by a reviewer."""
    model.script.update(describe=condense, summarise=summariser)
    one_at_a_time(repo)
    say(repo, ACME, HQ, "oslo", valid_from="2010", document="public")
    ids = [each.id for each in write_memo(repo)][:5]
    work(db)
    reviewer = db.repository("default", ["default"], actor="bo")
    reviewer.reject(ids[2], f"not {SECRET}")
    reviewer.retract(claim=ids[3], reason=f"never {SECRET}")
    reviewer.accept(ids[4], f"surely {SECRET}")
    db.summarise("default")
    work(db)
    return ids


def all_that_is_read(db, repo, then, folder):
    """Everything that a holder of the `default` scope can get."""
    views = db.sql("select table_name from information_schema.views where table_schema = 'ledger'")
    found = {name: db.sql(f"select * from ledger.{name}", scopes=["default"]) for [name] in map(dict.values, views)}
    folder.mkdir()
    for known_at in (None, then):
        repo.report(folder / f"{known_at is None}.html", known_at=known_at)
        found[f"reads at {known_at}"] = [
            *(read(ACME, known_at=known_at) for read in (repo.facts, repo.why, repo.history, repo.neighbours)),
            repo.search("Acme owns", known_at=known_at),
        ]
    repo.export(folder / "export")
    found |= {file.name: file.read_text() for file in folder.rglob("*.*")}
    found |= {"feed": repo.feed(), "entity": repo.entity(ACME), "found": repo.find_entities("Corp")}
    return found | {"summaries": repo.summaries(), "graph": graph_contents(db, scopes=["default"])}


@pytest.mark.needs_age
def test_the_old_audience_reads_nothing_of_it_before_any_worker_runs(db, repo, mover, memo, tmp_path):
    then = repo.settle()

    def leaks(name):
        found = all_that_is_read(db, repo, then, tmp_path / name)
        return {where for where, what in found.items() if SECRET in repr(what)}

    assert leaks("before") >= {"facts", "feed", "graph", "summaries", "entity", "claims.jsonl", "False.html"}
    assert to_hr(mover) == 1
    assert leaks("after") == set()
    assert values(repo.facts()) == values(repo.facts(known_at=then)) == ["oslo"]
    assert not (tmp_path / "after" / "export" / "retractions.jsonl").exists()
    work(db)
    assert leaks("later") == set()


def test_a_cached_answer_goes_too(model, db, repo, mover, memo, superuser):
    model.script["answer"] = {"sentences": [{"text": f"It owns {SECRET}.", "evidence": []}]}
    repo.ask("What does Acme own?")
    cached = "select count(*) from ledger_data.model_calls where slot is not null"
    assert superuser.execute(cached).fetchone() != (0,)
    to_hr(mover)
    assert superuser.execute(cached).fetchone() == (0,)


@pytest.mark.needs_age
def test_the_new_audience_has_it_all_at_once(db, hr, mover, memo):
    before, checkpoint = states(db), mover.checkpoint()
    decisions = "select claim_id, state, reason, actor from ledger.decisions where decided_by = 'review' order by 1"
    reviewed = db.sql(decisions)
    to_hr(mover)
    for _ in ("before the workers run", "and after"):
        assert (states(db), db.sql(decisions)) == (before, reviewed)
        assert sorted(claim_id for fact in hr.facts() for claim_id in fact.claim_ids) == sorted([*memo[:2], memo[4]])
        assert hr.names([ACME]) == {ACME: f"{SECRET} Corp"}
        assert mover.verify(checkpoint).ok
        work(db)
    assert [(each.document_id, each.title) for each in hr.search(SECRET).passages] == [("memo", SECRET)]
    assert [each.entity_id for each in hr.find_entities(f"{SECRET} Corps")][:1] == [ACME]
    graphs = [graph_contents(db, scopes=scopes) for scopes in (["hr"], ["default"], ALL_SCOPES)]
    db.rebuild()
    work(db)
    assert [graph_contents(db, scopes=scopes) for scopes in (["hr"], ["default"], ALL_SCOPES)] == graphs


def test_the_audit_trail_says_who_moved_it_and_tells_the_new_audience_why(db, mover, memo):
    to_hr(mover)
    query = "select action, actor, reason from ledger.withdrawals where target = 'memo' order by action"
    assert db.sql(query, scopes=["hr"]) == [{"action": "move", "actor": "ada", "reason": f"it names {SECRET}"}]
    assert [tuple(row.values()) for row in db.sql(query, scopes=["default"])] == [
        ("erase", "ada", "moved"),
        ("move", "ada", "moved"),
    ]


@pytest.mark.long
def test_writing_it_again_adds_nothing_however_often_it_moves(db, repo, hr, mover, memo):
    with pytest.raises(InvalidInput, match="ledger move"):
        mover.add_document("memo", TEXT, source_id="registry", policy_scope=["hr"])
    before = states(db)
    for scope in ("hr", "board", "default"):
        assert mover.move(document="memo", policy_scope=[scope], reason="second thoughts") == 1
        outcomes = write_memo(db.repository("default", [scope]))
        assert ({each.status for each in outcomes}, [each.id for each in outcomes[:5]]) == ({"present"}, memo)
        work(db)
        assert states(db) == before
    assert mover.move(document="memo", policy_scope=["default"], reason="no change") == 0
    mover.erase(document="memo")
    assert mover.verify().ok


def test_a_table_of_facts_loads_again_as_it_was(db, repo, hr, mover, tmp_path):
    table = tmp_path / "pay.csv"
    table.write_text("subject,predicate,value\nada,EARNS,5\nbo,EARNS,6\n")
    repo.load(table)
    work(db)
    to_hr(mover, table.resolve().as_posix())
    before = mover.checkpoint()
    assert hr.load(table).problems == []
    assert (mover.checkpoint(), len(hr.facts()), repo.facts()) == (before, 2, [])


@pytest.mark.long_but_first
@pytest.mark.parametrize("done", [[], ["chunker"], None], ids=["uncut", "unread", "extracted"])
def test_a_file_of_rows_moves_in_one_call_and_each_row_is_extracted_once(model, db, repo, hr, mover, tmp_path, done):
    model.script.update(extract=reader, glean=NOTHING, check=approve)
    file = tmp_path / "notes.csv"
    file.write_text("id,text\n1,Acme makes anvils.\n2,Acme makes bolts.\n")
    repo.ingest(file, root=tmp_path)
    if done != []:
        work(db, only=done or ())
    assert to_hr(mover, "notes.csv") == 2
    work(db)
    assert (sorted(values(hr.facts())), repo.facts()) == (["anvils", "bolts"], [])
    before = mover.checkpoint()
    hr.ingest(file, root=tmp_path)
    work(db)
    assert mover.checkpoint() == before
    assert (len(model.asked("extract")), len(model.asked("check"))) == (2, 2)


def test_a_file_whose_rows_have_different_scopes_is_not_opened_as_a_whole(db, repo, mover, tmp_path):
    file = tmp_path / "tickets.csv"
    file.write_text("id,text,policy_scope\n1,The printer jams.,default\n2,A complaint.,hr\n")
    mover.ingest(file, root=tmp_path, extract=False)
    with pytest.raises(InvalidInput, match=r"different scopes: \{default\}, \{hr\}"):
        mover.move(document="tickets.csv", policy_scope=["support"], reason="tidy")
    one_scope = db.repository("default", ["default", "support"])
    assert one_scope.move(document="tickets.csv", policy_scope=["support"], reason="tidy") == 1


def test_the_latest_preference_still_wins_after_a_move(db, repo, mover):
    one_at_a_time(repo)
    claims = [say(repo, ACME, HQ, town, source=town, document=town, observed_at="2024") for town in ("bern", "oslo")]
    work(db)
    for claim_id in claims:
        repo.prefer(claim_id, "checked")
    mover.move(document="bern", source_id="gazette", reason="misfiled")
    assert values(repo.facts()) == ["oslo"]


def test_revisions_keep_their_order_and_reviews_their_reach(db, repo, hr, mover):
    def claim(claim_id, text):
        cited = {"source_document_id": "memo", "quote": text, "extractor_version": claim_id}
        repo.append([{"claim_id": claim_id, "subject_id": ACME, "predicate": "P", "value": text, **cited}])

    repo.add_document("memo", "Old. Kept.", source_id="registry")
    claim("dropped", "Old.")
    claim("earlier", "Kept.")
    claim("reviewed", "Kept.")
    repo.reject("reviewed", "misread")
    claim("later", "Kept.")
    work(db)
    repo.add_document("memo", "Kept. New.", source_id="registry")
    query = "select revision, published_at from ledger.publications order by published_at"
    before = db.sql(query)
    to_hr(mover)
    work(db)
    assert states(db) == {"dropped": "outdated", "earlier": "accepted", "reviewed": "rejected", "later": "rejected"}
    assert db.sql(query) == before


def test_an_event_moves_and_a_claim_keeps_its_own_scopes(db, repo, hr, mover):
    claim = {"subject_id": ACME, "predicate": "PAID", "pointer": "/sum"}
    claims = [claim | {"value": 1}, claim | {"value": 2, "policy_scope": ["board"]}]
    mover.record_event("pay", source_id="bank", time="2024", payload={"sum": 1}, participants=[ACME], claims=claims)
    work(db)
    db.repository("default", ["default", "hr"]).move(document="pay", policy_scope=["hr"], reason="private")
    assert values(hr.facts()) == [1]
    assert sorted(values(db.repository("default", ["board", "hr"]).facts())) == [1, 2]
    assert [len(db.sql("select * from ledger.events", scopes=[scope])) for scope in ("default", "hr")] == [0, 1]


def test_another_source_brings_its_weight_and_a_corrected_name_stays(db, repo, mover, memo):
    repo.add_entities([{"entity_id": ACME, "name": "Acme"}])
    mover.set_weight("audit", 1)
    mover.move(document="memo", source_id="audit", reason="it came from the audit")
    assert [(fact.score, fact.claim_ids) for fact in repo.facts(ACME, "OWNS")] == [(0.91, memo[:1])]
    assert repo.names([ACME]) == {ACME: "Acme"}
    assert repo.retract(source="audit", reason="withdrawn") == 4


@pytest.mark.long_but_first
@pytest.mark.parametrize("target", [{"document": "memo"}, {"source": "registry"}, {"extractor": "1"}], ids=str)
def test_what_was_retracted_stays_so(db, repo, hr, mover, memo, target):
    repo.retract(**target, reason="forged")
    to_hr(mover)
    work(db)
    assert ({states(db)[claim_id] for claim_id in memo}, hr.facts()) == ({"retracted"}, [])
    hr.reinstate(**{"claim": memo[0]} if "extractor" in target else {"document": "memo"}, reason="sound")
    work(db)
    assert (states(db)[memo[0]], states(db)[memo[3]]) == ("accepted", "retracted")


def test_copies_of_its_text_and_retractions_of_claims_that_an_export_left_out_go_along(db, repo, mover, tmp_path):
    repo.add_document("memo", TEXT, source_id="registry")
    repo.add_document("unit", SECRET, source_id="registry", metadata={"graphrag_document_ids": ["memo"]})
    row = {"kind": "claim", "target": "gone", "reason": SECRET, "source_document_id": "memo"}
    repo.load(write_folder(tmp_path / "folder", retractions=[row]), as_reviewer=True)
    assert to_hr(mover) == 2
    assert db.sql("select * from ledger.documents", scopes=["default"]) == []
    query = "select target, policy_scope from ledger.withdrawals where kind = 'claim'"
    assert db.sql(query) == [{"target": "gone", "policy_scope": ["hr"]}]


def test_erasing_a_moved_row_leaves_no_digest_of_its_text(db, repo, mover, tmp_path):
    (tmp_path / "notes.csv").write_text("text\nMy PIN is 4821.\n")
    repo.ingest(tmp_path / "notes.csv", root=tmp_path, extract=False)
    [row] = db.sql("select document_id from ledger.documents")
    checkpoint = mover.checkpoint()
    to_hr(mover, "notes.csv")
    mover.erase(document=row["document_id"])
    assert row["document_id"] not in repr(mover.feed())
    assert mover.verify(checkpoint).ok


def test_a_loaded_retraction_still_reaches_it(hr, mover, memo, tmp_path):
    to_hr(mover)
    folder = write_folder(tmp_path / "folder", retractions=[{"kind": "document", "target": "memo", "reason": "forged"}])
    hr.load(folder, as_reviewer=True)
    assert hr.facts() == []


@pytest.mark.needs_age
def test_a_reviewers_merges_go_along(db, repo, hr, mover, memo):
    repo.merge(f"{SECRET}ville", SECRET, "one place")
    repo.merge("oslo", SECRET, f"Oslo is {SECRET}")
    work(db)
    checkpoint = mover.checkpoint()
    to_hr(mover)
    for _ in ("before the workers run", "and after"):
        assert (values(repo.facts()), values(hr.facts(ACME, HQ))) == (["oslo"], [SECRET])
        assert SECRET not in repr([repo.feed(), graph_contents(db, scopes=["default"])])
        assert {(row["entity_id"], *row["policy_scope"]) for row in db.sql("select * from ledger.merges")} == {
            (f"{SECRET}ville", "hr"),
            ("oslo", "default", "hr"),
        }
        assert values(mover.facts(ACME, HQ, valid_at="2011")) == [SECRET]
        work(db)
    assert mover.verify(checkpoint).ok


def test_a_refused_move_changes_nothing(db, repo, hr, mover, memo):
    mention(repo, "Bo Ltd", document="named")
    repo.retract(extractor="test", reason="careless")
    say(hr, ACME, "OWNS", "mill", source="rumour", extractor_version="2")
    hr.retract(source="rumour", reason="unreliable")
    before = mover.checkpoint()
    for caller, given, error, message in [
        (repo, {"policy_scope": ["hr"]}, PermissionDenied, "both its present scopes and its new ones"),
        (hr, {"policy_scope": ["hr"]}, NotFound, "no document 'memo'"),
        (mover, {}, InvalidInput, "or both"),
        (mover, {"policy_scope": []}, InvalidInput, "policy_scope"),
        (mover, {"policy_scope": ["hr"], "source_id": "rumour"}, InvalidInput, "retracted for the new scopes"),
        (mover, {"policy_scope": ["hr"], "document": "named"}, InvalidInput, "would come back"),
    ]:
        with pytest.raises(error, match=message):
            caller.move(**{"document": "memo", "reason": "why not", **given})
    assert mover.checkpoint() == before


def test_from_the_command_line_and_asyncio(cli, cluster, database, db, repo):
    say(repo, ACME, "OWNS", "mill", document="memo")
    cli("move", "--document", "memo", "--scope", "hr", "--reason", "private", code=2)
    given = ["--to-scope", "hr", "--to-scope", "board", "--to-source", "desk", "--reason", "private", "--json"]
    assert cli("move", "--document", "memo", *given).rows == [{"moved": 1}]
    query = "select source_id, policy_scope from ledger.documents"
    assert db.sql(query) == [{"source_id": "desk", "policy_scope": ["board", "hr"]}]

    async def move_back():
        async with await AsyncLedger.connect(cluster.url(database), WordEmbedder()) as other:
            return await other.repository("default", ALL_SCOPES).move(document="memo", policy_scope=["a"], reason="no")

    assert asyncio.run(move_back()) == 1
