"""Finding communities, and keeping them in SQL and in the graph."""

import itertools

import pytest
from ledger.workers import communities as worker

from ledger import InvalidInput
from ledger.communities import leiden
from ledger.jobs.workers import FACT_WORKERS
from tests.support.cliques import clique, ring_of_cliques
from tests.support.common import dump, graph_contents, link, say, work


def members(repo, level=None):
    return {each.community_id: set(each.entity_ids) for each in repo.communities(level)}


def assert_graph_agrees(db, repo):
    graph_contents(db)
    found = repo.communities()
    parents = {each.parent_id for each in found}
    edges = db.cypher("MATCH (a)-[:IN_COMMUNITY]->(b:Community) RETURN a.id AS a, b.id AS b")
    assert sorted(repr((row["a"], row["b"])) for row in edges) == sorted(
        [repr((each.community_id, each.parent_id)) for each in found if each.parent_id]
        + [
            repr((id, each.community_id))
            for each in found
            if each.community_id not in parents
            for id in each.entity_ids
        ]
    )
    vertices = db.cypher("MATCH (c:Community) RETURN c.id, c.level, c.size, c.rank")
    assert sorted(tuple(row.values()) for row in vertices) == sorted(
        (each.community_id, each.level, each.size, each.rank) for each in found
    )


@pytest.mark.long_but_first
@pytest.mark.parametrize(
    ("pairs", "expected"),
    [([], []), ([("a", "a")], []), ([("a", "b")], [["a", "b"]]), (clique("t", 3), [["t0", "t1", "t2"]])],
    ids=["empty", "loop", "pair", "triangle"],
)
def test_detection_ends_on_the_smallest_graphs(db, repo, pairs, expected):
    assert repo.communities() == repo.summaries() == []
    say(repo, "alone", "STAFF", value=3)
    if pairs:
        link(repo, pairs)
    work(db)
    assert [each.entity_ids for each in repo.communities()] == expected
    assert len(repo.summaries(level=3)) == len(expected)
    assert db.queues() == []


def test_levels_nest_and_those_that_change_nothing_are_folded(db, repo):
    link(repo, ring_of_cliques(70, 6) + clique("big", 12))
    work(db)
    found = {each.community_id: each for each in repo.communities()}
    assert {each.level for each in found.values()} == {0, 1}
    for parent in repo.communities(0):
        children = [each.entity_ids for each in found.values() if each.parent_id == parent.community_id]
        assert len(children) != 1
        assert not children or sorted(itertools.chain(*children)) == parent.entity_ids
    assert {each.size for each in repo.communities(1)} == {6}
    assert sum(found[each.community_id].size for each in repo.summaries(level=5)) == 70 * 6 + 12
    assert_graph_agrees(db, repo)


def test_relations_are_weights_and_rank_counts_documents(db, repo):
    square = [("a", "b"), ("b", "c"), ("c", "d"), ("d", "a")]
    link(repo, square, document="square")
    for predicate in ("OWNS", "PAYS"):
        link(repo, [("b", "c")], predicate, document=predicate)
        link(repo, [("a", "d")], predicate, document=f"{predicate} too")
    link(repo, [("c", "b")], document="back")
    work(db)
    assert [(each.entity_ids, each.rank) for each in repo.communities()] == [(["b", "c"], 4), (["a", "d"], 3)]
    statistics = repo.graph_statistics()
    assert (statistics.entities, statistics.relations, statistics.components) == (4, 9, {4: 1})
    assert (statistics.degrees, statistics.community_sizes) == ({4: 2, 5: 2}, {0: {2: 2}})


def test_a_small_change_keeps_the_other_communities(db, repo):
    link(repo, ring_of_cliques(8))
    work(db)
    before = members(repo)
    link(repo, [("c3-2", "new")], document="more")
    work(db)
    assert members(repo) == {id: ids | {"new"} if "c3-2" in ids else ids for id, ids in before.items()}
    assert_graph_agrees(db, repo)


def test_a_retraction_shows_at_once_and_leaves_no_dangling_edge(db, repo):
    link(repo, clique("a"))
    link(repo, [("a0", "gone"), ("x", "y")], document="wrong")
    work(db)
    repo.retract(document="wrong", reason="wrong")
    assert [(each.entity_ids, each.size, each.rank) for each in repo.communities()] == [
        (["a0", "a1", "a2", "a3"], 4, 1)
    ]
    assert len(db.sql("select * from ledger.community_members")) == repo.graph_statistics().entities == 4
    work(db, only=FACT_WORKERS)
    graph_contents(db)
    repo.reinstate(document="wrong", reason="right")
    work(db)
    assert sorted(each.size for each in repo.communities()) == [2, 5]
    assert_graph_agrees(db, repo)


