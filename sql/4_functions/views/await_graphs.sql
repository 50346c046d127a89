-- Waits for the job that is writing the graphs, which may take longer than a worker waits for other locks.
create or replace function ledger_data.await_graphs(p_tenant text) returns void
language plpgsql set lock_timeout = '30s' as $$
begin
    perform ledger_data.take_lock(p_tenant, 'graph');
    if exists (select from ledger_data.graph_changes where tenant_id = p_tenant) then
        raise sqlstate 'LG005' using message = 'The graphs are behind the stored facts.';
    end if;
end
$$;
