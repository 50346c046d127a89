-- The instances with this tenant and this id. A null stands for any.
create or replace function ledger_data.list_flows(p_tenant text, p_flow_id text) returns setof ledger_data.flows
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
begin
    return query
    -- Workers ask for every job, so that case goes by the key.
    select * from ledger_data.flows where tenant_id = p_tenant and flow_id = p_flow_id
    union all
    select * from ledger_data.flows
    where (p_tenant is null or p_flow_id is null)
        and (tenant_id, flow_id) = (coalesce(p_tenant, tenant_id), coalesce(p_flow_id, flow_id))
    order by flow_id;
end
$$;
call ledger_data.expose('ledger_data.list_flows', '{ledger_service, ledger_worker}');
