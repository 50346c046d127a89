-- The queues that have a job to take. It is all that an idle worker asks.
create or replace function ledger_data.ready_queues(p_only_tenant text) returns table (tenant_id text, queue text, flow_id text)
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
    -- Citus cannot skip through an index from one shard to the next, so there each node reads its jobs.
    if ledger_data.is_distributed() then
        return query
        select q.* from (
            select distinct j.tenant_id, j.queue, j.flow_id from ledger_data.jobs j
            where (p_only_tenant is null or j.tenant_id = p_only_tenant)
                and j.run_after <= clock_timestamp() and j.attempts < ledger_data.max_attempts()
        ) q
        where not ledger_data.is_stopped(q.tenant_id, q.flow_id, q.queue)
        order by 1, 2, 3;
        return;
    end if;
    return query
    select q.* from ledger_data.filled_queues() q
    where q.tenant_id = coalesce(p_only_tenant, q.tenant_id) and not ledger_data.is_stopped(q.tenant_id, q.flow_id, q.queue)
        and exists (
            select from ledger_data.jobs j
            where j.tenant_id = q.tenant_id and j.queue = q.queue and j.flow_id = q.flow_id
                and j.run_after <= clock_timestamp() and j.attempts < ledger_data.max_attempts()
            offset 0
        );
end
$$;
call ledger_data.expose('ledger_data.ready_queues', '{ledger_worker}');
