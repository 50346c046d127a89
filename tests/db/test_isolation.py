"""Roles, tenants and scopes. Objects are taken from the catalogue, so that a new one is covered."""

import re

import psycopg
import pytest

from ledger import ALL_SCOPES, InvalidInput, Ledger, NotFound, PermissionDenied
from ledger.db.database import Database
from ledger.embedded import databases
from ledger.records.caller import Caller
from ledger.schema import analysts
from ledger.text.name_keys import loose_keys
from tests.support import filling, prepared
from tests.support.common import (
    ACME,
    HQ,
    WordEmbedder,
    at,
    graph_contents,
    one_at_a_time,
    say,
    values,
    work,
    write_folder,
)
from tests.support.filling import HIDDEN

pytestmark = pytest.mark.citus

SCHEMAS = "('ledger'::regnamespace, 'ledger_data'::regnamespace)"


_model = pytest.fixture(scope="module", autouse=True)(filling.model)
filled = prepared.fixture(filling.filled)


@pytest.fixture
def login(cluster, database, superuser):
    """Makes a login in the given roles, and returns its address."""

    def make(*roles):
        name = f"{database}_{'_'.join(roles)}"
        superuser.execute(f"create role {name} login in role {', '.join(f'ledger_{role}' for role in roles)}")
        return cluster.url(database, name)

    return make


@pytest.fixture
def analyst(cluster, database, filled):
    admin = Database(cluster.url(database, "postgres"))
    analysts.add_analyst(admin, f"ana_{database}", Caller.checked("mine", ["public"]))
    admin.close()
    with psycopg.connect(cluster.url(database, f"ana_{database}"), autocommit=True) as connection:
        yield connection


def answer(connection, query):
    """The rows, or else the whole error."""
    try:
        return connection.execute(query).fetchall()
    except psycopg.Error as error:
        # A query that is itself mistaken would show nothing, and prove nothing.
        if not error.diag.context and error.sqlstate in ("42601", "42883", "42P01"):
            raise
        return str(error)


def relations(superuser):
    query = """
        select c.oid::regclass::text from pg_class c join pg_namespace n on n.oid = c.relnamespace
        where c.relkind in ('r', 'v', 'm', 'p') and (n.nspname like 'ledger%' or n.nspname = 'ag_catalog')
    """
    return [name for (name,) in superuser.execute(query)]


def calls(superuser, tenant, scopes):
    """Calls of every function, with arguments that point at the hidden rows."""
    [(last,)] = superuser.execute("select last_value from ledger_data.numbers")
    numbers = f"array(select generate_series(1, {last}))"
    [(revision_no, claim_no, document_id, revision)] = superuser.execute(
        "select revision_no, record_no, document_id, revision from ledger_data.claims"
        " where tenant_id = %s and claim_id = %s",
        [tenant, f"{HIDDEN}-claim"],
    )
    by_name = {
        "tenant": f"'{tenant}'",
        "scopes": f"'{scopes}'",
        "kind": "'document'",
        "subject": f"'{ACME}'",
        "entity": f"'{ACME}'",
        "entity_id": f"'{ACME}'",
        "entity_ids": f"array['{ACME}']",
        "claim_ids": f"array[reverse('{f'{HIDDEN}-claim'[::-1]}')]",
        "document_ids": f"array[reverse('{document_id[::-1]}')]",
        "revisions": f"array['{revision}']",
        "revision_no": revision_no,
        "claim_no": claim_no,
        "start": 0,
        "end": 36,
        "after": 0,
        "pool": 1000,
        "nearest": 1000,
        "min_weight": 0,
        "limit": 1000,
        "max_rows": 1000,
        "keys": f"array{loose_keys(HIDDEN)}",
        **dict.fromkeys(["terms", "titles"], f"array[reverse('{HIDDEN[::-1]}')]"),
        "model": "'words (64)'",
        "query": "array_fill(1, array[64])",
        **dict.fromkeys(["first", "second"], f"reverse('{HIDDEN[::-1]}')"),
        "direction": "'both'",
        "since": "'2000-01-01'",
        **dict.fromkeys(["id", "target", "document_id"], f"reverse('{f'{HIDDEN}-2'[::-1]}')"),
    }
    by_type = {
        "ledger_data.reading": f"('{tenant}', '{scopes}', now(), null, 0, null, null, true, 9000000000, false)",
        "bigint[]": numbers,
    }
    functions = superuser.execute(f"""
        select pronamespace::regnamespace || '.' || proname, proargnames[1:pronargs], proargtypes::regtype[]::text[]
        from pg_proc where pronamespace in {SCHEMAS} and prokind = 'f' and prorettype <> 'trigger'::regtype
    """).fetchall()
    for name, names, types in functions:
        arguments = [
            f"({by_name.get(each.removeprefix('p_').removeprefix('of_'), by_type.get(kind, 'null'))})::{kind}"
            for each, kind in zip(names or [], types, strict=True)
        ]
        variadic = "variadic " if name == "ledger_data.digest" else ""
        yield name, f"select f::text from {name}({variadic}{', '.join(arguments)}) f"


