"""Intents, walks and templates."""

import json

import pytest

from ledger import ALL_SCOPES, Busy, InvalidInput, Ledger, NotFound, PermissionDenied, Unavailable
from tests.support import prepared
from tests.support.common import ACME, HQ, ROOT, WordEmbedder, one_at_a_time, say, utc, work

TEMPLATES = ROOT / "examples" / "templates"


@prepared.fixture
def claims(db):
    repo = db.repository("default", ["default"])
    one_at_a_time(repo)
    repo.add_entities([{"entity_id": "api", "name": "The API", "type": "service"}])
    edges = ["web api", "api db", "api cache", "cache db", "db disk", "disk api"]
    ids = {edge: say(repo, edge.split()[0], "DEPENDS_ON", edge.split()[1], valid_from="2020") for edge in edges}
    say(repo, "api", "DEPENDS_ON", "ldap", valid_from="2010", valid_to="2015")
    say(repo, "api", "VERSION", value=3)
    say(repo, ACME, "OWNS", "api")
    say(db.repository("default", ALL_SCOPES), "api", "DEPENDS_ON", "vault", scopes=["secret"])
    work(db)
    return ids


def hops(repo, entity_id, **asked):
    result = repo.query("walk", {"entity_id": entity_id, "predicates": ["DEPENDS_ON"], **asked})
    return [(row["depth"], row["from_id"], row["entity_id"]) for row in result.rows], result.cut_short


def outcome(repo, intent, asked):
    try:
        result = repo.query(intent, asked)
    except NotFound as error:
        return str(error)
    return result.rows, result.cut_short


@pytest.mark.core
def test_an_unknown_id_gets_suggestions_and_a_hidden_one_is_unknown(db, repo, claims):
    repo.add_entities([{"entity_id": "e17", "name": "Billing Gateway"}])
    work(db)
    for intent in ("entity_profile", "dependency_neighbors", "timeline", "walk"):
        assert "Did you mean one of these? e17 (Billing Gateway)" in outcome(
            repo, intent, {"entity_id": "svc:billing_gatewy"}
        )
    hidden, absent = (outcome(repo, "walk", {"entity_id": each}) for each in ("vault", "qzqzq"))
    assert "no entity" in hidden
    assert hidden == absent.replace("qzqzq", "vault")
    # These are known, and merely have nothing to show.
    assert [outcome(repo, "walk", {"entity_id": each}) for each in ("ldap", "e17")] == [([], False)] * 2


@pytest.mark.core
def test_a_model_can_search_and_find_an_entity_by_name(cli, repo, claims):
    assert repo.query("find_entity", '{"name": "the api"}').rows[0]["entity_id"] == "api"
    assert repo.query("find_entity", {"name": "the api", "type": "person"}).rows == []
    result = repo.query("search", {"query": "cache depends on db", "limit": 2})
    fact, passage = result.rows
    assert (fact["kind"], passage["kind"], passage["source_id"], result.cut_short) == (
        "fact",
        "passage",
        "registry",
        True,
    )
    assert "cache" in (fact["subject_id"], fact["object_id"])
    assert "vault" not in repr([repo.query("search", {"query": "vault"}), repo.query("find_entity", {"name": "vault"})])
    assert "ldap" in {row.get("object_id") for row in repo.query("search", {"query": "ldap", "valid_at": "2012"}).rows}
    assert "DEPENDS_ON" in cli("query", "search", "cache").stdout
    assert cli("query", "find_entity", "The API", "--json").rows[0]["entity_id"] == "api"


@pytest.mark.needs_age
def test_an_operators_template_keeps_a_name_that_a_tool_now_has(db, repo, claims):
    db.add_template("search", "MATCH (e:Entity) WHERE e.name = $query RETURN e.id AS id", "An operator's own.")
    assert repo.query("search", {"query": "The API"}).rows == [{"id": "api"}]


