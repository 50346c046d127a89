"""Undoing decisions, and refusing those that would overwrite another reviewer's."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from ledger import ALL_SCOPES, Conflict, InvalidInput, NotFound
from ledger.reviewing import cases
from tests.support.common import ACME, HQ, one_at_a_time, say, states, values, work
from tests.support.contests import contest, listed, minutes, reworded

pytestmark = pytest.mark.citus
NORTH, NORHT = "org:northwind", "org:norhtwind"
PAIR = {"entity_id": NORHT, "other_id": NORTH}


@pytest.fixture
def ann(db):
    return db.repository("default", ["default"], actor="ann")


@pytest.fixture
def bob(db):
    return db.repository("default", ["default"], actor="bob")


def lookalikes(db, repo):
    names = {NORTH: "Northwind Traders", NORHT: "Northwind Trader"}
    for id, name in names.items():
        say(repo, id, "SELLS", value=name, document=id)
    repo.add_entities([{"entity_id": id, "name": name, "type": "company"} for id, name in names.items()])
    work(db)


def pairs(repo):
    found = [{each.entity.entity_id, each.into.entity_id} for each in repo.merge_cases().items]
    assert found == [{each.entity_id, each.into_id} for each in repo.merge_proposals()]
    return found


def test_each_decision_on_a_claim_is_undone_at_once_and_for_good(db, repo, ann, bob, tmp_path):
    one_at_a_time(repo)
    oslo, bern = contest(repo)
    weak, changed = say(repo, ACME, "CEO", "kim", confidence=0.2), reworded(repo)
    work(db)

    def read(repo=repo):
        return listed(repo), [(each.fact_id, each.object_id, each.value, each.belief) for each in repo.facts()]

    at_first, stages = states(db), []
    steps = [
        *[("accept", weak), ("reject", weak), ("accept", weak)],
        *[("prefer", bern), ("prefer", oslo), ("prefer", bern), ("reject", bern)],
        *[("outdated", changed), ("accept", changed)],
    ]
    for action, claim in steps:
        stages.append((claim, read(), repo.settle()))
        (bob if len(stages) % 2 else ann).decide(action, claim_id=claim)
        assert read() != stages[-1][1]
    work(db)
    for claim, before, _ in reversed(stages):
        ann.decide("undo", claim_id=claim)
        assert read() == before
    work(db)
    assert (read(), states(db)) == (stages[0][1], at_first)
    assert "bern" in values(repo.facts(known_at=stages[6][2]))
    with pytest.raises(InvalidInput, match="nothing to undo"):
        ann.decide("undo", claim_id=weak)
    told = [each.record for each in repo.feed() if each.kind == "review" and each.record["verdict"] == "undone"]
    assert [each["actor"] for each in told] == ["ann"] * 6

    repo.export(tmp_path / "out")
    copy = db.repository("copy", ["default"])
    assert not copy.load(tmp_path / "out", as_reviewer=True).refused
    work(db)
    assert (sorted(read(copy)[0]), read(copy)[1]) == (sorted(read()[0]), read()[1])

    bob.decide("accept", claim_id=weak, reason="stands")
    ann.decide("reject", claim_id=weak)
    ann.decide("undo", claim_id=weak)
    [document] = [each.source_document_id for each in repo.claims_page().items if each.claim_id == weak]
    repo.move(document=document, source_id="elsewhere", reason="misfiled")
    work(db)
    assert [(each.state, each.reason) for each in repo.claims_page(document=document).items] == [("accepted", "stands")]
    ann.decide("undo", claim_id=weak)
    assert (weak, "support") in listed(repo)
    assert repo.verify().ok


def test_an_undo_frees_the_re_extractions_that_the_verdict_bound(db, repo, ann):
    first = say(repo, ACME, "CEO", "kim", document="note")
    ann.reject(first, "misread")
    second = say(repo, ACME, "CEO", "kim", document="note", extractor_version="better")
    work(db)
    assert states(db) == {first: "rejected", second: "rejected"}
    ann.decide("undo", claim_id=first)
    assert states(db) == {first: "accepted", second: "accepted"}


@pytest.mark.long
def test_an_undone_merge_or_refusal_is_proposed_again(db, repo, ann, bob):
    lookalikes(db, repo)
    for action, deed in (("merge", "merged"), ("keep_apart", "kept")):
        [case] = repo.merge_cases().items
        assert [each.quote.quote for each in case.into.mentions] == [f"{case.into.entity_id} SELLS {case.into.name}."]
        done = ann.decide(action, **PAIR, seen=case.seen)
        with pytest.raises(Conflict, match=f"Meanwhile, ann {deed} “Northwind Trader”"):
            bob.decide("merge", entity_id=NORTH, other_id=NORHT, seen=case.seen)
        assert bob.decide(action, **PAIR).status == "present"
        db.rebuild()
        work(db)
        assert pairs(repo) == []
        ann.decide("undo", **PAIR, seen=done.seen)
        work(db)
        assert pairs(repo) == [{NORTH, NORHT}]
        assert {each.subject_id for each in repo.facts()} == {NORTH, NORHT}

    ann.keep_apart(NORTH, NORHT)
    bob.merge(NORHT, NORTH)
    bob.decide("undo", **PAIR)
    assert pairs(repo) == []
    bob.decide("undo", **PAIR)
    owner = db.repository("default", ["default", "legal"])
    for id in (NORTH, NORHT):
        owner.move(document=id, policy_scope=["legal"], reason="restricted")
    work(db)
    assert pairs(owner) == [{NORTH, NORHT}]
    assert {each.subject_id for each in owner.facts()} == {NORTH, NORHT}
    assert db.repository("default", ALL_SCOPES).verify().ok


def test_the_second_of_two_reviewers_waits_for_the_first_and_is_refused(db, repo, bob, superuser):
    one_at_a_time(repo)
    oslo, bern = contest(repo)
    work(db)
    [case] = repo.review_cases("contests").items
    blocked = (
        "select count(*) from pg_stat_activity"
        " where datname = current_database() and state = 'active' and query ~ 'fact_under_review\\(.1'"
    )
    for action, claim in (("prefer", oslo), ("reject", bern)):
        with ThreadPoolExecutor(1) as pool, db._database._engine.connect() as connection:
            ann = db.repository("default", ["default"], actor="ann", connection=connection)
            done = ann.decide("prefer", claim_id=bern, reason="saw the lease", seen=case.seen)
            second = pool.submit(bob.decide, action, claim_id=claim, seen=case.seen)
            while not (second.done() or superuser.execute(blocked).fetchone()[0]):
                time.sleep(0.01)
            connection.commit()
            with pytest.raises(Conflict, match="ann preferred “bern” from news, with the reason “saw the lease”"):
                second.result()
        assert values(repo.facts()) == ["bern"]
        later = bob.decide("prefer", claim_id=oslo, seen=done.seen)
        with pytest.raises(Conflict, match="bob preferred “oslo”"):
            repo.decide("undo", claim_id=bern, seen=done.seen)
        bob.decide("undo", claim_id=oslo, seen=later.seen)
        repo.decide("undo", claim_id=bern, seen=done.seen)


def test_in_bulk_each_choice_has_its_own_outcome(db, repo, ann, bob):
    one_at_a_time(repo)
    rivals = [say(repo, ACME, HQ, city, confidence=0.2) for city in ("oslo", "bern")]
    taken, changed = say(repo, ACME, "CEO", "kim", confidence=0.2), reworded(repo)
    work(db)
    seen = {each.claimed.claim_ids[0]: each.seen for each in repo.review_cases("candidates").items}
    bob.reject(taken, "a namesake")
    minutes(repo, "It may have approved the merger.", "2023")
    ids = [taken, rivals[0], "missing", changed, rivals[1]]
    outcomes = ann.decide_many(
        [*({"action": "accept", "claim_id": id, "seen": seen.get(id)} for id in ids), {"action": "merge"}]
    )
    assert [each.status for each in outcomes] == ["conflict", "decided", "refused", "conflict", "decided", "refused"]
    assert "bob rejected" in outcomes[0].message
    assert "another sentence" in outcomes[3].message
    assert "merge takes an entity_id and an other_id" in outcomes[5].message
    assert [states(db)[id] for id in (taken, *rivals)] == ["rejected", "accepted", "accepted"]
    undone = ann.decide_many([{"action": "undo", "claim_id": ids[n], "seen": outcomes[n].seen} for n in (4, 1)])
    assert [each.status for each in undone] == ["decided", "decided"]
    assert [states(db)[id] for id in rivals] == ["candidate", "candidate"]


def test_a_hidden_decision_changes_nothing(db, repo, ann):
    one_at_a_time(repo)
    _, bern = contest(repo)
    lookalikes(db, repo)
    before = repo.review_cases("contests"), repo.review_cases("candidates"), repo.merge_cases()
    insider = db.repository("default", ["default", "legal"], actor="ida")
    secret = say(insider, ACME, HQ, "rome", scopes=["legal"], observed_at="2020")
    insider.accept(secret)
    insider.prefer(secret, "sealed")
    insider.merge(NORHT, NORTH, policy_scope=["legal"])
    work(db)
    assert (repo.review_cases("contests"), repo.review_cases("candidates"), repo.merge_cases()) == before
    with pytest.raises(NotFound):
        ann.decide("undo", claim_id=secret, seen="any")
    with pytest.raises(InvalidInput, match="no reviewer's merge"):
        ann.decide("undo", **PAIR)
    ann.decide("prefer", claim_id=bern, seen=before[0].items[0].seen)
    ann.decide("keep_apart", **PAIR, seen=before[2].items[0].seen)


def test_a_page_has_whole_contests_with_their_evidence(db, repo):
    one_at_a_time(repo)
    for n in range(3):
        contest(repo, f"org:{n}", rival=0.7 + n / 20)
    for city in ("rome", "riga", "kyiv"):
        say(repo, "org:2", HQ, city, source=city, observed_at="2020", confidence=0.7)
    changed = reworded(repo)
    work(db)
    pages = [repo.review_cases("contests", limit=1)]
    while pages[-1].next:
        pages.append(repo.review_cases("contests", limit=1, after=pages[-1].next))
    assert [[(each.subject_id, len(each.sides)) for each in page.items] for page in pages] == [
        [("org:2", 5)],
        [("org:1", 2)],
        [("org:0", 2)],
    ]
    leader, rival = pages[2].items[0].sides
    [why] = repo.why("org:0")
    assert (leader.belief, leader.reason, rival.reason) == (why.belief, why.reason, why.rivals[0].reason)
    # Dempster's rule, for strengths of 0.72 and 0.56.
    assert rival.belief == pytest.approx(0.56 * 0.28 / (1 - 0.56 * 0.72))
    [case] = repo.review_cases("candidates").items
    [quoted] = case.claimed.quotes
    assert (quoted.claim_id, quoted.before, quoted.quote, quoted.after) == (
        changed,
        "It has ",
        "approved the merger",
        ".",
    )
    assert case.new_sentence == "It has not approved the merger, so far."


def test_the_command_line_shows_cases_and_decides_them_as_seen(db, repo, cli):
    one_at_a_time(repo)
    oslo, bern = contest(repo)
    lookalikes(db, repo)
    assert "it beats bern" in cli("review", "contests").output
    assert "Northwind Traders (company)" in cli("review", "merges").output
    [case], [pair] = cli("review", "contests", "--json").rows, cli("review", "merges", "--json").rows
    cli("review", "prefer", bern, "--reason", "lease", "--seen", case["seen"], "--actor", "ann")
    assert "ann preferred" in cli("review", "accept", oslo, "--seen", case["seen"], code=1).output
    cli("merge", NORHT, NORTH, "--seen", pair["seen"], "--actor", "ann")
    assert "ann merged" in cli("merge", NORHT, NORTH, "--keep-apart", "--seen", pair["seen"], code=1).output
    cli("review", "undo", bern)
    cli("merge", NORHT, NORTH, "--undo")
    assert (cli("review", "contests", "--json").rows, cli("review", "merges", "--json").rows) == ([case], [pair])


def test_an_undone_merge_or_refusal_is_not_exported(db, repo, tmp_path):
    lookalikes(db, repo)
    for action in ("merge", "keep_apart"):
        repo.decide(action, **PAIR)
        repo.decide("undo", **PAIR)
    repo.export(tmp_path / "out")
    copy = db.repository("copy", ["default"])
    assert not copy.load(tmp_path / "out", as_reviewer=True).refused
    work(db)
    assert pairs(copy) == [{NORTH, NORHT}]


def test_a_quote_as_long_as_its_document_is_cut(db, repo):
    text = "Acme makes anvils. " * 1000
    repo.add_document("d", text, source_id="s")
    said = {"subject_id": "acme", "predicate": "MAKES", "value": "anvils", "confidence": 0.1, "extractor_version": "1"}
    repo.append([said | {"source_document_id": "d", "source_span": {"start": 0, "end": len(text)}}])
    work(db, only=["validate", "promote", "project"])
    [case] = repo.review_cases("candidates").items
    [claim] = case.claimed.quotes
    assert (claim.quote, claim.after, claim.span_end) == (text[:1500], "…", len(text))


@pytest.mark.citus
@pytest.mark.parametrize("source", [None, "registry"])
def test_a_page_of_large_contests_ends_early_and_the_next_goes_on(db, repo, monkeypatch, source):
    one_at_a_time(repo)
    for firm in range(5):
        for place in range(3):
            said = {"source": "registry" if place == 0 else f"paper-{place}", "confidence": 1 - firm / 20}
            say(repo, f"firm:{firm}", HQ, f"city:{place}", **said)
    work(db, only=["validate", "promote", "project"])
    in_order = list(dict.fromkeys(each.subject_id for each in repo.review_queue()))
    monkeypatch.setattr(cases, "MOST_CLAIMS", 4)
    pages = [repo.review_cases("contests", source=source)]
    while pages[-1].next:
        pages.append(repo.review_cases("contests", source=source, after=pages[-1].next))
    assert [[len(case.sides) for case in page.items] for page in pages] == [[3, 3], [3, 3], [3]]
    assert [case.subject_id for page in pages for case in page.items] == in_order


def three_lookalikes(db, repo):
    names = {"a": "Zorblax Quux Ltd", "b": "Zorblax Quux Limited", "c": "Zorblax-Quux Ltd"}
    repo.add_entities([{"entity_id": id, "name": name} for id, name in names.items()])
    work(db)
    found = repo.merge_cases().items
    assert len(found) == 3
    return [{"entity_id": each.entity.entity_id, "other_id": each.into.entity_id, "seen": each.seen} for each in found]


@pytest.mark.citus
def test_a_batch_of_merges_does_not_take_its_own_for_another_reviewers(db, repo, ann):
    merges = [{"action": "merge", **pair} for pair in three_lookalikes(db, repo)]
    missing = {"action": "merge", "entity_id": "a", "other_id": "nobody", "seen": "any"}
    outcomes = ann.decide_many([*merges, missing])
    assert sorted(each.status for each in outcomes) == ["decided", "decided", "present", "refused"]
    assert len({repo.entity(id).entity_id for id in "abc"}) == 1


def test_a_pair_that_was_kept_apart_is_back_as_soon_as_that_is_undone(db, repo, ann):
    first, second, _ = (
        {"entity_id": each["entity_id"], "other_id": each["other_id"]} for each in three_lookalikes(db, repo)
    )
    ann.decide("keep_apart", **first)
    ann.decide("merge", **second)
    ann.decide("undo", **second)
    work(db)  # They compare the names again.
    assert len(pairs(repo)) == 2
    ann.decide("undo", **first)
    assert len(pairs(repo)) == 3
