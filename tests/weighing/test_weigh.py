"""Weights from agreement, on a real ledger."""

import asyncio
import random

import pytest

from benchmarks.made_up_sources import world
from ledger import ALL_SCOPES, AsyncLedger, InvalidInput
from tests.support.common import ACME, HQ, WordEmbedder, one_at_a_time, say, values, work


@pytest.fixture(autouse=True)
def _vocabulary(repo):
    one_at_a_time(repo)


def settle(db):
    work(db, only=["validate", "promote"])


def state(repo, rows, predicate=HQ, **fields):
    """Each row is a subject, a value and a source."""
    documents = {source: f"{source} {repo._session.caller.scopes_setting}" for _, _, source in rows}
    repo.add_documents({"document_id": id, "source_id": source, "text": "A list."} for source, id in documents.items())
    shared = {"predicate": predicate, "quote": "A list.", "extractor_version": "test", **fields}
    outcomes = repo.append(
        {"subject_id": subject, "value": value, "source_document_id": documents[source], **shared}
        for subject, value, source in rows
    )
    assert {each.status for each in outcomes} == {"created"}
    return [each.id for each in outcomes]


def outvoted(count=10):
    """Two sources agree, and a third always differs."""
    said = {"registry": "oslo", "news": "oslo", "blog": "bern"}
    return [(f"org:{n}", value, source) for n in range(count) for source, value in said.items()]


def weighed(repo, **asked):
    return {each.source_id: each for each in repo.weigh(**asked).sources}


def winners(repo):
    return {each.subject_id: each.value for each in repo.facts()}


@pytest.mark.core
@pytest.mark.parametrize("keep_facts", [True, False])
def test_applying_changes_as_many_facts_as_it_said(db, repo, keep_facts):
    made = world(150, 6, reliability=(0.25, 0.95), copiers=3, copied=1)
    state(repo, made.rows)
    settle(db)
    before, earlier = winners(repo), repo.settle()
    foreseen = repo.weigh(keep_facts=keep_facts)
    assert db.sql("select * from ledger.weights") == []

    applied = repo.weigh(apply=True, keep_facts=keep_facts)
    settle(db)
    after = winners(repo)
    assert (applied.sources, applied.facts_changed) == (foreseen.sources, foreseen.facts_changed)
    assert foreseen.facts_changed == sum(before[each] != after[each] for each in after) > 10
    assert foreseen.facts_lost == len(before) - len(after)
    assert (foreseen.facts_lost == 0) == keep_facts
    assert [set(each.source_ids) for each in applied.groups] == [made.ring]
    assert len(after.items() & made.truth.items()) > len(before.items() & made.truth.items())
    assert {each.subject_id: each.value for each in repo.facts(known_at=earlier)} == before
    assert {row["is_estimated"] for row in db.sql("select * from ledger.weights")} == {True}
    assert not any(each.is_change for each in repo.weigh(keep_facts=keep_facts).sources)
    assert repo.verify().ok


def test_the_counts_give_the_weight(repo):
    state(repo, [*outvoted(), ("org:other", "rome", "hermit")])
    found = weighed(repo)
    for each in (found["registry"], found["blog"]):
        assert (each.contests, each.basis) == (10, "estimated")
        assert each.weight == pytest.approx((each.right + 1.6) / 12, abs=0.002)
    assert found["blog"].weight < 0.2 < 0.9 < found["registry"].weight
    assert (found["hermit"].basis, found["hermit"].reliability, found["hermit"].is_change) == (
        "no contests",
        None,
        False,
    )


def test_nothing_to_weigh(repo):
    assert repo.weigh(apply=True).sources == []
    state(repo, outvoted(), "OWNS")
    assert {each.basis for each in repo.weigh().sources} == {"no contests"}
    with pytest.raises(InvalidInput, match="apply"):
        repo.weigh(apply="perhaps")


def test_a_value_that_news_overtook_is_no_mistake(db, repo):
    for source in ("registry", "atlas"):
        say(repo, ACME, HQ, "oslo", source=source, valid_from="2010", observed_at="2012")
    for source in ("news", "wire", "post"):
        say(repo, ACME, HQ, "paris", source=source, valid_from="2020", observed_at="2021")
    assert {(each.contests, each.right) for each in repo.weigh().sources} == {(1, 1)}
    say(repo, ACME, HQ, "rome", source="blog", valid_from="2010", observed_at="2012")
    found = weighed(repo)
    assert found["blog"].right < 0.2 < 0.8 < found["atlas"].right < found["news"].right == 1


