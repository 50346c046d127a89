-- Queues all of a tenant for one audience or, with a null, for all.
create function ledger_data.enqueue_projection(p_tenant text, p_audience_no bigint) returns void
language plpgsql as $$
begin
    perform ledger_data.enqueue(p_tenant, 'project', array(
        -- In this order a fact's claims share a job, and it is projected once.
        (select record_no from ledger_data.claims where tenant_id = p_tenant order by subject_id, predicate, value_key)
        union all
        select record_no from ledger_data.events where tenant_id = p_tenant
    ), p_audience_no => p_audience_no);
end
$$;
