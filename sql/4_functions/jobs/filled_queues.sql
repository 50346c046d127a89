-- Each tenant's queues that hold any job, found by skipping through the index, however many jobs they hold.
create function ledger_data.filled_queues() returns table (tenant_id text, queue text)
language sql stable as $$
    with recursive filled as (
        (select tenant_id, queue from ledger_data.jobs order by 1, 2 limit 1)
        union all
        select next.* from filled, lateral (
            select tenant_id, queue from ledger_data.jobs
            where (tenant_id, queue) > (filled.tenant_id, filled.queue) order by 1, 2 limit 1
        ) next
    )
    select * from filled
$$;
