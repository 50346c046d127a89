-- Needs the `embed` lock.
create or replace function ledger_data.drop_entity_views(p_tenant text) returns void
language plpgsql as $$
begin
    delete from ledger_data.entity_names where tenant_id = p_tenant;
    delete from ledger_data.name_keys where tenant_id = p_tenant;
    delete from ledger_data.name_vectors where tenant_id = p_tenant;
    delete from ledger_data.merge_proposals where tenant_id = p_tenant;
    delete from ledger_data.entity_descriptions where tenant_id = p_tenant;
    delete from ledger_data.undescribed where tenant_id = p_tenant;
    delete from ledger_data.jobs
    where tenant_id = p_tenant and (queue, job_no) in (
        select queue, job_no from ledger_data.jobs
        where tenant_id = p_tenant and split_part(queue, ':', 1) in ('names', 'embed_names', 'resolve', 'judge', 'describe')
        for update skip locked
    );
end
$$;