def test_profile_dependencies_and_timeline(repo, claims):
    profile = repo.query("entity_profile", {"entity_id": "api"}).rows
    assert {(row["entity_id"], row["name"], row["type"]) for row in profile} == {("api", "The API", "service")}
    assert [row["object_id"] or row["value"] for row in profile] == ["cache", "db", 3]
    result = repo.query("dependency_neighbors", '{"entity_id": "api"}')
    assert [(row["entity_id"], row["claim_ids"]) for row in result.rows] == [
        ("cache", [claims["api cache"]]),
        ("db", [claims["api db"]]),
    ]
    assert not result.cut_short
    repo.retract(claim=claims["api db"], reason="wrong")
    timeline = repo.query("timeline", {"entity_id": "api", "predicate": "DEPENDS_ON"}).rows
    assert [(row["object_id"], row["valid_to"], row["status"]) for row in timeline] == [
        ("ldap", utc(2016, 1, 1), "ended"),
        ("cache", None, "current"),
    ]


def test_a_walk_is_safe_on_cycles_and_says_when_it_is_cut_short(repo, claims):
    whole = [
        (1, "web", "api"),
        (2, "api", "cache"),
        (2, "api", "db"),
        (3, "cache", "db"),
        (3, "db", "disk"),
        (4, "disk", "api"),
    ]
    assert hops(repo, "web", depth=20) == hops(repo, "web", depth=4, limit=6) == (whole, False)
    assert hops(repo, "web", depth=3) == hops(repo, "web", depth=20, limit=5) == (whole[:5], True)
    assert hops(repo, "web", depth=20, limit=2) == (whole[:2], True)
    assert len(hops(repo, "web", direction="both", depth=20)[0]) == 6
    last = repo.query("walk", {"entity_id": "web", "depth": 4}).rows[-1]
    assert (last["path"], last["claim_ids"], last["name"]) == (
        ["web", "api", "db", "disk", "api"],
        [claims["disk api"]],
        "The API",
    )


def test_what_breaks_if_this_fails_on_both_clocks(db, repo, claims):
    def breaks(entity_id, **times):
        return {entity for _, _, entity in hops(repo, entity_id, direction="in", depth=20, **times)[0]}

    before = repo.settle()
    assert breaks("cache") == {"api", "web", "disk", "db", "cache"}
    assert (breaks("ldap"), breaks("ldap", valid_at="2012")) == (set(), {"api"})
    repo.retract(claim=claims["web api"], reason="wrong")
    assert breaks("cache", known_at=before) - breaks("cache") == {"web"}
    assert db.sql("select entity_id, cut_short from ledger.walk('api', '{OWNS}', 'in')") == [
        {"entity_id": ACME, "cut_short": False}
    ]


def test_no_walk_passes_through_a_restricted_entity(db, repo):
    everyone = db.repository("default", ALL_SCOPES)
    say(repo, "a", "DEPENDS_ON", "x")
    say(everyone, "a", "DEPENDS_ON", "b", scopes=["secret"])
    say(everyone, "b", "DEPENDS_ON", "c", scopes=["secret"])
    work(db)
    assert hops(repo, "a", depth=1) == ([(1, "a", "x")], False)
    assert (2, "b", "c") in hops(everyone, "a")[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"entity_id": ""}, "entity_id"),
        ({"entity_id": "x" * 129}, "limit of 128"),
        ({"entity_id": "api", "tenant_id": "other"}, "tenant_id: no such field"),
        ({"entity_id": "api", "scopes": ["secret"]}, "scopes: no such field"),
        ({"entity_id": "api", "direction": "up"}, "direction"),
        ('{"entity_id": "api"', "not JSON"),
        ("[]", "expected an object"),
    ],
)
def test_bad_arguments_are_refused(repo, arguments, message):
    with pytest.raises(InvalidInput, match=message):
        repo.query("walk", arguments)


def test_the_limit_defaults_to_25_and_is_clamped(db, repo):
    repo.add_document("doc", "text", source_id="s")
    base = {
        "subject_id": "x" * 128,
        "predicate": "DEPENDS_ON",
        "source_document_id": "doc",
        "quote": "text",
        "extractor_version": "1",
    }
    repo.append({**base, "object_id": f"{n:03}"} for n in range(120))
    work(db, only=["validate", "promote"])
    for intent in ("entity_profile", "dependency_neighbors", "timeline", "walk"):
        results = [repo.query(intent, {"entity_id": "x" * 128, "limit": limit}) for limit in (None, -5, 7, 10**30)]
        assert [(len(each.rows), each.cut_short) for each in results] == [(25, True), (1, True), (7, True), (100, True)]
    with pytest.raises(NotFound, match="Choose from entity_profile"):
        repo.query("drop table", {})


