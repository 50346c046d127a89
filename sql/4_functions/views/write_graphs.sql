-- Brings the tenant's graphs into line with its stored facts.
create or replace function ledger_data.write_graphs() returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    a ledger_data.audiences;
    c ledger_data.graph_changes;
begin
    perform ledger_data.take_lock(v_tenant, 'graph');
    for c in delete from ledger_data.graph_changes where tenant_id = v_tenant returning * loop
        select * into a from ledger_data.audiences where tenant_id = v_tenant and audience_no = c.audience_no;
        perform ledger_data.project_graph(c.reading, a, c.claim_nos, c.record_nos, c.gone, c.versions)
        where ledger_data.graph_state(a.graph_name) = 'ready';
    end loop;
end
$$;
call ledger_data.expose('ledger_data.write_graphs', '{ledger_worker}');
