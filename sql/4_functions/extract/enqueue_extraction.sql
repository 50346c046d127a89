-- A job for each text among these revisions' chunks that is not waiting already. Whether it has been read is for
-- the extract worker to say, since that depends on its model.
create function ledger_data.enqueue_extraction(p_revision_nos bigint[], p_settings jsonb) returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_chunk_nos bigint[] := array(
        select min(chunk_no) from ledger_data.chunks c
        where tenant_id = v_tenant and revision_no = any(p_revision_nos) and not exists (
            select from ledger_data.chunks
            where tenant_id = v_tenant and document_id = c.document_id and digest = c.digest and ingestion is not null
            offset 0
        )
        group by document_id, digest
        order by 1
    );
begin
    update ledger_data.chunks set ingestion = p_settings, is_queued = true
    where tenant_id = v_tenant and chunk_no = any(v_chunk_nos);
    perform ledger_data.enqueue(v_tenant, 'extract', v_chunk_nos, p_size => 1, p_settings => p_settings);
end
$$;
