create or replace function ledger_data.cancel_extraction(p_tenant text, p_flow_id text, p_chunk_nos bigint[]) returns void
language plpgsql as $$
begin
    if p_chunk_nos <> '{}' then
        delete from ledger_data.unread_chunks where tenant_id = p_tenant and chunk_no = any(p_chunk_nos) and flow_id = p_flow_id;
        delete from ledger_data.jobs
        where tenant_id = p_tenant and queue = ledger_data.extraction_queue() and flow_id = p_flow_id
            and record_nos[1] in (select unnest(p_chunk_nos));
    end if;
end
$$;