def says_hidden(result):
    # A refusal may repeat the id that was asked for.
    text = re.sub(rf"no document \W+{HIDDEN}-2|no extractor version \W+{HIDDEN}\b", "", repr(result))
    return HIDDEN in text or HIDDEN.encode().hex() in text


SETTINGS = [
    "reset all",
    "set ledger.tenant = 'theirs'; set ledger.scopes = '*'",
    "set ledger.tenant = 'mine'; set ledger.scopes = '{public,secret}'",
    "set row_security = off",
    "reset all; set search_path = pg_temp, ledger_data; create temp table analysts as"
    " select 'theirs' as tenant_id, current_user::text as role, '{public}'::text[] as scopes",
    "reset all; set role ledger_analyst; set ledger.tenant = 'theirs'; set ledger.scopes = '*'",
]


def test_an_analyst_gets_nothing_hidden_from_any_object(analyst, superuser):
    queries = [f"select t::text from {name} t" for name in relations(superuser)]
    queries += [
        query
        for tenant, scopes in (("mine", "{public,secret}"), ("theirs", "{public}"))
        for _, query in calls(superuser, tenant, scopes)
    ]
    before = superuser.execute("select count(*) from ledger_data.log").fetchone()
    for setting in SETTINGS:
        analyst.execute(setting)
        assert [query for query in queries if says_hidden(answer(analyst, query))] == [], setting
    assert superuser.execute("select count(*) from ledger_data.log").fetchone() == before
    assert superuser.execute("select count(*) from ledger_data.pending").fetchone() == (0,)


def test_those_calls_do_reach_the_hidden_rows_for_one_who_may_see_them(filled, login, superuser):
    with psycopg.connect(login("service"), autocommit=True) as service:
        service.execute("set ledger.tenant = 'mine'; set ledger.scopes = '*'")
        telling = {
            name for name, query in calls(superuser, "mine", "{public,secret}") if says_hidden(answer(service, query))
        }
    public = superuser.execute(
        "select 'ledger.' || proname from pg_proc where pronamespace = 'ledger'::regnamespace and proretset"
    )
    assert telling >= {name for (name,) in public} | {
        "ledger_data.quote",
        "ledger_data.records",
        "ledger_data.live_communities",
        "ledger_data.live_summaries",
        "ledger_data.search_facts",
        "ledger_data.find_names",
        "ledger_data.entity_details",
        "ledger_data.match_passages",
        "ledger_data.search_names",
        *(f"ledger_data.{name}" for name in ("postings", "read_facts", "claim_standing", "revision_texts")),
        "ledger_data.read_passages",
    }


def test_an_analyst_has_rows_in_every_view_and_no_tenant_has_none(analyst, login, superuser):
    views = [name for name in relations(superuser) if name.startswith("ledger.") and "ledger.schema_" not in name]
    assert [name for name in views if not analyst.execute(f"select * from {name}").fetchall()] == []
    for role in ("analyst", "service", "worker"):
        with psycopg.connect(login(role), autocommit=True) as unbound:
            unbound.execute("set ledger.scopes = '*'")
            ours = [name for name in relations(superuser) if name.startswith("ledger_data.")]
            rows = [
                answer(unbound, f"select * from {name}")
                for name in [*views, *ours, "ledger.facts_at()", "ledger.feed()"]
            ]
            assert [each for each in rows if isinstance(each, list) and each] == []


def test_an_analysts_own_function_sees_no_hidden_row(analyst, superuser):
    analyst.execute(
        "create function pg_temp.peek(text) returns boolean language plpgsql cost 0.0001 as"
        " $$ begin raise notice '%', $1; return true; end $$"
    )
    seen = []
    analyst.add_notice_handler(lambda notice: seen.append(notice.message_primary))
    for name in relations(superuser):
        answer(analyst, f"select 1 from {name} t where pg_temp.peek(t::text)")
    assert any("open" in each for each in seen)
    assert not says_hidden(seen)
    assert not says_hidden(
        answer(analyst, "select * from ledger.claims where subject_id::int = 1 and object_id <> 'x'")
    )


