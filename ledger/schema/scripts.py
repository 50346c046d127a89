"""A migration as SQL. `ledger migrate` runs the same text that `--sql` prints, so the two cannot differ."""

import io
from importlib.resources import files

from alembic.operations import Operations
from alembic.runtime.migration import MigrationContext, MigrationStep
from alembic.script import Script, ScriptDirectory
from psycopg import sql

from ledger.errors import InvalidInput
from ledger.schema import prerequisites

FOLDER = str(files("ledger.migrations").joinpath(""))
LOCK = 0x6C6564676572
LOCK_WAIT = "30min"

# Waiting for another migration holds nobody up. Waiting for a table holds up all who come later, so that is brief.
_OPENING = f"""\
set local client_min_messages = warning;
set local statement_timeout = 0;
set local lock_timeout = '{LOCK_WAIT}';
do $$ begin perform pg_advisory_xact_lock({LOCK}); end $$;
set local lock_timeout = {{milliseconds}};
set local standard_conforming_strings = on;
-- On a Citus coordinator, the ledger stays there until `ledger distribute`.
set local citus.enable_ddl_propagation = off;
"""

SEARCH_PATH = """\
do $$
begin
    perform set_config('search_path', format('pg_catalog, %s, pg_temp', extnamespace::regnamespace), true)
    from pg_extension where extname = 'vector';
end
$$;
"""

_BECOME_OWNER = f"""\
-- From here on nothing runs as a superuser.
set local role ledger_owner;
{SEARCH_PATH}\
do $$
begin
    if to_regnamespace('ledger') is null then
        create schema ledger;
        create table ledger.schema_history (
            revision text primary key,
            oldest_code text not null,
            applied_at timestamptz not null default now()
        );
        comment on table ledger.schema_history is
            'The migrations that were applied, and for each the earliest revision whose code still works on it.';
        create table ledger.schema_digests (kind text, name text, digest text not null, primary key (kind, name));
        comment on table ledger.schema_digests is 'Each object as the migrations left it, for `ledger doctor`.';
        create table ledger.schema_originals (statement text not null, view text, step integer primary key);
        comment on table ledger.schema_originals is 'What puts back the definitions that `ledger distribute` replaced.';
    elsif not exists (
        select from pg_class where relnamespace = 'ledger'::regnamespace and relname = 'schema_history'
    ) then
        raise sqlstate 'LG004' using message =
            'The database has a schema named ledger that is not claim-ledger''s. Rename it, or use another database.';
    end if;
end
$$;
"""

NOTE_OBJECTS = """\
do $$
begin
    if to_regclass('ledger.schema_version') is not null then
        perform set_config('ledger.objects_before', jsonb_agg(o)::text, true) from ledger_data.schema_objects() o;
    else
        perform set_config('ledger.objects_before', '[]', true);
    end if;
end
$$;
"""

_BEFORE = """\
do $$
declare
    found_revision text;
begin
    if exists (select from ledger.schema_originals where view is null) then
        raise sqlstate 'LG004' using
            message = 'A distributed ledger cannot be migrated by script. Run `ledger migrate`.';
    elsif to_regclass('ledger.schema_version') is not null then
        found_revision := (select version_num from ledger.schema_version);
    end if;
    if found_revision is distinct from {start} then
        raise sqlstate 'LG004' using message = format(
            'This script starts from schema %s, and the database has %s. Print it again with LEDGER_URL set.',
            coalesce({start}, 'none'), coalesce(found_revision, 'none')
        );
    end if;
end
$$;
"""

# Each caller's transaction starts by reading this table. So those under way end first, and later ones are refused.
_END_OLD_CODE = "lock table ledger.schema_version;\n"

RECORD_OBJECTS = """\
-- Records only what has changed since they were noted, so that earlier drift does not become the standard.
merge into ledger.schema_digests d
using (
    select kind, name, new.digest
    from ledger_data.schema_objects() new
    full join jsonb_populate_recordset(null::ledger.schema_digests, current_setting('ledger.objects_before')::jsonb) old
        using (kind, name)
    where new.digest is distinct from old.digest
) changed on (d.kind, d.name) = (changed.kind, changed.name)
when matched and changed.digest is null then delete
when matched then update set digest = changed.digest
when not matched and changed.digest is not null then insert values (changed.kind, changed.name, changed.digest);
set local ledger.objects_before = '';
"""


def opening(lock_timeout: float) -> str:
    """Takes the lock against parallel runs, until the transaction ends."""
    if not 0 < lock_timeout <= 86_400:
        raise InvalidInput("it must be over 0 seconds, and at most a day", "lock_timeout")
    return _OPENING.format(milliseconds=max(1, round(lock_timeout * 1000)))


def setup() -> str:
    """Harmless to repeat. It also gives back the rights that a dump leaves out."""
    return "\n".join([prerequisites.SERVER, prerequisites.script(), _BECOME_OWNER])


def revisions(start: str | None, end: str) -> str:
    """What takes the schema from `start` to `end`, which is nothing if it is there already."""
    directory = ScriptDirectory(FOLDER)
    known = list(reversed(list(directory.walk_revisions())))
    if end not in (names := [each.revision for each in known]):
        raise InvalidInput(f"there is no revision {end!r}. Choose from {', '.join(names)}", "revision")
    pending = [each for each in known if (start or "") < each.revision <= end]
    if not pending:
        return ""
    before = _BEFORE.format(start=sql.Literal(start).as_string())
    if start and any(each.module.oldest_code > start for each in pending):
        before += _END_OLD_CODE
    upgrades = _upgrades(directory, start, pending)
    return "\n".join([before, NOTE_OBJECTS, upgrades, *map(_history, pending), RECORD_OBJECTS])


def _upgrades(directory: ScriptDirectory, start: str | None, pending: list[Script]) -> str:
    output = io.StringIO()
    context = MigrationContext.configure(
        dialect_name="postgresql",
        dialect_opts={"paramstyle": "named"},
        opts={
            "as_sql": True,
            "output_buffer": output,
            "literal_binds": True,
            # The caller begins and commits.
            "transactional_ddl": False,
            "starting_rev": start,
            "version_table": "schema_version",
            "version_table_schema": "ledger",
            "fn": lambda *_: [MigrationStep.upgrade_from_script(directory.revision_map, each) for each in pending],
        },
    )
    context.run_migrations(op=Operations(context))
    return output.getvalue()


def _history(script: Script) -> str:
    row = sql.SQL("insert into ledger.schema_history (revision, oldest_code) values ({}, {});\n")
    return row.format(script.revision, script.module.oldest_code).as_string()
