-- The queues that have a job to take. It is all that an idle worker asks.
create function ledger_data.ready_queues(p_only_tenant text) returns setof text
language plpgsql security definer as $$
begin
    return query
    select distinct q.queue from ledger_data.filled_queues() q
    where q.tenant_id = coalesce(p_only_tenant, q.tenant_id) and exists (
        select from ledger_data.jobs
        where tenant_id = q.tenant_id and queue = q.queue and run_after <= clock_timestamp()
            and attempts < ledger_data.max_attempts()
        offset 0
    );
end
$$;
