-- A job for each text among these revisions' chunks that is not waiting already. Whether it has been read is for
-- the extract worker to say, since that depends on its model. The latest request stands: one with other settings
-- replaces what waits or has failed, and one with null settings cancels it.
create function ledger_data.enqueue_extraction(p_revision_nos bigint[], p_settings jsonb) returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_chunk_nos bigint[];
begin
    with cancelled as (
        update ledger_data.chunks set ingestion = null, is_queued = false
        where tenant_id = v_tenant and ingestion is not null and ingestion is distinct from p_settings
            and document_id = any(array(
                select document_id from ledger_data.revisions where tenant_id = v_tenant and record_no = any(p_revision_nos)
            ))
            and (p_settings is null or digest in (
                select digest from ledger_data.chunks where tenant_id = v_tenant and revision_no = any(p_revision_nos)
            ))
        returning chunk_no
    )
    select array_agg(chunk_no) into v_chunk_nos from cancelled;
    delete from ledger_data.jobs
    where v_chunk_nos is not null and tenant_id = v_tenant and queue = 'extract'
        and record_nos[1] in (select unnest(v_chunk_nos));
    if p_settings is null then
        return;
    end if;

    v_chunk_nos := array(
        select min(chunk_no) from ledger_data.chunks c
        where tenant_id = v_tenant and revision_no = any(p_revision_nos) and not exists (
            select from ledger_data.chunks
            where tenant_id = v_tenant and document_id = c.document_id and digest = c.digest and ingestion is not null
            offset 0
        )
        group by document_id, digest
        order by 1
    );
    update ledger_data.chunks set ingestion = p_settings, is_queued = true
    where tenant_id = v_tenant and chunk_no = any(v_chunk_nos);
    insert into ledger_data.id_salts (tenant_id) values (v_tenant) on conflict do nothing;
    perform ledger_data.enqueue(v_tenant, 'extract', v_chunk_nos, p_size => 1, p_settings => p_settings);
end
$$;