def test_a_plan_has_a_time_limit(repo, claims, superuser):
    with superuser.transaction():
        superuser.execute("lock table ledger_data.claims, ledger_data.stored_facts")
        with pytest.raises(Unavailable, match="timeout"):
            repo.query("walk", {"entity_id": "web"}, timeout=0.05)


@pytest.fixture
def templates(cli):
    for name in ("entity_profile", "dependency_neighbors"):
        cli("add-template", f"graph_{name}", TEMPLATES / f"{name}.cypher", "--description", f"Like {name}.")


def test_the_cypher_examples_agree_with_the_sql(db, repo, claims, templates):
    repo.merge("web", ACME)
    work(db)
    for reader in (repo, db.repository("default", ALL_SCOPES)):
        for intent in ("entity_profile", "dependency_neighbors"):
            for entity_id in ("api", "web", "disk", "vault", "'}) RETURN 1 //$$"):
                for limit in (1, 25):
                    asked = {"entity_id": entity_id, "limit": limit}
                    assert outcome(reader, f"graph_{intent}", asked) == outcome(reader, intent, asked), (intent, asked)


def test_a_template_never_serves_what_was_retracted(db, repo, claims, templates):
    def dependencies():
        return [row["entity_id"] for row in repo.query("graph_dependency_neighbors", {"entity_id": "api"}).rows]

    say(repo, "api", "DEPENDS_ON", "queue")
    assert dependencies() == ["cache", "db"]
    repo.retract(claim=claims["api db"], reason="wrong")
    for worker in ("validate", "promote", "project"):
        with pytest.raises(Busy, match="not caught up"):
            dependencies()
        work(db, only=[worker])
    assert dependencies() == ["cache", "queue"]


def test_a_service_runs_templates_but_cannot_write_one(claims, templates, cluster, database, superuser):
    superuser.execute(f"create role {database}_service login in role ledger_service")
    with Ledger.connect(cluster.url(database, f"{database}_service"), WordEmbedder()) as db:
        asked = ("graph_dependency_neighbors", {"entity_id": "api"})
        assert len(db.repository("default", ["default"]).query(*asked).rows) == 2
        with pytest.raises(NotFound, match="no audience"):
            db.repository("default", ["default", "other"]).query(*asked)
        with pytest.raises(NotFound, match="no intent"):
            db.repository("other", ["default"]).query(*asked)
        with pytest.raises(PermissionDenied):
            db.add_template("mine", "MATCH (n) RETURN n", "All.")


@pytest.mark.parametrize(
    ("name", "query", "message"),
    [
        ("walk", "MATCH (n) RETURN n", "built in"),
        ("mine", "MATCH (n) SET n.name = $name RETURN n", "SET is refused"),
        ("mine", "RETURN ledger_data.rebuild()", "SQL function"),
        ("mine", "MATCH (n) RETURN n LIMIT $limit", "reserved"),
    ],
)
def test_a_bad_template_is_refused(db, name, query, message):
    with pytest.raises(InvalidInput, match=message):
        db.add_template(name, query, "A test.")


def test_intents_are_tools_for_the_openai_client(cli, db, repo, claims):
    from openai.types.chat import ChatCompletionToolParam
    from pydantic import TypeAdapter

    query = "MATCH (:Entity)-[e]->(:Entity) WHERE e.support >= $least RETURN count(e) AS n"
    db.add_template("strong", query, "Counts strong facts.", {"least": "number"})
    tools = {each["function"]["name"]: each["function"]["parameters"] for each in repo.tools()}
    assert (
        TypeAdapter(list[ChatCompletionToolParam]).validate_python(repo.tools(), strict=True)
        == cli("query", "--json").rows
    )
    assert list(tools) == [
        "entity_profile",
        "dependency_neighbors",
        "timeline",
        "walk",
        "search",
        "find_entity",
        "strong",
    ]
    assert (tools["walk"]["required"], tools["strong"]["properties"]["least"]["type"]) == (["entity_id"], "number")
    assert "tenant" not in json.dumps(tools)
    assert repo.query("strong", '{"least": 0.5}').rows == [{"n": 7}]
    cli("remove-template", "strong")
    assert len(repo.tools()) == 6
    result = cli(
        "query", "walk", "web", "--param", "depth=1", "--param", f'predicates=["DEPENDS_ON", "{HQ}"]', "--json"
    )
    assert [(row["entity_id"], row["cut_short"]) for row in result.rows] == [("api", True)]
