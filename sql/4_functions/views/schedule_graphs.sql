-- Where AGE came after the facts, or a restore broke a graph, queues a job of no records: running it makes the graphs.
create function ledger_data.schedule_graphs() returns void
language plpgsql security definer as $$
begin
    insert into ledger_data.jobs (tenant_id, queue, record_nos, size)
    select distinct a.tenant_id, 'project', '{}'::bigint[], 0 from ledger_data.audiences a
    where ledger_data.graph_state(a.graph_name) in ('not built', 'broken')
        and not exists (select from ledger_data.jobs where tenant_id = a.tenant_id and queue = 'project');
end
$$;
