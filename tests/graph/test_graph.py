"""The graphs in AGE, and operators' Cypher."""

import pytest

from ledger import ALL_SCOPES, InvalidInput, NotFound, Unavailable
from tests.support.common import ACME, HQ, ROOT, graph_contents, one_at_a_time, say, work

HOSTILE = [
    "$$",
    "$q$ ') --",
    'it\'s "x"',
    "back\\slash\\",
    "`tick`",
    "%s %(a)s 100%",
    ":name $1",
    "a\nb\tc",
    "👩‍👧 東京",
    '"x"::vertex',
]


def column(rows):
    return sorted(value for row in rows for value in row.values())


def test_the_shape_of_the_lineage_graph(db):
    db.repository("default", ALL_SCOPES).load(ROOT / "examples" / "tidewater")
    work(db)
    shapes = db.cypher("MATCH (a)-[e]->(b) RETURN DISTINCT label(a), type(e), label(b)")
    assert {tuple(row.values()) for row in shapes} == {
        ("Episode", "CONTAINS", "Event"),
        ("Event", "REFERENCES", "Fact"),
        ("Fact", "HAS_VERSION", "FactVersion"),
        ("FactVersion", "SUPPORTED_BY", "Source"),
        ("Fact", "LATEST", "FactVersion"),
        ("Fact", "ABOUT", "Entity"),
        ("Event", "INVOLVES", "Entity"),
        ("Episode", "MENTIONS", "Entity"),
        ("Entity", "IN_COMMUNITY", "Community"),
        *[("Entity", predicate, "Entity") for predicate in (HQ, "LED_BY", "OPERATES", "BIDS_FOR")],
    }
    assert db.cypher(
        "MATCH (:Event {id: 'delivery-15'})-[:REFERENCES]->(:Fact)-[:LATEST]->(v)-[:SUPPORTED_BY]->(s)"
        " RETURN v.value, s.id"
    ) == [{"v.value": 15, "s.id": "fleet-system"}]
    assert db.cypher("MATCH (:Fact {predicate: 'HOLDS_CERTIFICATE'})-[:LATEST]->(v) RETURN v.status") == [
        {"v.status": "expired"}
    ]
    assert column(db.cypher("MATCH (v:FactVersion) RETURN v.id")) == column(
        db.sql("select version_id from ledger.fact_versions where status <> 'candidate'")
    )
    kept = graph_contents(db)
    db.rebuild()
    assert graph_contents(db) == {}
    work(db)
    assert graph_contents(db) == kept


def test_users_text_comes_back_unchanged(db):
    tenant = 'it\'s a "tenant" \\ $$'
    repo = db.repository(tenant, [text for text in HOSTILE if "," not in text])
    repo.set_vocabulary({"version": "1", "predicates": {text: {} for text in HOSTILE}})
    repo.add_entities({"entity_id": text, "name": f" {text}\n"} for text in HOSTILE)
    for text in HOSTILE:
        say(repo, text, text, ACME, source=text, claim_id=text)
    work(db)
    for text in HOSTILE:
        [row] = db.cypher("MATCH (n:Entity)-[e]->(:Entity) WHERE n.id = $id RETURN n, e", {"id": text}, tenant=tenant)
        assert row["n"]["properties"] == {"id": text, "name": f" {text}\n"}
        assert (row["e"]["properties"]["predicate"], row["e"]["properties"]["claim_id"]) == (text, text)
    assert db.cypher("RETURN '100% $$ %s' AS text", tenant=tenant) == [{"text": "100% $$ %s"}]


def test_declared_predicates_get_labels_whatever_else_has_the_name(db, repo):
    names = ["OWNS", "CONTAINS", "ABOUT", "MENTIONS", "Entity", "pg_class", "OWNS_id_seq", "x" * 64]
    repo.set_vocabulary({"version": "1", "open": True, "predicates": {name: {} for name in names}})
    claims = [say(repo, ACME, name, "mill") for name in [*names, "UNDECLARED"]]
    work(db)
    edges = "MATCH (:Entity)-[e]->(:Entity) RETURN e.predicate AS predicate, type(e) AS label"
    labels = {row["predicate"]: row["label"] for row in db.cypher(edges)}
    own = ["OWNS", "CONTAINS", "ABOUT", "MENTIONS", "pg_class"]
    assert labels == {name: name if name in own else "RELATED" for name in [*names, "UNDECLARED"]}
    for claim in claims:
        repo.retract(claim=claim, reason="sold")
    work(db)
    assert graph_contents(db) == {}


def test_each_audience_has_its_own_graph(db):
    repo = db.repository("default", ALL_SCOPES)
    one_at_a_time(repo)
    for city, year, scope in [("oslo", 2010, "a"), ("bern", 2015, "b"), ("rome", 2020, "c")]:
        say(repo, ACME, HQ, city, valid_from=year, scopes=[scope])
        work(db)

    def seat(scopes):
        return column(db.cypher(f"MATCH ()-[:{HQ}]->(city) RETURN city.id", scopes=scopes))

    assert [seat(["a"]), seat(["b"]), seat(["c", "b", "a"]), seat(ALL_SCOPES)] == [
        ["oslo"],
        ["bern"],
        ["rome"],
        ["rome"],
    ]
    with pytest.raises(NotFound, match="no audience for the scopes a, b"):
        seat(["a", "b"])
    db.declare_audience("default", ["b", "a"])
    work(db)
    assert seat(["a", "b"]) == ["bern"]
    db.rebuild()
    work(db)
    assert seat(["a", "b"]) == ["bern"]


def test_the_number_of_undeclared_audiences_is_bounded(db):
    repo = db.repository("default", ALL_SCOPES)
    for n in range(18):
        say(repo, ACME, "OWNS", f"mill-{n}", scopes=[f"team-{n}"])
    work(db)
    assert len(db.status().audiences) == 17
    assert db.cypher("MATCH (:Entity)-[e]->(:Entity) RETURN count(e) AS n") == [{"n": 18}]
    assert len(db.repository("default", ["team-17"]).facts()) == 1


def test_cypher_only_reads_and_says_what_is_wrong(db, repo):
    with pytest.raises(NotFound, match="no graph yet"):
        db.cypher("MATCH (n) RETURN n")
    say(repo, ACME, "OWNS", "mill")
    work(db)
    for query, message in [
        ("MATCH (n) SET n.name = 'x' RETURN n", "SET is refused"),
        ("match (n) detach delete n return 1", "DELETE is refused"),
        ("MATCH (n)", "needs a RETURN"),
        ("MATCH (n) RETURN *", "names each item"),
        ("MATCH (n RETURN n", "needs a RETURN"),
        ("MATCH n RETURN n", "syntax error"),
    ]:
        with pytest.raises(InvalidInput, match=message):
            db.cypher(query)
    with pytest.raises(Unavailable, match="timeout"):
        db.cypher("MATCH (a), (b), (c), (d), (e), (f), (g), (h), (i), (j), (k) RETURN count(a)", timeout=0.05)
