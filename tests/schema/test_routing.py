"""What Citus needs of our SQL, as far as that shows without a cluster. docs/architecture.md has the rules."""

import re
from contextlib import closing

import pytest

from ledger.db.database import Database
from ledger.schema import sql_text
from ledger.schema.citus import definitions, rewriting
from tests.support.common import ROOT, graph_contents, work
from tests.support.filling import fill, script_for_fill
from tests.support.processes import command
from tools.revision import sources

READER = "create function ledger_data.f"


def statements_that_read_and_call(superuser, called):
    tables = [name for (name,) in superuser.execute("select tablename from pg_tables where schemaname = 'ledger_data'")]
    functions = superuser.execute(
        "select proname, prosrc, lanname = 'sql' and proretset from pg_proc join pg_language l on l.oid = prolang"
        " where pronamespace in ('ledger'::regnamespace, 'ledger_data'::regnamespace)"
    ).fetchall()
    inlined = [name for name, _, returns_rows in functions if returns_rows]
    reads = re.compile(rf"(from|join|update|into|,)\s+ledger_data\.({'|'.join(tables + inlined)})\b")
    calls = re.compile(rf"ledger(?:_data)?\.({'|'.join(called)})\(")
    return [
        f"{name}: {call[1]}"
        for name, body, _ in functions
        for statement in re.split(r";|\b(?:then|loop)\n", sql_text.code_of(body))
        if reads.search(statement) and (call := calls.search(statement))
    ]


def test_no_statement_both_reads_a_table_and_calls_a_function_that_writes(superuser):
    """Citus would run the function on a node, which has neither the coordinator's numbers nor its graphs."""
    volatile = superuser.execute(
        "select proname from pg_proc where pronamespace = 'ledger_data'::regnamespace and provolatile = 'v'"
    )
    found = statements_that_read_and_call(superuser, [name for (name,) in volatile])
    assert found == ["refresh_statistics: analyse_grown_tables"]  # That one is meant to run where the rows are.


def test_no_statement_both_reads_a_table_and_asks_who_is_calling(superuser):
    """A node is reached as the owner, and so would believe the settings of an analyst."""
    superuser.execute(
        "create function ledger_data.wrong() returns bigint language sql"
        " as $$ select count(*) from ledger_data.claims where scopes <@ ledger.scopes() $$"
    )
    assert statements_that_read_and_call(superuser, ["tenant", "scopes", "present"]) == ["wrong: scopes"]


def test_no_statement_in_python_names_a_table(superuser):
    """Only the functions and the views are rewritten, so Citus would send such a statement to every node."""
    tables = [name for (name,) in superuser.execute("select tablename from pg_tables where schemaname = 'ledger_data'")]
    names_one = re.compile(rf"\bledger_data\.({'|'.join(tables)})\b")
    modules = {*ROOT.glob("ledger/**/*.py"), *ROOT.glob("workers/**/*.py")} - {*ROOT.glob("ledger/schema/**/*.py")}
    assert [path for path in modules if names_one.search(path.read_text())] == []


def test_no_insert_in_a_with_reads_a_query_beside_it():
    """Citus would send those rows to every node."""

    def offenders(text):
        found = []
        for statement in sql_text.code_of(text).split(";"):
            names = [(each.start(), each[1]) for each in re.finditer(r"(\w+) as (?:materialized )?\(", statement)]
            for insert in re.finditer(r"as \(\s*insert into (ledger_data\.\w+)", statement):
                body = statement[insert.end() :].split("\n    )")[0]
                earlier = [name for start, name in names if start < insert.start()][:-1]
                found += [insert[1] for name in earlier if re.search(rf"(from|join|,) {name}\b", body)]
        return found

    assert offenders("with a as (select 1), b as (insert into ledger_data.t select * from a) table a") == [
        "ledger_data.t"
    ]
    assert offenders(sources.script()) == []


