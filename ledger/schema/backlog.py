"""The steps of a migration that read through a whole table, such as building an index.

Inside the migration they would hold up every writer for as long as they take. So a revision only lists them, in
`ledger.schema_backlog`. Those on small tables are still done at its end, and the others after it has committed.
"""

import logging

from ledger.db.database import Database
from ledger.progress import Progress

log = logging.getLogger(__name__)

LOCK = 0x6C6564676573
SMALL_TABLE_BYTES = 4_000_000  # read through in a few hundredths of a second

# On Citus, the coordinator does not know a table's size.
_SMALL_STEPS = """\
do $$
declare
    v_step record;
    v_statement text;
begin
    if to_regclass('ledger.schema_backlog') is null or ledger_data.is_distributed() then
        return;
    end if;
    for v_step in
        select * from ledger.schema_backlog where pg_relation_size(relation) < {bytes} order by step
    loop
        foreach v_statement in array v_step.statements loop
            execute regexp_replace(v_statement, ' concurrently ', ' ', 'i');
        end loop;
        call ledger_data.schema_step_done(v_step.step);
    end loop;
end
$$;
"""
STEPS = """\
select kind, name, statements || format('call ledger_data.schema_step_done(%s)', step) as statements
from ledger.schema_backlog order by step"""

FOR_PSQL = f"""\
-- What is left reads through large tables, so it runs outside the transaction, and holds up no writer.
set statement_timeout = 0;
select unnest(statements) from ({STEPS}) steps \\gexec
"""


def small_steps() -> str:
    """For the end of the migration's own transaction."""
    return _SMALL_STEPS.format(bytes=SMALL_TABLE_BYTES)


def finish(database: Database, progress: Progress) -> None:
    """If this is interrupted, the next call starts the step again."""
    with database.transaction() as turn:
        if not turn.value(
            "select pg_has_role('ledger_owner', 'usage') and to_regclass('ledger.schema_backlog') is not null"
        ):
            return
        # Waiting for the lock would deadlock, since a concurrent build waits for every running statement.
        if not turn.value("select pg_try_advisory_xact_lock(%s)", LOCK):
            log.info("Another migration is building the remaining indexes.")
            return
        for kind, name, statements in turn.run(STEPS).all():
            progress.announce(
                f"Finishing the {kind} {name}. Writers are not held up, and this waits for long transactions."
            )
            _run_alone(database, statements)


def _run_alone(database: Database, statements: list[str]) -> None:
    with database.outside_transaction() as outside:
        earlier = outside.value("show statement_timeout")
        outside.run("set statement_timeout = 0")
        try:
            for statement in statements:
                outside.run(statement)
        finally:
            if not outside.connection.invalidated:
                outside.run("select set_config('statement_timeout', %s, false)", earlier)
