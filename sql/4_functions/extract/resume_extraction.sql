-- Queues the chunks that were passed over because of a withdrawal which has now been lifted.
create or replace function ledger_data.resume_extraction(p_tenant text) returns void
language plpgsql as $$
declare
    u ledger_data.unread_chunks;
begin
    for u in
        update ledger_data.unread_chunks set is_queued = true
        where tenant_id = p_tenant and not is_queued
            and not exists (select from ledger_data.origin_withdrawal(p_tenant, unread_chunks.document_id))
        returning *
    loop
        perform ledger_data.enqueue(
            p_tenant, ledger_data.extraction_queue(), array[u.chunk_no], p_settings => u.settings, p_flow_id => u.flow_id
        );
    end loop;
end
$$;