def test_one_job_waits_however_many_claims_arrive_and_none_when_idle(db, repo, superuser):
    for n in range(3):
        link(repo, clique(f"k{n}-"), document=str(n))
        work(db, only=FACT_WORKERS)
        superuser.execute("select ledger_data.schedule_communities(null)")
    assert [each.jobs for each in db.queues() if each.queue == "communities"] == [1]
    work(db)
    assert len(repo.communities()) == 3
    assert not work(db).records


def test_an_erasure_during_leiden_is_not_held_up_or_undone(db, repo, cluster, database, monkeypatch):
    link(repo, clique("a"))
    link(repo, [("a0", "qqmarker")], document="secret")
    solve, erased = leiden.solve, []

    def erase_first(problem):
        erased.append(erased or repo.erase(document="secret"))
        return solve(problem)

    stored = []
    store = worker._store
    monkeypatch.setattr(leiden, "solve", erase_first)
    monkeypatch.setattr(worker, "_store", lambda *given: (store(*given), stored.append(dump(cluster, database))))
    work(db)
    assert stored
    assert not any("qqmarker" in each for each in stored)
    assert_graph_agrees(db, repo)


def test_a_predicate_may_be_called_in_community(db, repo):
    repo.set_vocabulary({"version": "1", "predicates": {"IN_COMMUNITY": {}}})
    link(repo, clique("a"), "IN_COMMUNITY")
    work(db)
    assert len(db.cypher("MATCH (:Entity)-[e:IN_COMMUNITY]->(:Entity) RETURN e")) == 6
    assert_graph_agrees(db, repo)


def test_a_rebuild_remakes_them(db, repo):
    link(repo, ring_of_cliques(5))
    work(db)
    before = members(repo)
    db.rebuild()
    assert members(repo) == {}
    work(db)
    assert sorted(map(sorted, members(repo).values())) == sorted(map(sorted, before.values()))
    assert_graph_agrees(db, repo)


def overview(repo):
    """All that a reader learns of communities, but for ids and log positions."""
    found = repo.communities()
    entities = {each.community_id: each.entity_ids for each in found}
    return (
        [(each.level, each.size, each.rank, each.entity_ids, entities.get(each.parent_id)) for each in found],
        [
            (entities[each.community_id], each.level, each.rank, each.title, each.text, [f.text for f in each.findings])
            for level in (0, 1)
            for each in repo.summaries(level)
        ],
        repo.graph_statistics(),
        repo.ask("Who links to whom?", mode="global").text,
    )


@pytest.mark.core
def test_scopes_with_no_audience_read_what_an_audience_would(db):
    pairs = ring_of_cliques(30)
    for tenant in ("alone", "crowded"):
        for scope in "cd" if tenant == "crowded" else "":
            link(db.repository(tenant, [scope]), [(pairs[0][0], f"hidden-{scope}")], document=scope)
        link(db.repository(tenant, ["a"]), pairs[::2], document="a")
        link(db.repository(tenant, ["b"]), pairs[1::2], document="b")
    work(db)
    alone, crowded = (db.repository(tenant, ["a", "b"]) for tenant in ("alone", "crowded"))
    assert ["a", "b"] not in [each.scopes for each in db.status("crowded").audiences]
    assert overview(crowded) == overview(alone)
    assert {each.level for each in crowded.communities()} == {0, 1}
    crowded.retract(document="b", reason="wrong")
    assert {cited.document_id for each in crowded.summaries() for f in each.findings for cited in f.citations} == {"a"}
    assert db.repository("crowded", ["nothing"]).summaries() == []
    with pytest.raises(InvalidInput):
        crowded.communities(-1)


@pytest.mark.long
def test_the_seventeenth_set_has_summaries_and_a_model_can_write_them(model, db):
    for number in range(18):
        link(db.repository("default", [f"user{number}"]), [(f"owner{number}", "hub")], document=f"note{number}")
    work(db)
    last = db.repository("default", ["user17"])
    assert [(each.title, each.is_extract) for each in last.summaries()] == [("hub, owner17", True)]
    model.script["summarise"] = {"title": "Links", "text": "One.", "findings": [{"text": "It links.", "cites": [1]}]}
    db.summarise(scopes=["user17"])
    work(db)
    for reader in (last, db.repository("default", ["user17", "unused"])):
        assert [(each.title, each.is_extract) for each in reader.summaries()] == [("Links", False)]


def test_the_commands(db, repo, cli):
    link(repo, clique("a", 5) + clique("b"))
    work(db)
    assert [row["size"] for row in cli("communities", "--level", 0, "--json").rows] == [5, 4]
    assert "a0, a1, a2, a3, ..." in cli("communities").stdout
    assert cli("communities", "--statistics", "--json").rows[0]["components"] == {"4": 1, "5": 1}
    assert "community sizes, level 0" in cli("communities", "--statistics").stdout
    assert cli("summaries", "b2", "--limit", 1).stdout.startswith("b0, b1, b2  (community")
