-- Every tenant's audiences, and whether each one's graph can be used.
create or replace function ledger_data.audience_graphs(p_tenant text default null)
returns table (tenant_id text, scopes text[], graph_name text, graph_state text)
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
begin
    for tenant_id, scopes, graph_name in
        select a.tenant_id, a.scopes, a.graph_name from ledger_data.audiences a
        where p_tenant is null or a.tenant_id = p_tenant order by 1, 2
    loop
        graph_state := ledger_data.graph_state(graph_name);
        return next;
    end loop;
end
$$;
call ledger_data.expose('ledger_data.audience_graphs', '{ledger_worker}');
