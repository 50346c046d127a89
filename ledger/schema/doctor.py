"""Checking a deployment. It changes nothing, and needs no more than an ordinary login."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from importlib.metadata import version
from typing import Literal

from ledger.db.database import Database, Transaction, translated_errors
from ledger.errors import LedgerError, Unavailable
from ledger.schema import migrating, prerequisites

Level = Literal["ok", "warning", "problem"]
Verdicts = Iterator[tuple[Level, str]]

LOCKS_FOR_GRAPHS = 1024
DRIFT = """
    select case when found.digest is null then 'missing' when recorded.digest is null then 'added' else 'changed' end
        as change, kind, name, exists (select from pg_index where indexrelid = index and indisunique) as is_unique
    from ledger.schema_digests recorded full join ledger_data.schema_objects() found using (kind, name),
        lateral (select case when kind = 'index' then to_regclass(name) end) i (index)
    where found.digest is distinct from recorded.digest
        and (kind, name) not in (select kind, name from ledger.schema_backlog)
    order by 1, 2, 3
"""


@dataclass(frozen=True)
class Diagnosis:
    check: str
    level: Level
    message: str


def examine(database: Database) -> list[Diagnosis]:
    """A check that fails is a finding, and does not stop the others."""
    findings = [
        *_run(database, "server", _server),
        *(usable := _run(database, "schema", _schema)),
        *_run(database, "extensions", _pgvector),
        *_run(database, "extensions", _age),
        *_run(database, "extensions", _age_preload),  # before the check of the graphs, which loads AGE
        *_run(database, "roles", _roles),
        *_run(database, "roles", _analysts_and_age),
        *_run(database, "roles", _analysts_timeouts),
    ]
    if all(each.level != "problem" for each in usable):
        findings += [*_run(database, "drift", _drift), *_run(database, "graphs", _graphs)]
    return findings


def _run(database: Database, name: str, check: Callable[[Transaction], Verdicts]) -> list[Diagnosis]:
    try:
        with database.transaction() as transaction:
            transaction.run("set transaction read only")
            return [Diagnosis(name, *verdict) for verdict in check(transaction)]
    except Unavailable:
        raise
    except LedgerError as error:
        return [Diagnosis(name, "problem", str(error))]


def _server(transaction: Transaction) -> Verdicts:
    transaction.run(prerequisites.SERVER)
    yield "ok", f"PostgreSQL {transaction.value('show server_version')}."
    is_neon = transaction.value(prerequisites.IS_NEON)
    for setting in ("synchronous_commit",) if is_neon else ("fsync", "synchronous_commit"):
        if transaction.value("select current_setting(%s)", setting) == "off":
            yield "warning", f"{setting} is off, so a crash can lose what was committed."


def _schema(transaction: Transaction) -> Verdicts:
    found = migrating.require_usable(transaction)
    code = f"claim-ledger {version('claim-ledger')}"
    if found == migrating.REVISION:
        yield "ok", f"Schema {found}, which is that of {code}."
    else:
        yield "ok", f"Schema {found}, which is newer than {code} and still serves it."


def _extension(transaction: Transaction, name: str) -> tuple[str | None, str | None]:
    """The version in this database, and the one that the server offers."""
    row = transaction.run(
        "select installed_version, default_version from pg_available_extensions where name = %s", name
    ).first()
    return (row[0], row[1]) if row else (None, None)


def _pgvector(transaction: Transaction) -> Verdicts:
    installed, offered = _extension(transaction, "vector")
    if not installed:
        yield "problem", "pgvector is not installed in this database. `ledger migrate` adds it if the server has it."
    elif installed != offered:
        yield "warning", f"pgvector {installed}, and the server has {offered}. Run ALTER EXTENSION vector UPDATE."
    else:
        yield "ok", f"pgvector {installed}."


def _age(transaction: Transaction) -> Verdicts:
    installed, offered = _extension(transaction, "age")
    without = "so everything works but Cypher"
    mend = "Have a superuser run `ledger migrate`, or the SQL of `ledger roles --owner LOGIN`."
    if not offered:
        yield "warning", f"The server has no Apache AGE, {without}."
    elif not installed:
        yield "warning", f"Apache AGE is not installed in this database, {without}. {mend}"
    elif not transaction.value("""
        select has_schema_privilege(to_regrole('ledger_owner'), relnamespace, 'usage')
            and has_schema_privilege(to_regrole('ledger_worker'), relnamespace, 'usage')
            and has_table_privilege(to_regrole('ledger_owner'), oid, 'select')
            and has_table_privilege(to_regrole('ledger_owner'), oid, 'delete')
        from pg_class where relnamespace = to_regnamespace('ag_catalog') and relname = 'ag_graph'
    """):
        yield "warning", f"The ledger's roles may not use Apache AGE {installed}, {without}. {mend}"
    else:
        yield "ok", f"Apache AGE {installed}."
        if int(transaction.value("show max_locks_per_transaction")) < LOCKS_FOR_GRAPHS:
            yield "warning", f"With many predicates, graphs need max_locks_per_transaction = {LOCKS_FOR_GRAPHS}."


def _age_preload(transaction: Transaction) -> Verdicts:
    # Only a superuser may read which libraries are preloaded, but everyone sees the settings that a loaded one adds.
    if not transaction.value("select exists (select from pg_settings where starts_with(name, 'age.'))"):
        return
    if transaction.value("select pg_backend_pid()") != transaction.driver.info.backend_pid:
        yield "warning", "Not checked whether the server preloads Apache AGE: that takes a connection with no pooler."
        return
    mend = "Take it out of shared_preload_libraries and session_preload_libraries, and restart the server."
    yield "warning", f"The server preloads Apache AGE, so any login can crash it with one query. {mend}"


def _analysts_and_age(transaction: Transaction) -> Verdicts:
    if not _extension(transaction, "age")[0]:
        return
    if transaction.value("select current_setting('server_version_num')::integer < 180000"):
        is_on_path = not transaction.value("select exists (select from pg_proc where probin = '$libdir/age')")
        mend = "Have a superuser run `ledger migrate`."
    else:
        is_on_path, mend = True, "See docs/deploying.md for how to bar them on PostgreSQL 18."
    analysts = transaction.rows(f"{prerequisites.ANALYSTS} order by 1")
    if logins := [each["login"] for each in analysts if each["library_path"] is None or not is_on_path]:
        yield "warning", f"These analysts can load Apache AGE, and then crash the server: {', '.join(logins)}. {mend}"


def _analysts_timeouts(transaction: Transaction) -> Verdicts:
    analysts = transaction.rows(f"{prerequisites.ANALYSTS_SETTINGS} order by 1")
    if logins := [each["login"] for each in analysts if "statement_timeout" not in each["chosen"]]:
        mend = "Have a superuser run `ledger migrate`."
        yield "warning", f"These analysts' statements have no time-out: {', '.join(logins)}. {mend}"


def _roles(transaction: Transaction) -> Verdicts:
    roles = transaction.rows(
        "select rolname, rolsuper or rolbypassrls as sees_all, pg_has_role(oid, 'usage') as is_held"
        " from pg_roles where rolname = any(%s) order by 1",
        prerequisites.ROLE_NAMES,
    )
    if missing := sorted(set(prerequisites.ROLE_NAMES) - {role["rolname"] for role in roles}):
        yield "problem", f"These roles are missing: {', '.join(missing)}. `ledger roles` prints their SQL."
        return
    for role in roles:
        if role["sees_all"]:
            yield "problem", f"{role['rolname']} is a superuser or has BYPASSRLS. Take that away with ALTER ROLE."
    memberships = {
        tuple(row)
        for row in transaction.run(
            "select a, b from unnest(%s::text[]) a, unnest(%s::text[]) b where a <> b and pg_has_role(a, b, 'member')",
            *[[role["rolname"] for role in roles if not role["sees_all"]]] * 2,
        )
    }
    for member, group in sorted(memberships - {("ledger_reviewer", "ledger_service")}):
        yield "problem", f"{member} has the rights of {group}. Revoke that membership."
    if not transaction.value("select pg_has_role('ledger_reviewer', 'ledger_service', 'usage')"):
        yield "problem", "ledger_reviewer is not a member of ledger_service. `ledger roles` prints the SQL."
    for login in transaction.column("""
        select r.rolname from pg_auth_members m join pg_roles r on r.oid = m.member
        where m.roleid = 'ledger_analyst'::regrole and not m.admin_option and r.rolcanlogin and (
            r.rolsuper or r.rolbypassrls or exists (
                select from unnest(array['ledger_owner', 'ledger_service', 'ledger_worker']) wider
                where pg_has_role(r.oid, wider, 'member')
            )
        )
        order by 1
    """):
        yield "warning", f"The analyst {login} has other rights that reach every tenant."

    login = transaction.value("select current_user::text")
    held = [role["rolname"] for role in roles if role["is_held"]]
    if not held:
        yield "problem", f"{login} has none of the ledger's roles. Grant it one, such as ledger_service."
    elif held == ["ledger_owner"]:
        yield "warning", f"{login} can migrate and dump. To read, write or work it needs the other roles."
    elif "ledger_owner" in held:
        yield "warning", f"{login} can change the schema. Give services and workers logins of their own."
    else:
        yield "ok", f"{login} is in {', '.join(held)}."


def _drift(transaction: Transaction) -> Verdicts:
    for kind, name in transaction.run("select kind, name from ledger.schema_backlog order by step"):
        yield "warning", f"A migration has still to finish the {kind} {name}. Run `ledger migrate` as the owner."
    rows = transaction.rows(DRIFT)
    if not rows:
        count = transaction.value("select count(*) from ledger.schema_digests")
        yield "ok", f"All {count:,} objects and grants are as the migrations left them."
    for row in rows:
        # An addition of another kind can change what is read, written or refused.
        is_harmless = row["change"] == "added" and row["kind"] in ("index", "view") and not row["is_unique"]
        yield "warning" if is_harmless else "problem", f"{row['change'].capitalize()}: {row['kind']} {row['name']}"


def _graphs(transaction: Transaction) -> Verdicts:
    if not transaction.value("select pg_has_role('ledger_worker', 'usage')"):
        yield "warning", "Not checked: that takes a login in ledger_worker."
        return
    if transaction.value("select ledger_data.graph_state(null)") == "no AGE":
        yield "ok", "None are kept without Apache AGE."
        return
    if not transaction.value("select has_database_privilege('ledger_owner', current_database(), 'create')"):
        yield "problem", "ledger_owner may not make graphs, as after a restore. Run `ledger migrate` as the owner."
    graphs = transaction.rows("select * from ledger_data.audience_graphs()")
    for (tenant, state), count in Counter((each["tenant_id"], each["graph_state"]) for each in graphs).items():
        if state != "ready":
            message = f"{count} graph(s) of tenant {tenant}: {state}. Run `ledger work --until-idle`."
            yield "problem" if state == "broken" else "warning", message
    ready = [each for each in graphs if each["graph_state"] == "ready"]
    is_sound = len(ready) == len(graphs)
    for graph in ready:
        if fault := _fault(transaction, graph["graph_name"]):
            yield "problem", f"A graph of tenant {graph['tenant_id']} {fault}. `ledger rebuild` makes it again."
            is_sound = False
    if is_sound:
        yield "ok", f"{len(graphs)} graph(s) answer Cypher." if graphs else "There are none yet."


def _fault(transaction: Transaction, graph: str) -> str | None:
    if lost := transaction.column(
        "select unnest(ledger_data.vertex_labels()) except select tablename from pg_tables where schemaname = %s", graph
    ):
        return f"has no table for {', '.join(sorted(lost))}"
    try:
        # Rolling back frees the graph's locks, of which all graphs together would take too many.
        with translated_errors(), closing(transaction.connection.begin_nested()):
            transaction.run("select ledger_data.run_cypher(%s, 'match (n:Entity) return 1', 1, '{}', 1)", graph)
    except LedgerError as error:
        return f"fails in Cypher ({error})"
    return None
