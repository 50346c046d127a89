create or replace function ledger_data.list_flow_definitions(p_kind text) returns table (name text, version integer, definition json)
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
begin
    return query
    select d.name, d.version, d.definition from ledger_data.flow_definitions d
    where d.tenant_id = '' and d.kind = p_kind order by 1, 2;
end
$$;
call ledger_data.expose('ledger_data.list_flow_definitions', '{ledger_service, ledger_worker}');