def test_views_and_functions_give_the_same_once_they_are_rewritten(model, cluster, database, db, superuser):
    def contents():
        views = superuser.execute("select viewname from pg_views where schemaname = 'ledger'").fetchall()
        return {name: sorted(map(str, db.sql(f"table ledger.{name}"))) for (name,) in views}

    script_for_fill(model)
    fill(db, "default", "default", "mine")
    fill(db, "other", "default", "theirs")
    db.repository("default", ["default"]).set_weight("registry", 0.9)
    work(db)
    before = contents()
    assert [name for name, rows in before.items() if not rows] == []

    tables = [name for (name,) in superuser.execute("select tablename from pg_tables where schemaname = 'ledger_data'")]
    with closing(Database(cluster.url(database, "postgres"))) as admin, admin.transaction() as transaction:
        transaction.run("set local search_path = pg_catalog")
        definitions.policies(transaction)  # It knows each of them.
        for change in list(definitions.functions_and_views(transaction, tables)):
            if not re.search(r"^\w[^(]*\.(is_distributed|act_in_statement)\(", change.statement):
                transaction.run(change.statement)
    assert "latest_decision(" not in superuser.execute("select pg_get_viewdef('ledger.claims')").fetchone()[0]
    assert contents() == before
    graph = graph_contents(db)
    db.rebuild()
    work(db)
    assert graph_contents(db) == graph


def test_an_argument_keeps_its_meaning_beside_the_same_names_in_the_body(superuser):
    body = "select c.n + p_by, 'p_by, from ledger_data.up(1)' from (values (10)) c (n) -- p_by's"
    up = rewriting.Inlinable(body, [["p_by", "integer", "1"]], [["n", "integer"], ["note", "text"]])
    query = "select up.*, b.n, d.n from (values (5)) c (n), ledger_data.up(c.n), ledger_data.up() b"
    query += " join ledger_data.up(p_by => greatest(b.n, (array[1, 2])[2])) d on true"
    rows = superuser.execute(rewriting.inlined(query, {"up": up})).fetchall()
    assert rows == [(15, "p_by, from ledger_data.up(1)", 11, 21)]


def test_a_script_is_cut_only_between_its_statements():
    parts = ["select ';', \"a;b\" -- it's; here\n;", "/* ; */ do $x$ begin perform $$;$$; end $x$;", " select 1"]
    assert sql_text.statements("".join(parts) + "; -- the end;\n") == [*parts[:2], " select 1;"]


@pytest.mark.parametrize(("has_url", "code", "words"), [(True, 1, "lacks the citus extension"), (False, 2, "no Citus")])
def test_distributing_needs_citus(cluster, database, has_url, code, words):
    assert words in command(cluster.url(database, "postgres") if has_url else None, "distribute", code=code)


@pytest.mark.long
@pytest.mark.parametrize(
    ("sql", "words"),
    [
        ("create view ledger.v as select ledger_data.members(null, 'a')", "other than as a plain item"),
        ("create view ledger.v as select 1, ledger_data.members(null, 'a')", "other than as a plain item"),
        ("create view ledger.v as select 1 from only ledger_data.claims", "other than as a plain item"),
        ("create view ledger.v as select 1 from ledger_data.members(null, 'a') with ordinality", "with ordinality"),
        ("create policy p on ledger_data.jobs using (true)", "policy p on ledger_data.jobs"),
        (
            f"{READER}(queue text) returns setof integer language sql as 'select 1 from ledger_data.jobs'",
            "like a column",
        ),
        (f"{READER}(p text) returns setof text language sql as 'select $1 from ledger_data.jobs'", "dollar sign"),
        (f"{READER}() returns bigint return (select count(*) from ledger_data.jobs)", "no text to rewrite"),
        (f"{READER}() returns text language sql as '-- citus: somehow\nselect null'", "declares 'somehow'"),
        ("create function ledger_data.seal(p text) returns text language sql as 'select p'", "named seal"),
    ],
)
def test_a_form_that_cannot_be_rewritten_is_refused(cluster, database, superuser, sql, words):
    tables = [name for (name,) in superuser.execute("select tablename from pg_tables where schemaname = 'ledger_data'")]
    with closing(Database(cluster.url(database, "postgres"))) as admin, admin.transaction() as transaction:
        transaction.run(f"set local search_path = pg_catalog; {sql}")
        with pytest.raises(rewriting.Unroutable, match=words):
            [definitions.policies(transaction), *definitions.functions_and_views(transaction, tables)]
