-- Queues the chunks that were passed over because of a withdrawal which has now been lifted.
create or replace function ledger_data.resume_extraction(p_tenant text) returns void
language plpgsql as $$
declare
    u record;
begin
    for u in
        with resumed as (
            update ledger_data.unread_chunks set is_queued = true
            where tenant_id = p_tenant and not is_queued
                and not exists (select from ledger_data.origin_withdrawal(p_tenant, unread_chunks.document_id))
            returning chunk_no, settings, flow_id
        )
        select array_agg(chunk_no) as chunk_nos, settings, flow_id from resumed group by settings, flow_id
    loop
        perform ledger_data.enqueue_reading(p_tenant, u.chunk_nos, u.settings, u.flow_id);
    end loop;
end
$$;
