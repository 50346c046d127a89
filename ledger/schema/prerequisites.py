"""The SQL for what lies outside our schemas: roles, extensions and rights.

Each step runs only if it is still needed, so an owner gets past whatever an administrator has done for them.
"""

from psycopg import sql

from ledger.errors import InvalidInput

OLDEST_SERVER = 17
ROLE_NAMES = ["ledger_owner", "ledger_service", "ledger_worker", "ledger_reviewer", "ledger_analyst"]
# Neon's storage nodes keep the log safe, so it runs without fsync. It also refuses a password that is already hashed.
IS_NEON = "select current_setting('neon.timeline_id', true) is not null"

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
        begin
            create extension vector;
        exception when feature_not_supported then
            raise sqlstate 'LG004' using message = format(
                'The server does not allow pgvector (%s). Add vector to its allowed extensions, then migrate.', sqlerrm
            );
        end;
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
    if exists (select from pg_available_extensions where name = 'age') then
        create extension if not exists age;
        grant usage on schema ag_catalog to ledger_owner, ledger_worker;
        -- Lets the workers clear away a graph that a restore has broken.
        grant select, delete on ag_catalog.ag_graph, ag_catalog.ag_label to ledger_owner;
    end if;
exception when insufficient_privilege or feature_not_supported then
    null;  -- AGE is optional, and a managed service may offer it without allowing it.
end
$$;
"""

# The logins that are analysts and nothing more, each with the path on which its connections look for libraries.
ANALYSTS = """\
select rolname as login, (
            select split_part(setting, '=', 2) from pg_db_role_setting, unnest(setconfig) setting
            where (setrole, setdatabase) = (r.oid, 0) and starts_with(setting, 'dynamic_library_path=')
        ) as library_path
        from pg_roles r
        where rolcanlogin and pg_has_role(oid, to_regrole('ledger_analyst'), 'member') and not exists (
            select from unnest(array['ledger_owner', 'ledger_service', 'ledger_worker']) wider
            where pg_has_role(r.oid, to_regrole(wider), 'member')
        )"""

ANALYST_TIMEOUT_SECONDS = 300
# Each analyst, with the names of the settings that someone has chosen for its login, this database or the whole server.
ANALYSTS_SETTINGS = f"""\
select login, library_path, array(
            select split_part(setting, '=', 1) from pg_db_role_setting, unnest(setconfig) setting
            where setrole in (0, to_regrole(quote_ident(login)))
                and setdatabase in (0, (select oid from pg_database where datname = current_database()))
            union
            select name from pg_settings where source = 'configuration file' and name = 'statement_timeout'
        ) as chosen
        from ({ANALYSTS}) analysts"""

RESTRAIN_ANALYSTS = f"""\
-- Some ordinary SQL crashes a connection that has loaded AGE, and with that the whole server. No right guards the
-- loading: a parameter of AGE's type is enough. So AGE alone is looked for on dynamic_library_path, and an analyst's
-- is empty. PostgreSQL 18 looks for every library there, so an empty path that came from 17 must go.
do $$
declare
    can_bar boolean := current_setting('server_version_num')::integer < 180000;
    change text;
begin
    for tries_left in reverse 4..0 loop
        begin
            if can_bar and has_table_privilege('pg_proc', 'update') then
                update pg_proc set probin = 'age' where probin = '$libdir/age';
            end if;
            for change in
                select format('alter role %I %s', login, clause) from ({ANALYSTS_SETTINGS}) analysts, lateral (values
                    (can_bar and library_path is null and exists (select from pg_proc where probin = 'age'),
                        $clause$set dynamic_library_path = ''$clause$),
                    (not can_bar and library_path = '', 'reset dynamic_library_path'),
                    -- A forgotten query must end. And compiling one on the views takes longer than running it.
                    ('statement_timeout' <> all(chosen), 'set statement_timeout = {ANALYST_TIMEOUT_SECONDS * 1000}'),
                    ('jit' <> all(chosen), 'set jit = off')
                ) changes (is_needed, clause)
                where is_needed order by login
            loop
                begin
                    execute change;
                exception when insufficient_privilege then
                    null;  -- `ledger doctor` names the analysts who are not barred, or have no time-out.
                end;
            end loop;
            exit;
        exception when unique_violation or internal_error then
            -- Another command changed a login meanwhile. Logins are the whole server's, so no lock of ours orders them.
            if tries_left = 0 then
                raise;
            end if;
        end;
    end loop;
end
$$;
"""


def script(owner: str | None = None) -> str:
    """All that must be done before `owner` can migrate. By default that is the role that runs it."""
    if owner is not None and not (owner.isprintable() and 0 < len(owner.encode()) <= 63 and "$rights$" not in owner):
        raise InvalidInput("it must be the name of a login, in 1 to 63 bytes", "owner")
    rights = _RIGHTS.format(owner="current_user" if owner is None else sql.Literal(owner).as_string())
    return "\n".join([ROLES, rights, AGE, RESTRAIN_ANALYSTS])
