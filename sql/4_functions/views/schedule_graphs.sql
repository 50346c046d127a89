-- Where AGE came after the facts, a restore broke a graph, or a worker left a change unwritten and lost its job,
-- queues a job of no records: running it mends the graphs.
create or replace function ledger_data.schedule_graphs() returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
    with idle as materialized (
        select a.tenant_id, a.graph_name, exists (select from ledger_data.graph_changes where tenant_id = a.tenant_id)
            and not exists (select from ledger_data.jobs where tenant_id = a.tenant_id and queue in ('expire', 'decay'))
            as is_left_behind
        from ledger_data.audiences a
        where not exists (select from ledger_data.jobs where tenant_id = a.tenant_id and queue = 'project')
    )
    insert into ledger_data.jobs (tenant_id, queue, record_nos, size)
    select distinct tenant_id, 'project', '{}'::bigint[], 0 from idle
    where is_left_behind or ledger_data.graph_state(graph_name) in ('not built', 'broken');
end
$$;
call ledger_data.expose('ledger_data.schedule_graphs', '{ledger_worker}');
