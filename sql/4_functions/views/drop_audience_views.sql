-- Needs the `graph` lock.
create or replace function ledger_data.drop_audience_views(a ledger_data.audiences) returns void
language plpgsql as $$
begin
    if a.graph_name is not null then
        perform ledger_data.drop_graph(a.graph_name);
    end if;
    delete from ledger_data.graph_facts where tenant_id = a.tenant_id and audience_no = a.audience_no;
    delete from ledger_data.vertices where tenant_id = a.tenant_id and audience_no = a.audience_no;
    delete from ledger_data.communities where tenant_id = a.tenant_id and audience_no = a.audience_no;
    delete from ledger_data.community_progress where tenant_id = a.tenant_id and audience_no = a.audience_no;
end
$$;
