create or replace function ledger_data.list_templates() returns table (name text, description text, parameters jsonb, columns text[])
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger.tenant();
begin
    return query
    select t.name, t.description, t.parameters, t.columns from ledger_data.templates t
    where t.tenant_id = v_tenant order by t.name;
end
$$;
call ledger_data.expose('ledger_data.list_templates', '{ledger_service, ledger_worker}');