def test_a_source_that_is_days_behind_or_has_dropped_a_claim_is_not_wrong(db, repo):
    """Their weights keep the claims candidates, whose runs no decision holds."""
    for source, day in ("quick", 1), ("slow", 4):
        repo.set_weight(source, 0.1)
        for month, town in (1, "Oslo"), (6, "Paris"):
            repo.add_document(source, f"It is in {town}.", source_id=source, published_at=f"2020-0{month}-0{day}")
            claim = {"subject_id": ACME, "predicate": HQ, "value": town, "quote": town, "extractor_version": "test"}
            repo.append([claim | {"source_document_id": source}])
    repo.add_document("slow", "Nothing.", source_id="slow", published_at="2021")
    say(repo, ACME, HQ, value="Rome", source="late", observed_at="2022")
    settle(db)
    found = weighed(repo, overwrite=True)
    assert (found["slow"].contests, found["slow"].right) == (2, 2)


def test_a_denial_is_a_side(repo):
    for source in ("registry", "news"):
        say(repo, ACME, "OWNS", "mill", source=source)
    say(repo, ACME, "OWNS", "mill", source="blog", stance="denied")
    found = weighed(repo)
    assert found["blog"].right < 0.2 < 0.8 < found["news"].right


@pytest.mark.parametrize("verdict", ["prefer", "accept", "reject"])
def test_verdicts_are_known_answers(db, repo, verdict):
    rows = [(f"org:{n}", value, source) for n in range(20) for source, value in (("a", "oslo"), ("b", "bern"))]
    ids = state(repo, rows)
    settle(db)
    assert len({each.weight for each in repo.weigh().sources}) == 1
    for claim_id in ids[0:6:2] if verdict == "reject" else ids[1:6:2]:
        getattr(repo, verdict)(claim_id if verdict == "prefer" else [claim_id], reason="checked")
    found = weighed(repo)
    assert found["a"].reviewed == 3
    assert found["a"].reliability < 0.4 < 0.6 < found["b"].reliability


def test_retracted_claims_do_not_count(db, repo):
    state(repo, outvoted())
    repo.retract(source="blog", reason="spam")
    settle(db)
    found = weighed(repo)
    assert (found["blog"].contests, found["news"].right) == (0, 10)


@pytest.mark.core
def test_a_weight_that_a_person_set_stays(db, repo):
    state(repo, outvoted())
    repo.set_weight("blog", 0.8)
    first = weighed(repo, apply=True)
    assert (first["blog"].basis, first["blog"].weight, first["blog"].reliability < 0.3) == ("set by hand", 0.8, True)
    assert repo.set_weight("news", first["news"].weight).status == "created"
    assert repo.set_weight("news", first["news"].weight).status == "present"
    assert [each.source_id for each in repo.weigh().sources if each.basis == "set by hand"] == ["blog", "news"]
    repo.weigh(apply=True, overwrite=True)
    blog = weighed(repo)["blog"]
    assert (blog.basis, blog.old_weight < 0.3) == ("estimated", True)


def test_a_folder_that_lists_a_source_chooses_no_weight_and_undoes_none(repo, tmp_path):
    (tmp_path / "sources.jsonl").write_text('{"source_id": "blog"}\n{"source_id": "news", "weight": 0.7}\n')
    repo.load(tmp_path)
    state(repo, outvoted())
    repo.weigh(apply=True)
    repo.load(tmp_path)
    found = weighed(repo)
    assert (found["blog"].basis, found["blog"].old_weight < 0.3) == ("estimated", True)
    assert (found["news"].basis, found["news"].old_weight) == ("set by hand", 0.7)


def test_a_persons_groups_stay(repo):
    state(repo, world(200, copiers=3, copied=1).rows)
    repo.set_weight("copier1", 0.6, group="agency")
    found = weighed(repo, apply=True)
    assert {found[each].group for each in ("source0", "copier0", "copier1", "copier2")} == {"agency"}
    repo.set_weight("copier2", 0.6, group="copier2")
    assert weighed(repo, apply=True)["copier2"].group is None


def test_a_poor_source_is_held_up_only_for_a_fact_that_rests_on_it(db, repo):
    state(repo, outvoted())
    assert weighed(repo, apply=True)["blog"].weight < 0.2
    state(repo, [("org:other", "rome", "blog")])
    settle(db)
    assert repo.facts("org:other") == []
    found = repo.weigh(apply=True)
    settle(db)
    assert [(each.weight, each.basis) for each in found.sources if each.is_change] == [(0.5, "held up")]
    assert (found.facts_gained, values(repo.facts("org:other"))) == (1, ["rome"])


