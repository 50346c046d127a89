create or replace function ledger_data.stop_flow(p_flow_id text) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
begin
    update ledger_data.flows set is_running = false where tenant_id = v_tenant and flow_id = p_flow_id;
end
$$;
call ledger_data.expose('ledger_data.stop_flow', '{ledger_reviewer}');
