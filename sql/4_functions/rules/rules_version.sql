-- Raise it with any change that lets stored claims read differently. Release 0.1.0 had version 1.
create or replace function ledger.rules_version() returns integer
language sql immutable set search_path = pg_catalog, pg_temp as $$
    select 2
$$;
comment on function ledger.rules_version is 'The version of the fact rules. An answer is repeatable under one version.';
call ledger_data.expose('ledger.rules_version', '{public}');
