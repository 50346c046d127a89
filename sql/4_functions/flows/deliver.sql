-- Sends these stored revisions, chunks or claims along a route.
create or replace function ledger_data.deliver(p_tenant text, p_route ledger_data.route, p_record_nos bigint[]) returns void
language plpgsql as $$
begin
    if p_route.to_cut then
        perform ledger_data.enqueue_cutting(p_tenant, p_record_nos, p_route);
    end if;
    if p_route.to_extract then
        perform ledger_data.enqueue_extraction(p_tenant, p_route, p_record_nos);
    end if;
    -- One to a job, so that a message fails alone.
    perform ledger_data.enqueue(p_tenant, reader, p_record_nos, p_size => 1, p_flow_id => p_route.flow_id)
    from unnest(p_route.readers) reader;
end
$$;