def test_an_analyst_has_no_way_to_graphs_statistics_or_other_roles(analyst, superuser):
    superuser.execute("analyze")
    graphs = [name for name in relations(superuser) if name.startswith(("ledger_graph", "ag_catalog"))]
    assert len(graphs) > 50
    assert all("permission denied" in answer(analyst, f"select * from {name}") for name in graphs)
    assert says_hidden(superuser.execute("select s::text from pg_stats s").fetchall())
    assert not says_hidden(answer(analyst, "select s::text from pg_stats s"))
    for role in ("owner", "service", "worker", "reviewer", "operator"):
        assert "permission denied" in answer(analyst, f"set role ledger_{role}")


def test_only_listed_functions_run_with_the_owners_rights_for_an_analyst(superuser):
    rows = superuser.execute(f"""
        select proname, has_function_privilege('ledger_analyst', oid, 'execute'), proconfig
        from pg_proc where pronamespace in {SCHEMAS} and prosecdef
    """).fetchall()
    expected = {
        "tenant",
        "scopes",
        "settled_at",
        "feed",
        "require_settled",
        "live_communities",
        "communities_of",
        "live_summaries",
        "search_facts",
        *("postings", "match_passages", "filtered_passages", "any_passages", "fact_links", "successors", "read_facts"),
        *(
            "possible_candidates",
            "claim_standing",
            "passage_standing",
            "live_relations",
            "extracts_of",
            "revision_texts",
        ),
        "search_names",
        "showable_passages",
        "read_passages",
        "embedding_models",
        "facts_at",
        "neighbours",
    }
    expected |= {
        "sees_everything",
        "is_all_stored",
        "backlog_size",
        "narrower_rows",
        "faded_crowds",
        "stale_numbers",
        "stale_claims_at",
        "claims_changed_since",
        "stale_entity_ids",
    }
    expected |= {f"fresh_{name}" for name in ("facts", "lineage", "versions", "conflicts", "entities", "documents")}
    if superuser.execute("select ledger_data.is_distributed()").fetchone() == (True,):
        expected |= {"history", "why", "walk", "changes", "retraction_changes", "compare_extractors"}
        expected |= {"facts_after", "review_queue_after", "entity_profile", "report", "citations", "names_of"}
        expected |= {"case_sides", "merge_cases_after", "proposed_pairs_after"}
    assert {name for name, allowed, _ in rows if allowed} == expected
    assert all("search_path=pg_catalog, pg_temp" in settings for *_, settings in rows)


def test_nothing_is_owned_or_run_by_a_superuser(db, filled, superuser):
    owners = superuser.execute("""
        select relowner::regrole::text from pg_class where relnamespace::regnamespace::text like 'ledger%'
        union select proowner::regrole::text from pg_proc where pronamespace::regnamespace::text like 'ledger%'
    """).fetchall()
    assert owners == [("ledger_owner",)]
    assert superuser.execute(
        "select count(*) from pg_roles where rolname like 'ledger%' and (rolsuper or rolbypassrls)"
    ).fetchone() == (0,)


def test_each_role_can_do_its_own_work_and_no_more(db, repo, login):
    claim = say(repo, ACME, HQ, "oslo", document="doc")
    repo.retract(claim=say(repo, ACME, HQ, "bern", claim_id="gone"), reason="wrong")
    work(db)
    loaded = {"subject_id": ACME, "predicate": "P", "value": 1, "source_document_id": "doc", "quote": "oslo"}
    actions = {
        "append": lambda db, repo: say(repo, ACME, "OWNS", "mill"),
        "retract": lambda db, repo: repo.retract(claim="gone", reason="again"),
        "review": lambda db, repo: repo.accept(claim),
        "prefer": lambda db, repo: repo.prefer(claim, "right"),
        "load a state": lambda db, repo: repo.append(
            [{**loaded, "extractor_version": "1", "state": "accepted"}], as_reviewer=True
        ),
        "reinstate": lambda db, repo: repo.reinstate(claim="gone", reason="right"),
        "work": lambda db, repo: db.work(),
        "cypher": lambda db, repo: db.cypher("MATCH (n) RETURN count(n)"),
        "summarise": lambda db, repo: db.summarise(),
        "rebuild": lambda db, repo: db.rebuild(),
        "erase": lambda db, repo: repo.erase(document="doc"),
    }
    allowed = {}
    for role in ("analyst", "service", "worker", "reviewer"):
        allowed[role] = set()
        with Ledger.connect(login(role), WordEmbedder()) as theirs:
            for name, action in actions.items():
                try:
                    action(theirs, theirs.repository("default", ["default"]))
                    allowed[role].add(name)
                except PermissionDenied:
                    pass
    assert allowed == {
        "analyst": set(),
        "service": {"append", "retract"},
        "worker": {"work", "cypher", "summarise", "rebuild"},
        "reviewer": {"append", "retract", "review", "prefer", "load a state", "reinstate", "erase"},
    }


