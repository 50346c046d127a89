-- Where AGE came after the facts, or a restore broke a graph, queues a job of no records: running it mends the graphs.
create or replace function ledger_data.schedule_graphs() returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
    with idle as materialized (
        select a.tenant_id, a.graph_name from ledger_data.audiences a
        where not exists (select from ledger_data.jobs where tenant_id = a.tenant_id and queue = 'graph')
    )
    insert into ledger_data.jobs (tenant_id, queue, record_nos, size)
    select distinct tenant_id, 'graph', '{}'::bigint[], 0 from idle
    where ledger_data.graph_state(graph_name) in ('not built', 'broken');
end
$$;
call ledger_data.expose('ledger_data.schedule_graphs', '{ledger_worker}');
