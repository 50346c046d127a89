-- Throws away all that can be rebuilt. Needs the `project`, `graph` and `embed` locks.
create or replace function ledger_data.drop_views(p_tenant text) returns void
language plpgsql as $$
declare
    a ledger_data.audiences;
begin
    for a in select * from ledger_data.audiences where tenant_id = p_tenant loop
        perform ledger_data.drop_audience_views(a);
    end loop;
    delete from ledger_data.audiences where tenant_id = p_tenant and not is_declared;
    update ledger_data.audiences set graph_name = null where tenant_id = p_tenant;
    perform ledger_data.unstore_tenant(p_tenant);
    perform ledger_data.retire_vector_indexes(p_tenant);
    delete from ledger_data.event_vectors where tenant_id = p_tenant;
    delete from ledger_data.embedders where tenant_id = p_tenant;
    perform ledger_data.drop_entity_views(p_tenant);
    perform ledger_data.drop_search_views(p_tenant);
    delete from ledger_data.part_versions where tenant_id = p_tenant;
    delete from ledger_data.jobs
    where tenant_id = p_tenant and (queue, job_no) in (
        select queue, job_no from ledger_data.jobs
        where tenant_id = p_tenant
            and (queue in ('project', 'graph', 'decay', 'expire', 'communities', 'summarise') or queue like 'embed:%')
        for update skip locked
    );
end
$$;