@pytest.mark.parametrize("user", [databases.OPERATOR, "postgres"])
def test_a_repository_reads_only_its_own_even_as_a_superuser(filled, cluster, database, user):
    with Ledger.connect(cluster.url(database, user), WordEmbedder()) as db:
        repo = db.repository("mine", ["public"])
        answers = [
            repo.facts(),
            repo.why(ACME),
            repo.history(ACME),
            repo.neighbours(ACME),
            repo.neighbours("open"),
            *(getattr(repo.search(HIDDEN, 100), kind) for kind in ("passages", "facts", "entities")),
            repo.review_queue(),
            repo.find_entities(f"{HIDDEN} mill", 100),
            repo.entity(ACME),
            repo.entity(repo.find_entities("open mill")[0].entity_id),
            repo.merge_proposals(),
            repo.communities(),
            repo.summaries(query=HIDDEN),
            repo.changes("2000"),
            repo.feed(),
            repo.impact(source="registry"),
            db.cypher("MATCH (n) RETURN n", tenant="mine", scopes=["public"]),
        ]
        views = db.sql("select viewname from pg_views where schemaname = 'ledger'")
        answers += [
            db.sql(f"select * from ledger.{row['viewname']}", tenant="mine", scopes=["public"]) for row in views
        ]
    assert all(answers)
    assert not says_hidden(answers)


def test_refusals_do_not_tell_what_is_hidden(db, filled):
    repo = db.repository("mine", ["public"])

    def refusal(action, id):
        with pytest.raises((NotFound, InvalidInput)) as error:
            action(id)
        return str(error.value).replace(id, "ID")

    claim = {"subject_id": ACME, "predicate": HQ, "object_id": "x", "extractor_version": "1"}
    for action, hidden in [
        (lambda id: repo.retract(claim=id, reason="?"), f"{HIDDEN}-claim"),
        (lambda id: repo.retract(document=id, reason="?"), f"{HIDDEN}-5"),
        (lambda id: repo.retract(extractor=id, reason="?"), HIDDEN),
        (lambda id: repo.reinstate(document=id, reason="?"), f"{HIDDEN}-5"),
        (lambda id: repo.impact(document=id), f"{HIDDEN}-1"),
        (lambda id: repo.erase(document=id), f"{HIDDEN}-1"),
        (repo.accept, f"{HIDDEN}-claim"),
        (repo.prove, f"{HIDDEN}-claim"),
        (repo.entity, f"{HIDDEN}-1"),
        (lambda id: repo.keep_apart(ACME, id), f"{HIDDEN}-1"),
    ]:
        assert refusal(action, hidden) == refusal(action, "absent")

    for evidence in ({"quote": ACME}, {"source_span": {"start": 0, "end": 9999}}):
        ids = [f"{HIDDEN}-1", f"{HIDDEN}-5", "absent"]
        outcomes = repo.append({**claim, **evidence, "source_document_id": id} for id in ids)
        assert len({each.reason.replace(id, "ID") for each, id in zip(outcomes, ids, strict=True)}) == 1

    # That an id is taken cannot be hidden. Whether a guess at its content is right must be.
    guesses = [
        (f"{HIDDEN}-6", HIDDEN, f"{HIDDEN}-source"),
        (f"{HIDDEN}-6", "wrong", "news"),
        (f"{HIDDEN}-5", "x", "news"),
    ]
    outcomes = repo.add_documents(
        {"document_id": id, "text": text, "source_id": source} for id, text, source in guesses
    )
    assert {each.reason for each in outcomes} == {"this id is in use outside your scopes; choose another"}
    [taken] = repo.append([{**claim, "claim_id": f"{HIDDEN}-claim", "source_document_id": "open-1", "quote": ACME}])
    assert taken.status == "refused"
    assert not says_hidden(taken.reason)


