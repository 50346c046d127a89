create or replace function ledger_data.drop_search_views(p_tenant text) returns void
language plpgsql as $$
begin
    perform ledger_data.take_lock(p_tenant, 'index');
    delete from ledger_data.search_postings where tenant_id = p_tenant;
    delete from ledger_data.search_items where tenant_id = p_tenant;
    delete from ledger_data.search_totals where tenant_id = p_tenant;
    delete from ledger_data.passage_vectors where tenant_id = p_tenant;
    delete from ledger_data.retired_embedders where tenant_id = p_tenant;
    delete from ledger_data.jobs
    where tenant_id = p_tenant and (queue, job_no) in (
        select queue, job_no from ledger_data.jobs
        where tenant_id = p_tenant and (queue = 'index' or queue like 'embed\_passages:%') for update skip locked
    );
end
$$;
