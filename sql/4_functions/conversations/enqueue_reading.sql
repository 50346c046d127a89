-- An extraction job for each of these chunks, but one for up to 12 that follow each other in a conversation and have
-- the same scopes.
create or replace function ledger_data.enqueue_reading(p_tenant text, p_chunk_nos bigint[], p_settings jsonb, p_flow_id text)
returns void
language plpgsql as $$
declare
    v_job record;
begin
    for v_job in
        select array_agg(c.chunk_no order by m.turn, c.chunk_no) as chunk_nos, m.conversation is not null as are_messages
        from ledger_data.chunks c left join ledger_data.message_of(p_tenant, c.document_id) m on true
        where c.tenant_id = p_tenant and c.chunk_no = any(p_chunk_nos)
        group by m.conversation, m.scopes, c.chunking
        order by min(c.chunk_no)
    loop
        perform ledger_data.enqueue(
            p_tenant, ledger_data.extraction_queue(), v_job.chunk_nos, p_size => case when v_job.are_messages then 12 else 1 end,
            p_settings => p_settings, p_flow_id => p_flow_id
        );
    end loop;
end
$$;
