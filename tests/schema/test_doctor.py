"""`ledger doctor`, run as an ordinary login."""

import json

import pytest

from tests.support.common import ACME, HQ, say, work
from tests.support.processes import command, run_sql

CLAIMS = "ledger_data.claims"
DRIFT = {
    "create or replace function ledger_data.max_attempts() returns integer language sql immutable return 1": (
        "Changed: function ledger_data.max_attempts()"
    ),
    "alter function ledger_data.seal security invoker": "Changed: function ledger_data.seal()",
    "alter function ledger.tenant reset search_path": "Changed: function ledger.tenant()",
    "drop function ledger_data.retry_jobs": "Missing: function ledger_data.retry_jobs(text)",
    "drop view ledger.weights": "Missing: view ledger.weights",
    "alter view ledger.claims set (security_invoker = false)": "Changed: view ledger.claims",
    f"alter table {CLAIMS} disable trigger append_only": f"Changed: trigger append_only on {CLAIMS}",
    f"drop trigger only_erasure on {CLAIMS}": f"Missing: trigger only_erasure on {CLAIMS}",
    f"alter policy visible on {CLAIMS} using (true)": f"Changed: policy visible on {CLAIMS}",
    f"create policy everyone on {CLAIMS} using (true)": f"Added: policy everyone on {CLAIMS}",
    f"alter table {CLAIMS} disable row level security": f"Changed: table {CLAIMS}",
    f"grant insert on {CLAIMS} to ledger_service": f"Changed: grant on {CLAIMS} to ledger_service",
    f"revoke select on {CLAIMS} from ledger_analyst": f"Missing: grant on {CLAIMS} to ledger_analyst",
    "grant execute on function ledger_data.seal to public": "Added: grant on ledger_data.seal() to public",
    "grant select (role) on ledger_data.analysts to public": "Added: grant on ledger_data.analysts.role to public",
    f"alter table {CLAIMS} alter confidence drop not null": f"Changed: column {CLAIMS}.confidence",
    "alter table ledger_data.audiences drop is_declared": "Missing: column ledger_data.audiences.is_declared",
    "alter table ledger_data.analysts drop constraint analysts_pkey": "Missing: index ledger_data.analysts_pkey",
    f"alter table {CLAIMS} drop constraint span_is_inside_its_revision": (
        f"Missing: constraint span_is_inside_its_revision on {CLAIMS}"
    ),
    f"create unique index one on {CLAIMS} (predicate)": "Added: index ledger_data.one",
    f"create rule quiet as on insert to {CLAIMS} do instead nothing": f"Added: rule quiet on {CLAIMS}",
    "alter sequence ledger_data.numbers cache 100": "Changed: sequence ledger_data.numbers",
}


def findings(url, level, code=0):
    rows = map(json.loads, command(url, "doctor", "--json", code=code).splitlines())
    return [row["message"] for row in rows if row["level"] == level]


def test_a_ledger_in_use_is_healthy_whatever_the_sessions_settings(db, repo):
    say(repo, ACME, HQ, "oslo")
    work(db)
    odd = ["search_path=ledger_data", "quote_all_identifiers=on", "DateStyle=ISO,DMY", "timezone=Pacific/Apia"]
    url = f"{db.url}&options=" + "%20".join(f"-c%20{each.replace('=', '%3D')}" for each in odd)
    rows = [json.loads(line) for line in command(url, "doctor", "--json").splitlines()]
    assert {row["level"] for row in rows} == {"ok"}
    assert {row["check"] for row in rows} == {"server", "schema", "extensions", "roles", "drift", "graphs"}
    assert rows[-1]["message"] == "1 graph(s) answer Cypher."


def test_each_kind_of_drift_is_named(cluster, database):
    run_sql(cluster.url(database, "postgres"), *DRIFT)
    assert set(DRIFT.values()) <= set(findings(cluster.url(database), "problem", code=1))


def test_a_view_with_another_query_is_drift(cluster, database, superuser):
    [(query,)] = superuser.execute("select pg_get_viewdef('ledger.weights')")
    view = "create or replace view ledger.weights with ({}) as {} limit 1"
    [(options,)] = superuser.execute(
        "select array_to_string(reloptions, ',') from pg_class where oid = 'ledger.weights'::regclass"
    )
    superuser.execute(view.format(options, query.rstrip(";")))
    assert findings(cluster.url(database), "problem", code=1) == ["Changed: view ledger.weights"]


def test_tuning_is_no_problem(cluster, database, superuser):
    superuser.execute(f"create index mine on {CLAIMS} (confidence); alter table {CLAIMS} set (fillfactor = 90)")
    assert findings(cluster.url(database), "warning") == ["Added: index ledger_data.mine"]


def test_an_analyst_can_check_all_but_the_graphs(cluster, database):
    url = command(cluster.url(database, "postgres"), "add-analyst", f"doctor_{database}", "--scope", "default").strip()
    assert findings(url, "warning") == ["Not checked: that takes a login in ledger_worker."]


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        ('alter table {}."Entity" rename to lost', "has no table for Entity"),
        ('revoke all on {}."Entity" from ledger_worker', "fails in Cypher"),
    ],
)
def test_a_damaged_graph_is_found_and_the_advice_mends_it(db, repo, superuser, damage, words):
    say(repo, ACME, HQ, "oslo")
    work(db)
    superuser.execute(damage.format(db.status().audiences[0].graph_name))
    [problem] = findings(db.url, "problem", code=1)
    assert f"A graph of tenant default {words}" in problem
    db.rebuild()
    work(db)
    assert findings(db.url, "problem") == []


@pytest.mark.long
def test_a_new_server_and_then_its_roles(managed):
    superuser, url = managed.url(database="app"), managed.url("app", "app")
    problems = " ".join(findings(url, "problem", code=1))
    assert all(words in problems for words in ("has no ledger", "pgvector is not installed", "roles are missing"))

    command(superuser, "migrate")
    assert "app has none of the ledger's roles" in " ".join(findings(url, "problem", code=1))
    run_sql(superuser, "grant ledger_owner to app")
    assert "it needs the other roles" in " ".join(findings(url, "warning"))
    run_sql(superuser, "revoke ledger_owner from app", "grant ledger_worker to app")
    assert findings(url, "warning") == ["The server has no Apache AGE, so everything works but Cypher."]

    run_sql(superuser, "grant ledger_analyst to app", "alter role app set synchronous_commit = off")
    warnings = " ".join(findings(url, "warning"))
    assert all(words in warnings for words in ("The analyst app has other rights", "synchronous_commit is off"))
    for statement, words in [
        ("grant ledger_worker to ledger_analyst", "ledger_analyst has the rights of ledger_worker"),
        ("revoke ledger_service from ledger_reviewer", "ledger_reviewer is not a member of ledger_service"),
        ("alter role ledger_service bypassrls", "ledger_service is a superuser or has BYPASSRLS"),
    ]:
        run_sql(superuser, statement)
        assert words in " ".join(findings(url, "problem", code=1))


@pytest.mark.parametrize("name", ["doctor", "migrate"])
def test_a_server_that_is_down_is_one_line(tmp_path, name):
    [line] = command(f"postgresql:///none?host={tmp_path}", name, code=1).splitlines()
    assert "not available" in line
