-- Queues each text among these chunks that is not waiting already. Whether it has been read is for the extractor
-- to say, since that depends on its model. An instance's latest request stands: one with other settings replaces what
-- waits or has failed.
create or replace function ledger_data.enqueue_extraction(p_tenant text, p_route ledger_data.route, p_chunk_nos bigint[]) returns void
language plpgsql as $$
declare
    v_chunk_nos bigint[];
    v_replaced bigint[];
begin
    v_replaced := array(
        select u.chunk_no from ledger_data.chunks c, lateral (
            select * from ledger_data.unread_chunks
            where tenant_id = p_tenant and document_id = c.document_id and digest = c.digest offset 0
        ) u
        where c.tenant_id = p_tenant and c.chunk_no = any(p_chunk_nos) and u.flow_id = p_route.flow_id
            and u.settings is distinct from p_route.settings
    );
    perform ledger_data.cancel_extraction(p_tenant, p_route.flow_id, v_replaced);
    with wanted as (
        insert into ledger_data.unread_chunks
        select p_tenant, min(chunk_no), p_route.flow_id, document_id, digest, p_route.settings from ledger_data.chunks c
        where tenant_id = p_tenant and chunk_no = any(p_chunk_nos) and not exists (
            select from ledger_data.unread_chunks
            where tenant_id = p_tenant and document_id = c.document_id and digest = c.digest and flow_id = p_route.flow_id
            offset 0
        )
        group by document_id, digest
        on conflict do nothing
        returning chunk_no
    )
    select array_agg(chunk_no order by chunk_no) into v_chunk_nos from wanted;
    insert into ledger_data.id_salts (tenant_id) values (p_tenant) on conflict do nothing;
    perform ledger_data.enqueue_reading(p_tenant, v_chunk_nos, p_route.settings, p_route.flow_id);
end
$$;
