create or replace function ledger_data.cancel_extraction(p_tenant text, p_flow_id text, p_chunk_nos bigint[]) returns void
language plpgsql as $$
declare
    v_cancelled int8multirange := ledger_data.number_set(p_chunk_nos);
begin
    if p_chunk_nos <> '{}' then
        delete from ledger_data.unread_chunks where tenant_id = p_tenant and chunk_no = any(p_chunk_nos) and flow_id = p_flow_id;
        delete from ledger_data.jobs
        where tenant_id = p_tenant and queue = ledger_data.extraction_queue() and flow_id = p_flow_id
            and v_cancelled @> all(record_nos);
        -- A job of several messages goes on with the others.
        update ledger_data.jobs set record_nos = array(select n from unnest(record_nos) n where not v_cancelled @> n),
            size = (select count(*) from unnest(record_nos) n where not v_cancelled @> n)
        where tenant_id = p_tenant and queue = ledger_data.extraction_queue() and flow_id = p_flow_id
            and v_cancelled @> any(record_nos);
    end if;
end
$$;