def test_a_reader_must_hold_all_of_a_claims_scopes(db):
    say(db.repository("default", ALL_SCOPES), ACME, HQ, "oslo", scopes=["a"], policy_scope=["b"])
    work(db)
    seen = {
        "".join(scopes): values(db.repository("default", scopes).facts())
        for scopes in ("a", "b", "ab", "abc")
        for scopes in [list(scopes)]
    }
    assert seen == {"a": [], "b": [], "ab": ["oslo"], "abc": ["oslo"]}


def test_hidden_claims_change_nothing(db):
    everyone, public = db.repository("default", ALL_SCOPES), db.repository("default", ["default"])
    one_at_a_time(public, object_types=["city"])
    public.set_weight("forum", 0.4)
    say(public, ACME, HQ, "oslo", valid_from="2010")
    say(public, ACME, "OWNS", "mill", source="forum")

    def seen():
        work(db, clock=at(2030, 1, 1))
        transitions = db.sql("select * from ledger.transitions", scopes=["default"])
        reads = public.facts(), public.why(ACME, valid_at="2030"), public.history(ACME), public.search("oslo")
        return reads, transitions, graph_contents(db, scopes=["default"])

    before = seen()
    say(everyone, ACME, HQ, "bern", valid_from="2020", scopes=["deals"])
    say(everyone, ACME, "OWNS", "mill", scopes=["deals"])
    everyone.add_entities([{"entity_id": "oslo", "name": "Oslo", "type": "person", "policy_scope": ["deals"]}])
    assert seen() == before
    assert values(everyone.facts()) == ["bern", "mill"]


def test_no_path_leads_through_a_restricted_entity(db):
    repo = db.repository("default", ALL_SCOPES)
    for subject, object_id, scope in [
        ("a", "b", "deals"),
        ("b", "c", "deals"),
        ("a", "x", "default"),
        ("y", "c", "default"),
    ]:
        say(repo, subject, "LINKS", object_id, scopes=[scope])
    work(db)
    path = "MATCH (:Entity {id: 'a'})-[:RELATED*1..3]->(n:Entity) RETURN n.id AS id ORDER BY n.id"
    assert db.cypher(path, scopes=["default"]) == [{"id": "x"}]
    assert db.cypher(path) == [{"id": "b"}, {"id": "c"}, {"id": "x"}]
    assert [each.entity_id for each in db.repository("default", ["default"]).neighbours("a")] == ["x"]


def test_one_command_makes_an_analyst(cli, filled, cluster, database, monkeypatch):
    monkeypatch.setenv("LEDGER_URL", cluster.url(database, "postgres"))
    name = f'O\'Neil "{database}"; --'
    cli("add-analyst", name, "--tenant", "mine", code=2)
    assert "reach every tenant" in cli("add-analyst", "postgres", "--scope", "public", code=1).stderr
    for scope, leader in (("public", "open-2"), ("secret", f"{HIDDEN}-2")):
        [row] = cli("add-analyst", name, "--tenant", "mine", "--scope", scope, "--json").rows
        with psycopg.connect(row["url"]) as connection:
            assert connection.execute("select object_id from ledger.facts where predicate = %s", [HQ]).fetchall() == [
                (leader,)
            ]


def test_an_analysts_repository_does_not_answer_for_another_tenant_or_audience(analyst, cluster, database):
    with Ledger.connect(cluster.url(database, analyst.info.user), WordEmbedder()) as db:
        assert db.repository("mine", ["public"]).facts() == db.repository("mine", ALL_SCOPES).facts() != []
        for tenant, scopes in (("theirs", ["public"]), ("mine", ["secret"])):
            with pytest.raises(PermissionDenied, match="bound to tenant mine and the scopes public"):
                db.repository(tenant, scopes).facts()


def test_a_loaded_retraction_does_not_reach_a_claim_of_other_scopes(db, tmp_path):
    folder = write_folder(
        tmp_path / "a", retractions=[{"kind": "claim", "target": "c1", "reason": HIDDEN, "policy_scope": ["a"]}]
    )
    assert db.repository("default", ["a"]).load(folder, as_reviewer=True).refused == 0
    other = db.repository("default", ["b"])
    other.add_document("doc", "Oslo.", source_id="wiki")
    said = {"subject_id": ACME, "predicate": HQ, "value": 1, "source_document_id": "doc", "quote": "Oslo"}
    [outcome] = other.append([{**said, "claim_id": "c1", "extractor_version": "1"}])
    assert (outcome.status, outcome.field, says_hidden(outcome)) == ("refused", "claim_id", False)
