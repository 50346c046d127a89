-- Returns its version: the next one, unless the latest is the same.
create or replace function ledger_data.add_flow_definition(p_kind text, p_name text, p_definition json) returns integer
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_latest ledger_data.flow_definitions;
begin
    lock table ledger_data.flow_definitions in exclusive mode;
    select * into v_latest from ledger_data.flow_definitions
    where tenant_id = '' and kind = p_kind and name = p_name order by version desc limit 1;
    if v_latest.definition::jsonb = p_definition::jsonb then
        return v_latest.version;
    end if;
    insert into ledger_data.flow_definitions values ('', p_kind, p_name, coalesce(v_latest.version, 0) + 1, p_definition);
    return coalesce(v_latest.version, 0) + 1;
end
$$;
call ledger_data.expose('ledger_data.add_flow_definition', '{ledger_reviewer}');