@pytest.mark.core
def test_hidden_claims_change_nothing_and_a_shared_source_is_refused(db, repo):
    state(repo, outvoted())
    settle(db)
    before = repo.weigh()
    hidden = [(f"org:{n}", "bern", source) for n in range(20) for source in ("spy", "mole", "blog")]
    secret = db.repository("default", ["secret"])
    claim_id, *_ = state(secret, hidden)
    settle(db)
    secret.prefer(claim_id, reason="we know")
    assert repo.weigh() == before
    assert weighed(db.repository("default", ALL_SCOPES))["blog"].weight > 0.8
    found = weighed(repo, apply=True)
    assert "outside your scopes" in found["blog"].refusal
    assert sorted(row["source_id"] for row in db.sql("select * from ledger.weights")) == ["news", "registry"]


@pytest.mark.core
def test_reprints_are_grouped_and_one_reprint_joins_no_papers(repo):
    def article(seed):
        return " ".join(random.Random(seed).choices([f"word{n}" for n in range(500)], k=150))

    def publish(source, subject, text):
        repo.add_document(f"{source}/{subject}", f"From {source}. {text} In Oslo.", source_id=source)
        claim = {"subject_id": subject, "predicate": HQ, "value": "oslo", "quote": "In Oslo", "extractor_version": "1"}
        repo.append([claim | {"source_document_id": f"{source}/{subject}"}])

    for source in ("times", "post", "mirror"):
        publish(source, "org:0", article("release"))
    for source in ("times", "post"):
        for n in range(1, 4):
            publish(source, f"org:{n}", article(f"{source}{n}"))
    for source in ("brief", "terse"):
        publish(source, "org:0", "It has moved its head office, and is now")
    [group] = repo.weigh().groups
    assert group.source_ids == ["mirror", "post"]
    assert [(each.basis, each.shared, each.out_of) for each in group.reasons] == [("text", 1, 1)]


def test_the_command_line_and_asyncio(cli, db, repo, cluster, database):
    assert "No two sources meet" in cli("weigh").stdout
    state(repo, world(150, 6, copiers=2, copied=1).rows)
    shown = cli("weigh", "--limit", 3).stdout
    for part in ("contests", "And 5 more", "copier0, copier1, source0", "mistakes in common", "Add --apply"):
        assert part in shown

    async def run():
        async with await AsyncLedger.connect(cluster.url(database), WordEmbedder()) as own:
            return await own.repository("default", ["default"]).weigh()

    [record] = cli("weigh", "--json").rows
    assert record["facts_changed"] == asyncio.run(run()).facts_changed > 0
    cli("weigh", "--apply", "--actor", "ann")
    assert {row["actor"] for row in db.sql("select * from ledger.weights")} == {"ann"}
    assert "No weight or group changes" in cli("weigh").stdout


def test_each_month_of_a_table_is_a_contest_of_its_own(db, repo, tmp_path):
    for month, town in enumerate(["Oslo", "Paris", "Oslo"], start=1):
        rows = [f"{ACME},{HQ},{value},{source}" for source, value in (("a", town), ("b", town), ("stale", "Oslo"))]
        (tmp_path / "offices.csv").write_text("\n".join(["subject,predicate,value,source", *rows, ""]))
        repo.load(tmp_path / "offices.csv", document_id="offices", published_at=f"2024-0{month}-01")
    settle(db)
    found = weighed(repo)
    assert sorted(found) == ["a", "b", "stale"]
    assert (found["a"].contests, found["a"].right > 2.8) == (3, True)


def test_a_fact_of_the_past_is_kept_too(db, repo):
    state(repo, outvoted())
    state(repo, [("org:old", "rome", "blog")], valid_from="2000", valid_to="2010")
    assert weighed(repo, apply=True)["blog"].basis == "held up"
    settle(db)
    assert values(repo.facts("org:old", valid_at="2005")) == ["rome"]


def test_an_estimate_goes_with_its_grounds(db, repo):
    state(repo, outvoted())
    assert weighed(repo, apply=True)["blog"].weight < 0.5
    for source in ("registry", "news"):
        repo.retract(source=source, reason="forged")
    assert weighed(repo, apply=True)["blog"].weight == 0.8
    settle(db)
    assert set(winners(repo).values()) == {"bern"}


def test_a_group_names_no_hidden_member_and_is_no_persons_choice(db, repo):
    def said(*sources):
        copies = {"agent", "paper"}
        return [
            (f"org:{n}", f"bad{n}" if each in copies and n < 12 else "ok", each) for n in range(40) for each in sources
        ]

    both = db.repository("default", ["default", "secret"])
    state(repo, said("paper", "u", "v", "w"))
    state(db.repository("default", ["secret"]), said("agent"))
    [group] = both.weigh(apply=True).groups
    assert group.source_ids == ["agent", "paper"]
    assert not any(each.is_change for each in both.weigh().sources)
    assert "agent" not in str(db.sql("table ledger.weights", scopes=["default"]))

    both.set_weight("paper", 0.7)
    both.retract(source="agent", reason="unmasked")
    assert weighed(both)["paper"].group is None
