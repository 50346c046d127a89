-- The queues that have a job to take. It is all that an idle worker asks.
create function ledger_data.ready_queues(p_only_tenant text) returns setof text
language plpgsql security definer as $$
begin
    return query
    select distinct queue from ledger_data.jobs
    where run_after <= clock_timestamp() and attempts < ledger_data.max_attempts()
        and tenant_id = coalesce(p_only_tenant, tenant_id);
end
$$;
