"""The SQL for what lies outside our schemas: roles, extensions and rights.

Each step runs only if it is still needed, so an owner gets past whatever an administrator has done for them.
"""

from psycopg import sql

from ledger.errors import InvalidInput

OLDEST_SERVER = 17
ROLE_NAMES = ["ledger_owner", "ledger_service", "ledger_worker", "ledger_reviewer", "ledger_analyst"]

SERVER = f"""\
do $$
begin
    if to_regclass('pg_catalog.pg_dist_local_group') is not null then
        if (select groupid > 0 from pg_catalog.pg_dist_local_group) then
            raise sqlstate 'LG004' using
                message = 'This is a worker node of a Citus cluster. Connect to its coordinator.';
        end if;
    end if;
    if current_setting('server_version_num')::integer < {OLDEST_SERVER}0000 then
        raise sqlstate 'LG004' using message = format(
            'The server runs PostgreSQL %s. The ledger needs {OLDEST_SERVER} or newer.',
            current_setting('server_version')
        );
    elsif current_setting('server_encoding') <> 'UTF8' then
        raise sqlstate 'LG001' using message = format(
            'The database''s encoding is %s. Spans count Unicode characters, so it must be UTF8.',
            current_setting('server_encoding')
        );
    elsif not exists (select from pg_available_extensions where name = 'vector') then
        raise sqlstate 'LG004' using message = 'The server lacks the pgvector extension. Install it, then migrate.';
    elsif (select coalesce(installed_version, default_version) ~ '^0[.][0-6][.]'
        from pg_available_extensions where name = 'vector') then
        raise sqlstate 'LG004' using message = 'pgvector must be 0.7 or newer. Update it, then migrate.';
    end if;
end
$$;
"""

ROLES = f"""\
do $$
declare
    name text;
begin
    foreach name in array array{ROLE_NAMES}
    loop
        if to_regrole(name) is null then
            begin
                execute format('create role %I nologin', name);
            exception when unique_violation or duplicate_object then
                null;  -- The migration of another database made it meanwhile.
            end;
        end if;
    end loop;
    if not pg_has_role('ledger_reviewer', 'ledger_service', 'usage') then
        grant ledger_service to ledger_reviewer;
    end if;
end
$$;
"""

_RIGHTS = """\
do $rights$
declare
    owner name := {owner};
    vector_schema regnamespace;
begin
    if not (pg_has_role(owner, 'ledger_owner', 'usage') and pg_has_role(owner, 'ledger_owner', 'set')) then
        execute format('grant ledger_owner to %I with inherit true, set true', owner);
    end if;
    -- So that one login is enough to start with. It could give itself these rights, since it owns every object.
    if not (pg_has_role(owner, 'ledger_reviewer', 'usage') and pg_has_role(owner, 'ledger_worker', 'usage'))
        and pg_has_role('ledger_reviewer', 'member with admin option')
        and pg_has_role('ledger_worker', 'member with admin option')
    then
        execute format('grant ledger_reviewer, ledger_worker to %I with inherit true', owner);
    end if;
    -- Each graph is a schema, which the owner's functions make as audiences appear.
    if not has_database_privilege('ledger_owner', current_database(), 'create') then
        execute format('grant create on database %I to ledger_owner', current_database());
    end if;

    if not exists (select from pg_extension where extname = 'vector') then
        create extension vector;
    end if;
    vector_schema := (select extnamespace from pg_extension where extname = 'vector');
    if not has_schema_privilege('ledger_owner', vector_schema, 'usage') then
        execute format('grant usage on schema %s to ledger_owner', vector_schema);
    end if;

    -- A grant that the role may not give is only a warning.
    if not has_database_privilege('ledger_owner', current_database(), 'create') then
        raise insufficient_privilege using message = format('%I does not own the database', current_user);
    elsif not has_schema_privilege('ledger_owner', vector_schema, 'usage') then
        raise insufficient_privilege using message = format('ledger_owner may not use the schema %s', vector_schema);
    end if;
end
$rights$;
"""

AGE = """\
do $$
begin
    -- Unless the server preloads AGE, each connection would need LOAD, which an ordinary role may not run.
    if exists (select from pg_available_extensions where name = 'age') and exists (
        select from pg_settings
        where name in ('shared_preload_libraries', 'session_preload_libraries') and setting ~ '\\mage\\M'
    ) then
        create extension if not exists age;
        grant usage on schema ag_catalog to ledger_owner, ledger_worker;
        -- Lets the workers clear away a graph that a restore has broken.
        grant select, delete on ag_catalog.ag_graph, ag_catalog.ag_label to ledger_owner;
    end if;
exception when insufficient_privilege then
    null;  -- AGE is optional.
end
$$;
"""


def script(owner: str | None = None) -> str:
    """All that must be done before `owner` can migrate. By default that is the role that runs it."""
    if owner is not None and not (owner.isprintable() and 0 < len(owner.encode()) <= 63 and "$rights$" not in owner):
        raise InvalidInput("it must be the name of a login, in 1 to 63 bytes", "owner")
    rights = _RIGHTS.format(owner="current_user" if owner is None else sql.Literal(owner).as_string())
    return "\n".join([ROLES, rights, AGE])
