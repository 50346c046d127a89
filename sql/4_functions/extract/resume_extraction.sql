-- Queues the chunks that were passed over because of a withdrawal which has now been lifted.
create function ledger_data.resume_extraction(p_tenant text) returns void
language plpgsql as $$
declare
    c ledger_data.chunks;
begin
    for c in
        update ledger_data.chunks set is_queued = true
        where tenant_id = p_tenant and ingestion is not null and not is_queued
            and not exists (select from ledger_data.origin_withdrawal(p_tenant, chunks.document_id))
        returning *
    loop
        perform ledger_data.enqueue(p_tenant, 'extract', array[c.chunk_no], p_settings => c.ingestion);
    end loop;
end
$$;
