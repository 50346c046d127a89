-- Each tenant's and instance's queues that hold any job, found by skipping through the index, however many they hold.
create or replace function ledger_data.filled_queues() returns table (tenant_id text, queue text, flow_id text)
language sql stable as $$
    with recursive filled as (
        (select tenant_id, queue, flow_id from ledger_data.jobs order by 1, 2, 3 limit 1)
        union all
        select next.* from filled, lateral (
            select tenant_id, queue, flow_id from ledger_data.jobs
            where (tenant_id, queue, flow_id) > (filled.tenant_id, filled.queue, filled.flow_id) order by 1, 2, 3 limit 1
        ) next
    )
    select * from filled
$$;
